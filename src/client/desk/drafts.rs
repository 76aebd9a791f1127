//! Unfinished decisions, each about exact bytes of one task.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::client::disk::{self, FileLock, Keep};
use crate::client::error::Result;
use crate::packet::{Digest, TaskId};

/// The right to change a task's draft, which one window has at a time.
pub struct DraftLock {
    path: PathBuf,
    _lock: FileLock,
}

impl Drop for DraftLock {
    fn drop(&mut self) {
        disk::remove(&self.path).ok();
    }
}

#[derive(Clone)]
pub struct Drafts {
    folder: PathBuf,
}

impl Drafts {
    pub fn new(desk_folder: &Path) -> Self {
        Self {
            folder: desk_folder.join("drafts"),
        }
    }

    pub fn lock(&self, task: &TaskId) -> Result<Option<DraftLock>> {
        disk::private_folder(&self.folder)?;
        let path = self.folder.join(disk::file_name(task) + ".lock");
        let lock = disk::try_lock(&path)?;
        Ok(lock.map(|lock| DraftLock { path, _lock: lock }))
    }

    pub fn load(&self, task: &TaskId, digest: &Digest) -> Option<Value> {
        disk::load(&self.path(task, digest)).unwrap_or_default()
    }

    pub fn save(&self, task: &TaskId, digest: &Digest, draft: &Value) -> Result<()> {
        disk::save(&self.path(task, digest), draft, Keep::Durably)
    }

    /// A draft that stays behind does no harm, as its task is closed.
    pub fn remove(&self, task: &TaskId, digest: &Digest) {
        disk::remove(&self.path(task, digest)).ok();
    }

    fn path(&self, task: &TaskId, digest: &Digest) -> PathBuf {
        disk::json_path(&self.folder, &format!("{task}\n{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_of_the_first_format_opens_for_its_own_bytes_alone() {
        let desk = tempfile::tempdir().unwrap();
        let path = disk::json_path(&desk.path().join("drafts"), "task_1\nsha256:a");
        disk::write(&path, br#"{"version":1,"value":"notes"}"#, Keep::AsCache).unwrap();
        let drafts = Drafts::new(desk.path());
        let task = TaskId::from("task_1");
        assert_eq!(drafts.load(&task, &"sha256:a".into()), Some("notes".into()));
        assert_eq!(drafts.load(&task, &"sha256:b".into()), None);
    }
}
