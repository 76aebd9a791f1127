//! Reading a request's body as JSON, within the limits on its size, its nesting and its time.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_LENGTH;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use super::spool::Arriving;
use crate::packet::limits::{MIB, NESTING, ORDER_BYTES, REQUEST_VALUES};
use crate::packet::{JsonOutline, Problem, ProblemCode};
use crate::room;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result};

/// An order at its limit, with room for base64 and JSON's escapes.
const BODY_BYTES: usize = ORDER_BYTES / 2 * 3;
/// How many copies of a body there may be at once, while it is parsed, checked and stored.
const BODY_COPIES: usize = 5;
const BODY_TIME: Duration = Duration::from_secs(300);
/// An answer sets what was sent this much deeper, and must itself be within the limit on nesting.
const LEVELS_THAT_ANSWERS_ADD: usize = 4;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A body that has not been read yet, so that a handler can check the caller's role first.
pub struct JsonBody(Request);

pub struct Parsed<T> {
    pub value: T,
    /// The body's length in bytes.
    pub size: usize,
}

impl<S: Sync> FromRequest<S> for JsonBody {
    type Rejection = Infallible;

    async fn from_request(request: Request, _: &S) -> Result<Self, Infallible> {
        Ok(Self(request))
    }
}

impl JsonBody {
    pub async fn read<T: DeserializeOwned + Send + 'static>(self) -> Result<Parsed<T>> {
        let Ok(received) = tokio::time::timeout(BODY_TIME, self.receive()).await else {
            let detail = format!("the body did not arrive within {} s", BODY_TIME.as_secs());
            return Err(Failure::refused(ProblemCode::TooSlow, detail));
        };
        let body = received?;
        let size = body.length();
        room::take(size * BODY_COPIES).await;
        let value = compute(size, move || {
            Ok(parse(&body.into_bytes().map_err(not_kept)?)?)
        })
        .await?;
        Ok(Parsed { value, size })
    }

    async fn receive(self) -> Result<Arriving> {
        let header = self.0.headers().get(CONTENT_LENGTH);
        let declared_length = header
            .and_then(|length| length.to_str().ok()?.parse().ok())
            .unwrap_or(0);
        if declared_length > BODY_BYTES {
            return Err(too_large().into());
        }
        let mut body = Arriving::default();
        let mut chunks = self.0.into_body().into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|error| {
                Problem::new(
                    ProblemCode::CutOff,
                    format!("the body was cut off: {error}"),
                )
            })?;
            if body.length() + chunk.len() > BODY_BYTES {
                return Err(too_large().into());
            }
            body.push(&chunk).await.map_err(not_kept)?;
        }
        Ok(body)
    }
}

fn not_kept(error: std::io::Error) -> Failure {
    Failure::Store(format!(
        "a large request cannot be kept in the temporary folder: {error}"
    ))
}

fn too_large() -> Problem {
    let detail = format!(
        "the request is past the limit of {} MiB ({} MiB as JSON); split it into several jobs",
        ORDER_BYTES / MIB,
        BODY_BYTES / MIB
    );
    Problem::new(ProblemCode::TooLarge, detail)
}

/// An empty body reads as `{}`.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let mut json = body.strip_prefix(BYTE_ORDER_MARK).unwrap_or(body);
    if json.trim_ascii().is_empty() {
        json = b"{}";
    }
    // The nesting is counted here because the parser's own limit cannot be lowered.
    let outline = JsonOutline::of(json);
    if outline.depth + LEVELS_THAT_ANSWERS_ADD >= NESTING {
        let detail = format!(
            "the JSON is past the limit on nesting: {NESTING}, with the levels that answers add"
        );
        return Err(Problem::new(ProblemCode::TooDeep, detail));
    }
    if outline.values > REQUEST_VALUES {
        let detail = "the request is over the limit of 2,000,000 JSON values; split it, or send its data as a file";
        return Err(Problem::new(ProblemCode::TooLarge, detail));
    }
    room::take_blocking(outline.parsed_bytes());
    serde_json::from_slice(json).map_err(|error| {
        if error.is_data() {
            let detail = format!("the body is not what this route takes: {error}");
            Problem::new(ProblemCode::BadBody, detail)
        } else {
            Problem::new(
                ProblemCode::BadJson,
                format!("the body is not JSON: {error}"),
            )
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_byte_order_mark_is_skipped_and_nothing_reads_as_an_empty_object() {
        assert_eq!(
            parse::<Value>("\u{feff}[1]".as_bytes()).unwrap(),
            json!([1])
        );
        assert_eq!(parse::<Value>(b" \n").unwrap(), json!({}));
    }

    #[test]
    fn broken_json_and_the_wrong_json_have_different_codes() {
        let code = |body: &str| {
            parse::<Vec<Value>>(body.as_bytes())
                .err()
                .map(|why| why.code)
        };
        let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
        assert_eq!(code("[1"), Some(ProblemCode::BadJson));
        assert_eq!(code("1"), Some(ProblemCode::BadBody));
        assert_eq!(code(&nested(123)), None);
        assert_eq!(code(&nested(124)), Some(ProblemCode::TooDeep));
    }
}
