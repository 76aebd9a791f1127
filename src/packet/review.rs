//! What one round of a review step found and decided.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Digest, Edit, Extra, Finding, FindingId, Ruling};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReviewKind {
    #[default]
    Adversarial,
    Affirmative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    /// Send it back.
    Flagged,
    /// Stop the job.
    Rejected,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Flagged => "flagged",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Review {
    #[serde(default)]
    pub step: String,
    /// The step whose work was reviewed.
    #[serde(default)]
    pub of: String,
    #[serde(default)]
    pub kind: ReviewKind,
    #[serde(default)]
    pub round: u32,
    #[serde(default)]
    pub lenses: Vec<String>,
    pub findings: Vec<Finding>,
    /// True: a finding reaches the bar. False: the lens saw all of the work and has none. Null: it could not tell.
    #[serde(default)]
    pub signals: BTreeMap<String, Option<bool>>,
    /// Why a lens could not tell.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub errors: BTreeMap<String, String>,
    /// The version of each lens's definition, by which its statistics are kept.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, String>,
    /// What each lens spent, in US dollars.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub costs: BTreeMap<String, f64>,
    /// The model that answered for each model lens.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, String>,
    /// What each lens was not shown in one piece, and where it stopped looking for more.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cut: BTreeMap<String, Vec<String>>,
    /// The sandbox made it up.
    #[serde(default, skip_serializing_if = "super::is_false")]
    pub simulated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The bytes that were reviewed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// In an affirmative review, the additions that the lenses offered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<Offer>,
    /// The person, in a person's review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rulings: BTreeMap<FindingId, Ruling>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// With edits, the bytes that the verdict is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_digest: Option<Digest>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
}

/// One lens's addition to the work. A person rules on it by its `id`, as on a finding: `confirmed` merges it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Offer {
    pub id: FindingId,
    pub lens: String,
    /// Its author's reason.
    pub says: String,
    pub file: String,
    /// The words to add.
    pub text: String,
    /// The number of the segment that they follow; the file's last if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<usize>,
    /// Absent until it has been attacked or ruled on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged: Option<bool>,
    /// What felled it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objection: Option<String>,
}
