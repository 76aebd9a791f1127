//! One step for one thread: order a job for each pause, withdraw the jobs whose pause is over, and post one answer.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};

use super::langgraph::started_nothing;
use super::pause::{Pause, Thread, job_of};
use super::question::{self, Question};
use super::{Bridge, Report};
use crate::client::{self, JobQuery};
use crate::packet::{Job, JobState, Order};

/// What is remembered of a thread. A new bridge, which has none of it, comes to the same answers.
#[derive(Default)]
pub struct Memory {
    /// The jobs that have not been answered or withdrawn: ids by key.
    pub jobs: BTreeMap<String, String>,
    /// It is known only as a thread that failed, which concerns us if our answer was the cause.
    pub only_failed: bool,
    said: HashSet<String>,
}

pub enum Attended {
    /// Nothing will change until LangGraph or a person acts.
    Settled,
    /// A run is under way, which may be long.
    Busy,
    /// There is more to do in a moment.
    Unfinished,
}

impl Bridge {
    pub(super) async fn attend(&self, id: &str, memory: &mut Memory) -> Result<Attended> {
        if memory.only_failed && self.langgraph.runs(id, 0).await?.first().and_then(job_of).is_none() {
            return Ok(Attended::Settled);
        }
        let Some(thread) = Thread::read(&self.langgraph, id).await? else { return Ok(Attended::Unfinished) };
        self.withdraw_stale(id, &thread, memory).await?;
        if thread.is_busy() {
            return Ok(Attended::Busy);
        }
        if let Some(job) = thread.runs.first().filter(|run| run.status != "success").and_then(job_of) {
            self.say_once(
                memory,
                Report::Trouble,
                format!("thread {id}: the run that took the verdict on {job} failed"),
            );
        }
        let mut decided = None;
        for pause in &thread.pauses {
            match self.ask(id, &thread, pause, memory).await? {
                Ok(Some((question, job))) => decided = decided.or(Some((pause, question, job))),
                Ok(None) => {}
                Err(why) => {
                    self.say_once(memory, Report::LeftAlone, format!("thread {id}: an interrupt is left alone: {why}"));
                }
            }
        }
        // One at a time: if one of several answers is refused, the others' tools have run and still show as waiting.
        let Some((pause, question, job)) = decided else { return Ok(Attended::Settled) };
        self.answer(id, &thread, pause, &question, &job, memory).await?;
        Ok(Attended::Unfinished)
    }

    fn key(&self, thread: &str, pause: &Pause) -> String {
        format!("{}{thread}:{}", self.key_prefix, pause.name)
    }

    /// The thread that `key` is about, if it is one of ours.
    pub(super) fn thread_of<'a>(&self, key: &'a str) -> Option<&'a str> {
        Some(key.strip_prefix(&self.key_prefix)?.rsplit_once(':')?.0)
    }

    async fn withdraw_stale(&self, id: &str, thread: &Thread, memory: &mut Memory) -> Result<()> {
        let current: HashSet<_> = thread.pauses.iter().map(|pause| self.key(id, pause)).collect();
        for (key, job) in memory.jobs.clone().into_iter().filter(|(key, _)| !current.contains(key)) {
            let was_answered = thread.runs.iter().any(|run| job_of(run) == Some(&job)) || self.posted.contains(&job);
            // A job that was sent back has no next round: what the agent proposes next is a new question.
            if !matches!(self.client.job(&job).await?.state, JobState::Done | JobState::Stopped) {
                self.client.cancel(&job).await?;
            }
            if !was_answered {
                (self.report)(Report::Did(format!(
                    "thread {id}: {job} is withdrawn, as the run no longer waits for it"
                )));
            }
            memory.jobs.remove(&key);
        }
        Ok(())
    }

    /// Sees that `pause` has a job, and gives the job once it is decided. The inner error says why it is left alone.
    async fn ask(
        &self,
        id: &str,
        thread: &Thread,
        pause: &Pause,
        memory: &mut Memory,
    ) -> Result<Result<Option<(Question, Job)>, String>> {
        let question = match Question::read(pause) {
            Ok(question) => question,
            Err(why) => return Ok(Err(why)),
        };
        let job = match self.find_or_order(self.order(id, thread, pause, &question)).await {
            Err(client::Error::Refused(problem)) if matches!(problem.status, 400 | 404 | 413 | 422) => {
                return Ok(Err(format!("the service refused its order: {problem}")));
            }
            job => job?,
        };
        self.track(id, pause, &job, memory);
        Ok(match job.state {
            JobState::Working | JobState::Waiting => Ok(None),
            _ => match job.why.as_deref().and_then(|why| why.strip_prefix("cancelled by ")) {
                Some(name) if name != self.me => Err(format!("{name} cancelled {}", job.id)),
                // We withdrew it, and the thread has come back to the same question.
                Some(_) => {
                    let order = self.order(id, thread, pause, &question);
                    self.ask_again(id, pause, order, &job, memory).await?;
                    Ok(None)
                }
                None => Ok(Some((question, job))),
            },
        })
    }

    fn order(&self, id: &str, thread: &Thread, pause: &Pause, question: &Question) -> Order {
        let mut order = question.order(pause, id, &thread.values);
        order.service.get_or_insert_with(|| self.options.service.clone());
        Order { key: Some(self.key(id, pause)), ..order }
    }

    /// Keys are each submitter's own, so ordering, unlike looking up, cannot find a job that someone else planted.
    async fn find_or_order(&self, order: Order) -> client::Result<Job> {
        match self.client.submit(&order).await {
            Err(client::Error::Refused(problem)) if problem.code == "key_reused" => {
                let query = JobQuery { key: order.key.clone(), ..JobQuery::default() };
                match <[Job; 1]>::try_from(self.client.jobs(&query).await?.jobs) {
                    Ok([ours]) => Ok(ours),
                    Err(_) => self.client.submit(&Order { replace: true, ..order }).await,
                }
            }
            job => job,
        }
    }

    fn track(&self, id: &str, pause: &Pause, job: &Job, memory: &mut Memory) {
        let is_new = memory.jobs.insert(self.key(id, pause), job.id.clone()).is_none_or(|known| known != job.id);
        if is_new && matches!(job.state, JobState::Working | JobState::Waiting) {
            (self.report)(Report::Did(format!("thread {id}: {} asks about {}", job.id, job.title)));
        }
    }

    /// Gives the key of `old` to a new job.
    async fn ask_again(&self, id: &str, pause: &Pause, mut order: Order, old: &Job, memory: &mut Memory) -> Result<()> {
        order.metadata.insert("replaces".into(), old.id.as_str().into());
        let job = self.client.submit(&Order { replace: true, ..order }).await?;
        self.track(id, pause, &job, memory);
        Ok(())
    }

    async fn answer(
        &self,
        id: &str,
        thread: &Thread,
        pause: &Pause,
        question: &Question,
        job: &Job,
        memory: &mut Memory,
    ) -> Result<()> {
        let export = self.client.export(&job.id).await?;
        if export.job.state != job.state || export.job.digest != job.digest {
            return Ok(());
        }
        let answer = match self.posted.contains(&job.id) {
            true => Err(question::still_asked(&job.id)),
            false => question.answer(export).map_err(|why| format!("The verdict on {} was not sent: {why}.", job.id)),
        };
        let answer = match answer {
            Ok(answer) => answer,
            Err(why) => {
                let mut order = self.order(id, thread, pause, question);
                question::warn(&mut order, why);
                return self.ask_again(id, pause, order, job, memory).await;
            }
        };
        // Last of all, since the thread may have moved on while the service was asked.
        let now = Thread::read(&self.langgraph, id).await?;
        let Some(now) = now.filter(|now| !now.is_busy() && now.pauses.iter().any(|now| now.name == pause.name)) else {
            return Ok(());
        };
        let run = now.resume(pause, answer, &job.id).context("the thread lists no run, so its assistant is unknown")?;
        self.posted.add(&job.id)?;
        let started = self.langgraph.start_run(id, &run).await;
        if started.as_ref().is_err_and(started_nothing) {
            self.posted.remove(&job.id)?;
        }
        started?;
        (self.report)(Report::Did(format!(
            "thread {id}: resumed with {} from {}",
            question::verdict(job).name(),
            job.id
        )));
        Ok(())
    }

    fn say_once(&self, memory: &mut Memory, kind: fn(String) -> Report, line: String) {
        if memory.said.insert(line.clone()) {
            (self.report)(kind(line));
        }
    }
}
