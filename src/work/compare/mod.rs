//! Standing work beside its source: string tables by key, sheets cell by cell, and prose line by line.

mod by_cell;
mod by_key;
mod by_line;
mod revision;

use foldhash::HashMap;

use super::model::{Document, Layout, Translation};
use crate::packet::File;

/// Pairs the segments of each document with those of the source that its file names.
/// Pairing may add `left` segments in all, and a document that needs more is left out.
pub fn pair_with_sources(files: &[File], documents: &mut [Document], mut left: usize) {
    let index_of: HashMap<_, _> = files
        .iter()
        .enumerate()
        .map(|(index, file)| (&file.name, index))
        .collect();
    let mut has_left_out = false;
    for (index, file) in files.iter().enumerate() {
        let Some(&source_index) = file.source.as_ref().and_then(|name| index_of.get(name)) else {
            continue;
        };
        let Ok([work, source]) = documents.get_disjoint_mut([index, source_index]) else {
            continue;
        };
        work.source = Some(source_index);
        if work.is_left_out || source.is_left_out {
            continue;
        }
        // Once the limit has been met, no time is spent on counting the rows that another thin translation lacks.
        if has_left_out && source.len() > 2 * work.len() {
            work.leave_out();
            continue;
        }
        work.meter.allow_more(left);
        work.pairs = pair(work, source);
        if work.meter.is_over() {
            has_left_out = true;
            work.leave_out();
            continue;
        }
        work.meter.claim();
        left = work.meter.left();
        if work.pairs.is_empty() {
            continue;
        }
        work.paired = true;
        if source.beside.is_none() {
            let pairs = invert(&work.pairs, source.len());
            source.beside = Some(Translation {
                document: index,
                pairs,
            });
        }
    }
}

/// Each segment's pair in the source, or nothing if such documents do not pair.
fn pair(work: &mut Document, source: &Document) -> Vec<Option<u32>> {
    // The words of both texts are indexed while they are compared.
    let indexed = match work.layout {
        Layout::Prose | Layout::Code => work.len() + source.len(),
        Layout::Strings | Layout::Grid | Layout::Diff => 0,
    };
    if !work.meter.admits(indexed) {
        return Vec::new();
    }
    let pairs = pair_by_layout(work, source);
    work.meter.release(indexed);
    pairs
}

fn pair_by_layout(work: &mut Document, source: &Document) -> Vec<Option<u32>> {
    match (work.layout, source.layout) {
        (Layout::Strings, Layout::Strings) => by_key::pair(work, source),
        (Layout::Grid, Layout::Grid) => by_cell::pair(work, source),
        (Layout::Prose | Layout::Code, Layout::Prose | Layout::Code) => by_line::pair(work, source),
        _ => Vec::new(),
    }
}

/// For each of the source's segments, the first work segment that pairs with it.
fn invert(pairs: &[Option<u32>], source_length: usize) -> Vec<Option<u32>> {
    let mut inverse = vec![None; source_length];
    for (segment, pair) in pairs.iter().enumerate() {
        if let Some(pair) = pair {
            inverse[*pair as usize].get_or_insert(segment as u32);
        }
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_segment_stands_beside_the_first_that_pairs_with_it() {
        assert_eq!(
            invert(&[Some(2), None, Some(0), Some(2)], 3),
            [Some(2), None, Some(0)]
        );
    }
}
