//! What the keys do to walk the rows of a finding that stands for many.

use super::direction::Direction;
use super::state::{Answer, PacketScreen};
use super::viewport::Reveal;
use crate::work::Position;

impl PacketScreen {
    /// Goes to the current finding's next row. After its last comes its first.
    pub fn step_row(&mut self, direction: Direction) -> Answer {
        let placed = self.reading.findings().get(self.require_current()?);
        let Some((spot, _)) = placed.spot.zip(placed.rows.as_ref()) else {
            return Err("This finding does not stand for several rows".into());
        };
        let document = spot.document;
        let cursor = self.position().filter(|at| at.document == document);
        let beyond = match (cursor, direction) {
            (Some(at), Direction::Forward) => at.segment + 1..usize::MAX,
            (Some(at), Direction::Back) => 0..at.segment,
            (None, _) => 0..usize::MAX,
        };
        let nearest = |segments| direction.first_of(placed.rows_among(segments).flatten());
        if let Some(segment) = nearest(beyond).or_else(|| nearest(0..usize::MAX)) {
            self.go_to(Position { document, segment }, Reveal::JUMP_TO_START);
        }
        Ok(None)
    }

    /// Goes to the first of a finding's rows after `fixed` that is still to fix, or else to one
    /// before it. Returns whether there was one.
    pub(super) fn go_to_unfixed_row(&mut self, finding: usize, fixed: Position) -> bool {
        let later = self.reading.unfixed_rows(finding).find(|&at| at > fixed);
        let next = later.or_else(|| self.reading.unfixed_rows(finding).next());
        if let Some(at) = next {
            self.go_to(at, Reveal::JUMP_TO_START);
        }
        next.is_some()
    }
}
