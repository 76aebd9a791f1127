//! Unfinished decisions, each about exact bytes of one task.

use std::path::PathBuf;

use serde_json::Value;

use super::disk::{self, Keep, Locked};
use super::{Desk, Result};

/// The right to change a task's draft, which one window has at a time.
pub struct DraftLock {
    path: PathBuf,
    _held: Locked,
}

impl Drop for DraftLock {
    fn drop(&mut self) {
        disk::remove(&self.path).ok();
    }
}

impl Desk {
    /// None if another window has it.
    pub fn lock_draft(&self, task: &str) -> Result<Option<DraftLock>> {
        let folder = self.0.folder.join("drafts");
        disk::private_folder(&folder)?;
        let path = folder.join(disk::file_name(task) + ".lock");
        Ok(disk::try_lock(&path)?.map(|_held| DraftLock { path, _held }))
    }

    pub fn load_draft(&self, task: &str, digest: &str) -> Option<Value> {
        disk::load(&self.draft_path(task, digest)).ok()?
    }

    pub fn save_draft(&self, task: &str, digest: &str, draft: &Value) -> Result<()> {
        disk::save(&self.draft_path(task, digest), draft, Keep::Durably)
    }

    pub(super) fn draft_path(&self, task: &str, digest: &str) -> PathBuf {
        disk::json_path(&self.0.folder.join("drafts"), &format!("{task}\n{digest}"))
    }
}
