//! Ways to point at a segment, or at words in segments.

/// A segment of one of the documents. Both are indexes, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub document: usize,
    pub segment: usize,
}

/// Words in one document: from byte `start` of segment `first` to byte `end` of segment `last`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub document: usize,
    pub first: usize,
    pub start: usize,
    pub last: usize,
    pub end: usize,
}

impl Spot {
    /// The segment in which the words start.
    pub fn position(self) -> Position {
        Position {
            document: self.document,
            segment: self.first,
        }
    }
}
