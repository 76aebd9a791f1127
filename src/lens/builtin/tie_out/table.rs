//! Rows of figures: a sheet, or lines of text in columns.

use std::ops::Range;

use super::figure::{self, Figure};
use crate::work::{Document, Layout};

const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "zwischensumme",
    "gesamt",
    "gesamtbetrag",
    "gesamtsumme",
    "totale",
    "totaal",
    "razem",
    "suma",
    "итого",
];
const UNSPACED_TOTALS: [&str; 5] = ["合計", "合计", "小計", "总计", "합계"];

pub struct Cell<'a> {
    pub segment: usize,
    pub column: usize,
    /// Where `text` starts in the segment's.
    pub offset: usize,
    pub text: &'a str,
}

#[derive(Default)]
pub struct Table<'a> {
    pub rows: Vec<Vec<Cell<'a>>>,
}

impl Cell<'_> {
    pub fn figure(&self) -> Option<Figure> {
        figure::alone(self.text)
    }

    pub fn words(&self, range: &Range<usize>) -> Range<usize> {
        self.offset + range.start..self.offset + range.end
    }
}

/// Whether a label starts or ends with a word for a total.
pub fn is_total(label: &str) -> bool {
    if label.len() > 160
        || label.ends_with(|c: char| c.is_ascii_digit()) && label.starts_with(|c: char| !c.is_alphabetic())
    {
        return false;
    }
    let mut words = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_word = |word: &str| {
        TOTALS
            .iter()
            .any(|total| word.eq_ignore_ascii_case(total) || !total.is_ascii() && word.to_lowercase() == *total)
    };
    words.next().is_some_and(is_word)
        || words.next_back().is_some_and(is_word)
        || !label.is_ascii() && UNSPACED_TOTALS.iter().any(|total| label.contains(total))
}

pub fn has_total(document: &Document) -> bool {
    let is_total_row = |line: &str| {
        let cells = cells(line, 0);
        cells.iter().any(|cell| is_total(cell.text)) && cells.iter().any(|cell| cell.figure().is_some())
    };
    (0..document.len()).map(|segment| document.text(segment)).any(|text| match document.layout {
        Layout::Grid => is_total(text),
        Layout::Prose => text.contains(figure::is_digit) && is_total_row(text),
        _ => false,
    })
}

/// The tables that have a total.
pub fn tables(document: &Document) -> Vec<Table<'_>> {
    let mut tables = Vec::new();
    if document.layout == Layout::Grid {
        for section in document
            .sections
            .iter()
            .filter(|section| section.segments.clone().any(|cell| is_total(document.text(cell))))
        {
            let mut table = Table::default();
            for segment in section.segments.clone() {
                let (about, text) = (&document.segments[segment], document.text(segment));
                if segment == section.segments.start || document.segments[segment - 1].row != about.row {
                    table.rows.push(Vec::new());
                }
                let cell = Cell { segment, column: about.column as usize, offset: 0, text };
                table.rows.last_mut().expect("a row was begun").extend((!text.trim().is_empty()).then_some(cell));
            }
            tables.push(table);
        }
    } else if has_total(document) {
        let mut table = Table::default();
        for segment in 0..=document.len() {
            let line = (segment < document.len()).then(|| document.text(segment));
            match line.map(|line| (line, cells(line, segment))) {
                Some((line, _)) if !line.contains(char::is_alphanumeric) => {}
                Some((line, row)) if row.len() > 1 || line.starts_with('|') => table.rows.push(row),
                _ => tables.push(std::mem::take(&mut table)),
            }
            tables.pop_if(|last| last.rows.len() < 3);
        }
    }
    tables
}

/// A line's columns: between bars, or else set apart by a tab, two spaces or a colon.
fn cells(line: &str, segment: usize) -> Vec<Cell<'_>> {
    let parts: Vec<_> = match line.contains('|') {
        true => line.split('|').collect(),
        false => line
            .split('\t')
            .flat_map(|part| part.split("  "))
            .flat_map(|part| part.split(": "))
            .filter(|part| !part.trim().is_empty())
            .collect(),
    };
    let cell = |(column, part): (usize, &'_ str)| {
        let text = part.trim_matches([' ', '*', '_']);
        let offset = text.as_ptr().addr() - line.as_ptr().addr();
        (!text.is_empty()).then(|| Cell { segment, column, offset, text: &line[offset..offset + text.len()] })
    };
    parts.into_iter().enumerate().filter_map(cell).collect()
}
