//! The log of what happened, and following it. An event is stored with the change that it tells of, numbered in the
//! order of commits, and with who could read it then; a stream is a reader of that log, so it resumes anywhere.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{Notify, watch};

use super::access::Parties;
use super::blind::Veil;
use super::job::Body;
use super::queue::Row;
use super::store::{Blobs, Tx, Value};
use super::{App, Result, people};
use crate::packet::{Event, JobState, Me, Problem, ProblemCode};

const STREAMS: usize = 1_000;
const STREAMS_A_PERSON: usize = 64;
const READ_AT_ONCE: usize = 256;
/// On a busy store a listener looks no more often than this, and takes more each time.
const PACE: Duration = Duration::from_millis(10);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Logged {
    Task {
        name: String,
        row: Box<Row>,
        only: Option<String>,
    },
    /// With a review's hash it is `review.done`.
    Job {
        job: String,
        state: JobState,
        review: Option<String>,
        parties: Parties,
        veil: Veil,
    },
}

impl Logged {
    pub fn task(name: &str, row: Row) -> Self {
        Self::Task {
            name: name.into(),
            row: Box::new(row),
            only: None,
        }
    }

    /// With no `review`, the job's new state.
    pub fn job(job: &Body, review: Option<String>) -> Self {
        Self::Job {
            job: job.id.clone(),
            state: job.state.job_state,
            review,
            parties: job.parties.clone(),
            veil: job.veil.clone(),
        }
    }

    pub fn record(&self, tx: &mut Tx) -> Result<()> {
        let row = vec![
            Value::Number(tx.tick()),
            Value::Text(serde_json::to_string(self)?),
        ];
        tx.append("INSERT INTO events (number, body) VALUES {}", row);
        Ok(())
    }

    /// The event, and the hash of its review, if `me` may read it.
    fn shown_to(self, me: &Me) -> Option<(Event, Option<String>)> {
        match self {
            Self::Task { name, row, only }
                if row.lane.is_listed_for(me) && only.iter().all(|only| *only == me.name) =>
            {
                Some((
                    Event {
                        name,
                        job: row.task.job.clone(),
                        task: Some(row.shown_to(me)),
                        ..Event::default()
                    },
                    None,
                ))
            }
            Self::Job {
                job,
                state,
                review,
                parties,
                veil,
            } if parties.may_read(me) && !veil.hides_from(me) => {
                let name = if review.is_some() {
                    "review.done".into()
                } else {
                    format!("job.{}", state.name())
                };
                Some((
                    Event {
                        name,
                        job: job.into(),
                        state: Some(state),
                        ..Event::default()
                    },
                    review,
                ))
            }
            _ => None,
        }
    }
}

/// Those who wait for the store to change.
#[derive(Default)]
pub struct Listeners {
    /// Each holds a clone.
    present: Arc<()>,
    arrived: Notify,
    /// Open streams, by person.
    streams: Mutex<HashMap<String, Arc<()>>>,
}

impl Listeners {
    pub fn any(&self) -> bool {
        Arc::strong_count(&self.present) > 1
    }
}

/// A commit by this process moves the clock at once. Those of others are polled for, only while something waits.
pub async fn follow_other_processes(app: Arc<App>) {
    const PAUSES: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(400)];
    let following = async {
        let mut pause = PAUSES[0];
        loop {
            if app.embedded.is_some() && !app.listeners.any() {
                app.listeners.arrived.notified().await;
            }
            pause = if matches!(app.store.poll().await, Ok(true)) {
                PAUSES[0]
            } else {
                PAUSES[1].min(pause * 2)
            };
            tokio::time::sleep(pause).await;
        }
    };
    app.stopping.run_until_cancelled(following).await;
}

/// A caller who waits for commits, for as long as their token holds.
pub struct Watch {
    pub app: Arc<App>,
    pub me: Me,
    token_hash: String,
    clock: watch::Receiver<i64>,
    listening: Option<Arc<()>>,
}

impl Watch {
    pub fn new(app: Arc<App>, me: Me, token_hash: String) -> Self {
        Self {
            clock: app.store.clock.subscribe(),
            app,
            me,
            token_hash,
            listening: None,
        }
    }

    /// Waits for a commit since the last call, or since `new`. False if the service is stopping.
    async fn commit(&mut self) -> bool {
        if self.listening.is_none() {
            self.listening = Some(self.app.listeners.present.clone());
            self.app.listeners.arrived.notify_one();
            self.app.runner.bell.ring();
        }
        let waiting = async {
            if self.clock.has_changed().unwrap_or(false) {
                tokio::time::sleep(PACE).await;
            }
            self.clock.changed().await
        };
        matches!(
            self.app.stopping.run_until_cancelled(waiting).await,
            Some(Ok(()))
        )
    }

    async fn check_token(&self) -> Result<()> {
        people::identify(&self.app, &self.token_hash)
            .await
            .map(drop)
    }

    /// False if the service is stopping.
    pub async fn job_changed(&mut self, job: &str, version: i64) -> Result<bool> {
        while self.commit().await {
            let now =
                sqlx::query_scalar::<_, i64>("SELECT version FROM jobs WHERE id = $1").bind(job);
            let changed = now.fetch_one(&self.app.store.pool).await? != version;
            self.check_token().await?;
            if changed {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub struct Sent {
    pub id: i64,
    pub name: String,
    pub data: String,
}

pub struct Stream {
    watch: Watch,
    /// The last event that was read, whether or not it was for this caller.
    pub position: i64,
    unsent: VecDeque<(i64, Event, Option<String>)>,
    caught_up: bool,
    _counted: Arc<()>,
}

impl Stream {
    /// With no `after`, from now.
    pub async fn open(watch: Watch, after: Option<i64>) -> Result<Self> {
        let counted = {
            let mut streams = watch
                .app
                .listeners
                .streams
                .lock()
                .expect("nothing panics with this lock");
            streams.retain(|_, count| Arc::strong_count(count) > 1);
            let open: usize = streams
                .values()
                .map(|count| Arc::strong_count(count) - 1)
                .sum();
            let mine = streams.entry(watch.me.name.clone()).or_default();
            if open >= STREAMS || Arc::strong_count(mine) > STREAMS_A_PERSON {
                let detail = format!(
                    "at most {STREAMS_A_PERSON} streams a person, and {STREAMS} in all, may be open; close one"
                );
                return Err(Problem::new(ProblemCode::TooManyStreams, detail).into());
            }
            mine.clone()
        };
        watch.app.store.poll().await?;
        // An id from the future is another store's, and would hold back every event.
        let latest = *watch.app.store.clock.borrow();
        let position = after.map_or(latest, |after| after.min(latest));
        Ok(Self {
            watch,
            position,
            unsent: VecDeque::new(),
            caught_up: false,
            _counted: counted,
        })
    }

    /// None once the service is stopping.
    pub async fn next(&mut self) -> Result<Option<Sent>> {
        loop {
            if let Some((id, event, review)) = self.unsent.pop_front() {
                return self.send(id, event, review).await.map(Some);
            }
            if self.watch.app.stopping.is_cancelled()
                || (self.caught_up && !self.watch.commit().await)
            {
                return Ok(None);
            }
            let rows = sqlx::query_as::<_, (i64, String)>(
                "SELECT number, body FROM events WHERE number > $1 ORDER BY number LIMIT $2",
            );
            let rows = rows
                .bind(self.position)
                .bind(READ_AT_ONCE as i64)
                .fetch_all(&self.watch.app.store.pool)
                .await?;
            // After the read, so that nothing from after a revocation is sent.
            self.watch.check_token().await?;
            self.caught_up = rows.len() < READ_AT_ONCE;
            for (number, body) in rows {
                let shown = serde_json::from_str::<Logged>(&body)?.shown_to(&self.watch.me);
                self.unsent
                    .extend(shown.map(|(event, review)| (number, event, review)));
                self.position = number;
            }
        }
    }

    async fn send(&self, id: i64, event: Event, review: Option<String>) -> Result<Sent> {
        #[derive(Serialize)]
        struct Data<'a> {
            #[serde(flatten)]
            event: &'a Event,
            #[serde(skip_serializing_if = "Option::is_none")]
            review: Option<&'a RawValue>,
        }
        let mut blobs = Blobs::default();
        blobs
            .load(
                &self.watch.app.store,
                review.as_deref().into_iter().collect(),
            )
            .await?;
        let review = review.map(|hash| blobs.json(&hash)).transpose()?;
        Ok(Sent {
            id,
            data: serde_json::to_string(&Data {
                event: &event,
                review,
            })?,
            name: event.name,
        })
    }
}
