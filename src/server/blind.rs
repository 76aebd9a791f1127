//! Blind review. From a job's start until it has passed its last blind step, whoever could take such a step is told
//! nothing of what the lenses thought, until their own first look. Every route and event asks `Veil::hides_from`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::access::holds;
use crate::flow::{Next, Service};
use crate::packet::{Job, JobState, Me, Packet, Task, Verdict, When};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Veil {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    roles: BTreeSet<String>,
    /// Who has given a first look in this round, and its hash.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub looks: BTreeMap<String, String>,
    /// The submitter of a returned job, who must read the findings to answer them.
    #[serde(skip_serializing_if = "Option::is_none")]
    returned_to: Option<String>,
}

impl Veil {
    pub fn hides_from(&self, me: &Me) -> bool {
        self.roles.iter().any(|role| holds(me, role))
            && !self.looks.contains_key(&me.name)
            && self.returned_to.as_ref() != Some(&me.name)
    }

    /// Whether there is anyone from whom it could hide.
    pub fn is_drawn(&self) -> bool {
        !self.roles.is_empty()
    }

    /// Follows the job to where it now is.
    pub fn follow(&mut self, service: &Service, state: JobState, next: &Next, submitter: &str) {
        let (position, history) = match next {
            Next::Task(packet) => (
                service.position(&packet.task.step).unwrap_or(0),
                &packet.history[..],
            ),
            Next::Effect(effect) => (effect.step, &[][..]),
            Next::Rest if state == JobState::Returned => (0, &[][..]),
            Next::Rest => (usize::MAX, &[][..]),
        };
        // After a person stands in for a review, the job goes on from that review, which is earlier in the file.
        let still_ahead = |name: &str| {
            history
                .iter()
                .any(|visit| visit.step == name && visit.when != When::Past)
        };
        let steps = service.steps.iter().enumerate();
        let blind = steps
            .filter(|(index, step)| step.blind && (*index >= position || still_ahead(&step.name)));
        self.roles = blind
            .flat_map(|(_, step)| step.by.iter().chain(&step.hand_off))
            .cloned()
            .collect();
        self.returned_to =
            (self.is_drawn() && state == JobState::Returned).then(|| submitter.into());
    }

    /// A stored task's `blind` is its step's. At any other step, the person needs the findings to do their work.
    pub fn hides_task(&self, me: &Me, task: &Task) -> bool {
        task.blind && self.hides_from(me)
    }

    pub fn task(&self, me: &Me, task: Task) -> Task {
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
            ..task
        }
    }
}

// These two list what is kept, so that a field which is added later is withheld until it is named here.

pub fn withhold_from_packet(packet: Packet) -> Packet {
    let Packet {
        task,
        digest,
        bar,
        hand_off,
        prompt,
        editable,
        ..
    } = packet;
    let verdicts = vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected];
    Packet {
        task,
        digest,
        bar,
        hand_off,
        prompt,
        editable,
        verdicts,
        ..Packet::default()
    }
}

/// Until it reaches a blind task the job reads as `working`, since being returned or escalated is a verdict too.
pub fn withhold_from_job(job: Job, at_blind_task: bool) -> Job {
    let Job {
        id,
        service,
        title,
        key,
        digest,
        task,
        ..
    } = job;
    let state = if at_blind_task {
        JobState::Waiting
    } else {
        JobState::Working
    };
    Job {
        id,
        service,
        title,
        key,
        digest,
        state,
        task: task.filter(|_| at_blind_task),
        ..Job::default()
    }
}
