//! What goes into the step machine, and what comes out.

use super::effect::{Effect, Outcome};
use super::new_task::NewTask;
use super::state::State;
use crate::packet::{Decision, Extra, File, HandOff, JobId, Me, NextRound, Review};

/// What the store holds of a job, besides its state.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub job: &'a JobId,
    /// All of the current files.
    pub files: &'a [File],
    /// Every review so far, oldest first.
    pub reviews: &'a [Review],
    /// The SHA-256 of each review's kept bytes. Only a signer's verdict reads them.
    pub review_hashes: &'a [String],
    /// The order's `input`.
    pub input: &'a Extra,
    /// What the job has spent on AI, with what is reserved for calls under way.
    pub spent_usd: f64,
    /// A random number from 0 up to 1, which picks the work to audit.
    pub dice: f64,
}

/// Something that happened to a job.
#[derive(Clone, Debug)]
pub enum Input<'a> {
    /// The job's effect has ended.
    Outcome(Outcome),
    /// A person decided the open task. The caller has checked their role and lease.
    Verdict { by: &'a Me, decision: &'a Decision },
    /// The person of this name passes the open task to another role.
    HandOff { by: &'a str, hand_off: &'a HandOff },
    /// The submitter brought the next round.
    Work(NextRound),
    /// The job is to stop, wherever it is.
    Cancel { why: String },
}

/// All that one input changes, to be committed together.
/// It closes the open task or effect, if there is one.
#[derive(Clone, Debug)]
pub struct Change {
    pub state: State,
    /// All of the job's files, if they have changed. They are always given at the start.
    pub files: Option<Vec<File>>,
    /// A redo came back, so the files from before this change are the last round's.
    pub new_round: bool,
    /// These go after the job's other reviews, each with a `review.done` event.
    pub reviews: Vec<Review>,
    /// A checked attestation's files, by their paths in the export.
    /// They replace any of the same name.
    pub attestation: Vec<File>,
    pub next: Next,
}

/// What the job waits for after a change.
#[derive(Clone, Debug)]
pub enum Next {
    Task(Box<NewTask>),
    Effect(Effect),
    /// There is nothing for the server to do: the job is returned, done or stopped.
    Rest,
}
