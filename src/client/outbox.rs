//! Verdicts on disk, from the moment that they are made until the service has answered.
//!
//! Each is one file, with a lock file beside it. Only the holder of the lock may send, undo or change it. The process
//! that made a verdict holds the lock through the undo time, so no other can send it early; if that process dies, the
//! system frees the lock and the next one sends it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::disk::{self, Keep, Locked};
use super::{Error, Notice, Result, lock};
use crate::packet::{Decision, Problem, Task};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unsent {
    pub task: Task,
    pub decision: Decision,
    pub refused: Option<Problem>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    made: Timestamp,
    #[serde(flatten)]
    unsent: Unsent,
}

/// A verdict that nobody else can touch until this is dropped.
pub struct Taken {
    path: PathBuf,
    entry: Entry,
    _lock: Locked,
}

impl Taken {
    pub fn unsent(&self) -> &Unsent {
        &self.entry.unsent
    }
}

#[derive(Default)]
struct State {
    entries: HashMap<PathBuf, Entry>,
    /// Those made here and never yet sent, with the end of each one's undo time.
    undoable: HashMap<PathBuf, (Taken, Instant)>,
}

pub struct Outbox {
    folder: PathBuf,
    state: Mutex<State>,
    notices: UnboundedSender<Notice>,
}

impl Outbox {
    pub fn new(desk: &Path, notices: UnboundedSender<Notice>) -> Self {
        Self {
            folder: desk.join("outbox"),
            state: Mutex::default(),
            notices,
        }
    }

    /// The verdicts' files at a desk.
    pub fn files(desk: &Path) -> Result<Vec<PathBuf>> {
        let mut files = disk::list(&desk.join("outbox"))?;
        files.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        });
        Ok(files)
    }

    /// Takes on what other processes have left.
    pub fn refresh(&self) -> Result<()> {
        for path in Self::files(self.folder.parent().expect("it is in a desk's folder"))? {
            if !lock(&self.state).entries.contains_key(&path)
                && let Some(taken) = self.take_from_disk(&path)?
            {
                lock(&self.state).entries.insert(path, taken.entry);
            }
        }
        Ok(())
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<Unsent> {
        list(&lock(&self.state))
    }

    /// Under the lock, so that the last notice is always the latest list.
    pub fn announce(&self) {
        let state = lock(&self.state);
        self.notices.send(Notice::Outbox(list(&state))).ok();
    }

    /// Whether a verdict on `task` is on its way.
    pub fn awaits(&self, task: &str) -> bool {
        lock(&self.state)
            .entries
            .values()
            .any(|entry| entry.unsent.task.id == task && entry.unsent.refused.is_none())
    }

    pub fn post(&self, task: &Task, decision: &Decision, undo_time: Duration) -> Result<()> {
        disk::private_folder(&self.folder)?;
        let path = disk::json_path(&self.folder, &decision.id);
        let Some(_lock) = disk::try_lock(&lock_path(&path))?.filter(|_| !path.exists()) else {
            return Err(Error::Unusable(format!(
                "{} is already in the outbox",
                decision.id
            )));
        };
        let unsent = Unsent {
            task: task.clone(),
            decision: decision.clone(),
            refused: None,
        };
        let entry = Entry {
            made: Timestamp::now(),
            unsent,
        };
        // A verdict that the person is told has failed must not turn up later.
        disk::save(&path, &entry, Keep::Durably).inspect_err(|_| drop(remove(&path)))?;
        let mut state = lock(&self.state);
        state.entries.insert(path.clone(), entry.clone());
        let leaves = Instant::now() + undo_time.min(Duration::from_secs(86_400));
        state
            .undoable
            .insert(path.clone(), (Taken { path, entry, _lock }, leaves));
        drop(state);
        self.announce();
        Ok(())
    }

    pub fn undo(&self, verdict: &str) -> Result<bool> {
        let path = disk::json_path(&self.folder, verdict);
        let Some((taken, leaves)) = lock(&self.state).undoable.remove(&path) else {
            return Ok(false);
        };
        if let Err(why) = disk::remove(&path) {
            lock(&self.state).undoable.insert(path, (taken, leaves));
            return Err(why);
        }
        self.forget(&path)?;
        disk::sync_entry(&path).map_err(Error::disk("remove", &path))?;
        Ok(true)
    }

    /// Ends every undo time, and leaves those verdicts to any process that can send them.
    pub fn commit_all(&self) {
        lock(&self.state).undoable.clear();
    }

    pub fn discard(&self, verdict: &str) -> Result<()> {
        let path = disk::json_path(&self.folder, verdict);
        match self.take_from_disk(&path)? {
            Some(taken) if taken.unsent().refused.is_some() => self.forget(&path),
            None if !path.exists() => self.forget(&path),
            _ => Err(Error::Unusable(format!(
                "{verdict} is on its way, so it cannot be discarded"
            ))),
        }
    }

    /// The files of those that may leave by `time`, oldest first.
    pub fn due(&self, time: Instant) -> Vec<PathBuf> {
        let state = lock(&self.state);
        let waits = |path| {
            state
                .undoable
                .get(path)
                .is_some_and(|(_, leaves)| *leaves > time)
        };
        let due = state
            .entries
            .iter()
            .filter(|(path, entry)| entry.unsent.refused.is_none() && !waits(*path));
        let mut due: Vec<_> = due
            .map(|(path, entry)| (entry.made, path.clone()))
            .collect();
        due.sort();
        due.into_iter().map(|(_, path)| path).collect()
    }

    /// When the next undo time ends.
    pub fn next_due(&self) -> Option<Instant> {
        lock(&self.state)
            .undoable
            .values()
            .map(|(_, leaves)| *leaves)
            .min()
    }

    /// From here on it cannot be undone. None if it was undone, or another process has it or has had its answer.
    pub fn take(&self, path: &Path) -> Result<Option<Taken>> {
        if let Some((taken, _)) = lock(&self.state).undoable.remove(path) {
            return Ok(Some(taken));
        }
        match self.take_from_disk(path)? {
            Some(taken) if taken.unsent().refused.is_some() => {
                lock(&self.state).entries.insert(taken.path, taken.entry);
                self.announce();
            }
            None if !path.exists() => self.forget(path)?,
            taken => return Ok(taken),
        }
        Ok(None)
    }

    pub fn accepted(&self, taken: Taken) -> Result<()> {
        self.forget(&taken.path)
    }

    pub fn refused(&self, mut taken: Taken, problem: Problem) -> Result<()> {
        taken.entry.unsent.refused = Some(problem);
        let saved = disk::save(&taken.path, &taken.entry, Keep::Durably);
        lock(&self.state).entries.insert(taken.path, taken.entry);
        self.announce();
        saved
    }

    fn take_from_disk(&self, path: &Path) -> Result<Option<Taken>> {
        if !path.exists() {
            return Ok(None);
        }
        let Some(_lock) = disk::try_lock(&lock_path(path))? else {
            return Ok(None);
        };
        match disk::load(path)? {
            Some(entry) => Ok(Some(Taken {
                path: path.into(),
                entry,
                _lock,
            })),
            None => disk::remove(&lock_path(path)).map(|()| None),
        }
    }

    fn forget(&self, path: &Path) -> Result<()> {
        remove(path)?;
        lock(&self.state).entries.remove(path);
        self.announce();
        Ok(())
    }
}

fn list(state: &State) -> Vec<Unsent> {
    let mut entries: Vec<_> = state.entries.values().collect();
    entries.sort_by_key(|entry| entry.made);
    entries
        .into_iter()
        .map(|entry| entry.unsent.clone())
        .collect()
}

fn lock_path(path: &Path) -> PathBuf {
    path.with_extension("lock")
}

/// The verdict goes first: whoever then makes a new lock file finds nothing under it.
fn remove(path: &Path) -> Result<()> {
    disk::remove(path).and_then(|()| disk::remove(&lock_path(path)))
}
