//! Reading one file as a document, and what happens when it is not what it seems.

use super::contain;
use super::recognise::{self, Recognised};
use super::weight::Foreseen;
use crate::packet::{File, FileRole};
use crate::work::formats::{self, BinaryReader, Fault, FileFormat, Reader, Writer};
use crate::work::model::{Document, Format, Layout, Meter, PlaceholderDialect, Unit};
use crate::work::text::{Decoded, extension, is_binary};

/// What a file is said to be when no format can show any of it.
const UNKNOWN: Format = Format {
    id: "binary",
    name: "binary",
    layout: Layout::Prose,
    unit: Unit::Nothing,
    placeholders: PlaceholderDialect::Inferred,
    opens_in_viewer: false,
};

/// How Office's old formats start. Its encrypted files do too.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Reading never fails: what cannot be read is named in the document's `notices` or `not_shown`.
/// It stops once it has made `allowed` segments, and the document's meter is then over.
pub fn read(file: &File, role: FileRole, allowed: usize) -> Document {
    let extension = extension(&file.name);
    if let Some(recognised) = recognise::binary(&extension, &file.bytes) {
        return read_binary(file, role, allowed, recognised);
    }
    if file.bytes.starts_with(COMPOUND_FILE) {
        let why =
            "all of it: it has a password or is in Office's old format, so save it as DOCX or XLSX";
        return unreadable(file, role, why.into());
    }
    if is_binary(&file.bytes) {
        let why = format!("all of it: {} bytes that are not text", file.bytes.len());
        return unreadable(file, role, why);
    }
    read_text(file, role, allowed, &extension)
}

/// An empty document that stands in for a file which nobody needs to read.
pub fn unread(file: &File, role: FileRole) -> Document {
    Document::empty(&file.name, role, formats::PLAIN_TEXT.format())
}

fn unreadable(file: &File, role: FileRole, not_shown: String) -> Document {
    let mut document = Document::empty(&file.name, role, UNKNOWN);
    document.not_shown.push(not_shown);
    document
}

fn read_binary(
    file: &File,
    role: FileRole,
    allowed: usize,
    recognised: Recognised<BinaryReader>,
) -> Document {
    let format = recognised.format.format();
    let mut document = Document::empty(&file.name, role, format);
    document.meter = Meter::allowing(allowed);
    match contain::read(&recognised.reader, &file.bytes, &mut document) {
        Ok(()) => document,
        Err(why) => {
            let why = format!(
                "all of it, because it does not read as {}: {why:#}",
                format.name
            );
            unreadable(file, role, why)
        }
    }
}

fn read_text(file: &File, role: FileRole, allowed: usize, extension: &str) -> Document {
    let Decoded {
        text,
        charset,
        contradiction,
    } = Decoded::of_file(extension, &file.bytes);
    let mut document = match recognise::text_by_name(extension, &text) {
        Some(promised) => parse(promised, file, role, allowed, &text).unwrap_or_else(|fault| {
            malformed(promised.format(), fault, file, role, allowed, &text)
        }),
        // A guess that turns out wrong is no fault of the file's.
        None => parse(
            recognise::text_by_content(&text),
            file,
            role,
            allowed,
            &text,
        )
        .unwrap_or_else(|_| as_plain_text(file, role, allowed, &text)),
    };
    if document.meter.is_over() {
        return document;
    }
    if formats::is_coloured_diff(&text) {
        let notice = "This diff has colour codes in it: make it with `git diff --no-color`";
        document.notices.push(notice.into());
    }
    if charset.damaged {
        let notice =
            "Some bytes are not valid in its encoding. They show as �, and it is read-only";
        document.notices.push(notice.into());
    }
    if let Some(why) = &contradiction {
        let notice = format!("Read-only, because it {why}");
        document.notices.push(notice);
        document.malformed.get_or_insert_with(|| why.clone());
    }
    let has_writer = matches!(formats::writer_of(document.format), Writer::Text(_));
    document.editable = role == FileRole::Work
        && !file.read_only
        && has_writer
        && contradiction.is_none()
        && charset.restores(&text, &file.bytes);
    document.charset = charset;
    document.buffer.file = text.into_owned();
    // A sheet is measured from its cells' text, which can be read only once the buffer holds the file.
    if document.format.unit == Unit::Cell {
        formats::add_worksheet(&mut document, file.name.clone(), None, 0);
    }
    document
}

fn parse(
    format: &dyn FileFormat,
    file: &File,
    role: FileRole,
    allowed: usize,
    text: &str,
) -> Result<Document, Fault> {
    let Reader::Text(reader) = format.reader() else {
        return Err(Fault::on_line(1, "it does not start as such a file does"));
    };
    let mut document = Document::empty(&file.name, role, format.format());
    document.meter = Meter::allowing(allowed);
    let Foreseen { kept, passing } = Foreseen::of(document.format, text);
    if document.meter.admits(kept + passing) {
        (reader.read)(text, &mut document)?;
        document.meter.release(passing);
    }
    Ok(document)
}

fn as_plain_text(file: &File, role: FileRole, allowed: usize, text: &str) -> Document {
    parse(formats::PLAIN_TEXT, file, role, allowed, text).expect("any text reads as plain text")
}

/// Shows as plain text a file that is not in the format that its name promises.
fn malformed(
    promised: Format,
    fault: Fault,
    file: &File,
    role: FileRole,
    allowed: usize,
    text: &str,
) -> Document {
    let mut document = as_plain_text(file, role, allowed, text);
    let why = format!(
        "does not read as {}: line {}: {}",
        promised.name, fault.line, fault.why
    );
    document
        .notices
        .push(format!("Shown as text, because it {why}"));
    document.malformed = Some(why);
    document
}
