//! Holding tasks, so that two people do not work on one. Each lease has one keeper, which claims,
//! renews and releases it, in that order.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::sync::{Notify, oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::link::Link;
use super::notice::{Notice, Notifier};
use super::outbox::Outbox;
use super::patience::{PATIENCE, within_patience};
use super::threads::lock;
use crate::client::error::{Error, Result};
use crate::packet::{Problem, TaskId};

const SOONEST_RENEWAL: Duration = Duration::from_millis(200);
/// A lease's length is worked out from two clocks that may disagree, so it needs a bound.
const LATEST_RENEWAL: Duration = Duration::from_secs(20);
const RENEWAL_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// What a keeper is told to do with its lease.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Instruction {
    Renew,
    Release,
    /// Stop, and tell the service nothing: the task is closed, or a newer keeper takes over.
    Abandon,
}

struct RunningKeeper {
    instruction: watch::Sender<Instruction>,
    handle: JoinHandle<()>,
}

pub struct Leases {
    link: Arc<Link>,
    outbox: Arc<Outbox>,
    notifier: Notifier,
    runtime: Handle,
    keepers: Mutex<HashMap<TaskId, RunningKeeper>>,
    /// Wakes every keeper to renew before its time.
    hurry: Arc<Notify>,
}

impl Leases {
    pub fn new(link: Arc<Link>, outbox: Arc<Outbox>, notifier: Notifier) -> Self {
        Self {
            link,
            outbox,
            notifier,
            runtime: Handle::current(),
            keepers: Mutex::default(),
            hurry: Arc::default(),
        }
    }

    pub async fn hold(&self, task: &TaskId) -> Result<()> {
        let claimed = self.start_keeper(task);
        claimed.await.unwrap_or(Ok(()))
    }

    /// Gives the outcome of the keeper's claim.
    fn start_keeper(&self, task: &TaskId) -> oneshot::Receiver<Result<()>> {
        let (tell_claimed, claimed) = oneshot::channel();
        let (instruction, instructions) = watch::channel(Instruction::Renew);
        let keeper = Keeper {
            task: task.clone(),
            instructions,
            hurry: self.hurry.clone(),
            link: self.link.clone(),
            outbox: self.outbox.clone(),
            notifier: self.notifier.clone(),
        };
        let mut keepers = lock(&self.keepers);
        keepers.retain(|_, keeper| !keeper.handle.is_finished());
        let earlier = keepers.remove(task);
        let handle = self.runtime.spawn(async move {
            // An earlier keeper ends first, or its release could land after this claim.
            if let Some(earlier) = earlier {
                earlier.instruction.send_replace(Instruction::Abandon);
                earlier.handle.await.ok();
            }
            keeper.run(tell_claimed).await;
        });
        let running = RunningKeeper {
            instruction,
            handle,
        };
        keepers.insert(task.clone(), running);
        claimed
    }

    /// Takes every lease again at once, and reports those that can no longer be had.
    pub fn renew_now(&self) {
        self.hurry.notify_waiters();
    }

    /// Gives the task back to the queue.
    pub fn release(&self, task: &TaskId) {
        self.instruct(task, Instruction::Release);
    }

    /// Stops renewing the lease of a task that is closed.
    pub fn abandon(&self, task: &TaskId) {
        self.instruct(task, Instruction::Abandon);
    }

    fn instruct(&self, task: &TaskId, instruction: Instruction) {
        if let Some(keeper) = lock(&self.keepers).get(task) {
            keeper.instruction.send_replace(instruction);
        }
    }

    /// Ends every keeper. A task whose verdict is on its way stays held until its lease lapses, and
    /// so does one that cannot be released in time.
    pub async fn release_all(&self) {
        let keepers = std::mem::take(&mut *lock(&self.keepers));
        let mut ending = Vec::new();
        for (task, keeper) in keepers {
            if *keeper.instruction.borrow() == Instruction::Renew {
                let last = if self.outbox.has_verdict_on_its_way(&task) {
                    Instruction::Abandon
                } else {
                    Instruction::Release
                };
                keeper.instruction.send_replace(last);
            }
            ending.push(keeper.handle);
        }
        timeout(PATIENCE, join_all(ending)).await.ok();
    }
}

struct Keeper {
    task: TaskId,
    instructions: watch::Receiver<Instruction>,
    hurry: Arc<Notify>,
    link: Arc<Link>,
    outbox: Arc<Outbox>,
    notifier: Notifier,
}

impl Keeper {
    async fn run(mut self, claimed: oneshot::Sender<Result<()>>) {
        let first_pause = match self.renew().await {
            Ok(pause) => pause,
            Err(problem) => {
                claimed.send(Err(problem.into())).ok();
                return;
            }
        };
        claimed.send(Ok(())).ok();
        match self.renew_until_told(first_pause).await {
            Ok(()) => self.release_if_told().await,
            Err(problem) => self.report_loss(problem),
        }
    }

    async fn renew_until_told(&mut self, mut pause: Duration) -> Result<(), Problem> {
        loop {
            let renewal_is_due = async {
                timeout(pause, self.hurry.notified()).await.ok();
                self.link.until_online().await;
            };
            tokio::select! {
                biased;
                _ = self.instructions.wait_for(|told| *told != Instruction::Renew) => return Ok(()),
                () = renewal_is_due => {}
            }
            pause = self.renew().await?;
        }
    }

    /// Takes or extends the lease, and gives the time until it should be renewed. It fails only if
    /// the task can no longer be had.
    async fn renew(&self) -> Result<Duration, Problem> {
        if !self.link.is_online() {
            return Ok(Duration::ZERO);
        }
        let client = &self.link.client;
        let answer = within_patience(client, client.renew(&self.task)).await;
        match self.link.observe(answer) {
            Ok(task) => Ok(time_until_renewal(task.held_until, Timestamp::now())),
            Err(why) if why.is_bad_token() => Ok(RENEWAL_AFTER_FAILURE),
            Err(Error::Refused(problem)) => Err(problem),
            Err(_) => Ok(RENEWAL_AFTER_FAILURE),
        }
    }

    async fn release_if_told(&self) {
        if self.instruction() == Instruction::Release && self.link.is_online() {
            let client = &self.link.client;
            within_patience(client, client.release(&self.task))
                .await
                .ok();
        }
    }

    fn report_loss(self, problem: Problem) {
        // Our own verdict may be what closed the task, and the outbox tells of that verdict's fate.
        let is_decided = self.outbox.has_verdict_on_its_way(&self.task);
        if !is_decided && self.instruction() == Instruction::Renew {
            self.notifier.send(Notice::LeaseLost {
                task: self.task,
                why: problem.detail,
            });
        }
    }

    fn instruction(&self) -> Instruction {
        *self.instructions.borrow()
    }
}

/// A third of what is left of the lease, so that it outlasts one lost renewal.
fn time_until_renewal(held_until: Option<Timestamp>, now: Timestamp) -> Duration {
    let Some(held_until) = held_until else {
        return LATEST_RENEWAL;
    };
    let left = held_until.duration_since(now).unsigned_abs();
    (left / 3).clamp(SOONEST_RENEWAL, LATEST_RENEWAL)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renewal_with_seconds_left(seconds: i64) -> Duration {
        let held_until = Timestamp::from_second(seconds).unwrap();
        time_until_renewal(Some(held_until), Timestamp::UNIX_EPOCH)
    }

    #[test]
    fn a_lease_is_renewed_after_a_third_of_its_time_within_bounds() {
        assert_eq!(renewal_with_seconds_left(30), Duration::from_secs(10));
        assert_eq!(renewal_with_seconds_left(0), SOONEST_RENEWAL);
        assert_eq!(renewal_with_seconds_left(3600), LATEST_RENEWAL);
    }
}
