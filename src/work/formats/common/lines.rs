//! Reading and writing a file in which each line is a segment.

use super::contract::{Fault, Reader, TextReader};
use super::patch::{Change, Changes, Patch};
use crate::work::model::{Document, Segment, span};
use crate::work::text::{line_end, lines};

/// The reader of a format that is only lines, and that only a name can tell.
pub const READER: Reader = Reader::Text(TextReader {
    sniff: None,
    too_deep: None,
    read,
});

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let segment = |(line, range)| Segment {
        text: span(range),
        line,
        ..Segment::default()
    };
    document.segments = (1..).zip(lines(text)).map(segment).collect();
    Ok(())
}

pub fn write(document: &Document, changes: &Changes) -> Result<Vec<Patch>, String> {
    changes
        .present
        .iter()
        .map(|change| write_line(document, change))
        .collect()
}

/// A line break in the new text makes a new line, which ends as the file's lines do.
fn write_line(document: &Document, change: &Change) -> Result<Patch, String> {
    let file = &document.buffer.file;
    let range = document.segments[change.segment].bytes();
    let text = change.text.replace("\r\n", "\n");
    let returns_in = |text: &str| text.matches('\r').count();
    if returns_in(&text) > returns_in(&file[range.clone()]) || text.ends_with('\r') {
        return Err("a line cannot hold a carriage return".into());
    }
    let own_end = ["\r\n", "\n"]
        .into_iter()
        .find(|end| file[range.end..].starts_with(end));
    let end = own_end.unwrap_or_else(|| line_end(file));
    let mut written = text.replace('\n', end);
    // An empty last line exists only if something ends it.
    if range.end == file.len() && (text.is_empty() || text.ends_with('\n')) {
        written += end;
    }
    Ok(Patch {
        range,
        text: written,
    })
}
