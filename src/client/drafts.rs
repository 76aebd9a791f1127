//! Unfinished decisions, each about exact bytes of one task.

use std::path::PathBuf;

use serde_json::Value;

use super::disk::{self, Keep};
use super::{Desk, Result};

impl Desk {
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
