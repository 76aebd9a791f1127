//! Plain text, Markdown and source code: a segment a line.

use std::ops::Range;

use super::document::span;
use super::splice::{Change, Patch};
use super::{Document, Format, Kind, Layout, Segment};

pub fn read(text: &str, document: &mut Document) {
    document.layout = if document.format == Format::Code {
        Layout::Code
    } else {
        Layout::Prose
    };
    let segment = |(line, range)| Segment {
        text: span(range),
        line,
        ..Segment::default()
    };
    document.segments = (1..).zip(lines(text)).map(segment).collect();
    if document.format == Format::Markdown {
        let mut fenced = false;
        for (segment, range) in document.segments.iter_mut().zip(lines(text)) {
            let line = &text[range];
            fenced ^= line.starts_with("```") || line.starts_with("~~~");
            if !fenced && line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
                segment.kind = Kind::Heading;
            }
        }
    }
}

/// A line break in the new text makes a new line, ended as the file's are.
pub fn write(document: &Document, &(segment, text): &Change) -> Result<Patch, String> {
    let file = &document.buffer.file;
    let range = &document.segments[segment].text;
    let (range, text) = (
        range.start as usize..range.end as usize,
        text.replace("\r\n", "\n"),
    );
    if text.matches('\r').count() > file[range.clone()].matches('\r').count()
        || text.ends_with('\r')
    {
        return Err("a line cannot hold a carriage return".into());
    }
    let own_end = ["\r\n", "\n"]
        .into_iter()
        .find(|end| file[range.end..].starts_with(end));
    let end = own_end.unwrap_or_else(|| line_end(file));
    // An empty last line exists only if something ends it.
    let closing = if range.end == file.len() && (text.is_empty() || text.ends_with('\n')) {
        end
    } else {
        ""
    };
    Ok(Patch {
        range,
        text: text.replace('\n', end) + closing,
    })
}

/// The byte that ends lines: a line feed, but for the files of old Macs.
fn terminator(text: &str) -> u8 {
    let has = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    if !has(b'\n') && has(b'\r') {
        b'\r'
    } else {
        b'\n'
    }
}

/// How the first line of `text` ends.
pub fn line_end(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

/// Each line, without its end.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let (bytes, terminator) = (text.as_bytes(), terminator(text));
    let unended = bytes
        .last()
        .is_some_and(|&last| last != terminator)
        .then_some(bytes.len());
    memchr::memchr_iter(terminator, bytes)
        .chain(unended)
        .scan(0, move |next, end| {
            let start = std::mem::replace(next, end + 1);
            Some(start..end - usize::from(end < bytes.len() && bytes[start..end].ends_with(b"\r")))
        })
}

/// The blanks before byte `at`, if nothing else is before it on its line.
pub fn indent_at(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &text[before.len()..at])
}

/// Such as `pages 1-3, 7`. The numbers are in order.
pub fn numbered(unit: &str, numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    format!(
        "{unit}{} {}",
        if numbers.len() == 1 { "" } else { "s" },
        runs.join(", ")
    )
}

/// Line numbers for byte offsets, at the cost of the distance from the last one asked for.
pub struct LineCounter<'a> {
    bytes: &'a [u8],
    terminator: u8,
    at: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            terminator: terminator(text),
            at: 0,
            line: 1,
        }
    }

    pub fn line_of(&mut self, at: usize) -> u32 {
        let at = at.min(self.bytes.len());
        let between = memchr::memchr_iter(
            self.terminator,
            &self.bytes[self.at.min(at)..self.at.max(at)],
        )
        .count();
        self.line = if at < self.at {
            self.line - between
        } else {
            self.line + between
        };
        self.at = at;
        self.line as u32
    }
}
