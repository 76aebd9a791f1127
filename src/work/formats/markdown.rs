//! Markdown: a segment for each line, with its headings marked.

use super::common::contract::{Extensions, Fault, FileFormat, Reader, TextReader, Writer};
use super::common::lines;
use crate::work::model::{Document, Format, Kind, Layout, PlaceholderDialect, Unit};

pub struct Markdown;

impl FileFormat for Markdown {
    fn format(&self) -> Format {
        Format {
            id: "markdown",
            name: "Markdown",
            layout: Layout::Prose,
            unit: Unit::Line,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["md", "markdown", "mdx"])
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: None,
            too_deep: None,
            read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::Text(lines::write)
    }
}

fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    lines::read(text, document)?;
    let mut in_code_block = false;
    for segment in &mut document.segments {
        let line = &text[segment.bytes()];
        if line.starts_with("```") || line.starts_with("~~~") {
            in_code_block = !in_code_block;
        }
        let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        if is_heading && !in_code_block {
            segment.kind = Kind::Heading;
        }
    }
    Ok(())
}
