//! Excel workbooks: a section for each sheet, and a segment for each cell that holds something.

mod cells;
mod surroundings;

use std::io::Cursor;

use anyhow::{Result, ensure};
use calamine::{Reader as _, SheetType, SheetVisible};
use foldhash::HashMap;

use self::cells::{FilledCell, Workbook};
use self::surroundings::Surroundings;
use super::common::contract::{BinaryReader, Extensions, FileFormat, Reader, Writer};
use super::common::package::{self, Package};
use super::common::worksheet::add_worksheet;
use super::common::xml;
use crate::work::model::{Cell, Document, Format, Kind, Layout, PlaceholderDialect, Segment, Unit};

/// The most columns that Excel allows.
const COLUMNS: u32 = 16_384;

/// How the names of parts start that no cell can show, and what those parts are.
const UNSHOWN_PARTS: [(&str, &str); 3] = [
    ("xl/vbaProject", "its macros"),
    ("xl/embeddings/", "embedded files"),
    ("xl/richData/", "pictures or data types in cells"),
];

pub struct Xlsx;

impl FileFormat for Xlsx {
    fn format(&self) -> Format {
        Format {
            id: "xlsx",
            name: "XLSX",
            layout: Layout::Grid,
            unit: Unit::WorksheetCell,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: true,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["xlsx", "xlsm"])
    }

    fn reader(&self) -> Reader {
        Reader::Binary(BinaryReader {
            sniff: |bytes| Package::sniff(bytes, "xl/workbook.xml"),
            read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::ReadOnly
    }
}

fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    let mut package = Package::open(bytes)?;
    let parts = sheet_parts(&mut package)?;
    let mut workbook = Workbook::new(Cursor::new(bytes))?;
    for sheet in workbook.sheets_metadata().to_vec() {
        let name = sheet.name;
        let (Some(part), SheetType::WorkSheet) = (parts.get(&name), sheet.typ) else {
            document
                .not_shown
                .push(format!("the sheet {name}, which is not a grid of cells"));
            continue;
        };
        let surroundings = Surroundings::read(&mut package, part, &name)?;
        let cells = cells::read(&mut workbook, &name, surroundings.has_formulas)?;
        document.not_shown.extend(surroundings.not_shown);
        let start = document.len();
        add_cells(document, &name, cells, &surroundings.comments)?;
        if document.len() == start {
            document.notices.push(format!("The sheet {name} is empty"));
        }
        let remark = (sheet.visible != SheetVisible::Visible).then(|| "hidden".into());
        add_worksheet(document, name, remark, start);
    }
    for (prefix, what) in UNSHOWN_PARTS {
        if package.has_any(prefix) {
            document.not_shown.push(what.into());
        }
    }
    Ok(())
}

/// The part that holds each sheet, by the sheet's name.
fn sheet_parts(package: &mut Package) -> Result<HashMap<String, String>> {
    let main = package.main_part()?;
    let targets = package.targets(&main)?;
    let text = package.text(&main)?;
    let tree = package::parse(&main, &text)?;
    let mut parts = HashMap::default();
    for sheet in tree
        .descendants()
        .filter(|&node| xml::name(node) == "sheet")
    {
        if let Some(name) = sheet.attribute("name")
            && let Some(part) = xml::attribute(sheet, "id").and_then(|id| targets.get(id))
        {
            parts.insert(name.into(), part.clone());
        }
    }
    Ok(parts)
}

fn add_cells(
    document: &mut Document,
    sheet: &str,
    mut cells: Vec<FilledCell>,
    comments: &HashMap<Cell, String>,
) -> Result<()> {
    // A cell with only a comment gets a segment too. The sort is stable, so one with a value is kept over it.
    cells.extend(comments.keys().map(|&at| FilledCell {
        at,
        text: String::new(),
        formula: None,
    }));
    cells.sort_by_key(|cell| cell.at);
    cells.dedup_by_key(|cell| cell.at);
    for FilledCell { at, text, formula } in cells {
        let Cell { row, column } = at;
        ensure!(
            column < COLUMNS,
            "the sheet {sheet} has more columns than Excel allows"
        );
        let note = match (formula, comments.get(&at)) {
            (Some(formula), Some(comment)) => format!("={formula}\n{comment}"),
            (Some(formula), None) => format!("={formula}"),
            (None, comment) => comment.cloned().unwrap_or_default(),
        };
        if !note.is_empty() {
            document.remarks.notes.insert(document.len(), note);
        }
        let text = document.store("", &text);
        document.segments.push(Segment {
            text,
            kind: Kind::Plain,
            line: row,
            row,
            column,
        });
    }
    Ok(())
}
