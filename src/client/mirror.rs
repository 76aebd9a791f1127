//! The queue, as one listing and then the events since. The desk keeps no copy: the notices are the mirror.

use futures_util::StreamExt;
use tokio::time::sleep;

use super::disk::{self, aside};
use super::link::{Backoff, patiently};
use super::{Desk, Notice, Result};
use crate::packet::Event;

/// The first page is a screenful or two, so that it is painted at once.
const FIRST_PAGE: usize = 200;
const LATER_PAGES: usize = 5_000;

impl Desk {
    pub fn watch_queue(&self) {
        self.0
            .watching
            .call_once(|| self.spawn(self.clone().keep_mirroring()));
    }

    async fn keep_mirroring(self) {
        if !self.is_online() {
            let desk = self.clone();
            let tasks = aside(move || desk.0.packets.stored_tasks()).await;
            self.notify(Notice::Queue {
                tasks,
                first: true,
                last: true,
            });
        }
        let (mut position, mut backoff) = (None, Backoff::default());
        loop {
            self.until_online(true).await;
            let before = position.clone();
            let ended = tokio::select! {
                ended = self.follow(&mut position) => self.observe(ended),
                // After a laptop's sleep the stream can look open and be dead.
                () = self.until_online(false) => Ok(()),
            };
            if position != before {
                backoff = Backoff::default();
            }
            if ended.is_err_and(|why| why.problem().is_some()) {
                position = None;
            }
            sleep(backoff.pause()).await;
        }
    }

    /// The stream opens before the listing is read, so nothing falls between them.
    async fn follow(&self, position: &mut Option<String>) -> Result<()> {
        let mut events = self.client().events(position.as_deref()).await?;
        if position.is_none() {
            let Some(start) =
                patiently(self.client(), async { events.next().await.transpose() }).await?
            else {
                return Ok(());
            };
            self.list().await?;
            *position = start.id;
        }
        while let Some(message) = events.next().await.transpose()? {
            if let Some(event) = message.event {
                self.pass_on(event);
            }
            *position = message.id.or(position.take());
        }
        Ok(())
    }

    async fn list(&self) -> Result<()> {
        let mut closed = self.0.packets.stored();
        let mut after: Option<String> = None;
        loop {
            let first = after.is_none();
            let page = self
                .client()
                .tasks(
                    after.as_deref(),
                    if first { FIRST_PAGE } else { LATER_PAGES },
                )
                .await?;
            if !closed.is_empty() {
                for path in page
                    .tasks
                    .iter()
                    .filter_map(|task| self.0.packets.path(&task.id))
                {
                    closed.remove(&path);
                }
            }
            after = page.next;
            self.notify(Notice::Queue {
                tasks: page.tasks,
                first,
                last: after.is_none(),
            });
            if after.is_none() {
                closed.iter().for_each(|path| drop(disk::remove(path)));
                return Ok(());
            }
        }
    }

    fn pass_on(&self, event: Event) {
        let Some(task) = event.task else { return };
        match event.name.as_str() {
            "task.closed" => {
                self.0.packets.forget(&task.id);
                self.notify(Notice::Closed(task.id.into()));
            }
            "task.opened" | "task.claimed" | "task.released" => {
                if !task.blind {
                    self.0.packets.forget_if_blind(&task.id);
                }
                self.notify(Notice::Task(task));
            }
            _ => {}
        }
    }
}
