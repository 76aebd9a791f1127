//! Reading a PDF's objects, any of which may be a reference to another.

use pdf_extract::{Dictionary, Object};

pub use pdf_extract::Document as PdfFile;

use crate::work::text::decode;

/// Parents may refer to one another in a circle, so only this many are followed.
const MOST_ANCESTORS: usize = 64;

/// The dictionary under `key`.
pub fn dictionary_at<'a>(
    pdf: &'a PdfFile,
    dictionary: &'a Dictionary,
    key: &[u8],
) -> Option<&'a Dictionary> {
    dictionary.get_deref(key, pdf).ok()?.as_dict().ok()
}

/// The array under `key`.
pub fn array_at<'a>(
    pdf: &'a PdfFile,
    dictionary: &'a Dictionary,
    key: &[u8],
) -> Option<&'a [Object]> {
    Some(dictionary.get_deref(key, pdf).ok()?.as_array().ok()?)
}

/// The text under `key`, unless it is blank. A list of choices is joined with commas.
pub fn text_at(pdf: &PdfFile, dictionary: &Dictionary, key: &[u8]) -> Option<String> {
    let text = match dictionary.get_deref(key, pdf).ok()? {
        Object::Array(choices) => {
            let choices: Vec<_> = choices
                .iter()
                .filter_map(|choice| text_of(pdf, choice))
                .collect();
            choices.join(", ")
        }
        single => text_of(pdf, single)?,
    };
    if text.trim().is_empty() {
        return None;
    }
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn text_of(pdf: &PdfFile, object: &Object) -> Option<String> {
    let (_, object) = pdf.dereference(object).ok()?;
    match object {
        Object::Name(name) => Some(decode(name).into_owned()),
        Object::Stream(stream) => Some(decode(&stream.get_plain_content().ok()?).into_owned()),
        // The library's table drops line ends and tabs.
        Object::String(bytes, _) if bytes.is_ascii() => Some(decode(bytes).into_owned()),
        string => pdf_extract::decode_text_string(string).ok(),
    }
}

/// A page or a field, and then its parents, which it inherits from.
pub fn ancestors<'a>(
    pdf: &'a PdfFile,
    node: &'a Dictionary,
) -> impl Iterator<Item = &'a Dictionary> {
    std::iter::successors(Some(node), |node| dictionary_at(pdf, node, b"Parent"))
        .take(MOST_ANCESTORS)
}
