//! A named list of steps, as its file gives it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::definition::{LensDef, ModelDef, Webhook};
use super::step::{Actor, Step};
use crate::packet::{Extra, ReviewKind, Severity, TaskKind};

/// Get one from `Service::parse`: the machine relies on what that has checked.
/// Its methods name a step by its index in `steps`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub description: Option<String>,
    /// What a job is charged if it ends done, in US dollars.
    pub price: f64,
    /// What one job may spend on AI, in US dollars.
    pub budget: Option<f64>,
    /// Whether a person may decide a job that they submitted.
    pub self_review: bool,
    /// The kind of the default review, which is added where the file has none.
    pub(super) review: Option<ReviewKind>,
    /// The lenses of the default review.
    pub(super) lenses: Vec<String>,
    /// The model for the lenses and steps that name none.
    pub model: Option<String>,
    pub models: BTreeMap<String, ModelDef>,
    pub lens: BTreeMap<String, LensDef>,
    #[serde(rename = "webhook")]
    pub webhooks: Vec<Webhook>,
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
    /// The file's text, which a job keeps so that later changes to the file do not reach it.
    #[serde(skip)]
    pub text: String,
}

/// What happens when an automatic review can go no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    Stop,
    Deliver,
    /// The person at this step stands in.
    Person(usize),
}

/// Whether it can name a step. Names go into paths, addresses and the record, so they are plain.
pub(super) fn is_step_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
    (1..=64).contains(&name.len()) && name.trim() == name && name.chars().all(is_plain)
}

impl Service {
    /// The roles that its steps can give a task to.
    pub fn roles(&self) -> BTreeSet<&str> {
        let mut roles = BTreeSet::new();
        for step in &self.steps {
            roles.extend(step.role());
            roles.extend(step.hand_off.iter().map(String::as_str));
        }
        roles
    }

    /// The index of the step of this name.
    pub fn position(&self, step: &str) -> Option<usize> {
        self.steps.iter().position(|other| other.name == step)
    }

    /// The step whose work `step` looks at: the one that `of` names, or the nearest earlier one
    /// that makes work.
    pub fn maker_of(&self, step: usize) -> Option<usize> {
        match &self.steps[step].of {
            Some(name) => self.position(name),
            None => self.steps[..step].iter().rposition(Step::makes_work),
        }
    }

    /// What the maker of the work under review at `step` was asked for.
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

    /// Whether a person takes over when the review at `step` can go no further.
    pub(super) fn has_stand_in(&self, step: usize) -> bool {
        matches!(self.exhausted(step), Exhausted::Person(_))
    }

    /// The bar for the reviews that come in with an order: that of the first step to judge them.
    pub fn bar(&self) -> Severity {
        self.steps
            .iter()
            .find(|step| step.kind() == TaskKind::Adversarial)
            .map(Step::bar)
            .unwrap_or_default()
    }

    /// AI work is never left unreviewed, so a service with no review gets one after its last AI
    /// step. Gives the index of the step that was added.
    pub(super) fn add_default_review(&mut self) -> Option<usize> {
        if self.steps.iter().any(|step| step.review.is_some()) {
            return None;
        }
        let is_by_ai = |step: &Step| step.actor() == Actor::Ai;
        let index = self.steps.iter().rposition(is_by_ai)? + 1;
        let kind = self.review.unwrap_or_default();
        let name = match kind {
            ReviewKind::Adversarial => "review",
            ReviewKind::Affirmative => "extend",
        };
        let review = Step {
            name: name.into(),
            review: Some(kind),
            lenses: self.lenses.clone(),
            rounds: Some(0),
            ..Step::default()
        };
        self.steps.insert(index, review);
        Some(index)
    }
}
