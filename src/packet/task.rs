//! A job waiting for a person, and all that the person needs to decide it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Digest, Extra, File, JobId, Review, Severity, TaskId, Verdict};

/// Who a token is, and at which store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Me {
    pub name: String,
    pub roles: Vec<String>,
    /// The store's lasting id, which outlives any address.
    pub store: String,
    /// The public key that their signatures must match, in OpenSSH's format.
    pub key: Option<String>,
    /// At the embedded service: they hold every role, review their own jobs and sign with any key.
    pub embedded: bool,
}

/// Whether it can be a person's name or a role.
pub fn is_plain_name(word: &str) -> bool {
    (1..=200).contains(&word.len()) && word.trim() == word && !word.contains(char::is_control)
}

impl Me {
    pub fn step_roles(&self) -> impl Iterator<Item = &str> {
        self.roles
            .iter()
            .map(String::as_str)
            .filter(|role| !matches!(*role, "owner" | "submitter"))
    }
}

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
    pub role: String,
    pub kind: TaskKind,
    pub checklist: Vec<String>,
    /// What the lenses thought is withheld from the caller, until their first look.
    pub blind: bool,
    pub title: String,
    pub service: String,
    /// Why it is here, to follow "here because", such as "the rounds ran out".
    pub why: String,
    pub severity: Option<Severity>,
    /// How many findings there are to rule on.
    pub findings: usize,
    /// The lenses that fired.
    pub lenses: Vec<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due: Option<Timestamp>,
    #[schema(value_type = String, format = DateTime)]
    pub opened: Timestamp,
    pub held_by: Option<String>,
    /// When the lease lapses, unless it is renewed.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub held_until: Option<Timestamp>,
    /// The queue's order, compared bytewise: the least is the most urgent. No two tasks share one.
    pub rank: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskPage {
    pub tasks: Vec<Task>,
    pub total: usize,
    /// Pass it as `after` for the next page.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Packet {
    pub task: Task,
    pub digest: Digest,
    /// The steps that have run, then this one, then those still ahead.
    pub history: Vec<Visit>,
    pub files: Vec<File>,
    /// Oldest first.
    pub reviews: Vec<Review>,
    /// Indexes into `reviews`: those whose findings or offers are to be ruled on now. The rest are earlier rounds.
    pub current: Vec<usize>,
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
    pub first_look: Option<super::FirstLook>,
    #[serde(skip_serializing_if = "Extra::is_empty")]
    #[schema(value_type = Object)]
    pub input: Extra,
}

impl Packet {
    pub fn current_reviews(&self) -> impl Iterator<Item = &Review> {
        self.current
            .iter()
            .filter_map(|&index| self.reviews.get(index))
    }
}

/// One stop on a job's path through its steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Visit {
    pub step: String,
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

/// A verdict in a person's history. Its task's packet can still be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decided {
    pub task: Task,
    pub by: String,
    pub verdict: Verdict,
    pub signed: bool,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DecidedPage {
    /// Newest first.
    pub decided: Vec<Decided>,
    pub next: Option<String>,
}

/// A closed task: the packet as it was decided, and the decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reopened {
    pub packet: Packet,
    pub by: String,
    pub decision: super::Decision,
}
