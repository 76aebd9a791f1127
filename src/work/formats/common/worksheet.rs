//! Making cells a sheet: finding its header rows and measuring its columns.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::work::model::{Column, Document, Kind, Section};

/// How many rows are looked at to learn how full a row usually is.
const SAMPLE_ROWS: usize = 200;
/// A header is among this many rows at the top.
const HEADER_ROWS: usize = 30;

/// Makes the segments from `start` on a sheet, unless there are none.
pub fn add_worksheet(document: &mut Document, name: String, remark: Option<String>, start: usize) {
    let mut sheet = Section {
        name,
        remark,
        segments: start..document.len(),
        ..Section::default()
    };
    if sheet.segments.is_empty() {
        return;
    }
    sheet.header = TopRows::of(document, &sheet)
        .header()
        .unwrap_or(start..start);
    // The rows above the header are titles.
    for segment in &mut document.segments[start..sheet.header.end] {
        segment.kind = Kind::Heading;
    }
    sheet.columns = measure_columns(document, &sheet);
    document.sections.push(sheet);
}

fn measure_columns(document: &Document, sheet: &Section) -> Vec<Column> {
    let cells = &document.segments[sheet.segments.clone()];
    let count = cells
        .iter()
        .map(|cell| cell.column as usize + 1)
        .max()
        .unwrap_or(0);
    let mut columns = vec![Column::default(); count];
    // How many more numbers than other values each column has.
    let mut leads = vec![0_i64; count];
    for segment in sheet.header.start..sheet.segments.end {
        let text = document.text(segment);
        let column = document.segments[segment].column as usize;
        let width = if text.is_ascii() {
            text.len()
        } else {
            text.width()
        };
        columns[column].width = columns[column].width.max(width);
        if segment >= sheet.header.end && !text.trim().is_empty() {
            leads[column] += if looks_numeric(text) { 1 } else { -1 };
        }
    }
    for (column, lead) in columns.iter_mut().zip(leads) {
        column.numeric = lead > 0;
    }
    columns
}

/// The first rows of a sheet. Methods take an index into `rows`.
struct TopRows<'a> {
    document: &'a Document,
    /// The segments of each row.
    rows: Vec<Range<usize>>,
    /// How many cells of each row are not blank.
    filled_counts: Vec<usize>,
}

impl<'a> TopRows<'a> {
    fn of(document: &'a Document, sheet: &Section) -> Self {
        let rows = document.rows(sheet).take(SAMPLE_ROWS).collect();
        let mut top = Self {
            document,
            rows,
            filled_counts: Vec::new(),
        };
        top.filled_counts = (0..top.rows.len())
            .map(|row| top.filled(row).count())
            .collect();
        top
    }

    /// The header is the first row that is as full as rows usually are, if that holds labels.
    fn header(&self) -> Option<Range<usize>> {
        let usual = self.usual_count();
        let is_full =
            |&row: &usize| self.filled_counts[row] + usize::from(self.lacks_corner(row)) >= usual;
        let first_full = (0..self.rows.len().min(HEADER_ROWS)).find(is_full)?;
        let labels_above = first_full
            .checked_sub(1)
            .filter(|&above| self.filled_counts[above] > 1);
        if self.has_figures(first_full) {
            // That row is data already, so a header can only be a thinner row above it.
            if self.has_figures(0) {
                return None;
            }
            return Some(self.rows[labels_above?].clone());
        }
        let mut header = self.rows[first_full].clone();
        // Labels that each span several columns may stand right above.
        if let Some(above) = labels_above
            && self.lacks_corner(first_full)
            && self.number(above) + 1 == self.number(first_full)
        {
            header.start = self.rows[above].start;
        }
        Some(header)
    }

    /// The commonest number of filled cells, among the rows that have several.
    fn usual_count(&self) -> usize {
        let frequency = |count: usize| {
            self.filled_counts
                .iter()
                .filter(|&&other| other == count)
                .count()
        };
        let several = self
            .filled_counts
            .iter()
            .copied()
            .filter(|&count| count > 1);
        several
            .max_by_key(|&count| (frequency(count), count))
            .unwrap_or(1)
    }

    fn filled(&self, row: usize) -> impl Iterator<Item = usize> {
        self.rows[row]
            .clone()
            .filter(|&cell| !self.document.text(cell).trim().is_empty())
    }

    /// The corner of a header, above the rows' labels, is often empty.
    fn lacks_corner(&self, row: usize) -> bool {
        self.filled(row)
            .next()
            .is_some_and(|cell| self.document.segments[cell].column > 0)
    }

    /// A year may be a column's label, so it is no figure.
    fn has_figures(&self, row: usize) -> bool {
        let mut texts = self.filled(row).map(|cell| self.document.text(cell));
        texts.any(|text| looks_numeric(text) && !is_year(text))
    }

    /// The row's number in its sheet, which counts empty rows too.
    fn number(&self, row: usize) -> u32 {
        self.document.segments[self.rows[row].start].row
    }
}

fn is_year(text: &str) -> bool {
    text.trim()
        .parse()
        .is_ok_and(|year: u32| (1900..2200).contains(&year))
}

/// Whether a value should be aligned as a number, in any country's spelling. No value is read from it.
fn looks_numeric(mut text: &str) -> bool {
    for code in ["EUR", "USD", "CHF", "GBP"] {
        text = text.trim_start_matches(code).trim_end_matches(code);
    }
    let digits = text.trim_matches(|c: char| c.is_whitespace() || "+-−()%$€£¥₹".contains(c));
    let is_date = digits.matches('.').count() == 2
        && digits
            .split('.')
            .nth(1)
            .is_some_and(|month| month.len() < 3);
    digits.ends_with(|c: char| c.is_ascii_digit())
        && digits
            .chars()
            .all(|c| c.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(c))
        && !is_date
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_look_numeric_and_dates_do_not() {
        for amount in ["1.234.567", "(1,200.50)", "EUR 12", "−3 %", "1'000"] {
            assert!(looks_numeric(amount), "{amount}");
        }
        for other in ["31.12.2026", "2026-12-31", "Q1", "", "1."] {
            assert!(!looks_numeric(other), "{other}");
        }
    }
}
