//! `tie-out`: figures that differ from the source's or are in no reference, and totals that do not add up.
//!
//! There are four checks. `totals` adds up tables. `source` compares a segment with its pair. A sheet with
//! no pair is compared with a reference that lists the same rows, by `reconcile`. Each amount that
//! is left is traced to the `evidence` in the source and the references.

mod counts;
mod currency;
mod digits;
mod evidence;
mod figure;
mod ledger;
mod numbering;
mod order;
mod reconcile;
mod source;
mod table;
mod totals;
mod words;

use std::cell::LazyCell;
use std::collections::HashSet;

use digits::{DecimalMark, is_digit};
use evidence::{Evidence, shown_sign};
use figure::{Figure, figures};
use ledger::{Ledger, ledgers};
use numbering::{is_amount, is_numbering};
use reconcile::reconcile;
use source::Marks;

use super::declaration::{BuiltIn, Compared};
use super::glossary::is_glossary;
use super::notes::{Fault, Notes};
use super::select::{Pair, pairs, references, source_of, texts, why_unread, work_documents};
use crate::flow::LensDef;
use crate::packet::Severity;
use crate::work::{Document, Kind, Layout, Position, Tracked, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "tie-out",
    aliases: &["numeric tie-out"],
    revision: 3,
    suits,
    check,
};

fn suits(work: &Work) -> bool {
    let traceable = references_with_figures(work).next().is_some();
    let has_figures = |(index, document): (usize, &Document)| match document.layout {
        Layout::Grid | Layout::Prose => {
            traceable || document.source.is_some() || table::has_total(document)
        }
        Layout::Strings => has_paired_figures(work, index),
        Layout::Code | Layout::Diff => false,
    };
    why_a_reference_is_unread(work).is_some() || work_documents(work).any(has_figures)
}

fn has_paired_figures(work: &Work, document: usize) -> bool {
    pairs(work, document)
        .any(|pair| source::has_figures(pair.source) || source::has_figures(pair.text))
}

/// `terms` answers for the glossaries.
fn why_a_reference_is_unread(work: &Work) -> Option<String> {
    let unread = |document| why_unread(document).filter(|_| !is_glossary(document));
    references(work).find_map(unread)
}

fn references_with_figures(work: &Work) -> impl Iterator<Item = &Document> {
    references(work).filter(|document| {
        !is_glossary(document) && texts(document).any(|text| text.contains(is_digit))
    })
}

fn check<'a>(work: &'a Work, _: &LensDef, notes: &mut Notes) -> Vec<Compared<'a>> {
    let references: Vec<_> = references_with_figures(work).collect();
    let in_references = Evidence::of(&references);
    let reference_ledgers = LazyCell::new(|| ledgers(&references).unwrap_or_default());
    notes.doubt_unread_sources();
    if let Some(why) = why_a_reference_is_unread(work) {
        notes.doubt(format!("the reference {why}"));
    }
    let mut compared = Vec::new();
    let mut any_has_evidence = false;
    for (index, document) in work_documents(work) {
        let source = source_of(work, document);
        let tie_out = TieOut {
            work,
            index,
            document,
            source,
            references: &references,
            in_references: &in_references,
        };
        let summed = tie_out.add_up_totals(notes);
        let mut covered = summed.clone();
        if let Some(source) = source
            && source.is_empty()
        {
            notes.doubt(format!("{} has no text to compare with", source.name));
        }
        let mut with = Vec::new();
        let needs_references = !references.is_empty() && !document.lines_up();
        if needs_references && document.layout == Layout::Grid {
            with = tie_out.compare_rows(&reference_ledgers, &mut covered, notes);
        }
        // Totals that add up say nothing of whether the rows are the reference's.
        if !summed.is_empty() && (!needs_references || !with.is_empty()) {
            with.insert(0, document);
        }
        if has_paired_figures(work, index) {
            tie_out.compare_pairs(notes);
            with.push(source.unwrap_or(document));
        }
        let traceable = source.is_some() || !references.is_empty();
        // That each figure is somewhere in a reference does not show that none is missing, doubled or
        // in the wrong place, so tracing vouches for nothing against a reference.
        if traceable && !document.lines_up() && tie_out.trace_amounts(&covered, notes) {
            with.extend(source);
        }
        with.dedup_by_key(|document| std::ptr::from_ref(*document));
        if !with.is_empty() {
            compared.push(Compared { document, with });
        }
        any_has_evidence |= traceable || document.paired || !summed.is_empty();
    }
    if !any_has_evidence && !suits(work) && has_amounts(work) {
        notes.doubt("its figures have no source, reference or total to be checked against; give one with --source or --ref");
    }
    compared
}

fn has_amounts(work: &Work) -> bool {
    let mut texts = work_documents(work).flat_map(|(_, document)| texts(document));
    texts.any(|text| figures(text).iter().any(|figure| is_amount(text, figure)))
}

/// One work document, with all that its figures can be checked against.
struct TieOut<'a> {
    work: &'a Work,
    /// The document's index in the work.
    index: usize,
    document: &'a Document,
    source: Option<&'a Document>,
    references: &'a [&'a Document],
    in_references: &'a Evidence,
}

impl TieOut<'_> {
    fn at(&self, segment: usize) -> Position {
        Position {
            document: self.index,
            segment,
        }
    }

    /// Gives the segments whose totals could be checked.
    fn add_up_totals(&self, notes: &mut Notes) -> HashSet<usize> {
        let mut summed = HashSet::new();
        let Some(tables) = table::tables(self.document) else {
            let name = &self.document.name;
            notes.doubt(format!(
                "{name} has too many cells for its totals to be checked; split it"
            ));
            return summed;
        };
        for table in tables {
            for total in totals::check(&table) {
                summed.insert(total.segment);
                if let Some(fault) = total.fault {
                    notes.add(self.at(total.segment), fault);
                }
            }
        }
        summed
    }

    /// Compares its sheets with the references that list the same rows, and adds the cells that were
    /// compared to `covered`. It gives those references only if they account for all of the document.
    fn compare_rows<'r>(
        &self,
        references: &[Ledger<'r>],
        covered: &mut HashSet<usize>,
        notes: &mut Notes,
    ) -> Vec<&'r Document> {
        if references.is_empty() {
            return Vec::new();
        }
        let mut with = Vec::new();
        // A row that has moved from one sheet to another would not show.
        let mut is_whole = self.document.sections.len() == 1;
        for ledger in ledgers(&[self.document]).unwrap_or_default() {
            let Some(reconciled) = reconcile(&ledger, references, covered) else {
                continue;
            };
            for (segment, fault) in reconciled.faults {
                notes.add(self.at(segment), fault);
            }
            covered.extend(reconciled.cells);
            with.extend(reconciled.with);
            is_whole &= reconciled.is_whole;
        }
        if is_whole { with } else { Vec::new() }
    }

    fn compare_pairs(&self, notes: &mut Notes) {
        let language = self.work.language(self.index);
        let source_language = self.work.source_language(self.index);
        let marks = Marks {
            work: language.as_ref().and_then(DecimalMark::of),
            source: source_language.as_ref().and_then(DecimalMark::of),
        };
        let is_supported = |figure: &Figure| self.in_references.supports(figure);
        // A clause that is added or removed changes the numbers of those after it.
        let is_compared =
            |text: &str, figure: &Figure| !(self.document.revised && is_numbering(text, figure));
        for Pair { at, text, source } in pairs(self.work, self.index) {
            if text != source {
                notes.add_all(
                    at,
                    source::faults(text, source, marks, is_compared, is_supported),
                );
            }
        }
    }

    /// Looks for each amount that none of the other checks has covered, and says whether there was any.
    fn trace_amounts(&self, covered: &HashSet<usize>, notes: &mut Notes) -> bool {
        let mut any_traced = false;
        let document = self.document;
        let in_source = Evidence::of(self.source.as_slice());
        let nowhere = match (self.source, self.references) {
            (Some(only), []) | (None, &[only]) => format!("not in {}", only.name),
            (Some(_), _) => "in neither the source nor a reference".into(),
            (None, _) => "in no reference".into(),
        };
        for segment in 0..document.len() {
            let at = self.at(segment);
            if !states_facts(document, segment)
                || covered.contains(&segment)
                || self.work.source_of(at).is_some()
            {
                continue;
            }
            let text = document.text(segment);
            for figure in figures(text) {
                let needs_evidence =
                    is_amount(text, &figure) && !is_deleted(document.tracked(segment), &figure);
                any_traced |= needs_evidence;
                if !needs_evidence {
                    continue;
                }
                let evidence = [&in_source, self.in_references];
                let written = figure.written(text);
                let says = if !evidence.iter().any(|it| it.supports(&figure)) {
                    format!("{written} is {nowhere}")
                } else if let Some(sign) = shown_sign(text, &figure)
                    && !evidence.iter().any(|it| it.supports_as(&figure, sign))
                {
                    format!("{written} is {nowhere} with this sign")
                } else {
                    continue;
                };
                notes.add(at, Fault::new(Severity::Medium, says).on(figure.range));
            }
        }
        any_traced
    }
}

/// A diff states only what it adds.
fn states_facts(document: &Document, segment: usize) -> bool {
    let kind = document.segments[segment].kind;
    kind == Kind::Added || (kind != Kind::Meta && document.layout != Layout::Diff)
}

/// Whether `figure` starts in a tracked deletion. `changes` are in order.
fn is_deleted(changes: &[Tracked], figure: &Figure) -> bool {
    let start = figure.range.start;
    let next = changes.get(changes.partition_point(|change| change.range.end <= start));
    next.is_some_and(|change| !change.inserted && change.range.start <= start)
}
