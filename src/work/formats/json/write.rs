//! Writing changes into JSON.

use serde_json::Value;

use super::escapes::JsonString;
use super::insert::Insertions;
use crate::work::formats::common::escapes::rewrite_string;
use crate::work::formats::common::patch::{Change, Changes, Patch};
use crate::work::formats::common::table::neighbours;
use crate::work::model::Document;
use crate::work::model::LITERAL;

pub fn write(document: &Document, changes: &Changes) -> Result<Vec<Patch>, String> {
    let escapes = JsonString::for_writing(document);
    let mut patches = Vec::new();
    for change in &changes.present {
        let string = &document.strings[change.segment];
        patches.push(match &string.raw {
            Some(raw) if string.has_flag(LITERAL) => Patch {
                range: raw.clone(),
                text: whole_value(document, &escapes, change)?,
            },
            _ => rewrite_string(document, &escapes, change)?,
        });
    }
    if changes.missing.is_empty() {
        return Ok(patches);
    }
    let mut insertions = Insertions::new(&document.buffer.file, &patches);
    let neighbours = neighbours(document, &changes.missing, |_| true);
    for (change, near) in changes.missing.iter().zip(neighbours) {
        let written = whole_value(document, &escapes, change)?;
        insertions.add(&document.strings[change.segment], near.above, written)?;
    }
    patches.extend(insertions.patches(&escapes)?);
    Ok(patches)
}

/// A literal stays one if its new text is a number or a boolean. Anything else becomes a string.
fn whole_value(
    document: &Document,
    escapes: &JsonString,
    change: &Change,
) -> Result<String, String> {
    let text = change.text;
    let is_scalar = |value: Value| value.is_number() || value.is_boolean();
    let stays_literal = document.strings[change.segment].has_flag(LITERAL)
        && text.trim() == text
        && serde_json::from_str(text).is_ok_and(is_scalar);
    if stays_literal {
        Ok(text.to_owned())
    } else {
        escapes.quoted(text)
    }
}
