//! What happened to a job, as the service streams it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::id::JobId;
use super::job::JobState;
use super::review::Review;
use super::task::Task;

/// The data of one server-sent event. `type` is also the event's name: `task.opened`,
/// `task.claimed`, `task.released`, `task.closed`, `review.done`, `job.` and a state, or `stream.reset`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Event {
    #[serde(rename = "type")]
    pub name: String,
    pub job: JobId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<JobState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
}

impl Event {
    /// The type of the event which says that the store no longer has all that the stream had told.
    pub const RESET: &str = "stream.reset";
}
