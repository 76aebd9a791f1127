//! One thing that a model can pick or rewrite: a segment, or a piece of one that is too long for a request.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::packet::{FileRole, Place};
use crate::work::{Document, Kind, Layout, Position, Spot, Work};

/// What a passage's label and field names add to a request.
const PASSAGE_OVERHEAD_BYTES: usize = 48;
/// What the quotes, the colon and the comma add to a field.
const FIELD_OVERHEAD_BYTES: usize = 6;
/// A shorter passage is not worth dividing, since the request's other parts are then the trouble.
pub(super) const SMALLEST_DIVIDED_BYTES: usize = 200;
const LONGEST_DETAIL_BYTES: usize = 400;

#[derive(Clone)]
pub struct Passage {
    /// Its name on the menu: a number such as `12`, or for a piece `12.1`.
    pub label: String,
    pub at: Position,
    /// Bytes of the segment's text.
    text: Range<usize>,
    /// Bytes of the text of the segment's source.
    source: Range<usize>,
}

/// Something that a reader of the screen would know about a segment besides its words.
struct Detail {
    name: &'static str,
    text: String,
}

/// Every segment of the work that has something to read. Labels count on from one file to the next.
pub fn passages(work: &Work) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut number = 0usize;
    for (index, document) in work.documents.iter().enumerate() {
        if document.role != FileRole::Work {
            continue;
        }
        for segment in 0..document.len() {
            number += 1;
            let at = Position {
                document: index,
                segment,
            };
            let text = work.text(at);
            let source = work.source_text(at).unwrap_or_default();
            if !text.trim().is_empty() || !source.trim().is_empty() {
                passages.push(Passage {
                    label: number.to_string(),
                    at,
                    text: 0..text.len(),
                    source: 0..source.len(),
                });
            }
        }
    }
    passages
}

impl Passage {
    pub fn text<'a>(&self, work: &'a Work) -> &'a str {
        &work.text(self.at)[self.text.clone()]
    }

    fn source<'a>(&self, work: &'a Work) -> &'a str {
        &work.source_text(self.at).unwrap_or_default()[self.source.clone()]
    }

    pub fn document<'a>(&self, work: &'a Work) -> &'a Document {
        &work.documents[self.at.document]
    }

    pub(super) fn is_piece(&self) -> bool {
        self.label.contains('.')
    }

    /// Where a finding on this passage is.
    pub fn place(&self, work: &Work) -> Place {
        let Position { document, segment } = self.at;
        work.describe(Spot {
            document,
            first: segment,
            start: self.text.start,
            last: segment,
            end: self.text.end,
        })
    }

    /// About how many bytes it takes in a request.
    pub(super) fn size(&self, work: &Work) -> usize {
        let details = self
            .details(work)
            .map(|detail| detail.name.len() + detail.text.len() + FIELD_OVERHEAD_BYTES);
        self.text.len() + self.source.len() + details.sum::<usize>() + PASSAGE_OVERHEAD_BYTES
    }

    fn details(&self, work: &Work) -> impl Iterator<Item = Detail> {
        let document = self.document(work);
        let segment = self.at.segment;
        let key = document.key(segment);
        // A gettext key is the source again.
        let key = key
            .as_deref()
            .filter(|&key| Some(key) != work.source_text(self.at));
        let change = match document.segments[segment].kind {
            Kind::Added => Some("added"),
            Kind::Removed => Some("removed"),
            _ => None,
        };
        let detail = |name, text: Option<&str>| {
            let text = text?;
            Some(Detail {
                name,
                text: text[..text.floor_char_boundary(LONGEST_DETAIL_BYTES)].into(),
            })
        };
        let details = [
            detail("key", key),
            detail("column", column_heading(document, segment)),
            detail("note", document.note(segment)),
            detail("change", change),
        ];
        details.into_iter().flatten()
    }

    /// Its two halves, each with the same half of the source. `None` if it is too short to divide.
    pub(super) fn halves(&self, work: &Work) -> Option<[Self; 2]> {
        if self.text.len() + self.source.len() < SMALLEST_DIVIDED_BYTES {
            return None;
        }
        let text_middle = self.text.start + middle(self.text(work));
        let source_middle = self.source.start + middle(self.source(work));
        let piece = |number, text, source| Self {
            label: format!("{}.{number}", self.label),
            at: self.at,
            text,
            source,
        };
        Some([
            piece(
                1,
                self.text.start..text_middle,
                self.source.start..source_middle,
            ),
            piece(
                2,
                text_middle..self.text.end,
                source_middle..self.source.end,
            ),
        ])
    }

    /// What a model is sent for it: an object, or the bare text if there is no more to say.
    pub(super) fn to_json(&self, work: &Work, file: Option<&str>) -> Value {
        let mut fields = Map::new();
        if let Some(file) = file {
            fields.insert("file".into(), file.into());
        }
        for detail in self.details(work) {
            fields.insert(detail.name.into(), detail.text.into());
        }
        if !self.source.is_empty() {
            fields.insert("source".into(), self.source(work).into());
        }
        if fields.is_empty() {
            return self.text(work).into();
        }
        fields.insert("text".into(), self.text(work).into());
        fields.into()
    }
}

/// The heading above a cell in the body of a sheet.
fn column_heading(document: &Document, segment: usize) -> Option<&str> {
    let header = &document.section_of(segment)?.header;
    if document.layout != Layout::Grid || segment < header.end {
        return None;
    }
    let column = document.segments[segment].column;
    let heading = header
        .clone()
        .rfind(|&cell| document.segments[cell].column == column)?;
    Some(document.text(heading))
}

/// The byte at which to divide `text`: after a sentence in its second quarter, or else after a word
/// there, or else half way.
fn middle(text: &str) -> usize {
    let half = text.floor_char_boundary(text.len() / 2);
    for gap in [". ", " "] {
        if let Some(at) = text[..half].rfind(gap)
            && at > half / 2
        {
            return at + gap.len();
        }
    }
    half
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::File;

    #[test]
    fn labels_count_on_over_blank_lines_and_into_the_next_file() {
        let work = Work::read(&[File::new("a.rs", "a\n\nb\n"), File::new("b.rs", "c\n")]);
        let labels: Vec<_> = passages(&work)
            .into_iter()
            .map(|passage| passage.label)
            .collect();
        assert_eq!(labels, ["1", "3", "4"]);
    }

    #[test]
    fn text_is_divided_after_a_sentence_or_a_word_or_between_characters() {
        assert_eq!(middle("One two. Th ree four five."), 9);
        assert_eq!(middle("One two three four five."), 8);
        assert_eq!(middle("äää"), 2);
    }
}
