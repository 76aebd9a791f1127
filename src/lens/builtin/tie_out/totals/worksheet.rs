//! A table read as rows of amounts, each with a label, under the headings of their columns.

use std::collections::BTreeMap;

use crate::lens::builtin::tie_out::digits::DecimalMark;
use crate::lens::builtin::tie_out::figure::Figure;
use crate::lens::builtin::tie_out::table::{Cell, Table, is_total};

/// Words for rows and columns that are in another unit than those around them, or that no one adds
/// up. They count at the start of a word.
const APART_WORDS: [&str; 11] = [
    "shares",
    "per share",
    "percent",
    "rate",
    "ratio",
    "average",
    "price",
    "of which",
    "davon",
    "year",
    "balance",
];
/// These mean the same, and count anywhere, as in "Einzelpreis".
const APART_MARKS: [&str; 2] = ["%", "preis"];
/// The headings of columns whose figures name things.
const NUMBERING_HEADINGS: [&str; 9] = [
    "line", "no", "nr", "#", "id", "code", "account", "note", "notes",
];
/// A row whose label starts with one of these may be taken off the total.
const DEDUCTING_WORDS: [&str; 5] = ["less", "minus", "discount", "abzüglich", "rabatt"];

#[derive(Clone, Copy)]
pub struct Amount<'a> {
    pub cell: &'a Cell<'a>,
    pub value: f64,
    /// What a wrong total should be, so that its mistake is not reported again in the totals that
    /// include it. For any other amount it is the value.
    pub mended: f64,
    pub decimals: i32,
    pub percent: bool,
}

impl<'a> Amount<'a> {
    fn new(cell: &'a Cell<'a>, figure: &Figure, mark: DecimalMark) -> Option<Self> {
        let reading = figure.readings.preferring(mark)?;
        let is_negative = figure.is_negative() || cell.text.trim_end().ends_with('-');
        let value = if is_negative {
            -reading.size
        } else {
            reading.size
        };
        Some(Self {
            cell,
            value,
            mended: value,
            decimals: reading.decimals,
            percent: figure.percent,
        })
    }

    fn could_be_year(&self) -> bool {
        self.cell.text.len() == 4 && (1990.0..2100.0).contains(&self.value)
    }
}

pub struct Row<'a> {
    /// In lower case.
    pub label: String,
    /// In order of column.
    pub amounts: Vec<Amount<'a>>,
    pub is_total: bool,
    /// Its label says that it is in another unit, or is no part of a sum.
    pub is_apart: bool,
    /// Its label says that it is taken off.
    pub is_deducted: bool,
}

impl<'a> Row<'a> {
    fn new(label: &str, amounts: Vec<Amount<'a>>) -> Self {
        let label = label.trim().to_lowercase();
        Self {
            is_total: is_total(&label),
            is_apart: is_apart(&label),
            is_deducted: DEDUCTING_WORDS.iter().any(|word| label.starts_with(word)),
            label,
            amounts,
        }
    }

    pub fn at(&self, column: usize) -> Option<&Amount<'a>> {
        let index = self
            .amounts
            .binary_search_by_key(&column, |amount| amount.cell.column)
            .ok()?;
        Some(&self.amounts[index])
    }
}

pub struct Worksheet<'a> {
    pub rows: Vec<Row<'a>>,
    /// By column, the last text above the table's figures, in lower case.
    pub headings: BTreeMap<usize, String>,
    pub mark: DecimalMark,
    /// The table says that its figures are rounded.
    pub rounded: bool,
}

impl<'a> Worksheet<'a> {
    pub fn read(table: &'a Table<'a>, mark: DecimalMark) -> Self {
        let mut sheet = Self {
            rows: Vec::new(),
            headings: BTreeMap::new(),
            mark,
            rounded: false,
        };
        let mut in_header = true;
        for cells in &table.rows {
            let mut row = sheet.read_row(cells);
            in_header = in_header && sheet.could_be_header(&row);
            if in_header {
                row.amounts.clear();
                let headings = cells
                    .iter()
                    .map(|cell| (cell.column, cell.text.to_lowercase()));
                sheet.headings.extend(headings);
            }
            sheet.rows.push(row);
        }
        sheet
    }

    /// A row's label is its first text, unless a later one names a total.
    fn read_row(&mut self, cells: &'a [Cell<'a>]) -> Row<'a> {
        let mut label = None;
        let mut amounts = Vec::with_capacity(cells.len());
        for cell in cells {
            if let Some(figure) = cell.figure() {
                amounts.extend(Amount::new(cell, &figure, self.mark));
                continue;
            }
            let names_total = is_total(&cell.text);
            if names_total && cells.last().is_some_and(|last| last.figure().is_some()) {
                // A figure to the left of a total's label is the number of its line or account.
                amounts.clear();
            } else {
                self.rounded |= cell.text.contains("ounding") || cell.text.contains("Rundung");
            }
            if label.is_none() || (names_total && amounts.is_empty()) {
                label = Some(&*cell.text);
            }
        }
        Row::new(label.unwrap_or_default(), amounts)
    }

    /// A header has no figures but years that follow one another. A single year heads only the first row.
    fn could_be_header(&self, row: &Row) -> bool {
        let amounts = &row.amounts;
        let in_sequence = amounts
            .windows(2)
            .all(|pair| (pair[0].value - pair[1].value).abs() == 1.0);
        amounts.iter().all(Amount::could_be_year)
            && in_sequence
            && (amounts.len() != 1 || self.rows.is_empty())
    }

    /// Whether an amount is of a kind that is added up, going by itself and by its column's heading.
    pub fn is_additive(&self, amount: &Amount) -> bool {
        let forbids_sum = |heading: &String| {
            is_apart(heading) || NUMBERING_HEADINGS.contains(&heading.trim_end_matches('.'))
        };
        !amount.percent
            && !self
                .headings
                .get(&amount.cell.column)
                .is_some_and(forbids_sum)
    }
}

fn is_apart(label: &str) -> bool {
    let starts_a_word = |word: &str| {
        label
            .match_indices(word)
            .any(|(at, _)| !label[..at].ends_with(char::is_alphabetic))
    };
    // `contains` is much quicker than `match_indices`, and rules out nearly every word.
    APART_MARKS.iter().any(|mark| label.contains(mark))
        || APART_WORDS
            .iter()
            .any(|word| label.contains(word) && starts_a_word(word))
}
