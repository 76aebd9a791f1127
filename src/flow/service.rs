//! A named list of steps, as its file gives it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::{LensDef, ModelDef, Webhook};
use crate::packet::{Extra, ReviewKind, Severity, TaskKind};

/// Get one from `Service::parse`: the machine relies on what that has checked.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub description: Option<String>,
    /// Charged if a job ends done.
    pub price: f64,
    /// AI spending allowed in one job.
    pub budget: Option<f64>,
    pub self_review: bool,
    /// The kind of the review that is added where the file has none.
    pub(super) review: Option<ReviewKind>,
    /// That review's lenses.
    pub(super) lenses: Vec<String>,
    /// For the lenses and steps that name none.
    pub model: Option<String>,
    pub models: BTreeMap<String, ModelDef>,
    pub lens: BTreeMap<String, LensDef>,
    #[serde(rename = "webhook")]
    pub webhooks: Vec<Webhook>,
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
    /// The file, which a job keeps so that later changes to it do not reach the job.
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub name: String,
    /// `ai`, `submitter` or a role.
    pub by: Option<String>,
    pub run: Vec<String>,
    pub prompt: Option<String>,
    /// The name of the file that it makes.
    pub output: Option<String>,
    pub model: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub review: Option<ReviewKind>,
    pub of: Option<String>,
    pub lenses: Vec<String>,
    /// Run the built-in lenses that suit the files, in place of a list.
    pub builtin: bool,
    pub bar: Option<Severity>,
    pub rounds: Option<u32>,
    pub exhausted: Option<String>,
    pub when: Option<Condition>,
    /// The share of passed work that goes to the `exhausted` person all the same.
    pub audit: Option<f64>,
    pub blind: bool,
    pub hand_off: Vec<String>,
    pub checklist: Vec<String>,
    pub attest: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    Exhausted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor<'a> {
    Ai,
    Program,
    Submitter,
    Person(&'a str),
}

/// What happens when an automatic review can go no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    Stop,
    Deliver,
    /// The index of the step whose person stands in.
    Person(usize),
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

    pub fn role(&self) -> Option<&str> {
        match self.actor() {
            Actor::Person(role) => Some(role),
            _ => None,
        }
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

    pub fn bar(&self) -> Severity {
        self.bar.unwrap_or_default()
    }

    /// The lenses to run. Empty means the built-in ones that suit the files.
    pub fn lens_names(&self) -> Vec<String> {
        if self.lenses.is_empty() && !self.builtin {
            vec!["general".into()]
        } else {
            self.lenses.clone()
        }
    }

    /// How many redos it may ask for; none means no limit.
    pub fn redo_limit(&self) -> Option<u32> {
        self.rounds.or(self.role().is_none().then_some(1))
    }

    /// The prompt, with each `{name}` that the job's input has filled in. Other braces are the prompt's own words.
    pub fn filled_prompt(&self, input: &Extra) -> Option<String> {
        let mut pieces = self.prompt.as_deref()?.split('{');
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            match piece
                .split_once('}')
                .and_then(|(name, rest)| Some((input.get(name)?, rest)))
            {
                Some((Value::String(text), rest)) => filled.extend([text, rest]),
                Some((value, rest)) => filled.extend([&value.to_string(), rest]),
                None => filled.extend(["{", piece]),
            }
        }
        Some(filled)
    }
}

impl Service {
    /// Those that its steps can give a task to.
    pub fn roles(&self) -> BTreeSet<&str> {
        let handed = self
            .steps
            .iter()
            .flat_map(|step| &step.hand_off)
            .map(String::as_str);
        self.steps
            .iter()
            .filter_map(Step::role)
            .chain(handed)
            .collect()
    }

    pub fn position(&self, step: &str) -> Option<usize> {
        self.steps.iter().position(|other| other.name == step)
    }

    /// The step whose work `step` looks at: the one that `of` names, or the nearest earlier one that makes work.
    pub fn maker_of(&self, step: usize) -> Option<usize> {
        match &self.steps[step].of {
            Some(name) => self.position(name),
            None => self.steps[..step].iter().rposition(Step::makes_work),
        }
    }

    /// What the maker of the work under review was asked for.
    pub fn brief(&self, step: usize, input: &Extra) -> Option<String> {
        self.steps[self.maker_of(step)?].filled_prompt(input)
    }

    pub fn exhausted(&self, step: usize) -> Exhausted {
        match self.steps[step].exhausted.as_deref() {
            None | Some("stop") => Exhausted::Stop,
            Some("deliver") => Exhausted::Deliver,
            Some(name) => self
                .position(name)
                .map_or(Exhausted::Stop, Exhausted::Person),
        }
    }

    /// The bar for the reviews that come in with an order: that of the first step to judge them.
    pub fn bar(&self) -> Severity {
        self.steps
            .iter()
            .find(|step| step.kind() == TaskKind::Adversarial)
            .map(Step::bar)
            .unwrap_or_default()
    }

    /// AI work is never left unreviewed.
    pub(super) fn add_default_review(&mut self) {
        let Some(last) = self.default_review_follows() else {
            return;
        };
        let kind = self.review.unwrap_or_default();
        let name = if kind == ReviewKind::Affirmative {
            "extend"
        } else {
            "review"
        }
        .into();
        let step = Step {
            name,
            review: Some(kind),
            lenses: self.lenses.clone(),
            rounds: Some(0),
            ..Step::default()
        };
        self.steps.insert(last + 1, step);
    }

    pub(super) fn default_review_follows(&self) -> Option<usize> {
        let unreviewed = self.steps.iter().all(|step| step.review.is_none());
        self.steps
            .iter()
            .rposition(|step| step.actor() == Actor::Ai)
            .filter(|_| unreviewed)
    }
}
