//! A loopback proxy that drops, delays and repeats requests and replies, and records what the
//! service granted.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use signoff::packet::Task;

/// A request about a task, as the service saw it: it acted at some time from `sent` to `answered`.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub token: String,
    pub action: String,
    pub sent: Timestamp,
    pub answered: Timestamp,
    pub succeeded: bool,
    pub held_until: Option<Timestamp>,
}

pub struct Proxy {
    servers: Vec<String>,
    http: reqwest::Client,
    dice: Mutex<fastrand::Rng>,
    pub calm: AtomicBool,
    /// By task.
    pub exchanges: Mutex<BTreeMap<String, Vec<Exchange>>>,
    pub faults: Mutex<BTreeMap<&'static str, usize>>,
}

#[derive(Clone)]
struct Request(Method, Uri, HeaderMap, Bytes);

impl Proxy {
    /// Each request goes to any of `servers`.
    pub fn start(servers: Vec<String>, seed: u64) -> (Arc<Self>, String) {
        let proxy = Arc::new(Self {
            servers,
            http: reqwest::Client::builder()
                .no_proxy()
                .tls_certs_only([])
                .build()
                .unwrap(),
            dice: Mutex::new(fastrand::Rng::with_seed(seed)),
            calm: AtomicBool::new(false),
            exchanges: Mutex::default(),
            faults: Mutex::default(),
        });
        (
            proxy.clone(),
            super::super::mock(axum::Router::new().fallback(relay).with_state(proxy)),
        )
    }

    fn roll(&self, below: u64) -> u64 {
        self.dice.lock().unwrap().u64(..below)
    }

    fn strikes(&self, fault: &'static str, percent: u64) -> bool {
        let strikes = !self.calm.load(Ordering::SeqCst) && self.roll(100) < percent;
        *self.faults.lock().unwrap().entry(fault).or_default() += usize::from(strikes);
        strikes
    }

    async fn delay(&self, fault: &'static str, percent: u64, most_ms: u64) {
        if self.strikes(fault, percent) {
            tokio::time::sleep(Duration::from_millis(self.roll(most_ms))).await;
        }
    }

    async fn send(
        &self,
        Request(method, uri, headers, body): Request,
    ) -> Option<reqwest::Response> {
        let server = &self.servers[self.roll(self.servers.len() as u64) as usize];
        self.http
            .request(method, format!("{server}{uri}"))
            .headers(headers)
            .body(body)
            .send()
            .await
            .ok()
    }

    async fn forward(self: Arc<Self>, request: Request) -> Option<(StatusCode, Bytes)> {
        let path = request.1.path().to_owned();
        let sent = Timestamp::now();
        let token = request.2["authorization"].to_str().unwrap().to_owned();
        let reply = async {
            let response = self.send(request).await?;
            Some((response.status(), response.bytes().await.ok()?))
        };
        let reply = reply.await;
        if let Some((task, action)) = path
            .strip_prefix("/tasks/")
            .and_then(|rest| rest.split_once('/'))
        {
            let success = reply.as_ref().filter(|(status, _)| status.is_success());
            let lease = success
                .filter(|_| action == "renew")
                .map(|(_, body)| serde_json::from_slice::<Task>(body).unwrap());
            // A database may still commit for a server that has just been killed.
            let answered =
                Timestamp::now() + Duration::from_secs(if reply.is_some() { 0 } else { 5 });
            let action = action.into();
            let held_until = lease.and_then(|task| task.held_until);
            let exchange = Exchange {
                token,
                action,
                sent,
                answered,
                succeeded: success.is_some(),
                held_until,
            };
            self.exchanges
                .lock()
                .unwrap()
                .entry(task.into())
                .or_default()
                .push(exchange);
        }
        reply
    }
}

/// Breaks the connection.
fn cut() -> Response {
    Body::from_stream(stream::iter([Err::<Bytes, _>(std::io::Error::other(
        "cut",
    ))]))
    .into_response()
}

async fn relay(
    State(proxy): State<Arc<Proxy>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request = Request(method, uri, headers, body);
    if proxy.strikes("dropped request", 2) {
        return cut();
    }
    if request.1.path() == "/events" {
        let Some(response) = proxy.send(request).await else {
            return cut();
        };
        let status = response.status();
        let chunks = response
            .bytes_stream()
            .take_while(move |_| std::future::ready(!proxy.strikes("cut stream", 1)));
        return (status, Body::from_stream(chunks)).into_response();
    }
    if request.0 == Method::POST && proxy.strikes("repeated request", 5) {
        let proxy = proxy.clone();
        let request = request.clone();
        tokio::spawn(async move {
            proxy.delay("late repeat", 50, 1500).await;
            proxy.forward(request).await
        });
    }
    proxy.delay("delayed request", 5, 200).await;
    // In its own task, so that it is recorded even if its sender is killed.
    let reply = tokio::spawn(proxy.clone().forward(request)).await.unwrap();
    proxy.delay("delayed reply", 5, 200).await;
    match reply {
        Some(_) if proxy.strikes("dropped reply", 3) => cut(),
        Some(reply) => reply.into_response(),
        None => (StatusCode::BAD_GATEWAY, "<h1>Bad gateway</h1>").into_response(),
    }
}
