//! How a spot's words divide among the segments that it covers.

use std::ops::Range;

use crate::work::{Position, Spot, Work};

impl Spot {
    /// All of one segment.
    pub(crate) fn whole(work: &Work, at: Position) -> Self {
        Self {
            document: at.document,
            first: at.segment,
            start: 0,
            last: at.segment,
            end: work.text(at).len(),
        }
    }

    /// Its bytes in one of its segments, which is `length` bytes long.
    pub(crate) fn within(self, segment: usize, length: usize) -> Range<usize> {
        let start = if segment == self.first { self.start } else { 0 };
        let end = if segment == self.last {
            self.end
        } else {
            length
        };
        start..end
    }

    /// The segments that hold its words. A spot that ends with a line end has none in the line
    /// after.
    pub(crate) fn segments(self) -> Range<usize> {
        let ends_with_line_end = self.last > self.first && self.end == 0;
        self.first..self.last + usize::from(!ends_with_line_end)
    }
}
