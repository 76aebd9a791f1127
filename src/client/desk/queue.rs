//! Following the queue: one listing, and then the events since. The desk keeps no copy of the
//! queue, so whoever reads the notices builds one from them.

use std::sync::Arc;

use futures_util::StreamExt;
use tokio::time::sleep;

use super::cache::PacketCache;
use super::leases::Leases;
use super::link::Link;
use super::notice::{Notice, Notifier};
use super::patience::{Backoff, within_patience};
use super::threads::on_disk_thread;
use crate::client::disk;
use crate::client::error::{Error, Result};
use crate::packet::Event;

/// The first page is a screenful or two of tasks, so that it is painted at once.
const FIRST_PAGE: usize = 200;
const LATER_PAGES: usize = 5_000;

pub struct QueueWatcher {
    pub link: Arc<Link>,
    pub leases: Arc<Leases>,
    pub cache: Arc<PacketCache>,
    pub notifier: Notifier,
}

impl QueueWatcher {
    pub async fn keep_watching(self) {
        if !self.link.is_online() {
            self.list_from_disk().await;
        }
        // Where the event stream resumes. With none, the queue must be listed first.
        let mut position = None;
        let mut backoff = Backoff::default();
        loop {
            self.link.until_online().await;
            let position_before = position.clone();
            let ended = tokio::select! {
                ended = self.follow_events(&mut position) => self.link.observe(ended),
                // After a laptop's sleep the stream can look open and be dead.
                () = self.link.until_offline() => Ok(()),
            };
            if position != position_before {
                backoff = Backoff::default();
            }
            if let Err(Error::Refused(_)) = ended {
                position = None;
            }
            sleep(backoff.next_pause()).await;
        }
    }

    async fn list_from_disk(&self) {
        let cache = self.cache.clone();
        self.notifier.send(Notice::Queue {
            tasks: on_disk_thread(move || cache.tasks_on_disk()).await,
            first: true,
            last: true,
        });
    }

    /// The stream opens before the listing is read, so nothing falls between them.
    async fn follow_events(&self, position: &mut Option<String>) -> Result<()> {
        let client = &self.link.client;
        let mut events = client.events(position.as_deref()).await?;
        if position.is_none() {
            let first_message = async { events.next().await.transpose() };
            let Some(start) = within_patience(client, first_message).await? else {
                return Ok(());
            };
            self.list_from_service().await?;
            *position = start.id;
        }
        while let Some(message) = events.next().await.transpose()? {
            if let Some(event) = message.event {
                if event.name == Event::RESET {
                    *position = None;
                    self.forget_the_old_store().await;
                    return Ok(());
                }
                self.pass_on(event);
            }
            if message.id.is_some() {
                *position = message.id;
            }
        }
        Ok(())
    }

    async fn forget_the_old_store(&self) {
        let cache = self.cache.clone();
        on_disk_thread(move || cache.forget_all()).await;
        self.notifier.send(Notice::Restored);
        self.leases.renew_now();
    }

    /// Also removes the stored packets of tasks that closed while nobody was watching.
    async fn list_from_service(&self) -> Result<()> {
        let mut unlisted_files = self.cache.files();
        let mut after: Option<String> = None;
        loop {
            let first = after.is_none();
            let limit = if first { FIRST_PAGE } else { LATER_PAGES };
            let page = self.link.client.tasks(after.as_deref(), limit).await?;
            for task in &page.tasks {
                if !unlisted_files.is_empty()
                    && let Some(path) = self.cache.path(&task.id)
                {
                    unlisted_files.remove(&path);
                }
            }
            after = page.next;
            let last = after.is_none();
            self.notifier.send(Notice::Queue {
                tasks: page.tasks,
                first,
                last,
            });
            if last {
                break;
            }
        }
        for path in &unlisted_files {
            disk::remove(path).ok();
        }
        Ok(())
    }

    fn pass_on(&self, event: Event) {
        let Some(task) = event.task else { return };
        match event.name.as_str() {
            "task.closed" => {
                self.cache.forget(&task.id);
                self.notifier.send(Notice::Closed(task.id));
            }
            "task.opened" | "task.claimed" | "task.released" => {
                if !task.blind {
                    self.cache.forget_if_blind(&task.id);
                }
                self.notifier.send(Notice::Task(task));
            }
            // The other events, and those of a newer service, do not change the queue.
            _ => {}
        }
    }
}
