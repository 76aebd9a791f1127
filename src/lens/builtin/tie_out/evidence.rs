//! The figures in a source or in references, to which the work's amounts are traced.

use super::figure::{Figure, alone, figures};
use super::ledger::names_a_side;
use crate::lens::builtin::select::texts;
use crate::work::Document;

/// How a document says that its figures are in thousands, millions or billions. A first letter is
/// left off where it may be a capital.
const SCALE_NOTES: [&str; 5] = ["housands", "illions", "in Mio", "in Tsd", "'000"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Positive,
    Negative,
}

/// The sign of a figure that has a minus, or that stands with no words which could give it one.
pub fn shown_sign(text: &str, figure: &Figure) -> Option<Sign> {
    let is_bare = alone(text).is_some() && !text.contains(char::is_alphabetic);
    if figure.sizes().all(|size| size == 0.0) {
        None
    } else if figure.minus || (is_bare && figure.bracketed) {
        Some(Sign::Negative)
    } else {
        is_bare.then_some(Sign::Positive)
    }
}

#[derive(Default)]
pub struct Evidence {
    /// The sizes in the documents that may be positive, in ascending order.
    positive: Vec<f64>,
    /// Likewise those that may be negative. Words can give a sign, so a figure among them is in both.
    negative: Vec<f64>,
    /// One of the documents gives signs by the words for debit and credit.
    has_sides: bool,
    /// One of the documents has a note about the scale of its figures.
    scaled: bool,
}

impl Evidence {
    pub fn of(documents: &[&Document]) -> Self {
        Self::of_texts(documents.iter().flat_map(|document| texts(document)))
    }

    fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut evidence = Self::default();
        for text in texts {
            evidence.scaled |= SCALE_NOTES.iter().any(|note| text.contains(note));
            evidence.has_sides |= names_a_side(text.trim());
            for figure in figures(text) {
                let sign = shown_sign(text, &figure);
                if sign != Some(Sign::Negative) {
                    evidence.positive.extend(figure.values());
                }
                if sign != Some(Sign::Positive) {
                    evidence.negative.extend(figure.values());
                }
            }
        }
        for sizes in [&mut evidence.positive, &mut evidence.negative] {
            sizes.sort_unstable_by(f64::total_cmp);
            sizes.dedup();
        }
        evidence
    }

    /// Whether one of its figures rounds to `figure`.
    pub fn supports(&self, figure: &Figure) -> bool {
        self.is_among(&self.positive, figure) || self.is_among(&self.negative, figure)
    }

    /// Whether one of its figures rounds to `figure`, and may have this sign.
    pub fn supports_as(&self, figure: &Figure, sign: Sign) -> bool {
        match sign {
            _ if self.has_sides => self.supports(figure),
            Sign::Positive => self.is_among(&self.positive, figure),
            Sign::Negative => self.is_among(&self.negative, figure),
        }
    }

    fn is_among(&self, sizes: &[f64], figure: &Figure) -> bool {
        // Statements are often in thousands or millions, and rates in fractions.
        let units: &[f64] = if figure.percent {
            &[1.0, 100.0]
        } else {
            &[1.0, 1e3, 1e6, 1e9]
        };
        figure.readings.iter().any(|reading| {
            let value = reading.size * figure.scale;
            let rounding = figure.scale * 0.5 / 10f64.powi(reading.decimals);
            units.iter().any(|&unit| {
                // With no note about scale, a 30 somewhere is no evidence for 30,000.
                let is_plausible = unit < 1e3 || self.scaled || value / unit >= 1e3;
                is_plausible && has_between(sizes, value - rounding, value + rounding, unit)
            })
        })
    }
}

/// Whether one of the sizes, counted in `unit`s, lies between these bounds.
fn has_between(sizes: &[f64], low: f64, high: f64, unit: f64) -> bool {
    let first = sizes.partition_point(|size| size * unit < low);
    sizes.get(first).is_some_and(|size| size * unit <= high)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn supports(evidence: &str, claim: &str) -> bool {
        Evidence::of_texts([evidence].into_iter()).supports(&figures(claim)[0])
    }

    #[test]
    fn a_figure_may_be_rounded_to_the_digits_that_it_shows() {
        assert!(supports("1,249,000", "$1.2 million"));
        assert!(!supports("1,251,000", "$1.2 million"));
        assert!(supports("0.125", "12.5%"));
    }

    #[test]
    fn a_small_figure_stands_for_thousands_only_under_a_note() {
        assert!(!supports("Rent 30", "$30,000.00"));
        assert!(supports("In thousands. Rent 30", "$30,000.00"));
    }
}
