//! Compares a segment's figures with its source's, allowing for numbers that one side writes in another way.

use super::digits::{DecimalMark, Readings, is_digit};
use super::figure::{Figure, alone, figures};
use super::words::{ToMetric, may_spell, spelled};
use super::{counts, currency, order};
use crate::lens::builtin::message::{self, Context};
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::{High, Medium};

/// A figure's match is looked for this many figures to either side of its own place, and this many
/// unmatched ones are examined. That keeps the time linear.
const MOST_FIGURES: usize = 500;
/// How much of a segment is read for units and for numbers in words.
const MOST_WORD_BYTES: usize = 4_000;
/// The share of its exact value by which a conversion may be rounded.
const ROUNDING: f64 = 0.1;

/// The decimal marks of the two languages, where they are known.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub work: Option<DecimalMark>,
    pub source: Option<DecimalMark>,
}

/// `is_compared` chooses among the figures of either text. `is_supported` excuses a figure that the
/// source lacks.
pub fn faults(
    text: &str,
    source: &str,
    marks: Marks,
    is_compared: impl Fn(&str, &Figure) -> bool,
    is_supported: impl Fn(&Figure) -> bool,
) -> Vec<Fault> {
    if !text.contains(is_digit) && !source.contains(is_digit) {
        return Vec::new();
    }
    let mut work = Side::read(text, &is_compared);
    let mut source = Side::read(source, &is_compared);
    let out_of_order = order::faults(work.text, &work.figures, source.text, &source.figures);
    work.settle_readings(marks.work, &source);
    source.settle_readings(marks.source, &work);
    let mut added = work.unmatched_in(&source);
    let mut lost = source.unmatched_in(&work);
    added.retain(|figure| !is_supported(figure));
    work.drop_written_otherwise(&mut added, &source);
    source.drop_written_otherwise(&mut lost, &work);

    let mut faults = changed_signs(&work, &source);
    faults.extend(out_of_order);
    if lost.is_empty() {
        faults.extend(changed_currency(&work, &source));
    }
    // The figures that came and went are paired off in order.
    let is_only_change = added.len() == 1 && lost.len() == 1;
    let mut lost = lost.into_iter();
    for figure in added {
        let written = figure.written(work.text);
        if let Some(before) = lost.next() {
            let was = before.written(source.text);
            // With a mark in either figure, the fix would depend on the work's own number format.
            let is_plain = was.chars().chain(written.chars()).all(is_digit);
            let is_fixable =
                is_only_change && is_plain && was != written && before.scale == figure.scale;
            let fault = changed(was, written).on(figure.range.clone());
            faults.push(fault.suggesting(is_fixable.then(|| was.into())));
        } else if !figure.is_small() && !figure.label {
            faults.push(
                Fault::new(Medium, format!("{written} is not in the source"))
                    .on(figure.range.clone()),
            );
        }
    }
    for figure in lost.filter(|figure| !may_be_in_words(figure, &source, &work)) {
        faults.push(Fault::new(
            Medium,
            format!("the source's {} is missing", figure.written(source.text)),
        ));
    }
    faults
}

fn changed(was: &str, written: &str) -> Fault {
    if was == written {
        Fault::new(
            High,
            format!("{written} has another order of magnitude than in the source"),
        )
    } else {
        Fault::new(High, format!("{was} became {written}"))
    }
}

/// Signs are compared only where the figures of both sides stand one for one.
fn changed_signs(work: &Side, source: &Side) -> Vec<Fault> {
    let mut faults = Vec::new();
    if work.figures.len() != source.figures.len() {
        return faults;
    }
    for (figure, before) in work.figures.iter().zip(&source.figures) {
        // Brackets may stand for a minus, but among words they are too common to show one by themselves.
        let sign_differs = figure.is_negative() != before.is_negative()
            && (figure.minus != before.minus || (work.is_one_figure() && source.is_one_figure()));
        if sign_differs && !figure.label && !before.label && agree(figure, before) {
            let sign = if before.is_negative() {
                "negative"
            } else {
                "positive"
            };
            let says = format!("{} is {sign} in the source", figure.written(work.text));
            faults.push(Fault::new(High, says).on(figure.range.clone()));
        }
    }
    faults
}

/// A cell may leave its currency to a heading.
fn changed_currency(work: &Side, source: &Side) -> Option<Fault> {
    let sign = currency::lost(work.text, source.text, &source.figures)?;
    if currency::is_replaced(work.text, source.text, &source.figures) {
        let says = format!("the source's amount is in {sign}, and this is in another currency");
        return Some(Fault::new(High, says));
    }
    let says = format!("the source's currency, {sign}, is missing");
    (!work.is_one_figure()).then(|| Fault::new(Medium, says))
}

/// Whether the work may have the source's `figure` in words, as a small or round one such as 4 or 2,000.
fn may_be_in_words(figure: &Figure, source: &Side, work: &Side) -> bool {
    let is_round =
        |size: f64| size >= 1.0 && (size / 10f64.powf(size.log10().floor())).fract() == 0.0;
    let could_be_word = figure.is_small() || figure.sizes().any(is_round);
    if figure.label || figure.money || figure.percent || !could_be_word {
        return figure.label;
    }
    // "3D" and "2FA" are names, which a language may have its own word for.
    let is_name = source.text[figure.range.end..].starts_with(|c: char| c.is_ascii_uppercase());
    let words = work.first_words();
    let is_spelled = |size: f64| counts::may_have(&words, size * figure.scale);
    is_name || figure.sizes().any(is_spelled)
}

/// Equality, but for the last digit that a float holds.
fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= a.abs().max(b.abs()) * 1e-15
}

/// Whether two figures can be read as one number. One with no scale may have it in a word that we do not know.
fn agree(a: &Figure, b: &Figure) -> bool {
    // Other languages have no word for 万 or 億, so their digits must differ.
    let is_myriad = [a.scale, b.scale].iter().any(|it| [1e4, 1e8].contains(it));
    let one_is_unscaled = (a.scale == 1.0 || b.scale == 1.0) && !is_myriad;
    a.sizes().any(|x| {
        b.sizes()
            .any(|y| same(x * a.scale, y * b.scale) || (one_is_unscaled && same(x, y)))
    })
}

fn rounds_to(exact: f64, size: f64) -> bool {
    (exact - size).abs() <= exact.abs() * ROUNDING
}

fn is_short_for_year(short: f64, year: f64) -> bool {
    (1900.0..2100.0).contains(&year) && year % 100.0 == short
}

pub fn has_figures(text: &str) -> bool {
    text.contains(is_digit) && !figures_outside_placeholders(text).is_empty()
}

fn figures_outside_placeholders(text: &str) -> Vec<Figure> {
    let message = message::parse(text, Context::default());
    let tokens = message.tokens.iter().map(|token| &token.range);
    let keys = message.branches.iter().map(|branch| &branch.key);
    let mut code: Vec<_> = tokens.chain(keys).collect();
    code.sort_by_key(|range| range.start);
    let mut figures = figures(text);
    figures.retain(|figure| {
        let started = code.partition_point(|range| range.start <= figure.range.start);
        code[..started]
            .last()
            .is_none_or(|nearest| nearest.end <= figure.range.start)
    });
    figures
}

/// A segment or its source.
struct Side<'a> {
    text: &'a str,
    figures: Vec<Figure>,
}

impl<'a> Side<'a> {
    fn read(text: &'a str, is_compared: impl Fn(&str, &Figure) -> bool) -> Self {
        let mut figures = figures_outside_placeholders(text);
        figures.retain(|figure| is_compared(text, figure));
        Self { text, figures }
    }

    /// Leaves a figure such as "1.250" the one reading that it has in its language. Digits that `other`
    /// has just as they are may be a name or a version, unless they are money or a rate.
    fn settle_readings(&mut self, mark: Option<DecimalMark>, other: &Self) {
        for figure in &mut self.figures {
            let Readings {
                with_point: Some(point),
                with_comma: Some(comma),
            } = figure.readings
            else {
                continue;
            };
            if point == comma {
                continue;
            }
            let written = figure.written(self.text);
            let copy = other
                .first_figures()
                .find(|it| it.written(other.text) == written);
            let has_unit = |figure: &Figure| figure.money || figure.percent;
            if copy.is_some_and(|copy| !has_unit(figure) && !has_unit(copy)) {
                continue;
            }
            let reading = match mark {
                Some(DecimalMark::Point) => point,
                Some(DecimalMark::Comma) => comma,
                None => continue,
            };
            figure.readings = Readings {
                with_point: Some(reading),
                with_comma: None,
            };
        }
    }

    fn is_one_figure(&self) -> bool {
        alone(self.text).is_some()
    }

    fn first_figures(&self) -> impl Iterator<Item = &Figure> {
        self.figures.iter().take(MOST_FIGURES)
    }

    fn sizes(&self) -> impl Iterator<Item = f64> {
        self.first_figures().flat_map(Figure::sizes)
    }

    fn first_words(&self) -> String {
        self.text[..self.text.floor_char_boundary(MOST_WORD_BYTES)].to_lowercase()
    }

    /// Its figures that `other` lacks. One that is repeated need be there only once.
    fn unmatched_in(&self, other: &Self) -> Vec<&Figure> {
        let is_matched = |index: usize, figure: &Figure| {
            let from_nearby = other
                .figures
                .iter()
                .skip(index.saturating_sub(MOST_FIGURES));
            from_nearby
                .take(2 * MOST_FIGURES)
                .any(|candidate| agree(figure, candidate))
        };
        let unmatched = self
            .figures
            .iter()
            .enumerate()
            .filter(|&(index, figure)| !is_matched(index, figure));
        unmatched
            .map(|(_, figure)| figure)
            .take(MOST_FIGURES)
            .collect()
    }

    /// Drops those of its `figures` that `other` has in words, in other units, on another clock, as a
    /// short year, or divided differently.
    fn drop_written_otherwise(&self, figures: &mut Vec<&Figure>, other: &Self) {
        if figures.is_empty() {
            return;
        }
        let own_words = self.first_words();
        let other_words = other.first_words();
        let spelled_out = spelled(&other_words);
        let other_numbers = || other.sizes().chain(spelled_out.iter().copied());
        let own_to_metric = ToMetric::between(&own_words, &other_words);
        let other_to_metric = ToMetric::between(&other_words, &own_words);
        let other_in_metric: Vec<_> = other_numbers()
            .flat_map(|size| other_to_metric.convert(size))
            .collect();
        let twelve_hour = ["pm", "p.m"]
            .iter()
            .any(|mark| own_words.contains(mark) || other_words.contains(mark));

        let is_same_time = |own: f64| {
            other.sizes().any(|size| {
                let is_same_hour = twelve_hour && (own - size).abs() == 12.0;
                is_same_hour || is_short_for_year(own, size) || is_short_for_year(size, own)
            })
        };
        let is_converted = |own: f64| {
            let is_given = |exact| other_numbers().any(|size| rounds_to(exact, size));
            other_in_metric.iter().any(|&exact| rounds_to(exact, own))
                || own_to_metric.convert(own).any(is_given)
        };
        figures.retain(|figure| {
            let has_value = |value: f64| figure.values().any(|own| same(own, value));
            // "9:00" may be written as "9".
            let is_empty_part = figure.label && has_value(0.0);
            let is_written_otherwise = figure
                .sizes()
                .any(|own| is_same_time(own) || is_converted(own))
                || spelled_out.iter().copied().any(has_value)
                || figure.sizes().any(|own| may_spell(&other_words, own))
                || is_empty_part
                || self.is_divided_otherwise(figure, other);
            !is_written_otherwise
        });
    }

    /// "5 100" may be two figures, and "3.30" a time, on either side.
    fn is_divided_otherwise(&self, figure: &Figure, other: &Self) -> bool {
        let written = figure.written(self.text);
        let parts: Vec<f64> = written
            .split([' ', '.'])
            .filter_map(|part| part.parse().ok())
            .collect();
        if parts.len() > 1
            && parts
                .iter()
                .all(|&part| other.sizes().any(|size| size == part))
        {
            return true;
        }
        other.first_figures().any(|whole| {
            let whole = whole.written(other.text);
            let is_divisible = whole.contains(' ') || (figure.label && whole.contains('.'));
            is_divisible && whole.split([' ', '.']).any(|part| part == written)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(source: &str, text: &str) -> Vec<String> {
        faults(text, source, Marks::default(), |_, _| true, |_| false)
            .into_iter()
            .map(|fault| fault.says)
            .collect()
    }

    #[test]
    fn the_same_number_may_be_written_in_another_way() {
        for (source, text) in [
            ("$1,200.50", "1.200,50 $"),
            ("forty-five days", "45 Tage"),
            ("45 days", "fünfundvierzig Tage"),
            ("45 days", "四十五日"),
            ("45 days", "٤٥ يومًا"),
            ("(400.00)", "400,00-"),
            ("100 miles", "160 km"),
            ("at 3 pm", "um 15 Uhr"),
            ("{0} of {1}", "{1}: {0} {2}"),
        ] {
            assert_eq!(said(source, text), [""; 0], "{source}");
        }
    }

    #[test]
    fn a_changed_size_sign_or_scale_is_a_fault() {
        assert_eq!(said("30 days", "3 Tagen"), ["30 became 3"]);
        assert_eq!(
            said("net -450", "netto 450"),
            ["450 is negative in the source"]
        );
        assert_eq!(
            said("4.5 billion", "4.5 Millionen"),
            ["4.5 has another order of magnitude than in the source"]
        );
    }
}
