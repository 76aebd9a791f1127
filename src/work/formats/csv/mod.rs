//! CSV and TSV: a segment for each field.

mod delimiter;
mod fields;

use self::fields::Dialect;
use super::common::contract::{Extensions, Fault, FileFormat, Reader, TextReader, Writer};
use super::common::escapes::{Escapes, respell};
use super::common::patch::{Changes, Patch};
use crate::work::model::{Cell, Document, Format, Layout, PlaceholderDialect, Segment, Unit, span};
use crate::work::text::LineCounter;

pub struct Csv;

impl FileFormat for Csv {
    fn format(&self) -> Format {
        Format {
            id: "csv",
            name: "CSV",
            layout: Layout::Grid,
            unit: Unit::Cell,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["csv", "tsv"])
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: None,
            too_deep: None,
            read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::Text(write)
    }
}

fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let dialect = Dialect::new(delimiter::detect(&document.name, text), text);
    let mut lines = LineCounter::new(text);
    // Every field has the line on which its row starts.
    let mut line = 1;
    dialect.fields(text, |raw, Cell { row, column }| {
        if !document.meter.admits(1) {
            return;
        }
        if column == 0 {
            line = lines.line_of(raw.start);
        }
        let written = &text[raw.clone()];
        let value = dialect.value(written);
        // A value is copied only if it differs by more than its two quotes.
        let range = match written.len() - value.len() {
            0 => span(raw),
            2 if written[1..].starts_with(&*value) => span(raw.start + 1..raw.end - 1),
            _ => document.store(text, &value),
        };
        document.segments.push(Segment {
            text: range,
            line,
            row,
            column,
            ..Segment::default()
        });
    })
}

fn write(document: &Document, changes: &Changes) -> Result<Vec<Patch>, String> {
    let file = &document.buffer.file;
    let delimiter = delimiter::detect(&document.name, file);
    let dialect = Dialect::new(delimiter, file);

    // A segment does not keep the bytes of its field as it is written, so the file is scanned again.
    let mut changed_fields = Vec::new();
    let mut pending = changes.present.iter().peekable();
    let mut segment = 0;
    let scanned = dialect.fields(file, |range, _| {
        if let Some(change) = pending.next_if(|change| change.segment == segment) {
            changed_fields.push((range, change));
        }
        segment += 1;
    });
    scanned.map_err(|fault| fault.why)?;

    let mut patches = Vec::new();
    for (range, change) in changed_fields {
        let starts_row = document.segments[change.segment].column == 0;
        let ends_row = file.as_bytes().get(range.end) != Some(&delimiter);
        // A row of one empty field would be a blank line, which is no row.
        let text = if starts_row && ends_row && change.text.is_empty() {
            "\"\"".into()
        } else {
            respell(&dialect, &file[range.clone()], change.text)?
        };
        patches.push(Patch { range, text });
    }
    if delimiter::detect(&document.name, &patched(file, &patches)) != delimiter {
        return Err("its delimiter is in doubt, and that text would change how it is read: edit the whole file".into());
    }
    Ok(patches)
}

fn patched(file: &str, patches: &[Patch]) -> String {
    let mut text = String::new();
    let mut copied = 0;
    for patch in patches {
        text += &file[copied..patch.range.start];
        text += &patch.text;
        copied = patch.range.end;
    }
    text + &file[copied..]
}
