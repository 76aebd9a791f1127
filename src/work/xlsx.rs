//! Excel workbooks. Cells show their stored values in full, where Excel's formats would round them.

use std::io::Cursor;

use anyhow::Result;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use foldhash::{HashMap, HashSet};

use super::package::{self, Package};
use super::{Document, Kind, Layout, Segment, grid, xml};

/// A row from 1, and a column from 0.
type Cell = (u32, u32);
const COLUMNS: u32 = 16_384;

pub fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    document.layout = Layout::Grid;
    let mut package = Package::open(bytes)?;
    let parts = sheet_parts(&mut package)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    for sheet in workbook.sheets_metadata().to_vec() {
        let (name, start) = (sheet.name, document.len());
        let (Some(part), SheetType::WorkSheet) = (parts.get(&name), sheet.typ) else {
            document
                .not_shown
                .push(format!("the sheet {name}, which is not a grid of cells"));
            continue;
        };
        let Surroundings {
            comments,
            has_formulas,
        } = surroundings(&mut package, part, &name, document)?;
        let mut cells = cells(&mut workbook, &name, has_formulas)?;
        cells.extend(comments.keys().map(|&at| (at, String::new(), None)));
        cells.sort_by_key(|cell| cell.0);
        cells.dedup_by_key(|cell| cell.0);
        for ((row, column), text, formula) in cells {
            anyhow::ensure!(
                column < COLUMNS,
                "the sheet {name} has more columns than Excel allows"
            );
            let segment = document.len();
            let note = formula
                .iter()
                .map(|formula| format!("={formula}"))
                .chain(comments.get(&(row, column)).cloned());
            let note = note.collect::<Vec<_>>().join("\n");
            document
                .remarks
                .notes
                .extend((!note.is_empty()).then_some((segment, note)));
            let text = document.store("", &text);
            document.segments.push(Segment {
                text,
                kind: Kind::Plain,
                line: row,
                row,
                column,
            });
        }
        if document.len() == start {
            document.notices.push(format!("The sheet {name} is empty"));
        }
        grid::add_sheet(
            document,
            name,
            (sheet.visible != SheetVisible::Visible).then(|| "hidden".into()),
            start,
        );
    }
    for (prefix, what) in [
        ("xl/vbaProject", "its macros"),
        ("xl/embeddings/", "embedded files"),
        ("xl/richData/", "pictures or data types in cells"),
    ] {
        document
            .not_shown
            .extend((package.count(prefix) > 0).then(|| what.into()));
    }
    Ok(())
}

/// The part that holds each sheet, by the sheet's name.
fn sheet_parts(package: &mut Package) -> Result<HashMap<String, String>> {
    let main = package.main_part()?;
    let targets: HashMap<_, _> = package
        .relationships(&main)?
        .into_iter()
        .map(|link| (link.id, link.target))
        .collect();
    let text = package.text(&main)?;
    let part = |sheet: roxmltree::Node| {
        Some((
            sheet.attribute("name")?.into(),
            targets.get(xml::attribute(sheet, "id")?)?.clone(),
        ))
    };
    Ok(package::parse(&main, &text)?
        .descendants()
        .filter(|node| node.tag_name().name() == "sheet")
        .filter_map(part)
        .collect())
}

struct Surroundings {
    comments: HashMap<Cell, String>,
    has_formulas: bool,
}

/// What a sheet has besides its values. What no cell can show is named.
fn surroundings(
    package: &mut Package,
    part: &str,
    sheet: &str,
    document: &mut Document,
) -> Result<Surroundings> {
    let text = package.text(part)?;
    if text.contains("oddHeader>") || text.contains("oddFooter>") {
        document
            .not_shown
            .push(format!("the printed header or footer of the sheet {sheet}"));
    }
    let mut comments = HashMap::default();
    for link in package.relationships(part)? {
        if link.kind == "drawing" && package.text(&link.target)?.contains("Anchor") {
            document.not_shown.push(format!(
                "the charts, pictures or shapes on the sheet {sheet}"
            ));
        } else if link.kind == "comments" {
            let text = package.text(&link.target)?;
            let comment = |node: roxmltree::Node| {
                Some((
                    grid::parse_cell(node.attribute("ref")?)?,
                    xml::all_text(node).trim().into(),
                ))
            };
            comments.extend(
                package::parse(&link.target, &text)?
                    .descendants()
                    .filter_map(comment),
            );
        }
    }
    Ok(Surroundings {
        comments,
        has_formulas: text.contains("</f>") || text.contains(":f>"),
    })
}

/// Each cell that has a value or a formula. A formula that was never calculated stands in for its value.
fn cells(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    has_formulas: bool,
) -> Result<Vec<(Cell, String, Option<String>)>> {
    let mut formulas = HashMap::default();
    if has_formulas {
        let mut reader = workbook.worksheet_cells_reader(sheet)?;
        while let Some(cell) = reader.next_cell_with_formula()? {
            formulas.extend(
                cell.formula
                    .filter(|formula| !formula.is_empty())
                    .map(|formula| (cell.pos, formula)),
            );
        }
    }
    let (mut reader, mut cells) = (workbook.worksheet_cells_reader(sheet)?, Vec::new());
    let is_percent = |style: &calamine::Style| {
        let code = style
            .number_format
            .as_ref()
            .map_or("", |format| &format.format_code);
        code.split('"')
            .step_by(2)
            .any(|unquoted| unquoted.replace("\\%", "").replace("_%", "").contains('%'))
    };
    let percents: HashSet<_> = (0..reader.styles().len())
        .filter(|&style| is_percent(&reader.styles()[style]))
        .collect();
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let ((row, column), formula) = (cell.get_position(), formulas.remove(&cell.get_position()));
        let text = match (cell.get_value(), &formula) {
            (DataRef::Empty, Some(formula)) => format!("={formula}"),
            (value, _) => display(value, percents.contains(&style)),
        };
        if !text.is_empty() || formula.is_some() {
            cells.push(((row.saturating_add(1), column), text, formula));
        }
    }
    Ok(cells)
}

fn display(value: &DataRef, percent: bool) -> String {
    // Excel keeps 15 digits; those beyond are the noise of binary fractions.
    let digits = |number: f64| match number.fract() == 0.0 {
        true => number.to_string(),
        false => format!("{number:.14e}")
            .parse()
            .unwrap_or(number)
            .to_string(),
    };
    let number = |number: f64| {
        if percent {
            digits(number * 100.0) + "%"
        } else {
            digits(number)
        }
    };
    match value {
        DataRef::Int(value) => number(*value as f64),
        DataRef::Float(value) => number(*value),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(value) => value.to_string().to_uppercase(),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let (sign, seconds) = (
                if time.as_f64() < 0.0 { "-" } else { "" },
                (time.as_f64().abs() * 86_400.0).round() as u64,
            );
            format!(
                "{sign}{}:{:02}:{:02}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            )
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
