//! The jobs whose verdicts may have reached LangGraph. Each is on disk before it is posted, and so
//! is posted once.
//!
//! A thread's runs cannot say that alone: a post may still be on its way, and a server that crashed
//! may have forgotten a run whose tool did its work.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};

use crate::packet::JobId;

/// A log of `+JOB` and `-JOB` lines. Its lock is also how this machine's bridges take turns.
pub struct PostedVerdicts {
    log: File,
    jobs: Mutex<HashSet<JobId>>,
}

impl PostedVerdicts {
    pub fn open(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let cannot_open = || format!("cannot open {}", path.display());
        std::fs::create_dir_all(folder).with_context(cannot_open)?;
        let log = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .with_context(cannot_open)?;
        Ok(Self {
            log,
            jobs: Mutex::default(),
        })
    }

    /// Locks the log and reads it. Gives false while another bridge has it.
    pub fn try_lock(&self) -> Result<bool> {
        match self.log.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(false),
            locked => locked.context("cannot lock the list of posted verdicts")?,
        }
        let mut text = String::new();
        (&self.log)
            .read_to_string(&mut text)
            .context("cannot read the list of posted verdicts")?;
        *self.jobs() = replay(&text);
        Ok(true)
    }

    pub fn contains(&self, job: &JobId) -> bool {
        self.jobs().contains(job)
    }

    pub fn add(&self, job: &JobId) -> Result<()> {
        self.append('+', job)?;
        self.jobs().insert(job.clone());
        Ok(())
    }

    /// For a post that is known to have started no run.
    pub fn remove(&self, job: &JobId) -> Result<()> {
        self.jobs().remove(job);
        self.append('-', job)
    }

    /// The line end comes first, so that a line which a crash cut short spoils no other.
    fn append(&self, sign: char, job: &JobId) -> Result<()> {
        (&self.log)
            .write_all(format!("\n{sign}{job}").as_bytes())
            .and_then(|()| self.log.sync_data())
            .context("cannot write the list of posted verdicts")
    }

    fn jobs(&self) -> MutexGuard<'_, HashSet<JobId>> {
        self.jobs
            .lock()
            .expect("nothing panics while it holds the set")
    }
}

fn replay(log: &str) -> HashSet<JobId> {
    let mut jobs = HashSet::new();
    for line in log.lines() {
        if let Some(job) = line.strip_prefix('+') {
            jobs.insert(JobId::from(job));
        } else if let Some(job) = line.strip_prefix('-') {
            jobs.remove(job);
        }
    }
    jobs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_bridge_learns_what_was_posted_once_it_has_its_turn() {
        let folder = tempfile::tempdir().unwrap();
        let posted = JobId::from("job_posted");
        let not_taken = JobId::from("job_not_taken");
        let first = PostedVerdicts::open(folder.path(), "log").unwrap();
        let next = PostedVerdicts::open(folder.path(), "log").unwrap();
        assert!(first.try_lock().unwrap());
        assert!(!next.try_lock().unwrap());
        first.add(&posted).unwrap();
        first.add(&not_taken).unwrap();
        first.remove(&not_taken).unwrap();
        first.log.unlock().unwrap();
        assert!(next.try_lock().unwrap());
        assert!(next.contains(&posted));
        assert!(!next.contains(&not_taken));
    }
}
