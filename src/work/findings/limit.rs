//! The limit on how many findings one order may bring.

use crate::packet::limits::FINDINGS;
use crate::packet::{Problem, ProblemCode, Review};

/// Refuses reviews that hold too many findings between them.
pub fn check_finding_count(reviews: &[Review]) -> Result<(), Problem> {
    check_count(reviews.iter().map(|review| review.findings.len()).sum())
}

pub fn check_count(count: usize) -> Result<(), Problem> {
    if count > FINDINGS {
        let detail = format!("{count} findings are over the limit of 50,000: split the order");
        return Err(Problem::new(ProblemCode::TooLarge, detail));
    }
    Ok(())
}
