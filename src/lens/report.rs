//! What one lens has to say about the work, whatever kind of lens it is.

use crate::packet::{Checked, Finding, Offer, Shortfall};

/// The doubt of a lens that compares, when there is nothing to compare with.
pub const NO_SOURCE: &str = "the work has no source to compare with; name one with --source";

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What it would add, in an affirmative review.
    pub offer: Option<Offer>,
    /// Why it cannot vouch for all of the work.
    pub doubt: Option<String>,
    /// What it was not shown in one piece, and where it stopped looking for more.
    pub cut: Vec<String>,
    /// The files that a built-in lens compared. Any other lens is given all of the work, and has none.
    pub checked: Option<Vec<Checked>>,
    pub missing: Vec<Shortfall>,
    pub cost_usd: f64,
    /// The name of the model that answered.
    pub model: Option<String>,
}

impl Report {
    /// The report of a lens that could not look at all.
    pub fn failed(why: impl ToString) -> Self {
        Self {
            doubt: Some(why.to_string()),
            ..Self::default()
        }
    }
}
