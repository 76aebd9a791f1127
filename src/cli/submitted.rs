//! Where the files of each job submitted from here came from, so that fixes can go back to them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::order::Paths;
use crate::packet::{File, JobId, sha256};

/// What was sent for one job. Files go by their names in the job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Submitted {
    pub job: JobId,
    pub files: BTreeMap<String, SentFile>,
    /// The files that came with an earlier round only, such as its source.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier: BTreeMap<String, SentFile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SentFile {
    pub sha256: String,
    path: Option<StoredPath>,
}

/// JSON has no string for a path that is not Unicode.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Text(String),
    Raw(OsString),
}

impl StoredPath {
    fn new(path: &Path) -> Self {
        match path.to_str() {
            Some(text) => Self::Text(text.into()),
            None => Self::Raw(path.into()),
        }
    }
}

impl SentFile {
    /// There is none for standard input, a pipe, or a file inside an order.
    pub fn path(&self) -> Option<PathBuf> {
        Some(match self.path.as_ref()? {
            StoredPath::Text(text) => text.into(),
            StoredPath::Raw(raw) => raw.into(),
        })
    }
}

impl Submitted {
    pub fn new(job: &str, files: &[File], paths: &Paths) -> Self {
        let mut sent = BTreeMap::new();
        for file in files {
            let sent_file = SentFile {
                sha256: sha256(&file.bytes),
                path: paths.get(&file.name).map(|path| StoredPath::new(path)),
            };
            sent.insert(file.name.clone(), sent_file);
        }
        Self {
            job: job.into(),
            files: sent,
            earlier: BTreeMap::new(),
        }
    }

    /// Remembers the files of the rounds before, where this round does not send them again.
    pub fn carry_over(&mut self, last_round: &Self) {
        for (name, sent) in last_round.ever_sent() {
            if !self.has(name) {
                self.earlier.insert(name.clone(), sent.clone());
            }
        }
    }

    /// Whether the latest round sent a file of this name.
    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn ever_sent(&self) -> impl Iterator<Item = (&String, &SentFile)> {
        self.earlier.iter().chain(&self.files)
    }

    pub fn paths(&self) -> Paths {
        let files = self.files.iter();
        files
            .filter_map(|(name, sent)| Some((name.clone(), sent.path()?)))
            .collect()
    }

    /// Whether no file that both have was read from two different places.
    pub fn shares_checkout(&self, other: &Self) -> bool {
        self.files.iter().all(|(name, sent)| {
            match (sent.path(), other.files.get(name).and_then(SentFile::path)) {
                (Some(own), Some(others)) => own == others || real(&own) == real(&others),
                _ => true,
            }
        })
    }

    /// It is greater the more of `folder`'s path a file shares, and then the less deep that file is.
    pub fn nearness_to(&self, folder: &Path) -> Option<(usize, Reverse<usize>)> {
        let nearness = |path: PathBuf| {
            let path = real(&path);
            let pairs = path.components().zip(folder.components());
            let shared = pairs.take_while(|(own, other)| own == other).count();
            (shared, Reverse(path.components().count()))
        };
        self.paths().into_values().map(nearness).max()
    }
}

/// The path without links and `..` among its folders.
fn real(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    match folder.zip(path.file_name()) {
        Some((folder, name)) => folder.join(name),
        None => path.into(),
    }
}
