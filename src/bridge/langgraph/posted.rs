//! The jobs whose verdicts may have reached LangGraph. Each is on disk before it is posted, and so is posted once.
//!
//! A thread's runs cannot say that alone: a post may still be on its way, and a server that crashed may have forgotten
//! a run whose tool did its work.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};

/// A log of `+JOB` and `-JOB` lines. Its lock is also how this machine's bridges take turns.
pub struct Posted {
    file: File,
    jobs: Mutex<HashSet<String>>,
}

impl Posted {
    pub fn open(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let file = std::fs::create_dir_all(folder).and_then(|()| {
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)
        });
        Ok(Self {
            file: file.with_context(|| format!("cannot open {}", path.display()))?,
            jobs: Mutex::default(),
        })
    }

    /// Locks the log and reads it. False while another bridge has it.
    pub fn take(&self) -> Result<bool> {
        match self.file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(false),
            locked => locked.context("cannot lock the list of posted verdicts")?,
        }
        let (mut log, mut jobs) = (String::new(), self.jobs());
        (&self.file)
            .read_to_string(&mut log)
            .context("cannot read the list of posted verdicts")?;
        for (sign, job) in log.lines().filter_map(|line| line.split_at_checked(1)) {
            _ = if sign == "+" {
                jobs.insert(job.into())
            } else {
                jobs.remove(job)
            };
        }
        Ok(true)
    }

    pub fn contains(&self, job: &str) -> bool {
        self.jobs().contains(job)
    }

    pub fn add(&self, job: &str) -> Result<()> {
        self.append('+', job)?;
        self.jobs().insert(job.into());
        Ok(())
    }

    /// For a post that is known to have started no run.
    pub fn remove(&self, job: &str) -> Result<()> {
        self.jobs().remove(job);
        self.append('-', job)
    }

    /// The line end comes first, so that a line which a crash cut short spoils no other.
    fn append(&self, sign: char, job: &str) -> Result<()> {
        let written = (&self.file).write_all(format!("\n{sign}{job}").as_bytes());
        written
            .and_then(|()| self.file.sync_data())
            .context("cannot write the list of posted verdicts")
    }

    fn jobs(&self) -> MutexGuard<'_, HashSet<String>> {
        self.jobs
            .lock()
            .expect("nothing panics while it holds the set")
    }
}
