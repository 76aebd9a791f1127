//! A job while one input changes it: what is stored, with what has changed so far over that.
//!
//! This answers questions and keeps the books. It never decides what happens next.

use std::collections::{BTreeSet, HashSet};

use super::dismissals::Dismissals;
use super::files::overlay;
use crate::flow::change::{Change, Next, Stored};
use crate::flow::plan::Turn;
use crate::flow::service::Service;
use crate::flow::state::{Origin, PastTurn, ReviewLabel, State, StepProgress};
use crate::flow::step::{Actor, Step};
use crate::packet::{
    Digest, File, Problem, Review, ReviewKind, Severity, TaskKind, Verdict, digest,
};
use crate::work;

pub struct ChangingJob<'a> {
    pub service: &'a Service,
    pub stored: Stored<'a>,
    pub state: State,
    /// All of the files, once they have been replaced.
    pub new_files: Option<Vec<File>>,
    /// The reviews that go after the stored ones.
    pub new_reviews: Vec<Review>,
    /// The files of an attestation that was accepted.
    pub attestation: Vec<File>,
    /// A redo has come back.
    pub new_round: bool,
}

/// Why the work cannot be sent back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRedo {
    /// No step made the work, or this step may never send it back.
    NotAllowed,
    RoundsRanOut,
    BudgetRanOut,
}

impl NoRedo {
    /// Why flagged work goes no further, to follow "here because".
    pub fn why(self) -> &'static str {
        match self {
            Self::NotAllowed => "the work was flagged",
            Self::RoundsRanOut => "the rounds ran out",
            Self::BudgetRanOut => "the budget ran out",
        }
    }
}

impl<'a> ChangingJob<'a> {
    pub fn new(service: &'a Service, state: State, stored: Stored<'a>) -> Self {
        Self {
            service,
            stored,
            state,
            new_files: None,
            new_reviews: Vec::new(),
            attestation: Vec::new(),
            new_round: false,
        }
    }

    pub fn into_change(self, next: Next) -> Change {
        Change {
            state: self.state,
            files: self.new_files,
            new_round: self.new_round,
            reviews: self.new_reviews,
            attestation: self.attestation,
            next,
        }
    }

    /// The turn in hand.
    pub fn turn(&self) -> &Turn {
        let turn = self.state.plan.now();
        turn.expect("a job that has not ended has a turn")
    }

    /// The step of the turn in hand.
    pub fn step(&self) -> &'a Step {
        &self.service.steps[self.turn().step]
    }

    pub fn progress(&self) -> &StepProgress {
        &self.state.progress[self.turn().step]
    }

    pub fn progress_mut(&mut self) -> &mut StepProgress {
        let step = self.turn().step;
        &mut self.state.progress[step]
    }

    /// How many turns of the step in hand are on the record.
    pub fn round(&self) -> u32 {
        self.progress().runs
    }

    /// The automatic review whose place the person in hand takes.
    fn stood_in_for(&self) -> Option<&'a Step> {
        Some(&self.service.steps[self.turn().stands_in_for?])
    }

    /// The bar of the review in hand. A stand-in who has none takes that of the automatic review.
    pub fn bar(&self) -> Severity {
        let inherited = self.stood_in_for().and_then(|review| review.bar);
        self.step().bar.or(inherited).unwrap_or_default()
    }

    /// The step that would redo the work, if the turn in hand sent it back.
    pub fn redo_maker(&self) -> Result<usize, NoRedo> {
        let maker = self.turn().maker(self.service).ok_or(NoRedo::NotAllowed)?;
        match self.step().redo_limit() {
            Some(0) => return Err(NoRedo::NotAllowed),
            Some(limit) if self.progress().redos >= limit => return Err(NoRedo::RoundsRanOut),
            Some(_) | None => {}
        }
        if self.service.steps[maker].actor() == Actor::Ai && self.is_out_of_budget() {
            return Err(NoRedo::BudgetRanOut);
        }
        Ok(maker)
    }

    fn is_out_of_budget(&self) -> bool {
        let is_spent = |budget| self.stored.spent_usd >= budget;
        self.state.out_of_budget || self.service.budget.is_some_and(is_spent)
    }

    /// Puts the turn in hand on the record. It stays in the plan.
    pub fn record_turn(&mut self, verdict: Option<Verdict>) -> &mut PastTurn {
        self.progress_mut().runs += 1;
        if verdict == Some(Verdict::Pass) {
            self.state.changed_since_pass = Some(BTreeSet::new());
        }
        let turn = PastTurn {
            step: self.turn().step,
            redo: self.turn().redo,
            verdict,
            handed_to: self.state.handed_to.take(),
            ..PastTurn::default()
        };
        self.state.past.push_mut(turn)
    }

    /// The digest that an adversarial `verdict` vouches for. Only a pass vouches for one.
    pub fn passed_by(&self, verdict: Verdict) -> Option<Digest> {
        (verdict == Verdict::Pass).then(|| self.state.digest.clone())
    }

    pub fn files(&self) -> &[File] {
        self.new_files.as_deref().unwrap_or(self.stored.files)
    }

    /// Replaces all of the files, and says whether that changed their digest.
    pub fn set_files(&mut self, files: Vec<File>) -> bool {
        let new_digest = digest(&files);
        let has_changed = new_digest != self.state.digest;
        self.state.digest = new_digest;
        self.new_files = Some(files);
        has_changed
    }

    /// The job's files with `made` over them, or none if nothing was made.
    /// Refuses files that are past an order's limits or badly named.
    pub fn files_with(&self, made: Vec<File>) -> Result<Option<Vec<File>>, Problem> {
        if made.is_empty() {
            return Ok(None);
        }
        let files = overlay(self.files(), made);
        work::check_files(&files)?;
        Ok(Some(files))
    }

    /// Remembers that the step in hand made the files of these names.
    pub fn record_made(&mut self, names: impl IntoIterator<Item = String>) {
        let made = &mut self.progress_mut().made;
        made.extend(names);
        made.sort_unstable();
        made.dedup();
    }

    /// The review at this index among all of the job's, stored or new.
    pub fn review(&self, index: usize) -> &Review {
        match index.checked_sub(self.stored.reviews.len()) {
            None => &self.stored.reviews[index],
            Some(among_new) => &self.new_reviews[among_new],
        }
    }

    /// The indexes of the pending reviews that the step in hand is to judge or answer.
    pub fn current(&self) -> Vec<usize> {
        let stood_in_for = self.stood_in_for().map(|review| &review.name);
        let kind = match self.step().kind() {
            TaskKind::Affirmative => ReviewKind::Affirmative,
            TaskKind::Adversarial | TaskKind::Make | TaskKind::Checklist | TaskKind::Attest => {
                ReviewKind::Adversarial
            }
        };
        let mut current = self.state.pending.clone();
        current.retain(|&index| {
            let label = &self.state.reviews[index];
            self.turn().redo || Some(&label.name) == stood_in_for || label.kind == kind
        });
        current
    }

    pub fn current_reviews(&self) -> Vec<&Review> {
        let indexes = self.current().into_iter();
        indexes.map(|index| self.review(index)).collect()
    }

    /// The step in hand has dealt with its reviews, so they are no longer pending.
    pub fn close_current_reviews(&mut self) {
        let closed: HashSet<_> = self.current().into_iter().collect();
        self.state.pending.retain(|index| !closed.contains(index));
    }

    /// Says which job, step, round and bytes one of our own reviews is about.
    pub fn stamp(&self, review: &mut Review) {
        review.step = self.step().name.clone();
        review.of = match self.turn().maker(self.service) {
            Some(maker) => self.service.steps[maker].name.clone(),
            None => String::new(),
        };
        review.kind = self.step().review.unwrap_or_default();
        review.round = self.round();
        review.digest = Some(self.state.digest.clone());
        review.job = Some(self.stored.job.clone());
    }

    /// Adds a review under its `name` in the export, and gives its index.
    /// New offers get their ids here. Those in a person's review are copies, and have theirs.
    pub fn keep_review(&mut self, mut review: Review, name: String, origin: Origin) -> usize {
        if origin != Origin::Person {
            for offer in &mut review.offers {
                offer.id = self.state.new_offer_id();
            }
        }
        self.state.reviews.push(ReviewLabel {
            name,
            round: review.round,
            origin,
            kind: review.kind,
        });
        self.new_reviews.push(review);
        self.state.reviews.len() - 1
    }

    /// What people have dismissed so far.
    pub fn dismissals(&self) -> Dismissals {
        match self.state.dismissals_in {
            Some(index) => Dismissals::listed_in(self.review(index)),
            None => Dismissals::default(),
        }
    }

    /// Marks the findings of new `reviews` that were dismissed before.
    pub fn carry_dismissals(&self, reviews: &mut [Review], bar: Severity) {
        let dismissals = self.dismissals();
        dismissals.carry(reviews, self.files(), &self.state.digest, bar);
    }
}
