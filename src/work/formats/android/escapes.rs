//! Android's own escapes, on top of XML's.

use std::ops::Range;

use crate::work::formats::common::backslash;
use crate::work::formats::common::escapes::{Escapes, OnPiece};
use crate::work::formats::common::inline::{Inline, Token, tokens};
use crate::work::formats::common::xml;

/// The escapes of a resource's value.
pub struct Resource<'a>(pub Inline<'a>);

impl Escapes for Resource<'_> {
    fn scan(&self, raw: &str, piece: &mut OnPiece) -> bool {
        let mut unescaper = Unescaper::new(raw, piece);
        let is_closed = tokens(raw, &mut |kind, range, reads| {
            unescaper.token(kind, range, reads)
        });
        let is_valid = unescaper.finish();
        is_closed && is_valid && self.0.is_well_formed(raw)
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let mut spellings = self
            .0
            .spell_with(text, &|text| escape(text, Blanks::AsTyped));
        spellings.extend(
            self.0
                .spell_with(text, &|text| escape(text, Blanks::Protected)),
        );
        spellings
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Blanks {
    AsTyped,
    /// Those that Android would trim or collapse are escaped.
    Protected,
}

fn escape(text: &str, blanks: Blanks) -> String {
    let would_be_lost = |at: usize| at == 0 || at + 1 == text.len() || text[..at].ends_with(' ');
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '"' | '\'' | '\\' | '\n' | '\t' => escaped.extend(c.escape_default()),
            // At the start, these would make the value a reference to another resource.
            '@' | '?' if at == 0 => escaped.extend(['\\', c]),
            ' ' if blanks == Blanks::Protected && would_be_lost(at) => escaped += "\\u0020",
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                escaped += &backslash::as_utf16_escape(c)
            }
            c => escaped.push(c),
        }
    }
    escaped
}

/// A stretch that is held back until it is known whether words follow it.
struct Held {
    range: Range<usize>,
    /// Blanks between words read as one space. Anything else that is held is silent.
    is_blank: bool,
}

/// Turns the tokens of a value into its pieces.
struct Unescaper<'a, 'p> {
    raw: &'a str,
    piece: &'a mut OnPiece<'p>,
    /// Inside double quotes, blanks are kept as they are.
    in_quotes: bool,
    /// Words have been read, so blanks that more words follow are between words.
    has_words: bool,
    held: Vec<Held>,
    /// The bytes before this one belong to a `\u` escape that has been read.
    skip_to: usize,
    /// Where the backslash is, if the last character was one.
    backslash: Option<usize>,
    valid: bool,
}

impl<'a, 'p> Unescaper<'a, 'p> {
    fn new(raw: &'a str, piece: &'a mut OnPiece<'p>) -> Self {
        Self {
            raw,
            piece,
            in_quotes: false,
            has_words: false,
            held: Vec::new(),
            skip_to: 0,
            backslash: None,
            valid: true,
        }
    }

    fn token(&mut self, kind: Token, range: Range<usize>, reads: &str) {
        match kind {
            // An entity or a line end is one character, however it is written.
            Token::Text if self.raw[range.clone()] != *reads => self.character(range, reads),
            Token::Text => {
                for (at, c) in reads.char_indices() {
                    let end = at + c.len_utf8();
                    self.character(range.start + at..range.start + end, &reads[at..end]);
                }
            }
            Token::Tag if !xml::tag_name(reads).ends_with(":g") => {
                self.emit(range, &reads.replace("\r\n", "\n"))
            }
            Token::Tag | Token::Silent => self.held.push(Held {
                range,
                is_blank: false,
            }),
        }
    }

    fn character(&mut self, range: Range<usize>, reads: &str) {
        if range.start < self.skip_to {
            return;
        }
        if let Some(backslash) = self.backslash.take() {
            return self.escaped_character(backslash, range, reads);
        }
        match reads {
            "\\" => self.backslash = Some(range.start),
            "\"" => {
                self.in_quotes = !self.in_quotes;
                self.held.push(Held {
                    range,
                    is_blank: false,
                });
            }
            " " | "\n" | "\t" if !self.in_quotes => self.hold_blank(range),
            _ => self.emit(range, reads),
        }
    }

    fn escaped_character(&mut self, backslash: usize, range: Range<usize>, reads: &str) {
        self.valid &= backslash + 1 == range.start;
        // Where a tag stands between the backslash and its character, the pieces must still be in order.
        let start = self
            .held
            .last()
            .map_or(backslash, |held| held.range.end.max(backslash));
        if let Some(escape) = backslash::utf16_escape(&self.raw[range.start..]) {
            self.skip_to = range.start + escape.length;
            return self.emit(start..self.skip_to, escape.means.encode_utf8(&mut [0; 4]));
        }
        let means = match reads {
            "n" => "\n",
            "t" => "\t",
            itself => itself,
        };
        self.emit(start..range.end, means);
    }

    fn hold_blank(&mut self, range: Range<usize>) {
        match self.held.last_mut() {
            Some(last) if last.is_blank => last.range.end = range.end,
            _ => self.held.push(Held {
                range,
                is_blank: true,
            }),
        }
    }

    fn emit(&mut self, range: Range<usize>, reads: &str) {
        let mut space_is_due = self.has_words;
        for held in self.held.drain(..) {
            if held.is_blank && space_is_due {
                (self.piece)(held.range, " ");
                space_is_due = false;
            } else {
                (self.piece)(held.range, "");
            }
        }
        self.has_words = true;
        (self.piece)(range, reads);
    }

    /// Gives the last pieces, which are silent, and returns whether the value is well formed.
    fn finish(self) -> bool {
        for held in self.held {
            (self.piece)(held.range, "");
        }
        self.valid && !self.in_quotes && self.backslash.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::formats::common::escapes::spell;

    #[test]
    fn a_value_reads_as_the_app_shows_it() {
        let raw = "\n  It\\'s  <xliff:g id=\"n\">%d</xliff:g> \"a  b\" \\u0041\\n ";
        assert_eq!(
            Resource(Inline::for_reading()).value(raw),
            "It's %d a  b A\n"
        );
    }

    #[test]
    fn blanks_are_escaped_only_where_they_would_be_lost() {
        let resource = Resource(Inline::for_reading());
        assert_eq!(spell(&resource, "@a b").unwrap(), r"\@a b");
        assert_eq!(spell(&resource, "a  b ").unwrap(), r"a \u0020b\u0020");
    }
}
