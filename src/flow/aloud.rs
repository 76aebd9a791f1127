//! A service's steps and a job's record, each as one line.

use super::state::Taken;
use super::{Actor, Service, State, Step};
use crate::packet::TaskKind;

impl Step {
    fn words(&self, handed_to: Option<&str>) -> Vec<String> {
        let who = match self.actor() {
            Actor::Ai => "ai",
            Actor::Program => "code",
            Actor::Submitter => "submitter",
            Actor::Person(role) => handed_to.unwrap_or(role),
        };
        let does = match self.kind() {
            TaskKind::Adversarial => Some("adversarial"),
            TaskKind::Affirmative => Some("affirmative"),
            TaskKind::Attest => Some("attests"),
            TaskKind::Make | TaskKind::Checklist => None,
        };
        let mut words: Vec<String> = [self.name.as_str(), who]
            .into_iter()
            .chain(does)
            .map(Into::into)
            .collect();
        match self.lenses.len() {
            0 => words.extend(self.builtin.then(|| "built-in lenses".into())),
            1 => words.push("1 lens".into()),
            count => words.push(format!("{count} lenses")),
        }
        words.extend(
            (!self.checklist.is_empty())
                .then(|| format!("{}-item checklist", self.checklist.len())),
        );
        words
    }
}

impl Service {
    pub fn steps_line(&self) -> String {
        let read = |step: &Step| {
            let mut words = step.words(None);
            words.extend(step.when.map(|_| "when exhausted".into()));
            words.join(" · ")
        };
        self.steps.iter().map(read).collect::<Vec<_>>().join(" → ")
    }
}

impl State {
    pub fn record(&self, service: &Service) -> String {
        let read = |taken: &Taken| {
            let mut words = service.steps[taken.step].words(taken.handed_to.as_deref());
            words.extend(taken.redo.then(|| "redo".into()));
            words.extend(taken.failed.then(|| "failed".into()));
            words.extend(taken.verdict.map(|verdict| verdict.name().into()));
            words.extend(taken.folded.map(|count| format!("{count} folded")));
            words.join(" · ")
        };
        self.past.iter().map(read).collect::<Vec<_>>().join(" | ")
    }
}
