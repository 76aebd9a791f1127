//! Bytes as segments, one file a format; taking in an order; placing findings.

mod android;
mod backslash;
mod contain;
mod csv;
mod diff;
mod document;
mod docx;
mod encoding;
mod format;
mod grid;
mod input;
mod intake;
mod json;
mod lookup;
mod names;
mod package;
mod pair;
mod pdf;
mod place;
mod po;
mod revision;
mod sarif;
mod settle;
mod splice;
mod strings;
mod text;
mod xliff;
mod xlsx;
mod xml;

use std::sync::OnceLock;

pub use contain::contain_parsers;
pub use document::*;
pub use encoding::decode;
pub use format::{Format, PlaceholderDialect, extension};
pub use grid::column_name;
pub use input::{read_findings, read_orders};
pub use intake::{Intake, check_files, intake, intake_lean, intake_read};
pub use place::*;
pub use settle::{settle, settle_all};
pub use strings::PLURAL_FORMS;

use crate::packet::{File, FileRole, file_roles};

/// A job's files, read and paired with their sources.
#[derive(Debug, Default)]
pub struct Work {
    /// One for each file, in the files' order.
    pub documents: Vec<Document>,
    names: OnceLock<names::Names>,
}

/// A segment of one of the documents. Both are indexes, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub document: usize,
    pub segment: usize,
}

impl Work {
    /// Never fails: what cannot be read is named in the document's `notices` or `not_shown`.
    pub fn read(files: &[File]) -> Self {
        Self::read_only_those(files, &vec![true; files.len()])
    }

    /// The files that are not `wanted` become empty documents.
    fn read_only_those(files: &[File], wanted: &[bool]) -> Self {
        let read = |((file, role), &wanted): ((&File, FileRole), &bool)| {
            if wanted {
                format::read(file, role)
            } else {
                Document::empty(&file.name, role)
            }
        };
        let mut documents: Vec<_> = files
            .iter()
            .zip(file_roles(files))
            .zip(wanted)
            .map(read)
            .collect();
        pair::with_sources(files, &mut documents);
        Self {
            documents,
            names: OnceLock::new(),
        }
    }

    pub fn text(&self, at: Position) -> &str {
        self.documents[at.document].text(at.segment)
    }

    /// What a segment was made from: its pair in the source file, or the source that its own file holds.
    pub fn source_text(&self, at: Position) -> Option<&str> {
        let own = self.documents[at.document]
            .entries
            .get(at.segment)
            .and_then(|entry| entry.source.as_deref());
        let paired = self.source_of(at).map(|source| self.text(source));
        paired.filter(|text| !text.is_empty()).or(own).or(paired)
    }

    /// A work segment's pair in the source file.
    pub fn source_of(&self, at: Position) -> Option<Position> {
        let document = &self.documents[at.document];
        Some(Position {
            document: document.source?,
            segment: (*document.pairs.get(at.segment)?)? as usize,
        })
    }

    /// The work segment that a source segment is shown beside.
    pub fn beside(&self, source: Position) -> Option<Position> {
        let (document, pairs) = self.documents[source.document].beside.as_ref()?;
        Some(Position {
            document: *document,
            segment: (*pairs.get(source.segment)?)? as usize,
        })
    }

    /// What no segment holds, over all files. Each line names its file.
    pub fn not_shown(&self) -> Vec<String> {
        let parts = self
            .documents
            .iter()
            .flat_map(|file| file.not_shown.iter().map(move |part| (&file.name, part)));
        parts
            .map(|(name, part)| format!("{name}: {part}"))
            .collect()
    }
}
