//! One file as a list of segments, whatever its format.

use std::borrow::Cow;
use std::ops::Range;

use crate::packet::{Edit, FileRole};

/// How a document's segments are laid out for reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Lines or paragraphs.
    Prose,
    /// Lines, coloured as the file's name suggests.
    Code,
    /// Values by key.
    Strings,
    /// One section a changed file, coloured as the section's name suggests.
    Diff,
    /// One section a sheet, and one segment a cell, row by row.
    Grid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Debug, Default)]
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Column {
    /// Of its widest value below the title rows, in cells.
    pub width: usize,
    pub numeric: bool,
}

/// A tracked change. The segment's text holds the signs that tell it apart; this is for colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tracked {
    /// Bytes of the segment's text.
    pub range: Range<usize>,
    pub inserted: bool,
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
    pub segments: Vec<Segment>,
    /// Empty but for grids and diffs.
    pub sections: Vec<Section>,
    /// Parts of the file that no segment holds.
    pub not_shown: Vec<String>,
    /// What the reader should know, such as why it is shown as plain text.
    pub notices: Vec<String>,
    pub(super) buffer: String,
}

impl Document {
    pub fn len(&self) -> usize {
        self.segments.len()
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// The decoded value, as a person reads it.
    pub fn text(&self, segment: usize) -> &str {
        let Range { start, end } = self.segments[segment].text;
        &self.buffer[start as usize..end as usize]
    }

    pub fn key(&self, _segment: usize) -> Option<Cow<'_, str>> {
        None
    }

    /// A note for translators, or a comment on a cell or paragraph.
    pub fn note(&self, _segment: usize) -> Option<&str> {
        None
    }

    pub fn tracked(&self, _segment: usize) -> &[Tracked] {
        &[]
    }

    /// The edits, against the file's bytes, after which each of these segments reads as its new text.
    /// The segments are in order. The error says why a text cannot be written to this file.
    pub fn splice(&self, changes: &[(usize, &str)]) -> Result<Vec<Edit>, String> {
        let edit = |&(segment, text): &(usize, &str)| {
            let Range { start, end } = self.segments[segment].text;
            Edit { file: self.name.clone(), start: start as usize, end: end as usize, bytes: text.to_owned().into() }
        };
        Ok(changes.iter().map(edit).collect())
    }
}
