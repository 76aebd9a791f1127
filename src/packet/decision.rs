//! What a person posts about a task.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::digest::Digest;
use super::edit::Edit;
use super::file::File;
use super::finding::{Finding, Place, Ruling};
use super::id::{FindingId, VerdictId};
use super::problem::{Problem, ProblemCode};
use super::review::Verdict;

/// A verdict, with all that goes with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    /// The sender chooses it, so that a decision that is sent twice counts once.
    pub id: VerdictId,
    /// The digest of the packet that was decided.
    pub digest: Digest,
    pub verdict: Verdict,
    /// What the person made of each finding or offer that they ruled on, by its id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rulings: BTreeMap<FindingId, Ruling>,
    /// The findings that the person adds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Findings that the person moved to where they belong, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub moved: BTreeMap<FindingId, Place>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// The files that the edits replace as a whole, with a copy that was amended elsewhere. The
    /// lenses look at these again before a signer does. An edit of all of a file's bytes says so too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<String>,
    /// The digest that the edits are expected to give. The service refuses them if it differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_digest: Option<Digest>,
    /// The items that were ticked, each word for word or as `#` and its number. A list of booleans
    /// in the checklist's order, or an object from item to boolean, is taken too.
    #[serde(
        default,
        deserialize_with = "ticked_items",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub checklist: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The signature that a pass at a signing task needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
}

impl Decision {
    /// A bare verdict, with a new id.
    pub fn new(digest: &Digest, verdict: Verdict) -> Self {
        Self {
            id: VerdictId::random(),
            digest: digest.clone(),
            verdict,
            rulings: BTreeMap::new(),
            findings: Vec::new(),
            moved: BTreeMap::new(),
            edits: Vec::new(),
            replaced: Vec::new(),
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

    /// Whether it puts another file in place of one of `files`.
    pub fn replaces_a_file(&self, files: &[File]) -> bool {
        let is_of_all = |edit: &Edit, file: &File| {
            edit.file == file.name && edit.end == file.bytes.len() && edit.end > 0
        };
        let mut from_start = self.edits.iter().filter(|edit| edit.start == 0);
        !self.replaced.is_empty()
            || from_start.any(|edit| files.iter().any(|file| is_of_all(edit, file)))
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

/// Reads any of a checklist's three forms as a list of the ticked items.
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

/// A signed statement about the work.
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

/// Passes a task to another role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HandOff {
    pub role: String,
    #[serde(default)]
    pub note: String,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_form_of_a_checklist_ticks_the_same_item() {
        let by_text = json!({"One": false, "Two": true});
        for checklist in [json!(["Two"]), json!(["#2"]), json!([false, true]), by_text] {
            let sent = json!({"id": "v", "digest": "d", "verdict": "pass", "checklist": checklist});
            let decision: Decision = serde_json::from_value(sent).unwrap();
            assert!(!decision.ticks(0, "One"), "{checklist}");
            assert!(decision.ticks(1, "Two"), "{checklist}");
        }
    }
}
