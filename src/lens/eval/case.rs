//! One decided piece of work: what a person held to be wrong with it, and what the lenses had said.

use std::collections::HashSet;

use super::truth::{Answer, Truth, segments_at};
use crate::packet::{Decision, Finding, Packet, Reopened, Review, Ruling, TaskKind, Verdict};
use crate::work::{Position, Work};

pub struct Case {
    pub packet: Packet,
    decision: Decision,
}

impl Case {
    /// Gives `None` for what is no evidence about lenses: a signature, a checklist, or a sandbox job.
    pub fn new(reopened: Reopened) -> Option<Self> {
        let Reopened {
            packet, decision, ..
        } = reopened;
        if packet.task.kind != TaskKind::Adversarial
            || packet.reviews.iter().any(|review| review.simulated)
        {
            return None;
        }
        Some(Self { packet, decision })
    }

    /// The lenses' reviews of the very bytes that were decided, oldest first.
    pub(super) fn reviews(&self) -> impl DoubleEndedIterator<Item = &Review> {
        self.packet.reviews.iter().filter(|review| {
            let is_by_lenses = review.by.is_none() && !review.versions.is_empty();
            is_by_lenses && review.digest.as_ref() == Some(&self.packet.digest)
        })
    }

    fn last_review_by(&self, lens: &str) -> Option<&Review> {
        self.reviews()
            .rfind(|review| review.versions.contains_key(lens))
    }

    /// The version of `lens` that looked at this work, if it did.
    pub(super) fn version(&self, lens: &str) -> Option<&str> {
        Some(&self.last_review_by(lens)?.versions[lens])
    }

    /// What `lens` said at the time.
    pub(super) fn recorded(&self, lens: &str) -> Answer {
        let Some(review) = self.last_review_by(lens) else {
            return Answer::default();
        };
        let passed = review.signals.get(lens) == Some(&Some(false));
        if passed {
            return Answer::default();
        }
        // Its own step's bar may have been lower than the person's, so its worst finding always counts.
        let findings = review
            .findings
            .iter()
            .filter(|finding| finding.lens == lens);
        let worst = findings.map(|finding| finding.severity).max();
        let bar = worst.map_or(self.packet.bar, |worst| worst.min(self.packet.bar));
        Answer::in_review(review, lens, bar)
    }

    /// Gives `None` where the decision says nothing about these lenses, as when the work fell for
    /// another lens's reasons.
    pub(super) fn truth<'a>(&self, lenses: &[String], work: &'a Work) -> Option<Truth<'a>> {
        let theirs = || {
            self.shown_findings()
                .filter(|finding| lenses.contains(&finding.lens))
        };
        // The person did not rule on a finding that an earlier round had dismissed.
        if theirs().any(|finding| finding.dismissed_earlier) {
            return None;
        }
        let standing = self.standing_findings();
        // A finding under no lens of ours, such as a person's own, could have been any lens's to catch.
        let was_theirs_to_catch = |finding: &&Finding| {
            lenses.contains(&finding.lens) || self.version(&finding.lens).is_none()
        };
        let faults: Vec<_> = standing
            .iter()
            .copied()
            .filter(was_theirs_to_catch)
            .collect();
        if !faults.is_empty() {
            let segments = self.segments_of(&faults, work).unwrap_or_default();
            return Some(Truth::Faulty { work, segments });
        }
        if theirs()
            .any(|finding| self.decision.rulings.get(&finding.id) == Some(&Ruling::Dismissed))
        {
            return Some(Truth::Clean);
        }
        if !standing.is_empty() {
            return None;
        }
        if self.decision.verdict != Verdict::Pass {
            return Some(Truth::Faulty {
                work,
                segments: HashSet::new(),
            });
        }
        // An edit shows that something was wrong, but not whose concern it was.
        self.decision.edits.is_empty().then_some(Truth::Clean)
    }

    fn shown_findings(&self) -> impl Iterator<Item = &Finding> {
        self.packet
            .current_reviews()
            .flat_map(|review| &review.findings)
    }

    /// The findings at or over the bar that the person upheld or wrote.
    fn standing_findings(&self) -> Vec<&Finding> {
        let is_upheld = |finding: &&Finding| match self.decision.rulings.get(&finding.id) {
            Some(Ruling::Confirmed) => true,
            Some(Ruling::Dismissed) => false,
            None => self.decision.verdict != Verdict::Pass,
        };
        let upheld = self.shown_findings().filter(is_upheld);
        upheld
            .chain(&self.decision.findings)
            .filter(|finding| finding.reaches(self.packet.bar))
            .collect()
    }

    /// Where the findings are, after any moves by the person. Gives `None` if one of them is nowhere.
    fn segments_of(&self, findings: &[&Finding], work: &Work) -> Option<HashSet<Position>> {
        let mut segments = HashSet::new();
        for finding in findings {
            let at = self
                .decision
                .moved
                .get(&finding.id)
                .or(finding.at.as_ref())?;
            segments.extend(segments_at(at, work)?);
        }
        Some(segments)
    }
}
