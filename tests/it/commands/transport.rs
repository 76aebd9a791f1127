//! Where a token may go, and what counts as the service's answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use signoff::client::Client;
use signoff::packet::{Decision, Verdict};

use super::{Team, mock};
use crate::support::{Api, block_on};

/// An address, and how many requests have reached it.
fn counting() -> (String, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    (
        mock(
            Router::new()
                .fallback(async move || counter.fetch_add(1, Ordering::SeqCst).to_string()),
        ),
        count,
    )
}

/// Making a client sends nothing, so none of these addresses is contacted.
#[test]
fn plain_http_is_for_loopback_only() {
    for url in [
        "http://service.invalid",
        "http://localhost.invalid",
        "http://127.0.0.1.invalid",
        "http://192.0.2.1",
    ] {
        assert!(
            Client::new(url, "t")
                .err()
                .unwrap()
                .to_string()
                .contains("https://"),
            "{url}"
        );
    }
    assert!(
        !Client::new("https://me:hunter2@service.invalid", "t")
            .err()
            .unwrap()
            .to_string()
            .contains("hunter2")
    );
    for url in [
        "http://127.0.0.1:1",
        "http://LOCALHOST:1/",
        "http://[::1]:1/under/here",
    ] {
        assert!(Client::new(url, "t").is_ok(), "{url}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let (elsewhere, reached) = counting();
    let url = mock(Router::new().fallback(async move || Redirect::temporary(&elsewhere)));
    Api::new(&url, "token")
        .home()
        .run(&["jobs"])
        .exits(2)
        .says("redirects to");
    assert_eq!(reached.load(Ordering::SeqCst), 0);
}

#[test]
fn loopback_never_goes_through_a_proxy() {
    let (proxy, reached) = counting();
    let team = Team::new();
    let proxied = |home| {
        ["http_proxy", "HTTP_PROXY", "ALL_PROXY"]
            .iter()
            .fold(home, |home: crate::support::Home, name| {
                home.with(name, &proxy)
            })
    };
    proxied(team.submitter.home()).ok(&["jobs"]);
    proxied(crate::support::Home::new()).ok(&["jobs"]);
    assert_eq!(reached.load(Ordering::SeqCst), 0);
}

#[test]
fn an_answer_that_is_not_the_services_neither_accepts_nor_refuses() {
    let busy = r#"{"status": 503, "code": "store_unavailable", "detail": "later"}"#;
    for (status, body) in [
        (200, "<html>Sign in to the Wi-Fi</html>"),
        (200, "{}"),
        (404, "Not found"),
        (503, busy),
    ] {
        let url = mock(
            Router::new().fallback(async move || (StatusCode::from_u16(status).unwrap(), body)),
        );
        let decision = Decision::new(&"sha256:0".into(), Verdict::Pass);
        let error = block_on(
            Api::new(&url, "token")
                .client()
                .verdict(&"task_1".into(), &decision),
        )
        .unwrap_err();
        assert!(
            error.is_transient() && error.problem().is_none(),
            "{status} {body}: {error}"
        );
    }
}

#[test]
fn a_service_that_is_down_is_named() {
    let mut team = Team::new();
    team.server.kill();
    team.home
        .run_with_input(&["submit", "-"], "text")
        .exits(2)
        .says(&team.server.url)
        .says("is running");
}
