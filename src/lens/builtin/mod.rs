//! The lenses that need no key and no network, and give exact places.

mod hidden;
mod length;
mod placeholders;
mod terms;
mod tie_out;

use std::ops::Range;

use super::review::Looked;
use crate::flow::LensDef;
use crate::packet::{FileRole, Finding, Severity};
use crate::work::{Document, Kind, Layout, Position, Spot, Work, extension};

/// For each lens and severity, so that all five stay under an order's limit and slight findings crowd out no grave one.
const LISTED: usize = 3_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    Placeholders,
    Length,
    Terms,
    TieOut,
    Hidden,
}

impl BuiltIn {
    pub const ALL: [Self; 5] = [
        Self::Placeholders,
        Self::Length,
        Self::Terms,
        Self::TieOut,
        Self::Hidden,
    ];

    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "numeric tie-out" {
            "tie-out"
        } else {
            name
        };
        Self::ALL.into_iter().find(|lens| lens.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Placeholders => "placeholders",
            Self::Length => "length",
            Self::Terms => "terms",
            Self::TieOut => "tie-out",
            Self::Hidden => "hidden",
        }
    }

    /// Raise it when a lens's rules change, so that its statistics start afresh.
    pub fn revision(self) -> u32 {
        1
    }

    /// Whether the work gives it something to check.
    pub fn suits(self, work: &Work) -> bool {
        match self {
            Self::Placeholders | Self::Length => has_paired_strings(work),
            Self::Terms => terms::suits(work),
            Self::TieOut => tie_out::suits(work),
            Self::Hidden => documents(work).next().is_some(),
        }
    }

    pub fn look(self, work: &Work, def: &LensDef) -> Looked {
        let mut report = Report {
            work,
            looked: Looked::default(),
            counts: [0; 3],
        };
        // Its strings or cells were never read, and a file that no program can load must not pass for that reason.
        for (_, document) in documents(work) {
            document
                .malformed
                .iter()
                .for_each(|why| report.doubt(format!("{} {why}", document.name)));
        }
        match self {
            Self::Placeholders => placeholders::look(work, &mut report),
            Self::Length => length::look(work, def, &mut report),
            Self::Terms => terms::look(work, &mut report),
            Self::TieOut => tie_out::look(work, &mut report),
            Self::Hidden => hidden::look(work, &mut report),
        }
        for (severity, count) in Severity::ALL
            .into_iter()
            .zip(report.counts)
            .filter(|&(_, count)| count > LISTED)
        {
            report.looked.cut.push(format!(
                "{} more {} findings are not listed",
                count - LISTED,
                severity.name()
            ));
        }
        report.looked
    }
}

/// A finding within one segment.
struct Fault {
    /// Bytes of the segment's text; none for all of it.
    words: Option<Range<usize>>,
    severity: Severity,
    says: String,
    suggest: Option<String>,
}

impl Fault {
    fn new(severity: Severity, says: String) -> Self {
        Self {
            words: None,
            severity,
            says,
            suggest: None,
        }
    }

    fn on(self, words: Range<usize>) -> Self {
        Self {
            words: Some(words),
            ..self
        }
    }

    fn suggesting(self, suggest: Option<String>) -> Self {
        Self { suggest, ..self }
    }
}

struct Report<'a> {
    work: &'a Work,
    looked: Looked,
    /// By severity.
    counts: [usize; 3],
}

impl Report<'_> {
    fn add(&mut self, at: Position, fault: Fault) {
        self.counts[fault.severity as usize] += 1;
        if self.counts[fault.severity as usize] > LISTED {
            return;
        }
        let Range { start, end } = fault.words.clone().unwrap_or(0..self.work.text(at).len());
        let place = self.work.describe(Spot {
            document: at.document,
            first: at.segment,
            start,
            last: at.segment,
            end,
        });
        let Fault {
            severity,
            says,
            suggest,
            ..
        } = fault;
        self.looked.findings.push(Finding {
            severity,
            says,
            suggest,
            at: Some(place),
            ..Finding::default()
        });
    }

    fn doubt(&mut self, why: impl Into<String>) {
        self.looked.doubt.get_or_insert_with(|| why.into());
    }

    /// Doubts a document that should have been compared with a source, and could not be.
    fn doubt_unpaired(&mut self) {
        let work = self.work;
        if documents(work).all(|(_, document)| !document.paired && document.source.is_none()) {
            return self.doubt("the work has no source to compare with; name one with --source");
        }
        let any_paired = documents(work).any(|(_, document)| document.lines_up());
        for (_, document) in documents(work).filter(|(_, document)| !document.lines_up()) {
            match document.source.map(|source| &work.documents[source]) {
                Some(source)
                    if !any_paired || extension(&source.name) == extension(&document.name) =>
                {
                    self.doubt(format!(
                        "{} does not pair with its source, {}",
                        document.name, source.name
                    ));
                }
                None if document.layout == Layout::Strings => {
                    self.doubt(format!("{} has no source to compare with", document.name));
                }
                _ => {}
            }
        }
    }
}

fn has_paired_strings(work: &Work) -> bool {
    documents(work).any(|(_, document)| document.paired && document.layout == Layout::Strings)
}

/// The documents that are work, with their indexes.
fn documents(work: &Work) -> impl Iterator<Item = (usize, &Document)> {
    work.documents
        .iter()
        .enumerate()
        .filter(|(_, document)| document.role == FileRole::Work)
}

/// The segments of one document that have been written, each with its text and its source's.
fn pairs(work: &Work, document: usize) -> impl Iterator<Item = (Position, &str, &str)> {
    let segments = work.documents[document].segments.iter().enumerate();
    segments
        .filter(|(_, segment)| segment.kind != Kind::Meta)
        .filter_map(move |(segment, _)| {
            let at = Position { document, segment };
            let (text, source) = (work.text(at), work.source_text(at)?);
            (!text.trim().is_empty() && !source.is_empty()).then_some((at, text, source))
        })
}
