//! What a submitter asks for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Digest, Extra, File, Review};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Order {
    /// `review` if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// Makes sending the order twice safe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Stop the older job with this key, in place of refusing.
    #[serde(skip_serializing_if = "super::is_false")]
    pub replace: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due: Option<Timestamp>,
    pub files: Vec<File>,
    pub reviews: Vec<Review>,
    #[serde(skip_serializing_if = "Extra::is_empty")]
    #[schema(value_type = Object)]
    pub input: Extra,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_usd: Option<f64>,
    #[serde(skip_serializing_if = "Extra::is_empty")]
    #[schema(value_type = Object)]
    pub metadata: Extra,
    /// The verdicts that the submitter can act on; all of them if empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<super::Verdict>,
    /// Any other fields, which the service adds to `input`.
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
}

/// A returned job's next round. It replaces all of the work files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NextRound {
    /// Chosen by the sender, so that a repeat is known for one.
    pub id: String,
    /// Of the bytes that were sent back.
    pub digest: Digest,
    pub files: Vec<File>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<Review>,
}
