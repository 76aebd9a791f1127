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
    let [ours, theirs] = [text, source]
        .map(|text| Vec::from_iter(outside_placeholders(text).into_iter().filter(|figure| counts(text, figure))));
    let (mut added, mut lost) = (unmatched(&ours, &theirs), unmatched(&theirs, &ours));
    added.retain(|figure| !is_written_otherwise(figure, text, source, &theirs) && !supported(figure));
    lost.retain(|figure| !is_written_otherwise(figure, source, text, &ours));
    let mut faults = Vec::new();
    if ours.len() == theirs.len() {
        for (figure, before) in ours.iter().zip(&theirs).filter(|(figure, before)| agree(figure, before)) {
            let signed = |figure: &Figure| figure.minus || figure.bracketed;
            if figure.minus != before.minus && signed(figure) != signed(before) && !figure.label && !before.label {
                let sign = if before.minus { "negative" } else { "positive" };
                faults.push(
                    Fault::new(High, format!("{} is {sign} in the source", &text[figure.range.clone()]))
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
    let needs_digits =
        |figure: &&Figure| !figure.label && (figure.money || figure.percent || !figure.is_small() && !is_round(figure));
    faults.extend(
        lost.filter(needs_digits)
            .map(|before| Fault::new(Medium, format!("the source's {} is missing", &source[before.range.clone()]))),
    );
    faults
}

/// Such as 40 or 2,000, which a language that we cannot read may have in a word.
fn is_round(figure: &Figure) -> bool {
    figure.sizes().any(|size| size >= 1.0 && (size / 10f64.powf(size.log10().floor())).fract() == 0.0)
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
    a.sizes()
        .any(|x| b.sizes().any(|y| same(x * a.scale, y * b.scale) || same(x, y) && (a.scale == 1.0 || b.scale == 1.0)))
}

/// Those of `figures` that `others` lacks. One that is repeated need be there only once.
fn unmatched<'a>(figures: &'a [Figure], others: &[Figure]) -> Vec<&'a Figure> {
    let is_matched = |(index, figure): &(usize, &Figure)| {
        others.iter().skip(index.saturating_sub(MOST)).take(2 * MOST).any(|other| agree(figure, other))
    };
    figures.iter().enumerate().filter(|pair| !is_matched(pair)).map(|(_, figure)| figure).take(MOST).collect()
}

/// Whether `other`, whose figures are `others`, has it in words, in other units, on another clock, or as a short year.
fn is_written_otherwise(figure: &Figure, text: &str, other: &str, others: &[Figure]) -> bool {
    let is = |value: f64| figure.values().any(|own| same(own, value));
    let written = &text[figure.range.clone()];
    let lower = |text: &str| text[..text.floor_char_boundary(4_000)].to_lowercase();
    let (text, other) = (lower(text), lower(other));
    let twelve_hour = ["pm", "p.m"].iter().any(|mark| text.contains(mark) || other.contains(mark));
    let related = others.iter().take(MOST).flat_map(Figure::sizes).any(|size| {
        let short_year = |long: f64, short: f64| (1900.0..2100.0).contains(&long) && long % 100.0 == short;
        figure
            .sizes()
            .any(|own| twelve_hour && (own - size).abs() == 12.0 || short_year(own, size) || short_year(size, own))
    });
    // "5 100" may be two figures, and "3.30" a time.
    let parts: Vec<_> = written.split([' ', '.']).filter_map(|part| part.parse::<f64>().ok()).collect();
    let in_parts = parts.len() > 1
        && parts.iter().all(|part| others.iter().take(MOST).any(|other| other.sizes().any(|size| size == *part)));
    let is_part = others.iter().take(MOST).any(|whole| {
        other.get(whole.range.clone()).is_some_and(|whole| {
            whole.contains([' ', '.'])
                && (figure.label || whole.contains(' '))
                && whole.split([' ', '.']).any(|part| part == written)
        })
    });
    let in_words = spelled(&other);
    let (from_ours, from_theirs) = (converted(&text, &other), converted(&other, &text));
    let rounds_to =
        |exact: Vec<f64>, size: f64| exact.iter().any(|exact| (exact - size).abs() <= exact.abs() * ROUNDING);
    let mut sizes = others.iter().take(MOST).flat_map(Figure::sizes).chain(in_words.iter().copied());
    let in_other_units = sizes
        .any(|size| figure.sizes().any(|own| rounds_to(from_ours(own), size) || rounds_to(from_theirs(size), own)));
    related || in_parts || is_part || in_other_units || figure.label && is(0.0) || in_words.into_iter().any(is)
}
