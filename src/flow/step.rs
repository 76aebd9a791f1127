//! One `[[step]]` of a service file: who does what.

use serde::Deserialize;
use serde_json::Value;

use crate::packet::{Extra, ReviewKind, Severity, TaskKind};

/// The lens that a review runs if it lists none.
const DEFAULT_LENS: &str = "general";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub name: String,
    /// `ai`, `submitter` or a role.
    pub by: Option<String>,
    /// A program that makes the work, and its arguments.
    pub run: Vec<String>,
    /// What a model or a person is asked to make.
    pub prompt: Option<String>,
    /// The name of the file that it makes.
    pub output: Option<String>,
    pub model: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub review: Option<ReviewKind>,
    /// The name of the step whose work it looks at, and sends back.
    pub of: Option<String>,
    pub lenses: Vec<String>,
    /// Run the built-in lenses that suit the files, in place of a list.
    pub builtin: bool,
    /// The least severity that flags the work.
    pub bar: Option<Severity>,
    /// How many redos it may ask for.
    pub rounds: Option<u32>,
    /// `stop`, `deliver`, or the step whose person takes over when this review can go no further.
    pub exhausted: Option<String>,
    /// The step runs only then, and not in its turn.
    pub when: Option<Condition>,
    /// The share of passed work that goes to the `exhausted` person all the same.
    pub audit: Option<f64>,
    /// Withhold what the lenses thought until the person has given a first look.
    pub blind: bool,
    /// The roles that its task may be handed to.
    pub hand_off: Vec<String>,
    /// The items that must be ticked for a pass.
    pub checklist: Vec<String>,
    /// The sentence that its person signs.
    pub attest: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    /// An automatic review can go no further, and names this step.
    Exhausted,
}

/// Who does a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor<'a> {
    /// A model, or in a review the lenses.
    Ai,
    Program,
    Submitter,
    /// Anyone with this role.
    Person(&'a str),
}

impl Step {
    pub fn actor(&self) -> Actor<'_> {
        match self.by.as_deref() {
            None if !self.run.is_empty() => Actor::Program,
            None | Some("ai") => Actor::Ai,
            Some("submitter") => Actor::Submitter,
            Some(role) => Actor::Person(role),
        }
    }

    /// The role that its tasks go to, if it is a person's step.
    pub fn role(&self) -> Option<&str> {
        match self.actor() {
            Actor::Person(role) => Some(role),
            Actor::Ai | Actor::Program | Actor::Submitter => None,
        }
    }

    pub fn is_by_person(&self) -> bool {
        self.role().is_some()
    }

    /// What is done at this step, whoever does it.
    pub fn kind(&self) -> TaskKind {
        match self.review {
            Some(ReviewKind::Adversarial) => TaskKind::Adversarial,
            Some(ReviewKind::Affirmative) => TaskKind::Affirmative,
            None if self.attest.is_some() => TaskKind::Attest,
            None if self.prompt.is_none() && !self.checklist.is_empty() => TaskKind::Checklist,
            None => TaskKind::Make,
        }
    }

    pub fn makes_work(&self) -> bool {
        self.kind() == TaskKind::Make
    }

    /// Whether its person may edit the work.
    pub(super) fn is_editable(&self) -> bool {
        !matches!(self.kind(), TaskKind::Attest | TaskKind::Checklist)
    }

    pub fn bar(&self) -> Severity {
        self.bar.unwrap_or_default()
    }

    /// The lenses to run. An empty list means the built-in ones that suit the files.
    pub fn lens_names(&self) -> Vec<String> {
        if self.lenses.is_empty() && !self.builtin {
            vec![DEFAULT_LENS.into()]
        } else {
            self.lenses.clone()
        }
    }

    /// How many redos it may ask for, or none for no limit.
    /// Unless `rounds` says otherwise, a person has no limit and the lenses get one.
    pub fn redo_limit(&self) -> Option<u32> {
        match self.rounds {
            None if !self.is_by_person() => Some(1),
            rounds => rounds,
        }
    }

    /// The prompt, with each `{name}` that the job's input has filled in.
    /// Other braces are the prompt's own words.
    pub fn filled_prompt(&self, input: &Extra) -> Option<String> {
        let mut pieces = self.prompt.as_deref()?.split('{');
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            if let Some((name, rest)) = piece.split_once('}')
                && let Some(value) = input.get(name)
            {
                match value {
                    Value::String(text) => filled.push_str(text),
                    other => filled.push_str(&other.to_string()),
                }
                filled.push_str(rest);
            } else {
                filled.push('{');
                filled.push_str(piece);
            }
        }
        Some(filled)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn step(text: &str) -> Step {
        toml::from_str(text).unwrap()
    }

    #[test]
    fn a_prompt_is_filled_once_and_keeps_the_braces_that_name_no_input() {
        let input = json!({"to": "{count}", "count": 3});
        let step = step("prompt = 'Into {to}, {count} times. Keep {name} and {'");
        let filled = step.filled_prompt(input.as_object().unwrap()).unwrap();
        assert_eq!(filled, "Into {count}, 3 times. Keep {name} and {");
    }

    #[test]
    fn a_checklist_is_the_task_only_where_nothing_else_is_asked() {
        assert_eq!(step("checklist = ['a']").kind(), TaskKind::Checklist);
        assert_eq!(
            step("checklist = ['a']\nprompt = 'p'").kind(),
            TaskKind::Make
        );
        assert_eq!(
            step("checklist = ['a']\nattest = 's'").kind(),
            TaskKind::Attest
        );
    }

    #[test]
    fn lenses_get_one_redo_and_a_person_any_number() {
        assert_eq!(step("review = 'adversarial'").redo_limit(), Some(1));
        assert_eq!(step("by = 'lead'").redo_limit(), None);
        assert_eq!(step("by = 'lead'\nrounds = 0").redo_limit(), Some(0));
    }
}
