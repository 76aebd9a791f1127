//! Emptying the outbox. A verdict keeps its id, so sending it again after an unknown outcome is
//! safe.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::sync::{Mutex, Notify};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::cache::PacketCache;
use super::drafts::Drafts;
use super::leases::Leases;
use super::link::Link;
use super::notice::{Notice, Notifier};
use super::outbox::{LockedVerdict, Outbox};
use super::patience::{Backoff, PATIENCE};
use super::threads::on_disk_thread;
use super::unsent::Unsent;
use crate::client::error::{Error, Result};
use crate::packet::Problem;

/// How often `send_now` goes through the outbox before it leaves the rest for later.
const ROUNDS: usize = 3;

pub struct VerdictSender {
    pub link: Arc<Link>,
    pub outbox: Arc<Outbox>,
    pub leases: Arc<Leases>,
    pub cache: Arc<PacketCache>,
    pub drafts: Drafts,
    pub notifier: Notifier,
    pub runtime: Handle,
    /// Wakes `keep_sending` when there is a new verdict to send.
    pub wake: Notify,
    /// It is held through a round, so that verdicts leave in order.
    pub round: Mutex<()>,
}

impl VerdictSender {
    /// Sends each verdict when its undo time ends, for as long as the desk is open.
    pub async fn keep_sending(self: Arc<Self>) {
        let mut backoff = Backoff::default();
        loop {
            self.link.until_online().await;
            let now = Instant::now();
            self.clone().send_round(now).await;
            let next_round = if self.outbox.due(now).is_empty() {
                backoff = Backoff::default();
                self.outbox.next_due()
            } else {
                Some(Instant::now() + backoff.next_pause())
            };
            match next_round {
                Some(time) => tokio::select! {
                    () = self.wake.notified() => {}
                    () = sleep_until(time) => {}
                },
                None => self.wake.notified().await,
            }
        }
    }

    pub async fn send_now(self: &Arc<Self>) {
        let outbox = self.outbox.clone();
        // A file that cannot be read stays where it is, and the next `Desk::open` says why.
        on_disk_thread(move || outbox.refresh()).await.ok();
        let now = Instant::now();
        let mut backoff = Backoff::default();
        for round in 0..ROUNDS {
            if self.outbox.due(now).is_empty() {
                return;
            }
            if !self.link.is_online() {
                self.link.probe().await;
            }
            if !self.link.is_online() {
                return;
            }
            if round > 0 {
                sleep(backoff.next_pause()).await;
            }
            let has_ended = self.send_round_unless_it_stalls(now).await;
            if !has_ended {
                return;
            }
        }
    }

    /// Gives false once the round has gone a long time with no verdict leaving.
    async fn send_round_unless_it_stalls(self: &Arc<Self>, time: Instant) -> bool {
        let mut left_before = self.outbox.due(time).len();
        // The round has its own task, so that a time-out here cannot cut it off between the
        // service's answer and the record of it.
        let mut round = self.runtime.spawn(self.clone().send_round(time));
        while timeout(PATIENCE * 3, &mut round).await.is_err() {
            let left = self.outbox.due(time).len();
            if left == left_before {
                return false;
            }
            left_before = left;
        }
        true
    }

    /// Tries once to send each verdict that is due by `time`.
    async fn send_round(self: Arc<Self>, time: Instant) {
        let _round = self.round.lock().await;
        for path in self.outbox.due(time) {
            // One that fails stays due, and does not hold up those behind it.
            let sent = self.clone().send(path).await;
            if sent.is_err() && !self.link.is_online() {
                break;
            }
        }
    }

    async fn send(self: Arc<Self>, path: PathBuf) -> Result<()> {
        let outbox = self.outbox.clone();
        let Some(verdict) = on_disk_thread(move || outbox.lock_for_sending(&path)).await? else {
            return Ok(());
        };
        let Unsent { task, decision, .. } = verdict.unsent();
        let answer = self.link.client.verdict(&task.id, decision).await;
        match self.link.observe(answer) {
            Ok(_) => on_disk_thread(move || self.accepted(verdict)).await,
            // The verdict stays on its way, and leaves once its person has a new token.
            Err(why) if why.is_bad_token() => Err(why),
            Err(Error::Refused(problem)) => {
                on_disk_thread(move || self.refused(verdict, problem)).await
            }
            Err(why) => Err(why),
        }
    }

    fn accepted(&self, verdict: LockedVerdict) -> Result<()> {
        let Unsent { task, decision, .. } = verdict.unsent();
        self.leases.abandon(&task.id);
        self.cache.forget(&task.id);
        self.drafts.remove(&task.id, &decision.digest);
        self.notifier.send(Notice::Accepted {
            verdict: decision.id.clone(),
            task: task.id.clone(),
        });
        self.outbox.record_accepted(verdict)
    }

    fn refused(&self, verdict: LockedVerdict, problem: Problem) -> Result<()> {
        self.leases.release(&verdict.unsent().task.id);
        self.outbox.record_refused(verdict, problem)
    }
}
