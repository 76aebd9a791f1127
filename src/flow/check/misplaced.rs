//! Keys that would do nothing in their step. Each is an error: its author expects it to work.

use super::fault::Complaint;
use crate::flow::step::{Actor, Step};
use crate::packet::TaskKind;

/// A kind of step in which some key has an effect.
#[derive(Clone, Copy)]
enum Home {
    Review,
    AutomaticReview,
    AutomaticAdversarial,
    AutomaticAdversarialWithNoLenses,
    PersonsReview,
    PersonsAdversarial,
    Person,
    /// A checklist with nobody to tick it is reported as needing a person, and not here again.
    PersonOrChecklist,
    LooksAtWork,
    SendsWorkBack,
    MakesWorkHere,
    UsesAi,
}

impl Home {
    fn includes(self, step: &Step) -> bool {
        let is_review = step.review.is_some();
        let is_adversarial = step.kind() == TaskKind::Adversarial;
        let by_person = step.is_by_person();
        match self {
            Self::Review => is_review,
            Self::AutomaticReview => is_review && !by_person,
            Self::AutomaticAdversarial => is_adversarial && !by_person,
            Self::AutomaticAdversarialWithNoLenses => {
                is_adversarial && !by_person && step.lenses.is_empty()
            }
            Self::PersonsReview => is_review && by_person,
            Self::PersonsAdversarial => is_adversarial && by_person,
            Self::Person => by_person,
            Self::PersonOrChecklist => by_person || step.kind() == TaskKind::Checklist,
            Self::LooksAtWork | Self::SendsWorkBack => !step.makes_work(),
            Self::MakesWorkHere => step.makes_work() && step.actor() != Actor::Submitter,
            Self::UsesAi => step.actor() == Actor::Ai || step.kind() == TaskKind::Affirmative,
        }
    }

    /// To follow "it belongs in".
    fn name(self) -> &'static str {
        match self {
            Self::Review => "a review step",
            Self::AutomaticReview => "an automatic review",
            Self::AutomaticAdversarial => "an automatic adversarial review",
            Self::AutomaticAdversarialWithNoLenses => {
                "an automatic adversarial review with no `lenses`"
            }
            Self::PersonsReview => "a step where a person reviews",
            Self::PersonsAdversarial => "a person's adversarial review",
            Self::Person | Self::PersonOrChecklist => "a person's step",
            Self::LooksAtWork => "a step that reviews, signs or ticks",
            Self::SendsWorkBack => "a step that can send work back",
            Self::MakesWorkHere => "a step that makes work here",
            Self::UsesAi => "a step that uses AI",
        }
    }
}

pub fn check(step: &Step) -> Vec<Complaint> {
    let keys = [
        ("lenses", !step.lenses.is_empty(), Home::Review),
        (
            "builtin",
            step.builtin,
            Home::AutomaticAdversarialWithNoLenses,
        ),
        ("bar", step.bar.is_some(), Home::Review),
        ("of", step.of.is_some(), Home::LooksAtWork),
        ("rounds", step.rounds.is_some(), Home::SendsWorkBack),
        ("exhausted", step.exhausted.is_some(), Home::AutomaticReview),
        ("audit", step.audit.is_some(), Home::AutomaticAdversarial),
        ("when", step.when.is_some(), Home::PersonsReview),
        ("blind", step.blind, Home::PersonsAdversarial),
        ("hand_off", !step.hand_off.is_empty(), Home::Person),
        (
            "checklist",
            !step.checklist.is_empty(),
            Home::PersonOrChecklist,
        ),
        ("output", step.output.is_some(), Home::MakesWorkHere),
        ("model", step.model.is_some(), Home::UsesAi),
    ];
    let mut complaints = Vec::new();
    for (key, is_given, home) in keys {
        if is_given && !home.includes(step) {
            let says = format!("`{key}` does nothing in `{}`", step.name);
            let fix = format!("it belongs in {}; move or remove it", home.name());
            complaints.push(Complaint::new("misplaced_key", says, fix).at(key));
        }
    }
    complaints
}
