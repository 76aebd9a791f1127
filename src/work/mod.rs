//! Bytes as segments, one file a format; taking in an order; placing findings.

mod document;
mod place;
mod text;

pub use document::*;
pub use place::Spot;

use crate::packet::{File, FileRole, file_roles};

/// A job's files, read and paired with their sources.
#[derive(Debug, Default)]
pub struct Work {
    /// One for each file, in the files' order.
    pub documents: Vec<Document>,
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
        let read = |(file, role): (&File, FileRole)| text::read(file, role);
        let mut documents: Vec<_> = files.iter().zip(file_roles(files)).map(read).collect();
        for (index, file) in files.iter().enumerate() {
            let source = files.iter().position(|other| Some(&other.name) == file.source.as_ref());
            documents[index].source = source;
            documents[index].paired = source.is_some_and(|source| documents[source].len() == documents[index].len());
        }
        Self { documents }
    }

    pub fn text(&self, at: Position) -> &str {
        self.documents[at.document].text(at.segment)
    }

    /// What a segment was made from: its pair in the source file, or the source that its own file holds.
    pub fn source_text(&self, at: Position) -> Option<&str> {
        self.source_of(at).map(|source| self.text(source))
    }

    /// A work segment's pair in the source file.
    pub fn source_of(&self, at: Position) -> Option<Position> {
        let document = &self.documents[at.document];
        Some(Position { document: document.source.filter(|_| document.paired)?, segment: at.segment })
    }

    /// The work segment that a source segment is shown beside.
    pub fn beside(&self, source: Position) -> Option<Position> {
        let document = self.documents.iter().position(|work| work.paired && work.source == Some(source.document))?;
        Some(Position { document, segment: source.segment })
    }
}
