//! `tie-out`: figures that differ from the source's or are in no reference, and totals that do not add up.

mod figure;
mod source;
mod table;
mod totals;
mod words;

use std::collections::HashSet;

use figure::{Figure, figures};

use super::{Fault, Report, documents, pairs, terms};
use crate::packet::{FileRole, Severity};
use crate::work::{Document, Kind, Layout, Position, Tracked, Work};

/// A number after one of these words names a thing and measures nothing.
const NAMING: [&str; 17] = [
    "form", "line", "lines", "box", "section", "§", "page", "note", "item", "no", "#", "schedule",
    "article", "clause", "table", "version", "suite",
];

pub fn suits(work: &Work) -> bool {
    let traceable = evidence(work).next().is_some();
    let has_figures_to_check =
        |document: &Document| traceable || document.source.is_some() || table::has_total(document);
    documents(work).any(|(_, document)| {
        matches!(document.layout, Layout::Grid | Layout::Prose) && has_figures_to_check(document)
    })
}

/// The references that figures can be traced to.
fn evidence(work: &Work) -> impl Iterator<Item = &Document> {
    let has_figures = |document: &Document| {
        (0..document.len()).any(|segment| document.text(segment).contains(figure::is_digit))
    };
    work.documents.iter().filter(move |document| {
        document.role == FileRole::Reference
            && !terms::is_glossary(document)
            && has_figures(document)
    })
}

pub fn look(work: &Work, report: &mut Report) {
    let references: Vec<_> = evidence(work).collect();
    let in_references = Known::new(&references);
    let mut compared = false;
    for (index, document) in documents(work) {
        let mut summed = HashSet::new();
        for table in table::tables(document) {
            for (segment, fault) in totals::check(&table) {
                summed.insert(segment);
                fault.into_iter().for_each(|fault| {
                    report.add(
                        Position {
                            document: index,
                            segment,
                        },
                        fault,
                    )
                });
            }
        }
        let source = document.source.map(|source| &work.documents[source]);
        compared |=
            document.paired || source.is_some() || !references.is_empty() || !summed.is_empty();
        if let Some(unread) = source
            .into_iter()
            .chain(references.iter().copied())
            .find(|other| other.is_empty())
        {
            report.doubt(format!("{} has no text to compare with", unread.name));
        }
        if document.paired {
            for (at, text, source) in pairs(work, index).filter(|(_, text, source)| text != source)
            {
                let supported = |figure: &Figure| in_references.holds(figure);
                // A clause that is added or removed changes the numbers of those after it.
                let counts =
                    |text: &str, figure: &Figure| !(document.revised && is_numbering(text, figure));
                source::faults(text, source, counts, supported)
                    .into_iter()
                    .for_each(|fault| report.add(at, fault));
            }
        }
        if !document.lines_up() && (source.is_some() || !references.is_empty()) {
            let in_source = Known::new(source.as_slice());
            let place = match (source, &references[..]) {
                (Some(only), []) | (None, &[only]) => format!("not in {}", only.name),
                (Some(_), _) => "in neither the source nor a reference".into(),
                (None, _) => "in no reference".into(),
            };
            let is_unchecked = |&segment: &usize| {
                !summed.contains(&segment)
                    && work
                        .source_of(Position {
                            document: index,
                            segment,
                        })
                        .is_none()
            };
            for segment in (0..document.len())
                .filter(|&segment| states_facts(document, segment))
                .filter(is_unchecked)
            {
                let text = document.text(segment);
                let stays = |figure: &Figure| !is_deleted(document.tracked(segment), figure);
                for figure in figures(text)
                    .into_iter()
                    .filter(|figure| is_amount(text, figure))
                    .filter(stays)
                {
                    if !in_source.holds(&figure) && !in_references.holds(&figure) {
                        let fault = Fault::new(
                            Severity::Medium,
                            format!("{} is {place}", &text[figure.range.clone()]),
                        );
                        report.add(
                            Position {
                                document: index,
                                segment,
                            },
                            fault.on(figure.range),
                        );
                    }
                }
            }
        }
    }
    let has_amounts = |(_, document): (usize, &Document)| {
        (0..document.len())
            .map(|segment| document.text(segment))
            .any(|text| figures(text).iter().any(|figure| is_amount(text, figure)))
    };
    if !compared && !suits(work) && documents(work).any(has_amounts) {
        report.doubt(
            "its figures have no source, reference or total to be checked against; give one with --source or --ref",
        );
    }
}

fn states_facts(document: &Document, segment: usize) -> bool {
    match document.segments[segment].kind {
        Kind::Added => true,
        Kind::Meta => false,
        _ => document.layout != Layout::Diff,
    }
}

fn is_deleted(changes: &[Tracked], figure: &Figure) -> bool {
    let around =
        changes.get(changes.partition_point(|change| change.range.end <= figure.range.start));
    around.is_some_and(|change| !change.inserted && change.range.start <= figure.range.start)
}

/// Whether it is the kind of figure that should be traceable: not a year, a small count, or the number of a thing.
fn is_amount(text: &str, figure: &Figure) -> bool {
    if figure.money || figure.percent || figure.scale > 1.0 {
        return true;
    }
    let is_year =
        figure.range.len() == 4 && figure.sizes().all(|size| (1900.0..=2100.0).contains(&size));
    !(figure.label || figure.is_small() || is_year || is_numbering(text, figure))
}

/// Whether it is the number of a clause, or of something that the text refers to.
fn is_numbering(text: &str, figure: &Figure) -> bool {
    let (before, after) = (
        text[..figure.range.start].trim_end_matches([' ', '.', '\u{a0}']),
        &text[figure.range.end..],
    );
    let word = before[before.floor_char_boundary(before.len().saturating_sub(16))..]
        .rsplit([' ', '('])
        .next();
    let is_dotted =
        after.starts_with(['.', ')']) || text[figure.range.clone()].contains('.') || figure.label;
    let heads_line = before.len() <= 8
        && before
            .chars()
            .all(|c| "#*(. ".contains(c) || figure.label && c.is_ascii_digit())
        && figure.range.len() <= 5
        && is_dotted
        && after
            .trim_start_matches(|c: char| ".) \t".contains(c) || c.is_ascii_digit())
            .starts_with(char::is_uppercase);
    heads_line
        || NAMING
            .iter()
            .any(|naming| word.is_some_and(|word| word.eq_ignore_ascii_case(naming)))
}

/// Every size that some documents hold.
#[derive(Default)]
struct Known {
    /// In order.
    sizes: Vec<f64>,
    /// One of the documents says that its figures are in thousands, millions or billions.
    scaled: bool,
}

impl Known {
    fn new(documents: &[&Document]) -> Self {
        let mut known = Self::default();
        for text in documents
            .iter()
            .flat_map(|document| (0..document.len()).map(|segment| document.text(segment)))
        {
            known.scaled |= ["housands", "illions", "in Mio", "in Tsd", "'000"]
                .iter()
                .any(|unit| text.contains(unit));
            figures(text)
                .iter()
                .for_each(|figure| known.sizes.extend(figure.values()));
        }
        known.sizes.sort_unstable_by(f64::total_cmp);
        known.sizes.dedup();
        known
    }

    /// Whether one of them rounds to `figure`. Statements are often in thousands or millions, and rates in fractions.
    fn holds(&self, figure: &Figure) -> bool {
        figure.readings.into_iter().flatten().any(|reading| {
            let (value, half) = (
                reading.size * figure.scale,
                figure.scale * 0.5 / 10f64.powi(reading.decimals),
            );
            let units: &[f64] = if figure.percent {
                &[1.0, 100.0]
            } else {
                &[1.0, 1e3, 1e6, 1e9]
            };
            // With no word about units, a 30 somewhere is no evidence for 30,000.
            let plausible = |unit: &&f64| **unit < 1e3 || self.scaled || value / **unit >= 1e3;
            units.iter().filter(plausible).any(|unit| {
                let first = self
                    .sizes
                    .partition_point(|known| known * unit < value - half);
                self.sizes
                    .get(first)
                    .is_some_and(|known| known * unit <= value + half)
            })
        })
    }
}
