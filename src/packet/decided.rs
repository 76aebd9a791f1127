//! Tasks that have been decided, as a person's history shows them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::decision::Decision;
use super::review::Verdict;
use super::task::{Packet, Task};

/// A verdict in a person's history. Its task's packet can still be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decided {
    pub task: Task,
    /// The name of the person who decided.
    pub by: String,
    pub verdict: Verdict,
    /// The verdict came with a signature.
    pub signed: bool,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DecidedPage {
    /// Newest first.
    pub decided: Vec<Decided>,
    /// Pass it as `after` for the next page.
    pub next: Option<String>,
}

/// A closed task: the packet as it was decided, and the decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reopened {
    pub packet: Packet,
    /// The name of the person who decided.
    pub by: String,
    pub decision: Decision,
}
