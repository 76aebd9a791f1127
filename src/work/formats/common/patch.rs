//! What a writer is asked for, and what it answers with.

use std::ops::Range;

use crate::work::model::Slot;

/// A segment, and what it should read as.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub segment: usize,
    pub text: &'a str,
}

/// The changes to one document. Each list is in the order of the segments.
pub struct Changes<'a> {
    /// Changes to segments that the file has.
    pub present: Vec<Change<'a>>,
    /// Texts for strings that only the source has, which must be inserted. Only a string table has these.
    pub missing: Vec<Change<'a>>,
}

/// Replaces bytes of the file's decoded text.
pub struct Patch {
    pub range: Range<usize>,
    pub text: String,
}

impl Patch {
    pub fn insert(at: usize, text: String) -> Self {
        Self {
            range: at..at,
            text,
        }
    }

    /// Puts a value, already spelled for its format, into a slot.
    pub fn fill(slot: &Slot, written: &str) -> Self {
        Self {
            range: slot.range.clone(),
            text: format!("{}{written}{}", slot.before, slot.after),
        }
    }
}

/// How many bytes two texts share at each end. The two ends do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommonEnds {
    head: usize,
    tail: usize,
}

impl CommonEnds {
    /// The range of one of the texts, without these ends.
    pub fn strip(self, range: Range<usize>) -> Range<usize> {
        range.start + self.head..range.end - self.tail
    }
}

/// The whole characters that `a` and `b` share at the start, and then at the end.
pub fn common_ends(a: &str, b: &str) -> CommonEnds {
    let head = shared_bytes(a.chars(), b.chars());
    let tail = shared_bytes(a[head..].chars().rev(), b[head..].chars().rev());
    CommonEnds { head, tail }
}

fn shared_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    let shared = a.zip(b).take_while(|(a, b)| a == b);
    shared.map(|(c, _)| c.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_ends_neither_overlap_nor_cut_a_character() {
        assert_eq!(common_ends("aa", "aaa"), CommonEnds { head: 2, tail: 0 });
        assert_eq!(common_ends("äöx", "äüx"), CommonEnds { head: 2, tail: 1 });
    }
}
