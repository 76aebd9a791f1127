//! Pairing a revised text with the one that it was made from, where lines have come, gone or moved.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::work::model::Document;

/// How many of the source's lines, after the last that paired, a changed line is compared with.
const REACH: usize = 32;

/// A document's lines that are not blank.
pub struct Filled<'a> {
    pub document: &'a Document,
    pub lines: Vec<usize>,
}

impl<'a> Filled<'a> {
    pub fn of(document: &'a Document) -> Self {
        let is_filled = |&line: &usize| !document.text(line).trim().is_empty();
        Self {
            document,
            lines: (0..document.len()).filter(is_filled).collect(),
        }
    }

    fn text(&self, nth: usize) -> &'a str {
        self.document.text(self.lines[nth])
    }
}

/// Each line's pair: one that is the same, or else the next that shares half of its words.
/// None if under a third are the same, which is too few for a revision, as in a translation.
pub fn pair(ours: &Filled, theirs: &Filled) -> Option<Vec<Option<u32>>> {
    let mut unclaimed = HashMap::<&str, VecDeque<usize>>::default();
    for nth in 0..theirs.lines.len() {
        unclaimed
            .entry(unnumbered(theirs.text(nth)))
            .or_default()
            .push_back(nth);
    }
    let mut identical = Vec::with_capacity(ours.lines.len());
    for nth in 0..ours.lines.len() {
        let candidates = unclaimed.get_mut(unnumbered(ours.text(nth)));
        identical.push(candidates.and_then(VecDeque::pop_front));
    }
    let shorter = ours.lines.len().min(theirs.lines.len());
    if identical.iter().flatten().count() * 3 < shorter.max(1) {
        return None;
    }

    // The words of each of the source's lines that is still free to pair.
    let mut free = vec![None; theirs.lines.len()];
    for nth in unclaimed.into_values().flatten() {
        free[nth] = Some(words(theirs.text(nth)));
    }
    let mut pairs = vec![None; ours.document.len()];
    let mut next = 0;
    for (&line, same) in ours.lines.iter().zip(identical) {
        let found = same.or_else(|| find_alike(ours.document.text(line), &free, next));
        if let Some(nth) = found {
            pairs[line] = Some(theirs.lines[nth] as u32);
            free[nth] = None;
            next = nth + 1;
        }
    }
    Some(pairs)
}

fn find_alike(line: &str, free: &[Option<Vec<&str>>], from: usize) -> Option<usize> {
    let own = words(line);
    let is_alike = |&nth: &usize| {
        free[nth]
            .as_ref()
            .is_some_and(|other| are_alike(&own, other))
    };
    (from..free.len()).take(REACH).find(is_alike)
}

/// A line without its clause number, which changes with every clause that is added above it.
fn unnumbered(line: &str) -> &str {
    let line = line.trim();
    match line.split_once([' ', '\t']) {
        Some((label, rest)) if is_clause_number(label) => rest.trim(),
        _ => line,
    }
}

/// Whether a word is like `(a)` or `2.1`.
fn is_clause_number(label: &str) -> bool {
    label.len() <= 8
        && (label.ends_with(')') || label.contains('.') && label.starts_with(char::is_numeric))
}

/// A line's different words, sorted.
fn words(line: &str) -> Vec<&str> {
    let mut words: Vec<_> = unnumbered(line)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// Whether two sorted lists share at least half of their mean number of words.
fn are_alike(ours: &[&str], theirs: &[&str]) -> bool {
    let (fewer, more) = if ours.len() < theirs.len() {
        (ours, theirs)
    } else {
        (theirs, ours)
    };
    let shared = fewer
        .iter()
        .filter(|word| more.binary_search(word).is_ok())
        .count();
    shared > 0 && 4 * shared >= ours.len() + theirs.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clause_number_is_dropped() {
        assert_eq!(unnumbered(" 2.1\tFees"), "Fees");
        assert_eq!(unnumbered("(iv) Fees"), "Fees");
        assert_eq!(unnumbered("30 days"), "30 days");
    }

    #[test]
    fn lines_are_alike_from_half_of_their_words() {
        assert!(are_alike(&words("a b c d"), &words("a b x y")));
        assert!(!are_alike(&words("a b c d"), &words("a x y z")));
        assert!(!are_alike(&words("--"), &words("**")));
    }
}
