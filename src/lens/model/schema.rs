//! JSON schemas for the replies of chat models.

use serde_json::{Map, Value, json};

use super::reply::WAY_OUT;
use crate::lens::window::Window;

/// An object with exactly these fields, which is what strict mode demands.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> = fields
        .into_iter()
        .map(|(name, schema)| (name.to_owned(), schema))
        .collect();
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub fn text() -> Value {
    json!({"type": "string"})
}

/// The choices are strings, since some hosts refuse a list of numbers and others ignore a number's bounds.
pub fn probability() -> Value {
    let tenths = (0..=10).map(|tenths| (f64::from(tenths) / 10.0).to_string());
    json!({"type": "string", "enum": tenths.collect::<Vec<_>>()})
}

/// The label of one of the window's passages, or the way out.
pub fn menu(window: &Window) -> Value {
    let options: Vec<_> = window.labels().chain([WAY_OUT]).collect();
    json!({"type": "string", "enum": options})
}
