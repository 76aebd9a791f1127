//! A segment's figures against its source's, allowing for numbers that one side spells out.

use super::figure::{Figure, figures, is_digit, same};
use super::words::{converted, spelled};
use crate::lens::builtin::Fault;
use crate::lens::builtin::placeholders::{Dialect, Message};
use crate::packet::Severity::{High, Medium};

/// Figures compared one with another in a segment. Past it, only those that differ in order are.
const MOST: usize = 500;
/// How far from the exact value a conversion may be rounded.
const ROUNDING: f64 = 0.1;

/// `counts` says whether a figure in a text is to be compared, and `supported` whether a reference holds it.
pub fn faults(
    text: &str,
    source: &str,
    counts: impl Fn(&str, &Figure) -> bool,
    supported: impl Fn(&Figure) -> bool,
) -> Vec<Fault> {
    if !text.contains(is_digit) && !source.contains(is_digit) {
        return Vec::new();
    }
    let [ours, theirs] = [text, source].map(|text| {
        Vec::from_iter(
            outside_placeholders(text)
                .into_iter()
                .filter(|figure| counts(text, figure)),
        )
    });
    let (mut added, mut lost) = (unmatched(&ours, &theirs), unmatched(&theirs, &ours));
    let (work, original) = (Side::new(text, &ours), Side::new(source, &theirs));
    added.retain(|figure| !supported(figure));
    work.drop_written_otherwise(&mut added, &original);
    original.drop_written_otherwise(&mut lost, &work);
    let mut faults = Vec::new();
    if ours.len() == theirs.len() {
        for (figure, before) in ours
            .iter()
            .zip(&theirs)
            .filter(|(figure, before)| agree(figure, before))
        {
            let signed = |figure: &Figure| figure.minus || figure.bracketed;
            if figure.minus != before.minus
                && signed(figure) != signed(before)
                && !figure.label
                && !before.label
            {
                let sign = if before.minus { "negative" } else { "positive" };
                faults.push(
                    Fault::new(
                        High,
                        format!("{} is {sign} in the source", &text[figure.range.clone()]),
                    )
                    .on(figure.range.clone()),
                );
            }
        }
    }
    let only_one = added.len() == 1 && lost.len() == 1;
    let mut lost = lost.into_iter();
    for figure in added {
        let written = &text[figure.range.clone()];
        let fault = match lost.next() {
            Some(before) => {
                let was = &source[before.range.clone()];
                // With a mark in it, the fix would depend on the work's own number format.
                let plain = only_one
                    && was != written
                    && before.scale == figure.scale
                    && was.chars().chain(written.chars()).all(is_digit);
                let says = match was == written {
                    true => format!("{written} has another order of magnitude than in the source"),
                    false => format!("{was} became {written}"),
                };
                Fault::new(High, says).suggesting(plain.then(|| was.into()))
            }
            None if figure.is_small() || figure.label => continue,
            None => Fault::new(Medium, format!("{written} is not in the source")),
        };
        faults.push(fault.on(figure.range.clone()));
    }
    let needs_digits = |figure: &&Figure| {
        !figure.label && (figure.money || figure.percent || !figure.is_small() && !is_round(figure))
    };
    faults.extend(lost.filter(needs_digits).map(|before| {
        Fault::new(
            Medium,
            format!("the source's {} is missing", &source[before.range.clone()]),
        )
    }));
    faults
}

/// Such as 40 or 2,000, which a language that we cannot read may have in a word.
fn is_round(figure: &Figure) -> bool {
    figure
        .sizes()
        .any(|size| size >= 1.0 && (size / 10f64.powf(size.log10().floor())).fract() == 0.0)
}

fn outside_placeholders(text: &str) -> Vec<Figure> {
    let (message, mut figures) = (Message::parse(text, Dialect::default()), figures(text));
    let mut code: Vec<_> = message
        .tokens
        .iter()
        .map(|token| &token.range)
        .chain(message.branches.iter().map(|branch| &branch.key))
        .collect();
    code.sort_by_key(|range| range.start);
    figures.retain(|figure| {
        let before = code.partition_point(|range| range.start <= figure.range.start);
        before == 0 || code[before - 1].end <= figure.range.start
    });
    figures
}

fn agree(a: &Figure, b: &Figure) -> bool {
    a.sizes().any(|x| {
        b.sizes().any(|y| {
            same(x * a.scale, y * b.scale) || same(x, y) && (a.scale == 1.0 || b.scale == 1.0)
        })
    })
}

/// Those of `figures` that `others` lacks. One that is repeated need be there only once.
fn unmatched<'a>(figures: &'a [Figure], others: &[Figure]) -> Vec<&'a Figure> {
    let is_matched = |(index, figure): &(usize, &Figure)| {
        others
            .iter()
            .skip(index.saturating_sub(MOST))
            .take(2 * MOST)
            .any(|other| agree(figure, other))
    };
    figures
        .iter()
        .enumerate()
        .filter(|pair| !is_matched(pair))
        .map(|(_, figure)| figure)
        .take(MOST)
        .collect()
}

/// A segment or its source.
struct Side<'a> {
    text: &'a str,
    figures: &'a [Figure],
    /// Its start, in lower case.
    lower: String,
}

impl<'a> Side<'a> {
    fn new(text: &'a str, figures: &'a [Figure]) -> Self {
        Self {
            text,
            figures: &figures[..figures.len().min(MOST)],
            lower: text[..text.floor_char_boundary(4_000)].to_lowercase(),
        }
    }

    fn sizes(&self) -> impl Iterator<Item = f64> {
        self.figures.iter().flat_map(Figure::sizes)
    }

    /// Leaves out those of this side's `figures` that `other` has in words, in other units, on another clock, as a
    /// short year, or divided differently.
    fn drop_written_otherwise(&self, figures: &mut Vec<&Figure>, other: &Self) {
        if figures.is_empty() {
            return;
        }
        let in_words = spelled(&other.lower);
        let (ours_in_metric, theirs_in_metric) = (
            converted(&self.lower, &other.lower),
            converted(&other.lower, &self.lower),
        );
        let their_conversions: Vec<_> = other
            .sizes()
            .chain(in_words.iter().copied())
            .flat_map(theirs_in_metric)
            .collect();
        let rounds_to = |exact: f64, size: f64| (exact - size).abs() <= exact.abs() * ROUNDING;
        let twelve_hour = ["pm", "p.m"]
            .iter()
            .any(|mark| self.lower.contains(mark) || other.lower.contains(mark));
        let short_year =
            |long: f64, short: f64| (1900.0..2100.0).contains(&long) && long % 100.0 == short;
        let is_there = |own: f64| {
            let related = |size: f64| {
                twelve_hour && (own - size).abs() == 12.0
                    || short_year(own, size)
                    || short_year(size, own)
            };
            let is_given = |exact| {
                other
                    .sizes()
                    .chain(in_words.iter().copied())
                    .any(|size| rounds_to(exact, size))
            };
            other.sizes().any(related)
                || their_conversions.iter().any(|&exact| rounds_to(exact, own))
                || ours_in_metric(own).into_iter().any(is_given)
        };
        figures.retain(|figure| {
            let is = |value: f64| figure.values().any(|own| same(own, value));
            !(figure.sizes().any(is_there)
                || in_words.iter().copied().any(is)
                || figure.label && is(0.0)
                || self.is_divided_otherwise(figure, other))
        });
    }

    /// "5 100" may be two figures, and "3.30" a time.
    fn is_divided_otherwise(&self, figure: &Figure, other: &Self) -> bool {
        let written = &self.text[figure.range.clone()];
        let parts: Vec<_> = written
            .split([' ', '.'])
            .filter_map(|part| part.parse::<f64>().ok())
            .collect();
        let holds_it = |whole: &str| {
            (whole.contains(' ') || figure.label && whole.contains('.'))
                && whole.split([' ', '.']).any(|part| part == written)
        };
        parts.len() > 1
            && parts
                .iter()
                .all(|&part| other.sizes().any(|size| size == part))
            || other
                .figures
                .iter()
                .any(|whole| holds_it(&other.text[whole.range.clone()]))
    }
}
