//! Writes new text into the segments of a file, and leaves its other bytes as they are.

use std::collections::BTreeMap;

use crate::lens::failure::Failure;
use crate::packet::{File, apply_edits};
use crate::work::Document;

/// New texts, by the index of their segment.
pub type NewTexts = BTreeMap<usize, String>;

/// `document` is what `file` was read as.
pub fn rewritten(file: &File, document: &Document, texts: &NewTexts) -> Result<File, Failure> {
    let changes: Vec<_> = texts
        .iter()
        .map(|(&segment, text)| (segment, text.as_str()))
        .collect();
    let cannot = |why: String| format!("the new text cannot be written to {}: {why}", file.name);
    let edits = document.splice(&changes).map_err(cannot)?;
    let alone = [File::new(&file.name, file.bytes.clone())];
    let edited = apply_edits(&alone, &edits).map_err(|problem| cannot(problem.detail))?;
    Ok(File {
        bytes: edited[0].bytes.clone(),
        ..file.clone()
    })
}
