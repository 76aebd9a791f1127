//! Merging two people's changes to one text, line by line and in any encoding.
//!
//! Unlike a version control system's merge, changes to neighbouring lines do not conflict: in a
//! string table each line stands alone.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// After this long, the comparison settles for larger hunks, which conflict sooner.
const DIFF_TIME: Duration = Duration::from_secs(5);

/// Both changed this line of the base, which counts from 1.
#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    pub line: usize,
}

/// Lines of the base, and the bytes that take their place.
#[derive(PartialEq, Eq)]
struct Hunk {
    lines: Range<usize>,
    bytes: Vec<u8>,
}

pub fn merge_lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Vec<u8>, Conflict> {
    let base = lines(base);
    let mut all = hunks(&base, &lines(ours));
    all.extend(hunks(&base, &lines(theirs)));
    all.sort_by_key(|hunk| (hunk.lines.start, hunk.lines.end));
    all.dedup();
    for pair in all.windows(2) {
        let (earlier, later) = (&pair[0].lines, &pair[1].lines);
        if later.start < earlier.end || later == earlier {
            return Err(Conflict {
                line: later.start + 1,
            });
        }
    }
    let mut merged = Vec::new();
    let mut copied = 0;
    for hunk in all {
        merged.extend(base[copied..hunk.lines.start].concat());
        merged.extend(hunk.bytes);
        copied = hunk.lines.end;
    }
    merged.extend(base[copied..].concat());
    Ok(merged)
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn hunks(base: &[&[u8]], changed: &[&[u8]]) -> Vec<Hunk> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    let mut hunks = Vec::new();
    for operation in
        similar::capture_diff_slices_deadline(Algorithm::Myers, base, changed, deadline)
    {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if old.len() != new.len() {
            let bytes = changed[new].concat();
            hunks.push(Hunk { lines: old, bytes });
            continue;
        }
        // One hunk for each line, so that a change which both made is known for the same.
        for (line, bytes) in old.zip(&changed[new]) {
            hunks.push(Hunk {
                lines: line..line + 1,
                bytes: bytes.to_vec(),
            });
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_to_neighbouring_lines_are_both_kept_byte_for_byte() {
        let merged = merge_lines(b"a\r\nb\r\nc", b"\xe4\r\nb\r\nc", b"a\r\n\xdf\r\nc");
        assert_eq!(merged.unwrap(), b"\xe4\r\n\xdf\r\nc");
    }

    #[test]
    fn a_change_that_both_made_is_made_once() {
        assert_eq!(
            merge_lines(b"a\nb\n", b"A\nB\n", b"a\nB\n").unwrap(),
            b"A\nB\n"
        );
    }

    #[test]
    fn different_words_for_one_place_conflict() {
        assert_eq!(
            merge_lines(b"a\nb\n", b"a\n", b"a\nB\n"),
            Err(Conflict { line: 2 })
        );
        assert_eq!(
            merge_lines(b"a\n", b"a\nb\n", b"a\nc\n"),
            Err(Conflict { line: 2 })
        );
    }
}
