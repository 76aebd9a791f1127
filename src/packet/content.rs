//! Bytes on the wire: `text` where they are UTF-8, and `base64` otherwise.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serializer, de::Error};
use utoipa::ToSchema;

/// Bytes, given as exactly one of `text` and `base64`.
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
    let content = Content::deserialize(deserializer)?;
    match (content.text, content.base64) {
        (Some(text), None) => Ok(text.into()),
        (None, Some(encoded)) => match BASE64_STANDARD.decode(encoded) {
            Ok(bytes) => Ok(bytes.into()),
            Err(why) => Err(Error::custom(format!("bad base64: {why}"))),
        },
        (Some(_), Some(_)) | (None, None) => {
            Err(Error::custom("give exactly one of `text` and `base64`"))
        }
    }
}
