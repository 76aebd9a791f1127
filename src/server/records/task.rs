//! Open tasks, their order in the queue, and their leases.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::access::Lane;
use super::blind::Blindness;
use crate::packet::{Me, Packet, Problem, ProblemCode, Severity, Task, TaskId};
use crate::server::units::Moment;

/// An open task, as its job holds it.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenTask {
    pub lane: Lane,
    /// It has no files, reviews or input. Those are the job's, and are added when the packet is sent.
    pub packet: Packet,
}

impl OpenTask {
    pub fn id(&self) -> &TaskId {
        &self.packet.task.id
    }
}

/// An open task, as the queue holds it: all that a list or an event needs, so that neither reads the job.
#[derive(Clone, Serialize, Deserialize)]
pub struct QueuedTask {
    pub task: Task,
    pub lane: Lane,
    /// A copy of the job's. A commit that changes the job's changes this too.
    #[serde(alias = "veil")]
    pub blindness: Blindness,
}

impl QueuedTask {
    pub fn shown_to(self, me: &Me) -> Task {
        self.blindness.show_task(me, self.task)
    }
}

/// One person's hold on one task, which keeps others from claiming or deciding it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    pub holder: String,
    pub until: Moment,
}

impl Lease {
    pub fn starting_now(me: &Me, length: Duration) -> Self {
        Self {
            holder: me.name.clone(),
            until: Moment::now().plus(length),
        }
    }

    pub fn has_lapsed(&self) -> bool {
        self.until <= Moment::now()
    }

    /// Fills in who holds `task`, and until when.
    pub fn show_on(&self, task: &mut Task) {
        task.held_by = Some(self.holder.clone());
        task.held_until = Some(self.until.timestamp());
    }

    /// Refuses everyone but the holder.
    pub fn admit(&self, me: &Me) -> Result<(), Problem> {
        let holder = &self.holder;
        if *holder == me.name {
            return Ok(());
        }
        let detail = format!("{holder} holds this task; take another, or try again later");
        Err(Problem::new(ProblemCode::Held, detail))
    }
}

/// Text that sorts, bytewise, in the queue's order: the soonest due, then the worst finding, then the oldest job.
pub fn rank(task: &Task, job_created: Timestamp) -> String {
    let due = task.due.unwrap_or(Timestamp::MAX).as_second() - Timestamp::MIN.as_second();
    // A blind task's place in the queue must not tell how bad its findings are.
    let severity = if task.blind {
        Some(Severity::Medium)
    } else {
        task.severity
    };
    let mildness = match severity {
        Some(Severity::High) => 0,
        Some(Severity::Medium) => 1,
        Some(Severity::Low) => 2,
        None => 3,
    };
    let created = job_created.as_microsecond();
    // The random end of the id tells apart tasks that are otherwise equal, such as two of one job.
    let tie_breaker = &task.id[task.id.len() - 6..];
    format!("{due:010x}{mildness}{created:014x}{tie_breaker}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(severity: Option<Severity>) -> Task {
        Task {
            id: "task_abcdef".into(),
            severity,
            ..Task::default()
        }
    }

    fn second(number: i64) -> Timestamp {
        Timestamp::from_second(number).unwrap()
    }

    #[test]
    fn ranks_sort_by_due_time_then_severity_then_age() {
        let due = |at| Task {
            due: Some(second(at)),
            ..task(None)
        };
        let ranks = [
            rank(&due(-1_000), second(9)),
            rank(&due(1_000), second(9)),
            rank(&task(Some(Severity::High)), second(1)),
            rank(&task(Some(Severity::High)), second(2)),
            rank(&task(Some(Severity::Low)), second(1)),
            rank(&task(None), second(1)),
        ];
        assert!(ranks.is_sorted_by(|one, next| one < next), "{ranks:#?}");
    }

    #[test]
    fn a_blind_task_ranks_as_medium_whatever_was_found() {
        let medium = rank(&task(Some(Severity::Medium)), second(1));
        for severity in [None, Some(Severity::High)] {
            let blind = Task {
                blind: true,
                ..task(severity)
            };
            assert_eq!(rank(&blind, second(1)), medium);
        }
    }
}
