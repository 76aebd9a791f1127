//! When each thread is reconciled: at once after a verdict, and whenever LangGraph lists it as
//! changed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use serde::Deserialize;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::api::Listing;
use super::bridge::{Bridge, Report};
use super::reconcile::{Progress, ThreadMemory, reconcile};
use super::watched::{RARELY, WatchedThread};
use crate::client::{self, Client, JobQuery, JobsPage, Streamed, is_settled};
use crate::packet::{JobId, JobState};

/// How many threads are reconciled at once. Those with a verdict have as many places again, so that
/// none waits behind a backlog.
const AT_ONCE: usize = 8;
/// How long a bridge that is stopping has for the last verdicts.
const GRACE: Duration = Duration::from_secs(15);
const JOBS_A_PAGE: usize = 500;

/// How a bridge stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    PostedAll,
    /// A verdict may not have reached LangGraph. The next bridge takes it up.
    VerdictMayBeLeft,
}

/// Which threads are reconciled.
#[derive(Clone, Copy)]
enum Scope {
    All,
    UrgentOnly,
}

/// What the task that reconciled a thread gives back.
struct Look {
    thread: String,
    memory: ThreadMemory,
    outcome: Result<Progress>,
}

type Events = BoxStream<'static, client::Result<Streamed>>;

struct Scheduler {
    bridge: Arc<Bridge>,
    /// By thread id.
    threads: HashMap<String, WatchedThread>,
    looks: JoinSet<Look>,
    /// It holds at most one request for LangGraph's list of threads.
    listing: JoinSet<Result<Listing>>,
    next_listing: Instant,
    /// There are none until the service is reached, or after its stream has ended.
    events: Option<Events>,
    /// Each is reported once for as long as it lasts.
    troubles: HashSet<String>,
}

pub async fn run(bridge: Arc<Bridge>, stopping: CancellationToken) -> Result<Ending> {
    match stopping.run_until_cancelled(wait_for_turn(&bridge)).await {
        Some(turn) => turn?,
        None => return Ok(Ending::PostedAll),
    }
    let mut scheduler = Scheduler {
        bridge,
        threads: HashMap::new(),
        looks: JoinSet::new(),
        listing: JoinSet::new(),
        next_listing: Instant::now(),
        events: None,
        troubles: HashSet::new(),
    };
    while !stopping.is_cancelled() {
        let step = scheduler.step(Scope::All);
        stopping.run_until_cancelled(step).await;
    }
    let ending = timeout(GRACE, scheduler.post_last_verdicts()).await;
    Ok(ending.unwrap_or(Ending::VerdictMayBeLeft))
}

/// Two bridges at once could both find a verdict unposted, and both post it.
async fn wait_for_turn(bridge: &Bridge) -> Result<()> {
    if bridge.posted.try_lock()? {
        return Ok(());
    }
    bridge.report(Report::Did(
        "another bridge on this machine has these threads; standing by".into(),
    ));
    while !bridge.posted.try_lock()? {
        sleep(bridge.options.every).await;
    }
    Ok(())
}

impl Scheduler {
    /// Starts on the threads that are due, and then waits for one thing to happen.
    async fn step(&mut self, scope: Scope) {
        let now = Instant::now();
        while let Some(thread) = self.next_thread(scope, now) {
            self.begin_look(thread, now);
        }
        // A thread that is due already waits for a place, and not for a time.
        let due_times = self.threads.values().map(|watched| watched.due);
        let wake = due_times.filter(|&due| due > now).min();
        tokio::select! {
            message = next_message(&mut self.events) => self.hear(message),
            Some(look) = self.looks.join_next() => {
                self.end_look(look.expect("reconciling does not panic"));
            }
            Some(listing) = self.listing.join_next() => {
                self.end_listing(listing.expect("listing does not panic"));
            }
            () = sleep_until(self.next_listing), if self.listing.is_empty() => {
                self.begin_listing().await;
            }
            () = sleep_until(wake.unwrap_or(now + RARELY)) => {}
        }
    }

    /// Posts the verdicts that have been given, whose events may still be on their way.
    async fn post_last_verdicts(&mut self) -> Ending {
        if self.catch_up_with_jobs().await.is_err() {
            return Ending::VerdictMayBeLeft;
        }
        while self.urgent_threads().next().is_some() || !self.looks.is_empty() {
            self.step(Scope::UrgentOnly).await;
            if self.urgent_threads().any(|watched| watched.failures > 0) {
                return Ending::VerdictMayBeLeft;
            }
        }
        Ending::PostedAll
    }

    fn urgent_threads(&self) -> impl Iterator<Item = &WatchedThread> {
        self.threads.values().filter(|watched| watched.is_urgent)
    }

    /// The first of the threads that are due and have a place.
    fn next_thread(&self, scope: Scope, now: Instant) -> Option<String> {
        let running = self.looks.len();
        let has_place = |watched: &WatchedThread| match scope {
            _ if watched.is_urgent => running < 2 * AT_ONCE,
            Scope::All => running < AT_ONCE,
            Scope::UrgentOnly => false,
        };
        let (_, thread) = self
            .threads
            .iter()
            .filter(|(_, watched)| has_place(watched))
            .filter_map(|(thread, watched)| Some((watched.rank(now)?, thread)))
            .min()?;
        Some(thread.clone())
    }

    fn begin_look(&mut self, thread: String, now: Instant) {
        let bridge = self.bridge.clone();
        let watched = self.watch(&thread, now);
        let has_failed = watched.has_failed();
        let mut memory = watched.begin_look(now);
        self.looks.spawn(async move {
            let outcome = reconcile(&bridge, &thread, has_failed, &mut memory).await;
            Look {
                thread,
                memory,
                outcome,
            }
        });
    }

    fn end_look(&mut self, look: Look) {
        let now = Instant::now();
        let every = self.bridge.options.every;
        let progress = look.outcome.as_ref().ok().copied();
        let watched = self.watch(&look.thread, now);
        watched.end_look(look.memory, progress, every, now);
        if matches!(progress, Some(Progress::Settled)) && watched.is_finished(now) {
            self.threads.remove(&look.thread);
        }
        if let Err(why) = look.outcome {
            self.report_trouble(&why);
        }
    }

    /// `None` is the end of the stream.
    fn hear(&mut self, message: Option<Streamed>) {
        let Some(message) = message else {
            self.events = None;
            return;
        };
        if let Some(event) = message.event
            && event.state.is_some_and(is_settled)
        {
            let now = Instant::now();
            for watched in self.threads.values_mut() {
                watched.job_settled(&event.job, now);
            }
        }
    }

    async fn begin_listing(&mut self) {
        if let Err(why) = self.ensure_listening().await {
            self.end_listing(Err(why));
            return;
        }
        let bridge = self.bridge.clone();
        self.listing
            .spawn(async move { bridge.langgraph.list().await });
    }

    fn end_listing(&mut self, listing: Result<Listing>) {
        let now = Instant::now();
        self.next_listing = now + self.bridge.options.every;
        let mut listing = match listing {
            Ok(listing) => listing,
            Err(why) => return self.report_trouble(&why),
        };
        for thread in listing.keys() {
            self.watch(thread, now);
        }
        for (thread, watched) in &mut self.threads {
            watched.set_listed(listing.remove(thread), now);
        }
        if self.threads.values().all(|watched| watched.failures == 0) {
            self.troubles.clear();
        }
    }

    async fn ensure_listening(&mut self) -> Result<()> {
        if self.events.is_none() {
            // The stream opens before the jobs are read, so that no verdict falls between the two.
            let events = self.bridge.client.events(None).await?;
            self.catch_up_with_jobs().await?;
            self.events = Some(events);
        }
        Ok(())
    }

    /// Takes up the jobs that earlier bridges left open, and hurries the threads whose jobs were
    /// decided while nobody listened.
    async fn catch_up_with_jobs(&mut self) -> Result<()> {
        let bridge = self.bridge.clone();
        let now = Instant::now();
        let mut undecided = HashSet::new();
        for state in [JobState::Working, JobState::Waiting, JobState::Returned] {
            for job in jobs_in_state(&bridge.client, state).await? {
                let Some(key) = job.key else { continue };
                let Some(thread) = bridge.keys.thread_of(&key) else {
                    continue;
                };
                if !is_settled(state) {
                    undecided.insert(job.id.clone());
                }
                if let Some(memory) = self.watch(thread, now).memory() {
                    memory.jobs.entry(key).or_insert(job.id);
                }
            }
        }
        for watched in self.threads.values_mut() {
            let may_have_verdict = match watched.memory() {
                Some(memory) => memory.jobs.values().any(|job| !undecided.contains(job)),
                None => true,
            };
            if may_have_verdict {
                watched.hurry(Instant::now());
            }
        }
        Ok(())
    }

    /// A thread that is new is due `now`.
    fn watch(&mut self, thread: &str, now: Instant) -> &mut WatchedThread {
        self.threads
            .entry(thread.into())
            .or_insert_with(|| WatchedThread::new(now))
    }

    fn report_trouble(&mut self, why: &anyhow::Error) {
        let line = format!("{why:#}");
        let is_new = self.troubles.insert(line.clone());
        if is_new {
            self.bridge.report(Report::Trouble(line));
        }
    }
}

/// Gives `None` if the stream has ended or failed. With no stream, it is never ready.
async fn next_message(events: &mut Option<Events>) -> Option<Streamed> {
    match events {
        Some(events) => events.next().await?.ok(),
        None => std::future::pending().await,
    }
}

/// A job, without its reviews.
#[derive(Deserialize)]
struct KeyedJob {
    id: JobId,
    key: Option<String>,
}

async fn jobs_in_state(client: &Client, state: JobState) -> Result<Vec<KeyedJob>> {
    let mut query = JobQuery {
        state: Some(state),
        limit: Some(JOBS_A_PAGE),
        ..JobQuery::default()
    };
    let mut jobs = Vec::new();
    loop {
        let page: JobsPage<KeyedJob> = client.jobs_as(&query).await?;
        jobs.extend(page.jobs);
        query.after = page.next;
        if query.after.is_none() {
            return Ok(jobs);
        }
    }
}
