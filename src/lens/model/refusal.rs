//! What a server means when it answers with an error.

use std::time::Duration;

use serde_json::Value;

use super::reply::shortened;
use crate::lens::failure::Failure;

/// How servers say that a request is too long, in lower case.
const TOO_LONG_SIGNS: [&str; 10] = [
    "max_tokens_exceeded",
    "exceed_context_size_error",
    "context_length_exceeded",
    "maximum context length",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "exceed context limit",
    "exceeds the context",
    "exceeds the maximum number of tokens",
];
/// It comes with 429, but waiting does not help.
const NO_CREDIT_SIGN: &str = "insufficient_quota";
/// Where servers put the message of an error, as JSON pointers.
const MESSAGE_PLACES: [&str; 8] = [
    "/error/message",
    "/error",
    "/0/error/message",
    "/choices/0/error/message",
    "/detail",
    "/detail/message",
    "/detail/0/msg",
    "/message",
];

/// An attempt that gave no reply.
pub enum Miss {
    /// Another attempt may succeed. The server may have said how long to `wait`.
    Passing {
        why: String,
        wait: Option<Duration>,
    },
    Final(Failure),
}

/// `text` is the body that came with `status`.
pub fn refusal(status: u16, text: &str, wait: Option<Duration>) -> Miss {
    let lower_case = text.to_lowercase();
    if status == 413 || TOO_LONG_SIGNS.iter().any(|sign| lower_case.contains(sign)) {
        return Miss::Final(Failure::TooLong);
    }
    let body: Value = serde_json::from_str(text).unwrap_or_default();
    let message = MESSAGE_PLACES
        .iter()
        .find_map(|place| body.pointer(place)?.as_str());
    let why = format!(
        "the model's server answered {status}: {}",
        shortened(message.unwrap_or(text))
    );
    match status {
        429 if text.contains(NO_CREDIT_SIGN) => Miss::Final(why.into()),
        408 | 429 | 500.. => Miss::Passing { why, wait },
        400 | 422 => Miss::Final(Failure::BadRequest {
            why,
            body: lower_case,
        }),
        401 | 403 => Miss::Final(format!("{why}; check its key").into()),
        _ => Miss::Final(why.into()),
    }
}

/// The status of an error inside a 200. A gateway reports so a model that failed after it had begun.
pub fn status_within(reply: &Value) -> Option<u16> {
    const BAD_GATEWAY: u16 = 502;
    let places = [&reply["error"], &reply["choices"][0]["error"]];
    let error = places.into_iter().find(|error| !error.is_null())?;
    Some(match error["code"].as_u64() {
        Some(code @ 400..600) => code as u16,
        _ => BAD_GATEWAY,
    })
}
