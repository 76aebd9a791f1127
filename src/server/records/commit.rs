//! One change to a job, with everything that must be stored in the same transaction.

use super::blobs::BlobHash;
use super::delivery::Deliveries;
use super::event::LoggedEvent;
use super::job::StoredJob;
use super::reply::Reply;
use super::task::QueuedTask;
use crate::packet::{Decided, TaskId};

pub struct Commit {
    /// The job as it is to be, with the version that it had when it was read.
    pub job: StoredJob,
    /// The change that takes this new job's key from an older one. It is stored first.
    pub replaces: Option<Box<Commit>>,
    /// The commit fails if someone else holds this task by then. Leases on the job's other tasks do not matter.
    pub answered: Option<AnsweredTask>,
    pub closed_tasks: Vec<QueuedTask>,
    pub opened_tasks: Vec<QueuedTask>,
    /// Tasks that stay open while the job's blindness changes.
    pub revised_tasks: Vec<QueuedTask>,
    /// The person whose first look revised those tasks, and who is sent them again.
    pub first_look_by: Option<String>,
    pub events: Vec<LoggedEvent>,
    pub deliveries: Deliveries,
    pub verdict: Option<KeptVerdict>,
    pub reply: Option<Reply>,
}

impl Commit {
    /// Stores the job's body, and nothing else.
    pub fn new(job: StoredJob) -> Self {
        Self {
            job,
            replaces: None,
            answered: None,
            closed_tasks: Vec::new(),
            opened_tasks: Vec::new(),
            revised_tasks: Vec::new(),
            first_look_by: None,
            events: Vec::new(),
            deliveries: Deliveries::default(),
            verdict: None,
            reply: None,
        }
    }
}

/// The task that a person is deciding or handing off.
#[derive(Clone)]
pub struct AnsweredTask {
    pub task: TaskId,
    pub by: String,
}

/// A verdict, as the history keeps it.
pub struct KeptVerdict {
    pub summary: Decided,
    /// The job's body in JSON, as it was just before the verdict.
    pub snapshot: String,
    /// The decision as it was posted.
    pub decision: BlobHash,
}
