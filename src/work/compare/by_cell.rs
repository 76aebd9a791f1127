//! Pairing tables of one shape, cell by cell. Rows and columns may have been put in another order.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use crate::work::model::{Document, Section};

/// Each cell's pair, or nothing unless all sheets have as many rows and columns as the source's.
pub fn pair(work: &Document, source: &Document) -> Vec<Option<u32>> {
    if work.sections.len() != source.sections.len() {
        return Vec::new();
    }
    let mut pairs = vec![None; work.len()];
    for (ours, theirs) in work.sections.iter().zip(&source.sections) {
        let ours = Worksheet::of(work, ours);
        let theirs = Worksheet::of(source, theirs);
        if ours.rows.len() != theirs.rows.len() || ours.width != theirs.width {
            return Vec::new();
        }
        pair_cells(&ours, &theirs, &mut pairs);
    }
    pairs
}

struct Worksheet<'a> {
    document: &'a Document,
    /// The cells of each row that has anything in it.
    rows: Vec<Range<usize>>,
    width: usize,
}

impl<'a> Worksheet<'a> {
    fn of(document: &'a Document, section: &Section) -> Self {
        let is_filled = |&cell: &usize| !document.text(cell).trim().is_empty();
        let rows = document.rows(section);
        let rows = rows.filter(|row| row.clone().any(|cell| is_filled(&cell)));
        let cells = &document.segments[section.segments.clone()];
        let width = cells.iter().map(|cell| cell.column as usize + 1).max();
        Self {
            document,
            rows: rows.collect(),
            width: width.unwrap_or(0),
        }
    }

    fn column_of(&self, cell: usize) -> usize {
        self.document.segments[cell].column as usize
    }

    fn headings(&self) -> Vec<String> {
        let mut headings = vec![String::new(); self.width];
        for cell in self.rows.first().cloned().unwrap_or_default() {
            headings[self.column_of(cell)] = self.document.text(cell).trim().to_lowercase();
        }
        headings
    }

    /// The characters of a row that `counts`, cell by cell, in whatever order the cells stand.
    fn label(&self, row: usize, counts: fn(char) -> bool) -> String {
        let of_cell = |cell| self.document.text(cell).matches(counts).collect::<String>();
        let mut cells: Vec<_> = self.rows[row].clone().map(of_cell).collect();
        cells.sort_unstable();
        cells.concat()
    }
}

fn pair_cells(ours: &Worksheet, theirs: &Worksheet, pairs: &mut [Option<u32>]) {
    let our_headings = ours.headings();
    let their_headings = theirs.headings();
    let mut columns = Matching::new(ours.width);
    columns.match_by(
        |column| &our_headings[column],
        |column| &their_headings[column],
    );
    let columns = columns.finish();

    let mut rows = Matching::new(ours.rows.len());
    // A row is known by all but its signs and separators, or else by its words.
    for counts in [
        char::is_alphanumeric as fn(char) -> bool,
        char::is_alphabetic,
    ] {
        rows.match_by(
            |row| ours.label(row, counts),
            |row| theirs.label(row, counts),
        );
    }
    for (row, their_row) in ours.rows.iter().zip(rows.finish()) {
        let their_row = &theirs.rows[their_row];
        let their_cells = &theirs.document.segments[their_row.clone()];
        for cell in row.clone() {
            let column = columns[ours.column_of(cell)] as u32;
            let found = their_cells.binary_search_by_key(&column, |cell| cell.column);
            pairs[cell] = found.ok().map(|nth| (their_row.start + nth) as u32);
        }
    }
}

/// Gives each of our rows or columns one of the source's, of which there are as many.
struct Matching {
    pairs: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matching {
    fn new(length: usize) -> Self {
        Self {
            pairs: vec![None; length],
            is_taken: vec![false; length],
        }
    }

    /// Pairs those that are still free and have the same label, in their order.
    fn match_by<L: Eq + std::hash::Hash>(
        &mut self,
        ours: impl Fn(usize) -> L,
        theirs: impl Fn(usize) -> L,
    ) {
        let mut free = HashMap::<L, VecDeque<usize>>::default();
        for index in (0..self.is_taken.len()).filter(|&index| !self.is_taken[index]) {
            free.entry(theirs(index)).or_default().push_back(index);
        }
        for (index, pair) in self.pairs.iter_mut().enumerate() {
            if pair.is_none()
                && let Some(found) = free.get_mut(&ours(index)).and_then(VecDeque::pop_front)
            {
                *pair = Some(found);
                self.is_taken[found] = true;
            }
        }
    }

    /// Pairs the rest in their order.
    fn finish(mut self) -> Vec<usize> {
        self.match_by(|_| (), |_| ());
        self.pairs.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_no_like_pairs_in_order_with_what_is_left() {
        let mut matching = Matching::new(4);
        matching.match_by(
            |nth| ["x", "c", "y", "a"][nth],
            |nth| ["a", "b", "c", "d"][nth],
        );
        assert_eq!(matching.finish(), [1, 2, 3, 0]);
    }
}
