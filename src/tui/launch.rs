//! What a command gives the UI to start with.

use std::pin::Pin;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

use super::event::Remark;
use crate::client::Desk;
use crate::config::Settings;
use crate::packet::{Packet, TaskId};
use crate::work::Work;

/// Work that has not started, and starts only if the UI asks for it.
pub type Pending<T> = Pin<Box<dyn Future<Output = anyhow::Result<T>> + Send>>;

pub struct Launch {
    pub settings: Settings,
    /// For `review`: a packet made from the bytes in hand, painted before `connect` starts.
    pub early: Option<(Packet, Work)>,
    pub connect: Pending<Connected>,
    pub remarks: Option<UnboundedReceiver<Remark>>,
    /// Cancelled if the person leaves the early packet with nothing to keep. `connect` need then
    /// not wait for a task.
    pub abandoned: CancellationToken,
}

pub struct Connected {
    pub desk: Desk,
    pub opening: Opening,
}

/// What the UI shows once the service has answered.
pub enum Opening {
    Queue,
    /// The task whose packet takes the early packet's place.
    Task(TaskId),
    /// The job passed with no person. If one has begun work on the early packet, `ask_anyway`
    /// gets them a task, so that their verdict is not dropped.
    Passed {
        ask_anyway: Pending<TaskId>,
    },
    /// The job came to rest with no pass and no task.
    Nothing,
}
