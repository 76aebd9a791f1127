//! What the desk tells the screen without being asked.

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::unsent::Unsent;
use crate::packet::{Task, TaskId, VerdictId};

#[derive(Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "the large one is also the commonest"
)]
pub enum Notice {
    /// A page of a fresh listing, in rank order. The `first` page replaces what came before.
    Queue {
        tasks: Vec<Task>,
        first: bool,
        last: bool,
    },
    /// This task was opened, claimed or released.
    Task(Task),
    /// This task needs no verdict any more.
    Closed(TaskId),
    /// The store was restored from a backup, so what was fetched before may no longer be true. A fresh listing follows.
    Restored,
    /// Whether the service can be reached. It comes at the start, and after every change.
    Online(bool),
    /// All that is unsent, oldest first. It comes at the start, and after every change.
    Outbox(Vec<Unsent>),
    /// The service has this verdict.
    Accepted { verdict: VerdictId, task: TaskId },
    /// The task that was held can no longer be had. `why` is for the person.
    LeaseLost { task: TaskId, why: String },
}

/// The sending end of the desk's notices.
#[derive(Clone)]
pub struct Notifier(UnboundedSender<Notice>);

impl Notifier {
    pub fn channel() -> (Self, UnboundedReceiver<Notice>) {
        let (sender, receiver) = unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn send(&self, notice: Notice) {
        // A command with no screen drops the receiver.
        self.0.send(notice).ok();
    }
}
