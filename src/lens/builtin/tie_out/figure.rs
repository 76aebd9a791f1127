//! Figures in text, however the writer's country groups digits and marks decimals.

use std::ops::Range;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '￥'];
const MINUS: [char; 3] = ['-', '−', '–'];
/// Words that multiply the figure before them, by how they start. Longer ones come first.
const SCALES: [(&[&str], f64); 4] = [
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

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// Its digits and the marks between them.
    pub range: Range<usize>,
    /// Its size if the decimal mark is a point, and if it is a comma. At least one is there.
    pub readings: [Option<Reading>; 2],
    /// It has a minus sign.
    pub minus: bool,
    pub bracketed: bool,
    /// What a word such as "million" after it multiplies it by; else 1.
    pub scale: f64,
    pub percent: bool,
    pub money: bool,
    /// It is part of a name, a date, a time or a version, such as `A4` or `1.2.3`.
    pub label: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub size: f64,
    pub decimals: i32,
}

impl Figure {
    /// One that reads the same in every country, with nothing around it.
    fn plain(range: Range<usize>, value: f64, decimals: i32) -> Self {
        let readings = [Some(Reading {
            size: value.abs(),
            decimals,
        }); 2];
        Self {
            range,
            readings,
            minus: value < 0.0,
            scale: 1.0,
            ..Self::default()
        }
    }

    pub fn sizes(&self) -> impl Iterator<Item = f64> {
        self.readings
            .into_iter()
            .flatten()
            .map(|reading| reading.size)
    }

    /// Its sizes with and without its scale, since a table may give the scale in a heading.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.sizes().flat_map(|size| [size, size * self.scale])
    }

    /// A whole number that is small enough to be a count, a day or an hour, which writers also spell out.
    pub fn is_small(&self) -> bool {
        !self.money
            && !self.percent
            && self.scale == 1.0
            && self.sizes().all(|size| size <= 31.0 && size.fract() == 0.0)
    }
}

pub fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= a.abs().max(b.abs()) * 1e-15
}

fn digit(c: char) -> Option<u8> {
    if c < '\u{660}' {
        return c.to_digit(10).map(|digit| digit as u8);
    }
    let zeros = [0x660, 0x6f0, 0x966, 0x9e6, 0xff10];
    zeros
        .into_iter()
        .find_map(|zero| u32::from(c).checked_sub(zero).filter(|&digit| digit < 10))
        .map(|digit| digit as u8)
}

pub fn is_digit(c: char) -> bool {
    digit(c).is_some()
}

/// One run of digits, with the mark before it.
struct Group {
    mark: char,
    range: Range<usize>,
    digits: i32,
    value: f64,
}

pub fn figures(text: &str) -> Vec<Figure> {
    let (mut figures, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find(is_digit) {
        let groups = groups(text, at + start);
        at = groups[groups.len() - 1].range.end;
        match [read(&groups, '.'), read(&groups, ',')] {
            [None, None] => figures.extend(groups.iter().map(|group| Figure {
                label: true,
                ..in_context(
                    text,
                    group.range.clone(),
                    [
                        Some(Reading {
                            size: group.value,
                            decimals: 0,
                        }),
                        None,
                    ],
                )
            })),
            readings => figures.push(in_context(text, groups[0].range.start..at, readings)),
        }
    }
    figures
}

fn groups(text: &str, mut at: usize) -> Vec<Group> {
    let (mut groups, mut mark) = (Vec::<Group>::new(), '\0');
    loop {
        let mut group = Group {
            mark,
            range: at..at,
            digits: 0,
            value: 0.0,
        };
        for (c, digit) in text[at..].chars().map_while(|c| Some((c, digit(c)?))) {
            (group.range.end, group.digits) = (group.range.end + c.len_utf8(), group.digits + 1);
            group.value = group.value * 10.0 + f64::from(digit);
        }
        let spaced = |groups: &[Group]| {
            group.digits == 3
                && groups[0].digits <= 3
                && groups
                    .last()
                    .is_some_and(|last| matches!(last.mark, '\0' | ' '))
        };
        if group.digits == 0 || mark == ' ' && !spaced(&groups) {
            return groups;
        }
        at = group.range.end;
        groups.push(group);
        let Some(next) = text[at..].chars().next() else {
            return groups;
        };
        mark = match next {
            '.' | '٫' => '.',
            ',' => ',',
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' | '٬' => ' ',
            _ => return groups,
        };
        at += next.len_utf8();
    }
}

/// What the groups say if `point` is the decimal mark. India groups by twos before the last three.
fn read(groups: &[Group], point: char) -> Option<Reading> {
    let (whole, fraction) = match groups {
        [whole @ .., last] if last.mark == point => (whole, Some(last)),
        _ => (groups, None),
    };
    if let [first, middle @ .., last] = whole {
        let grouped =
            first.digits <= 3 && first.value > 0.0 && last.digits == 3 && last.mark != point;
        if !grouped
            || middle.iter().any(|group| {
                group.mark != last.mark
                    || !(group.digits == 3 || group.digits == 2 && group.mark == ',')
            })
        {
            return None;
        }
    }
    let digits = whole.iter().chain(fraction).fold(0.0, |size, group| {
        size * 10f64.powi(group.digits) + group.value
    });
    let decimals = fraction.map_or(0, |fraction| fraction.digits);
    Some(Reading {
        size: digits / 10f64.powi(decimals),
        decimals,
    })
    .filter(|reading| reading.size.is_finite())
}

fn in_context(text: &str, range: Range<usize>, readings: [Option<Reading>; 2]) -> Figure {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let unpriced = before
        .strip_suffix([' ', '\u{a0}'])
        .unwrap_or(before)
        .strip_suffix(CURRENCIES);
    let lead = unpriced.unwrap_or(before);
    let next = after
        .strip_prefix([' ', '\u{a0}', '\u{202f}'])
        .unwrap_or(after);
    let word = next[..next.floor_char_boundary(16)].to_lowercase();
    let money = unpriced.is_some()
        || next.starts_with(CURRENCIES)
        || ["usd", "eur", "gbp", "chf", "dollar"]
            .iter()
            .any(|unit| word.starts_with(unit));
    let named = SCALES
        .iter()
        .find(|(words, _)| words.iter().any(|start| word.starts_with(start)))
        .map(|&(_, scale)| scale);
    let mut letters = after.chars();
    let lettered = match (
        letters.next(),
        letters.next().is_some_and(|c| c.is_ascii_alphanumeric()),
    ) {
        (Some('万' | '萬' | '만'), _) => Some(1e4),
        (Some('億' | '亿' | '억'), _) => Some(1e8),
        (Some('k' | 'K'), false) => Some(1e3),
        (Some('m' | 'M'), false) if money => Some(1e6),
        (Some('B'), false) if money => Some(1e9),
        _ => None,
    };
    let is_latin = |c: char| c.is_ascii_alphabetic() || c == '_';
    let joined = |side: Option<char>, beyond: Option<char>| {
        side.is_some_and(|c| ":/-".contains(c)) && beyond.is_some_and(char::is_alphanumeric)
    };
    let (mut back, mut on) = (before.chars().rev(), after.chars());
    Figure {
        readings,
        minus: lead.strip_suffix(MINUS).is_some_and(|rest| {
            !rest.ends_with(|c: char| c.is_alphanumeric() || "-%)".contains(c))
        }),
        bracketed: lead.ends_with('(')
            && next.trim_start_matches(CURRENCIES).starts_with([')', '%']),
        scale: named.or(lettered).unwrap_or(1.0),
        percent: next.starts_with(['%', '％'])
            || word.starts_with("percent")
            || word.starts_with("prozent"),
        label: !money
            && (before.ends_with(is_latin)
                || joined(back.next(), back.next())
                || joined(on.next(), on.next())),
        money,
        range,
    }
}

/// The figure that is all of `text`, but for a sign, a unit or a currency.
pub fn alone(text: &str) -> Option<Figure> {
    let start = text.find(is_digit).filter(|_| text.len() <= 48)?;
    // Most cells of a long sheet are bare digits.
    if let Some(size) = text.parse::<u32>().ok().filter(|_| start == 0) {
        return Some(Figure::plain(0..text.len(), size.into(), 0));
    }
    let Ok([figure]) = <[Figure; 1]>::try_from(figures(text)) else {
        return with_exponent(text, start);
    };
    let is_trim = |side: &str| {
        let unit = side.trim_matches(|c: char| !c.is_alphabetic());
        unit.is_empty()
            || unit.len() <= 3
                && unit.bytes().all(|byte| byte.is_ascii_uppercase())
                && side.contains([' ', '$'])
            || unit == "zł"
    };
    (is_trim(&text[..start]) && is_trim(&text[figure.range.end..])).then_some(figure)
}

/// Such as `1.2005E+03`, which spreadsheets and programs write.
fn with_exponent(text: &str, start: usize) -> Option<Figure> {
    let (digits, exponent) = text.trim().split_once(['e', 'E'])?;
    let value = text
        .trim()
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())?;
    let fraction = digits
        .split_once(['.', ','])
        .map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len());
    let decimals = (fraction as i32)
        .saturating_sub(exponent.parse().ok()?)
        .clamp(0, 15);
    Some(Figure::plain(start..text.trim_end().len(), value, decimals))
}

/// `value` in the style of `model`, which is a figure's digits as written.
pub fn written_like(value: f64, decimals: i32, model: &str, point: char) -> String {
    let plain = format!("{:.*}", decimals.max(0) as usize, value.abs());
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let grouper = model
        .chars()
        .find(|&c| !is_digit(c) && c != point)
        .filter(|c| !c.is_alphabetic());
    let mut written = String::new();
    for (index, digit) in whole.chars().enumerate() {
        written.extend(grouper.filter(|_| index > 0 && (whole.len() - index) % 3 == 0));
        written.push(digit);
    }
    if fraction.is_empty() {
        written
    } else {
        format!("{written}{point}{fraction}")
    }
}
