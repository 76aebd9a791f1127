//! All of a job's documents, and the links between work and source.

use std::sync::OnceLock;

use super::document::Document;
use super::names::Names;
use super::position::Position;

/// A job's files, read and paired with their sources.
#[derive(Debug, Default)]
pub struct Work {
    /// One for each file, in the files' order.
    pub documents: Vec<Document>,
    names: OnceLock<Names>,
}

impl Work {
    pub(in crate::work) fn new(documents: Vec<Document>) -> Self {
        Self {
            documents,
            names: OnceLock::new(),
        }
    }

    pub(in crate::work) fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(&self.documents))
    }

    pub fn text(&self, at: Position) -> &str {
        self.documents[at.document].text(at.segment)
    }

    /// What a segment was made from: its pair in the source file, or the source that its own file holds.
    pub fn source_text(&self, at: Position) -> Option<&str> {
        let paired = self.source_of(at).map(|source| self.text(source));
        if paired.is_some_and(|text| !text.is_empty()) {
            return paired;
        }
        // A gettext template pairs by key, but its values are empty.
        let string = self.documents[at.document].strings.get(at.segment);
        string
            .and_then(|string| string.source.as_deref())
            .or(paired)
    }

    /// A work segment's pair in the source file.
    pub fn source_of(&self, at: Position) -> Option<Position> {
        let document = &self.documents[at.document];
        paired_position(document.source?, &document.pairs, at.segment)
    }

    /// The work segment that a source segment is shown beside.
    pub fn beside(&self, source: Position) -> Option<Position> {
        let translation = self.documents[source.document].beside.as_ref()?;
        paired_position(translation.document, &translation.pairs, source.segment)
    }

    /// What no segment holds, over all files. Each line names its file.
    pub fn not_shown(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for document in &self.documents {
            for part in &document.not_shown {
                lines.push(format!("{}: {part}", document.name));
            }
        }
        lines
    }
}

fn paired_position(document: usize, pairs: &[Option<u32>], segment: usize) -> Option<Position> {
    let pair = pairs.get(segment).copied().flatten()?;
    Some(Position {
        document,
        segment: pair as usize,
    })
}
