//! What differs between two texts, word by word.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use super::text::{Text, Tone};

/// Past this the answer is coarser, and still right.
const PATIENCE: Duration = Duration::from_millis(10);

/// Bytes of the old text, and the bytes of the new one that replace them.
pub type Difference = (Range<usize>, Range<usize>);

pub fn differences(old: &str, new: &str) -> Vec<Difference> {
    let [(old_starts, old_words), (new_starts, new_words)] = [old, new].map(|text| {
        text.split_word_bound_indices()
            .unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let bytes = |starts: &[usize], text: &str, words: Range<usize>| {
        let offset = |word| starts.get(word).copied().unwrap_or(text.len());
        offset(words.start)..offset(words.end)
    };
    let deadline = Some(Instant::now() + PATIENCE);
    let mut found: Vec<Difference> = Vec::new();
    for op in
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline)
    {
        let (tag, before, after) = op.as_tag_tuple();
        let (before, after) = (
            bytes(&old_starts, old, before),
            bytes(&new_starts, new, after),
        );
        match found.last_mut() {
            _ if tag == DiffTag::Equal => {}
            // Changes with only a space between them read as one.
            Some(last) if matches!(old.get(last.0.end..before.start), Some("" | " ")) => {
                (last.0.end, last.1.end) = (before.end, after.end);
            }
            _ => found.push((before, after)),
        }
    }
    found
}

/// Both texts in one, with signs that read without colour.
pub fn merged(old: &str, new: &str) -> Text {
    let (mut text, mut copied) = (Text::default(), 0);
    for (before, after) in differences(old, new) {
        text.push(&old[copied..before.start], Tone::Plain);
        copied = before.end;
        for (open, words, close, tone) in [
            ("[-", &old[before], "-]", Tone::Deleted),
            ("{+", &new[after], "+}", Tone::Inserted),
        ] {
            if !words.is_empty() {
                text = text
                    .and(open, Tone::Muted)
                    .and(words, tone)
                    .and(close, Tone::Muted);
            }
        }
    }
    text.and(&old[copied..], Tone::Plain)
}

/// The words that can be selected.
pub fn selectable(text: &str) -> Vec<Range<usize>> {
    let words = text
        .split_word_bound_indices()
        .filter(|(_, word)| !word.trim().is_empty());
    words.map(|(at, word)| at..at + word.len()).collect()
}
