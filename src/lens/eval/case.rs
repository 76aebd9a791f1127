//! One decided piece of work: what a person held to be wrong with it, and what the lenses had said.

use std::collections::HashSet;

use crate::packet::{
    Decision, Finding, Packet, Reopened, Review, Ruling, Severity, TaskKind, Verdict,
};
use crate::work::{Position, Work};

pub struct Case {
    pub packet: Packet,
    decision: Decision,
}

/// What a person's decision says of one lens's concern.
pub(super) enum Truth<'a> {
    Clean,
    /// The segments at fault; none if the person did not say where.
    Faulty(HashSet<Position>, &'a Work),
}

/// One lens's answer. By default, that of a lens that is not there.
#[derive(Default)]
pub(super) struct Said {
    /// Those that reach the bar.
    pub findings: Vec<Finding>,
    pub doubt: Option<String>,
}

impl Case {
    /// None for what is no evidence about lenses: a signature, a checklist, or a sandbox job.
    pub fn new(
        Reopened {
            packet, decision, ..
        }: Reopened,
    ) -> Option<Self> {
        let real = packet.task.kind == TaskKind::Adversarial
            && !packet.reviews.iter().any(|review| review.simulated);
        real.then_some(Self { packet, decision })
    }

    /// The lenses' reviews of the very bytes that were decided, oldest first.
    pub(super) fn reviews(&self) -> impl DoubleEndedIterator<Item = &Review> {
        let of_these_bytes = |review: &&Review| review.digest.as_ref() == Some(&self.packet.digest);
        self.packet
            .reviews
            .iter()
            .filter(|review| review.by.is_none() && !review.versions.is_empty())
            .filter(of_these_bytes)
    }

    fn review_by(&self, lens: &str) -> Option<&Review> {
        self.reviews()
            .rfind(|review| review.versions.contains_key(lens))
    }

    pub(super) fn version(&self, lens: &str) -> Option<&str> {
        self.review_by(lens)
            .map(|review| review.versions[lens].as_str())
    }

    pub(super) fn recorded(&self, lens: &str) -> Said {
        let flagged = |review: &&Review| review.signals.get(lens) != Some(&Some(false));
        let Some(review) = self.review_by(lens).filter(flagged) else {
            return Said::default();
        };
        // Its own step's bar may have been lower than the person's.
        let worst = review
            .findings
            .iter()
            .filter(|finding| finding.lens == lens)
            .map(|finding| finding.severity)
            .max();
        Said::of(
            review,
            lens,
            worst.map_or(self.packet.bar, |worst| worst.min(self.packet.bar)),
        )
    }

    /// None where the decision says nothing about these lenses, as when the work fell for another lens's reasons.
    pub(super) fn truth<'a>(&self, lenses: &[String], work: &'a Work) -> Option<Truth<'a>> {
        let Decision {
            rulings,
            verdict,
            findings: own,
            edits,
            ..
        } = &self.decision;
        let shown = || {
            self.packet
                .current_reviews()
                .flat_map(|review| &review.findings)
        };
        if shown().any(|finding| lenses.contains(&finding.lens) && finding.dismissed_earlier) {
            return None;
        }
        let stands = |finding: &&Finding| match rulings.get(&finding.id) {
            Some(&ruling) => ruling == Ruling::Confirmed,
            None => *verdict != Verdict::Pass,
        };
        let standing: Vec<_> = shown()
            .filter(stands)
            .chain(own)
            .filter(|finding| finding.reaches(self.packet.bar))
            .collect();
        // A person's finding under no lens of ours could have been any lens's to catch.
        let is_for_lens = |finding: &&&Finding| {
            lenses.contains(&finding.lens) || self.version(&finding.lens).is_none()
        };
        let faults: Vec<_> = standing.iter().filter(is_for_lens).collect();
        let dismissed = shown().any(|finding| {
            lenses.contains(&finding.lens) && rulings.get(&finding.id) == Some(&Ruling::Dismissed)
        });
        let accepted = *verdict == Verdict::Pass && edits.is_empty();
        if !faults.is_empty() {
            let place = |finding: &&&Finding| {
                segments(
                    self.decision
                        .moved
                        .get(&finding.id)
                        .or(finding.at.as_ref())?,
                    work,
                )
            };
            let places: Option<Vec<_>> = faults.iter().map(place).collect();
            Some(Truth::Faulty(
                places.into_iter().flatten().flatten().collect(),
                work,
            ))
        } else if dismissed || accepted && standing.is_empty() {
            Some(Truth::Clean)
        } else {
            (standing.is_empty() && *verdict != Verdict::Pass)
                .then(|| Truth::Faulty(HashSet::new(), work))
        }
    }
}

/// A source segment and its translation are one place.
fn segments(at: &crate::packet::Place, work: &Work) -> Option<Vec<Position>> {
    let spot = work.place(at)?;
    let all = (spot.first..=spot.last).map(|segment| Position {
        segment,
        ..spot.position()
    });
    Some(all.map(|at| work.beside(at).unwrap_or(at)).collect())
}

impl Said {
    pub fn of(review: &Review, lens: &str, bar: Severity) -> Self {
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
        self.doubt = self.doubt.take().or(other.doubt);
    }
}

impl Truth<'_> {
    /// A finding on other words than those at fault catches nothing, and a lens that could not tell is never right.
    pub fn bears_out(&self, said: &Said) -> bool {
        match self {
            Self::Clean => said.findings.is_empty() && said.doubt.is_none(),
            Self::Faulty(faults, work) => said.findings.iter().any(|finding| {
                let at = finding.at.as_ref().and_then(|at| segments(at, work));
                faults.is_empty()
                    || at.is_none_or(|at| at.iter().any(|segment| faults.contains(segment)))
            }),
        }
    }
}
