//! What no one segment shows: work that is absent or is something else, and parts of the source
//! that nothing stands for.

use super::cut::{STOPS_MIDWAY, breaks_off};
use super::refusal;
use super::subject::Subject;
use super::tally::{Gap, Tally};
use super::words::weight;
use crate::lens::builtin::notes::Notes;
use crate::lens::builtin::select::{last_written, texts, written};
use crate::packet::Severity;
use crate::work::{Document, Kind, Layout};

/// The names under which APIs give an error.
const ERROR_KEYS: [&str; 5] = ["error", "errors", "detail", "error_code", "statusCode"];
/// How many segments make the opening of a document.
const OPENING_SEGMENTS: usize = 4;
/// A translation with less than this share of its source's weight is not all there.
const SHORT_SHARE: f64 = 0.6;

/// Returns false if the file holds no work at all, so that there is no more to say of its segments.
pub fn check(subject: &Subject, tally: &mut Tally, notes: &mut Notes) -> bool {
    let document = subject.document;
    let Some(source) = subject.source else {
        return true;
    };
    if document.layout == Layout::Strings && source.layout == Layout::Strings {
        if let Some(segment) = error_key(document) {
            notes.add_simple(subject.at(segment), Severity::High, refusal::AN_ERROR);
        }
        return true;
    }
    let Some(first) = written(document).next() else {
        // An empty file has no segment to point at.
        if document.not_shown.is_empty()
            && let Some(segment) = written(source).next()
        {
            let says = format!("{} is empty, and its source is not", document.name);
            notes.add_simple(subject.in_source(segment), Severity::High, &says);
        }
        return false;
    };
    let language = subject.language.as_ref();
    let is_not_work = refusal::in_place_of(&opening(document), &opening(source), language)
        .or_else(|| error_key(document).map(|_| refusal::AN_ERROR));
    if let Some(says) = is_not_work {
        notes.add_simple(subject.at(first), Severity::High, says);
        return false;
    }
    if subject.is_in_known_formats() {
        match (document.paired, document.layout, source.layout) {
            (true, _, _) => left_out(subject, source, tally),
            (false, Layout::Prose, Layout::Prose) => prose_cut_short(subject, source, notes),
            (false, Layout::Grid, Layout::Grid) => table_cut_short(subject, source, notes),
            (false, _, _) => {}
        }
    }
    true
}

/// The segment of an error's key, in a string table that has none of its source's strings.
fn error_key(document: &Document) -> Option<usize> {
    if document.layout != Layout::Strings {
        return None;
    }
    let has_pair =
        |&segment: &usize| document.paired && document.segments[segment].kind != Kind::Extra;
    if written(document).any(|segment| has_pair(&segment)) {
        return None;
    }
    written(document).find(|&segment| {
        let key = document.key(segment).unwrap_or_default();
        key.split('.')
            .take(2)
            .any(|step| ERROR_KEYS.contains(&step))
    })
}

/// An error may be spread over lines, and a table splits a refusal at its commas.
fn opening(document: &Document) -> String {
    let segments = written(document).take(OPENING_SEGMENTS);
    let texts: Vec<_> = segments
        .map(|segment| document.text(segment).trim())
        .collect();
    texts.join(" ")
}

/// Finds the source's lines that a revision dropped, and its cells that a workbook lacks.
fn left_out(subject: &Subject, source: &Document, tally: &mut Tally) {
    let document = subject.document;
    let mut pair_of = vec![None; source.len()];
    for segment in 0..document.len() {
        if let Some(pair) = subject.work.source_of(subject.at(segment)) {
            pair_of[pair.segment] = Some(segment);
        }
    }
    let lines: Vec<_> = written(source).collect();
    // The work's segment after the one that paired last.
    let mut next = 0;
    for run in lines.chunk_by(|&a, &b| pair_of[a].is_none() && pair_of[b].is_none()) {
        if let Some(segment) = pair_of[run[0]] {
            next = segment + 1;
            continue;
        }
        let gone: f64 = run.iter().map(|&line| weight(source.text(line))).sum();
        if document.layout != Layout::Grid && weight_added(subject, next) >= gone * SHORT_SHARE {
            continue;
        }
        for &segment in run {
            let at = subject.in_source(segment);
            tally.add(
                Gap::LeftOut,
                at,
                format!("{} leaves this out", document.name),
            );
        }
    }
}

/// The weight of the work's new lines from `first` on, which may say in other words what is gone.
fn weight_added(subject: &Subject, first: usize) -> f64 {
    let document = subject.document;
    let is_new = |&segment: &usize| subject.work.source_of(subject.at(segment)).is_none();
    let new = (first..document.len()).take_while(is_new);
    new.map(|segment| weight(document.text(segment))).sum()
}

fn prose_cut_short(subject: &Subject, source: &Document, notes: &mut Notes) {
    let document = subject.document;
    let (Some(last), Some(source_last)) = (last_written(document), last_written(source)) else {
        return;
    };
    let whole_weight = |document| texts(document).map(weight).sum::<f64>();
    let share = whole_weight(document) / whole_weight(source);
    // Work in no stated language may be a summary, which is right to be short.
    if subject.is_translation && subject.language.is_some() && share < SHORT_SHARE {
        let percent = share * 100.0;
        let says = format!("the work ends here, at about {percent:.0}% of its source's length");
        notes.add_simple(subject.at(last), Severity::High, &says);
    } else if breaks_off(document.text(last), source.text(source_last)) && share < 1.0 {
        notes.add_simple(subject.at(last), Severity::Medium, STOPS_MIDWAY);
    }
}

/// Only a table with its source's headings is meant to have its source's rows.
fn table_cut_short(subject: &Subject, source: &Document, notes: &mut Notes) {
    let document = subject.document;
    let ([sheet], [source_sheet]) = (&document.sections[..], &source.sections[..]) else {
        return;
    };
    let headings = document.rows(sheet).take(1).flatten();
    let source_headings = source.rows(source_sheet).take(1).flatten();
    let has_same_headings = headings
        .map(|cell| document.text(cell))
        .eq(source_headings.map(|cell| source.text(cell)));
    let rows = document.rows(sheet).count();
    let source_rows = source.rows(source_sheet).count();
    if (has_same_headings || subject.is_translation) && rows < source_rows {
        let says = format!("the table ends here, with {rows} of its source's {source_rows} rows");
        notes.add_simple(subject.at(document.len() - 1), Severity::High, &says);
    }
}
