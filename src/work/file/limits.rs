//! The limits on what is inside a file, which are checked before it is parsed.

use serde::de::DeserializeOwned;

use super::recognise;
use crate::packet::limits::{MIB, NESTING, UNPACKED_BYTES};
use crate::packet::{File, Problem, ProblemCode};
use crate::work::formats::{self, Package, Reader};
use crate::work::text::{decode, extension};

/// Refuses a document that unpacks to too much, or a text that nests too deeply.
pub fn check_contents(File { name, bytes, .. }: &File) -> Result<(), Problem> {
    let extension = extension(name);
    if Package::is_zip(bytes) {
        if unpacks_to_too_much(&extension, bytes) {
            let limit = UNPACKED_BYTES / MIB;
            let detail = format!("{name} is over the limit of {limit} MiB unpacked: split it");
            return Err(Problem::new(ProblemCode::TooLarge, detail));
        }
    } else if nests_too_deeply(&extension, bytes) {
        let detail = format!("{name} is past the nesting limit of {NESTING}: flatten it");
        return Err(Problem::new(ProblemCode::TooDeep, detail));
    }
    Ok(())
}

/// An archive in none of our formats is never unpacked, so it may be of any size inside.
fn unpacks_to_too_much(extension: &str, bytes: &[u8]) -> bool {
    recognise::binary(extension, bytes).is_some()
        && Package::open(bytes).is_ok_and(|package| package.stated_size() > UNPACKED_BYTES as u64)
}

/// Formats that share an extension share a syntax, so the first that can tell is asked.
fn nests_too_deeply(extension: &str, bytes: &[u8]) -> bool {
    let mut possible = formats::all().filter(|format| format.extensions().includes(extension));
    let too_deep = possible.find_map(|format| match format.reader() {
        Reader::Text(reader) => reader.too_deep,
        Reader::Binary(_) => None,
    });
    too_deep.is_some_and(|too_deep| too_deep(&decode(bytes)).is_some())
}

/// Reads a JSON list's items, or JSON values that follow one another, within the nesting limit.
pub fn json_values<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    if formats::json_too_deep(text).is_some() {
        return Err(format!("it is past the nesting limit of {NESTING}"));
    }
    let values = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect()
    };
    values.map_err(|error| error.to_string())
}
