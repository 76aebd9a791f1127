//! Finds phrases in text: exactly, as whole words, or loosely, in another inflection.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use unicode_normalization::UnicodeNormalization;

/// From Thai upwards, scripts are taken to have no spaces between words and no endings on them.
const FIRST_UNSPACED: char = '\u{e00}';

/// A phrase that was found.
#[derive(Debug, PartialEq)]
pub struct Found {
    /// The index of the rule that the phrase is from.
    pub rule: usize,
    /// Bytes of the text, with a plural ending if there is one.
    pub range: Range<usize>,
}

/// Finds many phrases at once, as whole words in any case.
pub struct Finder {
    automaton: AhoCorasick,
    /// The rule of each of the automaton's patterns.
    rules: Vec<usize>,
}

impl Finder {
    /// Each phrase comes with the index of its rule.
    pub fn new<'a>(phrases: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let mut patterns = Vec::new();
        let mut rules = Vec::new();
        for (rule, phrase) in phrases.filter(|(_, phrase)| !phrase.is_empty()) {
            // An accent may be a character of its own, in the glossary or in the text.
            let composed = lower(&String::from_iter(phrase.nfc()));
            let decomposed = lower(&String::from_iter(phrase.nfd()));
            let differ = composed != decomposed;
            patterns.push(composed);
            if differ {
                patterns.push(decomposed);
            }
            rules.resize(patterns.len(), rule);
        }
        let automaton =
            AhoCorasick::new(patterns).expect("a file within the limits fits the automaton");
        Self { automaton, rules }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The phrases in `text`, in order. One inside a longer one, or inside a placeholder, does not count.
    pub fn find(&self, text: &str) -> Vec<Found> {
        if self.is_empty() {
            return Vec::new();
        }
        let text = lower(text);
        let mut found = Vec::new();
        for candidate in self.automaton.find_overlapping_iter(&text) {
            if let Some(range) = as_whole_words(&text, candidate.range()) {
                found.push(Found {
                    rule: self.rules[candidate.pattern()],
                    range,
                });
            }
        }
        found.sort_by_key(|found| (found.range.start, Reverse(found.range.end)));
        found.dedup_by(|later, kept| later.range.end <= kept.range.end);
        found
    }
}

/// The match with any English plural ending, unless it is only part of a word or of some code.
fn as_whole_words(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let is_in_word = |c: char| c == '_' || (c.is_alphanumeric() && c < FIRST_UNSPACED);
    let before = &text[..range.start];
    let phrase = &text[range.clone()];
    let after = &text[range.end..];
    let is_code = before.ends_with(['{', '<', '/', '$', '%'])
        || before.ends_with("%(")
        || before.ends_with("{{ ");
    let starts_in_word = before.ends_with(is_in_word) && phrase.starts_with(is_in_word);
    if is_code || starts_in_word {
        return None;
    }
    if !phrase.ends_with(is_in_word) {
        return Some(range);
    }
    let ends_the_word = |ending: &&str| {
        after
            .strip_prefix(ending)
            .is_some_and(|rest| !rest.starts_with(is_in_word))
    };
    let ending = ["", "s", "es"].into_iter().find(ends_the_word)?;
    Some(range.start..range.end + ending.len())
}

/// Lower case with every character at the byte where it was, so that places in it are places in `text`.
pub fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let in_place = |c: char| match c.to_lowercase().next() {
        Some(lower) if lower.len_utf8() == c.len_utf8() => lower,
        _ => c,
    };
    text.chars().map(in_place).collect()
}

/// Whether each word of `phrase` is in `text`, allowing for another ending, a compound, or an accent
/// on a vowel. Both are in lower case.
pub fn is_inflected_in(text: &str, phrase: &str) -> bool {
    let text = String::from_iter(text.nfc());
    let phrase = String::from_iter(phrase.nfc());
    let mut words = phrase.split([' ', '-']).filter(|word| !word.is_empty());
    text.contains(&phrase) || words.all(|word| has_stem(&text, &stem(word)))
}

/// A word without the letters that an ending could change.
fn stem(word: &str) -> Vec<char> {
    let mut letters: Vec<_> = word.chars().collect();
    if letters.iter().all(|&c| c < FIRST_UNSPACED) {
        let ending = match letters.len() {
            0..=3 => 0,
            4..=6 => 1,
            _ => 2,
        };
        letters.truncate(letters.len() - ending);
    }
    letters
}

fn has_stem(text: &str, stem: &[char]) -> bool {
    text.char_indices().any(|(at, _)| {
        let mut rest = text[at..].chars();
        stem.iter()
            .all(|&letter| rest.next().is_some_and(|c| is_alike(letter, c)))
    })
}

/// An accented vowel passes for any vowel, as in "Korb" and "Körbe".
fn is_alike(a: char, b: char) -> bool {
    let is_vowel = |c: char| "aeiouäöüáéíóúàèìòùâêîôûąę".contains(c);
    a == b || (is_vowel(a) && is_vowel(b) && !(a.is_ascii() && b.is_ascii()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_whole_phrase_is_found_outside_placeholders() {
        let finder = Finder::new(["cart", "shopping cart"].into_iter().enumerate());
        assert_eq!(
            finder.find("Shopping Carts"),
            [Found {
                rule: 1,
                range: 0..14
            }]
        );
        assert_eq!(
            finder.find("cartoon {cart} go-cart"),
            [Found {
                rule: 0,
                range: 18..22
            }]
        );
    }

    #[test]
    fn lower_case_moves_no_byte() {
        assert_eq!(lower("İÄ"), "İä");
    }

    #[test]
    fn an_inflection_or_a_compound_counts_as_the_word() {
        assert!(is_inflected_in("die warenkörbe", "warenkorb"));
        assert!(is_inflected_in("w koszyku", "koszyk"));
        assert!(!is_inflected_in("der wagen", "warenkorb"));
    }
}
