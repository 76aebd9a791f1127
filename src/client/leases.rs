//! Holding tasks. Each lease has one keeper, which claims, renews and releases it, in that order.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::link::{PATIENCE, patiently};
use super::{Desk, Error, Notice, Result, lock};
use crate::packet::Problem;

const SOONEST_RENEWAL: Duration = Duration::from_millis(200);
/// A bound, because the lease's length is worked out from two clocks that may disagree.
const LATEST_RENEWAL: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Hold,
    Release,
    /// The task is closed, or a newer keeper takes over.
    Leave,
}

struct Keeper {
    wish: watch::Sender<Wish>,
    running: JoinHandle<()>,
}

#[derive(Default)]
pub struct Leases(Mutex<HashMap<String, Keeper>>);

impl Desk {
    /// Claims `task`, then renews it until `let_go` or until its verdict is answered.
    /// Offline it succeeds, and claims when the service is back.
    pub async fn hold(&self, task: &str) -> Result<()> {
        let (claimed, answer) = oneshot::channel();
        {
            let mut keepers = lock(&self.0.leases.0);
            keepers.retain(|_, keeper| !keeper.running.is_finished());
            let earlier = keepers.remove(task);
            let (wish, wished) = watch::channel(Wish::Hold);
            let (desk, id) = (self.clone(), task.to_owned());
            let running = self.0.runtime.spawn(async move {
                // Or its release could land after this claim.
                if let Some(earlier) = earlier {
                    earlier.wish.send_replace(Wish::Leave);
                    earlier.running.await.ok();
                }
                desk.keep(&id, wished, claimed).await;
            });
            keepers.insert(task.into(), Keeper { wish, running });
        }
        answer.await.unwrap_or(Ok(()))
    }

    /// A task whose verdict is on its way stays held until that is answered.
    pub fn let_go(&self, task: &str) {
        if !self.0.outbox.awaits(task) {
            self.end_lease(task, true);
        }
    }

    pub(super) fn end_lease(&self, task: &str, release: bool) {
        if let Some(keeper) = lock(&self.0.leases.0).get(task) {
            keeper
                .wish
                .send_replace(if release { Wish::Release } else { Wish::Leave });
        }
    }

    pub(super) async fn release_all(&self) {
        let keepers = std::mem::take(&mut *lock(&self.0.leases.0));
        let ending = keepers.into_iter().map(|(task, keeper)| {
            if *keeper.wish.borrow() == Wish::Hold {
                keeper.wish.send_replace(if self.0.outbox.awaits(&task) {
                    Wish::Leave
                } else {
                    Wish::Release
                });
            }
            keeper.running
        });
        // One that is not released lapses.
        timeout(PATIENCE, futures_util::future::join_all(ending))
            .await
            .ok();
    }

    async fn keep(
        &self,
        task: &str,
        mut wish: watch::Receiver<Wish>,
        claimed: oneshot::Sender<Result<()>>,
    ) {
        let mut pause = match self.secure(task).await {
            Ok(pause) => pause,
            Err(problem) => return drop(claimed.send(Err(problem.into()))),
        };
        claimed.send(Ok(())).ok();
        loop {
            let due = async {
                sleep(pause).await;
                self.until_online(true).await;
            };
            tokio::select! {
                biased;
                _ = wish.wait_for(|wish| *wish != Wish::Hold) => break,
                () = due => {}
            }
            pause = match self.secure(task).await {
                Ok(pause) => pause,
                // Our own verdict may be what closed it, and a verdict's fate is told with the outbox.
                Err(_) if self.0.outbox.awaits(task) || *wish.borrow() != Wish::Hold => return,
                Err(problem) => {
                    return self.notify(Notice::LeaseLost {
                        task: task.into(),
                        why: problem.detail,
                    });
                }
            };
        }
        if *wish.borrow() == Wish::Release && self.is_online() {
            patiently(self.client(), self.client().release(task))
                .await
                .ok();
        }
    }

    /// Takes or extends the lease, and gives the time until it should be renewed.
    /// Fails only if the task can no longer be had.
    async fn secure(&self, task: &str) -> Result<Duration, Problem> {
        if !self.is_online() {
            return Ok(Duration::ZERO);
        }
        match self.observe(patiently(self.client(), self.client().renew(task)).await) {
            Ok(task) => Ok(task.held_until.map_or(LATEST_RENEWAL, |until| {
                (until.duration_since(Timestamp::now()).unsigned_abs() / 3)
                    .clamp(SOONEST_RENEWAL, LATEST_RENEWAL)
            })),
            Err(Error::Refused(problem)) if problem.status != 401 => Err(problem),
            Err(_) => Ok(SOONEST_RENEWAL * 5),
        }
    }
}
