//! Bringing one thread and its jobs into line: each pause gets a job, a job whose pause is over is
//! withdrawn, and one verdict is posted as its pause's answer.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use serde_json::Value;

use super::api::started_nothing;
use super::bridge::{Bridge, Report};
use super::pause::{Pause, Thread, job_of};
use super::question::Question;
use super::{answer, warning};
use crate::client::{self, Client, JobQuery, is_settled};
use crate::packet::{Job, JobId, JobState, Order, Problem, ProblemCode};

/// What is remembered of a thread. A new bridge, which has none of it, comes to the same answers.
#[derive(Default)]
pub struct ThreadMemory {
    /// The jobs that have not been answered or withdrawn, by key.
    pub jobs: BTreeMap<String, JobId>,
    /// The lines that are reported only once.
    reported: HashSet<String>,
}

/// Where a thread stands after it was reconciled.
#[derive(Clone, Copy)]
pub enum Progress {
    /// Nothing will change until LangGraph or a person acts.
    Settled,
    /// A run is under way, which may be long. A verdict may be waiting for it to end.
    Busy { holds_verdict: bool },
    /// There is more to do in a moment.
    Unfinished,
}

/// Where one pause stands.
enum PauseState<'a> {
    Waiting,
    Decided(Box<DecidedPause<'a>>),
    /// It gets no answer from us, for this reason.
    LeftAlone(String),
}

struct DecidedPause<'a> {
    pause: &'a Pause,
    question: Question,
    job: Job,
}

/// `has_failed` says that LangGraph lists the thread as failed, and not as paused.
pub async fn reconcile(
    bridge: &Bridge,
    thread_id: &str,
    has_failed: bool,
    memory: &mut ThreadMemory,
) -> Result<Progress> {
    // A thread that failed concerns us only if it has a job, or our answer was the cause.
    if has_failed && memory.jobs.is_empty() {
        let runs = bridge.langgraph.runs(thread_id, 0).await?;
        if runs.first().and_then(job_of).is_none() {
            return Ok(Progress::Settled);
        }
    }
    let Some(thread) = Thread::read(&bridge.langgraph, thread_id).await? else {
        return Ok(Progress::Unfinished);
    };
    let mut reconciler = Reconciler {
        bridge,
        thread: &thread,
        memory,
    };
    reconciler.run().await
}

struct Reconciler<'a> {
    bridge: &'a Bridge,
    thread: &'a Thread,
    memory: &'a mut ThreadMemory,
}

impl<'a> Reconciler<'a> {
    async fn run(&mut self) -> Result<Progress> {
        self.withdraw_stale_jobs().await?;
        if self.thread.is_busy() {
            let holds_verdict = self.has_settled_job().await?;
            return Ok(Progress::Busy { holds_verdict });
        }
        self.report_failed_answer();
        // Only one answer is posted at a time. If one of several were refused, the others' tools
        // would have run and would still show as waiting.
        let mut first_decided = None;
        for pause in &self.thread.pauses {
            match self.ensure_job(pause).await? {
                PauseState::Waiting => {}
                PauseState::Decided(decided) => first_decided = first_decided.or(Some(decided)),
                PauseState::LeftAlone(why) => {
                    let line = format!("an interrupt is left alone: {why}");
                    self.report_once(Report::LeftAlone, line);
                }
            }
        }
        let Some(decided) = first_decided else {
            return Ok(Progress::Settled);
        };
        self.deliver(&decided).await?;
        Ok(Progress::Unfinished)
    }

    async fn withdraw_stale_jobs(&mut self) -> Result<()> {
        let mut stale = self.memory.jobs.clone();
        for pause in &self.thread.pauses {
            stale.remove(&self.key(pause));
        }
        for (key, job) in stale {
            // A job that was sent back is cancelled too. It has no next round, as what the agent
            // proposes next is a new question.
            let state = self.bridge.client.job(&job).await?.state;
            if !matches!(state, JobState::Done | JobState::Stopped) {
                self.bridge.client.cancel(&job).await?;
            }
            if !self.bridge.posted.contains(&job) {
                let line = format!("{job} is withdrawn, as the run no longer waits for it");
                self.report(Report::Did, &line);
            }
            self.memory.jobs.remove(&key);
        }
        Ok(())
    }

    async fn has_settled_job(&self) -> Result<bool> {
        let ids = self.memory.jobs.values();
        let jobs = try_join_all(ids.map(|id| self.bridge.client.job(id))).await?;
        Ok(jobs.iter().any(|job| is_settled(job.state)))
    }

    fn report_failed_answer(&mut self) {
        if let Some(run) = self.thread.runs.first()
            && !run.has_succeeded()
            && let Some(job) = job_of(run)
        {
            let line = format!("the run that took the verdict on {job} failed");
            self.report_once(Report::Trouble, line);
        }
    }

    /// Sees that `pause` has a job, if it can have one.
    async fn ensure_job(&mut self, pause: &'a Pause) -> Result<PauseState<'a>> {
        let question = match Question::read(pause) {
            Ok(question) => question,
            Err(why) => return Ok(PauseState::LeftAlone(why)),
        };
        let job = match find_or_order(&self.bridge.client, self.order(pause, &question)).await {
            Err(client::Error::Refused(problem)) if is_about_the_order(&problem) => {
                let why = format!("the service refused its order: {problem}");
                return Ok(PauseState::LeftAlone(why));
            }
            job => job?,
        };
        self.track(pause, &job);
        if !is_settled(job.state) {
            return Ok(PauseState::Waiting);
        }
        if let Some(name) = &job.cancelled_by {
            if *name != self.bridge.my_name {
                let why = format!("{name} cancelled {}", job.id);
                return Ok(PauseState::LeftAlone(why));
            }
            // We withdrew it, and the thread has come back to the same question.
            let order = self.order(pause, &question);
            self.replace_job(pause, &job, order).await?;
            return Ok(PauseState::Waiting);
        }
        if warning::is_unread(&job) {
            let why = format!("it needs a person, and {} ended without one", job.id);
            return Ok(PauseState::LeftAlone(why));
        }
        Ok(PauseState::Decided(Box::new(DecidedPause {
            pause,
            question,
            job,
        })))
    }

    /// Posts the verdict, or asks a person again if it cannot be posted.
    async fn deliver(&mut self, decided: &DecidedPause<'_>) -> Result<()> {
        let DecidedPause {
            pause,
            question,
            job,
        } = decided;
        let export = self.bridge.client.export(&job.id).await?;
        if export.job.state != job.state || export.job.digest != job.digest {
            return Ok(());
        }
        let why_not = if self.bridge.posted.contains(&job.id) {
            warning::still_asked(&job.id)
        } else {
            match answer::from_export(question, export) {
                Ok(answer) => return self.post(pause, answer, job).await,
                Err(why) => format!("The verdict on {} was not sent: {why}.", job.id),
            }
        };
        let mut order = self.order(pause, question);
        warning::add(&mut order, why_not);
        self.replace_job(pause, job, order).await
    }

    /// Posts nothing if the thread has moved on, as it may have while the service was asked.
    async fn post(&self, pause: &Pause, answer: Value, job: &Job) -> Result<()> {
        let Bridge {
            langgraph, posted, ..
        } = self.bridge;
        let thread = match Thread::read(langgraph, &self.thread.id).await? {
            Some(thread) if thread.waits_at(pause) => thread,
            _ => return Ok(()),
        };
        let run = thread
            .resuming_run(pause, answer, &job.id)
            .context("the thread lists no run, so its assistant is unknown")?;
        posted.add(&job.id)?;
        if let Err(why) = langgraph.start_run(&thread.id, &run).await {
            if started_nothing(&why) {
                posted.remove(&job.id)?;
            }
            return Err(why);
        }
        let verdict = answer::verdict_of(job).name();
        let line = format!("resumed with {verdict} from {}", job.id);
        self.report(Report::Did, &line);
        Ok(())
    }

    /// Gives the key of `old` to a new job.
    async fn replace_job(&mut self, pause: &Pause, old: &Job, mut order: Order) -> Result<()> {
        order.replace = true;
        order
            .metadata
            .insert("replaces".into(), old.id.as_str().into());
        let job = self.bridge.client.submit(&order).await?;
        self.track(pause, &job);
        Ok(())
    }

    fn track(&mut self, pause: &Pause, job: &Job) {
        let known = self.memory.jobs.insert(self.key(pause), job.id.clone());
        let is_new = known.as_ref() != Some(&job.id);
        if is_new && !is_settled(job.state) {
            self.report(Report::Did, &format!("{} asks about {}", job.id, job.title));
        }
    }

    fn order(&self, pause: &Pause, question: &Question) -> Order {
        let mut order = question.order(pause, self.thread);
        order.key = Some(self.key(pause));
        if order.service.is_none() {
            order.service = Some(self.bridge.options.service.clone());
        }
        order
    }

    fn key(&self, pause: &Pause) -> String {
        self.bridge.keys.key(&self.thread.id, &pause.name)
    }

    fn report(&self, kind: fn(String) -> Report, line: &str) {
        let line = format!("thread {}: {line}", self.thread.id);
        self.bridge.report(kind(line));
    }

    fn report_once(&mut self, kind: fn(String) -> Report, line: String) {
        if !self.memory.reported.contains(&line) {
            self.report(kind, &line);
            self.memory.reported.insert(line);
        }
    }
}

/// It orders before it looks the key up. Keys are each submitter's own, so ordering cannot find a
/// job that someone else planted.
async fn find_or_order(client: &Client, mut order: Order) -> client::Result<Job> {
    match client.submit(&order).await {
        Err(client::Error::Refused(problem)) if problem.code == ProblemCode::KeyReused => {}
        submitted => return submitted,
    }
    let query = JobQuery {
        key: order.key.clone(),
        ..JobQuery::default()
    };
    let mut jobs = client.jobs(&query).await?.jobs;
    if jobs.len() == 1 {
        return Ok(jobs.remove(0));
    }
    order.replace = true;
    client.submit(&order).await
}

/// Whether the same order would be refused again: it is malformed, names no known service, is too
/// large, or is not valid. It goes by the status, which also sorts the codes of a newer service.
fn is_about_the_order(problem: &Problem) -> bool {
    matches!(problem.status, 400 | 404 | 413 | 422)
}
