//! Finding an open task, for a person who may have it.

use crate::packet::{Me, ProblemCode, TaskId};
use crate::server::app::App;
use crate::server::failure::{Failure, Result};
use crate::server::records::access;
use crate::server::records::job::StoredJob;
use crate::server::records::task::{Lease, OpenTask};

/// What the caller wants a task for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// An owner may read any task, unless they are blind to its job.
    Read,
    Decide,
}

/// One of a job's open tasks.
pub struct FoundTask {
    pub job: StoredJob,
    pub task: OpenTask,
    /// None if nobody holds it.
    pub lease: Option<Lease>,
}

impl FoundTask {
    /// Refuses with `held` if someone else holds the task.
    pub fn require_free_for(&self, me: &Me) -> Result<()> {
        if let Some(lease) = &self.lease {
            lease.admit(me)?;
        }
        Ok(())
    }

    pub fn needs_first_look_from(&self, me: &Me) -> bool {
        self.job
            .body
            .blindness
            .hides_task(me, &self.task.packet.task)
    }
}

/// Only someone who may have the task is told that it is closed.
pub async fn find(app: &App, me: &Me, id: &TaskId, purpose: Purpose) -> Result<FoundTask> {
    let Some(stored) = app.store.task_with_job(id).await? else {
        return Err(Failure::not_found("task with that id"));
    };
    let job = stored.job;
    let reads_as_owner =
        purpose == Purpose::Read && access::is_owner(me) && !job.body.blindness.hides_from(me);
    if !reads_as_owner {
        stored.lane.admit(me)?;
    }
    let Some(task) = job.body.open_task(id).cloned() else {
        let detail = "this task is closed: it was decided or handed off, or its job was stopped";
        return Err(Failure::refused(ProblemCode::TaskClosed, detail));
    };
    Ok(FoundTask {
        job,
        task,
        lease: stored.lease,
    })
}
