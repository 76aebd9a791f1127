//! Finds the tables in a document: its sheets, or its lines of text that stand in columns.

use std::borrow::Cow;
use std::ops::Range;

use super::digits::is_digit;
use super::figure::{self, Figure};
use crate::room;
use crate::work::{Document, Layout, Section};

const TOTAL_WORDS: [&str; 14] = [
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
/// These are from scripts with no spaces, so they count anywhere in a label.
const UNSPACED_TOTAL_WORDS: [&str; 5] = ["合計", "合计", "小計", "总计", "합계"];
const LONGEST_LABEL_BYTES: usize = 160;
/// Markdown's bar, and the one that stands between the cells of a Word table.
const BARS: [char; 2] = ['|', '│'];
/// How many characters a cell may stand from a column and still be in it.
const MOST_OFFSET: usize = 3;
/// A table needs two rows to add up and one for their total.
const FEWEST_ROWS: usize = 3;
/// As many as Excel allows. A line with more parts is no row of a table.
const MOST_COLUMNS: usize = 16_384;
/// About how much memory a cell and a row take while their table is added up.
const CELL_BYTES: usize = 100;
const ROW_BYTES: usize = 250;
/// The most that one document's tables may take. That is about 130,000 rows of 20 columns.
const MOST_TABLE_BYTES: usize = 300 << 20;

/// A cell that is not empty.
pub struct Cell<'a> {
    pub segment: usize,
    pub column: usize,
    /// Where it is in the segment's text, in bytes.
    place: Range<usize>,
    /// Its text with any tracked changes accepted. It is owned only if that changed it.
    pub text: Cow<'a, str>,
}

impl Cell<'_> {
    pub fn figure(&self) -> Option<Figure> {
        figure::alone(&self.text)
    }

    /// Where these bytes of the cell's text are in the segment's. With tracked changes, that is the whole cell.
    pub fn locate(&self, range: &Range<usize>) -> Range<usize> {
        match self.text {
            Cow::Borrowed(_) => self.place.start + range.start..self.place.start + range.end,
            Cow::Owned(_) => self.place.clone(),
        }
    }
}

#[derive(Default)]
pub struct Table<'a> {
    pub rows: Vec<Vec<Cell<'a>>>,
}

/// Whether a label starts or ends with a word for a total.
pub fn is_total(label: &str) -> bool {
    // Most cells are figures, and this rules them out cheaply.
    let is_figure = label.ends_with(|c: char| c.is_ascii_digit())
        && label.starts_with(|c: char| !c.is_alphabetic());
    if is_figure || label.len() > LONGEST_LABEL_BYTES {
        return false;
    }
    let mut words = label
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    words.next().is_some_and(is_total_word)
        || words.next_back().is_some_and(is_total_word)
        || (!label.is_ascii() && UNSPACED_TOTAL_WORDS.iter().any(|word| label.contains(word)))
}

fn is_total_word(word: &str) -> bool {
    TOTAL_WORDS.iter().any(|total| {
        if total.is_ascii() || word.is_ascii() {
            word.eq_ignore_ascii_case(total)
        } else {
            word.to_lowercase() == *total
        }
    })
}

pub fn has_total(document: &Document) -> bool {
    let mut segments = 0..document.len();
    if document.layout == Layout::Grid {
        return segments.any(|cell| is_total(document.text(cell)));
    }
    document.layout == Layout::Prose && segments.any(|line| is_total_line(document, line))
}

fn is_total_line(document: &Document, segment: usize) -> bool {
    if !document.text(segment).contains(is_digit) {
        return false;
    }
    let cells = cells_of_line(document, segment);
    cells.iter().any(|cell| is_total(&cell.text))
        && cells.iter().any(|cell| cell.figure().is_some())
}

/// The sheets that have a total, or all the tables of a text that has one. None if they are too large to add up.
pub fn tables(document: &Document) -> Option<Vec<Table<'_>>> {
    if !has_total(document) {
        return Some(Vec::new());
    }
    let bytes = bytes_of_tables(document);
    if bytes > MOST_TABLE_BYTES {
        return None;
    }
    room::take_blocking(bytes);
    if document.layout == Layout::Grid {
        let has_total = |sheet: &&Section| {
            sheet
                .segments
                .clone()
                .any(|cell| is_total(document.text(cell)))
        };
        let sheets = document.sections.iter().filter(has_total);
        Some(
            sheets
                .map(|sheet| table_of_sheet(document, sheet))
                .collect(),
        )
    } else {
        Some(tables_in_text(document))
    }
}

fn bytes_of_tables(document: &Document) -> usize {
    if document.layout == Layout::Grid {
        let rows = document
            .sections
            .iter()
            .flat_map(|sheet| document.rows(sheet));
        return rows.map(|row| ROW_BYTES + row.len() * CELL_BYTES).sum();
    }
    let rows = (0..document.len()).filter_map(|line| row_of_line(document, line));
    rows.map(|row| ROW_BYTES + row.len() * CELL_BYTES).sum()
}

fn table_of_sheet<'a>(document: &'a Document, sheet: &Section) -> Table<'a> {
    let cell = |segment: usize| {
        let text = document.text(segment);
        if text.trim().is_empty() {
            return None;
        }
        let column = document.segments[segment].column as usize;
        Some(Cell {
            segment,
            column,
            place: 0..text.len(),
            text: text.into(),
        })
    };
    let rows = document.rows(sheet).map(|row| {
        let mut cells = Vec::with_capacity(row.len());
        cells.extend(row.filter_map(cell));
        cells
    });
    Table {
        rows: rows.collect(),
    }
}

/// A table is a run of lines that have columns. Blank lines and rules do not end it.
fn tables_in_text(document: &Document) -> Vec<Table<'_>> {
    let mut tables = Vec::new();
    let mut current = Table::default();
    for segment in 0..document.len() {
        let line = document.text(segment);
        if !line.contains(char::is_alphanumeric) {
            continue;
        }
        if let Some(row) = row_of_line(document, segment) {
            current.rows.push(row);
        } else if !current.rows.is_empty() {
            tables.push(std::mem::take(&mut current));
        }
    }
    tables.push(current);
    tables.retain(|table| table.rows.len() >= FEWEST_ROWS);
    for table in &mut tables {
        align(table, document);
    }
    tables
}

/// A line's cells, if it has columns.
fn row_of_line(document: &Document, segment: usize) -> Option<Vec<Cell<'_>>> {
    let mut row = cells_of_line(document, segment);
    row.shrink_to_fit();
    (row.len() > 1 || document.text(segment).contains(BARS)).then_some(row)
}

/// A line's cells are between bars, or else set apart by a tab, two spaces or a colon.
fn cells_of_line(document: &Document, segment: usize) -> Vec<Cell<'_>> {
    let line = document.text(segment);
    let cell = |(column, part): (usize, &str)| {
        let trimmed = part.trim_matches([' ', '*', '_']);
        let start = trimmed.as_ptr().addr() - line.as_ptr().addr();
        let place = start..start + trimmed.len();
        let text = document.accepted(segment, place.clone());
        (!text.is_empty()).then_some(Cell {
            segment,
            column,
            place,
            text,
        })
    };
    if line.contains(BARS) {
        return as_row(line.split(BARS).enumerate().filter_map(cell));
    }
    let parts = line
        .split('\t')
        .flat_map(|part| part.split("  "))
        .flat_map(|part| part.split(": "))
        .filter(|part| !part.trim().is_empty());
    as_row(parts.enumerate().filter_map(cell))
}

fn as_row<'a>(mut cells: impl Iterator<Item = Cell<'a>>) -> Vec<Cell<'a>> {
    let row = cells.by_ref().take(MOST_COLUMNS).collect();
    if cells.next().is_some() {
        Vec::new()
    } else {
        row
    }
}

/// Blanks do not say which of a row's cells are empty, so short rows are lined up with the fullest.
fn align(table: &mut Table, document: &Document) {
    let Some(fullest) = table.rows.iter().max_by_key(|row| row.len()) else {
        return;
    };
    let columns = spans(fullest, document);
    for row in &mut table.rows {
        let is_short = (2..columns.len()).contains(&row.len());
        if is_short && !document.text(row[0].segment).contains(BARS) {
            align_row(row, &columns, document);
        }
    }
}

/// Puts each cell after the first in the column that it stands under. If one stands under none,
/// they all go in the last columns.
fn align_row(row: &mut [Cell], columns: &[Range<usize>], document: &Document) {
    let line = document.text(row[0].segment);
    let spare_columns = columns.len() - row.len();
    // Only spaces show where a cell stands.
    let mut lines_up = line.contains("  ") && !line.contains('\t');
    let mut column = 0;
    for (nth, span) in spans(row, document).into_iter().enumerate().skip(1) {
        let off_centre = |column: usize| {
            (columns[column].start + columns[column].end).abs_diff(span.start + span.end)
        };
        column += 1;
        while column < nth + spare_columns && off_centre(column + 1) < off_centre(column) {
            column += 1;
        }
        let above = &columns[column];
        lines_up &= span.start <= above.end + MOST_OFFSET && above.start <= span.end + MOST_OFFSET;
        row[nth].column = column;
    }
    if !lines_up {
        for (nth, cell) in row.iter_mut().enumerate().skip(1) {
            cell.column = nth + spare_columns;
        }
    }
}

/// Where each cell of a row stands in its line, in characters.
fn spans(row: &[Cell], document: &Document) -> Vec<Range<usize>> {
    let mut spans = Vec::with_capacity(row.len());
    let mut byte = 0;
    let mut character = 0;
    for cell in row {
        let line = document.text(cell.segment);
        let start = character + line[byte..cell.place.start].chars().count();
        character = start + line[cell.place.clone()].chars().count();
        byte = cell.place.end;
        spans.push(start..character);
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::File;
    use crate::work::Work;

    #[test]
    fn a_total_is_named_by_the_first_or_last_word() {
        for label in ["Total assets", "Grand total:", "ИТОГО", "売上合計額"] {
            assert!(is_total(label), "{label}");
        }
        assert!(!is_total("The total is due"));
        assert!(!is_total("Summer"));
    }

    #[test]
    fn a_short_row_puts_its_figure_in_the_column_above_it() {
        let text = "Rent     100      200\nFees      10\nTotal    110      200\n";
        let work = Work::read(&[File::new("a.txt", text)]);
        let tables = tables(&work.documents[0]).unwrap();
        let columns: Vec<_> = tables[0].rows[1].iter().map(|cell| cell.column).collect();
        assert_eq!(columns, [0, 1]);
    }
}
