//! Picks out the documents and segments that the built-in lenses read.

use crate::packet::FileRole;
use crate::work::{Document, Kind, Layout, Position, Work};

/// A segment that has been written, beside what it was made from.
pub struct Pair<'a> {
    pub at: Position,
    pub text: &'a str,
    pub source: &'a str,
}

/// The documents that are work, with their indexes.
pub fn work_documents(work: &Work) -> impl Iterator<Item = (usize, &Document)> {
    work.documents
        .iter()
        .enumerate()
        .filter(|(_, document)| document.role == FileRole::Work)
}

pub fn references(work: &Work) -> impl Iterator<Item = &Document> {
    work.documents
        .iter()
        .filter(|document| document.role == FileRole::Reference)
}

pub fn has_paired_strings(work: &Work) -> bool {
    work_documents(work).any(|(_, document)| document.paired && document.layout == Layout::Strings)
}

/// The text of each of a document's segments.
pub fn texts(document: &Document) -> impl Iterator<Item = &str> {
    (0..document.len()).map(|segment| document.text(segment))
}

/// Whether a segment of this kind holds the work's own words, as opposed to a header or a removed line.
pub fn is_content(kind: Kind) -> bool {
    !matches!(kind, Kind::Meta | Kind::Hunk | Kind::Removed)
}

/// The segments of one document that have both a text and a source.
pub fn pairs(work: &Work, document: usize) -> impl Iterator<Item = Pair<'_>> {
    let segments = work.documents[document].segments.iter().enumerate();
    segments
        .filter(|(_, segment)| segment.kind != Kind::Meta)
        .filter_map(move |(segment, _)| {
            let at = Position { document, segment };
            let text = work.text(at);
            let source = work.source_text(at)?;
            let both_written = !text.trim().is_empty() && !source.is_empty();
            both_written.then_some(Pair { at, text, source })
        })
}
