//! The words or segments that a new finding will be about.

use std::ops::Range;

use super::direction::Direction;
use super::layout::Side;
use crate::reading::{Reading, words};
use crate::work::{Position, Spot};

/// Words of one segment. While the cursor is on another, it is all of the segments from here to
/// there.
pub struct Selection {
    /// The work's segment on whose row it began.
    at: Position,
    side: Side,
    bytes: Range<usize>,
}

impl Selection {
    /// Starts on the first word that `finding` quotes, or else on the segment's first.
    pub fn new(reading: &Reading, at: Position, side: Side, finding: Option<usize>) -> Self {
        let mut selection = Self {
            at,
            side,
            bytes: 0..0,
        };
        let quote = finding.and_then(|finding| reading.quoted(finding, selection.target(reading)));
        let from = quote.map_or(0, |quote| quote.start);
        let word = selection
            .words(reading)
            .into_iter()
            .find(|word| word.end > from);
        selection.bytes = word.unwrap_or_default();
        selection
    }

    pub fn at(&self) -> Position {
        self.at
    }

    pub fn side(&self) -> Side {
        self.side
    }

    pub fn end(&self) -> usize {
        self.bytes.end
    }

    /// The segment whose text the bytes are of.
    fn target(&self, reading: &Reading) -> Position {
        match self.side {
            Side::Source => reading.work().source_of(self.at).unwrap_or(self.at),
            Side::Work => self.at,
        }
    }

    /// A finding's place is in the work as it was sent, so a segment that has been fixed is taken
    /// whole.
    fn words(&self, reading: &Reading) -> Vec<Range<usize>> {
        let target = self.target(reading);
        match reading.draft().fix(target) {
            Some(fix) => std::iter::once(0..fix.text().len()).collect(),
            None => words::selectable(reading.work().text(target)),
        }
    }

    /// Selects the next word, or the one before.
    pub fn move_by_word(&mut self, reading: &Reading, direction: Direction) {
        let mut words = self.words(reading).into_iter();
        let word = match direction {
            Direction::Forward => words.find(|word| word.start >= self.bytes.end),
            Direction::Back => words.rfind(|word| word.end <= self.bytes.start),
        };
        if let Some(word) = word {
            self.bytes = word;
        }
    }

    /// Moves its end by a word. It keeps at least one.
    pub fn resize_by_word(&mut self, reading: &Reading, direction: Direction) {
        let Range { start, end } = self.bytes;
        let mut words = self.words(reading).into_iter();
        let last_word = match direction {
            Direction::Forward => words.find(|word| word.start >= end),
            Direction::Back => words.rfind(|word| word.start >= start && word.end < end),
        };
        if let Some(word) = last_word {
            self.bytes.end = word.end;
        }
    }

    /// The bytes that are selected on one side of the row `at`, with the cursor on the segment
    /// `cursor`.
    pub fn bytes_in(&self, at: Position, side: Side, cursor: usize) -> Option<Range<usize>> {
        if at.document != self.at.document {
            return None;
        }
        if cursor == self.at.segment {
            return (at == self.at && side == self.side).then(|| self.bytes.clone());
        }
        let segments = self.at.segment.min(cursor)..=self.at.segment.max(cursor);
        (side == Side::Work && segments.contains(&at.segment)).then_some(0..usize::MAX)
    }

    /// What is selected, with the cursor at `cursor`.
    pub fn spot(&self, reading: &Reading, cursor: Position) -> Spot {
        let work = reading.work();
        if cursor.document != self.at.document {
            return Spot::whole(work, cursor);
        }
        if cursor != self.at {
            return Spot {
                first: self.at.min(cursor).segment,
                ..Spot::whole(work, self.at.max(cursor))
            };
        }
        let target = self.target(reading);
        if reading.draft().fix(target).is_some() {
            return Spot::whole(work, cursor);
        }
        Spot {
            start: self.bytes.start,
            end: self.bytes.end,
            ..Spot::whole(work, target)
        }
    }
}
