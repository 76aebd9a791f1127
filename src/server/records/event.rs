//! An event as it is logged: what happened, and what decides who may be told of it.
//!
//! That is recorded when the event happens, so a stream that is resumed later shows just what a live one did.

use serde::{Deserialize, Serialize};

use super::access::Parties;
use super::blind::Blindness;
use super::blobs::BlobHash;
use super::job::JobBody;
use super::task::QueuedTask;
use crate::packet::{Event, JobId, JobState, Me};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoggedEvent {
    Task(Box<TaskEvent>),
    Job(Box<JobEvent>),
}

#[derive(Serialize, Deserialize)]
pub struct TaskEvent {
    #[serde(alias = "name")]
    pub change: TaskChange,
    #[serde(alias = "row")]
    pub task: QueuedTask,
    /// The one person who is told. With none, everyone whose queue lists the task is.
    pub only: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskChange {
    #[serde(rename = "task.opened")]
    Opened,
    #[serde(rename = "task.claimed")]
    Claimed,
    #[serde(rename = "task.released")]
    Released,
    #[serde(rename = "task.closed")]
    Closed,
}

impl TaskChange {
    fn event_name(self) -> &'static str {
        match self {
            Self::Opened => "task.opened",
            Self::Claimed => "task.claimed",
            Self::Released => "task.released",
            Self::Closed => "task.closed",
        }
    }
}

/// A job has a new review, or a new state.
#[derive(Serialize, Deserialize)]
pub struct JobEvent {
    pub job: JobId,
    pub state: JobState,
    /// The new review, if that is what happened.
    pub review: Option<BlobHash>,
    parties: Parties,
    #[serde(alias = "veil")]
    blindness: Blindness,
}

impl JobEvent {
    pub fn name(&self) -> String {
        match self.review {
            Some(_) => "review.done".into(),
            None => format!("job.{}", self.state.name()),
        }
    }
}

/// An event as one person may see it. Its review is loaded only when it is sent.
pub struct ShownEvent {
    pub event: Event,
    pub review: Option<BlobHash>,
}

impl LoggedEvent {
    pub fn task(change: TaskChange, task: QueuedTask) -> Self {
        Self::Task(Box::new(TaskEvent {
            change,
            task,
            only: None,
        }))
    }

    /// Sends a task again to one person, whose first look has shown them more of it.
    pub fn task_revealed(task: QueuedTask, person: &str) -> Self {
        Self::Task(Box::new(TaskEvent {
            change: TaskChange::Opened,
            task,
            only: Some(person.to_owned()),
        }))
    }

    pub fn new_state(job: &JobBody) -> Self {
        Self::job(job, None)
    }

    pub fn new_review(job: &JobBody, review: BlobHash) -> Self {
        Self::job(job, Some(review))
    }

    fn job(job: &JobBody, review: Option<BlobHash>) -> Self {
        Self::Job(Box::new(JobEvent {
            job: job.id.clone(),
            state: job.state.job_state,
            review,
            parties: job.parties.clone(),
            blindness: job.blindness.clone(),
        }))
    }

    /// Gives nothing if `me` may not know of it.
    pub fn shown_to(self, me: &Me) -> Option<ShownEvent> {
        match self {
            Self::Task(logged) => {
                let is_for_another = logged.only.as_ref().is_some_and(|name| *name != me.name);
                if is_for_another || !logged.task.lane.is_listed_for(me) {
                    return None;
                }
                let task = logged.task.shown_to(me);
                let event = Event {
                    name: logged.change.event_name().into(),
                    job: task.job.clone(),
                    task: Some(task),
                    ..Event::default()
                };
                Some(ShownEvent {
                    event,
                    review: None,
                })
            }
            Self::Job(logged) => {
                if !logged.parties.may_read(me) || logged.blindness.hides_from(me) {
                    return None;
                }
                let event = Event {
                    name: logged.name(),
                    job: logged.job,
                    state: Some(logged.state),
                    ..Event::default()
                };
                Some(ShownEvent {
                    event,
                    review: logged.review,
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::server::records::access::person;

    fn name_shown(logged: &Value, name: &str, roles: &[&str]) -> Option<String> {
        let logged: LoggedEvent = serde_json::from_value(logged.clone()).unwrap();
        Some(logged.shown_to(&person(name, roles))?.event.name)
    }

    #[test]
    fn a_task_event_for_one_person_reaches_nobody_else_in_the_lane() {
        let row = json!({"task": {}, "lane": {"role": "reviewer", "barred": ""}, "veil": {}});
        let logged = json!({"task": {"name": "task.opened", "row": row, "only": "rita"}});
        assert_eq!(
            name_shown(&logged, "rita", &["reviewer"]).unwrap(),
            "task.opened"
        );
        assert_eq!(name_shown(&logged, "rob", &["reviewer"]), None);
    }

    #[test]
    fn a_job_event_reaches_its_parties_unless_they_are_blind() {
        let logged = json!({"job": {
            "job": "job_1", "state": "waiting", "review": "aa",
            "parties": {"submitter": "sam"}, "veil": {"roles": ["reviewer"]},
        }});
        assert_eq!(
            name_shown(&logged, "sam", &["submitter"]).unwrap(),
            "review.done"
        );
        assert_eq!(name_shown(&logged, "sue", &["submitter"]), None);
        assert_eq!(name_shown(&logged, "olga", &["owner", "reviewer"]), None);
    }
}
