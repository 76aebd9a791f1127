//! How gettext spells a value: as C strings, one after another.

use crate::work::formats::common::backslash;
use crate::work::formats::common::escapes::{Escapes, OnPiece};

/// The escapes of a value, with its quotes. The quotes and the blanks between strings are silent.
pub struct Quoted;

impl Escapes for Quoted {
    fn scan(&self, raw: &str, piece: &mut OnPiece) -> bool {
        let mut at = 0;
        let mut silent_from = 0;
        let mut valid = raw.starts_with('"');
        while valid && at < raw.len() {
            let Some(end) = backslash::string_end(raw.as_bytes(), at) else {
                return false;
            };
            let inside = at + 1..end - 1;
            if !inside.is_empty() {
                piece(silent_from..inside.start, "");
                silent_from = inside.end;
                valid &= backslash::scan(raw, inside, piece, backslash::c_escape);
            }
            at = skip_blanks(raw, end);
            valid &= at == raw.len() || raw[at..].starts_with('"');
        }
        // The closing quote of an empty value is a piece of its own, so that new words can go before it.
        if valid && silent_from == 0 {
            silent_from = raw.len() - 1;
            piece(0..silent_from, "");
        }
        piece(silent_from..raw.len(), "");
        valid
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        vec![escape(text)]
    }

    fn whole_spellings(&self, text: &str) -> Vec<String> {
        vec![format!("\"{}\"", escape(text))]
    }

    fn keeps_silent_pieces(&self) -> bool {
        false
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' | '\r' => escaped.extend(c.escape_default()),
            '\0'..='\x1f' => escaped += &format!("\\{:03o}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The first byte from `at` on that is not a blank or a line end.
pub fn skip_blanks(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_ascii_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::formats::common::escapes::respell;

    #[test]
    fn a_value_keeps_its_line_breaks_through_a_fix() {
        let raw = "\"\"\n\"one \"\n\"two\\n\"";
        assert_eq!(Quoted.value(raw), "one two\n");
        assert_eq!(
            respell(&Quoted, raw, "one \"2\"\n").unwrap(),
            "\"\"\n\"one \"\n\"\\\"2\\\"\\n\""
        );
        assert_eq!(respell(&Quoted, "\"\"", "new").unwrap(), "\"new\"");
    }
}
