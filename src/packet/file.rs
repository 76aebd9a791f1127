//! A job's files: work, its sources, and references.

use std::collections::HashSet;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::content;
use super::wire::is_false;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct File {
    /// A relative path, with `/` between folders.
    pub name: String,
    #[serde(flatten, with = "content")]
    #[schema(value_type = content::Content)]
    pub bytes: Bytes,
    /// The name of the file that this one was made from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// It is there to be consulted, as a glossary is, and is not itself reviewed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub reference: bool,
    /// There is nowhere to write a fix back to, as with standard input.
    #[serde(default, skip_serializing_if = "is_false")]
    pub read_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    /// It is to be reviewed.
    Work,
    /// Another file was made from it.
    Source,
    /// It is there to be consulted.
    Reference,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
            ..Self::default()
        }
    }
}

/// The names of those of `files` that are to be reviewed.
pub fn work_names(files: &[File]) -> impl Iterator<Item = &str> {
    let with_roles = files.iter().zip(file_roles(files));
    with_roles
        .filter(|(_, role)| *role == FileRole::Work)
        .map(|(file, _)| file.name.as_str())
}

/// The role of each of `files`, in their order.
pub fn file_roles(files: &[File]) -> Vec<FileRole> {
    let sources: HashSet<_> = files
        .iter()
        .filter_map(|file| file.source.as_deref())
        .collect();
    let role = |file: &File| {
        if sources.contains(file.name.as_str()) {
            FileRole::Source
        } else if file.reference {
            FileRole::Reference
        } else {
            FileRole::Work
        }
    };
    files.iter().map(role).collect()
}
