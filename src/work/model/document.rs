//! One file as a list of segments, whatever its format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::cell::Cell;
use super::format::{Format, Layout, Unit};
use super::joined::Joined;
use super::meter::Meter;
use super::segment::{Kind, Section, Segment, Tracked, span};
use super::string::TableString;
use crate::packet::FileRole;
use crate::work::text::Charset;

/// A file as people and lenses read it. Methods that take a `segment` take its index, from 0.
#[derive(Debug)]
pub struct Document {
    pub name: String,
    pub role: FileRole,
    pub layout: Layout,
    /// Whether `splice` can change it.
    pub editable: bool,
    /// The index of the document that it was made from.
    pub source: Option<usize>,
    /// Whether its segments have a source to stand beside, in that document or in its own file.
    pub paired: bool,
    /// It is a revision of its source, so lines that were added or removed have no pair.
    pub revised: bool,
    pub segments: Vec<Segment>,
    /// Only grids and diffs have sections.
    pub sections: Vec<Section>,
    /// Parts of the file that no segment holds.
    pub not_shown: Vec<String>,
    /// What the reader should know, such as why it is shown as plain text.
    pub notices: Vec<String>,
    /// Why it is not in the format that its name promises. The notices say so too.
    pub malformed: Option<String>,
    /// The language that a string table says it is in.
    pub language: Option<String>,
    /// The language that it says its own source texts are in.
    pub source_language: Option<String>,
    /// How many forms a gettext catalogue says that each plural message has.
    pub plural_count: Option<usize>,
    /// The `Plural-Forms` that a catalogue's header states.
    pub plural_formula: Option<String>,
    /// The bytes of a catalogue's header, as it is written.
    pub(in crate::work) header: Option<Range<usize>>,
    pub(in crate::work) format: Format,
    pub(in crate::work) charset: Charset,
    pub(in crate::work) buffer: Buffer,
    /// A string table has one for each segment. Other documents have none.
    pub(in crate::work) strings: Vec<TableString>,
    pub(in crate::work) remarks: Remarks,
    /// For each segment, its pair in the source. Empty if the two do not pair.
    pub(in crate::work) pairs: Vec<Option<u32>>,
    /// In a source, the first document that pairs with it.
    pub(in crate::work) beside: Option<Translation>,
    /// How much of the limit on segments it takes.
    pub(in crate::work) meter: Meter,
    /// It would pass that limit, so it has no segments.
    pub(in crate::work) is_left_out: bool,
    pub(super) indexes: Indexes,
}

/// The text of all segments. An offset past the end of `file` continues into `decoded`.
#[derive(Debug, Default)]
pub struct Buffer {
    /// The whole file as text. It is empty for a binary format, and while a reader runs.
    pub file: String,
    /// The values that do not stand in the file as they read, such as those with escapes.
    pub decoded: String,
}

/// What only a few of a document's segments have, by the segment's index.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub keys: BTreeMap<usize, String>,
    pub notes: BTreeMap<usize, String>,
    pub tracked: BTreeMap<usize, Vec<Tracked>>,
}

/// A translation or revision, as its source sees it.
#[derive(Debug)]
pub struct Translation {
    pub document: usize,
    /// For each segment of the source, its pair in that document.
    pub pairs: Vec<Option<u32>>,
}

/// Ways to find segments quickly. Each is built when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Indexes {
    /// The segments that have a line.
    pub lined: OnceLock<Vec<u32>>,
    pub keys: OnceLock<HashMap<String, Vec<usize>>>,
    pub joined: OnceLock<Joined>,
    /// For each long segment, how many characters it has before each of its blocks.
    pub characters: Mutex<HashMap<usize, Vec<usize>>>,
}

impl Document {
    pub(in crate::work) fn empty(name: &str, role: FileRole, format: Format) -> Self {
        Self {
            name: name.into(),
            role,
            layout: format.layout,
            editable: false,
            source: None,
            paired: false,
            revised: false,
            segments: Vec::new(),
            sections: Vec::new(),
            not_shown: Vec::new(),
            notices: Vec::new(),
            malformed: None,
            language: None,
            source_language: None,
            plural_count: None,
            plural_formula: None,
            header: None,
            format,
            charset: Charset::default(),
            buffer: Buffer::default(),
            strings: Vec::new(),
            remarks: Remarks::default(),
            pairs: Vec::new(),
            beside: None,
            meter: Meter::default(),
            is_left_out: false,
            indexes: Indexes::default(),
        }
    }

    /// Empties a document that passes the limit on segments. With only some of its rows, their numbers would mislead.
    pub(in crate::work) fn leave_out(&mut self) {
        let why = "all of it, because the job is past the limit on segments: split the job";
        *self = Self {
            source: self.source,
            not_shown: vec![why.into()],
            is_left_out: true,
            ..Self::empty(&self.name, self.role, self.format)
        };
    }

    /// Keeps text that is not a part of `file`, the file's text, and gives its range in the buffer.
    pub(in crate::work) fn store(&mut self, file: &str, text: &str) -> Range<u32> {
        let start = file.len() + self.buffer.decoded.len();
        self.buffer.decoded.push_str(text);
        span(start..start + text.len())
    }

    /// Adds a segment to a document of a binary format, and gives its index. Its number serves as its line.
    pub(in crate::work) fn push_paragraph(&mut self, text: &str, kind: Kind) -> usize {
        let index = self.len();
        let text = self.store("", text);
        self.segments.push(Segment {
            text,
            kind,
            line: index as u32 + 1,
            ..Segment::default()
        });
        index
    }

    /// Whether its segments and its source's account for one another, so that comparing the pairs leaves nothing out.
    pub fn lines_up(&self) -> bool {
        self.paired && !self.revised
    }

    pub fn len(&self) -> usize {
        self.segments.len()
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// What it was read as, which may not be what its name says.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The name of its encoding, unless that is UTF-8.
    pub fn encoding(&self) -> Option<&'static str> {
        self.charset.name()
    }

    /// A segment's decoded value, as a person reads it.
    pub fn text(&self, segment: usize) -> &str {
        let Range { start, end } = self.segments[segment].bytes();
        let Buffer { file, decoded } = &self.buffer;
        if start < file.len() {
            &file[start..end]
        } else {
            &decoded[start - file.len()..end - file.len()]
        }
    }

    /// Gives a test of whether a segment may hold `words`. Asked about segments in order, the test
    /// searches the file once, which is faster than searching each segment.
    pub fn sieve<'a>(&'a self, words: &'a Regex) -> impl FnMut(usize) -> bool + 'a {
        let file = &self.buffer.file;
        // No match starts in these bytes.
        let mut clear = 0..0;
        move |segment| {
            let Range { start, end } = self.segments[segment].bytes();
            if (clear.end..file.len()).contains(&start) {
                let next_match = words.find_at(file, start);
                clear = start..next_match.map_or(file.len(), |found| found.start());
            }
            start < clear.start || clear.end < end
        }
    }

    /// A string's key, a cell's name, or a form field's name.
    pub fn key(&self, segment: usize) -> Option<Cow<'_, str>> {
        match self.layout {
            Layout::Strings => Some(self.strings[segment].key.as_str().into()),
            Layout::Grid => Some(self.cell_key(segment).into()),
            Layout::Prose | Layout::Code | Layout::Diff => {
                self.remarks.keys.get(&segment).map(Into::into)
            }
        }
    }

    /// `Worksheet!B7`, or `B7` in a format that has no sheets.
    fn cell_key(&self, segment: usize) -> String {
        let Segment { row, column, .. } = self.segments[segment];
        let cell = Cell { row, column };
        match self.section_of(segment) {
            Some(sheet) if self.format.unit == Unit::WorksheetCell => {
                format!("{}!{cell}", sheet.name)
            }
            _ => cell.to_string(),
        }
    }

    /// A note for translators, or a comment on a cell or paragraph.
    pub fn note(&self, segment: usize) -> Option<&str> {
        let note = match self.strings.get(segment) {
            Some(string) => &string.note,
            None => self.remarks.notes.get(&segment)?,
        };
        (!note.is_empty()).then_some(note)
    }

    /// A segment's tracked changes, in order.
    pub fn tracked(&self, segment: usize) -> &[Tracked] {
        self.remarks
            .tracked
            .get(&segment)
            .map_or(&[], Vec::as_slice)
    }

    /// These bytes of a segment's text, as they would read with its tracked changes accepted.
    pub fn accepted(&self, segment: usize, bytes: Range<usize>) -> Cow<'_, str> {
        const SIGN: usize = "{+".len();
        let text = self.text(segment);
        let changes = self.tracked(segment);
        let first = changes.partition_point(|change| change.range.start < bytes.start);
        let inside = changes[first..]
            .iter()
            .take_while(|change| change.range.end <= bytes.end);
        let mut accepted = String::new();
        let mut copied = bytes.start;
        for Tracked { range, inserted } in inside {
            accepted += &text[copied..range.start];
            if *inserted {
                accepted += &text[range.start + SIGN..range.end - SIGN];
            }
            copied = range.end;
        }
        if copied == bytes.start {
            return text[bytes].into();
        }
        accepted += &text[copied..bytes.end];
        accepted.into()
    }

    /// The most characters that this file or its source allows a string.
    pub fn max_length(&self, segment: usize) -> Option<usize> {
        self.strings.get(segment)?.max_length
    }

    /// Which plural form a string is: `0`, `1`… in gettext, and `one`, `other`… elsewhere.
    pub fn plural(&self, segment: usize) -> Option<&str> {
        let plural = self.strings.get(segment)?.plural.as_ref()?;
        Some(&plural.form)
    }

    /// The key that the plural forms of a string's message share.
    pub fn plural_group(&self, segment: usize) -> Option<&str> {
        self.strings.get(segment)?.plural_group()
    }

    /// Whether a string has a flag, such as gettext's `fuzzy`.
    pub fn has_flag(&self, segment: usize, flag: &str) -> bool {
        let string = self.strings.get(segment);
        string.is_some_and(|string| string.has_flag(flag))
    }

    /// A string's source, in a format that holds it beside the value.
    pub fn own_source(&self, segment: usize) -> Option<&str> {
        self.strings.get(segment)?.source.as_deref()
    }

    /// The segments of each row of a sheet.
    pub fn rows(&self, sheet: &Section) -> impl Iterator<Item = Range<usize>> {
        let rows = self.segments[sheet.segments.clone()].chunk_by(|a, b| a.row == b.row);
        let mut next = sheet.segments.start;
        rows.map(move |row| {
            let start = next;
            next += row.len();
            start..next
        })
    }

    /// The sheet, or the file of a diff, that holds a segment.
    pub fn section_of(&self, segment: usize) -> Option<&Section> {
        let index = self
            .sections
            .partition_point(|section| section.segments.end <= segment);
        self.sections.get(index)
    }
}
