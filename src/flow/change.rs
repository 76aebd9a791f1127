//! What goes into the step machine, and what comes out.

use serde::{Deserialize, Serialize};

use super::State;
use crate::packet::{
    Decision, Extra, File, HandOff, JobId, Me, NextRound, Packet, Review, TaskId, Visit,
};

/// What the store holds of a job, besides its state.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub job: &'a str,
    /// All of the current files.
    pub files: &'a [File],
    /// Every review so far, oldest first.
    pub reviews: &'a [Review],
    /// The SHA-256 of each review's kept bytes. Only a signer's verdict reads them.
    pub review_hashes: &'a [String],
    /// The order's.
    pub input: &'a Extra,
    /// Reservations included.
    pub spent_usd: f64,
    /// Random, from 0 up to 1. It picks the work to audit.
    pub dice: f64,
}

#[derive(Clone, Debug)]
pub enum Input<'a> {
    /// How the job's effect came out.
    Outcome(Outcome),
    /// On the open task. The caller has checked the person's role and lease.
    Verdict {
        by: &'a Me,
        decision: &'a Decision,
    },
    HandOff {
        by: &'a str,
        hand_off: &'a HandOff,
    },
    /// The submitter's next round.
    Work(NextRound),
    Cancel {
        why: String,
    },
}

/// All that one input changes, to be committed together. It closes the open task or effect, if there is one.
#[derive(Clone, Debug)]
pub struct Change {
    pub state: State,
    /// All of the job's files, if they have changed. Always given at the start.
    pub files: Option<Vec<File>>,
    /// A redo came back: the files from before this change are now the last round's.
    pub new_round: bool,
    /// To go after the job's other reviews, each with a `review.done` event.
    pub reviews: Vec<Review>,
    /// A checked attestation's files, by their paths in the export. They replace any of the same name.
    pub attestation: Vec<File>,
    pub next: Next,
}

#[derive(Clone, Debug)]
pub enum Next {
    /// Open a task. The packet lacks what only the store knows: the task's id, job, title, due, opened and rank,
    /// and `files`, `reviews`, `previous`, `review_hashes` and `input`.
    Task(Box<NewTask>),
    Effect(Effect),
    /// The job is returned, done or stopped.
    Rest,
}

/// Work for a lens, a model or a program. A job has at most one at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// An index into the service's steps.
    pub step: usize,
    /// How many times the step has run before.
    pub round: u32,
    pub action: Action,
    /// Simulate AI steps and all lenses.
    pub sandbox: Option<Simulation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Simulation {
    /// The first lens raises a finding, or has its offer fall.
    pub flag: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// An AI or `run` step. Gives `Made`.
    Make {
        /// In a redo, the indexes of the reviews whose findings and notes are to be answered. Otherwise empty.
        answer: Vec<usize>,
        /// The names of the files that this step made before.
        made: Vec<String>,
    },
    /// Run the step's lenses. Gives `Reviewed`.
    Review,
    /// Gather offers, attack each, and merge those left standing. Gives `Reviewed`, with the merged files.
    Affirm,
    /// Only gather offers, for a person to rule on. Gives `Reviewed`.
    Offer,
    /// Merge the offers that this review, a person's, marks as merged. Gives `Made`.
    Merge { review: usize },
    /// Ask, of the last round's files and the current ones alone, whether the redo made no progress. Gives `Compared`.
    Compare,
}

/// `files` are added to the job's, or replace those of the same name.
#[derive(Clone, Debug)]
pub enum Outcome {
    Made {
        files: Vec<File>,
    },
    /// Its findings are placed and its signals set. The machine gives it ids, its step, round, digest and verdict.
    Reviewed {
        review: Box<Review>,
        files: Vec<File>,
    },
    /// The probability that there was no progress; none if no model could say.
    Compared {
        stalled: Option<f64>,
    },
    /// Any effect may end so.
    Failed {
        why: String,
        out_of_budget: bool,
    },
}

/// A task that is to be opened.
pub type NewTask = Packet;

/// What the store knows of a new task, and the step machine does not.
#[derive(Clone, Debug)]
pub struct Filing {
    pub id: TaskId,
    pub job: JobId,
    pub title: String,
    pub due: Option<jiff::Timestamp>,
    pub opened: jiff::Timestamp,
}

impl NewTask {
    pub fn step(&self) -> &str {
        &self.task.step
    }

    pub fn history(&self) -> &[Visit] {
        &self.history
    }

    pub fn is_blind(&self) -> bool {
        self.task.blind
    }

    pub fn into_packet(mut self, filing: Filing) -> Packet {
        self.task.id = filing.id;
        self.task.job = filing.job;
        self.task.title = filing.title;
        self.task.due = filing.due;
        self.task.opened = filing.opened;
        self
    }
}
