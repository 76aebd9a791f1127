//! The tables of a service file that define lenses, models and webhooks.

use serde::{Deserialize, Serialize};

use crate::packet::Severity;

/// The names that a step can list without defining them, and that no model is asked about.
pub const BUILT_IN_LENSES: [&str; 7] = [
    "placeholders",
    "complete",
    "length",
    "terms",
    "tie-out",
    "numeric tie-out",
    "hidden",
];

/// `[lens.NAME]`. It has at most one of `ask`, `run` and `builtin`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LensDef {
    /// A yes-or-no question for a model.
    pub ask: Option<String>,
    /// What its findings say, where the model writes no text.
    pub says: Option<String>,
    pub model: Option<String>,
    /// How sure the blind check must be, from 0 to 1.
    pub threshold: Option<f64>,
    /// The severity of all of its findings, in place of their own.
    pub severity: Option<Severity>,
    /// The most findings that a model may pick from one piece of the work.
    pub max_findings: Option<usize>,
    /// A program that prints review JSON or SARIF.
    pub run: Vec<String>,
    pub timeout_seconds: Option<u64>,
    /// The built-in lens to run under this name. A table that is named after one needs none.
    pub builtin: Option<String>,
    /// For `length`: the widest that a segment may be.
    pub max: Option<usize>,
    /// For `length`: how many times as wide as its source a segment may be.
    pub ratio: Option<f64>,
}

/// `[models.NAME]`, in a service file or the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelDef {
    pub api: Option<ModelApi>,
    pub url: Option<String>,
    /// The model's id at the API, which is NAME if absent.
    pub model: Option<String>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// The price of a million tokens that are sent.
    pub input_usd: Option<f64>,
    /// The price of a million tokens that come back.
    pub output_usd: Option<f64>,
    pub context_tokens: Option<usize>,
    pub max_output_tokens: Option<usize>,
    pub max_options: Option<usize>,
    pub max_questions: Option<usize>,
    /// How many calls may be under way at once.
    pub concurrency: Option<usize>,
    pub timeout_seconds: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelApi {
    Jev,
    #[default]
    Openai,
}

/// `[[webhook]]`: an address that is told what happens to each job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub url: String,
    #[serde(default = "Webhook::all_events")]
    pub events: Vec<String>,
    /// The environment variable that holds the signing secret.
    pub secret_env: String,
}

impl Webhook {
    pub const EVENTS: [&str; 3] = ["review.done", "job.done", "job.stopped"];

    fn all_events() -> Vec<String> {
        Self::EVENTS.map(String::from).into()
    }
}
