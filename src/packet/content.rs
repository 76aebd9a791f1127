//! Bytes on the wire: `text` where they are UTF-8, and `base64` otherwise.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serializer, de::Error};
use utoipa::ToSchema;

/// Exactly one of the two.
#[derive(Deserialize, ToSchema)]
pub struct Content {
    text: Option<String>,
    base64: Option<String>,
}

pub fn serialize<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1))?;
    match str::from_utf8(bytes) {
        Ok(text) => map.serialize_entry("text", text)?,
        Err(_) => map.serialize_entry("base64", &BASE64_STANDARD.encode(bytes))?,
    }
    map.end()
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
    match Content::deserialize(deserializer)? {
        Content {
            text: Some(text),
            base64: None,
        } => Ok(text.into()),
        Content {
            text: None,
            base64: Some(encoded),
        } => BASE64_STANDARD
            .decode(encoded)
            .map(Bytes::from)
            .map_err(|why| Error::custom(format!("bad base64: {why}"))),
        _ => Err(Error::custom("give exactly one of `text` and `base64`")),
    }
}
