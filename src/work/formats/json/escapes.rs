//! How JSON spells a string.

use serde_json::Value;

use crate::work::formats::common::backslash::{self, Escape};
use crate::work::formats::common::escapes::{Escapes, OnPiece, spell};
use crate::work::model::Document;
use crate::work::text::Charset;

/// The escapes of what is between a string's quotes. The default serves for reading.
#[derive(Default)]
pub struct JsonString {
    charset: Charset,
    /// The file spells everything beyond ASCII as escapes.
    ascii_only: bool,
}

impl JsonString {
    pub fn for_writing(document: &Document) -> Self {
        let buffer = &document.buffer;
        Self {
            charset: document.charset,
            ascii_only: buffer.file.is_ascii() && !buffer.decoded.is_ascii(),
        }
    }

    /// Writes `text` as a string, with its quotes.
    pub fn quoted(&self, text: &str) -> Result<String, String> {
        Ok(format!("\"{}\"", spell(self, text)?))
    }
}

impl Escapes for JsonString {
    fn scan(&self, raw: &str, piece: &mut OnPiece) -> bool {
        backslash::scan(raw, 0..raw.len(), piece, |rest| {
            match rest.bytes().next()? {
                b'u' => backslash::utf16_escape(rest),
                b'/' => Some(Escape {
                    length: 1,
                    means: '/',
                }),
                letter => backslash::letter_escape(letter),
            }
        })
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let quoted = Value::from(text).to_string();
        let mut written = String::new();
        for c in quoted[1..quoted.len() - 1].chars() {
            if !c.is_ascii() && (self.ascii_only || !self.charset.holds(c)) {
                written += &backslash::as_utf16_escape(c);
            } else {
                written.push(c);
            }
        }
        vec![written]
    }
}
