//! Which of the texts that are the same as their sources should not be.
//!
//! "OK", a brand and a borrowed word are right as they are. The file itself shows which words its
//! language borrows: they are in its translated strings too.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::subject::Subject;
use super::words::{is_common_english, weight, words};
use crate::lens::builtin::message::{self, Context};
use crate::lens::builtin::select::{Pair, pairs};
use crate::work::Layout;

/// With this many words, a text is a sentence, and is not borrowed whole.
const SENTENCE_WORDS: usize = 4;
/// In a script with no spaces, a run that is worth this many letters is more than a name.
const PHRASE_WEIGHT: f64 = 20.0;
/// A file is a copy if most of its texts are the source's, and there are at least this many.
const FEWEST_COPIED: usize = 10;

pub struct Untranslated<'a> {
    subject: &'a Subject<'a>,
    /// So much is the same that single words and names are not to be excused.
    is_copy: bool,
    /// The words of the texts that were translated, in lower case.
    borrowed: OnceCell<HashSet<String>>,
}

impl<'a> Untranslated<'a> {
    pub fn of(subject: &'a Subject<'a>) -> Self {
        let mut same = 0;
        let mut changed = 0;
        for Pair { text, source, .. } in pairs(subject.work, subject.index) {
            if text.trim() != source.trim() {
                changed += 1;
            } else if has_more_than_capitals(text) {
                same += 1;
            }
        }
        // Prose and sheets may be mostly code or names.
        let is_mostly_same =
            subject.document.layout == Layout::Strings && same >= FEWEST_COPIED && same > changed;
        Self {
            subject,
            is_copy: changed == 0 || is_mostly_same,
            borrowed: OnceCell::new(),
        }
    }

    /// `text` is the same as its source.
    pub fn includes(&self, text: &str) -> bool {
        if !self.subject.is_translation {
            return false;
        }
        let text = without_code(text);
        if self.is_copy {
            return has_more_than_capitals(&text);
        }
        let words: Vec<_> = words(&text).collect();
        let plain: Vec<_> = words.iter().filter(|word| is_plain(word)).collect();
        let is_sentence = words.len() >= SENTENCE_WORDS && plain.len() * 2 > words.len();
        let is_unspaced_phrase = plain.iter().any(|word| is_unspaced_phrase(word));
        let has_own_word = words.len() > 1 && plain.iter().any(|word| !self.is_borrowed(word));
        let is_english = |word: &&str| is_common_english(word) && !self.is_borrowed(word);
        is_sentence || is_unspaced_phrase || has_own_word || words.iter().any(is_english)
    }

    fn is_borrowed(&self, word: &str) -> bool {
        let borrowed = self.borrowed.get_or_init(|| {
            let pairs = pairs(self.subject.work, self.subject.index);
            let translated = pairs.filter(|pair| pair.text.trim() != pair.source.trim());
            let words: HashSet<_> = translated.flat_map(|pair| words(pair.text)).collect();
            words.into_iter().map(str::to_lowercase).collect()
        });
        borrowed.contains(&word.to_lowercase())
    }
}

/// A word with a capital may be a name.
pub fn is_plain(word: &str) -> bool {
    !word.contains(char::is_uppercase)
}

fn is_unspaced_phrase(word: &str) -> bool {
    !word.contains(char::is_lowercase) && weight(word) >= PHRASE_WEIGHT
}

fn has_more_than_capitals(text: &str) -> bool {
    words(text).any(|word| !word.chars().all(char::is_uppercase))
}

/// The text with spaces in place of its placeholders, its tags, ICU's syntax and `code`.
pub fn without_code(text: &str) -> String {
    let printed = message::parse(text, Context::default()).own_words();
    let outside_backticks: Vec<_> = printed.split('`').step_by(2).collect();
    outside_backticks.join(" ")
}
