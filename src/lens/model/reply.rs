//! Reads the values in a model's reply. Not every server enforces a schema, so each one is checked.

use serde_json::Value;

use crate::lens::failure::Failure;
use crate::lens::window::Window;
use crate::packet::Severity;

/// The option on every menu that means "none of these".
pub const WAY_OUT: &str = "none";
/// How much of a reply a failure quotes.
const QUOTED_BYTES: usize = 300;

/// Where a model says that the problem is, and what it says about it.
#[derive(Default)]
pub struct Pick {
    /// An index into the window's passages, or `None` for the way out.
    pub passage: Option<usize>,
    pub severity: Severity,
    pub says: Option<String>,
    pub suggest: Option<String>,
    /// The likeliest comes first.
    pub runners_up: Vec<Candidate>,
}

/// A passage that a model thought could be the one.
pub struct Candidate {
    /// An index into the window's passages.
    pub passage: usize,
    pub probability: f64,
}

pub fn probability(value: &Value) -> Result<f64, Failure> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok());
    match number {
        Some(probability @ 0.0..=1.0) => Ok(probability),
        _ => Err(nonsense("a probability", value)),
    }
}

pub fn text_field(reply: &Value, name: &str) -> Result<String, Failure> {
    let value = &reply[name];
    value
        .as_str()
        .map(Into::into)
        .ok_or_else(|| nonsense("text", value))
}

/// The index of the passage that `choice` names, or `None` for the way out.
pub fn on_menu(window: &Window, choice: &Value) -> Result<Option<usize>, Failure> {
    let named = match choice.as_f64() {
        Some(number) => number.to_string(),
        None => choice.as_str().unwrap_or_default().trim().to_lowercase(),
    };
    if named == WAY_OUT {
        return Ok(None);
    }
    match window.labels().position(|label| named == label) {
        Some(index) => Ok(Some(index)),
        None => Err(format!(
            "the model's answer, {}, is not on the menu",
            shortened(&choice.to_string())
        )
        .into()),
    }
}

/// The failure for a value that is not what was `wanted`, such as "a score".
pub fn nonsense(wanted: &str, value: &Value) -> Failure {
    format!(
        "the model gave {} where {wanted} belongs",
        shortened(&value.to_string())
    )
    .into()
}

pub fn shortened(text: &str) -> &str {
    text[..text.floor_char_boundary(QUOTED_BYTES)].trim()
}
