//! A person's fixes, as byte splices.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::content;
use super::file::{File, FileRole, file_roles};
use super::problem::{Problem, ProblemCode};

/// Replaces bytes `start..end` of `file`.
/// Every edit of a verdict counts from the same, unedited bytes.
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
    /// It splits no UTF-8 character, so that text can be sent as text.
    ///
    /// ```
    /// use signoff::packet::{Edit, File, apply_edits};
    ///
    /// let edit = Edit::between("a.txt", b"You owe 400.", b"You owe 900.").unwrap();
    /// assert_eq!((edit.start, edit.end), (8, 9));
    /// let fixed = apply_edits(&[File::new("a.txt", "You owe 400.")], &[edit]).unwrap();
    /// assert_eq!(fixed[0].bytes, "You owe 900.");
    /// ```
    pub fn between(file: &str, old: &[u8], new: &[u8]) -> Option<Self> {
        if old == new {
            return None;
        }
        let is_inside_character = |at: usize| new.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
        let mut head = count_equal(old.iter(), new.iter());
        while head > 0 && is_inside_character(head) {
            head -= 1;
        }
        let mut tail = count_equal(old[head..].iter().rev(), new[head..].iter().rev());
        while tail > 0 && is_inside_character(new.len() - tail) {
            tail -= 1;
        }
        Some(Self {
            file: file.into(),
            start: head,
            end: old.len() - tail,
            bytes: Bytes::copy_from_slice(&new[head..new.len() - tail]),
        })
    }
}

/// How many items are equal before the first that differs.
fn count_equal<I: Iterator<Item: PartialEq>>(these: I, those: I) -> usize {
    these.zip(those).take_while(|(a, b)| a == b).count()
}

/// `files` with `edits` made. Insertions at one place keep their order.
pub fn apply_edits(files: &[File], edits: &[Edit]) -> Result<Vec<File>, Problem> {
    let mut edits_by_file: BTreeMap<&str, Vec<&Edit>> = BTreeMap::new();
    for edit in edits {
        edits_by_file.entry(&edit.file).or_default().push(edit);
    }
    let mut edited = files.to_vec();
    for (file, role) in edited.iter_mut().zip(file_roles(files)) {
        let name = &file.name;
        let Some(its_edits) = edits_by_file.remove(name.as_str()) else {
            continue;
        };
        if role != FileRole::Work {
            return Err(bad_edit(format!(
                "{name} is not work, so it cannot be edited"
            )));
        }
        file.bytes = splice(&file.bytes, its_edits)?;
    }
    if let Some(name) = edits_by_file.keys().next() {
        return Err(bad_edit(format!(
            "an edit names {name}, which the job lacks"
        )));
    }
    Ok(edited)
}

/// Makes the edits of one file, whose bytes are `old`.
fn splice(old: &[u8], mut edits: Vec<&Edit>) -> Result<Bytes, Problem> {
    edits.sort_by_key(|edit| (edit.start, edit.end));
    let mut new = Vec::with_capacity(old.len());
    let mut copied_up_to = 0;
    for edit in edits {
        if edit.start < copied_up_to || edit.end < edit.start || edit.end > old.len() {
            return Err(bad_edit(format!(
                "the edit of bytes {}..{} overlaps another, or is not inside {}",
                edit.start, edit.end, edit.file
            )));
        }
        new.extend_from_slice(&old[copied_up_to..edit.start]);
        new.extend_from_slice(&edit.bytes);
        copied_up_to = edit.end;
    }
    new.extend_from_slice(&old[copied_up_to..]);
    Ok(new.into())
}

fn bad_edit(detail: String) -> Problem {
    Problem::new(ProblemCode::BadEdit, detail)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(start: usize, end: usize, text: &'static str) -> Edit {
        Edit {
            file: "a".into(),
            start,
            end,
            bytes: text.into(),
        }
    }

    #[test]
    fn the_edit_between_two_texts_takes_whole_characters() {
        let between = |old: &str, new: &str| Edit::between("a", old.as_bytes(), new.as_bytes());
        assert_eq!(between("Bär", "Bär"), None);
        assert_eq!(between("Bär", "Bör"), Some(edit(1, 3, "ö")));
        assert_eq!(between("é", "©"), Some(edit(0, 2, "©")));
        assert_eq!(between("aa", "aaa"), Some(edit(2, 2, "a")));
    }

    #[test]
    fn edits_count_from_the_unedited_bytes_and_may_not_overlap() {
        let files = [File::new("a", "one two")];
        let edits = [edit(4, 7, "2"), edit(0, 0, "<"), edit(0, 0, ">")];
        assert_eq!(apply_edits(&files, &edits).unwrap()[0].bytes, "<>one 2");
        let overlapping = apply_edits(&files, &[edit(0, 5, ""), edit(4, 7, "")]);
        assert_eq!(overlapping.unwrap_err().code, ProblemCode::BadEdit);
    }
}
