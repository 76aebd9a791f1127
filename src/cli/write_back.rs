//! Putting a job's fixed files where they were read from: all of them or none, and never over newer bytes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use tempfile::TempPath;

use super::output::say;
use super::submitted::Submitted;
use crate::client::Client;
use crate::client::disk::{self, Keep};
use crate::packet::{Job, digest_of_hashes, sha256};

/// A job's files as the service has them now, beside what was submitted.
pub struct CurrentFiles<'a> {
    submitted: &'a Submitted,
    /// The submitted files whose bytes have changed, with the new ones.
    pub fixed: Vec<(&'a str, Bytes)>,
    /// How many of the job's files its steps made.
    pub added: usize,
    /// The hash of each submitted file that the job still has.
    hashes: HashMap<&'a str, String>,
}

impl<'a> CurrentFiles<'a> {
    /// Downloads nothing if the digest shows that no file has changed.
    pub async fn fetch(client: &Client, job: &Job, submitted: &'a Submitted) -> Result<Self> {
        let sent = submitted
            .files
            .iter()
            .map(|(name, sent)| (name.as_str(), sent.sha256.as_str()));
        let mut current = Self {
            submitted,
            fixed: Vec::new(),
            added: 0,
            hashes: HashMap::new(),
        };
        if digest_of_hashes(sent.clone()) == job.digest {
            current
                .hashes
                .extend(sent.map(|(name, hash)| (name, hash.into())));
            return Ok(current);
        }
        let export = client.export(&job.id).await?;
        ensure!(
            export.job.digest == job.digest,
            "{} changed while it was being read; try again",
            job.id
        );
        for file in export.files {
            let Some(name) = file.name.strip_prefix("work/") else {
                continue;
            };
            let Some((name, sent)) = submitted.files.get_key_value(name) else {
                current.added += usize::from(!submitted.earlier.contains_key(name));
                continue;
            };
            let hash = sha256(&file.bytes);
            if hash != sent.sha256 {
                current.fixed.push((name, file.bytes));
            }
            current.hashes.insert(name, hash);
        }
        Ok(current)
    }

    /// The submitted files whose bytes, as the caller holds them now, are not the job's.
    pub fn differing(&self) -> Vec<&'a str> {
        let differing = self.submitted.files.iter().filter(|(name, sent)| {
            let held = sent
                .path()
                .map_or(Some(sent.sha256.clone()), |path| hash_of(&path).ok());
            held.is_none() || held.as_ref() != self.hashes.get(name.as_str())
        });
        differing.map(|(name, _)| name.as_str()).collect()
    }

    pub fn can_write(&self) -> bool {
        !self.fixed.is_empty()
            && self
                .fixed
                .iter()
                .all(|(name, _)| self.submitted.files[*name].path().is_some())
    }

    /// Says each file that it writes, and gives their number. A file that already has its fixes is left alone.
    pub fn write(&self) -> Result<usize> {
        let mut staged = Vec::new();
        for (name, bytes) in &self.fixed {
            let sent = &self.submitted.files[*name];
            let Some(path) = sent.path() else {
                bail!("{name} was not read from a file of its own")
            };
            if hash_of(&path)? != self.hashes[name] {
                staged.push((stage(&path, bytes)?, path, &sent.sha256));
            }
        }
        // After the slow part, so that little time passes between this check and the swap.
        for (_, path, sent) in &staged {
            ensure!(
                hash_of(path)? == **sent,
                "{} has changed since it was submitted",
                path.display()
            );
        }
        let files = staged.len();
        for ((fixed, target), path, _) in staged {
            let swapped = fixed
                .persist(&target)
                .map_err(|why| why.error)
                .and_then(|()| disk::sync_entry(&target));
            swapped.with_context(|| format!("cannot replace {}", path.display()))?;
            say(format_args!("wrote the fixes to {}", path.display()));
        }
        Ok(files)
    }
}

fn hash_of(path: &Path) -> Result<String> {
    ensure!(path.is_file(), "{} is no longer there", path.display());
    Ok(sha256(&fs::read(path).with_context(|| {
        format!("cannot read {}", path.display())
    })?))
}

/// `bytes` beside the file that `path` leads to, with that file's mode and owner; and that file's own path.
fn stage(path: &Path, bytes: &[u8]) -> Result<(TempPath, PathBuf)> {
    let cannot = || format!("cannot write {}", path.display());
    let target = path.canonicalize().with_context(cannot)?;
    let metadata = target.metadata().with_context(cannot)?;
    ensure!(
        !metadata.permissions().readonly(),
        "{} is read-only",
        path.display()
    );
    let fixed = disk::stage(&target, bytes, Keep::Durably).with_context(cannot)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but its group can still be kept.
        fchown(&fixed, Some(metadata.uid()), None).ok();
        fchown(&fixed, None, Some(metadata.gid())).ok();
    }
    fixed
        .as_file()
        .set_permissions(metadata.permissions())
        .with_context(cannot)?;
    Ok((fixed.into_temp_path(), target))
}
