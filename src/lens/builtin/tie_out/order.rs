//! Finds figures that are all there but have changed places: a day and its month, or the ends of a range.

use std::collections::HashSet;
use std::ops::Range;

use super::figure::Figure;
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::High;

/// What stands between the figures of "5 to 50" or "3 of 5", in languages that keep their order.
const JOINERS: &str = "to through of and - – ~ ～ 〜 bis von und à a al sur et de di e y até hasta tot van \
    till av do z до по из з и から 到 至 إلى من";

struct Date {
    /// The year, the month and the day.
    parts: [u64; 3],
    /// In "01/09/2026" either may be the month.
    is_certain: bool,
    range: Range<usize>,
}

pub fn faults(text: &str, figures: &[Figure], source: &str, before: &[Figure]) -> Vec<Fault> {
    let dates_before = dates(source, before);
    if !dates_before.is_empty() {
        return swapped_dates(text, &dates(text, figures), &dates_before);
    }
    let ranges_before: HashSet<_> = ranges(source, before).map(|(ends, _)| ends).collect();
    let is_reversed = |&[first, last]: &[u64; 2]| {
        ranges_before.contains(&[last, first]) && !ranges_before.contains(&[first, last])
    };
    let says = "these figures are the other way round in the source";
    ranges(text, figures)
        .filter(|(ends, _)| is_reversed(ends))
        .map(|(_, range)| Fault::new(High, says.into()).on(range))
        .collect()
}

/// Its size in thousandths, under the larger of its readings.
fn size(figure: &Figure) -> u64 {
    (figure.sizes().fold(0.0, f64::max) * 1e3).round() as u64
}

fn between<'a>(text: &'a str, first: &Figure, second: &Figure) -> &'a str {
    &text[first.range.end..second.range.start]
}

fn ranges(text: &str, figures: &[Figure]) -> impl Iterator<Item = ([u64; 2], Range<usize>)> {
    figures.windows(2).filter_map(move |pair| {
        let is_filler = |c: char| c.is_whitespace() || "$€£%".contains(c);
        let joiner = between(text, &pair[0], &pair[1]).trim_matches(is_filler);
        let is_range = JOINERS.split(' ').any(|listed| listed == joiner);
        let range = pair[0].range.start..pair[1].range.end;
        is_range.then(|| ([size(&pair[0]), size(&pair[1])], range))
    })
}

fn dates(text: &str, figures: &[Figure]) -> Vec<Date> {
    let date = |three: &[Figure]| {
        let [a, b, c] = three else { return None };
        let marks = (between(text, a, b), between(text, b, c));
        if !matches!(marks, ("-", "-") | ("/", "/") | (".", ".") | ("年", "月")) {
            return None;
        }
        let (parts, is_certain) = match (a.range.len(), c.range.len()) {
            (4, _) => ([a, b, c], true),
            (_, 2 | 4) => ([c, b, a], marks.0 == "."),
            _ => return None,
        };
        Some(Date {
            parts: parts.map(size),
            is_certain,
            range: a.range.start..c.range.end,
        })
    };
    figures.windows(3).filter_map(date).collect()
}

fn swapped_dates(text: &str, dates: &[Date], before: &[Date]) -> Vec<Fault> {
    let before: HashSet<_> = before.iter().map(|it| (it.parts, it.is_certain)).collect();
    // Among words, a translator puts the day and the month in the order of their own country.
    let is_bare = !text.contains(char::is_alphabetic);
    let is_swapped = |date: &&Date| {
        let [year, month, day] = date.parts;
        (date.is_certain || is_bare)
            && before.contains(&([year, day, month], date.is_certain))
            && !before.contains(&(date.parts, date.is_certain))
    };
    let says = "the day and the month are the other way round in the source";
    let fault = |date: &Date| Fault::new(High, says.into()).on(date.range.clone());
    dates.iter().filter(is_swapped).map(fault).collect()
}
