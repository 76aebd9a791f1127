//! Standing a revised text beside the one that it was made from, where lines have come, gone or moved.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Document;

/// How many of the source's lines, after the last that paired, a changed line is compared with.
const REACH: usize = 32;

/// Each line's pair: one that is the same, or else the next that shares half of its words. None if too few are the
/// same for it to be a revision, as in a translation. `ours` and `theirs` are the lines that are not blank.
pub fn pairs(
    work: &Document,
    ours: &[usize],
    source: &Document,
    theirs: &[usize],
) -> Option<Vec<Option<u32>>> {
    let mut waiting = HashMap::<_, VecDeque<_>>::default();
    for (nth, &line) in theirs.iter().enumerate() {
        waiting
            .entry(unnumbered(source.text(line)))
            .or_default()
            .push_back(nth);
    }
    let same: Vec<_> = ours
        .iter()
        .map(|&line| waiting.get_mut(unnumbered(work.text(line)))?.pop_front())
        .collect();
    if same.iter().flatten().count() * 3 < ours.len().min(theirs.len()).max(1) {
        return None;
    }
    let mut left: Vec<_> = theirs.iter().map(|_| None).collect();
    for nth in waiting.into_values().flatten() {
        left[nth] = Some(words(source.text(theirs[nth])));
    }
    let (mut pairs, mut next) = (vec![None; work.len()], 0);
    for (&line, same) in ours.iter().zip(same) {
        let changed = || {
            let own = words(work.text(line));
            (next..theirs.len())
                .take(REACH)
                .find(|&nth| left[nth].as_ref().is_some_and(|other| alike(&own, other)))
        };
        if let Some(nth) = same.or_else(changed) {
            (pairs[line], left[nth], next) = (Some(theirs[nth] as u32), None, nth + 1);
        }
    }
    Some(pairs)
}

/// Without a clause's number, which changes with every clause that is added above it.
fn unnumbered(line: &str) -> &str {
    let numbered = |(label, _): &(&str, &str)| {
        label.len() <= 8
            && (label.ends_with(')') || label.contains('.') && label.starts_with(char::is_numeric))
    };
    line.trim()
        .split_once([' ', '\t'])
        .filter(numbered)
        .map_or(line, |(_, rest)| rest)
        .trim()
}

fn words(line: &str) -> Vec<&str> {
    let mut words: Vec<_> = unnumbered(line)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn alike(ours: &[&str], theirs: &[&str]) -> bool {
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
