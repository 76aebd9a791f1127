//! What a built-in lens writes down as it goes, and how that becomes its report.

use std::ops::Range;

use super::select::{has_source, source_of, why_unread, work_documents};
use crate::lens::report::{NO_SOURCE, Report};
use crate::packet::{Covers, Finding, Severity, Shortfall};
use crate::work::{Document, Layout, Position, Spot, Work, extension};

/// How many findings of one severity a lens lists. All the lenses together then stay under an
/// order's limit, and slight findings cannot crowd out a grave one.
const MOST_LISTED: usize = 3_000;

/// Something wrong within one segment.
#[derive(Debug)]
pub struct Fault {
    /// Bytes of the segment's text. `None` means all of it.
    pub words: Option<Range<usize>>,
    pub severity: Severity,
    pub says: String,
    pub suggest: Option<String>,
}

impl Fault {
    pub fn new(severity: Severity, says: String) -> Self {
        Self {
            words: None,
            severity,
            says,
            suggest: None,
        }
    }

    pub fn on(self, words: Range<usize>) -> Self {
        Self {
            words: Some(words),
            ..self
        }
    }

    pub fn suggesting(self, suggest: Option<String>) -> Self {
        Self { suggest, ..self }
    }
}

/// One lens's report in the making.
pub struct Notes<'a> {
    work: &'a Work,
    report: Report,
    /// How many faults there have been of each severity, listed or not.
    counts: [usize; Severity::ALL.len()],
}

impl<'a> Notes<'a> {
    pub fn new(work: &'a Work) -> Self {
        Self {
            work,
            report: Report::default(),
            counts: Default::default(),
        }
    }

    pub fn add(&mut self, at: Position, fault: Fault) {
        let count = &mut self.counts[fault.severity as usize];
        *count += 1;
        if *count <= MOST_LISTED {
            let finding = self.finding(at, fault);
            self.report.findings.push(finding);
        }
    }

    fn finding(&self, at: Position, fault: Fault) -> Finding {
        let words = fault.words.unwrap_or(0..self.work.text(at).len());
        let place = self.work.describe(Spot {
            document: at.document,
            first: at.segment,
            start: words.start,
            last: at.segment,
            end: words.end,
        });
        Finding {
            severity: fault.severity,
            says: fault.says,
            suggest: fault.suggest,
            at: Some(place),
            ..Finding::default()
        }
    }

    /// Faults all of a segment.
    pub fn add_simple(&mut self, at: Position, severity: Severity, says: &str) {
        self.add(at, Fault::new(severity, says.into()));
    }

    /// Adds one finding for many segments of a document. `what_they_are` follows their count.
    pub fn add_many(
        &mut self,
        document: usize,
        covers: Covers,
        severity: Severity,
        what_they_are: &str,
    ) {
        let segments = match self.work.documents[document].layout {
            Layout::Strings => "strings",
            Layout::Grid => "cells",
            Layout::Prose | Layout::Code | Layout::Diff => "lines",
        };
        let says = format!("{} {segments} {what_they_are}", covers.count);
        let segment = covers.runs().next().map_or(0, |run| run.start);
        let on_first = self.finding(Position { document, segment }, Fault::new(severity, says));
        self.report.findings.push(Finding {
            covers: Some(covers),
            ..on_first
        });
    }

    /// Records how many of a table's strings are missing, if any are.
    pub fn fall_short(&mut self, document: &Document, missing: usize, of: usize) {
        if missing > 0 {
            let file = document.name.clone();
            self.report.missing.push(Shortfall { file, missing, of });
        }
    }

    pub fn add_all(&mut self, at: Position, faults: Vec<Fault>) {
        for fault in faults {
            self.add(at, fault);
        }
    }

    /// Says why the lens cannot vouch for all of the work. The first reason is the one that is kept.
    pub fn doubt(&mut self, why: impl Into<String>) {
        if self.report.doubt.is_none() {
            self.report.doubt = Some(why.into());
        }
    }

    /// Doubts the work if a source that it names could not be read, or only in part.
    pub fn doubt_unread_sources(&mut self) {
        let work = self.work;
        for source in work_documents(work).filter_map(|(_, document)| source_of(work, document)) {
            if let Some(why) = why_unread(source) {
                self.doubt(format!("the source {why}"));
            } else if let Some(part) = source.not_shown.first() {
                self.doubt(format!(
                    "it could not see all of the source {}: {part}",
                    source.name
                ));
            }
        }
    }

    /// Doubts the work if a document should have been compared with all of a source, and could not be.
    pub fn doubt_unpaired(&mut self) {
        self.doubt_unless_paired(Document::lines_up);
    }

    /// `doubt_unpaired`, for a lens with its own idea of what pairs well enough.
    pub fn doubt_unless_paired(&mut self, is_paired: fn(&Document) -> bool) {
        let work = self.work;
        let documents = || work_documents(work).map(|(_, document)| document);
        if !documents().any(has_source) {
            self.doubt(NO_SOURCE);
            return;
        }
        self.doubt_unread_sources();
        let any_is_paired = documents().any(is_paired);
        for document in documents().filter(|document| !is_paired(document)) {
            if let Some(source) = source_of(work, document) {
                // Beside a translation, a file of another type is likely a note on it.
                if !any_is_paired || extension(&source.name) == extension(&document.name) {
                    self.doubt(format!(
                        "{} does not pair with its source, {}",
                        document.name, source.name
                    ));
                }
            } else if document.layout == Layout::Strings {
                self.doubt(format!("{} has no source to compare with", document.name));
            }
        }
    }

    pub fn into_report(mut self) -> Report {
        for (severity, count) in Severity::ALL.into_iter().zip(self.counts) {
            if count > MOST_LISTED {
                let unlisted = count - MOST_LISTED;
                self.report.cut.push(format!(
                    "{unlisted} more {} findings are not listed",
                    severity.name()
                ));
            }
        }
        self.report
    }
}
