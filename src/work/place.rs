//! Finding the words that a finding is about.

use super::{Position, Work};
use crate::packet::Place;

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
    pub fn position(self) -> Position {
        Position { document: self.document, segment: self.first }
    }
}

impl Work {
    /// Where `at` is, in a work or source document; none if it is unplaced.
    pub fn place(&self, at: &Place) -> Option<Spot> {
        let document = self.documents.iter().position(|document| Some(&document.name) == at.file.as_ref())?;
        let first = at.line?.checked_sub(1).filter(|&segment| segment < self.documents[document].len())?;
        let text = self.documents[document].text(first);
        let quote = at.quote.as_deref().unwrap_or(text);
        let (start, _) = text.match_indices(quote).nth(at.occurrence.unwrap_or(1).checked_sub(1)?)?;
        Some(Spot { document, first, start, last: first, end: start + quote.len() })
    }

    /// The place that `place` finds at exactly `spot`.
    pub fn describe(&self, spot: Spot) -> Place {
        let document = &self.documents[spot.document];
        Place {
            file: Some(document.name.clone()),
            line: Some(spot.first + 1),
            quote: document.text(spot.first).get(spot.start..spot.end).map(Into::into),
            ..Place::default()
        }
    }
}
