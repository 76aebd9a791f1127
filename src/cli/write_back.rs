//! Putting a job's fixed files where they were read from: all of them or none, and never over
//! newer bytes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use tempfile::TempPath;

use super::output::say;
use super::submitted::{SentFile, Submitted};
use crate::client::Client;
use crate::client::disk::{self, Keep};
use crate::packet::{File, Job, digest_of_hashes, sha256};

/// A job's files as the service has them now, beside what was submitted.
pub struct CurrentFiles<'a> {
    submitted: &'a Submitted,
    fixed: Vec<FixedFile<'a>>,
    /// Whether the job's steps made files of their own.
    has_new_files: bool,
    /// The hash of each submitted file that the job still has, by name.
    hashes: HashMap<&'a str, String>,
}

/// A submitted file whose bytes the job has changed.
struct FixedFile<'a> {
    name: &'a str,
    sent: &'a SentFile,
    bytes: Bytes,
}

impl<'a> CurrentFiles<'a> {
    /// Downloads nothing if the digest shows that no file has changed.
    pub async fn fetch(client: &Client, job: &Job, submitted: &'a Submitted) -> Result<Self> {
        let mut current = Self {
            submitted,
            fixed: Vec::new(),
            has_new_files: false,
            hashes: HashMap::new(),
        };
        let sent_hashes = submitted
            .files
            .iter()
            .map(|(name, sent)| (name.as_str(), sent.sha256.as_str()));
        if digest_of_hashes(sent_hashes.clone()) == job.digest {
            current.hashes = sent_hashes
                .map(|(name, hash)| (name, hash.into()))
                .collect();
            return Ok(current);
        }
        for file in job_files(client, job).await? {
            current.compare(file);
        }
        Ok(current)
    }

    fn compare(&mut self, exported: File) {
        let name = exported.name.as_str();
        let Some((name, sent)) = self.submitted.files.get_key_value(name) else {
            self.has_new_files |= !self.submitted.earlier.contains_key(name);
            return;
        };
        let hash = sha256(&exported.bytes);
        if hash != sent.sha256 {
            let bytes = exported.bytes;
            self.fixed.push(FixedFile { name, sent, bytes });
        }
        self.hashes.insert(name, hash);
    }

    pub fn has_fixes(&self) -> bool {
        !self.fixed.is_empty()
    }

    /// The name and the new bytes of each submitted file that the job has changed.
    pub fn fixed(&self) -> impl Iterator<Item = (&str, &Bytes)> {
        self.fixed.iter().map(|file| (file.name, &file.bytes))
    }

    pub fn has_new_files(&self) -> bool {
        self.has_new_files
    }

    /// The submitted files whose bytes, as the caller holds them now, are not the job's.
    pub fn differing(&self) -> Vec<&'a str> {
        let mut differing = Vec::new();
        for (name, sent) in &self.submitted.files {
            let held = match sent.path() {
                Some(path) => hash_of(&path).ok(),
                None => Some(sent.sha256.clone()),
            };
            let is_the_jobs = held.is_some() && held.as_ref() == self.hashes.get(name.as_str());
            if !is_the_jobs {
                differing.push(name.as_str());
            }
        }
        differing
    }

    /// Whether there are fixes, and each has a file to go to.
    pub fn can_write(&self) -> bool {
        self.has_fixes() && self.fixed.iter().all(|file| file.sent.path().is_some())
    }

    /// Names each file that it writes, and gives their number. A file that already has its fixes is
    /// left alone.
    pub fn write(&self) -> Result<usize> {
        let mut writes = Vec::new();
        for FixedFile { name, sent, bytes } in &self.fixed {
            let Some(path) = sent.path() else {
                bail!("{name} was not read from a file of its own")
            };
            if hash_of(&path)? != self.hashes[name] {
                writes.push(NewBytes {
                    path,
                    old_hash: sent.sha256.clone(),
                    bytes: bytes.clone(),
                });
            }
        }
        replace_all(&writes)?;
        Ok(writes.len())
    }
}

/// The files that `job` has, by their names in it.
pub async fn job_files(client: &Client, job: &Job) -> Result<Vec<File>> {
    let export = client.export(&job.id).await?;
    ensure!(
        export.job.digest == job.digest,
        "{} changed while it was being read; run the same command again",
        job.id
    );
    let in_job = |file: File| Some(File::new(file.name.strip_prefix("work/")?, file.bytes));
    Ok(export.files.into_iter().filter_map(in_job).collect())
}

/// What a file is to hold, on condition that it still has `old_hash`.
pub struct NewBytes {
    pub path: PathBuf,
    pub old_hash: String,
    pub bytes: Bytes,
}

/// Writes all or none, and names each file that it writes.
pub fn replace_all(writes: &[NewBytes]) -> Result<()> {
    let staged = writes.iter().map(Replacement::stage);
    let replacements = staged.collect::<Result<Vec<_>>>()?;
    // This comes after the slow part, so that little time passes between it and the swap.
    for replacement in &replacements {
        replacement.ensure_unchanged()?;
    }
    replacements.into_iter().try_for_each(Replacement::swap)
}

/// New bytes beside a file, with that file's mode and owner, ready to take its place.
struct Replacement<'a> {
    /// As it was given, which may be a link.
    path: &'a Path,
    /// The file that `path` leads to.
    target: PathBuf,
    old_hash: &'a str,
    staged: TempPath,
}

impl<'a> Replacement<'a> {
    fn stage(new: &'a NewBytes) -> Result<Self> {
        let NewBytes {
            path,
            old_hash,
            bytes,
        } = new;
        let cannot_write = || format!("cannot write {}", path.display());
        let target = path.canonicalize().with_context(cannot_write)?;
        let metadata = target.metadata().with_context(cannot_write)?;
        ensure!(
            !metadata.permissions().readonly(),
            "{} is read-only",
            path.display()
        );
        let staged = disk::stage(&target, bytes, Keep::Durably).with_context(cannot_write)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but its group can still be kept.
            fchown(&staged, Some(metadata.uid()), None).ok();
            fchown(&staged, None, Some(metadata.gid())).ok();
        }
        staged
            .as_file()
            .set_permissions(metadata.permissions())
            .with_context(cannot_write)?;
        Ok(Self {
            path,
            target,
            old_hash,
            staged: staged.into_temp_path(),
        })
    }

    fn ensure_unchanged(&self) -> Result<()> {
        ensure!(
            hash_of(self.path)? == self.old_hash,
            "{} has changed since it was submitted",
            self.path.display()
        );
        Ok(())
    }

    fn swap(self) -> Result<()> {
        let path = self.path.display();
        self.staged
            .persist(&self.target)
            .map_err(|why| why.error)
            .and_then(|()| disk::sync_entry(&self.target))
            .with_context(|| format!("cannot replace {path}"))?;
        say(format_args!("wrote the fixes to {path}"));
        Ok(())
    }
}

pub fn read_held(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.is_file(), "{} is no longer there", path.display());
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn hash_of(path: &Path) -> Result<String> {
    Ok(sha256(&read_held(path)?))
}
