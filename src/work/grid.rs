//! What tables of cells share: keys, headers and columns.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{Column, Document, Format, Kind, Section};

/// `Sheet!B7`, or `B7` in a file that has no sheets.
pub fn key(document: &Document, segment: usize) -> String {
    let cell = &document.segments[segment];
    let sheet = document
        .section_of(segment)
        .filter(|_| document.format == Format::Xlsx);
    let sheet = sheet.map_or(String::new(), |sheet| format!("{}!", sheet.name));
    format!("{sheet}{}{}", column_name(cell.column), cell.row)
}

/// `A` for 0, `AA` for 26.
pub fn column_name(column: u32) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 {
        letter.into()
    } else {
        format!("{}{letter}", column_name(column / 26 - 1))
    }
}

/// The (row, column) of `B7` or `$B$7`.
pub fn parse_cell(name: &str) -> Option<(u32, u32)> {
    let name = name.replace('$', "").to_ascii_uppercase();
    let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_uppercase())?);
    let add = |sum: u32, letter: u8| {
        sum.checked_mul(26)?
            .checked_add(u32::from(letter - b'A') + 1)
    };
    Some((
        digits.parse().ok()?,
        letters.bytes().try_fold(0, add)?.checked_sub(1)?,
    ))
}

/// The segment that `key` names.
pub fn find(document: &Document, key: &str) -> Option<usize> {
    let (name, cell) = key
        .rsplit_once('!')
        .map_or((None, key), |(name, cell)| (Some(name), cell));
    let sheet = match (name, &document.sections[..]) {
        (Some(name), sheets) if document.format == Format::Xlsx => {
            let unquoted = name
                .strip_prefix('\'')
                .and_then(|name| name.strip_suffix('\''));
            let unquoted = unquoted.map(|name| name.replace("''", "'"));
            sheets
                .iter()
                .find(|sheet| sheet.name == name || Some(&sheet.name) == unquoted.as_ref())?
        }
        (_, [only]) => only,
        _ => return None,
    };
    let cells = &document.segments[sheet.segments.clone()];
    let found = cells.binary_search_by_key(&parse_cell(cell)?, |cell| (cell.row, cell.column));
    Some(sheet.segments.start + found.ok()?)
}

/// Makes the segments from `start` on a sheet, and finds its header rows and its columns.
pub fn add_sheet(document: &mut Document, name: String, remark: Option<String>, start: usize) {
    let segments = start..document.len();
    if segments.is_empty() {
        return;
    }
    let header = header(document, start).unwrap_or(start..start);
    for segment in &mut document.segments[start..header.end] {
        segment.kind = Kind::Heading;
    }
    let count = document.segments[start..]
        .iter()
        .map(|cell| cell.column as usize + 1)
        .max()
        .unwrap_or(0);
    let (mut columns, mut numbers_lead) = (vec![Column::default(); count], vec![0_i64; count]);
    for segment in header.start..segments.end {
        let (text, column) = (
            document.text(segment),
            document.segments[segment].column as usize,
        );
        columns[column].width = columns[column].width.max(if text.is_ascii() {
            text.len()
        } else {
            text.width()
        });
        if segment >= header.end && !text.trim().is_empty() {
            numbers_lead[column] += if looks_numeric(text) { 1 } else { -1 };
        }
    }
    for (column, lead) in columns.iter_mut().zip(numbers_lead) {
        column.numeric = lead > 0;
    }
    document.sections.push(Section {
        name,
        remark,
        segments,
        columns,
        header,
    });
}

/// The first row that is as full as the rows usually are, if it holds labels. Rows above it are titles.
fn header(document: &Document, start: usize) -> Option<Range<usize>> {
    let sheet = Section {
        segments: start..document.len(),
        ..Section::default()
    };
    let rows: Vec<_> = document.rows(&sheet).take(200).collect();
    let filled = |row: &Range<usize>| {
        row.clone()
            .filter(|&cell| !document.text(cell).trim().is_empty())
    };
    let counts: Vec<_> = rows.iter().map(|row| filled(row).count()).collect();
    let frequency = |&count: &usize| {
        (
            counts.iter().filter(|&&other| other == count).count(),
            count,
        )
    };
    let usual = counts
        .iter()
        .copied()
        .filter(|&count| count > 1)
        .max_by_key(frequency)
        .unwrap_or(1);
    // The corner above the row labels is often empty.
    let no_corner = |row: &Range<usize>| {
        filled(row)
            .next()
            .is_some_and(|cell| document.segments[cell].column > 0)
    };
    let found = (0..rows.len().min(30))
        .find(|&row| counts[row] + usize::from(no_corner(&rows[row])) >= usual)?;
    let is_year = |text: &str| {
        text.trim()
            .parse()
            .is_ok_and(|year: u32| (1900..2200).contains(&year))
    };
    let is_figure =
        |cell: usize| looks_numeric(document.text(cell)) && !is_year(document.text(cell));
    let figures = filled(&rows[found]).filter(|&cell| is_figure(cell)).count();
    if figures > 0 {
        return (found > 0 && counts[found - 1] > 1 && !filled(&rows[0]).any(is_figure))
            .then(|| rows[found - 1].clone());
    }
    // A row of labels that each span several columns, right above.
    let row_of = |row: usize| document.segments[rows[row].start].row;
    let spanning = found > 0
        && no_corner(&rows[found])
        && counts[found - 1] > 1
        && row_of(found - 1) + 1 == row_of(found);
    Some(rows[found - usize::from(spanning)].start..rows[found].end)
}

/// Whether it should be aligned as a number, in any country's spelling. No value is read from it.
fn looks_numeric(text: &str) -> bool {
    let around = |c: char| c.is_whitespace() || "+-−()%$€£¥₹".contains(c);
    let text = ["EUR", "USD", "CHF", "GBP"]
        .iter()
        .fold(text, |text, code| {
            text.trim_start_matches(code).trim_end_matches(code)
        });
    let digits = text.trim_matches(around);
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
