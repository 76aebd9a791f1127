//! What a submitter asks for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::digest::Digest;
use super::file::File;
use super::review::{Review, Verdict};
use super::wire::{Extra, is_false};

/// What starts a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Order {
    /// The name of the service to run, which is `review` if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// The submitter's own name for the order, which makes sending it twice safe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Stop the older job with this key, in place of refusing.
    #[serde(skip_serializing_if = "is_false")]
    pub replace: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due: Option<Timestamp>,
    pub files: Vec<File>,
    /// Reviews that have been made already, such as a linter's.
    pub reviews: Vec<Review>,
    /// The values that fill each `{name}` in the service's prompts.
    #[serde(skip_serializing_if = "Extra::is_empty")]
    #[schema(value_type = Object)]
    pub input: Extra,
    /// The order is refused if the service costs more than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_usd: Option<f64>,
    /// The submitter's own data. Only `sandbox` means anything to the service.
    #[serde(skip_serializing_if = "Extra::is_empty")]
    #[schema(value_type = Object)]
    pub metadata: Extra,
    /// The verdicts that the submitter can act on; all of them if empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Verdict>,
    /// Any other fields, which the service adds to `input`.
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
}

/// A returned job's next round. It replaces all of the work files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NextRound {
    /// The sender chooses it, so that a round that is sent twice counts once.
    pub id: String,
    /// The digest of the files that were sent back.
    pub digest: Digest,
    pub files: Vec<File>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<Review>,
}
