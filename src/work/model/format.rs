//! What the rest of the program may know about a format.
//!
//! Callers ask for a property and never for a particular format, so a new format needs no change in them.

use serde::{Deserialize, Serialize, Serializer};

/// The properties of the format that a document was read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// Its name in `show --json`. Programs rely on it, so it never changes.
    pub(in crate::work) id: &'static str,
    /// Its name in a sentence, as in "it does not read as a diff".
    pub(in crate::work) name: &'static str,
    pub(in crate::work) layout: Layout,
    pub(in crate::work) unit: Unit,
    pub(in crate::work) placeholders: PlaceholderDialect,
    /// A program of its own, such as Word, shows such a file more fully than its segments do.
    pub(in crate::work) opens_in_viewer: bool,
}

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
    /// One section for each changed file, coloured as the section's name suggests.
    Diff,
    /// One section for each sheet and one segment for each cell, row by row. A workbook's empty cells have none.
    Grid,
}

/// What one segment of a format is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A line of the file, exactly as it is written.
    Line,
    /// A line of a page, which the file's maker has already broken to the page's width.
    PrintedLine,
    /// A line of a diff, without its sign.
    DiffLine,
    Paragraph,
    /// The value of a key.
    Value,
    /// A cell of the file's only table, with a key such as `B7`.
    Cell,
    /// A cell of a named sheet, with a key such as `Worksheet!B7`.
    WorksheetCell,
    /// The format yields no segments.
    Nothing,
}

/// The rules by which a format's strings spell what a program fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceholderDialect {
    /// The format sets no rules, so only the strings themselves can tell.
    Inferred,
    /// ICU messages, in which an apostrophe is not a quote.
    Flutter,
    /// Whichever format a message's flag names, such as `c-format`.
    Gettext,
    /// Java's `%1$s`.
    Android,
    /// Inline elements such as `<x id="1"/>`, beside whatever the original program used.
    Xliff,
}

impl Format {
    /// Its name for programs, such as `json`.
    pub fn id(self) -> &'static str {
        self.id
    }

    /// Its name in a sentence, such as `JSON` or `a diff`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its name in a heading, which has no article.
    pub fn label(self) -> &'static str {
        self.name.trim_start_matches("a ")
    }

    pub fn placeholders(self) -> PlaceholderDialect {
        self.placeholders
    }

    /// Whether the segments are the file's lines, exactly as they are written.
    pub fn is_lines(self) -> bool {
        self.unit == Unit::Line
    }

    /// Whether the lines were broken to fit a page, so that wrapping them again would spoil tables.
    pub fn has_printed_lines(self) -> bool {
        self.unit == Unit::PrintedLine
    }

    /// Whether a program of its own, such as Word, shows the file more fully than we do.
    pub fn opens_in_viewer(self) -> bool {
        self.opens_in_viewer
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}
