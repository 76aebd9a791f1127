//! Rows of figures: a sheet, or lines of text in columns.

use std::borrow::Cow;
use std::ops::Range;

use super::figure::{self, Figure};
use crate::work::{Document, Layout, Section};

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

/// Markdown's, and the one between the cells of a Word table.
const BARS: [char; 2] = ['|', '│'];
/// How far a cell may stand from a column and still be in it, in characters.
const ASIDE: usize = 3;

pub struct Cell<'a> {
    pub segment: usize,
    pub column: usize,
    /// Bytes of the segment's text.
    place: Range<usize>,
    /// With its tracked changes accepted.
    pub text: Cow<'a, str>,
}

#[derive(Default)]
pub struct Table<'a> {
    pub rows: Vec<Vec<Cell<'a>>>,
}

impl Cell<'_> {
    pub fn figure(&self) -> Option<Figure> {
        figure::alone(&self.text)
    }

    /// Bytes of `text` as bytes of the segment's.
    pub fn words(&self, range: &Range<usize>) -> Range<usize> {
        match self.text {
            Cow::Borrowed(_) => self.place.start + range.start..self.place.start + range.end,
            Cow::Owned(_) => self.place.clone(),
        }
    }
}

/// Whether a label starts or ends with a word for a total.
pub fn is_total(label: &str) -> bool {
    if label.len() > 160
        || label.ends_with(|c: char| c.is_ascii_digit())
            && label.starts_with(|c: char| !c.is_alphabetic())
    {
        return false;
    }
    let mut words = label
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    let is_word = |word: &str| {
        TOTALS.iter().any(|total| {
            word.eq_ignore_ascii_case(total)
                || !total.is_ascii() && !word.is_ascii() && word.to_lowercase() == *total
        })
    };
    words.next().is_some_and(is_word)
        || words.next_back().is_some_and(is_word)
        || !label.is_ascii() && UNSPACED_TOTALS.iter().any(|total| label.contains(total))
}

pub fn has_total(document: &Document) -> bool {
    let is_total_row = |segment| {
        let cells = cells(document, segment);
        cells.iter().any(|cell| is_total(&cell.text))
            && cells.iter().any(|cell| cell.figure().is_some())
    };
    (0..document.len()).any(|segment| match document.layout {
        Layout::Grid => is_total(document.text(segment)),
        Layout::Prose => document.text(segment).contains(figure::is_digit) && is_total_row(segment),
        _ => false,
    })
}

/// The tables that have a total.
pub fn tables(document: &Document) -> Vec<Table<'_>> {
    let has_total_cell = |sheet: &&Section| {
        sheet
            .segments
            .clone()
            .any(|cell| is_total(document.text(cell)))
    };
    match document.layout {
        Layout::Grid => document
            .sections
            .iter()
            .filter(has_total_cell)
            .map(|it| sheet(document, it))
            .collect(),
        _ if has_total(document) => in_text(document),
        _ => Vec::new(),
    }
}

fn sheet<'a>(document: &'a Document, sheet: &Section) -> Table<'a> {
    let cell = |segment: usize| {
        let (text, column) = (
            document.text(segment),
            document.segments[segment].column as usize,
        );
        (!text.trim().is_empty()).then(|| Cell {
            segment,
            column,
            place: 0..text.len(),
            text: text.into(),
        })
    };
    Table {
        rows: document
            .rows(sheet)
            .map(|row| row.filter_map(cell).collect())
            .collect(),
    }
}

fn in_text(document: &Document) -> Vec<Table<'_>> {
    let mut tables = vec![Table::default()];
    for segment in (0..document.len())
        .filter(|&segment| document.text(segment).contains(char::is_alphanumeric))
    {
        let (row, last) = (cells(document, segment), tables.len() - 1);
        if row.len() > 1 || has_bars(document.text(segment)) {
            tables[last].rows.push(row);
        } else if !tables[last].rows.is_empty() {
            tables.push(Table::default());
        }
    }
    tables.retain(|table| table.rows.len() >= 3);
    tables.iter_mut().for_each(|table| align(table, document));
    tables
}

fn has_bars(line: &str) -> bool {
    line.contains(BARS)
}

/// A line's columns: between bars, or else set apart by a tab, two spaces or a colon.
fn cells(document: &Document, segment: usize) -> Vec<Cell<'_>> {
    let line = document.text(segment);
    let parts: Vec<_> = match has_bars(line) {
        true => line.split(BARS).collect(),
        false => line
            .split('\t')
            .flat_map(|part| part.split("  "))
            .flat_map(|part| part.split(": "))
            .filter(|part| !part.trim().is_empty())
            .collect(),
    };
    let cell = |(column, part): (usize, &'_ str)| {
        let text = part.trim_matches([' ', '*', '_']);
        let start = text.as_ptr().addr() - line.as_ptr().addr();
        let place = start..start + text.len();
        let text = document.accepted(segment, place.clone());
        (!text.is_empty()).then_some(Cell {
            segment,
            column,
            place,
            text,
        })
    };
    parts.into_iter().enumerate().filter_map(cell).collect()
}

/// Blanks do not say which of a row's cells are empty. Each cell goes in the column of the fullest row that it stands
/// under, and if one stands under none, all but the first go at the end.
fn align(table: &mut Table, document: &Document) {
    let spans = |row: &[Cell]| -> Vec<Range<usize>> {
        let (mut bytes, mut characters) = (0, 0);
        let mut count = |cell: &Cell, byte: usize| {
            characters += document.text(cell.segment)[std::mem::replace(&mut bytes, byte)..byte]
                .chars()
                .count();
            characters
        };
        row.iter()
            .map(|cell| count(cell, cell.place.start)..count(cell, cell.place.end))
            .collect()
    };
    let columns = table
        .rows
        .iter()
        .max_by_key(|row| row.len())
        .map(|row| spans(row))
        .unwrap_or_default();
    for row in table
        .rows
        .iter_mut()
        .filter(|row| (2..columns.len()).contains(&row.len()))
    {
        let line = document.text(row[0].segment);
        if has_bars(line) {
            continue;
        }
        let (spare, mut column, mut fits) = (
            columns.len() - row.len(),
            0,
            line.contains("  ") && !line.contains('\t'),
        );
        for (nth, span) in spans(row).into_iter().enumerate().skip(1) {
            let off_centre = |column: usize| {
                (columns[column].start + columns[column].end).abs_diff(span.start + span.end)
            };
            column += 1;
            while column < nth + spare && off_centre(column + 1) < off_centre(column) {
                column += 1;
            }
            fits &= span.start <= columns[column].end + ASIDE
                && columns[column].start <= span.end + ASIDE;
            row[nth].column = column;
        }
        if !fits {
            row.iter_mut()
                .enumerate()
                .skip(1)
                .for_each(|(nth, cell)| cell.column = nth + spare);
        }
    }
}
