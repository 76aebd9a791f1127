//! The HTTP interface. A handler reads its request, calls one function, and is documented where it stands.

mod jobs;
mod openapi;
mod overview;
mod request;
mod tasks;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;
use tower_http::catch_panic::CatchPanicLayer;

use super::view::Rendered;
use super::{App, Failure, Result};
use crate::packet::{Problem, ProblemCode};

pub fn router(app: Arc<App>) -> Router {
    let refuse = |code: ProblemCode, detail| {
        move || async move { Failure::from(Problem::new(code, detail)) }
    };
    Router::new()
        .route("/jobs", get(jobs::list_jobs).post(jobs::order))
        .route(
            "/{service}",
            post(jobs::order_from).fallback(refuse(ProblemCode::NotFound, NO_ROUTE)),
        )
        .route("/jobs/check", post(jobs::check))
        .route("/jobs/{id}", get(jobs::job))
        .route("/jobs/{id}/work", post(jobs::next_round))
        .route("/jobs/{id}/cancel", post(jobs::cancel))
        .route("/owner/jobs/{id}/export", get(jobs::export))
        .route("/tasks", get(tasks::list_tasks))
        .route("/tasks/claim", post(tasks::claim))
        .route("/tasks/{id}", get(tasks::packet))
        .route("/tasks/{id}/verdict", post(tasks::verdict))
        .route("/tasks/{id}/first-look", post(tasks::first_look))
        .route("/tasks/{id}/renew", post(tasks::renew))
        .route("/tasks/{id}/release", post(tasks::release))
        .route("/tasks/{id}/hand-off", post(tasks::hand_off))
        .route("/decided", get(tasks::decided))
        .route("/decided/{task}", get(tasks::reopen))
        .route("/me", get(overview::me))
        .route("/services", get(overview::services))
        .route("/lenses", get(overview::lenses))
        .route("/owner/lenses", get(overview::owner_lenses))
        .route("/events", get(overview::events))
        .route("/healthz", get(overview::health))
        .route("/openapi.json", get(openapi::document))
        .fallback(refuse(ProblemCode::NotFound, NO_ROUTE))
        .method_not_allowed_fallback(refuse(
            ProblemCode::BadMethod,
            "this path takes another method; see /openapi.json",
        ))
        .layer(CatchPanicLayer::custom(|_| {
            Failure::Internal("a request panicked".into()).into_response()
        }))
        .layer(from_fn(log))
        .with_state(app)
}

const NO_ROUTE: &str = "there is no such route; see /openapi.json";

/// The caller's name, once their token has been checked.
type Who = Arc<OnceLock<String>>;

async fn log(mut request: Request, next: Next) -> Response {
    let (method, uri, started, who) = (
        request.method().clone(),
        request.uri().clone(),
        Instant::now(),
        Who::default(),
    );
    request.extensions_mut().insert(who.clone());
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let (status, microseconds) = (
        response.status().as_u16(),
        started.elapsed().as_micros() as u64,
    );
    tracing::info!(%method, path = uri.path(), status, microseconds, by = who.get(), "request");
    response
}

fn send(status: StatusCode, json: Rendered) -> Response {
    (
        status,
        [(header::CONTENT_TYPE, "application/json")],
        String::from(Box::<str>::from(json)),
    )
        .into_response()
}

fn ok(json: Rendered) -> Response {
    send(StatusCode::OK, json)
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// The last page's `next`.
    after: Option<String>,
    /// 100 unless given, and at most 5,000.
    limit: Option<usize>,
}

impl Page {
    fn limit(&self) -> usize {
        self.limit.unwrap_or(100).clamp(1, 5_000)
    }

    fn after_number(&self) -> Result<Option<i64>> {
        let number = self
            .after
            .as_deref()
            .filter(|after| !after.is_empty())
            .map(str::parse)
            .transpose();
        Ok(number.map_err(|_| {
            Problem::new(
                ProblemCode::BadQuery,
                "`after` must be the `next` of an earlier page",
            )
        })?)
    }
}
