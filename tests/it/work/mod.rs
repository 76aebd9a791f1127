//! Reading, placing and editing, in every format.

pub mod builders;
mod charsets;
mod corpus;
mod diffs;
pub mod docs;
mod documents;
mod edits;
mod exercise;
mod fuzz;
mod intake;
mod limits;
mod placing;
mod samples;
mod sarif;
mod show;
mod strings;
mod tables;

use serde_json::Value;
use signoff::packet::{File, apply_edits};
use signoff::work::{Document, Work};

fn file(name: &str, bytes: impl AsRef<[u8]>) -> File {
    File::new(name, bytes.as_ref().to_vec())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Document {
    Work::read(&[file(name, bytes)]).documents.remove(0)
}

/// The work, then its source.
fn pair(name: &str, work: &str, source: &str) -> Vec<File> {
    let source_name = format!("source/{name}");
    vec![
        File {
            source: Some(source_name.clone()),
            ..file(name, work)
        },
        file(&source_name, source),
    ]
}

fn texts(document: &Document) -> Vec<&str> {
    (0..document.len())
        .map(|segment| document.text(segment))
        .collect()
}

/// Each segment as `key=text`.
fn keyed(document: &Document) -> Vec<String> {
    (0..document.len())
        .map(|at| {
            format!(
                "{}={}",
                document.key(at).unwrap_or_default(),
                document.text(at)
            )
        })
        .collect()
}

/// The first file, after its segments with these keys have been given these texts.
fn edited(files: &[File], changes: &[(&str, &str)]) -> Result<String, String> {
    let document = &Work::read(files).documents[0];
    let find = |key: &str| {
        (0..document.len())
            .find(|&at| document.key(at).as_deref() == Some(key))
            .expect(key)
    };
    let edits = document.splice(&Vec::from_iter(
        changes.iter().map(|&(key, text)| (find(key), text)),
    ))?;
    Ok(String::from_utf8(apply_edits(files, &edits).unwrap()[0].bytes.to_vec()).unwrap())
}

fn from<T: serde::de::DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}
