//! PDF: the lines of each page, with form fields' values and comments beside the words that they are nearest to.

mod annotations;
mod content;
mod lines;
mod objects;
mod page;

use anyhow::{Result, ensure};

use self::objects::{PdfFile, dictionary_at};
use self::page::Gaps;
use super::common::contract::{BinaryReader, Extensions, FileFormat, Reader, Sniffed, Writer};
use crate::work::model::{Document, Format, Layout, PlaceholderDialect, Unit};

pub struct Pdf;

impl FileFormat for Pdf {
    fn format(&self) -> Format {
        Format {
            id: "pdf",
            name: "PDF",
            layout: Layout::Prose,
            unit: Unit::PrintedLine,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: true,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["pdf"])
    }

    fn reader(&self) -> Reader {
        Reader::Binary(BinaryReader { sniff, read })
    }

    fn writer(&self) -> Writer {
        Writer::ReadOnly
    }
}

/// Viewers accept the header anywhere in the first 1,024 bytes, but a text may only be quoting it there.
fn sniff(bytes: &[u8]) -> Sniffed {
    match memchr::memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-") {
        Some(0) => Sniffed::Yes,
        Some(_) => Sniffed::IfNamed,
        None => Sniffed::No,
    }
}

fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    let mut pdf = PdfFile::load_mem(bytes)?;
    if pdf.is_encrypted() {
        // A file that only restricts printing or copying opens with the empty password.
        ensure!(pdf.decrypt("").is_ok(), "it needs a password");
    }
    let pages: Vec<_> = pdf.page_iter().collect();
    ensure!(!pages.is_empty(), "it has no pages");
    let mut gaps = Gaps::default();
    for (number, &id) in (1..).zip(&pages) {
        page::read(&mut pdf, id, number, document, &mut gaps);
    }
    document.not_shown.extend(gaps.descriptions());
    name_what_no_page_shows(&pdf, document)
}

fn name_what_no_page_shows(pdf: &PdfFile, document: &mut Document) -> Result<()> {
    let catalog = pdf.catalog()?;
    let has = |outer: &[u8], inner: &[u8]| {
        dictionary_at(pdf, catalog, outer).is_some_and(|found| found.has(inner))
    };
    if has(b"Names", b"EmbeddedFiles") {
        document.not_shown.push("attached files".into());
    }
    if has(b"Names", b"JavaScript") {
        document.not_shown.push("its scripts".into());
    }
    let shows_fields = !document.remarks.keys.is_empty();
    if has(b"AcroForm", b"XFA") && !shows_fields {
        document
            .not_shown
            .push("its XFA form, and any values in that".into());
    }
    Ok(())
}
