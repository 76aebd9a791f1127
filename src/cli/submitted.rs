//! Where the files of each job submitted from here came from, so that fixes can go back to them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::order::Paths;
use crate::client::disk::{self, Keep};
use crate::config::Settings;
use crate::packet::{File, JobId, Me, sha256};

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
}

/// The jobs that one person has submitted to one store from this machine. A job is open here until
/// its outcome has reached its files.
pub struct Ledger {
    open_folder: PathBuf,
    closed_folder: PathBuf,
}

impl Ledger {
    pub fn new(settings: &Settings, me: &Me) -> Self {
        let all_ledgers = settings.data_dir.join("submitted");
        let folder = all_ledgers.join(disk::folder_name(me));
        Self {
            open_folder: folder.join("open"),
            closed_folder: folder.join("closed"),
        }
    }

    pub fn add(&self, submitted: &Submitted) -> Result<()> {
        let path = self.open_path(&submitted.job);
        Ok(disk::save(&path, submitted, Keep::AsCache)?)
    }

    pub fn is_open(&self, job: &JobId) -> bool {
        self.open_path(job).exists()
    }

    /// Finds a job whether it is open or closed.
    pub fn find(&self, job: &JobId) -> Result<Option<Submitted>> {
        match disk::load(&self.open_path(job))? {
            Some(submitted) => Ok(Some(submitted)),
            None => Ok(disk::load(&self.closed_path(job))?),
        }
    }

    /// The open jobs, oldest first.
    pub fn all_open(&self) -> Result<Vec<Submitted>> {
        let mut paths = disk::list(&self.open_folder)?;
        paths.sort_by_cached_key(|path| path.metadata().ok()?.modified().ok());
        let mut jobs = Vec::new();
        for path in &paths {
            jobs.extend(disk::load::<Submitted>(path)?);
        }
        Ok(jobs)
    }

    pub fn close(&self, job: &JobId) -> Result<()> {
        let path = self.open_path(job);
        if !path.exists() {
            return Ok(());
        }
        disk::private_folder(&self.closed_folder)?;
        std::fs::rename(&path, self.closed_path(job))
            .with_context(|| format!("cannot move {}", path.display()))
    }

    fn open_path(&self, job: &JobId) -> PathBuf {
        disk::json_path(&self.open_folder, job)
    }

    fn closed_path(&self, job: &JobId) -> PathBuf {
        disk::json_path(&self.closed_folder, job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_the_first_format_opens_whole_and_is_found_after_it_is_closed() {
        let data = tempfile::tempdir().unwrap();
        let settings = Settings {
            data_dir: data.path().into(),
            ..Settings::default()
        };
        let me = Me {
            store: "store".into(),
            name: "sam".into(),
            ..Me::default()
        };
        let value = r#"{"job":"job_1","files":{"de.json":{"sha256":"aa","path":"/app/de.json"}},"earlier":{"stdin":{"sha256":"bb","path":null}}}"#;
        let folder = data.path().join("submitted");
        let folder = folder.join(&sha256(b"store\nsam")[..32]).join("open");
        let path = folder.join(format!("{}.json", &sha256(b"job_1")[..32]));
        let stored = format!(r#"{{"version":1,"value":{value}}}"#);
        disk::write(&path, stored.as_bytes(), Keep::AsCache).unwrap();

        let ledger = Ledger::new(&settings, &me);
        let job = ledger.all_open().unwrap()[0].job.clone();
        ledger.close(&job).unwrap();
        assert!(!ledger.is_open(&job));
        let found = ledger.find(&job).unwrap().unwrap();
        assert_eq!(found.files["de.json"].path(), Some("/app/de.json".into()));
        assert_eq!(serde_json::to_string(&found).unwrap(), value);
    }
}
