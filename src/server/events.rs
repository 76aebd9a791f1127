//! Waiting for the store to change, and streaming its events.
//!
//! An event is stored with the change that it tells of, and is numbered in the order of commits. A stream only reads
//! that log, so it can resume at any event, and at any server on the store. Its position is always an event's number, so
//! one that the log lacks shows that the store has been restored from a backup.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::watch;
use tokio::time::sleep;

use super::app::App;
use super::failure::Result;
use super::listeners::Ticket;
use super::people;
use super::records::access::TokenHash;
use super::records::event::ShownEvent;
use crate::packet::{Event, JobId, Me};

const EVENTS_PER_READ: usize = 256;
/// On a busy store a listener looks no more often than this, and takes more events each time.
const PAUSE_WHEN_BUSY: Duration = Duration::from_millis(10);
const SHORTEST_POLL_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_POLL_PAUSE: Duration = Duration::from_millis(400);

/// Polls for other processes' commits until the service stops. It polls less often while there are none.
pub async fn follow_other_processes(app: Arc<App>) {
    let following = async {
        let mut pause = SHORTEST_POLL_PAUSE;
        loop {
            if app.is_unattended() {
                app.listeners.next_arrival().await;
            }
            pause = match app.store.poll().await {
                Ok(true) => SHORTEST_POLL_PAUSE,
                Ok(false) | Err(_) => LONGEST_POLL_PAUSE.min(pause * 2),
            };
            sleep(pause).await;
        }
    };
    app.stopping.run_until_cancelled(following).await;
}

/// How a wait ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Woken {
    Changed,
    Stopping,
}

/// A caller who waits for commits, for as long as their token holds.
pub struct Watcher {
    pub app: Arc<App>,
    pub me: Me,
    token: TokenHash,
    commits: watch::Receiver<i64>,
    /// Taken at the first wait, so that a request which is answered at once wakes nothing.
    listening: Option<Ticket>,
}

impl Watcher {
    pub fn new(app: Arc<App>, me: Me, token: TokenHash) -> Self {
        Self {
            commits: app.store.watch_commits(),
            app,
            me,
            token,
            listening: None,
        }
    }

    /// Waits until the job is no longer at `version`.
    pub async fn job_change(&mut self, job: &JobId, version: i64) -> Result<Woken> {
        while self.next_commit().await == Woken::Changed {
            let latest = self.app.store.job_version(job).await?;
            self.check_token().await?;
            if latest != version {
                return Ok(Woken::Changed);
            }
        }
        Ok(Woken::Stopping)
    }

    /// Waits for a commit since the last call, or since `new`.
    async fn next_commit(&mut self) -> Woken {
        if self.listening.is_none() {
            self.listening = Some(self.app.listeners.join());
            // Now that someone waits, an embedded service takes up the steps that other processes have left.
            self.app.runner_bell.ring();
        }
        let waiting = async {
            if self.commits.has_changed().unwrap_or(false) {
                sleep(PAUSE_WHEN_BUSY).await;
            }
            self.commits.changed().await
        };
        match self.app.stopping.run_until_cancelled(waiting).await {
            Some(Ok(())) => Woken::Changed,
            Some(Err(_)) | None => Woken::Stopping,
        }
    }

    async fn check_token(&self) -> Result<()> {
        people::identify(&self.app, &self.token).await?;
        Ok(())
    }
}

/// An event that is ready to send.
pub struct SentEvent {
    pub number: i64,
    pub name: String,
    /// An [`Event`], as JSON.
    pub data: String,
}

/// The events that one caller may read, in order.
pub struct EventStream {
    watcher: Watcher,
    /// The number of the last event that was read, whether or not it was for this caller.
    pub position: i64,
    /// Events that were read and not sent yet, each after its number.
    unsent: VecDeque<(i64, ShownEvent)>,
    /// Whether the last read reached the end of the log.
    caught_up: bool,
    _ticket: Ticket,
}

impl EventStream {
    /// It starts after the event numbered `after`, or with none from now.
    pub async fn open(watcher: Watcher, after: Option<i64>) -> Result<Self> {
        let app = &watcher.app;
        let ticket = app.listeners.admit_stream(&watcher.me.name)?;
        let position = match after {
            Some(after) => after,
            None => app.store.latest_event().await?,
        };
        Ok(Self {
            watcher,
            position,
            unsent: VecDeque::new(),
            caught_up: false,
            _ticket: ticket,
        })
    }

    /// Waits for the next event. Gives nothing once the service is stopping.
    pub async fn next(&mut self) -> Result<Option<SentEvent>> {
        loop {
            if let Some((number, event)) = self.unsent.pop_front() {
                return self.render(number, event).await.map(Some);
            }
            if self.watcher.app.stopping.is_cancelled() {
                return Ok(None);
            }
            if self.caught_up {
                match self.watcher.next_commit().await {
                    Woken::Changed => {}
                    Woken::Stopping => return Ok(None),
                }
            }
            self.read_more().await?;
        }
    }

    async fn read_more(&mut self) -> Result<()> {
        let store = &self.watcher.app.store;
        let events = store.events_after(self.position, EVENTS_PER_READ).await?;
        // The token is checked after the read, so that nothing from after a revocation is sent.
        self.watcher.check_token().await?;
        let Some(events) = events else {
            return self.reset().await;
        };
        self.caught_up = events.len() < EVENTS_PER_READ;
        for logged in events {
            self.position = logged.number;
            if let Some(shown) = logged.event.shown_to(&self.watcher.me) {
                self.unsent.push_back((logged.number, shown));
            }
        }
        Ok(())
    }

    /// Goes back to the last event that the caller's log shares with this one, and tells the caller so.
    async fn reset(&mut self) -> Result<()> {
        let store = &self.watcher.app.store;
        // Servers are stopped for a restore. So all that came after this one started is new to the caller, even if a
        // wrong clock gave the lost events higher numbers.
        let shared_up_to = self.position.min(store.opened_at);
        self.position = store.latest_event_up_to(shared_up_to).await?;
        self.caught_up = false;
        let event = Event {
            name: Event::RESET.into(),
            ..Event::default()
        };
        let shown = ShownEvent {
            event,
            review: None,
        };
        self.unsent.push_back((self.position, shown));
        Ok(())
    }

    async fn render(&self, number: i64, shown: ShownEvent) -> Result<SentEvent> {
        /// The review is sent as the very bytes that were kept.
        #[derive(Serialize)]
        struct WithReview<'a> {
            #[serde(flatten)]
            event: &'a Event,
            #[serde(skip_serializing_if = "Option::is_none")]
            review: Option<&'a RawValue>,
        }

        let review = match &shown.review {
            Some(hash) => Some(self.watcher.app.store.load_blob(hash).await?),
            None => None,
        };
        let data = serde_json::to_string(&WithReview {
            event: &shown.event,
            review: review.as_deref().map(serde_json::from_slice).transpose()?,
        })?;
        Ok(SentEvent {
            number,
            name: shown.event.name,
            data,
        })
    }
}
