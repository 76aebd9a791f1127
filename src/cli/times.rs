//! Lengths of time and deadlines, as people type them.

use std::time::Duration;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

/// Seconds, or a length such as `90s`, `1h30m` or `2 days`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let length = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => span(text),
    };
    length.ok_or_else(|| "give a length of time, such as 90s, 10m or 2h".into())
}

/// A length from now, a moment, a local time, or a local day, which lasts to its end.
pub fn deadline(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let local = || {
        let time = match Date::strptime("%Y-%m-%d", text) {
            Ok(day) => day.at(23, 59, 59, 0),
            Err(_) => text
                .parse::<DateTime>()
                .ok()
                .filter(|_| text.contains('-'))?,
        };
        TimeZone::system().to_timestamp(time).ok()
    };
    let from_now = || {
        Timestamp::now()
            .checked_add(span(text)?)
            .ok()?
            .round(jiff::Unit::Second)
            .ok()
    };
    let deadline = text.parse().ok().or_else(local).or_else(from_now);
    deadline.ok_or_else(|| {
        "give a length of time (2h, 3d), a day (2027-03-01) or a time (2027-03-01T12:00:00Z)".into()
    })
}

fn span(text: &str) -> Option<Duration> {
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    text.trim()
        .to_lowercase()
        .parse::<Span>()
        .ok()?
        .to_duration(today)
        .ok()?
        .try_into()
        .ok()
}
