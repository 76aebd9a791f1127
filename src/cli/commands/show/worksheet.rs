//! One row of a spreadsheet as a line of text. Widths are in terminal cells.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use crate::work::{Section, column_name};

const NARROWEST_COLUMN: usize = 2;
const WIDEST_COLUMN: usize = 48;
const GAP: usize = 2;
/// A sheet with more columns is listed cell by cell.
const MOST_COLUMNS: usize = 64;

pub struct Cell<'a> {
    pub column: u32,
    pub text: Cow<'a, str>,
}

/// The columns' letters. A sheet that is listed cell by cell has none.
pub fn column_letters(sheet: &Section) -> Option<String> {
    let columns = sheet.columns.len();
    let letters = (0..columns as u32).map(|column| Cell {
        column,
        text: column_name(column).into(),
    });
    (columns <= MOST_COLUMNS).then(|| in_columns(sheet, letters))
}

/// `cells` go from left to right, and may leave columns out.
pub fn row<'a>(sheet: &Section, cells: impl Iterator<Item = Cell<'a>>) -> String {
    if sheet.columns.len() <= MOST_COLUMNS {
        return in_columns(sheet, cells);
    }
    cells
        .map(|cell| format!("{}: {}  ", column_name(cell.column), cell.text))
        .collect()
}

/// Numbers stand at the right of their column. A text that is too long pushes the next along.
fn in_columns<'a>(sheet: &Section, cells: impl Iterator<Item = Cell<'a>>) -> String {
    let room = |column: usize| {
        let width = sheet.columns[column].width;
        width.clamp(NARROWEST_COLUMN, WIDEST_COLUMN)
    };
    let mut line = String::new();
    let mut line_width = 0;
    let mut column = 0;
    let mut column_start = 0;
    for cell in cells {
        while column < cell.column as usize {
            column_start += room(column) + GAP;
            column += 1;
        }
        let text_width = cell.text.width();
        let mut text_start = column_start;
        if sheet.columns[column].numeric {
            text_start += room(column).saturating_sub(text_width);
        }
        let least_gap = if line.is_empty() { 0 } else { GAP };
        let gap = text_start.saturating_sub(line_width).max(least_gap);
        line.extend(std::iter::repeat_n(' ', gap));
        line += &cell.text;
        line_width += gap + text_width;
    }
    line
}
