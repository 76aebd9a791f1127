//! Stands between the bridge and LangGraph: it wants an API key, gives short pages, and meddles
//! with answers.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::Value;

use crate::support::{Api, block_on, wait_for};

pub const KEY: &str = "lsv2_test";
const PAGE: u64 = 2;

/// What becomes of a posted answer.
#[derive(Clone, Copy, Debug)]
pub enum Fate {
    /// LangGraph does not get it, and the bridge hears nothing.
    HeldBefore,
    /// LangGraph gets it, and the bridge hears nothing.
    HeldAfter,
    /// LangGraph gets it, and the bridge hears 502.
    ReplyLost,
    /// LangGraph does not get it, and the bridge hears 429.
    TurnedDown,
}

pub struct Relay {
    pub url: String,
    langgraph: Api,
    /// For the next answer only.
    fate: Mutex<Option<Fate>>,
    /// The path and body of the answer that met it.
    caught: Mutex<Option<(String, Value)>>,
}

impl Relay {
    pub fn to(langgraph: &Api) -> Arc<Self> {
        block_on(async {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            let langgraph = langgraph.clone();
            let relay = Arc::new(Self {
                url,
                langgraph,
                fate: Mutex::default(),
                caught: Mutex::default(),
            });
            tokio::spawn(
                axum::serve(
                    listener,
                    axum::Router::new()
                        .fallback(pass_on)
                        .with_state(relay.clone()),
                )
                .into_future(),
            );
            relay
        })
    }

    /// Waits for the answer that `cause` brings about to meet `fate`, and gives its path and body.
    pub fn catch(&self, fate: Fate, cause: impl FnOnce()) -> (String, Value) {
        *self.fate.lock().unwrap() = Some(fate);
        cause();
        wait_for("the bridge to post", || self.caught.lock().unwrap().take())
    }
}

async fn pass_on(
    State(relay): State<Arc<Relay>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, Bytes) {
    if headers.get("x-api-key").is_none_or(|key| key != KEY) {
        return (StatusCode::FORBIDDEN, Bytes::new());
    }
    let path = uri.to_string();
    let mut body = serde_json::from_slice::<Value>(&body).unwrap_or_default();
    if path == "/threads/search" {
        body["limit"] = PAGE.into();
    }
    let fate = body
        .get("command")
        .and_then(|_| relay.fate.lock().unwrap().take());
    let mut reply = (StatusCode::TOO_MANY_REQUESTS, Bytes::new());
    if !matches!(fate, Some(Fate::HeldBefore | Fate::TurnedDown)) {
        let request = relay.langgraph.request(method.as_str(), &path);
        let request = if body.is_null() {
            request
        } else {
            request.json(&body)
        };
        let Ok(response) = request.send().await else {
            return (StatusCode::BAD_GATEWAY, Bytes::new());
        };
        reply = (
            response.status(),
            response.bytes().await.unwrap_or_default(),
        );
    }
    let Some(fate) = fate else { return reply };
    *relay.caught.lock().unwrap() = Some((path, body));
    match fate {
        Fate::HeldBefore | Fate::HeldAfter => std::future::pending().await,
        Fate::ReplyLost => (StatusCode::BAD_GATEWAY, Bytes::new()),
        Fate::TurnedDown => reply,
    }
}
