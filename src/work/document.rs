//! One file as a list of segments, whatever its format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::encoding::Charset;
use super::format::Format;
use super::grid;
use super::lookup::Lookup;
use super::strings::Entry;
use crate::packet::FileRole;

/// How a document's segments are laid out for reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Lines or paragraphs.
    #[default]
    Prose,
    /// Lines, coloured as the file's name suggests.
    Code,
    /// Values by key.
    Strings,
    /// One section a changed file, coloured as the section's name suggests.
    Diff,
    /// One section a sheet, and one segment a cell, row by row. A workbook's empty cells have none.
    Grid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Plain,
    /// A heading, a table's header or title cell, or the first line of a diff's file.
    Heading,
    /// About the file and not of it: a diff's `index` line, a page's label.
    Meta,
    /// A diff's `@@` line.
    Hunk,
    /// A diff's line, without its sign.
    Added,
    Removed,
    /// A key that only the source has. Its text is empty, and editing it inserts it.
    Missing,
    /// A key that the source lacks.
    Extra,
    /// A key that the file has more than once.
    Duplicate,
}

#[derive(Clone, Debug, Default)]
pub struct Segment {
    /// Bytes of the document's buffer.
    pub(super) text: Range<u32>,
    pub kind: Kind,
    /// Its line in the file, or in a diff on the new side. From 1; 0 if it has none.
    pub line: u32,
    /// In a grid its row, and in a diff its line on the old side. From 1; 0 if it has none.
    pub row: u32,
    /// In a grid. From 0.
    pub column: u32,
}

/// A sheet, or one file of a diff. Sections are in order, none is empty, and together they cover the document.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    /// Such as "hidden", "binary" or "renamed from a.rs".
    pub remark: Option<String>,
    pub segments: Range<usize>,
    /// In a grid.
    pub columns: Vec<Column>,
    /// In a grid, the segments of the header rows, which stay in view.
    pub header: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Column {
    /// Of its widest value below the title rows, in cells.
    pub width: usize,
    pub numeric: bool,
}

/// A tracked change. The segment's text holds the signs that tell it apart; this is for colour.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracked {
    /// Bytes of the segment's text.
    pub range: Range<usize>,
    pub inserted: bool,
}

/// What only a few of a document's segments have.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Remarks {
    pub keys: BTreeMap<usize, String>,
    pub notes: BTreeMap<usize, String>,
    pub tracked: BTreeMap<usize, Vec<Tracked>>,
}

/// The file's text, and after it the values that do not stand there as they read.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    pub file: String,
    pub decoded: String,
}

#[derive(Debug)]
pub struct Document {
    pub name: String,
    pub role: FileRole,
    pub layout: Layout,
    /// Whether `splice` can change it.
    pub editable: bool,
    /// The document that it was made from.
    pub source: Option<usize>,
    /// Whether its segments have a source to stand beside, in that document or in its own file.
    pub paired: bool,
    /// It is a revision of its source, so lines that were added or removed have no pair.
    pub revised: bool,
    pub segments: Vec<Segment>,
    /// Empty but for grids and diffs.
    pub sections: Vec<Section>,
    /// Parts of the file that no segment holds.
    pub not_shown: Vec<String>,
    /// What the reader should know, such as why it is shown as plain text.
    pub notices: Vec<String>,
    /// Why it is not in the format that its name promises. The notices say so too.
    pub malformed: Option<String>,
    /// The language that a string table says it is in.
    pub language: Option<String>,
    pub(super) format: Format,
    pub(super) charset: Charset,
    pub(super) buffer: Buffer,
    /// In a string table, one for each segment.
    pub(super) entries: Vec<Entry>,
    pub(super) remarks: Remarks,
    /// For each segment, its pair in the source. Empty if they do not pair.
    pub(super) pairs: Vec<Option<u32>>,
    /// In a source: the first document that pairs with it, and each segment's pair there.
    pub(super) beside: Option<(usize, Vec<Option<u32>>)>,
    pub(super) lookup: Lookup,
}

impl Document {
    pub(super) fn empty(name: &str, role: FileRole) -> Self {
        Self {
            name: name.into(),
            role,
            layout: Layout::Prose,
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
            format: Format::Text,
            charset: Charset::default(),
            buffer: Buffer::default(),
            entries: Vec::new(),
            remarks: Remarks::default(),
            pairs: Vec::new(),
            beside: None,
            lookup: Lookup::default(),
        }
    }

    /// Keeps text that is not a part of `file`, the file's text, and gives its range in the buffer.
    pub(super) fn store(&mut self, file: &str, text: &str) -> Range<u32> {
        let start = file.len() + self.buffer.decoded.len();
        self.buffer.decoded.push_str(text);
        span(start..start + text.len())
    }

    /// Adds a segment to a document that is not a text file, and gives its index. Its line is its number.
    pub(super) fn push_paragraph(&mut self, text: &str, kind: Kind) -> usize {
        let (text, index) = (self.store("", text), self.len());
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

    /// The decoded value, as a person reads it.
    pub fn text(&self, segment: usize) -> &str {
        let Range { start, end } = self.segments[segment].text;
        let (start, end, Buffer { file, decoded }) = (start as usize, end as usize, &self.buffer);
        if start < file.len() {
            &file[start..end]
        } else {
            &decoded[start - file.len()..end - file.len()]
        }
    }

    /// Tells whether a segment may hold `words`. Asked in order, it reads the file once and not each segment.
    pub fn sieve<'a>(&'a self, words: &'a Regex) -> impl FnMut(usize) -> bool + 'a {
        // No match starts in these bytes.
        let mut clear = 0..0;
        move |segment| {
            let (Range { start, end }, file) =
                (self.segments[segment].text.clone(), &self.buffer.file);
            let (start, end) = (start as usize, end as usize);
            if (clear.end..file.len()).contains(&start) {
                clear = start
                    ..words
                        .find_at(file, start)
                        .map_or(file.len(), |found| found.start());
            }
            start < clear.start || clear.end < end
        }
    }

    pub fn key(&self, segment: usize) -> Option<Cow<'_, str>> {
        match self.layout {
            Layout::Strings => Some(self.entries[segment].key.as_str().into()),
            Layout::Grid => Some(grid::key(self, segment).into()),
            _ => self.remarks.keys.get(&segment).map(Into::into),
        }
    }

    /// A note for translators, or a comment on a cell or paragraph.
    pub fn note(&self, segment: usize) -> Option<&str> {
        let note = self
            .entries
            .get(segment)
            .map(|entry| &entry.note)
            .or_else(|| self.remarks.notes.get(&segment));
        note.map(String::as_str).filter(|note| !note.is_empty())
    }

    pub fn tracked(&self, segment: usize) -> &[Tracked] {
        self.remarks
            .tracked
            .get(&segment)
            .map_or(&[], Vec::as_slice)
    }

    /// These bytes of a segment's text, as they would read with its tracked changes accepted.
    pub fn accepted(&self, segment: usize, bytes: Range<usize>) -> Cow<'_, str> {
        const SIGN: usize = "{+".len();
        let (text, changes) = (self.text(segment), self.tracked(segment));
        let changes =
            &changes[changes.partition_point(|change| change.range.start < bytes.start)..];
        let (mut accepted, mut copied) = (String::new(), bytes.start);
        for Tracked { range, inserted } in changes
            .iter()
            .take_while(|change| change.range.end <= bytes.end)
        {
            accepted += &text[copied..range.start];
            accepted += if *inserted {
                &text[range.start + SIGN..range.end - SIGN]
            } else {
                ""
            };
            copied = range.end;
        }
        if copied == bytes.start {
            text[bytes].into()
        } else {
            (accepted + &text[copied..bytes.end]).into()
        }
    }

    /// The most characters that this file or its source allows a string.
    pub fn max_length(&self, segment: usize) -> Option<usize> {
        self.entries.get(segment)?.max_length
    }

    /// Which plural form a string is: `0`, `1`… in gettext, and `one`, `other`… elsewhere.
    pub fn plural(&self, segment: usize) -> Option<&str> {
        self.entries
            .get(segment)?
            .plural
            .as_ref()
            .map(|plural| plural.form.as_str())
    }

    /// The segments of each row of a sheet.
    pub fn rows(&self, sheet: &Section) -> impl Iterator<Item = Range<usize>> {
        let rows = self.segments[sheet.segments.clone()].chunk_by(|a, b| a.row == b.row);
        rows.scan(sheet.segments.start, |next, row| {
            Some(std::mem::replace(next, *next + row.len())..*next)
        })
    }

    pub fn section_of(&self, segment: usize) -> Option<&Section> {
        self.sections.get(
            self.sections
                .partition_point(|section| section.segments.end <= segment),
        )
    }
}

/// The limits on a file keep every offset inside 32 bits.
pub(super) fn span(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}
