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

/// The other file that a document was made from.
pub fn source_of<'a>(work: &'a Work, document: &Document) -> Option<&'a Document> {
    document.source.map(|source| &work.documents[source])
}

/// Whether it was given a source or holds its own, even if the two do not pair.
pub fn has_source(document: &Document) -> bool {
    document.paired || document.source.is_some()
}

pub fn has_strings_with_source(work: &Work) -> bool {
    work_documents(work)
        .any(|(_, document)| has_source(document) && document.layout == Layout::Strings)
}

/// Says why a source or a reference could not be read at all, if it could not.
pub fn why_unread(document: &Document) -> Option<String> {
    let name = &document.name;
    if let Some(why) = &document.malformed {
        return Some(format!("{name} {why}"));
    }
    let unseen = document.not_shown.first()?;
    let has_no_text = last_written(document).is_none();
    has_no_text.then(|| format!("{name} could not be read: {unseen}"))
}

/// The segments that have words of the document's own.
pub fn written(document: &Document) -> impl DoubleEndedIterator<Item = usize> {
    (0..document.len()).filter(|&segment| {
        is_content(document.segments[segment].kind) && !document.text(segment).trim().is_empty()
    })
}

pub fn last_written(document: &Document) -> Option<usize> {
    written(document).next_back()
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
            if text.trim().is_empty() {
                return None;
            }
            let source = work.source_text(at)?;
            (!source.is_empty()).then_some(Pair { at, text, source })
        })
}
