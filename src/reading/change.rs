//! The changes that build a draft. Making one gives the change that takes it back, and that is all
//! that undo needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::draft::Draft;
use super::fix::Fix;
use super::loaded::Loaded;
use crate::packet::{File, Finding, FindingId, Place, Ruling};
use crate::work::Position;

/// Where a change holds an `Option`, `None` clears what it would set.
pub enum Change {
    Rule(FindingId, Option<Ruling>),
    /// Makes this the person's nth finding.
    InsertOwn(usize, Box<Finding>),
    RemoveOwn(usize),
    Move(FindingId, Option<Place>),
    Fix(Position, Option<Fix>),
    Replace {
        name: String,
        file: Option<File>,
        /// The packet as it reads after the change.
        loaded: Arc<Loaded>,
    },
}

impl Change {
    /// Whether the findings must be placed again after it.
    pub fn moves_findings(&self) -> bool {
        matches!(
            self,
            Self::InsertOwn(..) | Self::RemoveOwn(_) | Self::Move(..) | Self::Replace { .. }
        )
    }

    pub fn changes_text(&self) -> bool {
        matches!(self, Self::Fix(..) | Self::Replace { .. })
    }

    /// Returns the change that takes it back.
    pub fn make(self, draft: &mut Draft, current: &mut Arc<Loaded>) -> Self {
        match self {
            Self::Rule(id, ruling) => {
                let old = set(&mut draft.rulings, id.clone(), ruling);
                Self::Rule(id, old)
            }
            Self::Move(id, place) => {
                let old = set(&mut draft.moved, id.clone(), place);
                Self::Move(id, old)
            }
            Self::InsertOwn(index, finding) => {
                draft.own.insert(index, *finding);
                Self::RemoveOwn(index)
            }
            Self::RemoveOwn(index) => Self::InsertOwn(index, Box::new(draft.own.remove(index))),
            Self::Fix(at, fix) => {
                let fixes = draft.fixes.entry(at.document).or_default();
                let old = set(fixes, at.segment, fix);
                if fixes.is_empty() {
                    draft.fixes.remove(&at.document);
                }
                Self::Fix(at, old)
            }
            Self::Replace { name, file, loaded } => Self::Replace {
                file: set(&mut draft.replaced, name.clone(), file),
                loaded: std::mem::replace(current, loaded),
                name,
            },
        }
    }
}

/// Returns the value that was there.
fn set<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) -> Option<V> {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    }
}
