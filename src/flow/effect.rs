//! Work that the step machine asks of a lens, a model or a program, and how that comes out.

use serde::{Deserialize, Serialize};

use crate::packet::{File, Review};

/// One piece of work for the server's runner. A job has at most one at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// An index into the service's steps.
    pub step: usize,
    /// How many times the step has run before.
    pub round: u32,
    pub action: Action,
    /// If present, AI steps and all lenses are to be simulated.
    pub sandbox: Option<Simulation>,
}

/// How a simulated effect is to come out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Simulation {
    /// The first lens raises a finding, or has its offer fall.
    pub flag: bool,
}

/// What is to be done. Each action names the [`Outcome`] that it gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Run an AI or `run` step. Gives `Made`.
    Make {
        /// In a redo, the indexes of the reviews whose findings and notes are to be answered.
        answer: Vec<usize>,
        /// The names of the files that this step made before.
        made: Vec<String>,
    },
    /// Run the step's lenses. Gives `Reviewed`.
    Review,
    /// Gather offers, attack each, and merge those left standing.
    /// Gives `Reviewed`, with the merged files.
    Affirm,
    /// Only gather offers, for a person to rule on. Gives `Reviewed`.
    Offer,
    /// Merge the offers that a person's review, at this index, marks as merged. Gives `Made`.
    Merge { review: usize },
    /// Ask whether the redo made no progress, from the last round's files and the current ones
    /// alone. Gives `Compared`.
    Compare,
}

/// How an effect came out. `files` are added to the job's, or replace those of the same name.
#[derive(Clone, Debug)]
pub enum Outcome {
    Made {
        files: Vec<File>,
    },
    /// The review's findings are placed and its signals set. The machine gives it its ids, step,
    /// round, digest and verdict.
    Reviewed {
        review: Box<Review>,
        files: Vec<File>,
    },
    Compared {
        /// The probability that there was no progress, or none if no model could say.
        stalled: Option<f64>,
    },
    /// Any action may end so.
    Failed {
        why: String,
        out_of_budget: bool,
    },
}
