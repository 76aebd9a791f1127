//! When each thread is attended to: at once after a verdict, and whenever LangGraph lists it as changed.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use serde::Deserialize;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::attend::{Attended, Memory};
use super::{Bridge, Report};
use crate::client::{self, JobQuery, Streamed};
use crate::packet::JobState;

const AT_ONCE: usize = 8;
/// So that a verdict does not wait behind a long backlog.
const THREADS_A_ROUND: usize = 64;
const SOON: Duration = Duration::from_millis(250);
/// Between looks at a thread that shows no change.
const RARELY: Duration = Duration::from_secs(600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// For the last verdicts, on stopping.
const GRACE: Duration = Duration::from_secs(15);

struct Watched {
    memory: Memory,
    /// When it last changed, while LangGraph lists it.
    listed: Option<Option<String>>,
    next: Instant,
    failures: u32,
    /// It may have a verdict that is not posted yet.
    urgent: bool,
}

struct Rounds<'a> {
    bridge: &'a Bridge,
    threads: HashMap<String, Watched>,
    /// None until the service is reached, and once that stream ends.
    events: Option<BoxStream<'static, client::Result<Streamed>>>,
    next_listing: Instant,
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

pub(super) async fn run(bridge: Bridge, stopping: CancellationToken) {
    match stopping.run_until_cancelled(take_turn(&bridge)).await {
        Some(Ok(())) => {}
        Some(Err(why)) => return (bridge.report)(Report::Trouble(format!("{why:#}"))),
        None => return,
    }
    let mut rounds = Rounds {
        bridge: &bridge,
        threads: HashMap::new(),
        events: None,
        next_listing: Instant::now(),
        troubles: HashSet::new(),
    };
    let working = async {
        while stopping.run_until_cancelled(rounds.wait()).await.is_some() {
            rounds.attend(|watched| watched.next <= Instant::now()).await;
        }
        rounds.finish().await
    };
    let finished = tokio::select! {
        finished = working => finished.is_ok(),
        () = stopping.cancelled().then(|()| sleep(GRACE)) => false,
    };
    if !finished {
        let line = "a verdict may not have reached LangGraph yet; it is sent when the bridge next runs";
        (bridge.report)(Report::Trouble(line.into()));
    }
}

/// Two bridges could both find a verdict unposted, and both post it.
async fn take_turn(bridge: &Bridge) -> Result<()> {
    if !bridge.posted.take()? {
        (bridge.report)(Report::Did("another bridge on this machine has these threads; standing by".into()));
        while !bridge.posted.take()? {
            sleep(bridge.options.every).await;
        }
    }
    Ok(())
}

impl Rounds<'_> {
    /// Until some thread is due.
    async fn wait(&mut self) {
        loop {
            if Instant::now() >= self.next_listing {
                let listed = self.list().await;
                self.next_listing = Instant::now() + self.bridge.options.every;
                listed.unwrap_or_else(|why| self.trouble(format!("{why:#}")));
            }
            let next = self.threads.values().map(|watched| watched.next).min();
            let event = async { Some(self.events.as_mut()?.next().await.and_then(Result::ok)) };
            tokio::select! {
                biased;
                Some(event) = event => self.hear(event),
                () = sleep_until(next.unwrap_or(self.next_listing)), if next.is_some() => return,
                () = sleep_until(self.next_listing) => {}
            }
        }
    }

    /// None is the end of the stream.
    fn hear(&mut self, streamed: Option<Streamed>) {
        let Some(Streamed { event, .. }) = streamed else {
            self.events = None;
            return;
        };
        let is_settled = |state| matches!(state, JobState::Done | JobState::Stopped | JobState::Returned);
        let Some(event) = event.filter(|event| event.state.is_some_and(is_settled)) else { return };
        for watched in self.threads.values_mut().filter(|each| each.memory.jobs.values().any(|job| *job == event.job)) {
            (watched.next, watched.urgent) = (Instant::now(), true);
        }
    }

    fn watch(&mut self, thread: &str) -> &mut Watched {
        let (memory, next) = (Memory::default(), Instant::now());
        self.threads.entry(thread.into()).or_insert(Watched { memory, listed: None, next, failures: 0, urgent: false })
    }

    async fn list(&mut self) -> Result<()> {
        if self.events.is_none() {
            // Listen first, so that no verdict falls between the two.
            let events = self.bridge.client.events(None).await?;
            self.find_jobs().await?;
            self.events = Some(events);
        }
        let langgraph = &self.bridge.langgraph;
        let (mut listed, failed) = tokio::try_join!(langgraph.paused(), langgraph.failed())?;
        listed.keys().for_each(|thread| self.watch(thread).memory.only_failed = false);
        for (thread, changed) in failed {
            if !self.threads.contains_key(&thread) {
                self.watch(&thread).memory.only_failed = true;
            }
            listed.insert(thread, changed);
        }
        for (thread, watched) in &mut self.threads {
            let now = listed.remove(thread);
            if watched.listed != now || (now == Some(None) && watched.failures == 0) {
                (watched.listed, watched.next) = (now, Instant::now());
            }
        }
        if self.threads.values().all(|watched| watched.failures == 0) {
            self.troubles.clear();
        }
        Ok(())
    }

    /// Takes up the jobs that earlier bridges left open, and marks the threads whose jobs were decided unheard.
    async fn find_jobs(&mut self) -> Result<()> {
        let mut undecided = HashSet::new();
        for state in [JobState::Working, JobState::Waiting, JobState::Returned] {
            let mut query = JobQuery { state: Some(state), limit: Some(500), ..JobQuery::default() };
            loop {
                let Page { jobs, next } = self.bridge.client.jobs_as(&query).await?;
                for Keyed { id, key } in jobs {
                    let key = key.unwrap_or_default();
                    if let Some(thread) = self.bridge.thread_of(&key) {
                        undecided.extend((state != JobState::Returned).then(|| id.clone()));
                        self.watch(thread).memory.jobs.entry(key.clone()).or_insert(id);
                    }
                }
                query.after = next;
                if query.after.is_none() {
                    break;
                }
            }
        }
        for watched in self.threads.values_mut() {
            if watched.memory.jobs.values().any(|job| !undecided.contains(job)) {
                (watched.next, watched.urgent) = (Instant::now(), true);
            }
        }
        Ok(())
    }

    async fn attend(&mut self, is_due: impl Fn(&Watched) -> bool) {
        let bridge = self.bridge;
        let mut due: Vec<_> = self.threads.iter_mut().filter(|(_, watched)| is_due(watched)).collect();
        due.sort_by_key(|&(thread, ref watched)| (!watched.urgent, watched.next, thread));
        let mut steps = Vec::new();
        for (thread, watched) in due.into_iter().take(THREADS_A_ROUND) {
            steps.push(watched.attend(bridge, thread).boxed());
        }
        let outcomes: Vec<_> = stream::iter(steps).buffer_unordered(AT_ONCE).collect().await;
        outcomes.into_iter().filter_map(Result::err).for_each(|why| self.trouble(format!("{why:#}")));
        let soon = Instant::now() + RARELY / 2;
        self.threads.retain(|_, each| each.listed.is_some() || !each.memory.jobs.is_empty() || each.next < soon);
    }

    /// Posts the verdicts that have been given, whose events may still be on their way.
    async fn finish(&mut self) -> Result<()> {
        self.find_jobs().await?;
        while self.threads.values().any(|watched| watched.urgent) {
            self.attend(|watched| watched.urgent).await;
            anyhow::ensure!(self.threads.values().all(|watched| !watched.urgent || watched.failures == 0));
            if self.threads.values().any(|watched| watched.urgent) {
                sleep(SOON).await;
            }
        }
        Ok(())
    }

    fn trouble(&mut self, line: String) {
        if self.troubles.insert(line.clone()) {
            (self.bridge.report)(Report::Trouble(line));
        }
    }
}

impl Watched {
    async fn attend(&mut self, bridge: &Bridge, thread: &str) -> Result<()> {
        let outcome = bridge.attend(thread, &mut self.memory).await;
        self.failures = if outcome.is_ok() { 0 } else { self.failures + 1 };
        let (pause, may_hold_verdict) = match outcome {
            Ok(Attended::Settled) => (RARELY, false),
            Ok(Attended::Busy) => (bridge.options.every, self.urgent && !self.memory.jobs.is_empty()),
            Ok(Attended::Unfinished) => (SOON, true),
            Err(_) => ((SOON * (1 << self.failures.min(10))).min(LONGEST_BACKOFF), self.urgent),
        };
        (self.next, self.urgent) = (Instant::now() + pause, may_hold_verdict);
        outcome.map(drop)
    }
}
