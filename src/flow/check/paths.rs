//! Follows every path through a service's steps, to see what a signer could be shown.
//!
//! Counters are left out: a step that may ask for one redo is taken to ask for any number.

use std::collections::HashSet;

use crate::flow::plan::{Plan, Turn};
use crate::flow::service::{Exhausted, Service};
use crate::packet::TaskKind;

/// A way for work that no review has passed to reach the signer at this step.
#[derive(Clone, Copy)]
pub struct UnreviewedSignature {
    pub signer: usize,
    pub author: Author,
}

/// Who last changed the work. A step is named by its index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Author {
    Order,
    Step(usize),
    Redo(usize),
}

/// All that matters to a signer about where a job is.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Situation {
    plan: Plan,
    /// Who last changed the work, unless an adversarial review has looked at it since.
    unreviewed: Option<Author>,
}

pub fn find_unreviewed_signature(service: &Service) -> Option<UnreviewedSignature> {
    let mut to_follow = vec![Situation {
        plan: Plan::new(service),
        unreviewed: Some(Author::Order),
    }];
    let mut followed = HashSet::new();
    while let Some(situation) = to_follow.pop() {
        let is_new = followed.insert(situation.clone());
        if !is_new {
            continue;
        }
        let Some(turn) = situation.plan.now() else {
            continue;
        };
        let unreviewed = match (service.steps[turn.step].kind(), situation.unreviewed) {
            (TaskKind::Attest, Some(author)) => {
                let signer = turn.step;
                return Some(UnreviewedSignature { signer, author });
            }
            (TaskKind::Attest | TaskKind::Checklist, unchanged) => unchanged,
            (TaskKind::Adversarial, _) => None,
            (TaskKind::Make | TaskKind::Affirmative, _) if turn.redo => {
                Some(Author::Redo(turn.step))
            }
            (TaskKind::Make | TaskKind::Affirmative, _) => Some(Author::Step(turn.step)),
        };
        for plan in plans_after(turn, &situation.plan, service) {
            to_follow.push(Situation { plan, unreviewed });
        }
    }
    None
}

/// Each plan that may follow `turn`, which is the first of `plan`.
fn plans_after(turn: &Turn, plan: &Plan, service: &Service) -> Vec<Plan> {
    let mut plans = Vec::new();
    if let Some(maker) = redo_maker(turn, service) {
        let sent_back = plans.push_mut(plan.clone());
        sent_back.send_back(service, maker);
        // A stand-in's second look leads nowhere that their first did not, and each one would
        // double the number of paths.
        sent_back.drop_stand_ins();
    }
    if let Exhausted::Person(person) = service.exhausted(turn.step) {
        plans.push_mut(plan.clone()).stand_in(person, None);
    }
    plans.push_mut(plan.clone()).finish_turn();
    plans
}

/// The step that `turn` could send the work back to.
fn redo_maker(turn: &Turn, service: &Service) -> Option<usize> {
    let step = &service.steps[turn.step];
    let can_flag = step.is_by_person() || step.kind() == TaskKind::Adversarial;
    if step.makes_work() || !can_flag || step.redo_limit() == Some(0) {
        return None;
    }
    turn.maker(service)
}
