//! The figures in a source or in references, to which the work's amounts are traced.

use super::figure::{Figure, figures};
use crate::lens::builtin::select::texts;
use crate::work::Document;

/// How a document says that its figures are in thousands, millions or billions. A first letter is
/// left off where it may be a capital.
const SCALE_NOTES: [&str; 5] = ["housands", "illions", "in Mio", "in Tsd", "'000"];

#[derive(Default)]
pub struct Evidence {
    /// Every size in the documents, in ascending order.
    sizes: Vec<f64>,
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
            for figure in figures(text) {
                evidence.sizes.extend(figure.values());
            }
        }
        evidence.sizes.sort_unstable_by(f64::total_cmp);
        evidence.sizes.dedup();
        evidence
    }

    /// Whether one of its figures rounds to `figure`.
    pub fn supports(&self, figure: &Figure) -> bool {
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
                is_plausible && self.has_between(value - rounding, value + rounding, unit)
            })
        })
    }

    /// Whether one of the sizes, counted in `unit`s, lies between these bounds.
    fn has_between(&self, low: f64, high: f64, unit: f64) -> bool {
        let first = self.sizes.partition_point(|size| size * unit < low);
        self.sizes
            .get(first)
            .is_some_and(|size| size * unit <= high)
    }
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
