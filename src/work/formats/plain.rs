//! Plain text: a segment for each line. Any text that no other format takes is read as this.

use super::common::contract::{Extensions, FileFormat, Reader, Writer};
use super::common::lines;
use crate::work::model::{Format, Layout, PlaceholderDialect, Unit};

pub struct Plain;

impl FileFormat for Plain {
    fn format(&self) -> Format {
        Format {
            id: "text",
            name: "text",
            layout: Layout::Prose,
            unit: Unit::Line,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["txt", "text", "rst", "adoc"])
    }

    fn reader(&self) -> Reader {
        lines::READER
    }

    fn writer(&self) -> Writer {
        Writer::Text(lines::write)
    }
}
