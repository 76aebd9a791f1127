//! The list of jobs that one person has submitted to one store from this machine.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bytes::Bytes;

use super::submitted::Submitted;
use crate::client::disk::{self, Keep};
use crate::config::Settings;
use crate::packet::{File, FileRole, JobId, Me, file_roles, sha256};
use crate::private;

/// A job has one entry for each checkout that submitted it, and with one key there can be several.
/// An entry is open until the job's outcome has reached its files.
pub struct Ledger {
    folder: PathBuf,
}

struct Entry {
    /// The name of its file, without the extension.
    name: String,
    is_open: bool,
    submitted: Submitted,
}

impl Ledger {
    pub fn new(settings: &Settings, me: &Me) -> Self {
        let all_ledgers = settings.data_dir.join("submitted");
        Self {
            folder: all_ledgers.join(disk::folder_name(me)),
        }
    }

    /// Takes the place of the same checkout's earlier entry. The work among `files` is kept until
    /// the entry is closed, so that fixes can be merged into files that have changed since.
    pub fn add(&self, submitted: &Submitted, files: &[File]) -> Result<()> {
        let _lock = self.lock()?;
        let entries = self.entries(&submitted.job)?;
        let own = entries
            .iter()
            .position(|entry| entry.submitted.shares_checkout(submitted));
        let name = entry_name(&submitted.job, own.unwrap_or(entries.len()));
        disk::save(&self.open_path(&name), submitted, Keep::AsCache)?;

        self.remove_copies(&name)?;
        for (file, role) in files.iter().zip(file_roles(files)) {
            if role == FileRole::Work
                && let Some(sent) = submitted.files.get(&file.name)
                && sent.path().is_some()
            {
                let path = self.copies_folder(&name).join(&sent.sha256);
                disk::write(&path, &file.bytes, Keep::AsCache)?;
            }
        }
        Ok(())
    }

    /// Notes that the checkout has been given the job's bytes of these files.
    pub fn record_fixes<'a>(
        &self,
        submitted: &Submitted,
        fixed: impl Iterator<Item = (&'a str, &'a Bytes)>,
    ) -> Result<()> {
        let mut submitted = submitted.clone();
        for (name, bytes) in fixed {
            if let Some(sent) = submitted.files.get_mut(name) {
                sent.sha256 = sha256(bytes);
            }
        }
        self.add(&submitted, &[])
    }

    /// The bytes that a work file had when it was submitted, if they are still kept.
    pub fn copy_of(&self, submitted: &Submitted, file: &str) -> Option<Vec<u8>> {
        let hash = &submitted.files.get(file)?.sha256;
        let entry = self.entry_of(submitted).ok()??;
        let bytes = fs::read(self.copies_folder(&entry.name).join(hash)).ok()?;
        (sha256(&bytes) == *hash).then_some(bytes)
    }

    pub fn is_open(&self, job: &JobId) -> bool {
        let entries = self.entries(job).unwrap_or_default();
        entries.iter().any(|entry| entry.is_open)
    }

    /// What was sent for a job, open or closed, from the checkout that is nearest to the current
    /// folder. There are several only if they are equally near.
    pub fn find(&self, job: &JobId) -> Result<Vec<Submitted>> {
        let mut all: Vec<_> = (self.entries(job)?.into_iter())
            .map(|entry| entry.submitted)
            .collect();
        if all.len() > 1 {
            let here = std::env::current_dir().context("cannot tell the current folder")?;
            let nearest = all.iter().map(|sent| sent.nearness_to(&here)).max();
            all.retain(|sent| Some(sent.nearness_to(&here)) == nearest);
        }
        Ok(all)
    }

    /// The open entries that `find` would give, oldest first. One that is damaged hides no other.
    pub fn all_open(&self) -> Result<Vec<Result<Submitted>>> {
        let mut paths = disk::list(&self.folder.join("open"))?;
        paths.sort_by_cached_key(|path| path.metadata().ok()?.modified().ok());
        let load_if_nearest = |path: &PathBuf| {
            let Some(submitted) = disk::load::<Submitted>(path)? else {
                return Ok(None);
            };
            let nearest = self.find(&submitted.job)?;
            let is_nearest = nearest.iter().any(|near| near.shares_checkout(&submitted));
            Ok(is_nearest.then_some(submitted))
        };
        let loaded = paths.iter().map(load_if_nearest);
        Ok(loaded.filter_map(Result::transpose).collect())
    }

    pub fn close(&self, submitted: &Submitted) -> Result<()> {
        let _lock = self.lock()?;
        let Some(entry) = self.entry_of(submitted)?.filter(|entry| entry.is_open) else {
            return Ok(());
        };
        let path = self.open_path(&entry.name);
        disk::private_folder(&self.folder.join("closed"))?;
        fs::rename(&path, self.closed_path(&entry.name))
            .with_context(|| format!("cannot move {}", path.display()))?;
        self.remove_copies(&entry.name)
    }

    fn entry_of(&self, submitted: &Submitted) -> Result<Option<Entry>> {
        let mut entries = self.entries(&submitted.job)?.into_iter();
        Ok(entries.find(|entry| entry.submitted.shares_checkout(submitted)))
    }

    fn entries(&self, job: &JobId) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        loop {
            let name = entry_name(job, entries.len());
            let open = disk::load(&self.open_path(&name))?;
            let is_open = open.is_some();
            let found = match open {
                Some(submitted) => Some(submitted),
                None => disk::load(&self.closed_path(&name))?,
            };
            let Some(submitted) = found else {
                return Ok(entries);
            };
            entries.push(Entry {
                name,
                is_open,
                submitted,
            });
        }
    }

    /// Two checkouts that submit at one moment must not choose the same entry.
    fn lock(&self) -> Result<fs::File> {
        disk::private_folder(&self.folder)?;
        let path = self.folder.join("lock");
        let cannot_lock = || format!("cannot lock {}", path.display());
        let file = private::file()
            .create(true)
            .open(&path)
            .with_context(cannot_lock)?;
        file.lock().with_context(cannot_lock)?;
        Ok(file)
    }

    fn remove_copies(&self, entry: &str) -> Result<()> {
        let folder = self.copies_folder(entry);
        match fs::remove_dir_all(&folder) {
            Err(why) if why.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", folder.display())),
        }
    }

    fn open_path(&self, entry: &str) -> PathBuf {
        self.folder.join("open").join(format!("{entry}.json"))
    }

    fn closed_path(&self, entry: &str) -> PathBuf {
        self.folder.join("closed").join(format!("{entry}.json"))
    }

    fn copies_folder(&self, entry: &str) -> PathBuf {
        self.folder.join("copies").join(entry)
    }
}

/// A job's checkouts are numbered from 0, and the first has the job's own name.
fn entry_name(job: &JobId, checkout: usize) -> String {
    let job = disk::file_name(job);
    match checkout {
        0 => job,
        _ => format!("{job}-{checkout}"),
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
        let open = ledger.all_open().unwrap().remove(0).unwrap();
        ledger.close(&open).unwrap();
        assert!(!ledger.is_open(&open.job));
        let found = ledger.find(&open.job).unwrap().remove(0);
        assert_eq!(found.files["de.json"].path(), Some("/app/de.json".into()));
        assert_eq!(serde_json::to_string(&found).unwrap(), value);
    }
}
