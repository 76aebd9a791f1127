//! One call to a model of either kind: its turn, its price, its time-out and its retries.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, StatusCode};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::{Model, excerpt};
use crate::lens::Failure;
use crate::outbound;
use crate::packet::limits::FILE_BYTES;

const RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// What a server may add around our words, in tokens.
const TEMPLATE_TOKENS: usize = 256;
/// How Jev, llama.cpp, OpenAI and vLLM say that a request is too long.
const TOO_LONG: [&str; 4] = [
    "max_tokens_exceeded",
    "exceed_context_size_error",
    "context_length_exceeded",
    "maximum context length",
];

#[derive(Default)]
pub struct Connections {
    clients: Mutex<HashMap<url::Origin, Result<Client, String>>>,
    /// By address and model, across all jobs.
    turns: Mutex<HashMap<String, Arc<Semaphore>>>,
}

struct Miss {
    failure: Failure,
    retry: bool,
    wait: Option<Duration>,
}

impl Miss {
    fn new(why: String, retry: bool) -> Self {
        Self {
            failure: why.into(),
            retry,
            wait: None,
        }
    }
}

impl Model<'_> {
    pub(super) async fn post(&self, body: &Value) -> Result<Value, Failure> {
        let body = Bytes::from(body.to_string());
        // No token is shorter than a byte.
        let worst = self.price(body.len() + TEMPLATE_TOKENS, self.output_tokens());
        let (client, turns) = (self.client()?, self.turns());
        let _turn = turns.acquire().await;
        let mut retries = 0;
        loop {
            match self
                .account
                .pay(worst, self.attempt(&client, body.clone()))
                .await?
            {
                Ok(reply) => return Ok(reply),
                Err(miss) if miss.retry && retries < RETRIES => {
                    let backoff = Duration::from_millis(fastrand::u64(375..=500) << retries);
                    tokio::time::sleep(miss.wait.unwrap_or(backoff).min(LONGEST_WAIT)).await;
                    retries += 1;
                }
                Err(miss) => return Err(miss.failure),
            }
        }
    }

    /// The reply, and what it cost if that is known.
    async fn attempt(&self, client: &Client, body: Bytes) -> (Result<Value, Miss>, Option<f64>) {
        let (status, wait, text) = match self.exchange(client, body).await {
            Ok(exchanged) => exchanged,
            Err(error) if error.is_connect() || error.is_builder() => {
                let why = format!(
                    "cannot reach {}: {}",
                    self.url.origin().ascii_serialization(),
                    cause(error)
                );
                return (Err(Miss::new(why, true)), Some(0.0));
            }
            Err(error) if error.is_timeout() => {
                let why = format!("the model timed out after {} s", self.timeout().as_secs());
                return (Err(Miss::new(why, true)), None);
            }
            Err(error) => {
                return (
                    Err(Miss::new(
                        format!("the model's reply broke off: {}", cause(error)),
                        true,
                    )),
                    None,
                );
            }
        };
        // Servers echo a wrong key in their errors. A short one is left in a good reply, where it may be a word.
        let key = self
            .key
            .as_deref()
            .filter(|key| !status.is_success() || key.len() >= 12);
        let text = key.map_or_else(|| text.clone(), |key| text.replace(key, "[key]"));
        if !status.is_success() {
            let cost = (status != StatusCode::GATEWAY_TIMEOUT).then_some(0.0);
            return (Err(refusal(status, wait, &text)), cost);
        }
        let Ok(reply) = serde_json::from_str::<Value>(&text) else {
            return (
                Err(Miss::new(
                    format!("the model's reply is not JSON: {}", excerpt(&text)),
                    false,
                )),
                None,
            );
        };
        if let Some(name) = reply["model"].as_str() {
            *self.answered_as.lock().unwrap() = Some(excerpt(name).into());
        }
        let used = |names: [&str; 2]| {
            names
                .iter()
                .find_map(|name| reply["usage"][name].as_u64())
                .map(|n| n as usize)
        };
        let usage = used(["input_tokens", "prompt_tokens"])
            .zip(used(["output_tokens", "completion_tokens"]));
        (
            Ok(reply),
            usage.map(|(input, output)| self.price(input, output)),
        )
    }

    async fn exchange(
        &self,
        client: &Client,
        body: Bytes,
    ) -> reqwest::Result<(StatusCode, Option<Duration>, String)> {
        let mut request = client.post(self.url.clone()).timeout(self.timeout());
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let mut response = request
            .header(CONTENT_TYPE, "application/json")
            .body(body)
            .send()
            .await?;
        let mut bytes = Vec::new();
        while bytes.len() <= FILE_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            bytes.extend_from_slice(&chunk);
        }
        Ok((
            response.status(),
            asked_wait(response.headers()),
            String::from_utf8_lossy(&bytes).into_owned(),
        ))
    }

    fn client(&self) -> Result<Client, Failure> {
        let mut clients = self.connections.clients.lock().unwrap();
        let build = || outbound::client_for(&self.url).build().map_err(cause);
        let client = clients
            .entry(self.url.origin())
            .or_insert_with(build)
            .clone();
        client.map_err(|why| format!("cannot set up connections to models: {why}").into())
    }

    fn turns(&self) -> Arc<Semaphore> {
        let mut turns = self.connections.turns.lock().unwrap();
        let entry = turns.entry(format!("{} {} {}", self.url, self.id, self.concurrency()));
        entry
            .or_insert_with(|| Arc::new(Semaphore::new(self.concurrency())))
            .clone()
    }
}

fn refusal(status: StatusCode, wait: Option<Duration>, text: &str) -> Miss {
    if status == StatusCode::PAYLOAD_TOO_LARGE || TOO_LONG.iter().any(|sign| text.contains(sign)) {
        return Miss {
            failure: Failure::TooLong,
            retry: false,
            wait,
        };
    }
    let body: Value = serde_json::from_str(text).unwrap_or_default();
    let places = [
        "/error/message",
        "/error",
        "/detail",
        "/detail/message",
        "/detail/0/msg",
        "/message",
    ];
    let detail = places
        .iter()
        .find_map(|place| body.pointer(place)?.as_str())
        .unwrap_or(text);
    let advice = if matches!(status.as_u16(), 401 | 403) {
        "; check its key"
    } else {
        ""
    };
    let why = format!(
        "the model's server answered {}: {}{advice}",
        status.as_u16(),
        excerpt(detail)
    );
    Miss {
        wait,
        ..Miss::new(why, matches!(status.as_u16(), 408 | 429 | 500..))
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    Duration::try_from_secs_f64(
        number("retry-after-ms")
            .map(|ms| ms / 1e3)
            .or_else(|| number("retry-after"))?,
    )
    .ok()
}

/// Without the address, which may hold a password.
fn cause(error: reqwest::Error) -> String {
    outbound::cause(&error.without_url())
}
