//! Where a job stands. It holds no file and no finding, so it stays small whatever the work.
//!
//! The store keeps it as JSON, so the names that `serde` writes must not change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::effect::Action;
use super::plan::{Plan, Turn};
use super::service::Service;
use crate::packet::{Digest, FindingId, JobState, ReviewKind, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub job_state: JobState,
    /// The digest of the job's current files.
    pub digest: Digest,
    /// Why it stopped, or was delivered while flagged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub charged_usd: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sandbox: Option<Sandbox>,
    /// The verdicts that the submitter can act on, or all of them if it is empty.
    #[serde(rename = "verdicts", skip_serializing_if = "Vec::is_empty")]
    pub(super) wanted_verdicts: Vec<Verdict>,
    pub(super) plan: Plan,
    /// One for each of the service's steps.
    pub(super) progress: Vec<StepProgress>,
    pub(super) past: Vec<PastTurn>,
    /// One for each of the job's reviews.
    pub(super) reviews: Vec<ReviewLabel>,
    /// The indexes of the reviews that nobody has ruled on or answered yet.
    pub(super) pending: Vec<usize>,
    /// The action of the effect that is being carried out.
    #[serde(rename = "awaits", skip_serializing_if = "Option::is_none")]
    pub(super) running: Option<Action>,
    /// The turn that asked for the latest redo.
    #[serde(rename = "sender", skip_serializing_if = "Option::is_none")]
    pub(super) sent_back_by: Option<Turn>,
    /// The digest that an adversarial review last passed, unless one has flagged the work since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) passed: Option<Digest>,
    /// The files that makers have changed since any step last gave a pass. None until one has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) changed_since_pass: Option<BTreeSet<String>>,
    /// The role that the open task was handed to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) handed_to: Option<String>,
    /// The index of the review that lists what people have dismissed so far.
    #[serde(rename = "dismissals", skip_serializing_if = "Option::is_none")]
    pub(super) dismissals_in: Option<usize>,
    /// An effect has failed for want of budget.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) out_of_budget: bool,
    /// The number in the next finding's id.
    pub(super) next_finding: usize,
    /// The number in the next offer's id.
    pub(super) next_offer: usize,
}

/// How simulated reviews come out: an order's `metadata.sandbox.review`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Sandbox {
    Pass,
    FlagOnce,
    FlagAlways,
}

/// What one step has done so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StepProgress {
    pub runs: u32,
    /// How many redos it has asked for.
    pub redos: u32,
    /// The names of the files that it made, unless it is the submitter's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub made: Vec<String>,
    /// The digest that its person passed since the last redo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<Digest>,
}

/// A turn that was taken, and how it came out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PastTurn {
    pub step: usize,
    #[serde(skip_serializing_if = "Not::not")]
    pub redo: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub failed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(rename = "folded", skip_serializing_if = "Option::is_none")]
    pub merged_offers: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_to: Option<String>,
}

/// What the machine knows of a review without reading it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ReviewLabel {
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

impl Sandbox {
    pub fn flags_in(self, round: u32) -> bool {
        match self {
            Self::Pass => false,
            Self::FlagOnce => round == 0,
            Self::FlagAlways => true,
        }
    }
}

impl State {
    pub(super) fn new(service: &Service) -> Self {
        Self {
            plan: Plan::new(service),
            progress: vec![StepProgress::default(); service.steps.len()],
            next_finding: 1,
            next_offer: 1,
            ..Self::default()
        }
    }

    pub(super) fn new_finding_id(&mut self) -> FindingId {
        let id = format!("f{}", self.next_finding);
        self.next_finding += 1;
        id.into()
    }

    pub(super) fn new_offer_id(&mut self) -> FindingId {
        let id = format!("o{}", self.next_offer);
        self.next_offer += 1;
        id.into()
    }

    pub fn is_sandbox(&self) -> bool {
        self.sandbox.is_some()
    }

    /// Whether a step has passed the named file as it stands, in a job that is done.
    pub fn has_passed(&self, file: &str) -> bool {
        self.changed_since_pass
            .as_ref()
            .is_some_and(|changed| !changed.contains(file))
    }

    /// Where the job's review at this index came from.
    pub fn origin(&self, review: usize) -> Origin {
        self.reviews[review].origin
    }

    /// Each review's path in the export.
    pub fn review_paths(&self) -> Vec<String> {
        let path = |label: &ReviewLabel| format!("review/{}.{}.json", label.name, label.round);
        self.reviews.iter().map(path).collect()
    }

    /// The index of each step's last review, and the second path that it has in the export.
    pub fn last_review_paths(&self) -> Vec<(usize, String)> {
        let mut last_by_name = BTreeMap::new();
        for (index, label) in self.reviews.iter().enumerate() {
            let last = last_by_name.entry(&label.name).or_insert(index);
            if label.round >= self.reviews[*last].round {
                *last = index;
            }
        }
        last_by_name
            .into_iter()
            .map(|(name, index)| (index, format!("review/{name}.json")))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_field_of_store_format_1_is_read_and_written_under_its_name() {
        let turn = json!({"step": 2, "redo": true, "stands_in_for": 1, "why": "w"});
        let stored = json!({
            "job_state": "working", "digest": "sha256:1", "why": "w", "charged_usd": 5.0,
            "sandbox": "flag_once", "verdicts": ["pass"], "plan": [turn],
            "progress": [{"runs": 1, "redos": 2, "made": ["a.md"], "passed": "sha256:2"}],
            "past": [{
                "step": 1, "redo": true, "failed": true, "verdict": "pass", "folded": 3,
                "handed_to": "counsel",
            }],
            "reviews": [{"name": "qa", "round": 0, "origin": "lenses", "kind": "affirmative"}],
            "pending": [0], "awaits": {"merge": {"review": 0}}, "sender": turn,
            "passed": "sha256:3", "changed_since_pass": ["a.md"], "handed_to": "counsel",
            "dismissals": 0, "out_of_budget": true, "next_finding": 4, "next_offer": 5,
        });
        let state: State = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(json!(state), stored);
    }

    #[test]
    fn a_steps_last_review_is_that_of_its_highest_round() {
        let label = |name: &str, round| ReviewLabel {
            name: name.into(),
            round,
            origin: Origin::Order,
            kind: ReviewKind::Adversarial,
        };
        let state = State {
            reviews: vec![
                label("qa", 0),
                label("lint", 7),
                label("qa", 1),
                label("lint", 1),
            ],
            ..State::default()
        };
        let last = [(1, "review/lint.json".into()), (2, "review/qa.json".into())];
        assert_eq!(state.last_review_paths(), last);
    }
}
