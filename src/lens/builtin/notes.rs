//! What a built-in lens writes down as it goes, and how that becomes its report.

use std::ops::Range;

use super::select::work_documents;
use crate::lens::report::{NO_SOURCE, Report};
use crate::packet::{Finding, Severity};
use crate::work::{Layout, Position, Spot, Work, extension};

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
        if *count > MOST_LISTED {
            return;
        }
        let words = fault.words.unwrap_or(0..self.work.text(at).len());
        let place = self.work.describe(Spot {
            document: at.document,
            first: at.segment,
            start: words.start,
            last: at.segment,
            end: words.end,
        });
        self.report.findings.push(Finding {
            severity: fault.severity,
            says: fault.says,
            suggest: fault.suggest,
            at: Some(place),
            ..Finding::default()
        });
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

    /// Doubts the work if a document should have been compared with a source, and could not be.
    pub fn doubt_unpaired(&mut self) {
        let work = self.work;
        let documents = || work_documents(work).map(|(_, document)| document);
        if documents().all(|document| !document.paired && document.source.is_none()) {
            self.doubt(NO_SOURCE);
            return;
        }
        let any_lines_up = documents().any(|document| document.lines_up());
        for document in documents().filter(|document| !document.lines_up()) {
            if let Some(source) = document.source {
                let source = &work.documents[source];
                // Beside a translation, a file of another type is likely a note on it.
                if !any_lines_up || extension(&source.name) == extension(&document.name) {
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
