//! What makes a person's verdict valid, the review that is built from it, and what follows.

use std::collections::HashSet;

use super::machine::Machine;
use super::reviews::folded;
use super::{Action, Next, Origin};
use crate::attest;
use crate::packet::{
    Decision, File, Finding, Me, Offer, Packet, Problem, ProblemCode, Review, Ruling, TaskKind,
    Verdict,
};
use crate::work::{self, Work};

fn refuse<T>(code: ProblemCode, detail: impl Into<String>) -> Result<T, Problem> {
    Err(Problem::new(code, detail))
}

impl Machine<'_> {
    pub fn take_verdict(&mut self, by: &Me, decision: &Decision) -> Result<Next, Problem> {
        let (kind, verdict) = (self.step().kind(), decision.verdict);
        let edited = self.check_decision(decision)?;
        if verdict == Verdict::Pass {
            if kind == TaskKind::Attest {
                self.attestation = self.checked_attestation(by, decision)?;
            } else if kind == TaskKind::Make {
                return self.take_persons_work(edited);
            }
        }

        let mut review = self.persons_review(by, decision);
        let said_something = review.note.is_some() || !review.findings.is_empty();
        if edited.is_some_and(|files| self.set_files(files)) {
            review.edits = decision.edits.clone();
            review.result_digest = Some(self.state.digest.clone());
        }
        let to_merge = folded(&review);
        let ruled_on: HashSet<_> = self.current().into_iter().collect();
        // A bare signature or checklist adds nothing to the reviews that it covers.
        let is_bare = !self.is_editable()
            && verdict == Verdict::Pass
            && !said_something
            && review.rulings.is_empty();
        let lists_dismissals = review.dismissed.is_some();
        let kept = (!is_bare).then(|| self.keep(review, self.step().name.clone(), Origin::Person));
        self.state.dismissals = kept.filter(|_| lists_dismissals).or(self.state.dismissals);
        // Offers stay pending until they are merged, so that the person can rule again if that fails.
        if to_merge == 0 {
            self.state.pending.retain(|index| !ruled_on.contains(index));
        }
        self.note(Some(verdict)).folded =
            (kind == TaskKind::Affirmative && verdict == Verdict::Pass).then_some(to_merge);
        if kind == TaskKind::Adversarial {
            let step = self.turn().step;
            self.state.passed = (verdict == Verdict::Pass).then(|| self.state.digest.clone());
            self.state.progress[step].passed = self.state.passed.clone();
        }

        Ok(match (verdict, kept) {
            (Verdict::Pass, Some(review)) if to_merge > 0 => self.ask(Action::Merge { review }),
            (Verdict::Pass, _) => self.finish_turn(),
            (Verdict::Flagged, _) => {
                self.state.pending.extend(kept);
                self.send_back(self.redo_maker().expect("sending back was allowed"))
            }
            (Verdict::Rejected, _) => self.stop(&format!("{} rejected it", by.name)),
        })
    }

    fn check_decision(&self, decision: &Decision) -> Result<Option<Vec<File>>, Problem> {
        let rules = crate::packet::DecisionRules {
            kind: self.step().kind(),
            digest: &self.state.digest,
            verdicts: &self.verdicts(),
            editable: self.is_editable(),
            checklist: &self.step().checklist,
            output: self.step().output.as_deref(),
            files: self.files(),
            reviews: self.stored.reviews,
            current: &self.current(),
        };
        let valid = rules.check(decision).map_err(|mut problem| {
            if problem.code == ProblemCode::VerdictNotAllowed
                && decision.verdict == Verdict::Flagged
                && self.redo_maker().is_err()
            {
                problem.detail.insert_str(0, "no redo can run, so ");
            }
            problem
        })?;
        if let Some(files) = &valid.edited_files {
            work::check_files(files)?;
        }
        Ok(valid.edited_files)
    }

    fn checked_attestation(&self, by: &Me, decision: &Decision) -> Result<Vec<File>, Problem> {
        let Some(attestation) = &decision.attestation else {
            return refuse(
                ProblemCode::AttestationMissing,
                "a pass at this step is a signature; send it as `attestation`",
            );
        };
        if by.key.is_none() && !by.embedded {
            let name = &by.name;
            return refuse(
                ProblemCode::NoKey,
                format!(
                    "{name} has no key here; an owner adds one with `signoff token key NAME FILE.pub`"
                ),
            );
        }
        let mut packet = Packet {
            files: self.files().to_vec(),
            ..self.packet()
        };
        packet.task.job = self.stored.job.into();
        packet.review_hashes = self
            .state
            .review_paths()
            .into_iter()
            .zip(self.stored.review_hashes.to_vec())
            .collect();
        attest::accept(
            attestation,
            &packet,
            &by.name,
            by.key.as_deref().filter(|_| !by.embedded),
        )
    }

    fn take_persons_work(&mut self, edited: Option<Vec<File>>) -> Result<Next, Problem> {
        let changed = edited.is_some_and(|files| self.set_files(files));
        Ok(self.made(changed, Vec::new()))
    }

    /// Their own findings and those that they did not dismiss, about the bytes from before their edits.
    fn persons_review(&mut self, by: &Me, decision: &Decision) -> Review {
        let amend = |finding: &Finding| {
            let mut finding = Finding {
                dismissed_earlier: false,
                ..finding.clone()
            };
            if let Some(place) = decision.moved.get(&finding.id) {
                (finding.at, finding.runners_up) = (Some(place.clone()), Vec::new());
            }
            finding
        };
        let mut own: Vec<_> = decision.findings.iter().map(amend).collect();
        self.number_findings(&mut own);
        for finding in own.iter_mut().filter(|finding| finding.lens.is_empty()) {
            finding.lens = self.role().into();
        }

        let current: Vec<_> = self
            .current()
            .into_iter()
            .map(|index| self.review(index))
            .collect();
        let is_dismissed = |finding: &&Finding| {
            decision
                .rulings
                .get(&finding.id)
                .map_or(finding.dismissed_earlier, |&ruling| {
                    ruling == Ruling::Dismissed
                })
        };
        let (dismissed, upheld): (Vec<_>, Vec<_>) = current
            .iter()
            .flat_map(|review| &review.findings)
            .partition(is_dismissed);
        let merges =
            decision.verdict == Verdict::Pass && self.step().kind() == TaskKind::Affirmative;
        let rule = |offer: &Offer| {
            let merged =
                Some(merges && decision.rulings.get(&offer.id) == Some(&Ruling::Confirmed));
            Offer {
                merged,
                ..offer.clone()
            }
        };
        let offers = current
            .iter()
            .flat_map(|review| &review.offers)
            .filter(|offer| offer.merged != Some(true));
        let mut review = Review {
            findings: upheld.into_iter().map(amend).chain(own).collect(),
            offers: offers.map(rule).collect(),
            // The person has looked where a lens could not, so no signal of theirs is null.
            lenses: current
                .iter()
                .flat_map(|review| &review.lenses)
                .chain(&self.step().lenses)
                .cloned()
                .collect(),
            verdict: Some(decision.verdict),
            by: Some(by.name.clone()),
            note: decision.note.clone().filter(|note| !note.trim().is_empty()),
            rulings: decision.rulings.clone(),
            ..Review::default()
        };
        self.stamp(&mut review);

        let goes_on = decision.verdict == Verdict::Flagged || self.state.plan.0.len() > 1;
        let lists_dismissals =
            goes_on && (!dismissed.is_empty() || self.state.dismissals.is_some());
        let needs_text =
            lists_dismissals || review.findings.iter().any(|finding| finding.at.is_some());
        let work = if needs_text {
            Work::read(self.files())
        } else {
            Work::default()
        };
        work::settle(
            &mut review,
            &work,
            self.bar(),
            &mut self.state.next_finding.clone(),
        );
        if lists_dismissals {
            self.list_dismissals(&mut review, &dismissed, &work);
        }
        review
    }
}
