//! One step for one thread: order a job for each pause, withdraw the jobs whose pause is over, and post one answer.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use serde_json::Value;

use super::api::started_nothing;
use super::pause::{Pause, Thread, job_of};
use super::question::{self, Question};
use super::{Bridge, Report};
use crate::client::{self, JobQuery};
use crate::packet::{Job, JobState, Order, ProblemCode};

/// What is remembered of a thread. A new bridge, which has none of it, comes to the same answers.
#[derive(Default)]
pub struct Memory {
    /// The jobs that have not been answered or withdrawn: ids by key.
    pub jobs: BTreeMap<String, String>,
    said: HashSet<String>,
}

pub enum Attended {
    /// Nothing will change until LangGraph or a person acts.
    Settled,
    /// A run is under way, which may be long.
    Busy { holds_verdict: bool },
    /// There is more to do in a moment.
    Unfinished,
}

/// Where a pause stands.
enum Asked {
    Waiting,
    Decided(Question, Box<Job>),
    /// It gets no answer from us, for this reason.
    LeftAlone(String),
}

impl Bridge {
    pub(super) async fn attend(
        &self,
        id: &str,
        has_failed: bool,
        memory: &mut Memory,
    ) -> Result<Attended> {
        // A thread that failed concerns us only if it has a job, or our answer was the cause.
        if has_failed
            && memory.jobs.is_empty()
            && self
                .langgraph
                .runs(id, 0)
                .await?
                .first()
                .and_then(job_of)
                .is_none()
        {
            return Ok(Attended::Settled);
        }
        let Some(thread) = Thread::read(&self.langgraph, id).await? else {
            return Ok(Attended::Unfinished);
        };
        self.withdraw_stale(&thread, memory).await?;
        if thread.is_busy() {
            let jobs = try_join_all(
                memory
                    .jobs
                    .values()
                    .map(|job| async { self.client.job(&job.as_str().into()).await }),
            )
            .await?;
            return Ok(Attended::Busy {
                holds_verdict: !jobs.iter().all(is_open),
            });
        }
        if let Some(job) = thread
            .runs
            .first()
            .filter(|run| run.status != "success")
            .and_then(job_of)
        {
            self.say_once(
                &thread,
                memory,
                Report::Trouble,
                format!("the run that took the verdict on {job} failed"),
            );
        }
        let mut decided = None;
        for pause in &thread.pauses {
            match self.ask(&thread, pause, memory).await? {
                Asked::Waiting => {}
                Asked::Decided(question, job) => decided = decided.or(Some((pause, question, job))),
                Asked::LeftAlone(why) => {
                    self.say_once(
                        &thread,
                        memory,
                        Report::LeftAlone,
                        format!("an interrupt is left alone: {why}"),
                    );
                }
            }
        }
        // One at a time: if one of several answers is refused, the others' tools have run and still show as waiting.
        let Some((pause, question, job)) = decided else {
            return Ok(Attended::Settled);
        };
        let export = self.client.export(&job.id).await?;
        if export.job.state != job.state || export.job.digest != job.digest {
            return Ok(Attended::Unfinished);
        }
        let answer = match self.posted.contains(&job.id) {
            true => Err(question::still_asked(&job.id)),
            false => question
                .answer(export)
                .map_err(|why| format!("The verdict on {} was not sent: {why}.", job.id)),
        };
        match answer {
            Ok(answer) => self.post(id, pause, answer, &job).await?,
            Err(why) => {
                let mut order = self.order(&thread, pause, &question);
                question::warn(&mut order, why);
                self.ask_again(&thread, pause, order, &job, memory).await?;
            }
        }
        Ok(Attended::Unfinished)
    }

    fn key(&self, thread: &Thread, pause: &Pause) -> String {
        format!("{}{}:{}", self.key_prefix, thread.id, pause.name)
    }

    /// The thread that `key` is about, if it is one of ours.
    pub(super) fn thread_of<'a>(&self, key: &'a str) -> Option<&'a str> {
        Some(key.strip_prefix(&self.key_prefix)?.rsplit_once(':')?.0)
    }

    async fn withdraw_stale(&self, thread: &Thread, memory: &mut Memory) -> Result<()> {
        let current: HashSet<_> = thread
            .pauses
            .iter()
            .map(|pause| self.key(thread, pause))
            .collect();
        for (key, job) in memory
            .jobs
            .clone()
            .into_iter()
            .filter(|(key, _)| !current.contains(key))
        {
            // A job that was sent back has no next round: what the agent proposes next is a new question.
            if !matches!(
                self.client.job(&job.as_str().into()).await?.state,
                JobState::Done | JobState::Stopped
            ) {
                self.client.cancel(&job.as_str().into()).await?;
            }
            if !self.posted.contains(&job) {
                self.say(
                    thread,
                    Report::Did,
                    &format!("{job} is withdrawn, as the run no longer waits for it"),
                );
            }
            memory.jobs.remove(&key);
        }
        Ok(())
    }

    /// Sees that `pause` has a job.
    async fn ask(&self, thread: &Thread, pause: &Pause, memory: &mut Memory) -> Result<Asked> {
        let question = match Question::read(pause) {
            Ok(question) => question,
            Err(why) => return Ok(Asked::LeftAlone(why)),
        };
        let job = match self
            .find_or_order(self.order(thread, pause, &question))
            .await
        {
            Err(client::Error::Refused(problem))
                if matches!(problem.status, 400 | 404 | 413 | 422) =>
            {
                return Ok(Asked::LeftAlone(format!(
                    "the service refused its order: {problem}"
                )));
            }
            job => job?,
        };
        self.track(thread, pause, &job, memory);
        Ok(
            match job
                .why
                .as_deref()
                .and_then(|why| why.strip_prefix("cancelled by "))
            {
                _ if is_open(&job) => Asked::Waiting,
                Some(name) if name != self.me => {
                    Asked::LeftAlone(format!("{name} cancelled {}", job.id))
                }
                // We withdrew it, and the thread has come back to the same question.
                Some(_) => {
                    self.ask_again(
                        thread,
                        pause,
                        self.order(thread, pause, &question),
                        &job,
                        memory,
                    )
                    .await?;
                    Asked::Waiting
                }
                None if question::has_unread_warning(&job) => Asked::LeftAlone(format!(
                    "it needs a person, and {} ended without one",
                    job.id
                )),
                None => Asked::Decided(question, job.into()),
            },
        )
    }

    fn order(&self, thread: &Thread, pause: &Pause, question: &Question) -> Order {
        let mut order = question.order(pause, thread);
        order
            .service
            .get_or_insert_with(|| self.options.service.clone());
        Order {
            key: Some(self.key(thread, pause)),
            ..order
        }
    }

    /// Keys are each submitter's own, so ordering, unlike looking up, cannot find a job that someone else planted.
    async fn find_or_order(&self, order: Order) -> client::Result<Job> {
        match self.client.submit(&order).await {
            Err(client::Error::Refused(problem)) if problem.code == ProblemCode::KeyReused => {
                let query = JobQuery {
                    key: order.key.clone(),
                    ..JobQuery::default()
                };
                match <[Job; 1]>::try_from(self.client.jobs(&query).await?.jobs) {
                    Ok([ours]) => Ok(ours),
                    Err(_) => {
                        self.client
                            .submit(&Order {
                                replace: true,
                                ..order
                            })
                            .await
                    }
                }
            }
            job => job,
        }
    }

    fn track(&self, thread: &Thread, pause: &Pause, job: &Job, memory: &mut Memory) {
        let is_new = memory
            .jobs
            .insert(self.key(thread, pause), job.id.to_string())
            .is_none_or(|known| job.id != *known);
        if is_new && is_open(job) {
            self.say(
                thread,
                Report::Did,
                &format!("{} asks about {}", job.id, job.title),
            );
        }
    }

    /// Gives the key of `old` to a new job.
    async fn ask_again(
        &self,
        thread: &Thread,
        pause: &Pause,
        mut order: Order,
        old: &Job,
        memory: &mut Memory,
    ) -> Result<()> {
        order
            .metadata
            .insert("replaces".into(), old.id.as_str().into());
        let job = self
            .client
            .submit(&Order {
                replace: true,
                ..order
            })
            .await?;
        self.track(thread, pause, &job, memory);
        Ok(())
    }

    /// Posts nothing if the thread has moved on, as it may have while the service was asked.
    async fn post(&self, id: &str, pause: &Pause, answer: Value, job: &Job) -> Result<()> {
        let still_waits =
            |now: &Thread| !now.is_busy() && now.pauses.iter().any(|now| now.name == pause.name);
        let Some(thread) = Thread::read(&self.langgraph, id).await?.filter(still_waits) else {
            return Ok(());
        };
        let run = thread
            .resume(pause, answer, &job.id)
            .context("the thread lists no run, so its assistant is unknown")?;
        self.posted.add(&job.id)?;
        let started = self.langgraph.start_run(id, &run).await;
        if started.as_ref().is_err_and(started_nothing) {
            self.posted.remove(&job.id)?;
        }
        started?;
        self.say(
            &thread,
            Report::Did,
            &format!(
                "resumed with {} from {}",
                question::verdict(job).name(),
                job.id
            ),
        );
        Ok(())
    }

    fn say(&self, thread: &Thread, kind: fn(String) -> Report, line: &str) {
        (self.report)(kind(format!("thread {}: {line}", thread.id)));
    }

    fn say_once(
        &self,
        thread: &Thread,
        memory: &mut Memory,
        kind: fn(String) -> Report,
        line: String,
    ) {
        if memory.said.insert(line.clone()) {
            self.say(thread, kind, &line);
        }
    }
}

fn is_open(job: &Job) -> bool {
    matches!(job.state, JobState::Working | JobState::Waiting)
}
