//! Reads sheets as lists of rows whose cells can be compared however their amounts are written.

use std::ops::Range;

use super::digits::DecimalMark;
use super::figure::{Figure, alone};
use super::numbering::is_amount;
use crate::room;
use crate::work::{Document, Layout, Section};

const DEBIT_WORDS: &str =
    "debit,debits,dr,withdrawal,withdrawals,paid out,money out,soll,débit,debe";
const CREDIT_WORDS: &str = "credit,credits,cr,deposit,deposits,paid in,money in,haben,crédit,haber";
/// A statement may have this many rows above its headings.
const MOST_LEADING_ROWS: usize = 20;
/// A set of columns is the bits of a `u64`.
const MOST_COLUMNS: usize = 64;
/// Each ledger of the work is tried against each of the references.
const MOST_SHEETS: usize = 32;
const MOST_CELLS: usize = 1_000_000;
/// About how much memory a cell takes while it is compared.
const CELL_BYTES: usize = 200;

/// What a cell holds, but for its sign.
#[derive(PartialEq, Eq, Hash)]
pub enum Value {
    /// Its size in millionths.
    Amount(u128),
    /// In lower case, with single spaces.
    Words(String),
}

pub struct Entry {
    pub segment: usize,
    pub column: usize,
    pub value: Value,
    pub is_negative: bool,
}

pub struct Row<'a> {
    pub document: &'a Document,
    /// Its cells that are not empty. It has at least one.
    pub entries: Vec<Entry>,
    /// All of its cells.
    pub segments: Range<usize>,
}

impl Row<'_> {
    pub fn entry(&self, column: usize) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.column == column)
    }

    pub fn text(&self, entry: &Entry) -> &str {
        self.document.text(entry.segment).trim()
    }
}

/// The rows of all the sheets that have the same headings, such as a statement for each month.
pub struct Ledger<'a> {
    /// One for each column, in lower case. They are empty if the sheet has none.
    pub headings: Vec<String>,
    pub rows: Vec<Row<'a>>,
}

/// The ledgers in those of `documents` that are sheets. None if they are too large to compare.
pub fn ledgers<'a>(documents: &[&'a Document]) -> Option<Vec<Ledger<'a>>> {
    let grids = || documents.iter().filter(|grid| grid.layout == Layout::Grid);
    let cells: usize = grids().map(|grid| grid.len()).sum();
    let sheets: usize = grids().map(|grid| grid.sections.len()).sum();
    let mut all_cells = grids().flat_map(|grid| &grid.segments);
    let is_too_wide = all_cells.any(|cell| cell.column as usize >= MOST_COLUMNS);
    if cells > MOST_CELLS || sheets > MOST_SHEETS || is_too_wide {
        return None;
    }
    room::take_blocking(cells * CELL_BYTES);
    let mut ledgers = Vec::<Ledger>::new();
    for grid in grids() {
        for sheet in &grid.sections {
            let ledger = Ledger::read(grid, sheet);
            let same = ledgers.iter_mut().find(|it| it.headings == ledger.headings);
            match same {
                Some(same) => same.rows.extend(ledger.rows),
                None => ledgers.push(ledger),
            }
        }
    }
    Some(ledgers)
}

/// Whether a cell names the side of an account, and so gives amounts a sign that they do not show.
pub fn names_a_side(text: &str) -> bool {
    is_among(DEBIT_WORDS, text) || is_among(CREDIT_WORDS, text)
}

/// A heading may go on with a unit, as in "Debit (USD)" or "Debit amount".
fn is_among(words: &str, heading: &str) -> bool {
    words.split(',').any(|word| {
        heading
            .split_at_checked(word.len())
            .is_some_and(|(start, rest)| {
                let is_unit = rest.starts_with(" (") || rest.eq_ignore_ascii_case(" amount");
                start.eq_ignore_ascii_case(word) && (rest.is_empty() || is_unit)
            })
    })
}

fn amount_in(text: &str) -> Option<Figure> {
    alone(text.trim()).filter(|figure| !figure.label)
}

fn plain_words(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").to_lowercase()
}

/// A comma marks the decimals of a sheet that has an amount which can be read in no other way.
fn decimal_mark(document: &Document, sheet: &Section) -> DecimalMark {
    let cells = sheet.segments.clone();
    let mut amounts = cells.filter_map(|cell| amount_in(document.text(cell)));
    if amounts.any(|amount| amount.readings.with_point.is_none()) {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    }
}

fn entry(document: &Document, segment: usize, mark: DecimalMark) -> Option<Entry> {
    let text = document.text(segment).trim();
    if text.is_empty() {
        return None;
    }
    let amount = amount_in(text).and_then(|figure| {
        let size = figure.readings.preferring(mark)?.size * figure.scale;
        let size = if figure.percent { size / 100.0 } else { size };
        let is_negative = size > 0.0 && (figure.is_negative() || text.ends_with(" DR"));
        // A float cannot tell long account numbers apart, so they are compared as words.
        (size < 1e15).then_some((Value::Amount((size * 1e6).round() as u128), is_negative))
    });
    let (value, is_negative) = amount.unwrap_or_else(|| (Value::Words(plain_words(text)), false));
    Some(Entry {
        segment,
        column: document.segments[segment].column as usize,
        value,
        is_negative,
    })
}

/// The headings are the first of the fullest rows, unless that holds an amount.
fn heading_row(rows: &[Row]) -> Option<usize> {
    let leading = rows.iter().take(MOST_LEADING_ROWS).enumerate();
    let (index, row) = leading.rev().max_by_key(|(_, row)| row.entries.len())?;
    let mut texts = row.entries.iter().map(|entry| row.text(entry));
    let has_amount = texts.any(|text| amount_in(text).is_some_and(|it| is_amount(text, &it)));
    let has_digit_first = row.text(&row.entries[0]).starts_with(char::is_numeric);
    (!has_amount && !has_digit_first).then_some(index)
}

impl<'a> Ledger<'a> {
    fn read(document: &'a Document, sheet: &Section) -> Self {
        let mark = decimal_mark(document, sheet);
        let row = |segments: Range<usize>| {
            let cells = segments.clone();
            Row {
                document,
                entries: cells
                    .filter_map(|cell| entry(document, cell, mark))
                    .collect(),
                segments,
            }
        };
        let rows = document.rows(sheet).map(row);
        let mut rows: Vec<_> = rows.filter(|row| !row.entries.is_empty()).collect();
        let mut headings = vec![String::new(); MOST_COLUMNS];
        if let Some(index) = heading_row(&rows) {
            for entry in &rows[index].entries {
                headings[entry.column] = plain_words(rows[index].text(entry));
            }
            rows.drain(..=index);
        }
        let mut ledger = Self { headings, rows };
        ledger.join_sides();
        ledger
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rows.iter().flat_map(|row| &row.entries)
    }

    /// Makes one column of a debit and a credit column. Debits are negative, as on a bank statement.
    fn join_sides(&mut self) {
        let column_of = |words| self.headings.iter().position(|it| is_among(words, it));
        let (Some(debit), Some(credit)) = (column_of(DEBIT_WORDS), column_of(CREDIT_WORDS)) else {
            return;
        };
        let is_filled = |row: &Row, column| {
            let entry = row.entry(column);
            entry.is_some_and(|entry| entry.value != Value::Amount(0))
        };
        let has_both = |row: &Row| is_filled(row, debit) && is_filled(row, credit);
        if self.rows.iter().any(has_both) {
            return;
        }
        let shows_signs = self
            .entries()
            .filter(|entry| entry.column == debit)
            .all(|entry| entry.is_negative || entry.value == Value::Amount(0));
        for row in &mut self.rows {
            let is_debit = is_filled(row, debit);
            let unused = if is_debit { credit } else { debit };
            row.entries.retain(|entry| entry.column != unused);
            for entry in &mut row.entries {
                if entry.column == debit {
                    entry.is_negative ^= !shows_signs;
                    entry.column = credit;
                }
            }
        }
        self.rows.retain(|row| !row.entries.is_empty());
        self.headings[debit].clear();
        self.headings[credit] = "amount".into();
    }
}
