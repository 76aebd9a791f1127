//! One thread's place in the schedule: when it is next looked at, and how urgently.

use std::time::Duration;

use tokio::time::Instant;

use super::api::ListedThread;
use super::reconcile::{Progress, ThreadMemory};
use crate::packet::JobId;

const SOON: Duration = Duration::from_millis(250);
/// The time between looks at a thread that shows no change.
pub const RARELY: Duration = Duration::from_secs(600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

enum Activity {
    Idle(ThreadMemory),
    /// The task that reconciles the thread has its memory. Any job that settles meanwhile may turn
    /// out to be this thread's.
    Reconciling {
        settled_meanwhile: Vec<JobId>,
    },
}

/// Of the threads that are due, the least goes first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// Verdicts come first.
    is_routine: bool,
    /// Then come the pauses that have no job yet.
    has_jobs: bool,
    due: Instant,
}

pub struct WatchedThread {
    activity: Activity,
    /// How LangGraph last listed it. There is none if it is neither paused nor failed.
    listed: Option<ListedThread>,
    pub due: Instant,
    /// How many looks in a row have failed.
    pub failures: u32,
    /// It may have a verdict that is not posted yet.
    pub is_urgent: bool,
}

impl WatchedThread {
    pub fn new(due: Instant) -> Self {
        Self {
            activity: Activity::Idle(ThreadMemory::default()),
            listed: None,
            due,
            failures: 0,
            is_urgent: false,
        }
    }

    /// There is none while the thread is being reconciled.
    pub fn memory(&mut self) -> Option<&mut ThreadMemory> {
        match &mut self.activity {
            Activity::Idle(memory) => Some(memory),
            Activity::Reconciling { .. } => None,
        }
    }

    /// There is none unless the thread is idle and due.
    pub fn rank(&self, now: Instant) -> Option<Rank> {
        let Activity::Idle(memory) = &self.activity else {
            return None;
        };
        (self.due <= now).then_some(Rank {
            is_routine: !self.is_urgent,
            has_jobs: !memory.jobs.is_empty(),
            due: self.due,
        })
    }

    pub fn has_failed(&self) -> bool {
        self.listed.as_ref().is_some_and(ListedThread::has_failed)
    }

    /// Whether nothing is left to watch for: it is not listed, has no job, and is not due.
    pub fn is_finished(&self, now: Instant) -> bool {
        let has_no_job = matches!(&self.activity, Activity::Idle(memory) if memory.jobs.is_empty());
        has_no_job && self.listed.is_none() && self.due > now
    }

    /// Hands the memory to the task that reconciles the thread.
    pub fn begin_look(&mut self, now: Instant) -> ThreadMemory {
        let memory = self.memory().map(std::mem::take).unwrap_or_default();
        self.activity = Activity::Reconciling {
            settled_meanwhile: Vec::new(),
        };
        self.due = now + RARELY;
        memory
    }

    /// `progress` is `None` if the look failed. A busy thread is looked at again after `every`.
    pub fn end_look(
        &mut self,
        memory: ThreadMemory,
        progress: Option<Progress>,
        every: Duration,
        now: Instant,
    ) {
        let was_hurried_meanwhile = self.is_urgent && self.due <= now;
        self.failures = match progress {
            Some(_) => 0,
            None => self.failures + 1,
        };
        let pause = match progress {
            Some(Progress::Settled) => RARELY,
            Some(Progress::Busy { .. }) => every,
            Some(Progress::Unfinished) => SOON,
            None => backoff(self.failures),
        };
        let may_hold_verdict = match progress {
            Some(Progress::Settled) => false,
            Some(Progress::Busy { holds_verdict }) => holds_verdict,
            Some(Progress::Unfinished) => true,
            None => self.is_urgent,
        };
        self.is_urgent = may_hold_verdict || was_hurried_meanwhile;
        self.due = self.due.min(now + pause);
        let during_the_look = std::mem::replace(&mut self.activity, Activity::Idle(memory));
        if let Activity::Reconciling { settled_meanwhile } = during_the_look {
            for job in &settled_meanwhile {
                self.job_settled(job, now);
            }
        }
    }

    /// Makes the thread due if LangGraph lists it otherwise than before.
    pub fn set_listed(&mut self, listed: Option<ListedThread>, now: Instant) {
        if self.listed != listed {
            self.listed = listed;
            self.due = self.due.min(now);
        }
    }

    /// `job` may be any of the service's.
    pub fn job_settled(&mut self, job: &JobId, now: Instant) {
        match &mut self.activity {
            Activity::Reconciling { settled_meanwhile } => settled_meanwhile.push(job.clone()),
            Activity::Idle(memory) => {
                if memory.jobs.values().any(|ours| ours == job) {
                    self.hurry(now);
                }
            }
        }
    }

    pub fn hurry(&mut self, now: Instant) {
        self.due = now;
        self.is_urgent = true;
        self.failures = 0;
    }
}

fn backoff(failures: u32) -> Duration {
    (SOON * (1 << failures.min(10))).min(LONGEST_BACKOFF)
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERY: Duration = Duration::from_secs(1);

    #[test]
    fn a_job_that_settles_during_the_look_which_ordered_it_is_not_missed() {
        let now = Instant::now();
        let job = JobId::from("job_1");
        let mut thread = WatchedThread::new(now);
        let mut memory = thread.begin_look(now);
        assert_eq!(thread.rank(now), None);
        thread.job_settled(&job, now);
        memory.jobs.insert("key".into(), job);
        thread.end_look(memory, Some(Progress::Settled), EVERY, now);
        assert!(thread.is_urgent);
        assert!(thread.rank(now) < WatchedThread::new(now).rank(now));
        assert_eq!(thread.due, now);
    }

    #[test]
    fn another_threads_job_changes_nothing() {
        let now = Instant::now();
        let mut thread = WatchedThread::new(now);
        let memory = thread.begin_look(now);
        thread.job_settled(&"job_other".into(), now);
        thread.end_look(memory, Some(Progress::Settled), EVERY, now);
        assert!(!thread.is_urgent);
        assert!(thread.is_finished(now));
    }

    #[test]
    fn a_thread_that_keeps_failing_waits_longer_up_to_a_bound() {
        assert_eq!(backoff(1), Duration::from_millis(500));
        assert_eq!(backoff(2), Duration::from_secs(1));
        assert_eq!(backoff(u32::MAX), LONGEST_BACKOFF);
    }
}
