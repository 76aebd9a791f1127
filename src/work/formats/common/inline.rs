//! An XML element's content as a string's value, with its inline tags left in the text.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::events::Event;

use super::escapes::{Escapes, OnPiece};
use super::xml::{parse, tag_end, tag_name};
use crate::work::model::Document;
use crate::work::text::line_end;

const CDATA_START: &str = "<![CDATA[";
const CDATA_END: &str = "]]>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Text,
    Tag,
    /// A comment, a processing instruction, or the marks around CDATA.
    Silent,
}

/// Calls `token` with each stretch of an element's content, and what it reads as. Returns false
/// if a reference or a construct is left open.
pub fn tokens(raw: &str, token: &mut dyn FnMut(Token, Range<usize>, &str)) -> bool {
    let mut at = 0;
    let mut in_cdata = false;
    while at < raw.len() {
        let rest = &raw[at..];
        let Some((kind, length)) = next_token(rest, in_cdata) else {
            return false;
        };
        let written = &rest[..length];
        let reads = match written.as_bytes()[0] {
            b'\r' => Cow::Borrowed("\n"),
            // An entity that only the file declares is shown as it is written.
            b'&' if !in_cdata => quick_xml::escape::unescape(written).unwrap_or(written.into()),
            _ => written.into(),
        };
        token(kind, at..at + length, &reads);
        if kind == Token::Silent {
            in_cdata = written == CDATA_START;
        }
        at += length;
    }
    !in_cdata
}

/// The kind and length of the token that starts `rest`.
fn next_token(rest: &str, in_cdata: bool) -> Option<(Token, usize)> {
    let through = |end: &str| Some(rest.find(end)? + end.len());
    Some(match rest.as_bytes()[0] {
        b'\r' => (Token::Text, 1 + usize::from(rest.starts_with("\r\n"))),
        b']' if rest.starts_with(CDATA_END) && in_cdata => (Token::Silent, CDATA_END.len()),
        b']' if rest.starts_with(CDATA_END) => return None,
        b'<' if !in_cdata && rest.starts_with(CDATA_START) => (Token::Silent, CDATA_START.len()),
        b'<' if !in_cdata && rest.starts_with("<!--") => (Token::Silent, through("-->")?),
        b'<' if !in_cdata && rest.starts_with("<?") => (Token::Silent, through("?>")?),
        b'<' if !in_cdata => (Token::Tag, tag_end(rest, 0)),
        b'&' if !in_cdata => (Token::Text, through(";")?),
        _ => {
            let plain = rest
                .bytes()
                .skip(1)
                .take_while(|byte| !b"\r]<&".contains(byte));
            (Token::Text, 1 + plain.count())
        }
    })
}

/// The escapes of an element's content.
pub struct Inline<'a> {
    /// None while reading, when the whole file has been parsed already.
    root: Option<Root<'a>>,
    /// The names of the elements that typed text may hold. Any other `<` is a character.
    tags: &'a [&'a str],
}

/// A file's root element, which declares the entities and prefixes that a value may use.
#[derive(Clone, Copy)]
struct Root<'a> {
    /// The file up to the `>` of the root's start tag.
    opening: &'a str,
    name: &'a str,
}

impl<'a> Root<'a> {
    fn of(file: &'a str) -> Self {
        let mut reader = quick_xml::Reader::from_str(file);
        let mut start = 0;
        while let Ok(event) = reader.read_event() {
            if matches!(event, Event::Start(_) | Event::Empty(_) | Event::Eof) {
                break;
            }
            start = reader.buffer_position() as usize;
        }
        Self {
            opening: file[..tag_end(file, start)].trim_end_matches(['/', '>']),
            name: tag_name(&file[start..]),
        }
    }
}

impl<'a> Inline<'a> {
    pub fn for_reading() -> Self {
        Self {
            root: None,
            tags: &[],
        }
    }

    pub fn for_writing(document: &'a Document, tags: &'a [&'a str]) -> Self {
        Self {
            root: Some(Root::of(&document.buffer.file)),
            tags,
        }
    }

    /// Whether the file would still parse with `raw` as an element's content.
    pub fn is_well_formed(&self, raw: &str) -> bool {
        self.root.is_none_or(|Root { opening, name }| {
            parse(&format!("{opening}>{raw}</{name}>")).is_ok()
        })
    }

    /// Three spellings of `text`: with its known tags as markup, with no markup, and unescaped
    /// for inside CDATA. All that is not markup first goes through the format's `own_escapes`.
    pub fn spell_with(&self, text: &str, own_escapes: &dyn Fn(&str) -> String) -> Vec<String> {
        let escaped = |text: &str| escape(&own_escapes(text));
        let mut marked_up = String::new();
        let mut copied = 0;
        for (at, _) in text.match_indices('<') {
            if at >= copied && self.tags.contains(&tag_name(&text[at..])) {
                let end = tag_end(text, at);
                marked_up += &escaped(&text[copied..at]);
                marked_up += &text[at..end];
                copied = end;
            }
        }
        marked_up += &escaped(&text[copied..]);
        vec![marked_up, escaped(text), own_escapes(text)]
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\r' => escaped += "&#13;",
            c => escaped.push(c),
        }
    }
    escaped
}

impl Escapes for Inline<'_> {
    fn scan(&self, raw: &str, piece: &mut OnPiece) -> bool {
        let is_closed = tokens(raw, &mut |kind, range, reads| match kind {
            Token::Silent => piece(range, ""),
            Token::Tag => piece(range, &reads.replace("\r\n", "\n")),
            Token::Text => piece(range, reads),
        });
        is_closed && self.is_well_formed(raw)
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let end = self.root.map_or("\n", |root| line_end(root.opening));
        let spellings = self.spell_with(text, &str::to_owned);
        spellings
            .iter()
            .map(|written| written.replace('\n', end))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::escapes::respell;
    use super::*;

    #[test]
    fn content_reads_with_its_tags_and_without_its_comments() {
        let raw = "a &amp; <b>c</b><!-- x --><![CDATA[&amp;<]]>\r\n";
        assert_eq!(Inline::for_reading().value(raw), "a & <b>c</b>&amp;<\n");
    }

    #[test]
    fn the_words_that_stay_keep_their_spelling() {
        let written = respell(&Inline::for_reading(), "one &#38; <!-- x -->two", "1 & 2 <");
        assert_eq!(written.unwrap(), "1 &#38; <!-- x -->2 &lt;");
    }
}
