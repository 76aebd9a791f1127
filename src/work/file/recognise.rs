//! Which format a file is in, by what each format says of its names and its content.
//!
//! Where several formats would take a file, the first in the list of formats does.

use crate::work::formats::{self, BinaryReader, FileFormat, Reader, Shared, Sniffed, TextReader};

/// A format that has taken a file, with its reader.
pub struct Recognised<R> {
    pub format: &'static dyn FileFormat,
    pub reader: R,
}

/// The format that a name promises, whatever the file holds.
pub fn owner_of(extension: &str) -> Option<&'static dyn FileFormat> {
    formats::all().find(|format| format.extensions().own.contains(&extension))
}

/// The binary format of these bytes. Their content counts for more than their name.
pub fn binary(extension: &str, bytes: &[u8]) -> Option<Recognised<BinaryReader>> {
    let mut by_name = None;
    for format in formats::all() {
        let Reader::Binary(reader) = format.reader() else {
            continue;
        };
        let sniffed = (reader.sniff)(bytes);
        if sniffed == Sniffed::Yes {
            return Some(Recognised { format, reader });
        }
        if sniffed == Sniffed::IfNamed && format.extensions().own.contains(&extension) {
            by_name = Some(Recognised { format, reader });
        }
    }
    by_name
}

/// The format that a text's name promises. A format that shares the extension takes the text from
/// the extension's owner if it knows the content for its own.
pub fn text_by_name(extension: &str, text: &str) -> Option<&'static dyn FileFormat> {
    let takes_it = |shared: &Shared| shared.extension == extension && (shared.is_ours)(text);
    let sharer = formats::all().find(|format| format.extensions().shared.iter().any(takes_it));
    sharer.or_else(|| owner_of(extension))
}

/// The format that a text seems to be in, where its name says nothing.
pub fn text_by_content(text: &str) -> &'static dyn FileFormat {
    formats::all()
        .find(|format| sniffs(*format, text))
        .unwrap_or(formats::PLAIN_TEXT)
}

fn sniffs(format: &dyn FileFormat, text: &str) -> bool {
    match format.reader() {
        Reader::Text(TextReader {
            sniff: Some(sniff), ..
        }) => sniff(text),
        Reader::Text(_) | Reader::Binary(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_extension_goes_by_the_content() {
        let id = |text| text_by_name("xml", text).unwrap().format().id;
        assert_eq!(id("<xliff/>"), "xliff");
        assert_eq!(id("Here is the translation: <xliff/>"), "xliff");
        assert_eq!(id("<resources><string name='a'/></resources>"), "android");
        assert_eq!(id("<resources><style name='a'/></resources>"), "code");
    }

    #[test]
    fn a_text_with_no_name_goes_by_the_content() {
        let id = |text| text_by_content(text).format().id;
        assert_eq!(id("--- a\n+++ b\n@@ -1 +1 @@\n"), "diff");
        assert_eq!(id(" {}"), "json");
        assert_eq!(id("# A comment\nmsgid \"a\""), "po");
        assert_eq!(id("See <xliff/>"), "text");
    }

    #[test]
    fn a_late_pdf_header_counts_only_under_a_pdf_name() {
        let id = |extension, bytes: &[u8]| {
            binary(extension, bytes).map(|found| found.format.format().id)
        };
        assert_eq!(id("txt", b"%PDF-1.7"), Some("pdf"));
        assert_eq!(id("pdf", b"junk %PDF-1.7"), Some("pdf"));
        assert_eq!(id("txt", b"junk %PDF-1.7"), None);
    }
}
