//! What is kept on disk between runs: the draft, and the person's place in the work.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::loaded::Loaded;

/// A new field must have a default, so that older drafts open.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    pub draft: Arc<Draft>,
    pub cursor: Option<Cursor>,
    /// Where the cursor was in each part that it has left.
    pub left_at: BTreeMap<usize, Cursor>,
    /// The index of the current finding.
    pub current: Option<usize>,
    /// Tells this saving from every other.
    pub stamp: String,
}

/// Where a person is in the work, and how far it is scrolled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub part: usize,
    pub segment: usize,
    /// The first segment that is in view.
    pub top: usize,
    /// How many of that segment's rows are scrolled out of view.
    pub top_row: usize,
    /// In a grid, the first column that scrolls.
    pub left: usize,
}

impl Cursor {
    /// On `segment`, with that at the top.
    pub fn on(part: usize, segment: usize) -> Self {
        Self {
            part,
            segment,
            top: segment,
            ..Self::default()
        }
    }

    pub fn start(loaded: &Loaded, part: usize) -> Self {
        Self::on(part, loaded.parts[part].segments.start)
    }

    pub fn fits(&self, loaded: &Loaded) -> bool {
        let Some(part) = loaded.parts.get(self.part) else {
            return false;
        };
        part.segments.contains(&self.segment) && part.segments.contains(&self.top)
    }

    /// The same place in work that has been read again, or else the start of the nearest part.
    pub fn nearest(self, loaded: &Loaded) -> Self {
        if self.fits(loaded) {
            return self;
        }
        Self::start(loaded, self.part.min(loaded.parts.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Ruling;
    use crate::work::Position;

    const FORMAT_1: &str = r#"{
        "draft": {
            "rulings": {"f1": "confirmed", "f2": "dismissed"},
            "own": [{"lens": "reviewer", "severity": "high", "says": "Too low",
                     "at": {"file": "a.txt", "line": 1, "quote": "400"}}],
            "moved": {"f2": {"file": "a.txt", "line": 2}},
            "fixes": {"0": {"1": {"was": "by May", "splices": [[{"start": 3, "end": 6}, "June"]],
                                  "joins_next": false}}},
            "replaced": {"b.txt": {"name": "b.txt", "text": "new\n"}},
            "note": "Nearly there",
            "ticked": [0, 2],
            "half_comment": "Is th",
            "half_edit": [0, 2, "Yours, "]
        },
        "cursor": {"part": 0, "segment": 2, "top": 1, "top_row": 0, "left": 0},
        "left_at": {"1": {"part": 1, "segment": 0, "top": 0, "top_row": 0, "left": 0}},
        "current": 1,
        "stamp": "window_1.7"
    }"#;

    #[test]
    fn a_draft_of_format_1_opens_whole() {
        let saved: Saved = serde_json::from_str(FORMAT_1).unwrap();
        assert_eq!(saved.draft.rulings["f2"], Ruling::Dismissed);
        let fix = saved.draft.fix(Position {
            document: 0,
            segment: 1,
        });
        assert_eq!(fix.unwrap().text(), "by June");
        let half_edit = saved.draft.half_edit.as_ref().unwrap();
        assert_eq!(half_edit.segment, 2);

        let stored: serde_json::Value = serde_json::from_str(FORMAT_1).unwrap();
        assert_eq!(serde_json::to_value(&saved).unwrap(), stored);
    }
}
