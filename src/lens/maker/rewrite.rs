//! Writes new text into the segments of a file, and leaves its other bytes as they are.

use std::collections::BTreeMap;

use crate::lens::failure::Failure;
use crate::packet::{Edit, File, apply_edits};
use crate::work::{Document, Work};

/// New texts, by the index of their segment.
pub type NewTexts = BTreeMap<usize, String>;

/// `document` is what `file` was read as.
pub fn rewritten(file: &File, document: &Document, texts: &NewTexts) -> Result<File, Failure> {
    let changes: Vec<_> = texts
        .iter()
        .map(|(&segment, text)| (segment, text.as_str()))
        .collect();
    edited(file, document.splice(&changes))
        .map_err(|why| format!("the new text cannot be written to {}: {why}", file.name).into())
}

/// A file of strings, made ready for `language` to be filled into it.
pub fn adapted(file: &File, language: &str) -> Result<File, Failure> {
    let work = Work::read(&[File::new(&file.name, file.bytes.clone())]);
    edited(file, work.documents[0].adapt(language)).map_err(|why| {
        format!(
            "{} cannot be given the plural forms of {language}: {why}",
            file.name
        )
        .into()
    })
}

fn edited(file: &File, edits: Result<Vec<Edit>, String>) -> Result<File, String> {
    let alone = [File::new(&file.name, file.bytes.clone())];
    let edited = apply_edits(&alone, &edits?).map_err(|problem| problem.detail)?;
    Ok(File {
        bytes: edited[0].bytes.clone(),
        ..file.clone()
    })
}
