//! Blind review.
//!
//! From a job's start until it has passed its last blind step, whoever could take such a step is told nothing of what
//! the lenses thought, until they have given their own first look. Every route and event asks
//! [`Blindness::hides_from`].

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::access::has_role;
use super::blobs::BlobHash;
use crate::flow::{Next, Service};
use crate::packet::{Job, JobState, Me, Packet, Task, TaskId, Verdict, When};

/// From whom one job's findings are withheld at present.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Blindness {
    /// The roles that could take a blind step which the job has not passed yet.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    roles: BTreeSet<String>,
    /// The first looks that were given in this round, by their person's name.
    #[serde(alias = "looks", skip_serializing_if = "BTreeMap::is_empty")]
    pub first_looks: BTreeMap<String, BlobHash>,
    /// The submitter of a returned job, who must read the findings to answer them.
    #[serde(skip_serializing_if = "Option::is_none")]
    returned_to: Option<String>,
}

impl Blindness {
    pub fn hides_from(&self, me: &Me) -> bool {
        self.roles.iter().any(|role| has_role(me, role))
            && !self.first_looks.contains_key(&me.name)
            && self.returned_to.as_ref() != Some(&me.name)
    }

    /// Whether a blind step is still ahead, so that the findings may be hidden from someone.
    pub fn is_in_force(&self) -> bool {
        !self.roles.is_empty()
    }

    /// Works out who is blind, once the step machine has put the job in `state` with `next` to do.
    pub fn update(&mut self, service: &Service, state: JobState, next: &Next, submitter: &str) {
        let steps = service.steps.iter().enumerate();
        self.roles = steps
            .filter(|(index, step)| step.blind && is_still_to_pass(*index, service, state, next))
            .flat_map(|(_, step)| step.by.iter().chain(&step.hand_off))
            .cloned()
            .collect();
        let is_returned = self.is_in_force() && state == JobState::Returned;
        self.returned_to = is_returned.then(|| submitter.to_owned());
    }

    /// Whether `me` owes a first look at `task`, as it is stored.
    ///
    /// A stored task's `blind` is its step's. At a step that is not blind, the person needs the findings to do their
    /// work, even if they could take a blind step later.
    pub fn hides_task(&self, me: &Me, task: &Task) -> bool {
        task.blind && self.hides_from(me)
    }

    /// A stored task as `me` may see it. Its `blind` then says whether anything was withheld from them.
    pub fn show_task(&self, me: &Me, task: Task) -> Task {
        if !self.hides_task(me, &task) {
            return Task {
                blind: false,
                ..task
            };
        }
        Task {
            why: "it needs a blind first look".into(),
            severity: None,
            findings: 0,
            lenses: Vec::new(),
            missing: None,
            ..task
        }
    }
}

/// Whether the job is at the service's step `index`, or may still come to it.
fn is_still_to_pass(index: usize, service: &Service, state: JobState, next: &Next) -> bool {
    match next {
        Next::Task(task) => {
            // After a person stands in for a review, the job goes on from that review, which is earlier in the file.
            let name = &service.steps[index].name;
            let mut history = task.history().iter();
            let is_planned = history.any(|visit| visit.step == *name && visit.when != When::Past);
            is_planned || index >= service.position(task.step()).unwrap_or(0)
        }
        Next::Effect(effect) => index >= effect.step,
        Next::Rest => state == JobState::Returned,
    }
}

/// The packet for a first look. It names what is kept, so a field that is added to `Packet` is withheld by default.
pub fn withhold_from_packet(packet: Packet) -> Packet {
    Packet {
        task: packet.task,
        digest: packet.digest,
        bar: packet.bar,
        hand_off: packet.hand_off,
        prompt: packet.prompt,
        editable: packet.editable,
        // A missing verdict would show that the rounds have run out.
        verdicts: vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected],
        ..Packet::default()
    }
}

/// The job for someone who is blind, and who may know of `tasks`. It names what is kept, as `withhold_from_packet` does.
///
/// With no such task the job reads as `working`, since being returned or escalated would tell what the lenses thought.
pub fn withhold_from_job(job: Job, tasks: Vec<TaskId>) -> Job {
    let state = if tasks.is_empty() {
        JobState::Working
    } else {
        JobState::Waiting
    };
    Job {
        id: job.id,
        service: job.service,
        title: job.title,
        key: job.key,
        digest: job.digest,
        state,
        task: tasks.first().cloned(),
        tasks,
        ..Job::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flow::{Action, Effect};
    use crate::server::records::access::person;

    const SERVICE: &str = r#"
        name = "blind"
        step = [
            { name = "work", by = "submitter" },
            { name = "look", review = "adversarial", by = "reviewer", blind = true, hand_off = ["counsel"] },
            { name = "second", review = "adversarial", by = "lead" },
        ]
    "#;

    fn blindness(state: JobState, next: &Next) -> Blindness {
        let mut blindness = Blindness::default();
        blindness.update(&Service::parse(SERVICE).unwrap(), state, next, "sam");
        blindness
    }

    fn at_step(name: &str) -> Blindness {
        let effect = Effect {
            step: Service::parse(SERVICE).unwrap().position(name).unwrap(),
            round: 0,
            action: Action::Review,
            sandbox: None,
        };
        blindness(JobState::Working, &Next::Effect(effect))
    }

    #[test]
    fn the_steps_role_and_its_hand_off_roles_are_blind_until_it_is_passed() {
        let blindness = at_step("look");
        assert!(blindness.hides_from(&person("rita", &["reviewer", "owner"])));
        assert!(blindness.hides_from(&person("cy", &["counsel"])));
        assert!(!blindness.hides_from(&person("lee", &["lead"])));
        assert!(!at_step("second").is_in_force());
    }

    #[test]
    fn a_first_look_lifts_it_for_its_person_alone() {
        let mut blindness = at_step("look");
        blindness
            .first_looks
            .insert("rita".into(), BlobHash::of(b""));
        assert!(!blindness.hides_from(&person("rita", &["reviewer"])));
        assert!(blindness.hides_from(&person("rob", &["reviewer"])));
    }

    #[test]
    fn a_returned_job_is_open_to_its_submitter_and_an_ended_one_to_all() {
        let returned = blindness(JobState::Returned, &Next::Rest);
        assert!(!returned.hides_from(&person("sam", &["reviewer", "submitter"])));
        assert!(returned.hides_from(&person("rita", &["reviewer"])));
        assert!(!blindness(JobState::Stopped, &Next::Rest).is_in_force());
    }

    #[test]
    fn a_withheld_job_with_no_task_reads_as_working() {
        let job = Job {
            state: JobState::Returned,
            record: "flagged".into(),
            ..Job::default()
        };
        let shown = withhold_from_job(job, Vec::new());
        assert_eq!(shown.state, JobState::Working);
        assert_eq!(shown.record, "");
    }
}
