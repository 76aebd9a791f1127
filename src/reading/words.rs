//! The words of a text, and which of them differ between two texts. Offsets are bytes.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

/// A comparison that takes longer than this gives an answer that is coarser, and still right.
const PATIENCE: Duration = Duration::from_millis(10);

/// Words of an old text, and the words of a new one that replace them. Either may be empty.
#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// A text cut into words, spaces and marks.
struct Pieces<'a> {
    starts: Vec<usize>,
    pieces: Vec<&'a str>,
    length: usize,
}

impl<'a> Pieces<'a> {
    fn new(text: &'a str) -> Self {
        let (starts, pieces) = text.split_word_bound_indices().unzip();
        Self {
            starts,
            pieces,
            length: text.len(),
        }
    }

    fn bytes(&self, pieces: Range<usize>) -> Range<usize> {
        let offset = |piece| self.starts.get(piece).copied().unwrap_or(self.length);
        offset(pieces.start)..offset(pieces.end)
    }
}

/// The differences in order. Two with only a space between them read as one, and are given as one.
pub fn differences(old_text: &str, new_text: &str) -> Vec<Difference> {
    let before = Pieces::new(old_text);
    let after = Pieces::new(new_text);
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &before.pieces,
        &after.pieces,
        deadline,
    );

    let mut found: Vec<Difference> = Vec::new();
    for step in steps.iter().filter(|step| step.tag() != DiffTag::Equal) {
        let old = before.bytes(step.old_range());
        let new = after.bytes(step.new_range());
        match found.last_mut() {
            Some(last) if matches!(old_text.get(last.old.end..old.start), Some("" | " ")) => {
                last.old.end = old.end;
                last.new.end = new.end;
            }
            _ => found.push(Difference { old, new }),
        }
    }
    found
}

/// The words and marks that a person can select.
pub fn selectable(text: &str) -> Vec<Range<usize>> {
    text.split_word_bound_indices()
        .filter(|(_, word)| !word.trim().is_empty())
        .map(|(start, word)| start..start + word.len())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_words_with_a_space_between_are_one_difference() {
        let found = differences("a big red door", "a small blue door");
        assert_eq!(
            found,
            [Difference {
                old: 2..9,
                new: 2..12
            }]
        );
    }

    #[test]
    fn spaces_cannot_be_selected() {
        assert_eq!(selectable("für  dich!"), [0..4, 6..10, 10..11]);
    }
}
