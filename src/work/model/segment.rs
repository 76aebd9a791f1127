//! The pieces of a document: segments, and the sections that group them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a segment is within its document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Plain,
    /// A heading, a table's header or title cell, or the first line of a diff's file.
    Heading,
    /// About the file and not of it, such as a diff's `index` line or a page's label.
    Meta,
    /// A diff's `@@` line.
    Hunk,
    /// A line that a diff adds, without its sign.
    Added,
    /// A line that a diff removes, without its sign.
    Removed,
    /// A key that only the source has. Its text is empty, and editing it inserts it.
    Missing,
    /// A key that the source lacks.
    Extra,
    /// A key that the file has more than once.
    Duplicate,
}

/// One line, paragraph, string or cell. Its document holds its text.
#[derive(Clone, Debug, Default)]
pub struct Segment {
    /// Bytes of the document's buffer.
    pub(in crate::work) text: Range<u32>,
    pub kind: Kind,
    /// Its line in the file, or in a diff its line on the new side. From 1; 0 if it has none.
    pub line: u32,
    /// In a grid its row, and in a diff its line on the old side. From 1; 0 if it has none.
    pub row: u32,
    /// In a grid its column, from 0.
    pub column: u32,
}

impl Segment {
    /// Where its text is in the document's buffer.
    pub(in crate::work) fn bytes(&self) -> Range<usize> {
        self.text.start as usize..self.text.end as usize
    }
}

/// Narrows a range of bytes for a segment. The limits on a file keep every offset inside 32 bits.
pub fn span(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

/// A sheet, or one file of a diff. Sections are in order, none is empty, and together they cover the document.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    /// Such as "hidden", "binary" or "renamed from a.rs".
    pub remark: Option<String>,
    pub segments: Range<usize>,
    /// A sheet's columns. A diff's file has none.
    pub columns: Vec<Column>,
    /// The segments of a sheet's header rows, which stay in view.
    pub header: Range<usize>,
}

/// How one column of a sheet is drawn.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Column {
    /// The width of its widest value below the title rows, in terminal cells.
    pub width: usize,
    /// Most of its values look like numbers.
    pub numeric: bool,
}

/// A tracked change. The segment's text holds the signs that tell it apart; this is for colour.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracked {
    /// Bytes of the segment's text, with the signs.
    pub range: Range<usize>,
    pub inserted: bool,
}
