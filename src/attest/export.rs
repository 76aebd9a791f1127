//! A job's export on disk, with the hash of each file that a signature could cover.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::litter::is_litter;
use crate::packet::{JobId, sha256};

/// The folders that an export can have.
pub const EXPORT_FOLDERS: [&str; 4] = ["work", "review", "first-look", "attestation"];

/// Files are named by their path within the export, with `/` between folders.
pub struct ExportFolder<'a> {
    root: &'a Path,
    contents: BTreeMap<String, Found>,
}

/// What stands under one name in the export.
#[derive(Debug, PartialEq, Eq)]
pub enum Found {
    File {
        sha256: String,
    },
    /// A link or a device has no bytes of its own, so it matches no hash.
    NotAFile,
}

impl Found {
    pub fn has_hash(&self, hash: &str) -> bool {
        matches!(self, Self::File { sha256 } if sha256 == hash)
    }
}

impl<'a> ExportFolder<'a> {
    pub fn open(root: &'a Path) -> Result<Self> {
        std::fs::read_dir(root)
            .with_context(|| format!("cannot read the folder {}", root.display()))?;
        let mut export = Self {
            root,
            contents: BTreeMap::new(),
        };
        for folder in EXPORT_FOLDERS {
            if root.join(folder).is_dir() {
                export
                    .hash_folder(folder)
                    .with_context(|| format!("cannot read {folder} in {}", root.display()))?;
            }
        }
        Ok(export)
    }

    fn hash_folder(&mut self, folder: &str) -> std::io::Result<()> {
        for entry in std::fs::read_dir(self.root.join(folder))? {
            let entry = entry?;
            let name = format!("{folder}/{}", entry.file_name().to_string_lossy());
            let kind = entry.file_type()?;
            if kind.is_dir() {
                self.hash_folder(&name)?;
            } else if kind.is_file() {
                let sha256 = sha256(&std::fs::read(entry.path())?);
                self.contents.insert(name, Found::File { sha256 });
            } else {
                self.contents.insert(name, Found::NotAFile);
            }
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Found> {
        self.contents.get(name)
    }

    /// In order, and without litter. `folder` ends with `/`.
    pub fn names_under(&self, folder: &'static str) -> impl Iterator<Item = &str> {
        let names = self.contents.keys().map(String::as_str);
        names.filter(move |name| name.starts_with(folder) && !is_litter(name))
    }

    /// The files that are named like those which a system leaves in any folder.
    pub fn litter(&self) -> impl Iterator<Item = &str> {
        let names = self.contents.keys().map(String::as_str);
        names.filter(|name| is_litter(name))
    }

    /// The error is a fault of the export, ready to report.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        let path = self.root.join(name);
        if !path.is_file() {
            return Err(format!("{name} is missing"));
        }
        std::fs::read(path).map_err(|why| format!("{name} cannot be read: {why}"))
    }

    /// The job that the export says it is of: in `job.json`, or else in one of its reviews.
    pub fn job(&self) -> Option<JobId> {
        if let Some(job) = self.job_named_in("job.json", "id") {
            return Some(job);
        }
        let mut reviews = self.names_under("review/");
        reviews.find_map(|name| self.job_named_in(name, "job"))
    }

    fn job_named_in(&self, name: &str, field: &str) -> Option<JobId> {
        let json: serde_json::Value = serde_json::from_slice(&self.read(name).ok()?).ok()?;
        let id = json[field].as_str()?;
        // A review that came with an order may use the field for something else.
        id.starts_with("job_").then(|| id.into())
    }
}
