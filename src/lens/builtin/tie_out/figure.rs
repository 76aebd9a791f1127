//! Finds the figures in a text, with what the words and marks around each one say about it.

use std::ops::Range;

use super::digits::{self, Reading, Readings, is_digit};

const CURRENCY_SIGNS: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '￥'];
const CURRENCY_WORDS: [&str; 5] = ["usd", "eur", "gbp", "chf", "dollar"];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Words that multiply the figure before them, by how they start. The first that fits is taken.
const SCALE_WORDS: [(&[&str], f64); 4] = [
    (
        &[
            "milliard",
            "miliard",
            "mil millones",
            "миллиард",
            "млрд",
            "billion",
            "bilh",
            "mrd",
            "mld",
            "bn",
        ],
        1e9,
    ),
    (
        &[
            "million",
            "millon",
            "millón",
            "milion",
            "milh",
            "miljoen",
            "миллион",
            "млн",
            "mio",
            "mln",
        ],
        1e6,
    ),
    (&["thousand", "tausend", "tsd", "tys", "тыс", "mille"], 1e3),
    (&["trillion"], 1e12),
];
/// How much of the text after a figure is read for a unit.
const UNIT_BYTES: usize = 16;
/// A longer cell holds more than one figure and its unit.
const LONGEST_CELL_BYTES: usize = 48;

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// The bytes of its digits and of the marks between them.
    pub range: Range<usize>,
    /// It has at least one.
    pub readings: Readings,
    /// It has a minus sign.
    pub minus: bool,
    /// It is in brackets, as accountants write a negative amount.
    pub bracketed: bool,
    /// What a word such as "million" after it multiplies it by. With no such word, it is 1.
    pub scale: f64,
    pub percent: bool,
    pub money: bool,
    /// It is part of a name, a date, a time or a version, such as `A4` or `1.2.3`.
    pub label: bool,
}

impl Figure {
    /// A figure that reads the same in every country, with nothing around it.
    fn plain(range: Range<usize>, value: f64, decimals: i32) -> Self {
        let reading = Some(Reading {
            size: value.abs(),
            decimals,
        });
        let readings = Readings {
            with_point: reading,
            with_comma: reading,
        };
        Self {
            range,
            readings,
            minus: value < 0.0,
            scale: 1.0,
            ..Self::default()
        }
    }

    /// Its digits, from the text that it was found in.
    pub fn written<'a>(&self, text: &'a str) -> &'a str {
        &text[self.range.clone()]
    }

    /// Its size under each of its readings.
    pub fn sizes(&self) -> impl Iterator<Item = f64> {
        self.readings.iter().map(|reading| reading.size)
    }

    /// Its sizes with and without its scale, since a table may give the scale in a heading.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.sizes().flat_map(|size| [size, size * self.scale])
    }

    pub fn is_negative(&self) -> bool {
        self.minus || self.bracketed
    }

    /// Whether it is a whole number that could be a count, a day or an hour, which writers also spell out.
    pub fn is_small(&self) -> bool {
        let has_unit = self.money || self.percent || self.scale != 1.0;
        !has_unit && self.sizes().all(|size| size <= 31.0 && size.fract() == 0.0)
    }
}

pub fn figures(text: &str) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut end = 0;
    while let Some(skipped) = text[end..].find(is_digit) {
        let start = end + skipped;
        let groups = digits::groups(text, start);
        end = groups[groups.len() - 1].range.end;
        let readings = Readings::of(&groups);
        if !readings.is_empty() {
            figures.push(in_context(text, start..end, readings));
            continue;
        }
        // It is a number in no country, so it is a date or a version, and each part stands alone.
        for group in groups {
            let reading = Reading {
                size: group.value,
                decimals: 0,
            };
            let readings = Readings {
                with_point: Some(reading),
                with_comma: None,
            };
            figures.push(Figure {
                label: true,
                ..in_context(text, group.range, readings)
            });
        }
    }
    figures
}

fn in_context(text: &str, range: Range<usize>, readings: Readings) -> Figure {
    let before = &text[..range.start];
    let after = &text[range.end..];
    let before_currency = before
        .strip_suffix([' ', '\u{a0}'])
        .unwrap_or(before)
        .strip_suffix(CURRENCY_SIGNS);
    let lead = before_currency.unwrap_or(before);
    let next = after
        .strip_prefix([' ', '\u{a0}', '\u{202f}'])
        .unwrap_or(after);
    let unit = next[..next.floor_char_boundary(UNIT_BYTES)].to_lowercase();
    let unit_is = |words: &[&str]| words.iter().any(|word| unit.starts_with(word));

    let money =
        before_currency.is_some() || next.starts_with(CURRENCY_SIGNS) || unit_is(&CURRENCY_WORDS);
    let scale = match SCALE_WORDS.iter().find(|(words, _)| unit_is(words)) {
        Some(&(_, scale)) => scale,
        None => scale_of_suffix(after, money),
    };
    let is_in_name = before.ends_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        || is_joined(before.chars().rev())
        || is_joined(after.chars());
    Figure {
        range,
        readings,
        // Banks also write the sign last, in a cell that holds nothing else.
        minus: ends_in_minus(lead) || (lead.trim().is_empty() && is_only_minus(after)),
        bracketed: lead.ends_with('(')
            && next
                .trim_start_matches(CURRENCY_SIGNS)
                .starts_with([')', '%']),
        scale,
        percent: next.starts_with(['%', '％']) || unit_is(&["percent", "prozent"]),
        money,
        label: is_in_name && !money,
    }
}

/// What a letter straight after the digits multiplies them by. "5m" is millions only of money.
fn scale_of_suffix(after: &str, money: bool) -> f64 {
    let mut letters = after.chars();
    let suffix = letters.next();
    let starts_word = letters.next().is_some_and(|c| c.is_ascii_alphanumeric());
    match suffix {
        Some('万' | '萬' | '만') => 1e4,
        Some('億' | '亿' | '억') => 1e8,
        _ if starts_word => 1.0,
        Some('k' | 'K') => 1e3,
        Some('m' | 'M') if money => 1e6,
        Some('B') if money => 1e9,
        _ => 1.0,
    }
}

/// A dash that follows a word or another figure is a hyphen or a range.
fn ends_in_minus(lead: &str) -> bool {
    let Some(before_dash) = lead.strip_suffix(MINUS_SIGNS) else {
        return false;
    };
    !before_dash.ends_with(|c: char| c.is_alphanumeric() || "-%)".contains(c))
}

fn is_only_minus(text: &str) -> bool {
    text.trim().strip_prefix(MINUS_SIGNS) == Some("")
}

/// Whether the characters that lead away from a figure join it to something, as in "9:30" or "COVID-19".
fn is_joined(mut outwards: impl Iterator<Item = char>) -> bool {
    matches!(outwards.next(), Some(':' | '/' | '-'))
        && outwards.next().is_some_and(char::is_alphanumeric)
}

/// The figure that is all of `text`, but for a sign, a unit or a currency.
pub fn alone(text: &str) -> Option<Figure> {
    if text.len() > LONGEST_CELL_BYTES {
        return None;
    }
    let start = text.find(is_digit)?;
    // Most cells of a long sheet are bare digits.
    if start == 0
        && let Ok(size) = text.parse::<u32>()
    {
        return Some(Figure::plain(0..text.len(), size.into(), 0));
    }
    let Ok([figure]) = <[Figure; 1]>::try_from(figures(text)) else {
        return with_exponent(text, start);
    };
    let is_alone = is_only_a_unit(&text[..start]) && is_only_a_unit(&text[figure.range.end..]);
    is_alone.then_some(figure)
}

/// Whether the text on one side of a figure has no letters other than a currency's.
fn is_only_a_unit(side: &str) -> bool {
    let letters = side.trim_matches(|c: char| !c.is_alphabetic());
    let is_code = letters.len() <= 3 && letters.bytes().all(|byte| byte.is_ascii_uppercase());
    // "USD 5" and "A$5" are money, but "A5" is a name.
    letters.is_empty() || letters == "zł" || (is_code && side.contains([' ', '$']))
}

/// Reads a figure such as `1.2005E+03`, which spreadsheets and programs write.
fn with_exponent(text: &str, start: usize) -> Option<Figure> {
    let (mantissa, exponent) = text.trim().split_once(['e', 'E'])?;
    let exponent: i32 = exponent.parse().ok()?;
    let value: f64 = text.trim().replace(',', ".").parse().ok()?;
    if !value.is_finite() {
        return None;
    }
    let fraction = mantissa
        .split_once(['.', ','])
        .map_or("", |(_, fraction)| fraction.trim_end_matches('0'));
    let decimals = (fraction.len() as i32)
        .saturating_sub(exponent)
        .clamp(0, 15);
    Some(Figure::plain(start..text.trim_end().len(), value, decimals))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last(text: &str) -> Figure {
        figures(text).pop().unwrap()
    }

    #[test]
    fn a_word_or_a_letter_gives_the_scale() {
        assert_eq!(last("3 Milliarden").scale, 1e9);
        assert_eq!(last("$5m").scale, 1e6);
        assert_eq!(last("5m").scale, 1.0);
        assert_eq!(last("5km").scale, 1.0);
        assert_eq!(last("5万").scale, 1e4);
    }

    #[test]
    fn a_dash_is_a_minus_only_where_it_joins_nothing() {
        assert!(last("a loss of -$5").minus);
        assert!(!last("pages 3-5").minus);
        assert!(last("($1,200)").bracketed);
    }

    #[test]
    fn the_parts_of_names_dates_and_versions_are_labels() {
        for text in ["A4", "9:30", "1.2.3", "COVID-19"] {
            assert!(figures(text).iter().all(|figure| figure.label), "{text}");
        }
        assert!(!last("US$4").label);
    }

    #[test]
    fn a_cell_is_a_figure_only_if_it_has_no_words() {
        assert_eq!(alone("EUR 1.200,50").unwrap().sizes().next(), Some(1200.5));
        let reading = alone("1.2005E+03").unwrap().readings.with_point;
        assert_eq!(
            reading,
            Some(Reading {
                size: 1200.5,
                decimals: 1
            })
        );
        assert!(alone("12 apples").is_none());
        assert!(alone("Q4").is_none());
    }
}
