//! What a format must declare.

use super::patch::{Changes, Patch};
use crate::packet::limits::NESTING;
use crate::work::model::{Document, Format, Step};
use crate::work::text::LineCounter;

/// One format of file. Nothing that can differ between formats has a default, so a format that
/// leaves something out does not compile.
pub trait FileFormat {
    /// What it is called, how it is laid out, and the dialect of its placeholders.
    fn format(&self) -> Format;

    /// The names by which it is known.
    fn extensions(&self) -> Extensions;

    /// How it is known by its content, and how it is read.
    fn reader(&self) -> Reader;

    /// How a fix is written into it.
    fn writer(&self) -> Writer;

    /// Makes a table one for `language` to be filled into: it states that language, and has its plural forms.
    /// Most formats have no place for either.
    fn adapt(&self, _table: &Document, _language: &str) -> Result<Vec<Patch>, String> {
        Ok(Vec::new())
    }

    /// The steps down to each of these strings of a table, whose indexes are in order. They are
    /// asked for only where a translation lacks the strings, so a format whose keys all nest may
    /// work them out here and save its reader the cost.
    fn key_paths(&self, table: &Document, strings: &[usize]) -> Vec<Vec<Step>> {
        strings
            .iter()
            .map(|&index| table.strings[index].path.clone())
            .collect()
    }
}

/// The extensions of a format's files, in lower case and without the dot.
#[derive(Clone, Copy)]
pub struct Extensions {
    /// A text with one of these is in this format, or else it is malformed.
    pub own: &'static [&'static str],
    pub shared: &'static [Shared],
}

/// An extension of another format, from which this one takes some texts.
pub struct Shared {
    pub extension: &'static str,
    pub is_ours: fn(&str) -> bool,
}

impl Extensions {
    /// For a format that shares none.
    pub const fn own(own: &'static [&'static str]) -> Self {
        Self { own, shared: &[] }
    }

    pub fn includes(self, extension: &str) -> bool {
        self.own.contains(&extension)
            || self
                .shared
                .iter()
                .any(|shared| shared.extension == extension)
    }
}

pub enum Reader {
    Text(TextReader),
    Binary(BinaryReader),
}

/// Reads a file that has been decoded, in this process.
pub struct TextReader {
    /// Whether a text whose name says nothing is in this format. None if only a name can tell.
    pub sniff: Option<fn(&str) -> bool>,
    /// The byte at which a text nests past the limit. None if the format does not nest.
    pub too_deep: Option<fn(&str) -> Option<usize>>,
    /// Fills an empty document. A segment's range is in the given text, or comes from `Document::store`.
    pub read: fn(&str, &mut Document) -> Result<(), Fault>,
}

/// Reads a file's bytes, in a child process.
pub struct BinaryReader {
    pub sniff: fn(&[u8]) -> Sniffed,
    /// Fills an empty document. The error completes "it does not read as PDF: …".
    pub read: fn(&[u8], &mut Document) -> anyhow::Result<()>,
}

/// Whether some bytes are in a binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sniffed {
    Yes,
    /// They could be, and are taken to be if the file's name says so.
    IfNamed,
    No,
}

pub enum Writer {
    /// A fix stays a suggestion.
    ReadOnly,
    Text(WriteText),
}

/// Gives patches of the decoded text, in any order. The error tells a person why a text cannot be written.
pub type WriteText = fn(&Document, &Changes) -> Result<Vec<Patch>, String>;

/// Why a text is not in its format.
#[derive(Debug)]
pub struct Fault {
    /// Counts from 1.
    pub line: usize,
    pub why: String,
}

impl Fault {
    pub fn on_line(line: usize, why: impl Into<String>) -> Self {
        Self {
            line,
            why: why.into(),
        }
    }

    /// A fault at byte `at` of `text`.
    pub fn at(text: &str, at: usize, why: impl Into<String>) -> Self {
        Self::on_line(LineCounter::new(text).line_of(at) as usize, why)
    }

    /// The fault of passing the nesting limit at byte `at` of `text`.
    pub fn too_deep(text: &str, at: usize) -> Self {
        Self::at(text, at, format!("it nests more than {NESTING} deep"))
    }
}
