//! One call to a model of either kind: its turn, its price, its time-out and its retries.

use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, StatusCode};
use serde_json::Value;

use super::connections::cause;
use super::handle::Model;
use super::refusal::{Miss, refusal, status_within};
use super::reply::shortened;
use super::usage;
use crate::lens::budget::Billed;
use crate::lens::failure::Failure;
use crate::packet::limits::FILE_BYTES;

const MOST_RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// What a server may add around our words.
const TEMPLATE_TOKENS: usize = 256;
/// A shorter key could be an ordinary word in a reply.
const SHORTEST_DISTINCT_KEY: usize = 12;

type Attempt = Billed<Result<Value, Miss>>;

struct Response {
    status: StatusCode,
    retry_after: Option<Duration>,
    text: String,
}

impl Response {
    fn refusal(&self, status: u16) -> Miss {
        refusal(status, &self.text, self.retry_after)
    }
}

impl Model<'_> {
    /// Sends `body` when its turn comes, and gives the reply. Each attempt is paid for by itself.
    pub(super) async fn post(&self, body: &Value) -> Result<Value, Failure> {
        let body = Bytes::from(body.to_string());
        // No token is shorter than a byte.
        let worst_usd = self.price(body.len() + TEMPLATE_TOKENS, self.output_tokens());
        let client = self.connections.client(&self.url)?;
        let endpoint = self.endpoint();
        let _turn = endpoint.turns.acquire().await;
        let mut retries = 0;
        loop {
            let attempt = self.attempt(&client, body.clone());
            let wait = match self.account.pay(worst_usd, attempt).await? {
                Ok(reply) => return Ok(reply),
                Err(Miss::Final(failure)) => return Err(failure),
                Err(Miss::Passing { why, .. }) if retries == MOST_RETRIES => return Err(why.into()),
                Err(Miss::Passing { wait, .. }) => wait.unwrap_or_else(|| backoff(retries)),
            };
            tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
            retries += 1;
        }
    }

    async fn attempt(&self, client: &Client, body: Bytes) -> Attempt {
        let response = match self.exchange(client, body).await {
            Ok(response) => self.without_key(response),
            Err(error) => return self.broken_off(error),
        };
        if !response.status.is_success() {
            // Behind a gateway that gave up, the model may have run and been paid.
            let usd = if response.status == StatusCode::GATEWAY_TIMEOUT {
                None
            } else {
                Some(0.0)
            };
            return Billed {
                outcome: Err(response.refusal(response.status.as_u16())),
                usd,
            };
        }
        let Ok(reply) = serde_json::from_str::<Value>(&response.text) else {
            let why = format!(
                "the model's reply is not JSON: {}",
                shortened(&response.text)
            );
            return Billed {
                outcome: Err(Miss::Final(why.into())),
                usd: None,
            };
        };
        if let Some(name) = reply["model"].as_str() {
            *self.answered_as.lock().unwrap() = Some(shortened(name).into());
        }
        let usd = self.cost_of(&reply);
        let outcome = match status_within(&reply) {
            Some(status) => Err(response.refusal(status)),
            None => Ok(reply),
        };
        Billed { outcome, usd }
    }

    async fn exchange(&self, client: &Client, body: Bytes) -> reqwest::Result<Response> {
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
        Ok(Response {
            status: response.status(),
            retry_after: retry_after(response.headers()),
            text: String::from_utf8_lossy(&bytes).into_owned(),
        })
    }

    /// Servers echo a wrong key in their errors, and those end up in reviews.
    fn without_key(&self, mut response: Response) -> Response {
        if let Some(key) = &self.key
            && (!response.status.is_success() || key.len() >= SHORTEST_DISTINCT_KEY)
        {
            response.text = response.text.replace(key, "[key]");
        }
        response
    }

    /// Only a request that never reached the server is known to be free.
    fn broken_off(&self, error: reqwest::Error) -> Attempt {
        let never_sent = error.is_connect() || error.is_builder();
        let why = if never_sent {
            format!(
                "cannot reach {}: {}",
                self.url.origin().ascii_serialization(),
                cause(error)
            )
        } else if error.is_timeout() {
            format!("the model timed out after {} s", self.timeout().as_secs())
        } else {
            format!("the model's reply broke off: {}", cause(error))
        };
        Billed {
            outcome: Err(Miss::Passing { why, wait: None }),
            usd: never_sent.then_some(0.0),
        }
    }

    fn cost_of(&self, reply: &Value) -> Option<f64> {
        let input = usage::input_tokens(reply)?;
        let output = usage::output_tokens(reply)?;
        Some(self.price(input as usize, output as usize))
    }
}

/// About half a second, doubled for each retry. It varies so that calls do not come back together.
fn backoff(retries: u32) -> Duration {
    Duration::from_millis(fastrand::u64(375..=500) << retries)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = match number("retry-after-ms") {
        Some(milliseconds) => milliseconds / 1e3,
        None => number("retry-after")?,
    };
    Duration::try_from_secs_f64(seconds).ok()
}
