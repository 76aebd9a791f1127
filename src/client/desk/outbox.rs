//! Verdicts on disk, from the moment that they are made until the service has accepted them.
//!
//! Each is one file, with a lock file beside it. Only the holder of the lock may send, undo or
//! change it. The process that made a verdict holds the lock through the undo time, so no other can
//! send it early. If that process dies, the system frees the lock and the next one sends it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::notice::{Notice, Notifier};
use super::threads::lock;
use super::unsent::Unsent;
use crate::client::disk::{self, FileLock, Keep};
use crate::client::error::{Error, Result};
use crate::packet::{Decision, Problem, Task, TaskId, VerdictId};

/// Bounds a setting that could otherwise overflow the clock.
const LONGEST_UNDO_TIME: Duration = Duration::from_secs(86_400);

/// What a verdict's file holds.
#[derive(Clone, Serialize, Deserialize)]
struct StoredVerdict {
    made: Timestamp,
    #[serde(flatten)]
    unsent: Unsent,
}

/// A verdict that nobody else can touch until this is dropped.
pub struct LockedVerdict {
    path: PathBuf,
    stored: StoredVerdict,
    lock: FileLock,
}

impl LockedVerdict {
    pub fn unsent(&self) -> &Unsent {
        &self.stored.unsent
    }
}

/// What came of trying to lock a verdict's file.
enum Access {
    Locked(Box<LockedVerdict>),
    /// Someone has its lock, in this process or in another.
    InUse,
    /// It was accepted, undone or discarded.
    Gone,
}

/// A verdict that was made here, and has never been sent.
struct Undoable {
    verdict: LockedVerdict,
    leaves_at: Instant,
}

/// Both maps go by the path of the verdict's file.
#[derive(Default)]
struct State {
    known: HashMap<PathBuf, StoredVerdict>,
    undoable: HashMap<PathBuf, Undoable>,
}

impl State {
    fn oldest_first(&self) -> Vec<(&PathBuf, &StoredVerdict)> {
        let mut verdicts: Vec<_> = self.known.iter().collect();
        verdicts.sort_by_key(|&(path, stored)| (stored.made, path));
        verdicts
    }

    fn list(&self) -> Vec<Unsent> {
        self.oldest_first()
            .into_iter()
            .map(|(_, stored)| stored.unsent.clone())
            .collect()
    }

    fn is_in_undo_time(&self, path: &Path, time: Instant) -> bool {
        self.undoable
            .get(path)
            .is_some_and(|undoable| undoable.leaves_at > time)
    }
}

pub struct Outbox {
    folder: PathBuf,
    state: Mutex<State>,
    notifier: Notifier,
}

impl Outbox {
    pub fn new(desk_folder: &Path, notifier: Notifier) -> Self {
        Self {
            folder: outbox_folder(desk_folder),
            state: Mutex::default(),
            notifier,
        }
    }

    /// Whether the desk in this folder has any verdict. It opens none of them.
    pub fn has_verdicts(desk_folder: &Path) -> Result<bool> {
        Ok(!verdict_files(&outbox_folder(desk_folder))?.is_empty())
    }

    /// Takes on the verdicts that other processes have left.
    pub fn refresh(&self) -> Result<()> {
        for path in verdict_files(&self.folder)? {
            if lock(&self.state).known.contains_key(&path) {
                continue;
            }
            if let Access::Locked(verdict) = lock_file(&path)? {
                lock(&self.state).known.insert(path, verdict.stored);
            }
        }
        Ok(())
    }

    /// Every verdict, oldest first.
    pub fn list(&self) -> Vec<Unsent> {
        lock(&self.state).list()
    }

    /// The notice is sent under the lock, so that the last notice is always the latest list.
    pub fn announce(&self) {
        let state = lock(&self.state);
        self.notifier.send(Notice::Outbox(state.list()));
    }

    pub fn has_verdict_on_its_way(&self, task: &TaskId) -> bool {
        lock(&self.state)
            .known
            .values()
            .any(|stored| stored.unsent.task.id == *task && stored.unsent.is_on_its_way())
    }

    /// Stores a new verdict durably, and starts its undo time.
    pub fn add(&self, task: &Task, decision: &Decision, undo_time: Duration) -> Result<()> {
        disk::private_folder(&self.folder)?;
        let path = self.path(&decision.id);
        let file_lock = match disk::try_lock(&lock_path(&path))? {
            Some(file_lock) if !path.exists() => file_lock,
            _ => return Err(cannot(&decision.id, "is already in the outbox")),
        };
        let stored = StoredVerdict {
            made: Timestamp::now(),
            unsent: Unsent {
                task: task.clone(),
                decision: decision.clone(),
                refused: None,
            },
        };
        if let Err(why) = disk::save(&path, &stored, Keep::Durably) {
            // A verdict that the person is told has failed must not turn up later.
            remove_files(&path).ok();
            return Err(why);
        }
        let undoable = Undoable {
            verdict: LockedVerdict {
                path: path.clone(),
                stored: stored.clone(),
                lock: file_lock,
            },
            leaves_at: Instant::now() + undo_time.min(LONGEST_UNDO_TIME),
        };
        let mut state = lock(&self.state);
        state.known.insert(path.clone(), stored);
        state.undoable.insert(path, undoable);
        drop(state);
        self.announce();
        Ok(())
    }

    /// Gives false if it is too late.
    pub fn undo(&self, verdict: &VerdictId) -> Result<bool> {
        let path = self.path(verdict);
        let Some(undoable) = lock(&self.state).undoable.remove(&path) else {
            return Ok(false);
        };
        if let Err(why) = disk::remove(&path) {
            lock(&self.state).undoable.insert(path, undoable);
            return Err(why);
        }
        self.forget(&path)?;
        disk::sync_entry(&path).map_err(Error::disk("remove", &path))?;
        Ok(true)
    }

    /// Leaves the verdicts that could still be undone to any process that can send them.
    pub fn end_undo_times(&self) {
        lock(&self.state).undoable.clear();
    }

    /// Drops a verdict that was refused.
    pub fn discard(&self, verdict: &VerdictId) -> Result<()> {
        let path = self.path(verdict);
        match lock_file(&path)? {
            Access::Locked(locked) if !locked.unsent().is_on_its_way() => self.forget(&path),
            Access::Gone => self.forget(&path),
            Access::Locked(_) | Access::InUse => {
                Err(cannot(verdict, "is on its way, so it cannot be discarded"))
            }
        }
    }

    /// Makes a verdict that was refused wait to be sent again.
    pub fn retry(&self, verdict: &VerdictId) -> Result<()> {
        let path = self.path(verdict);
        let locked = match lock_file(&path)? {
            Access::Locked(locked) => *locked,
            Access::InUse => return Err(cannot(verdict, "is already on its way")),
            Access::Gone => {
                self.forget(&path)?;
                return Err(cannot(verdict, "is no longer in the outbox"));
            }
        };
        let unsent = locked.unsent();
        // Verdicts leave oldest first, so this one would overrule the person's later word.
        if !unsent.is_on_its_way() && self.has_verdict_on_its_way(&unsent.task.id) {
            return Err(cannot(
                verdict,
                "is not sent again, as another verdict of yours on its task is on its way",
            ));
        }
        self.set_refusal(locked, None)
    }

    /// The files of the verdicts that may leave by `time`, oldest first.
    pub fn due(&self, time: Instant) -> Vec<PathBuf> {
        let state = lock(&self.state);
        let mut due = Vec::new();
        for (path, stored) in state.oldest_first() {
            if stored.unsent.is_on_its_way() && !state.is_in_undo_time(path, time) {
                due.push(path.clone());
            }
        }
        due
    }

    /// When the next undo time ends.
    pub fn next_due(&self) -> Option<Instant> {
        lock(&self.state)
            .undoable
            .values()
            .map(|undoable| undoable.leaves_at)
            .min()
    }

    /// From here on the verdict cannot be undone. Gives `None` if it was undone, or if another
    /// process has it or has had the service's answer.
    pub fn lock_for_sending(&self, path: &Path) -> Result<Option<LockedVerdict>> {
        if let Some(undoable) = lock(&self.state).undoable.remove(path) {
            return Ok(Some(undoable.verdict));
        }
        match lock_file(path)? {
            Access::Locked(locked) if locked.unsent().is_on_its_way() => return Ok(Some(*locked)),
            Access::Locked(refused) => self.unlock_and_announce(*refused),
            Access::Gone => self.forget(path)?,
            Access::InUse => {}
        }
        Ok(None)
    }

    /// Removes a verdict that the service has. The person's verdicts on that task which waited for
    /// a retry go with it: their own word has replaced those, and no retry can work any more.
    pub fn record_accepted(&self, verdict: LockedVerdict) -> Result<()> {
        let task = &verdict.unsent().task.id;
        for other in self.list() {
            if other.task.id == *task && other.can_be_retried() {
                // One that cannot be removed is still there for the person to discard.
                self.discard(&other.decision.id).ok();
            }
        }
        self.forget(&verdict.path)
    }

    pub fn record_refused(&self, verdict: LockedVerdict, problem: Problem) -> Result<()> {
        self.set_refusal(verdict, Some(problem))
    }

    fn set_refusal(&self, mut verdict: LockedVerdict, refusal: Option<Problem>) -> Result<()> {
        let is_refusal = refusal.is_some();
        verdict.stored.unsent.refused = refusal;
        let saved = disk::save(&verdict.path, &verdict.stored, Keep::Durably);
        // A refusal is true whether or not it could be stored, but a retry is only what is on disk.
        if saved.is_ok() || is_refusal {
            self.unlock_and_announce(verdict);
        }
        saved
    }

    /// The lock goes before the notice, so that whoever hears it can discard or retry at once.
    fn unlock_and_announce(&self, verdict: LockedVerdict) {
        lock(&self.state).known.insert(verdict.path, verdict.stored);
        drop(verdict.lock);
        self.announce();
    }

    fn forget(&self, path: &Path) -> Result<()> {
        remove_files(path)?;
        lock(&self.state).known.remove(path);
        self.announce();
        Ok(())
    }

    fn path(&self, verdict: &VerdictId) -> PathBuf {
        disk::json_path(&self.folder, verdict)
    }
}

fn cannot(verdict: &VerdictId, why: &str) -> Error {
    Error::Unusable(format!("{verdict} {why}"))
}

fn outbox_folder(desk_folder: &Path) -> PathBuf {
    desk_folder.join("outbox")
}

fn verdict_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = disk::list(folder)?;
    files.retain(|path| path.extension() == Some("json".as_ref()));
    Ok(files)
}

/// Reads the file under its lock, as another process may have changed it.
fn lock_file(path: &Path) -> Result<Access> {
    if !path.exists() {
        return Ok(Access::Gone);
    }
    let Some(lock) = disk::try_lock(&lock_path(path))? else {
        return Ok(Access::InUse);
    };
    let Some(stored) = disk::load(path)? else {
        disk::remove(&lock_path(path))?;
        return Ok(Access::Gone);
    };
    Ok(Access::Locked(Box::new(LockedVerdict {
        path: path.into(),
        stored,
        lock,
    })))
}

fn lock_path(path: &Path) -> PathBuf {
    path.with_extension("lock")
}

/// The verdict goes first, so that whoever then makes a new lock file finds nothing under it.
fn remove_files(path: &Path) -> Result<()> {
    disk::remove(path)?;
    disk::remove(&lock_path(path))
}
