//! What the readers and writers of string tables share.

use foldhash::{HashMap, HashMapExt};

use super::escapes::Escapes;
use super::patch::Change;
use crate::work::model::{Document, Kind, Segment, TableString, span};
use crate::work::text::LineCounter;

/// Fills a document with strings, in the file's order.
pub struct Table<'a> {
    pub document: &'a mut Document,
    text: &'a str,
    lines: LineCounter<'a>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, document: &'a mut Document) -> Self {
        Self {
            document,
            text,
            lines: LineCounter::new(text),
        }
    }

    /// The file's text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Adds a string. Its segment's text is its `raw` bytes, read with these escapes.
    pub fn push(&mut self, mut string: TableString, escapes: &dyn Escapes) {
        if !self.document.meter.admits(string.weight()) {
            return;
        }
        let whole = &string.whole;
        let raw = string.raw.clone().unwrap_or(whole.start..whole.start);
        let first_line = self.lines.line_of(whole.start);
        let line = self.lines.line_of(raw.start);
        let last_line = self.lines.line_of(whole.end);
        string.lines = first_line..last_line + 1;

        let written = &self.text[raw.clone()];
        let value = escapes.value(written);
        let text = if value == written {
            span(raw)
        } else {
            self.document.store(self.text, &value)
        };
        self.document.paired |= string.source.is_some();
        self.document.segments.push(Segment {
            text,
            line,
            ..Segment::default()
        });
        self.document.strings.push(string);
    }

    /// Marks the strings whose keys are given more than once.
    pub fn finish(self) {
        let Document {
            strings, segments, ..
        } = self.document;
        let mut first_with = HashMap::with_capacity(strings.len());
        for (index, string) in strings.iter().enumerate() {
            let first = *first_with.entry(string.identity()).or_insert(index);
            if first != index {
                segments[first].kind = Kind::Duplicate;
                segments[index].kind = Kind::Duplicate;
            }
        }
    }
}

/// The strings of the file that are nearest to one that it lacks.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    pub above: Option<&'a TableString>,
    pub below: Option<&'a TableString>,
}

/// The neighbours of each of the `missing` strings, among those that suit.
pub fn neighbours<'a>(
    document: &'a Document,
    missing: &[Change],
    suits: fn(&TableString) -> bool,
) -> Vec<Neighbours<'a>> {
    let is_usable = |&segment: &usize| {
        document.segments[segment].kind != Kind::Missing && suits(&document.strings[segment])
    };
    let usable: Vec<_> = (0..document.len()).filter(is_usable).collect();
    let string = |&segment: &usize| &document.strings[segment];
    let around = |change: &Change| {
        let (above, below) =
            usable.split_at(usable.partition_point(|&segment| segment < change.segment));
        Neighbours {
            above: above.last().map(string),
            below: below.first().map(string),
        }
    };
    missing.iter().map(around).collect()
}
