//! A service's steps and a job's record, each as one line.

use super::service::Service;
use super::state::{PastTurn, State};
use super::step::{Actor, Condition, Step};
use crate::packet::TaskKind;

impl Service {
    /// Such as `work · submitter → review · reviewer · adversarial`.
    pub fn steps_line(&self) -> String {
        let steps: Vec<_> = self.steps.iter().map(describe_step).collect();
        steps.join(" → ")
    }
}

impl State {
    /// The turns that were taken, such as `work · submitter | check · ai · adversarial · pass`.
    pub fn record(&self, service: &Service) -> String {
        let describe = |turn| describe_turn(turn, service);
        let turns: Vec<_> = self.past.iter().map(describe).collect();
        turns.join(" | ")
    }
}

fn describe_step(step: &Step) -> String {
    let mut words = step_words(step, None);
    if let Some(Condition::Exhausted) = step.when {
        words.push("when exhausted".into());
    }
    words.join(" · ")
}

fn describe_turn(turn: &PastTurn, service: &Service) -> String {
    let mut words = step_words(&service.steps[turn.step], turn.handed_to.as_deref());
    if turn.redo {
        words.push("redo".into());
    }
    if turn.failed {
        words.push("failed".into());
    }
    if let Some(verdict) = turn.verdict {
        words.push(verdict.name().into());
    }
    if let Some(count) = turn.merged_offers {
        words.push(format!("{count} folded"));
    }
    words.join(" · ")
}

/// The step's name, who does it, and what they do.
fn step_words(step: &Step, handed_to: Option<&str>) -> Vec<String> {
    let who = match step.actor() {
        Actor::Ai => "ai",
        Actor::Program => "code",
        Actor::Submitter => "submitter",
        Actor::Person(role) => handed_to.unwrap_or(role),
    };
    let mut words = vec![step.name.clone(), who.into()];
    match step.kind() {
        TaskKind::Adversarial => words.push("adversarial".into()),
        TaskKind::Affirmative => words.push("affirmative".into()),
        TaskKind::Attest => words.push("attests".into()),
        TaskKind::Make | TaskKind::Checklist => {}
    }
    match step.lenses.len() {
        0 if step.builtin => words.push("built-in lenses".into()),
        0 => {}
        1 => words.push("1 lens".into()),
        count => words.push(format!("{count} lenses")),
    }
    if !step.checklist.is_empty() {
        words.push(format!("{}-item checklist", step.checklist.len()));
    }
    words
}
