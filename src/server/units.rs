//! Time and money as whole numbers, which both databases compare and add exactly.

use std::time::Duration;

use jiff::Timestamp;

/// A moment, in microseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub i64);

impl Moment {
    pub fn now() -> Self {
        Self(Timestamp::now().as_microsecond())
    }

    pub fn plus(self, duration: Duration) -> Self {
        let microseconds = i64::try_from(duration.as_micros()).unwrap_or(i64::MAX);
        Self(self.0.saturating_add(microseconds))
    }

    /// How long it is from now until this moment. It is zero once the moment has come.
    pub fn time_left(self) -> Duration {
        let microseconds = self.0.saturating_sub(Self::now().0);
        Duration::from_micros(u64::try_from(microseconds).unwrap_or(0))
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or_default()
    }
}

/// US dollars as billionths of a dollar.
pub fn billionths(usd: f64) -> i64 {
    (usd * 1e9).round() as i64
}

/// Billionths of a dollar as US dollars.
pub fn dollars(billionths: i64) -> f64 {
    billionths as f64 / 1e9
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_adds_without_rounding_errors() {
        assert_eq!(dollars(billionths(0.1) + billionths(0.2)), 0.3);
    }

    #[test]
    fn moments_neither_overflow_nor_have_negative_time_left() {
        assert_eq!(Moment(5).plus(Duration::from_millis(2)), Moment(2_005));
        assert_eq!(Moment(5).plus(Duration::MAX), Moment(i64::MAX));
        assert_eq!(Moment(5).time_left(), Duration::ZERO);
    }
}
