//! A job waiting for a person, and all that the person needs to decide it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::checked::Shortfall;
use super::decision::FirstLook;
use super::digest::Digest;
use super::file::File;
use super::finding::Severity;
use super::id::{JobId, TaskId};
use super::review::{Review, Verdict};
use super::wire::Extra;

/// What a person is asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    /// Rule on findings.
    #[default]
    Adversarial,
    /// Rule on offers.
    Affirmative,
    /// Make the work, from a prompt.
    Make,
    /// Tick a checklist and change nothing.
    Checklist,
    /// Sign.
    Attest,
}

/// A row of the queue, and the head of a packet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Task {
    pub id: TaskId,
    pub job: JobId,
    pub step: String,
    /// Anyone with this role may decide it.
    pub role: String,
    pub kind: TaskKind,
    /// The items that must be ticked for a pass.
    pub checklist: Vec<String>,
    /// What the lenses thought is withheld from the caller, until their first look.
    pub blind: bool,
    pub title: String,
    pub service: String,
    /// Why it is here, to follow "here because", such as "the rounds ran out".
    pub why: String,
    /// The worst severity among the findings to rule on.
    pub severity: Option<Severity>,
    /// How many findings and offers there are to rule on.
    pub findings: usize,
    /// The lenses that have an offer, or a finding that reaches the bar.
    pub lenses: Vec<String>,
    /// How many strings the work lacks, in all of its files together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Shortfall>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due: Option<Timestamp>,
    #[schema(value_type = String, format = DateTime)]
    pub opened: Timestamp,
    /// The name of the person who holds its lease.
    pub held_by: Option<String>,
    /// When the lease lapses, unless it is renewed.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub held_until: Option<Timestamp>,
    /// Its place in the queue, compared bytewise: the least is the most urgent.
    /// No two tasks share one.
    pub rank: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskPage {
    /// Most urgent first.
    pub tasks: Vec<Task>,
    /// How many tasks there are on all pages.
    pub total: usize,
    /// Pass it as `after` for the next page.
    pub next: Option<String>,
}

/// All that a person needs to decide one task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Packet {
    pub task: Task,
    /// The digest of `files`, which a verdict must repeat.
    pub digest: Digest,
    /// The steps that have run, then this one, then those still ahead.
    pub history: Vec<Visit>,
    pub files: Vec<File>,
    /// Oldest first.
    pub reviews: Vec<Review>,
    /// The indexes in `reviews` of those whose findings or offers are to be ruled on.
    /// The rest are of earlier rounds and steps.
    pub current: Vec<usize>,
    /// The least severity that flags the work.
    pub bar: Severity,
    /// The work files that differed in the last round, as they were then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub previous: Vec<File>,
    /// The verdicts that would be accepted.
    pub verdicts: Vec<Verdict>,
    /// Whether a verdict may carry edits.
    pub editable: bool,
    /// The roles that it may be handed to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hand_off: Vec<String>,
    /// The note of whoever handed it off, with their name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_note: Option<String>,
    /// What a maker is asked to make.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// The name of the file that a maker must fill, if their step names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The sentence that a signer attests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attest: Option<String>,
    /// For a signer: each kept review's path in the export, and the SHA-256 of its bytes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub review_hashes: BTreeMap<String, String>,
    /// The caller's own first look, once they have given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_look: Option<FirstLook>,
    /// The order's `input`.
    #[serde(skip_serializing_if = "Extra::is_empty")]
    #[schema(value_type = Object)]
    pub input: Extra,
}

impl Packet {
    /// The reviews that `current` names.
    pub fn current_reviews(&self) -> impl Iterator<Item = &Review> {
        self.current
            .iter()
            .filter_map(|&index| self.reviews.get(index))
    }

    /// Whether the files have changed since `review` looked at them.
    pub fn is_of_another_version(&self, review: &Review) -> bool {
        let seen = review.digest.as_ref();
        seen.is_some_and(|seen| *seen != self.digest)
    }
}

/// One stop on a job's path through its steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Visit {
    pub step: String,
    /// The work had been sent back to this step.
    pub redo: bool,
    pub verdict: Option<Verdict>,
    pub when: When,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum When {
    #[default]
    Past,
    Now,
    Ahead,
}
