//! Bytes on the wire: `text` where they are UTF-8, and `base64` where they are not or would swell as text.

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
        Ok(text) if !swells_as_text(bytes) => map.serialize_entry("text", text)?,
        Ok(_) | Err(_) => map.serialize_entry("base64", &BASE64_STANDARD.encode(bytes))?,
    }
    map.end()
}

/// JSON spells a control character in six bytes, so a large file of them must not go as text.
fn swells_as_text(bytes: &[u8]) -> bool {
    const SMALL: usize = 1 << 20;
    let is_escaped_long = |byte: &&u8| **byte < b' ' && !matches!(**byte, b'\t' | b'\n' | b'\r');
    bytes.len() > SMALL && bytes.iter().filter(is_escaped_long).count() > bytes.len() / 8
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

#[cfg(test)]
mod tests {
    use crate::packet::File;

    #[test]
    fn a_large_file_of_control_characters_goes_as_base64_and_comes_back() {
        for (byte, field) in [(b'\n', "text"), (1, "base64")] {
            let file = File::new("a", vec![byte; 2 << 20]);
            let json = serde_json::to_value(&file).unwrap();
            assert!(json.get(field).is_some(), "no {field}");
            assert_eq!(serde_json::from_value::<File>(json).unwrap(), file);
        }
    }
}
