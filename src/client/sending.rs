//! Emptying the outbox. A verdict keeps its id, so sending it again after an unknown outcome is safe.

use std::path::PathBuf;

use tokio::sync::{Mutex, Notify};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::disk::{self, aside};
use super::link::{Backoff, PATIENCE};
use super::outbox::Outbox;
use super::{Client, Desk, Error, Notice, Result, Unsent, desk::desks};
use crate::config::Settings;
use crate::packet::{Decision, Task};

#[derive(Default)]
pub struct Sending {
    posted: Notify,
    /// One round at a time, so that verdicts leave in order.
    turn: Mutex<()>,
}

/// Sends what earlier runs left for this store and person, and gives what is still unsent.
/// With nothing in any outbox, it makes no request.
pub async fn send_unsent(client: &Client, settings: &Settings) -> Result<Vec<Unsent>> {
    for desk in disk::list(&desks(&settings.data_dir))? {
        if desk.is_dir() && !Outbox::files(&desk)?.is_empty() {
            return Ok(Desk::open(client.clone(), settings).await?.close().await);
        }
    }
    Ok(Vec::new())
}

impl Desk {
    /// Durable on return. The verdict leaves after the undo time, and its draft stays until the service accepts it.
    pub fn post(&self, task: &Task, decision: &Decision) -> Result<()> {
        self.0.outbox.post(task, decision, self.0.undo_time)?;
        self.0.sending.posted.notify_one();
        Ok(())
    }

    /// False if sending has taken it.
    pub fn undo(&self, verdict: &str) -> Result<bool> {
        self.0.outbox.undo(verdict)
    }

    /// Drops a refused verdict.
    pub fn discard(&self, verdict: &str) -> Result<()> {
        self.0.outbox.discard(verdict)
    }

    /// Oldest first.
    pub fn outbox(&self) -> Vec<Unsent> {
        self.0.outbox.list()
    }

    /// Sends what is due, with what other processes have left, and gives up once the service stays silent.
    pub async fn send_now(&self) {
        let desk = self.clone();
        // A file that cannot be read stays where it is, and the next `open` says why.
        aside(move || desk.0.outbox.refresh()).await.ok();
        let now = Instant::now();
        let due = || self.0.outbox.due(now).len();
        let mut backoff = Backoff::default();
        for tries in 0..3 {
            if due() == 0 || !(self.is_online() || self.probe().await) {
                return;
            }
            if tries > 0 {
                sleep(backoff.pause()).await;
            }
            // In its own task, which a time-out here does not cut off between the answer and its record.
            let (desk, mut left) = (self.clone(), due());
            let mut round = self
                .0
                .runtime
                .spawn(async move { desk.send_due(now).await });
            while timeout(PATIENCE * 3, &mut round).await.is_err() {
                if std::mem::replace(&mut left, due()) == left {
                    return;
                }
            }
        }
    }

    pub(super) async fn keep_sending(self) {
        let mut backoff = Backoff::default();
        loop {
            self.until_online(true).await;
            let now = Instant::now();
            self.send_due(now).await;
            let wake = if self.0.outbox.due(now).is_empty() {
                backoff = Backoff::default();
                self.0.outbox.next_due()
            } else {
                Some(Instant::now() + backoff.pause())
            };
            tokio::select! {
                () = self.0.sending.posted.notified() => {}
                () = sleep_until(wake.unwrap_or(now)), if wake.is_some() => {}
            }
        }
    }

    async fn send_due(&self, time: Instant) {
        let _turn = self.0.sending.turn.lock().await;
        for path in self.0.outbox.due(time) {
            // One that fails stays due, and does not hold up those behind it.
            if self.send(path).await.is_err() && !self.is_online() {
                break;
            }
        }
    }

    async fn send(&self, path: PathBuf) -> Result<()> {
        let desk = self.clone();
        let Some(taken) = aside(move || desk.0.outbox.take(&path)).await? else {
            return Ok(());
        };
        let Unsent { task, decision, .. } = taken.unsent();
        let (task, verdict, draft) = (
            task.id.clone(),
            decision.id.clone(),
            self.draft_path(&task.id, &decision.digest),
        );
        let refusal = match self.observe(self.client().verdict(&task, decision).await) {
            Ok(_) => None,
            // A bad token says nothing of the verdict, which leaves once its person has a new one.
            Err(Error::Refused(problem)) if problem.status != 401 => Some(problem),
            Err(why) => return Err(why),
        };
        self.end_lease(&task, refusal.is_some());
        let desk = self.clone();
        aside(move || match refusal {
            Some(problem) => desk.0.outbox.refused(taken, problem),
            None => {
                desk.0.packets.forget(&task);
                disk::remove(&draft).ok();
                desk.notify(Notice::Accepted {
                    verdict: verdict.into(),
                    task: task.into(),
                });
                desk.0.outbox.accepted(taken)
            }
        })
        .await
    }
}
