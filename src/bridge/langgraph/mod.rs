//! A LangGraph server's waiting runs, turned into jobs through the client, and their verdicts
//! turned into answers.
//!
//! A job's key names the exact question that it asks, and a thread's runs show which questions were
//! answered. Every step is worked out afresh from those two, so a kill loses nothing. All that the
//! bridge stores is which verdicts it has posted.

mod answer;
mod api;
mod arguments;
mod bridge;
mod calls;
mod conversation;
mod pause;
mod posted;
mod question;
mod reconcile;
mod schedule;
mod warning;
mod watched;

use std::sync::Arc;

use anyhow::Result;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use self::bridge::Bridge;
pub use self::bridge::{Options, Report};
pub use self::schedule::Ending;
use crate::client::Client;

/// A bridge at work in the background.
pub struct Running {
    stopping: CancellationToken,
    task: JoinHandle<Result<Ending>>,
}

impl Running {
    /// Runs until `stop` is ready, and then posts the verdicts that have been given.
    pub async fn until(mut self, stop: impl Future<Output = ()>) -> Result<Ending> {
        tokio::select! {
            failed = &mut self.task => return failed?,
            () = stop => self.stopping.cancel(),
        }
        self.task.await?
    }
}

/// Fails if either side cannot be used now. Later failures are reported and tried again.
pub async fn start(
    client: Client,
    options: Options,
    report: impl Fn(Report) + Send + Sync + 'static,
) -> Result<Running> {
    let bridge = Bridge::connect(client, options, Box::new(report)).await?;
    let stopping = CancellationToken::new();
    let task = tokio::spawn(schedule::run(Arc::new(bridge), stopping.clone()));
    Ok(Running { stopping, task })
}
