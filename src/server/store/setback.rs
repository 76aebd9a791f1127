//! Noticing that the time has been set back, as it is after a clock has jumped forward.
//!
//! Leases and retries end at a time of day, so those that were set by the wrong clock would last until that day came.
//! The store keeps the latest time at which it was written. When that is in the future, each of them is moved back by
//! as much, and so keeps the time that it had left.

use std::time::Duration;

use crate::server::units::Moment;

/// Servers' clocks may differ by this much.
const TOLERANCE: Duration = Duration::from_secs(30);
/// The store's time is kept no more exactly than this, so that a write which changes nothing seldom waits for the disk.
const PRECISION: Duration = Duration::from_secs(1);

/// The time has gone back, to `now`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setback {
    pub now: Moment,
    pub microseconds: i64,
}

impl Setback {
    /// Gives nothing unless `earlier`, which a clock once showed, is well in the future.
    pub fn since(earlier: Moment, now: Moment) -> Option<Self> {
        (earlier > now.plus(TOLERANCE)).then(|| Self {
            now,
            microseconds: earlier.0 - now.0,
        })
    }
}

/// The store's time after a write at `now`.
pub fn next_written_at(written_at: Moment, now: Moment) -> Moment {
    let has_moved_on = now > written_at.plus(PRECISION);
    if has_moved_on || Setback::since(written_at, now).is_some() {
        now
    } else {
        written_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(number: i64) -> Moment {
        Moment(number * 1_000_000)
    }

    #[test]
    fn only_a_time_that_is_well_ahead_is_a_setback() {
        let setback = |written_at| Setback::since(second(written_at), second(100));
        assert_eq!([0, 100, 130].map(setback), [None; 3]);
        assert_eq!(setback(131).unwrap().microseconds, 31_000_000);
    }

    #[test]
    fn the_stores_time_goes_back_only_at_a_setback() {
        let next = |written_at| next_written_at(second(written_at), second(100));
        assert_eq!([0, 99, 130, 131].map(next), [100, 99, 130, 100].map(second));
    }
}
