//! Cutting a file into fields. It is scanned here because an edit needs the bytes of each field.

use std::ops::Range;

use crate::work::formats::common::contract::Fault;
use crate::work::formats::common::escapes::{Escapes, OnPiece};
use crate::work::model::Cell;
use crate::work::text::line_end;

/// The delimiters that we know, from the likeliest to be a part of a value to the least likely.
pub const DELIMITERS: &[u8] = b",|;\t";

/// How one file writes its fields.
pub struct Dialect {
    delimiter: u8,
    line_end: &'static str,
}

impl Dialect {
    pub fn new(delimiter: u8, text: &str) -> Self {
        Self {
            delimiter,
            line_end: line_end(text),
        }
    }

    /// Calls `field` with the bytes and the cell of each field. A blank line counts as a row, but has no field.
    pub fn fields(
        &self,
        text: &str,
        mut field: impl FnMut(Range<usize>, Cell),
    ) -> Result<(), Fault> {
        let bytes = text.as_bytes();
        let mut at = 0;
        let mut cell = Cell { row: 1, column: 0 };
        while at < bytes.len() || cell.column > 0 {
            let Some(length) = self.field_length(&bytes[at..]) else {
                let why = "a quoted field is not closed, or has a quote that is not doubled";
                return Err(Fault::at(text, at, why));
            };
            let end = at + length;
            let row_continues = bytes.get(end) == Some(&self.delimiter);
            if row_continues || cell.column > 0 || length > 0 {
                field(at..end, cell);
            }
            if row_continues {
                cell.column += 1;
            } else {
                cell = Cell {
                    row: cell.row + 1,
                    column: 0,
                };
            }
            let separator = if bytes[end..].starts_with(b"\r\n") {
                2
            } else {
                1
            };
            at = (end + separator).min(bytes.len());
        }
        Ok(())
    }

    /// The length of the field that starts `rest`. None if its quotes are wrong.
    fn field_length(&self, rest: &[u8]) -> Option<usize> {
        let bare_length = || {
            rest.iter()
                .take_while(|&&byte| !self.ends_field(byte))
                .count()
        };
        if rest.first() != Some(&b'"') {
            return Some(bare_length());
        }
        let quoted = quoted_length(rest)?;
        if rest.get(quoted).is_none_or(|&next| self.ends_field(next)) {
            return Some(quoted);
        }
        // Words may only start with a quotation, as in `"Yes", she said`.
        let bare = bare_length();
        (bare >= quoted).then_some(bare)
    }

    fn ends_field(&self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    fn escape(&self, text: &str) -> String {
        text.replace('"', "\"\"").replace('\n', self.line_end)
    }
}

/// Whether all of a field is inside one pair of quotes.
pub fn is_quoted(field: &str) -> bool {
    field.starts_with('"') && quoted_length(field.as_bytes()) == Some(field.len())
}

/// The length of the quotation that starts `bytes`, in which a doubled quote is a character.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr(b'"', &bytes[at..])? + 1;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

impl Escapes for Dialect {
    fn scan(&self, raw: &str, piece: &mut OnPiece) -> bool {
        if !is_quoted(raw) {
            piece(0..raw.len(), raw);
            // The rarer delimiters are quoted too, so that an edit cannot make the file look like another dialect.
            let needs_quotes =
                |byte| self.ends_field(byte) || byte == b'"' || DELIMITERS[1..].contains(&byte);
            return !raw.bytes().any(needs_quotes);
        }
        let closing_quote = raw.len() - 1;
        piece(0..1, "");
        let mut at = 1;
        while at < closing_quote {
            let rest = &raw[at..closing_quote];
            let (length, reads) = match rest.as_bytes() {
                [b'"', ..] => (2, "\""),
                [b'\r', b'\n', ..] => (2, "\n"),
                [b'\r', ..] => (1, "\n"),
                bytes => {
                    let plain = memchr::memchr2(b'"', b'\r', bytes).unwrap_or(rest.len());
                    (plain, &rest[..plain])
                }
            };
            piece(at..at + length, reads);
            at += length;
        }
        piece(closing_quote..raw.len(), "");
        true
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        vec![self.escape(text)]
    }

    fn whole_spellings(&self, text: &str) -> Vec<String> {
        vec![format!("\"{}\"", self.escape(text))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_keep_their_cells_past_quotes_and_blank_lines() {
        let text = "\"a\r\n\"\"b\",\"Yes\" she said\r\n\r\nc,";
        let dialect = Dialect::new(b',', text);
        let mut fields = Vec::new();
        let scanned = dialect.fields(text, |raw, cell| {
            fields.push(format!("{cell} {}", dialect.value(&text[raw])))
        });
        scanned.unwrap();
        assert_eq!(fields, ["A1 a\n\"b", "B1 \"Yes\" she said", "A3 c", "B3 "]);
    }
}
