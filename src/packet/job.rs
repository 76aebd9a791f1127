//! A job, as its submitter sees it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Digest, File, JobId, Review, TaskId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    /// A lens, a model or a program has it.
    #[default]
    Working,
    /// It waits for a person to decide a task.
    Waiting,
    /// It waits for its submitter's next round.
    Returned,
    /// Its work was delivered.
    Done,
    /// It was rejected, cancelled or replaced, or could go no further.
    Stopped,
}

impl JobState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Returned => "returned",
            Self::Done => "done",
            Self::Stopped => "stopped",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Job {
    pub id: JobId,
    pub service: String,
    pub title: String,
    /// The submitter's own name for it, from the order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub state: JobState,
    /// Why it stopped, or was delivered while flagged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// Who cancelled it. It is absent from a job that stopped in any other way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cancelled_by: Option<String>,
    /// Its path through its steps so far, in words.
    pub record: String,
    pub digest: Digest,
    /// In a job that is done: the files that no step has passed, such as those that a step made after the last review.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unpassed: Vec<String>,
    /// Oldest first.
    pub reviews: Vec<Review>,
    /// What its models have cost, with the worst case for calls that are under way.
    pub spent_usd: f64,
    /// The service's price once the job is done, and otherwise 0.
    pub charged_usd: f64,
    /// The first of `tasks`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
    /// The open tasks, oldest first, while the job waits for people.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct JobPage {
    pub jobs: Vec<Job>,
    /// Pass it as `after` for the next page.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Export {
    pub job: Job,
    /// Named by their path in the export, such as `work/de.json`.
    pub files: Vec<File>,
}

/// A service that can be ordered from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ServiceInfo {
    pub name: String,
    /// Its steps in one line, as `signoff check` prints them.
    pub steps: String,
    /// The roles that its steps can give a task to.
    pub roles: Vec<String>,
    /// Whether a person may decide a job that they submitted.
    pub self_review: bool,
}
