//! All that a person has done to a packet short of a verdict, and the changes that build it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cursor, Loaded};
use crate::packet::{
    Decision, Edit, File, Finding, FindingId, Place, Ruling, Verdict, apply_edits, digest,
};
use crate::work::{Position, Work};

/// What is kept on disk. New fields must have defaults, so that older drafts open.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    pub draft: Arc<Draft>,
    pub cursor: Option<Cursor>,
    pub left_at: BTreeMap<usize, Cursor>,
    pub current: Option<usize>,
    /// Tells this saving from every other.
    pub stamp: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub rulings: BTreeMap<FindingId, Ruling>,
    pub own: Vec<Finding>,
    pub moved: BTreeMap<FindingId, Place>,
    /// By document, then segment: an overlay on the work.
    pub fixes: BTreeMap<usize, BTreeMap<usize, Fix>>,
    /// Whole files, by name. `fixes` lie on top of these.
    pub replaced: BTreeMap<String, File>,
    pub note: String,
    pub ticked: BTreeSet<usize>,
    pub half_comment: String,
    /// Its document, its segment, and its text.
    pub half_edit: Option<(usize, usize, String)>,
}

/// The changes to one segment.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fix {
    /// The text that the splices were made on.
    pub was: String,
    /// In order, none overlapping: bytes of `was`, and what replaces them.
    pub splices: Vec<(Range<usize>, String)>,
    /// The line end after the segment is removed.
    pub joins_next: bool,
}

impl Fix {
    pub fn text(&self) -> String {
        let mut text = self.was.clone();
        for (range, new) in self.splices.iter().rev() {
            text.replace_range(range.clone(), new);
        }
        text
    }

    /// Where bytes of the old text are in the new one. A range that touches changed words takes in what replaced them.
    pub fn follow(&self, range: &Range<usize>) -> Range<usize> {
        let (mut start, mut end) = (range.start, range.end);
        for ((old, _), new) in self.splices.iter().zip(self.inserted()) {
            let after = |offset: usize| offset - old.end + new.end;
            if old.start <= range.start {
                start = if range.start < old.end || old == range {
                    new.start
                } else {
                    after(range.start)
                };
            }
            if old.start < range.end || old == range {
                end = if range.end < old.end {
                    new.end
                } else {
                    after(range.end)
                };
            }
        }
        start..end.max(start)
    }

    /// Where each splice's words are in the new text.
    pub fn inserted(&self) -> impl Iterator<Item = Range<usize>> {
        self.splices
            .iter()
            .scan((0, 0), |(old_end, new_end), (old, text)| {
                let start = *new_end + old.start - *old_end;
                (*old_end, *new_end) = (old.end, start + text.len());
                Some(start..*new_end)
            })
    }

    pub fn touches(&self, range: &Range<usize>) -> bool {
        self.splices
            .iter()
            .any(|(other, _)| other == range || other.start < range.end && range.start < other.end)
    }

    /// False if those words were already changed. Words that another fix removed may only have moved.
    pub fn add(&mut self, range: Range<usize>, text: &str) -> bool {
        if self.touches(&range) {
            return !text.is_empty() && self.splices.contains(&(range, text.into()));
        }
        let place = self
            .splices
            .partition_point(|(other, _)| (other.start, other.end) < (range.start, range.end));
        self.splices.insert(place, (range, text.into()));
        true
    }
}

impl Draft {
    pub fn is_untouched(&self) -> bool {
        *self == Self::default()
    }

    pub fn changes_work(&self) -> bool {
        !(self.fixes.is_empty() && self.replaced.is_empty())
    }

    pub fn fix(&self, at: Position) -> Option<&Fix> {
        self.fixes.get(&at.document)?.get(&at.segment)
    }

    pub fn fix_count(&self) -> usize {
        self.fixes.values().map(BTreeMap::len).sum()
    }

    pub fn text<'a>(&self, work: &'a Work, at: Position) -> Cow<'a, str> {
        self.fix(at)
            .map_or_else(|| work.text(at).into(), |fix| fix.text().into())
    }

    /// Drops what would land on the wrong words or findings, should the packet ever read differently.
    pub fn keep_what_fits(&mut self, loaded: &Loaded) {
        for (&document, fixes) in &mut self.fixes {
            let document = loaded.work.documents.get(document);
            fixes.retain(|&at, fix| {
                document.is_some_and(|document| at < document.len() && document.text(at) == fix.was)
            });
        }
        self.fixes.retain(|_, fixes| !fixes.is_empty());
        if !self.rulings.is_empty() {
            let ids: HashSet<_> = loaded.given.iter().map(|finding| &finding.id).collect();
            self.rulings.retain(|id, _| ids.contains(id));
        }
    }

    /// The fixes as edits of `loaded.files`.
    fn splices(&self, loaded: &Loaded) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        for (&document, fixes) in &self.fixes {
            let document = &loaded.work.documents[document];
            let texts: Vec<_> = fixes
                .iter()
                .map(|(&segment, fix)| (segment, fix.text()))
                .collect();
            let changes: Vec<_> = texts
                .iter()
                .map(|(segment, text)| (*segment, text.as_str()))
                .collect();
            edits.extend(document.splice(&changes)?);
            edits.extend(
                fixes
                    .iter()
                    .filter(|(_, fix)| fix.joins_next)
                    .filter_map(|(&at, _)| document.line_end(at)),
            );
        }
        Ok(edits)
    }

    /// The files as the person has left them.
    pub fn files(&self, loaded: &Loaded) -> Result<Vec<File>, String> {
        apply_edits(&loaded.files, &self.splices(loaded)?).map_err(|problem| problem.detail)
    }

    pub fn decision(&self, loaded: &Loaded, verdict: Verdict) -> Result<Decision, String> {
        let packet = &loaded.packet;
        let mut edits = self.splices(loaded)?;
        let files = apply_edits(&loaded.files, &edits).map_err(|problem| problem.detail)?;
        edits.retain(|edit| !self.replaced.contains_key(&edit.file));
        let swapped = packet
            .files
            .iter()
            .zip(&files)
            .filter(|(file, _)| self.replaced.contains_key(&file.name));
        edits.extend(
            swapped.filter_map(|(old, new)| Edit::between(&old.name, &old.bytes, &new.bytes)),
        );
        Ok(Decision {
            rulings: self.rulings.clone(),
            findings: self.own.clone(),
            moved: self.moved.clone(),
            result_digest: (!edits.is_empty()).then(|| digest(&files)),
            edits,
            checklist: self
                .ticked
                .iter()
                .filter_map(|&item| packet.task.checklist.get(item).cloned())
                .collect(),
            note: Some(self.note.trim().to_owned()).filter(|note| !note.is_empty()),
            ..Decision::new(&packet.digest, verdict)
        })
    }
}

/// Each sets one thing, or with `None` clears it.
pub enum Change {
    Rule(FindingId, Option<Ruling>),
    /// Inserts or removes the person's nth finding.
    Own(usize, Option<Box<Finding>>),
    Move(FindingId, Option<Place>),
    Fix(Position, Option<Fix>),
    /// The file that replaces the named one, and the work as it then reads.
    Replace(String, Option<File>, Arc<Loaded>),
}

impl Change {
    pub fn moves_findings(&self) -> bool {
        matches!(self, Self::Own(..) | Self::Move(..) | Self::Replace(..))
    }

    /// Returns the change that takes it back.
    pub fn make(self, draft: &mut Draft, loaded: &mut Arc<Loaded>) -> Self {
        match self {
            Self::Rule(id, ruling) => Self::Rule(id.clone(), set(&mut draft.rulings, id, ruling)),
            Self::Move(id, place) => Self::Move(id.clone(), set(&mut draft.moved, id, place)),
            Self::Own(index, None) => Self::Own(index, Some(Box::new(draft.own.remove(index)))),
            Self::Own(index, Some(finding)) => {
                draft.own.insert(index, *finding);
                Self::Own(index, None)
            }
            Self::Fix(at, fix) => {
                let old = set(draft.fixes.entry(at.document).or_default(), at.segment, fix);
                if draft.fixes[&at.document].is_empty() {
                    draft.fixes.remove(&at.document);
                }
                Self::Fix(at, old)
            }
            Self::Replace(name, file, read) => Self::Replace(
                name.clone(),
                set(&mut draft.replaced, name, file),
                std::mem::replace(loaded, read),
            ),
        }
    }
}

fn set<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) -> Option<V> {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    }
}
