//! A person's fixes, as byte splices.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{File, FileRole, Problem, ProblemCode, content, file_roles};

/// Replaces bytes `start..end` of `file`. Every edit of a verdict counts from the same, unedited bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Edit {
    pub file: String,
    pub start: usize,
    pub end: usize,
    #[serde(flatten, with = "content")]
    #[schema(value_type = content::Content)]
    pub bytes: Bytes,
}

impl Edit {
    /// The one splice that turns `old` into `new`, or none if they are the same.
    pub fn between(file: &str, old: &[u8], new: &[u8]) -> Option<Self> {
        let inside_character = |at: usize| new.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
        let mut head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        while head > 0 && inside_character(head) {
            head -= 1;
        }
        let mut tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        while tail > 0 && inside_character(new.len() - tail) {
            tail -= 1;
        }
        let bytes = Bytes::copy_from_slice(&new[head..new.len() - tail]);
        (old != new).then(|| Self {
            file: file.into(),
            start: head,
            end: old.len() - tail,
            bytes,
        })
    }
}

/// `files` with `edits` made. Insertions at one place keep their order.
pub fn apply_edits(files: &[File], edits: &[Edit]) -> Result<Vec<File>, Problem> {
    let bad = |detail: String| Problem::new(ProblemCode::BadEdit, detail);
    let mut by_file: BTreeMap<&str, Vec<&Edit>> = BTreeMap::new();
    for edit in edits {
        by_file.entry(&edit.file).or_default().push(edit);
    }
    let mut edited = files.to_vec();
    for (file, role) in edited.iter_mut().zip(file_roles(files)) {
        let Some(mut edits) = by_file.remove(file.name.as_str()) else {
            continue;
        };
        if role != FileRole::Work {
            return Err(bad(format!(
                "{} is not work, so it cannot be edited",
                file.name
            )));
        }
        edits.sort_by_key(|edit| (edit.start, edit.end));
        let (mut bytes, mut copied) = (Vec::with_capacity(file.bytes.len()), 0);
        for edit in edits {
            if edit.start < copied || edit.end < edit.start || edit.end > file.bytes.len() {
                let Edit {
                    file, start, end, ..
                } = edit;
                return Err(bad(format!(
                    "the edit of bytes {start}..{end} overlaps another, or is not inside {file}"
                )));
            }
            bytes.extend_from_slice(&file.bytes[copied..edit.start]);
            bytes.extend_from_slice(&edit.bytes);
            copied = edit.end;
        }
        bytes.extend_from_slice(&file.bytes[copied..]);
        file.bytes = bytes.into();
    }
    by_file.keys().next().map_or(Ok(edited), |name| {
        Err(bad(format!("an edit names {name}, which the job lacks")))
    })
}
