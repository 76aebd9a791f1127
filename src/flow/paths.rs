//! Follows every path through a service's steps, to see what a signer could be shown.

use std::collections::HashSet;

use super::plan::Plan;
use super::{Exhausted, Service};
use crate::packet::TaskKind;

/// A way for work that no review has passed to reach a signer.
pub(super) struct Unreviewed {
    pub signer: usize,
    /// The step that last changed the work; none if it is as the order brought it.
    pub changed_by: Option<usize>,
    pub in_redo: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bytes {
    Passed,
    Unreviewed {
        changed_by: Option<usize>,
        in_redo: bool,
    },
}

/// Counters are left out: any step that may ask for one redo is taken to ask for any number.
pub(super) fn unreviewed_signature(service: &Service) -> Option<Unreviewed> {
    let mut open = vec![(
        Plan::new(service),
        Bytes::Unreviewed {
            changed_by: None,
            in_redo: false,
        },
    )];
    let mut seen = HashSet::new();
    while let Some((plan, bytes)) = open.pop() {
        let Some(turn) = plan.now().filter(|_| seen.insert((plan.clone(), bytes))) else {
            continue;
        };
        let step = &service.steps[turn.step];
        let mut follow = |bytes, change: &dyn Fn(&mut Plan)| {
            let mut plan = plan.clone();
            change(&mut plan);
            open.push((plan, bytes));
        };
        let after = match (step.kind(), bytes) {
            (
                TaskKind::Attest,
                Bytes::Unreviewed {
                    changed_by,
                    in_redo,
                },
            ) => {
                return Some(Unreviewed {
                    signer: turn.step,
                    changed_by,
                    in_redo,
                });
            }
            (TaskKind::Attest | TaskKind::Checklist, _) => bytes,
            (TaskKind::Adversarial, _) => Bytes::Passed,
            (TaskKind::Make | TaskKind::Affirmative, _) => Bytes::Unreviewed {
                changed_by: Some(turn.step),
                in_redo: turn.redo,
            },
        };
        let sends_back =
            !step.makes_work() && (step.role().is_some() || step.kind() == TaskKind::Adversarial);
        if let Some(maker) = turn
            .maker(service)
            .filter(|_| sends_back && step.redo_limit() != Some(0))
        {
            follow(after, &|plan| {
                plan.send_back(service, maker);
                // A stand-in's second look leads nowhere that their first did not, and each would double the paths.
                plan.0.retain(|turn| turn.stands_in_for.is_none());
            });
        }
        if let Exhausted::Person(person) = service.exhausted(turn.step) {
            follow(after, &|plan| plan.stand_in(person, None));
        }
        follow(after, &Plan::finish_turn);
    }
    None
}
