//! All that a person has done to a packet short of a verdict, and the decision that it makes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::fix::Fix;
use super::loaded::Loaded;
use crate::packet::{
    Decision, Edit, File, Finding, FindingId, Packet, Place, Ruling, Verdict, apply_edits, digest,
};
use crate::work::{Document, Position, Work};

/// It is stored on disk, so a new field must have a default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub rulings: BTreeMap<FindingId, Ruling>,
    /// The person's own findings.
    pub own: Vec<Finding>,
    /// Where the person says that the packet's findings belong.
    pub moved: BTreeMap<FindingId, Place>,
    /// By document, then by segment.
    pub fixes: BTreeMap<usize, BTreeMap<usize, Fix>>,
    /// Whole files, by name. `fixes` lie on top of these.
    pub replaced: BTreeMap<String, File>,
    pub note: String,
    /// Indexes into the task's checklist.
    pub ticked: BTreeSet<usize>,
    /// A comment that was typed and not yet saved.
    pub half_comment: String,
    pub half_edit: Option<HalfEdit>,
}

/// A segment's new text, typed and not yet saved. It is stored as a list of its three fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(usize, usize, String)", into = "(usize, usize, String)")]
pub struct HalfEdit {
    pub document: usize,
    pub segment: usize,
    pub text: String,
}

impl From<(usize, usize, String)> for HalfEdit {
    fn from((document, segment, text): (usize, usize, String)) -> Self {
        Self {
            document,
            segment,
            text,
        }
    }
}

impl From<HalfEdit> for (usize, usize, String) {
    fn from(edit: HalfEdit) -> Self {
        (edit.document, edit.segment, edit.text)
    }
}

impl Draft {
    /// What a person had done when they gave `decision`. Their fixes come back as whole files.
    pub fn of_decision(packet: &Packet, decision: Decision) -> Self {
        let edited = apply_edits(&packet.files, &decision.edits).unwrap_or_default();
        let mut replaced = BTreeMap::new();
        for (after, before) in edited.into_iter().zip(&packet.files) {
            if after != *before {
                replaced.insert(after.name.clone(), after);
            }
        }
        Self {
            replaced,
            rulings: decision.rulings,
            own: decision.findings,
            moved: decision.moved,
            note: decision.note.unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn is_untouched(&self) -> bool {
        *self == Self::default()
    }

    pub fn changes_work(&self) -> bool {
        !self.fixes.is_empty() || !self.replaced.is_empty()
    }

    pub fn fix(&self, at: Position) -> Option<&Fix> {
        self.fixes.get(&at.document)?.get(&at.segment)
    }

    /// How many segments are fixed.
    pub fn fix_count(&self) -> usize {
        self.fixes.values().map(BTreeMap::len).sum()
    }

    /// A segment's text, with its fix.
    pub fn text<'a>(&self, work: &'a Work, at: Position) -> Cow<'a, str> {
        match self.fix(at) {
            Some(fix) => fix.text().into(),
            None => work.text(at).into(),
        }
    }

    /// Drops what would land on the wrong words or findings.
    /// Another version of signoff may read the same packet differently from the one that saved the
    /// draft.
    pub(super) fn keep_what_fits(&mut self, loaded: &Loaded) {
        self.fixes.retain(|&document, fixes| {
            let Some(document) = loaded.work.documents.get(document) else {
                return false;
            };
            fixes.retain(|&segment, fix| {
                segment < document.len() && document.text(segment) == fix.was
            });
            !fixes.is_empty()
        });
        if !self.rulings.is_empty() {
            let ids: HashSet<_> = loaded.given.iter().map(|finding| &finding.id).collect();
            self.rulings.retain(|id, _| ids.contains(id));
        }
    }

    /// The fixes, as edits of `loaded.files`.
    fn fixes_as_edits(&self, loaded: &Loaded) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        for (&document, fixes) in &self.fixes {
            edits.extend(edits_of(&loaded.work.documents[document], fixes)?);
        }
        Ok(edits)
    }

    /// The files as the person has left them.
    pub(super) fn files(&self, loaded: &Loaded) -> Result<Vec<File>, String> {
        edited(loaded, &self.fixes_as_edits(loaded)?)
    }

    pub(super) fn decision(&self, loaded: &Loaded, verdict: Verdict) -> Result<Decision, String> {
        let packet = &loaded.packet;
        let mut edits = self.fixes_as_edits(loaded)?;
        let files = edited(loaded, &edits)?;

        // A decision's edits count from the packet's bytes, so a replaced file and its fixes become
        // one edit.
        edits.retain(|edit| !self.replaced.contains_key(&edit.file));
        for (old, new) in packet.files.iter().zip(&files) {
            if self.replaced.contains_key(&old.name) {
                edits.extend(Edit::between(&old.name, &old.bytes, &new.bytes));
            }
        }

        let ticked = self
            .ticked
            .iter()
            .filter_map(|&item| packet.task.checklist.get(item));
        let note = self.note.trim();
        Ok(Decision {
            rulings: self.rulings.clone(),
            findings: self.own.clone(),
            moved: self.moved.clone(),
            result_digest: (!edits.is_empty()).then(|| digest(&files)),
            edits,
            replaced: self.replaced.keys().cloned().collect(),
            checklist: ticked.cloned().collect(),
            note: (!note.is_empty()).then(|| note.to_owned()),
            ..Decision::new(&packet.digest, verdict)
        })
    }
}

/// The edits of a document's file that make `fixes`, or why its format cannot hold them.
pub(super) fn edits_of(
    document: &Document,
    fixes: &BTreeMap<usize, Fix>,
) -> Result<Vec<Edit>, String> {
    let texts: Vec<String> = fixes.values().map(Fix::text).collect();
    let changes: Vec<_> = fixes
        .keys()
        .copied()
        .zip(texts.iter().map(String::as_str))
        .collect();
    let mut edits = document.splice(&changes)?;
    for (&segment, fix) in fixes {
        if fix.joins_next {
            edits.extend(document.line_end(segment));
        }
    }
    Ok(edits)
}

fn edited(loaded: &Loaded, edits: &[Edit]) -> Result<Vec<File>, String> {
    apply_edits(&loaded.files, edits).map_err(|problem| problem.detail)
}
