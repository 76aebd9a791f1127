//! JSON string tables, flat or nested.

mod adapt;
mod escapes;
mod insert;
mod read;
mod walk;
mod write;

pub use self::read::read_except;
pub use self::walk::{too_deep, walk};
use super::common::contract::{Extensions, FileFormat, Reader, TextReader, Writer};
use super::common::patch::Patch;
use crate::work::model::{Document, Format, Layout, PlaceholderDialect, Step, Unit};

pub struct Json;

impl FileFormat for Json {
    fn format(&self) -> Format {
        Format {
            id: "json",
            name: "JSON",
            layout: Layout::Strings,
            unit: Unit::Value,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["json"])
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: Some(|text| text.trim_start().starts_with('{')),
            too_deep: Some(too_deep),
            read: |text, document| read_except(text, document, |_, _| false),
        })
    }

    fn writer(&self) -> Writer {
        Writer::Text(write::write)
    }

    fn adapt(&self, table: &Document, language: &str) -> Result<Vec<Patch>, String> {
        adapt::adapt(table, language)
    }

    /// A dotted key alone does not say how it nests, so the file is walked again.
    fn key_paths(&self, table: &Document, strings: &[usize]) -> Vec<Vec<Step>> {
        let mut wanted = strings
            .iter()
            .map(|&index| &table.strings[index].whole)
            .peekable();
        let mut paths = Vec::new();
        walk(&table.buffer.file, &mut |path, node| {
            while wanted
                .next_if(|whole| **whole == node.whole() || whole.is_empty())
                .is_some()
            {
                paths.push(path.to_vec());
            }
        });
        paths
    }
}
