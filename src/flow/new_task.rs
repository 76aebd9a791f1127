//! A task as the step machine asks for it, before the store has given it an id.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::packet::{
    Digest, Extra, JobId, Packet, Severity, Shortfall, Task, TaskId, TaskKind, Verdict, Visit,
};

/// The parts of a packet that the step machine decides.
/// Each field is explained at its namesake in [`Task`] or [`Packet`].
#[derive(Clone, Debug)]
pub struct NewTask {
    pub(super) service: String,
    pub(super) step: String,
    pub(super) role: String,
    pub(super) kind: TaskKind,
    pub(super) checklist: Vec<String>,
    pub(super) blind: bool,
    pub(super) why: String,
    pub(super) severity: Option<Severity>,
    pub(super) findings: usize,
    pub(super) lenses: Vec<String>,
    pub(super) missing: Option<Shortfall>,
    pub(super) digest: Digest,
    pub(super) history: Vec<Visit>,
    pub(super) current: Vec<usize>,
    pub(super) bar: Severity,
    pub(super) verdicts: Vec<Verdict>,
    pub(super) editable: bool,
    pub(super) hand_off: Vec<String>,
    pub(super) handed_note: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) output: Option<String>,
    pub(super) attest: Option<String>,
}

/// What the store knows of a new task, and the step machine does not.
#[derive(Clone, Debug)]
pub struct Filing {
    pub id: TaskId,
    pub job: JobId,
    pub title: String,
    pub due: Option<Timestamp>,
    pub opened: Timestamp,
}

impl NewTask {
    /// The name of its step.
    pub fn step(&self) -> &str {
        &self.step
    }

    pub fn history(&self) -> &[Visit] {
        &self.history
    }

    pub fn is_blind(&self) -> bool {
        self.blind
    }

    /// The packet as it is stored. The queue gives the task its rank, and the job's contents are
    /// added each time that the packet is read.
    pub fn into_packet(self, filing: Filing) -> Packet {
        let task = Task {
            id: filing.id,
            job: filing.job,
            title: filing.title,
            due: filing.due,
            opened: filing.opened,
            service: self.service,
            step: self.step,
            role: self.role,
            kind: self.kind,
            checklist: self.checklist,
            blind: self.blind,
            why: self.why,
            severity: self.severity,
            findings: self.findings,
            lenses: self.lenses,
            missing: self.missing,
            held_by: None,
            held_until: None,
            rank: String::new(),
        };
        Packet {
            task,
            digest: self.digest,
            history: self.history,
            current: self.current,
            bar: self.bar,
            verdicts: self.verdicts,
            editable: self.editable,
            hand_off: self.hand_off,
            handed_note: self.handed_note,
            prompt: self.prompt,
            output: self.output,
            attest: self.attest,
            files: Vec::new(),
            reviews: Vec::new(),
            previous: Vec::new(),
            review_hashes: BTreeMap::new(),
            first_look: None,
            input: Extra::new(),
        }
    }
}
