//! What a person posts about a task.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::problem::{Problem, ProblemCode};
use super::{Digest, Edit, Finding, FindingId, Ruling, Verdict, VerdictId};

/// A verdict, with all that goes with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    /// Chosen by the sender, so that a repeat is known for one.
    pub id: VerdictId,
    pub digest: Digest,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rulings: BTreeMap<FindingId, Ruling>,
    /// The person's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Findings that the person moved to where they belong, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub moved: BTreeMap<FindingId, super::Place>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_digest: Option<Digest>,
    /// The items that were ticked, each word for word or as `#` and its number. A list of booleans in the
    /// checklist's order, or an object from item to boolean, is taken too.
    #[serde(
        default,
        deserialize_with = "ticked_items",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub checklist: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
}

impl Decision {
    pub fn new(digest: &Digest, verdict: Verdict) -> Self {
        Self {
            id: VerdictId::random(),
            digest: digest.clone(),
            verdict,
            rulings: BTreeMap::new(),
            findings: Vec::new(),
            moved: BTreeMap::new(),
            edits: Vec::new(),
            result_digest: None,
            checklist: Vec::new(),
            note: None,
            attestation: None,
        }
    }

    /// Refuses a decision that has no id. A service asks this before it looks for a repeat.
    pub fn check_id(&self) -> Result<(), Problem> {
        if self.id.is_empty() {
            let detail = "a verdict needs an `id`, by which a repeat is known";
            return Err(Problem::new(ProblemCode::BadVerdict, detail));
        }
        Ok(())
    }

    /// Whether `finding` ends up dismissed. With no ruling, an earlier round's dismissal stands.
    pub fn dismisses(&self, finding: &Finding) -> bool {
        match self.rulings.get(&finding.id) {
            Some(ruling) => *ruling == Ruling::Dismissed,
            None => finding.dismissed_earlier,
        }
    }

    /// The note, unless it is blank.
    pub fn written_note(&self) -> Option<&str> {
        self.note.as_deref().filter(|note| !note.trim().is_empty())
    }

    /// Whether the checklist's `item`, at `index` from 0, was ticked.
    pub fn ticks(&self, index: usize, item: &str) -> bool {
        self.checklist
            .iter()
            .any(|ticked| ticked == item || *ticked == numbered_item(index))
    }
}

fn numbered_item(index: usize) -> String {
    format!("#{}", index + 1)
}

fn ticked_items<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "a checklist is a list of the ticked items' texts, or of a boolean for each item"
    )]
    enum Ticks {
        Texts(Vec<String>),
        InOrder(Vec<bool>),
        ByText(BTreeMap<String, bool>),
    }
    Ok(match Option::deserialize(deserializer)? {
        None => Vec::new(),
        Some(Ticks::Texts(items)) => items,
        Some(Ticks::InOrder(ticks)) => (0..ticks.len())
            .filter(|&index| ticks[index])
            .map(numbered_item)
            .collect(),
        Some(Ticks::ByText(ticks)) => ticks
            .into_iter()
            .filter_map(|(item, ticked)| ticked.then_some(item))
            .collect(),
    })
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attestation {
    /// The in-toto statement, as the exact text that was signed.
    pub statement: String,
    /// An armoured SSHSIG.
    pub signature: String,
}

/// What a person thought before they saw the lenses' findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FirstLook {
    pub digest: Digest,
    pub verdict: Verdict,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HandOff {
    pub role: String,
    #[serde(default)]
    pub note: String,
}
