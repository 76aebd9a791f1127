//! The turns that a job still has to take, and how sending work back reorders them.
//! The machine follows one path through these moves; `check` follows all of them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Service;
use crate::packet::TaskKind;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Turn {
    pub step: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redo: bool,
    /// The automatic review that this person stands in for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stands_in_for: Option<usize>,
    /// What brought the work here out of the usual order. An automatic review that has one is exhausted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Turn {
    fn at(step: usize) -> Self {
        Self {
            step,
            ..Self::default()
        }
    }

    fn key(&self) -> (usize, Option<usize>) {
        (self.step, self.stands_in_for)
    }

    /// The step that would redo the work, if this turn sent it back.
    pub fn maker(&self, service: &Service) -> Option<usize> {
        let own = service.maker_of(self.step);
        let Some(review) = self.stands_in_for else {
            return own;
        };
        own.filter(|&maker| service.steps[self.step].of.is_some() && maker < review)
            .or(service.maker_of(review))
    }
}

/// The first turn is the one being taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Plan(pub Vec<Turn>);

impl Plan {
    pub fn new(service: &Service) -> Self {
        Self(
            (0..service.steps.len())
                .filter(|&step| service.steps[step].when.is_none())
                .map(Turn::at)
                .collect(),
        )
    }

    pub fn now(&self) -> Option<&Turn> {
        self.0.first()
    }

    pub fn finish_turn(&mut self) {
        self.0.remove(0);
    }

    /// `maker` tries again, alone. Then every review of its work runs again, and every signature and checklist
    /// since, as those were about other bytes. Whoever sent the work back sees it again.
    pub fn send_back(&mut self, service: &Service, maker: usize) {
        let sender = &mut self.0[0];
        sender.why = None;
        let reached = sender.stands_in_for.unwrap_or(sender.step);
        let runs_again = |&step: &usize| match service.steps[step].kind() {
            _ if service.steps[step].when.is_some() => false,
            TaskKind::Make => false,
            TaskKind::Attest | TaskKind::Checklist => true,
            TaskKind::Adversarial | TaskKind::Affirmative => service.maker_of(step) == Some(maker),
        };
        let again = (maker + 1..reached)
            .filter(runs_again)
            .chain([reached])
            .map(Turn::at);
        self.0.splice(
            0..0,
            [Turn {
                redo: true,
                ..Turn::at(maker)
            }]
            .into_iter()
            .chain(again),
        );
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

    /// Tells the `sender` of a redo that it came to nothing. With `at_once`, nothing else runs before they hear it.
    pub fn disappoint(&mut self, sender: &Turn, why: String, at_once: bool) {
        let Some(index) = self.0.iter().position(|turn| turn.key() == sender.key()) else {
            return;
        };
        self.0[index].why = Some(why);
        if at_once {
            self.0.drain(..index);
        }
    }

    fn drop_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.0.retain(|turn| seen.insert(turn.key()));
    }
}
