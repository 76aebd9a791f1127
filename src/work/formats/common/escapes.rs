//! Writing new words into a value, while the words that stay keep the file's own spelling.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use super::patch::{Change, Patch, common_ends};
use crate::work::model::Document;

/// How many of a format's spellings are tried for words inside a value.
const MOST_SPELLINGS: usize = 6;
/// After this long, the comparison of words settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// Is given some bytes of a written value, and what they read as.
pub type OnPiece<'a> = dyn FnMut(Range<usize>, &str) + 'a;

/// How a format spells a value.
pub trait Escapes {
    /// Calls `piece` with each stretch of `raw` in turn. Returns whether `raw` is well formed.
    fn scan(&self, raw: &str, piece: &mut OnPiece) -> bool;

    /// Ways to write `text` inside a value, the most usual first.
    fn spellings(&self, text: &str) -> Vec<String>;

    /// Ways to write `text` as all of a value.
    fn whole_spellings(&self, text: &str) -> Vec<String> {
        self.spellings(text)
    }

    /// Whether what reads as nothing, such as a hidden tag, outlives the words around it.
    fn keeps_silent_pieces(&self) -> bool {
        true
    }

    /// What `raw` reads as. A value with no escapes is not copied.
    fn value<'a>(&self, raw: &'a str) -> Cow<'a, str> {
        let mut value = Cow::Borrowed("");
        self.scan(raw, &mut |range, reads| {
            if range.len() == raw.len() && reads == raw {
                value = raw.into();
            } else {
                value.to_mut().push_str(reads);
            }
        });
        value
    }
}

/// Writes `text` as all of a value.
pub fn spell(escapes: &dyn Escapes, text: &str) -> Result<String, String> {
    let mut spellings = escapes.whole_spellings(text).into_iter();
    if let Some(written) = spellings.find(|written| reads_as(escapes, written, text)) {
        return Ok(written);
    }
    let is_odd_control = |c: &char| c.is_control() && !matches!(c, '\n' | '\t' | '\r');
    Err(match text.chars().find(is_odd_control) {
        Some(c) => format!(
            "this format cannot hold the character U+{:04X}",
            u32::from(c)
        ),
        None => "this format cannot hold that text".into(),
    })
}

/// Changes `raw` to read as `new`. It tries to change only the words that differ, then all from
/// the first difference to the last, and then the whole value.
pub fn respell(escapes: &dyn Escapes, raw: &str, new: &str) -> Result<String, String> {
    let old = OldValue::scan(escapes, raw);
    let common = common_ends(&old.reads, new);
    let all_differences = Hunk {
        old: common.strip(0..old.reads.len()),
        new: common.strip(0..new.len()),
    };
    let by_word = word_hunks(&old.reads, new, &all_differences);
    for hunks in [by_word, vec![all_differences]] {
        for spelling in 0..MOST_SPELLINGS {
            let Some(written) = old.rewrite(&hunks, new, spelling) else {
                break;
            };
            if reads_as(escapes, &written, new) {
                return Ok(written);
            }
        }
    }
    spell(escapes, new)
}

/// The patch that gives a new text to a string which the file has.
pub fn rewrite_string(
    document: &Document,
    escapes: &dyn Escapes,
    change: &Change,
) -> Result<Patch, String> {
    let string = &document.strings[change.segment];
    if let Some(slot) = &string.slot {
        return Ok(Patch::fill(slot, &spell(escapes, change.text)?));
    }
    let range = string
        .raw
        .clone()
        .ok_or("that string has no place in the file")?;
    let text = respell(escapes, &document.buffer.file[range.clone()], change.text)?;
    Ok(Patch { range, text })
}

/// [`rewrite_string`] for each of the changes.
pub fn rewrite_strings(
    document: &Document,
    escapes: &dyn Escapes,
    changes: &[Change],
) -> Result<Vec<Patch>, String> {
    changes
        .iter()
        .map(|change| rewrite_string(document, escapes, change))
        .collect()
}

fn reads_as(escapes: &dyn Escapes, written: &str, text: &str) -> bool {
    let mut value = String::new();
    let is_well_formed = escapes.scan(written, &mut |_, reads| value.push_str(reads));
    is_well_formed && value == text
}

/// Bytes of the old text, and those of the new text that take their place.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// One character, escape or silent stretch of a value.
struct Piece {
    /// Its bytes in the value as it is written.
    raw: Range<usize>,
    /// Its bytes in the value as it reads. There are none for a silent piece, such as a quote.
    reads: Range<usize>,
}

/// A value that is about to change.
struct OldValue<'a> {
    escapes: &'a dyn Escapes,
    raw: &'a str,
    reads: String,
    pieces: Vec<Piece>,
}

impl<'a> OldValue<'a> {
    fn scan(escapes: &'a dyn Escapes, raw: &'a str) -> Self {
        let mut pieces = Vec::new();
        let mut reads = String::new();
        escapes.scan(raw, &mut |range, text| {
            let start = reads.len();
            reads.push_str(text);
            if raw[range.clone()] != *text {
                pieces.push(Piece {
                    raw: range,
                    reads: start..reads.len(),
                });
                return;
            }
            for (at, c) in text.char_indices() {
                let end = at + c.len_utf8();
                pieces.push(Piece {
                    raw: range.start + at..range.start + end,
                    reads: start + at..start + end,
                });
            }
        });
        // Words that are added at the very end go before this last piece, which writes nothing.
        pieces.push(Piece {
            raw: raw.len()..raw.len(),
            reads: reads.len()..usize::MAX,
        });
        Self {
            escapes,
            raw,
            reads,
            pieces,
        }
    }

    /// The value with these hunks in the format's spelling of that number. None if it has no such spelling.
    fn rewrite(&self, hunks: &[Hunk], new: &str, spelling: usize) -> Option<String> {
        let mut written = String::new();
        let mut hunks = hunks.iter().peekable();
        let mut deleting = 0..0;
        for piece in &self.pieces {
            while let Some(hunk) = hunks.next_if(|hunk| self.goes_before(hunk, piece)) {
                written += self
                    .escapes
                    .spellings(&new[hunk.new.clone()])
                    .get(spelling)?;
                deleting = hunk.old.clone();
            }
            let is_silent = piece.reads.is_empty();
            let outlives_its_words =
                self.escapes.keeps_silent_pieces() || piece.reads.start == deleting.start;
            if is_silent && outlives_its_words || !deleting.contains(&piece.reads.start) {
                written += &self.raw[piece.raw.clone()];
            }
        }
        Some(written)
    }

    /// Whether a hunk's new words are written before this piece.
    fn goes_before(&self, hunk: &Hunk, piece: &Piece) -> bool {
        if hunk.old.start > piece.reads.start {
            return false;
        }
        if !piece.reads.is_empty() {
            return true;
        }
        // Added words go inside the value's quotes, but outside a hidden tag that has just closed.
        let piece_comes_first =
            piece.raw.start == 0 || self.raw[piece.raw.clone()].starts_with("</");
        hunk.old.is_empty() && !piece_comes_first
    }
}

/// `hunk`, cut down to the words that differ.
fn word_hunks(old: &str, new: &str, hunk: &Hunk) -> Vec<Hunk> {
    let old = Words::of(old, hunk.old.clone());
    let new = Words::of(new, hunk.new.clone());
    let deadline = Instant::now() + DIFF_TIME;
    let operations = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &old.words,
        &new.words,
        Some(deadline),
    );
    operations
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
        .map(|operation| Hunk {
            old: old.bytes(operation.old_range()),
            new: new.bytes(operation.new_range()),
        })
        .collect()
}

/// A stretch of text as words, blanks and punctuation.
struct Words<'a> {
    words: Vec<&'a str>,
    /// The byte at which each starts, and then the end of the last.
    starts: Vec<usize>,
}

impl<'a> Words<'a> {
    fn of(text: &'a str, range: Range<usize>) -> Self {
        let mut words = Vec::new();
        let mut starts = Vec::new();
        for (at, word) in text[range.clone()].split_word_bound_indices() {
            words.push(word);
            starts.push(range.start + at);
        }
        starts.push(range.end);
        Self { words, starts }
    }

    fn bytes(&self, words: Range<usize>) -> Range<usize> {
        self.starts[words.start]..self.starts[words.end]
    }
}
