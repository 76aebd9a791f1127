//! Writing, as character references, what an XML file's encoding lacks.

use quick_xml::events::Event;

use super::patch::Patch;
use super::xml;
use crate::work::model::{Document, Layout};

/// What kind of stretch of an XML text a character is in.
#[derive(Clone, Copy)]
enum Context {
    Text,
    Cdata,
    /// A tag that starts at this byte.
    Tag(usize),
    /// A comment or a declaration, where a reference would stand for nothing.
    Other,
}

/// The same patches, which are in order, with a reference for each character that the file's
/// encoding lacks. Where XML allows none, the character stays. None if nothing needs a reference.
pub fn with_references(document: &Document, patches: &[Patch]) -> Option<Vec<Patch>> {
    let lacks = |c: char| !document.charset.holds(c);
    if !is_xml(document) || !patches.iter().any(|patch| patch.text.contains(lacks)) {
        return None;
    }
    let (patched, starts) = apply(&document.buffer.file, patches)?;
    let stretches = stretches(&patched);
    let spell = |at: usize, c: char| {
        let reference = format!("&#{};", u32::from(c));
        let stretch = stretches.partition_point(|&(end, _)| end <= at);
        match stretches.get(stretch).map(|&(_, context)| context) {
            Some(Context::Text) => reference,
            Some(Context::Tag(start)) if ends_inside_quotes(&patched[start..at]) => reference,
            Some(Context::Cdata) => format!("]]>{reference}<![CDATA["),
            Some(Context::Tag(_) | Context::Other) | None => c.into(),
        }
    };
    let mut respelled = Vec::new();
    for (patch, start) in patches.iter().zip(starts) {
        let mut text = String::new();
        for (at, c) in patch.text.char_indices() {
            if lacks(c) {
                text += &spell(start + at, c);
            } else {
                text.push(c);
            }
        }
        let range = patch.range.clone();
        respelled.push(Patch { range, text });
    }
    Some(respelled)
}

fn is_xml(document: &Document) -> bool {
    let file = &document.buffer.file;
    file.starts_with("<?xml") || document.layout == Layout::Strings && xml::starts_with_tag(file)
}

/// The patched text, and the byte of it at which each patch starts. None if patches overlap.
fn apply(file: &str, patches: &[Patch]) -> Option<(String, Vec<usize>)> {
    let mut patched = String::new();
    let mut starts = Vec::new();
    let mut copied = 0;
    for patch in patches {
        patched += file.get(copied..patch.range.start)?;
        starts.push(patched.len());
        patched += &patch.text;
        copied = patch.range.end;
    }
    patched += &file[copied..];
    Some((patched, starts))
}

/// The end and the kind of each stretch, up to the text's first fault.
fn stretches(text: &str) -> Vec<(usize, Context)> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut stretches = Vec::new();
    let mut start = 0;
    loop {
        let context = match reader.read_event() {
            Ok(Event::Eof) | Err(_) => return stretches,
            Ok(Event::Text(_)) => Context::Text,
            Ok(Event::CData(_)) => Context::Cdata,
            Ok(Event::Start(_) | Event::Empty(_)) => Context::Tag(start),
            Ok(_) => Context::Other,
        };
        start = reader.buffer_position() as usize;
        stretches.push((start, context));
    }
}

fn ends_inside_quotes(start_of_tag: &str) -> bool {
    let mut open_quote = None;
    for c in start_of_tag.chars().filter(|c| matches!(c, '"' | '\'')) {
        match open_quote {
            None => open_quote = Some(c),
            Some(quote) if quote == c => open_quote = None,
            Some(_) => {}
        }
    }
    open_quote.is_some()
}
