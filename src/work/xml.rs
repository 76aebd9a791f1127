//! What the XML formats share: parsing within the limits, and an element's content as a string's value.

use std::ops::Range;

use quick_xml::events::Event;
use roxmltree::Node;

use super::encoding::Charset;
use super::format::Fault;
use super::splice::{self, Change, Escapes, Patch};
use super::strings::{Entry, Slot};
use super::{Document, text};
use crate::packet::limits::NESTING;

pub fn parse(text: &str) -> Result<roxmltree::Document<'_>, Fault> {
    if let Some(at) = too_deep(text) {
        return Err(Fault::at(
            text,
            at,
            format!("it nests more than {NESTING} deep"),
        ));
    }
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    // Entities that hold elements would nest out of sight of the check above.
    let mut entities = text.match_indices("<!ENTITY").map(|(at, _)| at);
    let holds_markup = |at: &usize| text[at + 1..tag_end(text, *at)].contains('<');
    if let Some(at) = entities.find(holds_markup) {
        return Err(Fault::at(text, at, "an entity holds markup"));
    }
    roxmltree::Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => Fault::at(
            text,
            text.trim_end().len(),
            "it ends before its elements are closed",
        ),
        _ => Fault {
            line: error.pos().row as usize,
            why: error.to_string(),
        },
    })
}

/// The byte at which `text` nests past the limit.
pub fn too_deep(text: &str) -> Option<usize> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    reader.config_mut().allow_dangling_amp = true;
    loop {
        match reader.read_event().ok()? {
            Event::Start(_) if depth == NESTING => return Some(reader.buffer_position() as usize),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The first element's name, without its prefix.
pub fn root_name(text: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(tag.local_name().as_ref().into()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

pub fn children<'a, 'x>(
    node: Node<'a, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> + Clone {
    node.children()
        .filter(move |child| child.tag_name().name() == name)
}

pub fn child<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> Option<Node<'a, 'x>> {
    children(node, name).next()
}

/// Whatever its prefix.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == name)
        .map(|attribute| attribute.value())
}

pub fn all_text(node: Node) -> String {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
        .collect()
}

/// The byte after the tag that opens at `start`.
fn tag_end(text: &str, start: usize) -> usize {
    let mut quote = None;
    let closes = |byte: u8| {
        quote = match quote {
            None if matches!(byte, b'"' | b'\'') => Some(byte),
            _ => quote.filter(|&open| open != byte),
        };
        byte == b'>' && quote.is_none()
    };
    text[start..]
        .bytes()
        .position(closes)
        .map_or(text.len(), |at| start + at + 1)
}

/// With its prefix, for a tag that starts `tag`.
pub fn tag_name(tag: &str) -> &str {
    tag.trim_start_matches(['<', '/'])
        .split(|c: char| c.is_whitespace() || "/>".contains(c))
        .next()
        .unwrap_or_default()
}

/// The bytes between an element's tags, or, if it has only one, the way to give it some.
pub fn content(node: Node) -> Result<Range<usize>, Slot> {
    let (text, whole) = (node.document().input_text(), node.range());
    let start = tag_end(text, whole.start);
    match text.get(start..whole.end).and_then(|rest| rest.rfind("</")) {
        Some(length) => Ok(start..start + length),
        None => {
            let after = format!("</{}>", tag_name(&text[whole.start..]));
            Err(Slot {
                range: whole.end - 2..whole.end,
                before: ">".into(),
                after,
            })
        }
    }
}

pub fn set_value(entry: &mut Entry, node: Node) {
    match content(node) {
        Ok(raw) => entry.raw = Some(raw),
        Err(slot) => entry.slot = Some(Box::new(slot)),
    }
}

/// What starts a new line as deep as the element at `at`, or nothing if that has no line of its own.
pub fn new_line_like(text: &str, at: usize) -> String {
    text::indent_at(text, at).map_or(String::new(), |indent| {
        format!("{}{indent}", text::line_end(text))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Text,
    Tag,
    /// A comment, or the marks around CDATA.
    Silent,
}

/// Calls `token` with each stretch of an element's content. False if a reference or a construct is left open.
pub fn tokens(raw: &str, token: &mut dyn FnMut(Token, Range<usize>, &str)) -> bool {
    let (mut at, mut in_cdata) = (0, false);
    while at < raw.len() {
        let rest = &raw[at..];
        let through = |end: &str| rest.find(end).map(|found| found + end.len());
        let mut resolved = None;
        let (kind, length) = match rest.as_bytes()[0] {
            b'\r' => {
                resolved = Some("\n".into());
                (Token::Text, Some(1 + usize::from(rest.starts_with("\r\n"))))
            }
            b']' if rest.starts_with("]]>") => {
                (Token::Silent, std::mem::take(&mut in_cdata).then_some(3))
            }
            b'<' if !in_cdata && rest.starts_with("<![CDATA[") => {
                in_cdata = true;
                (Token::Silent, Some(9))
            }
            b'<' if !in_cdata && rest.starts_with("<!--") => (Token::Silent, through("-->")),
            b'<' if !in_cdata && rest.starts_with("<?") => (Token::Silent, through("?>")),
            b'<' if !in_cdata => (Token::Tag, Some(tag_end(rest, 0))),
            b'&' if !in_cdata => {
                resolved =
                    through(";").and_then(|end| quick_xml::escape::unescape(&rest[..end]).ok());
                (Token::Text, through(";"))
            }
            _ => (
                Token::Text,
                Some(
                    1 + rest
                        .bytes()
                        .skip(1)
                        .take_while(|byte| !b"\r]<&".contains(byte))
                        .count(),
                ),
            ),
        };
        let Some(length) = length else { return false };
        token(
            kind,
            at..at + length,
            resolved.as_deref().unwrap_or(&rest[..length]),
        );
        at += length;
    }
    !in_cdata
}

/// An element's content, read with its inline tags left in the text.
pub struct Inline<'a> {
    pub charset: Charset,
    /// The file up to the end of its root's start tag, which declares the entities and prefixes that a value may use.
    pub prologue: Option<(&'a str, &'a str)>,
    /// The names of the elements that typed text may hold. Any other `<` is a character.
    pub tags: Vec<&'a str>,
}

impl<'a> Inline<'a> {
    pub fn for_reading() -> Self {
        Self {
            charset: Charset::default(),
            prologue: None,
            tags: Vec::new(),
        }
    }

    pub fn for_writing(document: &'a Document, tags: &'a str) -> Self {
        let file = &document.buffer.file;
        let mut reader = quick_xml::Reader::from_str(file);
        let mut root = 0;
        while !matches!(
            reader.read_event(),
            Ok(Event::Start(_) | Event::Empty(_) | Event::Eof) | Err(_)
        ) {
            root = reader.buffer_position() as usize;
        }
        let start = file[..tag_end(file, root)].trim_end_matches(['/', '>']);
        Self {
            charset: document.charset,
            prologue: Some((start, tag_name(&file[root..]))),
            tags: tags.split(' ').collect(),
        }
    }

    pub fn well_formed(&self, raw: &str) -> bool {
        self.prologue
            .is_none_or(|(start, name)| parse(&format!("{start}>{raw}</{name}>")).is_ok())
    }

    /// `text` with its known tags as markup, and the rest through `words` and then escaped; the same with no markup;
    /// and the same unescaped, for inside CDATA.
    pub fn spell_with(&self, text: &str, words: &dyn Fn(&str) -> String) -> Vec<String> {
        let escape = |c: char| match c {
            '<' => "&lt;".into(),
            '>' => "&gt;".into(),
            '&' => "&amp;".into(),
            c if c == '\r' || !self.charset.holds(c) => format!("&#{};", u32::from(c)),
            c => String::from(c),
        };
        let escaped = |text: &str| words(text).chars().map(escape).collect::<String>();
        let (mut marked_up, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices('<') {
            if at >= copied && self.tags.contains(&tag_name(&text[at..])) {
                let end = tag_end(text, at);
                marked_up += &(escaped(&text[copied..at]) + &text[at..end]);
                copied = end;
            }
        }
        vec![
            marked_up + &escaped(&text[copied..]),
            escaped(text),
            words(text),
        ]
    }
}

impl Escapes for Inline<'_> {
    fn scan(&self, raw: &str, piece: &mut dyn FnMut(Range<usize>, &str)) -> bool {
        tokens(raw, &mut |kind, range, reads| match kind {
            Token::Silent => piece(range, ""),
            Token::Tag => piece(range, &reads.replace("\r\n", "\n")),
            Token::Text => piece(range, reads),
        }) && self.well_formed(raw)
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let line_end = self
            .prologue
            .map_or("\n", |(start, _)| text::line_end(start));
        self.spell_with(text, &str::to_owned)
            .iter()
            .map(|written| written.replace('\n', line_end))
            .collect()
    }
}

/// The patch for a string whose element the file has.
pub fn rewrite(
    document: &Document,
    escapes: &dyn Escapes,
    change: &Change,
) -> Result<Patch, String> {
    match document.entries[change.0].slot.as_deref() {
        Some(slot) => Ok(slot.fill(&splice::spell(escapes, change.1)?)),
        None => splice::respell_entry(document, escapes, change),
    }
}
