//! Keeping reviews, and acting on those of the lenses.

use std::collections::{HashMap, HashSet};

use super::check::is_step_name;
use super::machine::Machine;
use super::state::Kept;
use super::{Exhausted, Next, Origin};
use crate::packet::{File, Finding, Review, ReviewKind, Severity, TaskKind, Verdict};

/// The step of a review that came with an order and names none that it may use.
const BROUGHT: &str = "order";

/// The first lens that could not tell, and its reason.
pub(super) fn doubt(review: &Review) -> Option<String> {
    let (lens, _) = review.signals.iter().find(|(_, signal)| signal.is_none())?;
    Some(
        review
            .errors
            .get(lens)
            .map_or(lens.clone(), |why| format!("{lens}: {why}")),
    )
}

pub(super) fn folded(review: &Review) -> usize {
    review
        .offers
        .iter()
        .filter(|offer| offer.merged == Some(true))
        .count()
}

impl Machine<'_> {
    pub fn review(&self, index: usize) -> &Review {
        self.stored
            .reviews
            .get(index)
            .unwrap_or_else(|| &self.reviews[index - self.stored.reviews.len()])
    }

    /// The bar of the review in hand. A stand-in with none of their own takes the one that flagged the work.
    pub fn bar(&self) -> Severity {
        let stood_in_for = self
            .turn()
            .stands_in_for
            .and_then(|review| self.service.steps[review].bar);
        self.step().bar.or(stood_in_for).unwrap_or_default()
    }

    /// The pending reviews that the step in hand is to judge or answer.
    pub fn current(&self) -> Vec<usize> {
        let (step, turn) = (self.step(), self.turn());
        let stood_in_for = turn
            .stands_in_for
            .map(|review| &self.service.steps[review].name);
        let concerns = |&index: &usize| {
            let kept = &self.state.reviews[index];
            turn.redo
                || Some(&kept.name) == stood_in_for
                || (kept.kind == ReviewKind::Affirmative) == (step.kind() == TaskKind::Affirmative)
        };
        self.state
            .pending
            .iter()
            .copied()
            .filter(concerns)
            .collect()
    }

    pub fn number_findings(&mut self, findings: &mut [Finding]) {
        for finding in findings {
            finding.id = format!("f{}", self.state.next_finding).into();
            self.state.next_finding += 1;
        }
    }

    /// Adds a review that is in its final form, but for the ids of new offers. Gives its index.
    pub fn keep(&mut self, mut review: Review, name: String, origin: Origin) -> usize {
        for offer in review
            .offers
            .iter_mut()
            .filter(|_| origin != Origin::Person)
        {
            offer.id = format!("o{}", self.state.next_offer).into();
            self.state.next_offer += 1;
        }
        self.state.reviews.push(Kept {
            name,
            round: review.round,
            origin,
            kind: review.kind,
        });
        self.reviews.push(review);
        self.state.reviews.len() - 1
    }

    /// Says which job, step, round and bytes one of our own reviews is about.
    pub fn stamp(&self, review: &mut Review) {
        let maker = self.turn().maker(self.service);
        review.step = self.step().name.clone();
        review.of = maker
            .map(|maker| self.service.steps[maker].name.clone())
            .unwrap_or_default();
        review.kind = self.step().review.unwrap_or_default();
        review.round = self.round();
        review.digest = Some(self.state.digest.clone());
        review.job = Some(self.stored.job.into());
    }

    /// Reviews that came with the work can flag it. They cannot pose as a step's.
    pub fn keep_brought(&mut self, mut reviews: Vec<Review>, round: u32) {
        if reviews.is_empty() {
            return;
        }
        self.carry_dismissals(&mut reviews, self.service.bar());

        let path = |name: &str, round| (name.to_lowercase(), round);
        let mut taken: HashSet<_> = self
            .state
            .reviews
            .iter()
            .map(|kept| path(&kept.name, kept.round))
            .collect();
        let mut suffixes = HashMap::new();
        let is_a_step = |name: &str| {
            self.service
                .steps
                .iter()
                .any(|step| path(&step.name, 0) == path(name, 0))
        };
        for mut review in reviews {
            if review.step.is_empty() || is_a_step(&review.step) {
                review.step = BROUGHT.into();
            }
            review.round = review.round.max(round);
            review.digest = Some(self.state.digest.clone());
            review
                .offers
                .iter_mut()
                .for_each(|offer| offer.merged = None);
            if !review.offers.is_empty() && review.findings.is_empty() {
                review.kind = ReviewKind::Affirmative;
            } else if !review.findings.is_empty() {
                review.kind = ReviewKind::Adversarial;
            }
            let stem = if is_step_name(&review.step) {
                review.step.as_str()
            } else {
                BROUGHT
            };
            let mut name = stem.to_owned();
            while is_a_step(&name) || !taken.insert(path(&name, review.round)) {
                let suffix = suffixes.entry(stem.to_owned()).or_insert(1);
                *suffix += 1;
                name = format!("{stem}-{suffix}");
            }
            let index = self.keep(review, name, Origin::Order);
            self.state.pending.push(index);
        }
    }

    /// A new round of the lenses takes the place of their last, and of what a person said about that.
    fn keep_from_lenses(&mut self, mut review: Review, name: String, is_pending: bool) {
        self.stamp(&mut review);
        self.number_findings(&mut review.findings);
        let kept = &self.state.reviews;
        self.state
            .pending
            .retain(|&index| kept[index].name != name && kept[index].origin != Origin::Person);
        let index = self.keep(review, name, Origin::Lenses);
        self.state.pending.extend(is_pending.then_some(index));
    }

    /// A review in which no lens could tell.
    pub fn failed_review(&self, why: &str) -> Review {
        let lenses = if self.step().builtin {
            vec!["built-in".into()]
        } else {
            self.step().lens_names()
        };
        let signals = lenses.iter().map(|lens| (lens.clone(), None)).collect();
        let errors = lenses
            .iter()
            .map(|lens| (lens.clone(), why.into()))
            .collect();
        Review {
            lenses,
            signals,
            errors,
            ..Review::default()
        }
    }

    /// Acts on an automatic adversarial review, together with those that came with the work.
    pub fn judge(&mut self, mut review: Review) -> Next {
        if review.signals.is_empty() {
            review = Review {
                findings: review.findings,
                ..self.failed_review("no lens suits these files")
            };
        }
        let bar = self.bar();
        self.carry_dismissals(std::slice::from_mut(&mut review), bar);
        let brought = self
            .current()
            .into_iter()
            .filter(|&index| self.state.origin(index) == Origin::Order);
        let judged: Vec<_> = brought
            .map(|index| self.review(index))
            .chain([&review])
            .collect();
        let doubt = judged.iter().find_map(|review| doubt(review));
        let flagging = || {
            judged
                .iter()
                .flat_map(|review| &review.findings)
                .filter(|finding| finding.reaches(bar))
        };
        let objects = |review: &&Review| {
            review.findings.is_empty()
                && review
                    .verdict
                    .is_some_and(|verdict| verdict != Verdict::Pass)
        };
        let passes = doubt.is_none() && flagging().next().is_none() && !judged.iter().any(objects);
        let unplaced =
            flagging().any(|finding| finding.probability.is_some() && finding.at.is_none());

        let verdict = if passes {
            Verdict::Pass
        } else {
            Verdict::Flagged
        };
        review.verdict = Some(verdict);
        self.keep_from_lenses(review, self.step().name.clone(), true);
        self.note(Some(verdict));
        self.state.passed = passes.then(|| self.state.digest.clone());

        let has_person = matches!(
            self.service.exhausted(self.turn().step),
            Exhausted::Person(_)
        );
        match self.redo_maker() {
            _ if passes
                && self
                    .step()
                    .audit
                    .is_some_and(|share| self.stored.dice < share) =>
            {
                self.exhaust("it was picked for an audit", None)
            }
            _ if passes => self.finish_turn(),
            _ if doubt.is_some() => self.exhaust("a lens could not tell", doubt),
            _ if unplaced && has_person => {
                self.exhaust("a lens saw a problem that it could not place", None)
            }
            Ok(maker) => self.send_back(maker),
            Err(why) => self.exhaust(why, None),
        }
    }

    pub fn take_affirmed(&mut self, review: Review, merged: Vec<File>) -> Result<Next, String> {
        let files = if merged.is_empty() {
            None
        } else {
            Some(self.with_files(merged).map_err(|problem| problem.detail)?)
        };
        Ok(self.judge_affirmed(review, files))
    }

    pub fn judge_affirmed(&mut self, mut review: Review, files: Option<Vec<File>>) -> Next {
        let (doubt, folded) = (doubt(&review), folded(&review));
        let verdict = if doubt.is_none() {
            Verdict::Pass
        } else {
            Verdict::Flagged
        };
        review.verdict = Some(verdict);
        self.keep_from_lenses(review, self.step().name.clone(), doubt.is_some());
        self.note(Some(verdict)).folded = Some(folded);
        if files.is_some_and(|files| self.set_files(files)) {
            let kept = self.reviews.last_mut().expect("it was just kept");
            kept.result_digest = Some(self.state.digest.clone());
        }
        if doubt.is_some() {
            self.exhaust("a lens could not tell", doubt)
        } else {
            self.finish_turn()
        }
    }

    pub fn take_offers(&mut self, mut review: Review) -> Next {
        review.verdict = None;
        self.keep_from_lenses(review, format!("{}.offers", self.step().name), true);
        self.open_task()
    }
}
