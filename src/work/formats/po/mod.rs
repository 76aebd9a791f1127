//! gettext catalogues. Each plural form is a segment.

mod adapt;
mod quoted;
mod read;
mod write;

use super::common::contract::{Extensions, FileFormat, Reader, TextReader, Writer};
use super::common::patch::Patch;
use crate::work::model::{Document, Format, Layout, PlaceholderDialect, Unit};

pub struct Po;

impl FileFormat for Po {
    fn format(&self) -> Format {
        Format {
            id: "po",
            name: "gettext PO",
            layout: Layout::Strings,
            unit: Unit::Value,
            placeholders: PlaceholderDialect::Gettext,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["po", "pot"])
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: Some(starts_with_a_message),
            too_deep: None,
            read: read::read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::Text(write::write)
    }

    fn adapt(&self, table: &Document, language: &str) -> Result<Vec<Patch>, String> {
        adapt::adapt(table, language)
    }
}

fn starts_with_a_message(text: &str) -> bool {
    text.lines()
        .take(50)
        .any(|line| line.starts_with("msgid \""))
}
