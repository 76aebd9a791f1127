//! The turns that a job still has to take, and how sending work back reorders them.
//!
//! The machine follows one path through these moves, and `check` follows all of them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::service::Service;
use crate::packet::TaskKind;

/// One run of one step. Steps are named by their index in the service.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Turn {
    pub step: usize,
    /// The step is a maker's, and the work was sent back to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redo: bool,
    /// The automatic review that this person stands in for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stands_in_for: Option<usize>,
    /// What brought the work here out of the usual order.
    /// An automatic review that has such a reason does not run: it is exhausted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// The step is an automatic review that looks again, because a person replaced a file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rechecks: bool,
}

impl Turn {
    fn at(step: usize) -> Self {
        Self {
            step,
            ..Self::default()
        }
    }

    /// A plan has each duty once. A person may have two: their own turn, and one as a stand-in.
    fn duty(&self) -> (usize, Option<usize>) {
        (self.step, self.stands_in_for)
    }

    /// The step that would redo the work, if this turn sent it back.
    pub fn maker(&self, service: &Service) -> Option<usize> {
        let own = service.maker_of(self.step);
        let Some(review) = self.stands_in_for else {
            return own;
        };
        // A stand-in's `of` counts only if that maker had run when the review stopped.
        let names_own = service.steps[self.step].of.is_some();
        if names_own && own.is_some_and(|maker| maker < review) {
            own
        } else {
            service.maker_of(review)
        }
    }
}

/// The first turn is the one being taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Plan(Vec<Turn>);

impl Plan {
    /// Each step once, except those that run only on a condition.
    pub fn new(service: &Service) -> Self {
        let steps = service.steps.iter().enumerate();
        let unconditional = steps.filter(|(_, step)| step.when.is_none());
        Self(unconditional.map(|(index, _)| Turn::at(index)).collect())
    }

    pub fn turns(&self) -> &[Turn] {
        &self.0
    }

    pub fn now(&self) -> Option<&Turn> {
        self.0.first()
    }

    pub fn finish_turn(&mut self) {
        self.0.remove(0);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Gives the reason for which the turn in hand must be taken again.
    pub fn repeat_turn(&mut self, why: String) {
        self.0[0].why = Some(why);
    }

    /// `maker` tries again, alone. Then every review of its work runs again, and so does every
    /// signature and checklist since, as those were about other bytes. Whoever sent the work back
    /// sees it again.
    pub fn send_back(&mut self, service: &Service, maker: usize) {
        let sender = &mut self.0[0];
        sender.why = None;
        let reached = sender.stands_in_for.unwrap_or(sender.step);

        let mut again = vec![Turn {
            redo: true,
            ..Turn::at(maker)
        }];
        let between = (maker + 1..reached).filter(|&step| runs_after_redo(service, step, maker));
        again.extend(between.map(Turn::at));
        again.push(Turn::at(reached));
        self.0.splice(0..0, again);
        self.drop_repeats();
    }

    /// The person at `step` takes the place of the automatic review whose turn it is.
    pub fn stand_in(&mut self, step: usize, why: Option<String>) {
        self.0[0] = Turn {
            stands_in_for: Some(self.0[0].step),
            why,
            ..Turn::at(step)
        };
        self.drop_repeats();
    }

    /// The person whose turn it is has replaced a file, so these automatic `reviews` look again.
    /// That person's turn follows theirs, in case they find a fault.
    pub fn recheck(&mut self, reviews: impl IntoIterator<Item = usize>) {
        self.0[0].why = None;
        let again = reviews.into_iter().map(|step| Turn {
            rechecks: true,
            ..Turn::at(step)
        });
        self.0.splice(0..0, again);
    }

    /// Gives the person who replaced a file the reason why they must look again.
    pub fn tell_replacer(&mut self, why: String) {
        if let Some(replacer) = self.0.iter_mut().find(|turn| !turn.rechecks) {
            replacer.why = Some(why);
        }
    }

    pub fn drop_stand_ins(&mut self) {
        self.0.retain(|turn| turn.stands_in_for.is_none());
    }

    /// Leaves the reason why a redo came to nothing with the `sender` that asked for it.
    pub fn tell_sender(&mut self, sender: &Turn, why: String) {
        if let Some(index) = self.position(sender) {
            self.0[index].why = Some(why);
        }
    }

    /// Drops the turns that come before `turn`.
    pub fn skip_to(&mut self, turn: &Turn) {
        if let Some(index) = self.position(turn) {
            self.0.drain(..index);
        }
    }

    fn position(&self, turn: &Turn) -> Option<usize> {
        self.0.iter().position(|other| other.duty() == turn.duty())
    }

    fn drop_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.0.retain(|turn| seen.insert(turn.duty()));
    }
}

fn runs_after_redo(service: &Service, step: usize, maker: usize) -> bool {
    if service.steps[step].when.is_some() {
        return false;
    }
    match service.steps[step].kind() {
        TaskKind::Make => false,
        TaskKind::Attest | TaskKind::Checklist => true,
        TaskKind::Adversarial | TaskKind::Affirmative => service.maker_of(step) == Some(maker),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn service() -> Service {
        let text = "step = [
            {name = 'draft', by = 'ai'},
            {name = 'qa', review = 'adversarial', exhausted = 'fix'},
            {name = 'fix', review = 'adversarial', by = 'linguist', when = 'exhausted'},
            {name = 'cover', by = 'ai'},
            {name = 'cover-qa', review = 'adversarial'},
            {name = 'tick', by = 'clerk', checklist = ['One']},
            {name = 'final', review = 'adversarial', by = 'lead', of = 'draft'},
        ]";
        toml::from_str(text).unwrap()
    }

    fn steps(plan: &Plan) -> Vec<usize> {
        plan.turns().iter().map(|turn| turn.step).collect()
    }

    #[test]
    fn a_redo_repeats_its_own_reviews_and_every_checklist_but_no_other_makers_work() {
        let service = service();
        let mut plan = Plan::new(&service);
        assert_eq!(steps(&plan), [0, 1, 3, 4, 5, 6]);
        plan.skip_to(&Turn::at(6));
        plan.send_back(&service, 0);
        assert_eq!(steps(&plan), [0, 1, 5, 6]);
        assert!(plan.now().unwrap().redo);
    }

    #[test]
    fn a_stand_in_who_sends_work_back_sees_it_after_the_review_that_they_stood_in_for() {
        let service = service();
        let mut plan = Plan::new(&service);
        plan.finish_turn();
        plan.stand_in(2, Some("the rounds ran out".into()));
        let sender = plan.now().unwrap().clone();
        plan.send_back(&service, sender.maker(&service).unwrap());
        assert_eq!(steps(&plan), [0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(plan.turns()[2].why, None);

        plan.tell_sender(&sender, "it changed nothing".into());
        plan.skip_to(&sender);
        assert_eq!(
            plan.now().unwrap().why.as_deref(),
            Some("it changed nothing")
        );
    }
}
