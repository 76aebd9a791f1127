//! Pairing prose and code with their source, line by line.

use foldhash::HashSet;

use super::revision::{self, Filled};
use crate::work::model::Document;
use crate::work::text::numbered;

/// Each line's pair. Lines pair in order where their counts allow, unless their words show that they have moved.
pub fn pair(work: &mut Document, source: &Document) -> Vec<Option<u32>> {
    let ours = Filled::of(work);
    let theirs = Filled::of(source);
    let in_order = pair_in_order(&ours, &theirs);
    let Some(by_words) = revision::pair(&ours, &theirs) else {
        return in_order;
    };
    if !in_order.is_empty() && count_moved(&ours, source, &in_order, &by_words) <= 1 {
        return in_order;
    }
    let gone = unpaired_line_numbers(&theirs, &by_words);
    if !gone.is_empty() {
        let lines = numbered("line", &gone);
        work.notices
            .push(format!("Nothing here is like {lines} of {}", source.name));
    }
    work.revised = true;
    by_words
}

/// Pairs documents that have as many lines, or as many that are not blank. Others get no pairs.
fn pair_in_order(ours: &Filled, theirs: &Filled) -> Vec<Option<u32>> {
    let length = ours.document.len();
    let as_many_filled = ours.lines.len() == theirs.lines.len();
    if as_many_filled && (ours.lines != theirs.lines || length != theirs.document.len()) {
        let mut pairs = vec![None; length];
        for (&our, &their) in ours.lines.iter().zip(&theirs.lines) {
            pairs[our] = Some(their as u32);
        }
        return pairs;
    }
    if length == theirs.document.len() {
        return (0..length as u32).map(Some).collect();
    }
    Vec::new()
}

/// A line has moved if the source has other words in its place, and has its words somewhere else.
fn count_moved(
    ours: &Filled,
    source: &Document,
    in_order: &[Option<u32>],
    by_words: &[Option<u32>],
) -> usize {
    let has_moved = |&&line: &&usize| {
        let text = ours.document.text(line);
        let is_in_place = in_order[line].is_some_and(|pair| source.text(pair as usize) == text);
        !is_in_place && by_words[line].is_some() && by_words[line] != in_order[line]
    };
    ours.lines.iter().filter(has_moved).count()
}

/// The source's lines that nothing pairs with, counting from 1.
fn unpaired_line_numbers(theirs: &Filled, pairs: &[Option<u32>]) -> Vec<usize> {
    let kept: HashSet<_> = pairs.iter().flatten().map(|&line| line as usize).collect();
    let gone = theirs.lines.iter().filter(|line| !kept.contains(line));
    gone.map(|line| line + 1).collect()
}
