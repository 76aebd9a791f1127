//! Android's strings.xml. Values read as the app shows them: unescaped, with blanks collapsed and `<xliff:g>` gone.

mod adapt;
mod escapes;
mod read;
mod write;

use super::common::contract::{Extensions, FileFormat, Reader, Shared, TextReader, Writer};
use super::common::patch::Patch;
use super::common::xml;
use crate::work::model::{Document, Format, Layout, PlaceholderDialect, Unit};

pub struct Android;

impl FileFormat for Android {
    fn format(&self) -> Format {
        Format {
            id: "android",
            name: "Android strings",
            layout: Layout::Strings,
            unit: Unit::Value,
            placeholders: PlaceholderDialect::Android,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions {
            own: &[],
            shared: &[Shared {
                extension: "xml",
                is_ours,
            }],
        }
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: Some(|text| xml::starts_with_tag(text) && is_ours(text)),
            too_deep: Some(xml::too_deep),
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

/// Resources of other kinds, such as styles, are code. A file with none may be a translation that is yet to be made.
fn is_ours(text: &str) -> bool {
    xml::has_root(text, "resources")
        && (text.contains("<string") || text.contains("<plurals") || !text.contains(" name="))
}
