//! Counting what a document takes in memory while it is read, so that reading can wait for room, and stop at the limit.
//!
//! The unit is one line or cell, with what pairing and the lenses keep about it.

use crate::packet::limits::SEGMENTS;
use crate::room;

const UNIT_BYTES: usize = 64;
/// Room is asked for in pieces of at least this many units, since asking takes a lock.
const UNITS_PER_CLAIM: usize = 4_096;

#[derive(Debug)]
pub struct Meter {
    allowed: usize,
    used: usize,
    /// The units that room has been taken for.
    claimed: usize,
}

impl Default for Meter {
    fn default() -> Self {
        Self::allowing(SEGMENTS)
    }
}

impl Meter {
    pub fn allowing(allowed: usize) -> Self {
        Self {
            allowed,
            used: 0,
            claimed: 0,
        }
    }

    /// How many units this many bytes of memory are.
    pub fn units_of(bytes: usize) -> usize {
        bytes / UNIT_BYTES
    }

    /// Counts what is about to be kept, and says whether it may be. After one refusal it refuses everything.
    pub fn admits(&mut self, units: usize) -> bool {
        self.used = self.used.saturating_add(units);
        if self.is_over() {
            return false;
        }
        if self.used >= self.claimed + UNITS_PER_CLAIM {
            self.claim();
        }
        true
    }

    /// Takes off what was admitted only for a while, such as a parser's tree.
    pub fn release(&mut self, units: usize) {
        if !self.is_over() {
            self.used -= units;
        }
    }

    /// Takes room for all that has been admitted.
    pub fn claim(&mut self) {
        room::take_blocking(self.used.saturating_sub(self.claimed) * UNIT_BYTES);
        self.claimed = self.claimed.max(self.used);
    }

    /// Allows `units` more than it has used, and no others.
    pub fn allow_more(&mut self, units: usize) {
        self.allowed = self.used + units;
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn left(&self) -> usize {
        self.allowed.saturating_sub(self.used)
    }

    pub fn is_over(&self) -> bool {
        self.used > self.allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_admits_up_to_its_allowance_and_nothing_after_a_refusal() {
        let mut meter = Meter::allowing(10);
        assert!(meter.admits(10));
        meter.release(4);
        assert_eq!(meter.left(), 4);
        assert!(!meter.admits(5));
        meter.release(5);
        assert!(!meter.admits(0));
    }
}
