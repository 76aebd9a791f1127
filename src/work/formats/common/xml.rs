//! Parsing XML within the limits, and finding the bytes of its parts.

use std::ops::Range;

use quick_xml::events::Event;
use roxmltree::{Error, Node, ParsingOptions};

use super::contract::Fault;
use crate::packet::limits::NESTING;
use crate::work::model::{Slot, TableString};
use crate::work::text::{indent_at, line_end};

pub fn parse(text: &str) -> Result<roxmltree::Document<'_>, Fault> {
    if let Some(at) = too_deep(text) {
        return Err(Fault::too_deep(text, at));
    }
    // Entities that hold elements would nest out of sight of the check above.
    for (at, _) in text.match_indices("<!ENTITY") {
        if text[at + 1..tag_end(text, at)].contains('<') {
            return Err(Fault::at(text, at, "an entity holds markup"));
        }
    }
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    roxmltree::Document::parse_with_options(text, options).map_err(|error| match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => Fault::at(
            text,
            text.trim_end().len(),
            "it ends before its elements are closed",
        ),
        _ => Fault::on_line(error.pos().row as usize, error.to_string()),
    })
}

/// The byte at which `text` nests past the limit.
pub fn too_deep(text: &str) -> Option<usize> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut depth = 0_usize;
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

pub fn starts_with_tag(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

/// Whether the first element has this name, whatever its prefix and whatever comes before it.
pub fn has_root(text: &str, name: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return tag.local_name().as_ref() == name,
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// An element's name, without its prefix. Other nodes have an empty one.
pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn children<'a, 'x>(
    node: Node<'a, 'x>,
    wanted: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> + Clone {
    node.children().filter(move |&child| name(child) == wanted)
}

pub fn child<'a, 'x>(node: Node<'a, 'x>, wanted: &'static str) -> Option<Node<'a, 'x>> {
    children(node, wanted).next()
}

/// The value of an attribute, whatever its prefix.
pub fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    let attribute = node
        .attributes()
        .find(|attribute| attribute.name() == wanted)?;
    Some(attribute.value())
}

/// All of the text below a node.
pub fn all_text(node: Node) -> String {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
        .collect()
}

/// The byte after the tag that opens at `start`. A `>` inside quotes does not end it.
pub fn tag_end(text: &str, start: usize) -> usize {
    let mut open_quote = None;
    for (at, byte) in text[start..].bytes().enumerate() {
        match (open_quote, byte) {
            (None, b'>') => return start + at + 1,
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (Some(quote), _) if quote == byte => open_quote = None,
            _ => {}
        }
    }
    text.len()
}

/// The name, with its prefix, of the tag that `text` starts with.
pub fn tag_name(text: &str) -> &str {
    let ends_name = |c: char| c.is_whitespace() || c == '/' || c == '>';
    text.trim_start_matches(['<', '/'])
        .split(ends_name)
        .next()
        .unwrap_or_default()
}

/// What is between an element's tags.
pub enum Content {
    Bytes(Range<usize>),
    /// The element is one tag, as in `<a/>`. Filling the slot gives it an end tag too.
    SelfClosed(Slot),
}

pub fn content(element: Node) -> Content {
    let text = element.document().input_text();
    let whole = element.range();
    let start = tag_end(text, whole.start);
    match text.get(start..whole.end).and_then(|rest| rest.rfind("</")) {
        Some(length) => Content::Bytes(start..start + length),
        None => Content::SelfClosed(Slot {
            range: whole.end - "/>".len()..whole.end,
            before: ">".into(),
            after: format!("</{}>", tag_name(&text[whole.start..])),
        }),
    }
}

/// Makes an element's content the value of a string.
pub fn set_value(string: &mut TableString, element: Node) {
    match content(element) {
        Content::Bytes(raw) => string.raw = Some(raw),
        Content::SelfClosed(slot) => string.slot = Some(Box::new(slot)),
    }
}

/// What starts a new line as deep as the element at `at`. It is nothing if that has no line of its own.
pub fn new_line_like(text: &str, at: usize) -> String {
    match indent_at(text, at) {
        Some(indent) => format!("{}{indent}", line_end(text)),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_ends_outside_its_quotes() {
        let text = r#"<x:a b="'>" c='">'>rest"#;
        assert_eq!(&text[tag_end(text, 0)..], "rest");
        assert_eq!(tag_name(text), "x:a");
    }
}
