//! Where the files of each job submitted from here came from, so that fixes can go back to them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::order::Paths;
use crate::client::disk::{self, Keep};
use crate::config::Settings;
use crate::packet::{File, Me, sha256};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Submitted {
    pub job: String,
    /// By name in the job.
    pub files: BTreeMap<String, Sent>,
    /// Those that came with an earlier round only, such as its source.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier: BTreeMap<String, Sent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sent {
    pub sha256: String,
    /// None for standard input, a pipe, or a file inside an order.
    path: Option<AnyPath>,
}

/// JSON has no string for a path that is not Unicode.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum AnyPath {
    Text(String),
    Raw(OsString),
}

impl Sent {
    pub fn path(&self) -> Option<PathBuf> {
        self.path.as_ref().map(|path| match path {
            AnyPath::Text(text) => text.into(),
            AnyPath::Raw(raw) => raw.into(),
        })
    }
}

impl Submitted {
    pub fn new(job: &str, files: &[File], paths: &Paths) -> Self {
        let path = |path: &PathBuf| {
            path.clone()
                .into_os_string()
                .into_string()
                .map_or_else(AnyPath::Raw, AnyPath::Text)
        };
        let sent = |file: &File| Sent {
            sha256: sha256(&file.bytes),
            path: paths.get(&file.name).map(path),
        };
        let files = files
            .iter()
            .map(|file| (file.name.clone(), sent(file)))
            .collect();
        Self {
            job: job.into(),
            files,
            earlier: BTreeMap::new(),
        }
    }

    pub fn after(mut self, last_round: &Self) -> Self {
        let left_out = last_round
            .ever_sent()
            .filter(|(name, _)| !self.files.contains_key(*name));
        self.earlier = left_out
            .map(|(name, sent)| (name.clone(), sent.clone()))
            .collect();
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn ever_sent(&self) -> impl Iterator<Item = (&String, &Sent)> {
        self.earlier.iter().chain(&self.files)
    }
}

/// One store's jobs. A job is open here until its outcome has reached its files.
pub struct Ledger {
    open: PathBuf,
    closed: PathBuf,
}

impl Ledger {
    pub fn new(settings: &Settings, me: &Me) -> Self {
        let folder = settings
            .data_dir
            .join("submitted")
            .join(disk::file_name(&format!("{}\n{}", me.store, me.name)));
        Self {
            open: folder.join("open"),
            closed: folder.join("closed"),
        }
    }

    pub fn add(&self, submitted: &Submitted) -> Result<()> {
        Ok(disk::save(
            &disk::json_path(&self.open, &submitted.job),
            submitted,
            Keep::AsCache,
        )?)
    }

    pub fn is_open(&self, job: &str) -> bool {
        disk::json_path(&self.open, job).exists()
    }

    pub fn find(&self, job: &str) -> Result<Option<Submitted>> {
        Ok(disk::load(&disk::json_path(
            if self.is_open(job) {
                &self.open
            } else {
                &self.closed
            },
            job,
        ))?)
    }

    /// Oldest first.
    pub fn all_open(&self) -> Result<Vec<Submitted>> {
        let mut paths = disk::list(&self.open)?;
        paths.sort_by_cached_key(|path| {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
        });
        paths
            .iter()
            .filter_map(|path| disk::load(path).transpose())
            .map(|loaded| Ok(loaded?))
            .collect()
    }

    pub fn close(&self, job: &str) -> Result<()> {
        let path = disk::json_path(&self.open, job);
        if !path.exists() {
            return Ok(());
        }
        disk::private_folder(&self.closed)?;
        std::fs::rename(&path, disk::json_path(&self.closed, job))
            .with_context(|| format!("cannot move {}", path.display()))
    }
}
