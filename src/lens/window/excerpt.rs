//! A stretch of a document as running text, for a model to consult.

use std::ops::Range;

use crate::work::{Document, Layout};

pub struct Excerpt<'a> {
    pub document: &'a Document,
    pub text: String,
    /// Some of the document is left out.
    pub is_cut: bool,
}

impl<'a> Excerpt<'a> {
    /// As much of the start of `document` as fits in `room` bytes.
    pub fn from_start(document: &'a Document, room: usize) -> Self {
        Self::around(document, 0, room)
    }

    /// As much of `document` as fits in `room` bytes, spreading out from the segment `centre`.
    pub fn around(document: &'a Document, centre: usize, room: usize) -> Self {
        let shown = spread(document, centre, room);
        let mut text = String::new();
        for segment in shown.clone() {
            append(&mut text, document, segment);
        }
        let is_cut = shown.len() < document.len() || text.len() > room;
        text.truncate(text.floor_char_boundary(room));
        Self {
            document,
            text,
            is_cut,
        }
    }
}

/// Takes a segment after the centre and one before it in turn, until they fill the room.
fn spread(document: &Document, centre: usize, room: usize) -> Range<usize> {
    let mut shown = centre..centre;
    let mut bytes = 0;
    while bytes < room && shown.len() < document.len() {
        let goes_back = shown.end == document.len() || (shown.start > 0 && shown.len() % 2 == 1);
        let taken = if goes_back {
            shown.start -= 1;
            shown.start
        } else {
            shown.end += 1;
            shown.end - 1
        };
        bytes += document.text(taken).len() + 1;
    }
    shown
}

/// A string is written after its key, and the cells of a row on one line.
fn append(text: &mut String, document: &Document, segment: usize) {
    if document.layout == Layout::Strings
        && let Some(key) = document.key(segment)
    {
        text.push_str(&key);
        text.push_str(": ");
    }
    text.push_str(document.text(segment));
    let next = document.segments.get(segment + 1);
    let row_goes_on = document.layout == Layout::Grid
        && next.is_some_and(|next| next.row == document.segments[segment].row);
    text.push_str(if row_goes_on { " | " } else { "\n" });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::File;
    use crate::work::Work;

    #[test]
    fn an_excerpt_spreads_to_both_sides() {
        let work = Work::read(&[File::new("a.txt", "a\nb\nc\nd\ne\n")]);
        let excerpt = Excerpt::around(&work.documents[0], 2, 6);
        assert_eq!(excerpt.text, "b\nc\nd\n");
        assert!(excerpt.is_cut);
    }

    #[test]
    fn a_sheet_keeps_its_rows() {
        let work = Work::read(&[File::new("a.csv", "a,b\n1,2\n")]);
        let excerpt = Excerpt::from_start(&work.documents[0], 100);
        assert_eq!(excerpt.text, "a | b\n1 | 2\n");
        assert!(!excerpt.is_cut);
    }
}
