//! What a person held to be wrong with some work, and whether a lens's answer agrees.

use std::collections::HashSet;

use crate::packet::{Finding, Place, Review, Severity};
use crate::work::{Position, Work};

/// What a person's decision says about one lens's concern.
pub enum Truth<'a> {
    Clean,
    Faulty {
        work: &'a Work,
        /// The segments at fault. It is empty if the person did not say where.
        segments: HashSet<Position>,
    },
}

impl Truth<'_> {
    /// A finding on other words than those at fault catches nothing, and a lens that could not tell is never right.
    pub fn bears_out(&self, answer: &Answer) -> bool {
        match self {
            Self::Clean => answer.findings.is_empty() && answer.doubt.is_none(),
            Self::Faulty { work, segments } => answer.findings.iter().any(|finding| {
                let found = finding.at.as_ref().and_then(|at| segments_at(at, work));
                segments.is_empty()
                    || found
                        .is_none_or(|found| found.iter().any(|segment| segments.contains(segment)))
            }),
        }
    }
}

/// The segments that a place covers. A source segment counts as its translation.
pub fn segments_at(at: &Place, work: &Work) -> Option<Vec<Position>> {
    let spot = work.place(at)?;
    let covered = (spot.first..=spot.last).map(|segment| Position {
        segment,
        ..spot.position()
    });
    Some(covered.map(|at| work.beside(at).unwrap_or(at)).collect())
}

/// What a lens said of one case. The default is the answer of a lens that is not there.
#[derive(Default)]
pub struct Answer {
    /// Only those that reach the bar.
    findings: Vec<Finding>,
    doubt: Option<String>,
}

impl Answer {
    pub fn in_review(review: &Review, lens: &str, bar: Severity) -> Self {
        let findings = review
            .findings
            .iter()
            .filter(|finding| finding.lens == lens && finding.reaches(bar));
        Self {
            findings: findings.cloned().collect(),
            doubt: review.errors.get(lens).cloned(),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.findings.extend(other.findings);
        if self.doubt.is_none() {
            self.doubt = other.doubt;
        }
    }

    /// Its first finding, or else why the lens could not tell.
    pub fn summary(&self) -> Option<String> {
        if let Some(finding) = self.findings.first() {
            return Some(finding.says.clone());
        }
        self.doubt
            .as_ref()
            .map(|why| format!("could not tell: {why}"))
    }
}
