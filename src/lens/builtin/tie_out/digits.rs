//! Reads and writes a run of digits, however the writer's country groups them and marks decimals.
//!
//! "1,234" is over a thousand in one country and just over one in another, so a run is read both ways.

use std::ops::Range;

use crate::work::Language;

/// Languages that mark decimals in one way wherever they are written, Switzerland aside.
const POINT_LANGUAGES: &str = "en ja zh ko he hi th";
const COMMA_LANGUAGES: &str = "de fr it pt nl pl cs sk ru uk bg sv da nb fi hu ro el tr id vi";
/// The zeros of the Arabic, Persian, Devanagari, Bengali and full-width digits.
const OTHER_ZEROS: [u32; 5] = [0x660, 0x6f0, 0x966, 0x9e6, 0xff10];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn of(language: &Language) -> Option<Self> {
        let is_among = |codes: &str| codes.split(' ').any(|code| code == language.code());
        if is_among(POINT_LANGUAGES) {
            return Some(Self::Point);
        }
        let is_swiss = language.to_string().ends_with("-CH");
        (is_among(COMMA_LANGUAGES) && !is_swiss).then_some(Self::Comma)
    }

    fn character(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

/// One way to understand a run of digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// It is never negative.
    pub size: f64,
    pub decimals: i32,
}

/// What a run of digits says under each decimal mark, where it can be read so.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readings {
    pub with_point: Option<Reading>,
    pub with_comma: Option<Reading>,
}

impl Readings {
    pub fn of(groups: &[Group]) -> Self {
        Self {
            with_point: read(groups, Separator::Point),
            with_comma: read(groups, Separator::Comma),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Reading> {
        self.with_point.into_iter().chain(self.with_comma)
    }

    pub fn is_empty(self) -> bool {
        self.with_point.is_none() && self.with_comma.is_none()
    }

    /// The reading under `mark`, or else the other.
    pub fn preferring(self, mark: DecimalMark) -> Option<Reading> {
        match mark {
            DecimalMark::Point => self.with_point.or(self.with_comma),
            DecimalMark::Comma => self.with_comma.or(self.with_point),
        }
    }
}

/// What stands before a group of digits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    /// It is the first group.
    Start,
    Point,
    Comma,
    /// A space or an apostrophe, which can only group thousands.
    Gap,
}

impl Separator {
    fn of(c: char) -> Option<Self> {
        match c {
            '.' | '٫' => Some(Self::Point),
            ',' => Some(Self::Comma),
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' | '٬' => Some(Self::Gap),
            _ => None,
        }
    }
}

/// Digits with nothing between them.
pub struct Group {
    separator: Separator,
    /// Bytes of the text.
    pub range: Range<usize>,
    digits: i32,
    pub value: f64,
}

impl Group {
    fn read(text: &str, start: usize, separator: Separator) -> Self {
        let mut group = Self {
            separator,
            range: start..start,
            digits: 0,
            value: 0.0,
        };
        for c in text[start..].chars() {
            let Some(digit) = digit_value(c) else { break };
            group.range.end += c.len_utf8();
            group.digits += 1;
            group.value = group.value * 10.0 + f64::from(digit);
        }
        group
    }

    /// Whether it belongs to the same number as the groups before it. After a gap it does so only
    /// as a group of thousands.
    fn continues(&self, before: &[Self]) -> bool {
        if self.separator != Separator::Gap {
            return self.digits > 0;
        }
        let previous = &before[before.len() - 1];
        self.digits == 3
            && before[0].digits <= 3
            && matches!(previous.separator, Separator::Start | Separator::Gap)
    }
}

pub fn is_digit(c: char) -> bool {
    digit_value(c).is_some()
}

fn digit_value(c: char) -> Option<u32> {
    let code = u32::from(c);
    if code < OTHER_ZEROS[0] {
        return c.to_digit(10);
    }
    OTHER_ZEROS
        .into_iter()
        .filter_map(|zero| code.checked_sub(zero))
        .find(|&digit| digit < 10)
}

/// The groups of the run whose first digit is at byte `start`. There is at least one.
pub fn groups(text: &str, start: usize) -> Vec<Group> {
    let first = Group::read(text, start, Separator::Start);
    let mut end = first.range.end;
    // With room for a few more, most numbers take one allocation.
    let mut groups = Vec::with_capacity(4);
    groups.push(first);
    while let Some(c) = text[end..].chars().next()
        && let Some(separator) = Separator::of(c)
    {
        let group = Group::read(text, end + c.len_utf8(), separator);
        if !group.continues(&groups) {
            break;
        }
        end = group.range.end;
        groups.push(group);
    }
    groups
}

fn read(groups: &[Group], decimal_mark: Separator) -> Option<Reading> {
    let (whole, decimals) = match groups {
        [whole @ .., fraction] if fraction.separator == decimal_mark => (whole, fraction.digits),
        _ => (groups, 0),
    };
    if !is_well_grouped(whole, decimal_mark) {
        return None;
    }
    let all_digits = groups.iter().fold(0.0, |number, group| {
        number * 10f64.powi(group.digits) + group.value
    });
    let size = all_digits / 10f64.powi(decimals);
    size.is_finite().then_some(Reading { size, decimals })
}

/// Whether the groups of a whole number are thousands. India groups by twos before the last three.
fn is_well_grouped(whole: &[Group], decimal_mark: Separator) -> bool {
    let [first, middle @ .., last] = whole else {
        return true;
    };
    let separator = last.separator;
    let fits_middle = |group: &Group| {
        let is_indian = group.digits == 2 && separator == Separator::Comma;
        group.separator == separator && (group.digits == 3 || is_indian)
    };
    separator != decimal_mark
        && first.digits <= 3
        && first.value > 0.0
        && last.digits == 3
        && middle.iter().all(fits_middle)
}

/// The size of `value`, with its thousands grouped as they are in the digits of `example`.
pub fn write_like(value: f64, decimals: i32, example: &str, mark: DecimalMark) -> String {
    let mark = mark.character();
    let plain = format!("{:.*}", decimals.max(0) as usize, value.abs());
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let separator = example
        .chars()
        .find(|&c| !is_digit(c) && c != mark)
        .filter(|c| !c.is_alphabetic());
    let mut written = String::new();
    for (index, digit) in whole.chars().enumerate() {
        let starts_group = index > 0 && (whole.len() - index) % 3 == 0;
        if starts_group && let Some(separator) = separator {
            written.push(separator);
        }
        written.push(digit);
    }
    if !fraction.is_empty() {
        written.push(mark);
        written.push_str(fraction);
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(text: &str) -> Vec<f64> {
        Readings::of(&groups(text, 0))
            .iter()
            .map(|reading| reading.size)
            .collect()
    }

    #[test]
    fn a_run_is_read_in_each_way_that_it_can_be() {
        assert_eq!(sizes("1,234"), [1234.0, 1.234]);
        assert_eq!(sizes("1.234,5"), [1234.5]);
        assert_eq!(sizes("1’234.50"), [1234.5]);
        assert_eq!(sizes("12,34,567"), [1_234_567.0]);
        assert_eq!(sizes("0,125"), [0.125]);
        assert_eq!(sizes("٣٫٥"), [3.5]);
        assert!(sizes("1.2.3").is_empty());
    }

    #[test]
    fn a_gap_joins_only_thousands() {
        assert_eq!(groups("5 100 200", 0).len(), 3);
        assert_eq!(groups("5 10", 0).len(), 1);
        assert_eq!(groups("2024 100", 0).len(), 1);
    }

    #[test]
    fn a_value_is_written_in_the_style_of_an_example() {
        assert_eq!(
            write_like(-1234567.5, 2, "9.000,00", DecimalMark::Comma),
            "1.234.567,50"
        );
        assert_eq!(write_like(1234.0, 0, "900", DecimalMark::Point), "1234");
    }
}
