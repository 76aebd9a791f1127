//! Where a job stands. It holds no file and no finding, so it stays small whatever the work.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::plan::{Plan, Turn};
use super::{Action, Service};
use crate::packet::{Digest, JobState, ReviewKind, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub job_state: JobState,
    pub digest: Digest,
    /// Why it stopped, or was delivered while flagged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub charged_usd: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sandbox: Option<Sandbox>,
    /// The order's: the verdicts that its submitter can act on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) verdicts: Vec<Verdict>,
    pub(super) plan: Plan,
    /// One for each of the service's steps.
    pub(super) progress: Vec<Progress>,
    pub(super) past: Vec<Taken>,
    /// One for each of the job's reviews.
    pub(super) reviews: Vec<Kept>,
    /// The reviews that nobody has ruled on or answered yet.
    pub(super) pending: Vec<usize>,
    /// The effect that is being carried out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) awaits: Option<Action>,
    /// The turn that asked for the latest redo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sender: Option<Turn>,
    /// The digest that an adversarial review last passed, unless one has flagged it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) passed: Option<Digest>,
    /// The files that makers have changed since any step last gave a pass. None until one has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) changed_since_pass: Option<BTreeSet<String>>,
    /// The role that the open task was handed to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) handed_to: Option<String>,
    /// The review that lists what people have dismissed so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) dismissals: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) out_of_budget: bool,
    pub(super) next_finding: usize,
    pub(super) next_offer: usize,
}

/// An order's `metadata.sandbox.review`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Sandbox {
    #[default]
    Pass,
    FlagOnce,
    FlagAlways,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    pub runs: u32,
    /// Those that it has asked for.
    pub redos: u32,
    /// The names of the files that it made, unless it is the submitter's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub made: Vec<String>,
    /// The digest that its person passed since the last redo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<Digest>,
}

/// A turn that was taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Taken {
    pub step: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redo: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// How many offers were merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folded: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Kept {
    /// Its name in the export. With `round`, it is unique in the job.
    pub name: String,
    pub round: u32,
    pub origin: Origin,
    pub kind: ReviewKind,
}

/// Where a review came from. What one that came with an order says of itself is not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Order,
    Lenses,
    Person,
}

impl State {
    pub(super) fn new(service: &Service) -> Self {
        Self {
            plan: Plan::new(service),
            progress: vec![Progress::default(); service.steps.len()],
            next_finding: 1,
            next_offer: 1,
            ..Self::default()
        }
    }

    pub fn is_sandbox(&self) -> bool {
        self.sandbox.is_some()
    }

    /// Whether a step has passed the named file as it now is, in a job that is done.
    pub fn has_passed(&self, file: &str) -> bool {
        self.changed_since_pass
            .as_ref()
            .is_some_and(|changed| !changed.contains(file))
    }

    pub fn origin(&self, review: usize) -> Origin {
        self.reviews[review].origin
    }

    /// Each review's path in the export.
    pub fn review_paths(&self) -> Vec<String> {
        self.reviews
            .iter()
            .map(|Kept { name, round, .. }| format!("review/{name}.{round}.json"))
            .collect()
    }

    /// The index of each step's last review, and the second path that it has in the export.
    pub fn last_review_paths(&self) -> Vec<(usize, String)> {
        let mut last = BTreeMap::new();
        for (index, kept) in self.reviews.iter().enumerate() {
            let latest = last.entry(&kept.name).or_insert((kept.round, index));
            *latest = (kept.round, index).max(*latest);
        }
        last.into_iter()
            .map(|(name, (_, index))| (index, format!("review/{name}.json")))
            .collect()
    }
}
