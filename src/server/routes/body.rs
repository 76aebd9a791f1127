//! Reading a request's body as JSON, within the limits on its size, its nesting and its time.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_LENGTH;
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use crate::packet::limits::{MIB, NESTING, ORDER_BYTES};
use crate::packet::{Problem, ProblemCode};
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result};

/// An order at its limit, with room for base64 and JSON's escapes.
const BODY_BYTES: usize = ORDER_BYTES / 2 * 3;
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
        let size = body.len();
        let value = compute(size, move || Ok(parse(&body)?)).await?;
        Ok(Parsed { value, size })
    }

    async fn receive(self) -> Result<Bytes, Problem> {
        let header = self.0.headers().get(CONTENT_LENGTH);
        let declared_length = header
            .and_then(|length| length.to_str().ok()?.parse().ok())
            .unwrap_or(0);
        if declared_length > BODY_BYTES {
            return Err(too_large());
        }
        let mut body = BytesMut::with_capacity(declared_length);
        let mut chunks = self.0.into_body().into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|error| {
                Problem::new(
                    ProblemCode::CutOff,
                    format!("the body was cut off: {error}"),
                )
            })?;
            if body.len() + chunk.len() > BODY_BYTES {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    }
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
    if deepest_nesting(json) + LEVELS_THAT_ANSWERS_ADD >= NESTING {
        let detail = format!(
            "the JSON is past the limit on nesting: {NESTING}, with the levels that answers add"
        );
        return Err(Problem::new(ProblemCode::TooDeep, detail));
    }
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

/// This is counted here because the parser's own limit cannot be lowered.
fn deepest_nesting(json: &[u8]) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => {
                // The escaped byte may be a quote, which does not end the string.
                bytes.next();
            }
            b'[' | b'{' if !in_string => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert_eq!(deepest_nesting(br#"{"a": ["[[\"[[", "\\"], "b": [[]]}"#), 3);
    }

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
