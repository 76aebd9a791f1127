//! A sheet's values as text. They show in full, where Excel's formats would round them.

use std::io::Cursor;

use anyhow::Result;
use calamine::{DataRef, ExcelDateTime, Style};
use foldhash::HashMap;

use crate::work::model::Cell;

pub type Workbook<'a> = calamine::Xlsx<Cursor<&'a [u8]>>;

pub struct FilledCell {
    pub at: Cell,
    pub text: String,
    /// Without its `=`.
    pub formula: Option<String>,
}

/// How a cell's style shows a number.
#[derive(Clone, Copy)]
enum Notation {
    Plain,
    Percent,
}

/// Each cell that has a value or a formula. A formula that was never calculated stands in for its value.
/// Formulas take a pass of their own, which a sheet that has none is spared.
pub fn read(workbook: &mut Workbook, sheet: &str, has_formulas: bool) -> Result<Vec<FilledCell>> {
    let mut formulas = if has_formulas {
        read_formulas(workbook, sheet)?
    } else {
        HashMap::default()
    };
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let notations: Vec<_> = reader.styles().iter().map(notation).collect();
    let mut cells = Vec::new();
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let formula = formulas.remove(&cell.get_position());
        let text = match (cell.get_value(), &formula) {
            (DataRef::Empty, Some(formula)) => format!("={formula}"),
            (value, _) => display(
                value,
                notations.get(style).copied().unwrap_or(Notation::Plain),
            ),
        };
        if !text.is_empty() || formula.is_some() {
            // The library counts rows from 0.
            let (row, column) = cell.get_position();
            let at = Cell {
                row: row.saturating_add(1),
                column,
            };
            cells.push(FilledCell { at, text, formula });
        }
    }
    Ok(cells)
}

/// The formulas, by the library's position of each.
fn read_formulas(workbook: &mut Workbook, sheet: &str) -> Result<HashMap<(u32, u32), String>> {
    let mut formulas = HashMap::default();
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = reader.next_cell_with_formula()? {
        if let Some(formula) = cell.formula.filter(|formula| !formula.is_empty()) {
            formulas.insert(cell.pos, formula);
        }
    }
    Ok(formulas)
}

/// A percent sign scales the number, unless it is quoted, escaped or only leaves a gap.
fn notation(style: &Style) -> Notation {
    let code = style
        .number_format
        .as_ref()
        .map_or("", |format| &format.format_code);
    let mut unquoted = code.split('"').step_by(2);
    if unquoted.any(|part| part.replace("\\%", "").replace("_%", "").contains('%')) {
        Notation::Percent
    } else {
        Notation::Plain
    }
}

fn display(value: &DataRef, notation: Notation) -> String {
    match value {
        DataRef::Int(value) => number(*value as f64, notation),
        DataRef::Float(value) => number(*value, notation),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(value) => value.to_string().to_uppercase(),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            duration(time.as_f64())
        }
        DataRef::DateTime(time) => date(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn number(value: f64, notation: Notation) -> String {
    match notation {
        Notation::Plain => significant_digits(value),
        Notation::Percent => significant_digits(value * 100.0) + "%",
    }
}

/// Excel keeps 15 digits. Those beyond are the noise of binary fractions.
fn significant_digits(number: f64) -> String {
    if number.fract() == 0.0 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    rounded.to_string()
}

fn duration(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    let seconds = (days.abs() * 86_400.0).round() as u64;
    format!(
        "{sign}{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

fn date(time: &ExcelDateTime) -> String {
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_lose_only_the_noise_of_binary_fractions() {
        assert_eq!(number(0.1 + 0.2, Notation::Plain), "0.3");
        assert_eq!(number(0.07, Notation::Percent), "7%");
        assert_eq!(number(1234.56789, Notation::Plain), "1234.56789");
    }

    #[test]
    fn a_duration_may_be_negative_or_longer_than_a_day() {
        assert_eq!(duration(-1.5), "-36:00:00");
    }
}
