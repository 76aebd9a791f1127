//! Lengths of time and deadlines, as people type them.

use std::time::Duration;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

/// Reads a number of seconds, or a length such as `90s`, `1h30m` or `2 days`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let length = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => length_with_units(text),
    };
    length.ok_or_else(|| "give a length of time, such as 90s, 10m or 2h".into())
}

/// Reads a moment, a local time, a local day, which lasts to its end, or a length from now.
pub fn deadline(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let moment = text.parse().ok();
    let deadline = moment
        .or_else(|| TimeZone::system().to_timestamp(local_time(text)?).ok())
        .or_else(|| from_now(text));
    deadline.ok_or_else(|| {
        "give a length of time (2h, 3d), a day (2027-03-01) or a time (2027-03-01T12:00:00Z)".into()
    })
}

fn local_time(text: &str) -> Option<DateTime> {
    if let Ok(day) = Date::strptime("%Y-%m-%d", text) {
        return Some(day.at(23, 59, 59, 0));
    }
    // A bare number such as 20270301 would read as a date too.
    if !text.contains('-') {
        return None;
    }
    text.parse().ok()
}

fn from_now(text: &str) -> Option<Timestamp> {
    let length = length_with_units(text)?;
    let deadline = Timestamp::now().checked_add(length).ok()?;
    deadline.round(jiff::Unit::Second).ok()
}

fn length_with_units(text: &str) -> Option<Duration> {
    let span: Span = text.trim().to_lowercase().parse().ok()?;
    // How long a month is depends on the day that it starts.
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let signed = span.to_duration(today).ok()?;
    signed.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_seconds_or_has_units_and_is_never_negative() {
        assert_eq!(duration("0.5"), Ok(Duration::from_millis(500)));
        assert_eq!(duration("1H30m"), Ok(Duration::from_secs(5400)));
        assert_eq!(duration("2 days"), Ok(Duration::from_secs(172_800)));
        assert!(duration("-1").is_err());
        assert!(duration("2h ago").is_err());
    }

    #[test]
    fn a_day_lasts_to_its_end_and_a_bare_number_is_no_deadline() {
        let end = local_time("2027-03-01").unwrap();
        assert_eq!(end.to_string(), "2027-03-01T23:59:59");
        assert!(deadline("20270301").is_err());
    }
}
