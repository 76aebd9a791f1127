//! A few whole lines of a file, in which a region's bytes become a quote.

use std::ops::Range;

use crate::packet::Place;
use crate::work::model::Joined;

/// A place between two characters of a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// Counts from 1.
    pub line: usize,
    /// Counts from the start of the line.
    pub byte: usize,
}

/// Lines that follow one another, each with its line feed.
pub struct Window {
    pub first_line: usize,
    pub joined: Joined,
}

impl Window {
    pub fn text(&self) -> &str {
        &self.joined.text
    }

    /// Where a point of the file is in this window's text.
    pub fn byte(&self, point: Point) -> usize {
        self.joined.start_of(point.line - self.first_line) + point.byte
    }

    pub fn bytes(&self, points: &Range<Point>) -> Range<usize> {
        self.byte(points.start)..self.byte(points.end)
    }

    /// Whether these lines can be those in which the tool saw `snippet`.
    pub fn agrees_with(&self, snippet: &str) -> bool {
        let snippet = snippet.replace("\r\n", "\n");
        let words = self.text().trim();
        let all = 0..self.joined.segment_at(self.text().len()) + 1;
        let holds_it = snippet.is_empty() || self.joined.nth(&snippet, &all, 0).is_some();
        holds_it || !words.is_empty() && snippet.contains(words)
    }

    /// Grows `bytes` until a quote can name them. No bytes become their line, and bytes that
    /// overlap an earlier match of themselves reach back to the start of their line.
    pub fn quotable(&self, mut bytes: Range<usize>) -> Range<usize> {
        let text = self.text();
        let line_start = bytes.start - self.joined.offset_at(bytes.start);
        if bytes.is_empty() {
            let line_end = text[bytes.end..]
                .find('\n')
                .map_or(text.len(), |at| bytes.end + at);
            bytes = line_start..line_end;
        }
        if self.occurrence(&bytes).is_none() {
            bytes.start = line_start;
        }
        bytes
    }

    /// Which match of their own words `bytes` are on their line, counting from 1.
    fn occurrence(&self, bytes: &Range<usize>) -> Option<usize> {
        if bytes.is_empty() {
            return Some(1);
        }
        let lines = self.joined.segment_at(bytes.start)..self.joined.segment_at(bytes.end - 1) + 1;
        let words = &self.text()[bytes.clone()];
        Some(self.joined.count_before(words, &lines, bytes.start)? + 1)
    }

    /// The place of `bytes`. It has no quote if they are none, or overlap an earlier match of themselves.
    pub fn place(&self, file: Option<String>, bytes: Range<usize>) -> Place {
        let line_of = |byte: usize| self.first_line + self.joined.segment_at(byte);
        let first = line_of(bytes.start);
        let last = line_of(bytes.end.saturating_sub(1));
        let mut at = Place {
            file,
            line: Some(first),
            end_line: (last > first).then_some(last),
            ..Place::default()
        };
        if !bytes.is_empty()
            && let Some(occurrence) = self.occurrence(&bytes)
        {
            at.quote = Some(self.text()[bytes].into());
            at.occurrence = (occurrence > 1).then_some(occurrence);
        }
        at
    }

    /// What takes the place of the words at `points` in `new`, if nothing else differs.
    pub fn replacement_of<'n>(&self, points: &Range<Point>, new: &'n str) -> Option<&'n str> {
        let words = self.bytes(points);
        new.strip_prefix(&self.text()[..words.start])?
            .strip_suffix(&self.text()[words.end..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_grow_until_a_quote_can_name_them() {
        let window = Window {
            first_line: 7,
            joined: Joined::new(["x = x", "baaa"].into_iter()),
        };
        assert_eq!(window.quotable(4..5), 4..5);
        assert_eq!(window.place(None, 4..5).occurrence, Some(2));
        assert_eq!(window.quotable(2..2), 0..5);
        assert_eq!(window.quotable(8..10), 6..10);
        assert_eq!(window.place(None, 6..10).line, Some(8));
    }
}
