//! A job, as its submitter sees it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Digest, File, JobId, Review, TaskId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    #[default]
    Working,
    /// For a person.
    Waiting,
    /// To the submitter.
    Returned,
    Done,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub state: JobState,
    /// Why it stopped, or was delivered while flagged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub record: String,
    pub digest: Digest,
    /// In a job that is done: the files that no step has passed, such as those that a step made after the last review.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unpassed: Vec<String>,
    /// Oldest first.
    pub reviews: Vec<Review>,
    pub spent_usd: f64,
    pub charged_usd: f64,
    /// The open task, while the job waits for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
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
    /// As `signoff check` reads them aloud.
    pub steps: String,
    /// Those that its steps can give a task to.
    pub roles: Vec<String>,
    /// Whether a person may decide a job that they submitted.
    pub self_review: bool,
}
