//! When each thread is attended to: at once after a verdict, and whenever LangGraph lists it as changed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use serde::Deserialize;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::api::{Listed, Listing};
use super::attend::{Attended, Memory};
use super::{Bridge, Report};
use crate::client::{self, JobQuery, Streamed};
use crate::packet::JobState;

/// Threads attended to at once. Verdicts have as many places again, so that none waits behind a backlog.
const AT_ONCE: usize = 8;
const SOON: Duration = Duration::from_millis(250);
/// Between looks at a thread that shows no change.
const RARELY: Duration = Duration::from_secs(600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// For the last verdicts, on stopping.
const GRACE: Duration = Duration::from_secs(15);

struct Watched {
    /// None while the thread is being attended to.
    memory: Option<Memory>,
    /// The jobs that settled meanwhile, any of which may turn out to be this thread's.
    heard: Vec<String>,
    listed: Option<Listed>,
    next: Instant,
    failures: u32,
    /// It may have a verdict that is not posted yet.
    urgent: bool,
}

struct Rounds {
    bridge: Arc<Bridge>,
    threads: HashMap<String, Watched>,
    attending: JoinSet<(String, Memory, Result<Attended>)>,
    /// At most one.
    listing: JoinSet<Result<Listing>>,
    next_listing: Instant,
    /// None until the service is reached, and once that stream ends.
    events: Option<BoxStream<'static, client::Result<Streamed>>>,
    /// Each is reported once for as long as it lasts.
    troubles: HashSet<String>,
}

/// A page of jobs, without their reviews.
#[derive(Deserialize)]
struct Page {
    jobs: Vec<Keyed>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Keyed {
    id: String,
    key: Option<String>,
}

/// True if it has left no verdict unposted.
pub(super) async fn run(bridge: Arc<Bridge>, stopping: CancellationToken) -> Result<bool> {
    let Some(turn) = stopping.run_until_cancelled(take_turn(&bridge)).await else {
        return Ok(true);
    };
    turn?;
    let mut rounds = Rounds {
        bridge,
        threads: HashMap::new(),
        attending: JoinSet::new(),
        listing: JoinSet::new(),
        next_listing: Instant::now(),
        events: None,
        troubles: HashSet::new(),
    };
    while stopping
        .run_until_cancelled(rounds.step(|_| true))
        .await
        .is_some()
    {}
    Ok(matches!(
        tokio::time::timeout(GRACE, rounds.finish()).await,
        Ok(Ok(()))
    ))
}

/// Two bridges could both find a verdict unposted, and both post it.
async fn take_turn(bridge: &Bridge) -> Result<()> {
    if !bridge.posted.take()? {
        (bridge.report)(Report::Did(
            "another bridge on this machine has these threads; standing by".into(),
        ));
        while !bridge.posted.take()? {
            sleep(bridge.options.every).await;
        }
    }
    Ok(())
}

impl Rounds {
    /// Starts on the threads that are `wanted` and due, then waits for one thing to happen.
    async fn step(&mut self, wanted: fn(&Watched) -> bool) {
        let now = Instant::now();
        while self.attend_next(now, wanted) {}
        // Those that are due already wait for a place.
        let wake = self
            .threads
            .values()
            .map(|watched| watched.next)
            .filter(|&next| next > now)
            .min();
        let event = async { Some(self.events.as_mut()?.next().await.and_then(Result::ok)) };
        tokio::select! {
            Some(event) = event => self.hear(event),
            Some(ended) = self.attending.join_next() => {
                let (thread, memory, outcome) = ended.expect("attending does not panic");
                self.attended(&thread, memory, outcome);
            }
            Some(listed) = self.listing.join_next() => {
                self.next_listing = Instant::now() + self.bridge.options.every;
                match listed.expect("listing does not panic") {
                    Ok(listing) => self.listed(listing),
                    Err(why) => self.trouble(&why),
                }
            }
            () = sleep_until(self.next_listing), if self.listing.is_empty() => self.list().await,
            () = sleep_until(wake.unwrap_or(now + RARELY)) => {}
        }
    }

    /// Posts the verdicts that have been given, whose events may still be on their way.
    async fn finish(&mut self) -> Result<()> {
        self.find_jobs().await?;
        while self.threads.values().any(|watched| watched.urgent) || !self.attending.is_empty() {
            self.step(|watched| watched.urgent).await;
            ensure!(
                self.threads
                    .values()
                    .all(|watched| !watched.urgent || watched.failures == 0)
            );
        }
        Ok(())
    }

    /// Verdicts come first, then pauses that have no job yet. False if nothing can start.
    fn attend_next(&mut self, now: Instant, wanted: fn(&Watched) -> bool) -> bool {
        let has_place = |watched: &Watched| {
            self.attending.len() < if watched.urgent { 2 * AT_ONCE } else { AT_ONCE }
        };
        let due = self
            .threads
            .iter_mut()
            .filter(|(_, each)| each.next <= now && wanted(each) && has_place(each));
        let rank = |each: &Watched| {
            Some((
                !each.urgent,
                !each.memory.as_ref()?.jobs.is_empty(),
                each.next,
            ))
        };
        let first = due
            .filter_map(|(thread, each)| Some(((rank(each)?, thread), each)))
            .min_by_key(|&(rank, _)| rank);
        let Some(((_, thread), watched)) = first else {
            return false;
        };
        let (bridge, thread, mut memory) = (
            self.bridge.clone(),
            thread.clone(),
            watched.memory.take().unwrap_or_default(),
        );
        let has_failed = watched.listed.as_ref().is_some_and(Listed::has_failed);
        watched.next = now + RARELY;
        self.attending.spawn(async move {
            let outcome = bridge.attend(&thread, has_failed, &mut memory).await;
            (thread, memory, outcome)
        });
        true
    }

    fn attended(&mut self, thread: &str, memory: Memory, outcome: Result<Attended>) {
        let watched = self
            .threads
            .get_mut(thread)
            .expect("only this function forgets a thread");
        let (now, has_jobs) = (Instant::now(), !memory.jobs.is_empty());
        let was_woken = watched.next <= now;
        watched.failures = if outcome.is_ok() {
            0
        } else {
            watched.failures + 1
        };
        let (pause, urgent) = match outcome {
            Ok(Attended::Settled) => (RARELY, false),
            Ok(Attended::Busy { holds_verdict }) => (self.bridge.options.every, holds_verdict),
            Ok(Attended::Unfinished) => (SOON, true),
            Err(_) => (
                (SOON * (1 << watched.failures.min(10))).min(LONGEST_BACKOFF),
                watched.urgent,
            ),
        };
        watched.urgent = urgent || (watched.urgent && was_woken);
        (watched.next, watched.memory) = (watched.next.min(now + pause), Some(memory));
        std::mem::take(&mut watched.heard)
            .iter()
            .for_each(|job| watched.hear_settled(job));
        match outcome {
            Ok(Attended::Settled) if watched.listed.is_none() && !has_jobs && !was_woken => {
                _ = self.threads.remove(thread)
            }
            Ok(_) => {}
            Err(why) => self.trouble(&why),
        }
    }

    /// None is the end of the stream.
    fn hear(&mut self, streamed: Option<Streamed>) {
        let Some(Streamed { event, .. }) = streamed else {
            return self.events = None;
        };
        let is_settled = |state| {
            matches!(
                state,
                JobState::Done | JobState::Stopped | JobState::Returned
            )
        };
        if let Some(event) = event.filter(|event| event.state.is_some_and(is_settled)) {
            self.threads
                .values_mut()
                .for_each(|watched| watched.hear_settled(&event.job));
        }
    }

    async fn list(&mut self) {
        if let Err(why) = self.listen().await {
            self.next_listing = Instant::now() + self.bridge.options.every;
            return self.trouble(&why);
        }
        let bridge = self.bridge.clone();
        self.listing
            .spawn(async move { bridge.langgraph.list().await });
    }

    async fn listen(&mut self) -> Result<()> {
        if self.events.is_none() {
            // Listen first, so that no verdict falls between the two.
            let events = self.bridge.client.events(None).await?;
            self.find_jobs().await?;
            self.events = Some(events);
        }
        Ok(())
    }

    fn listed(&mut self, mut listing: Listing) {
        let now = Instant::now();
        listing
            .keys()
            .for_each(|thread| _ = self.watch(thread, now));
        for (thread, watched) in &mut self.threads {
            let changed = listing.remove(thread);
            if watched.listed != changed {
                (watched.listed, watched.next) = (changed, watched.next.min(now));
            }
        }
        if self.threads.values().all(|watched| watched.failures == 0) {
            self.troubles.clear();
        }
    }

    /// Takes up the jobs that earlier bridges left open, and marks the threads whose jobs were decided unheard.
    async fn find_jobs(&mut self) -> Result<()> {
        let (mut undecided, now) = (HashSet::new(), Instant::now());
        for state in [JobState::Working, JobState::Waiting, JobState::Returned] {
            let mut query = JobQuery {
                state: Some(state),
                limit: Some(500),
                ..JobQuery::default()
            };
            loop {
                let Page { jobs, next } = self.bridge.client.jobs_as(&query).await?;
                for Keyed { id, key } in jobs {
                    let Some(thread) = key.as_ref().and_then(|key| self.bridge.thread_of(key))
                    else {
                        continue;
                    };
                    undecided.extend((state != JobState::Returned).then(|| id.clone()));
                    if let Some(memory) = &mut self.watch(thread, now).memory {
                        memory.jobs.entry(key.unwrap_or_default()).or_insert(id);
                    }
                }
                query.after = next;
                if query.after.is_none() {
                    break;
                }
            }
        }
        for watched in self.threads.values_mut() {
            if watched
                .memory
                .as_ref()
                .is_none_or(|memory| memory.jobs.values().any(|job| !undecided.contains(job)))
            {
                watched.hurry();
            }
        }
        Ok(())
    }

    fn watch(&mut self, thread: &str, next: Instant) -> &mut Watched {
        let memory = Some(Memory::default());
        let new = Watched {
            memory,
            heard: Vec::new(),
            listed: None,
            next,
            failures: 0,
            urgent: false,
        };
        self.threads.entry(thread.into()).or_insert(new)
    }

    fn trouble(&mut self, why: &anyhow::Error) {
        if self.troubles.insert(format!("{why:#}")) {
            (self.bridge.report)(Report::Trouble(format!("{why:#}")));
        }
    }
}

impl Watched {
    fn hear_settled(&mut self, job: &str) {
        match &self.memory {
            Some(memory) if memory.jobs.values().any(|ours| ours == job) => self.hurry(),
            Some(_) => {}
            None => self.heard.push(job.into()),
        }
    }

    fn hurry(&mut self) {
        (self.next, self.urgent, self.failures) = (Instant::now(), true, 0);
    }
}
