//! Reviews that come with an order or a next round.
//!
//! They can flag the work, but a submitter wrote them, so they must not pose as a step's.

use std::collections::{HashMap, HashSet};

use super::job::ChangingJob;
use crate::flow::service::{Service, is_step_name};
use crate::flow::state::{Origin, ReviewLabel};
use crate::packet::{Review, ReviewKind, Verdict};

/// The step of such a review, if it names none that it may use.
const DEFAULT_NAME: &str = "order";

/// Keeps `reviews` as pending. They are of the maker's `round`, unless they claim a later one.
pub fn keep_brought_reviews(job: &mut ChangingJob, mut reviews: Vec<Review>, round: u32) {
    if reviews.is_empty() {
        return;
    }
    job.carry_dismissals(&mut reviews, job.service.bar());
    let mut names = ExportNames::new(job.service, &job.state.reviews);
    for mut review in reviews {
        if review.step.is_empty() || names.is_a_steps(&review.step) {
            review.step = DEFAULT_NAME.into();
        }
        review.round = review.round.max(round);
        review.digest = Some(job.state.digest.clone());
        // The job's id is the mark of a step's own review.
        review.job.take_if(|claimed| claimed == job.stored.job);
        for offer in &mut review.offers {
            offer.merged = None;
        }
        if !review.findings.is_empty() {
            review.kind = ReviewKind::Adversarial;
        } else if !review.offers.is_empty() {
            review.kind = ReviewKind::Affirmative;
        } else if review.verdict != Some(Verdict::Pass) {
            // Its objection must reach the person who rules on faults.
            review.kind = ReviewKind::Adversarial;
        }
        let name = names.claim(&review.step, review.round);
        let index = job.keep_review(review, name, Origin::Order);
        job.state.pending.push(index);
    }
}

/// Gives each review a name in the export that no step, and no other review of its round, has.
/// Names are compared in lower case, because some file systems do so.
struct ExportNames {
    steps: HashSet<String>,
    /// The name and round of each review so far.
    taken: HashSet<(String, u32)>,
    /// The last number that was put after each name, so that no number is tried twice.
    last_numbers: HashMap<String, usize>,
}

impl ExportNames {
    fn new(service: &Service, reviews: &[ReviewLabel]) -> Self {
        let steps = service.steps.iter().map(|step| step.name.to_lowercase());
        let reviews = reviews.iter();
        let taken = reviews.map(|label| (label.name.to_lowercase(), label.round));
        Self {
            steps: steps.collect(),
            taken: taken.collect(),
            last_numbers: HashMap::new(),
        }
    }

    fn is_a_steps(&self, name: &str) -> bool {
        self.steps.contains(&name.to_lowercase())
    }

    /// `wanted` if it is free and plain, or else the nearest name that is.
    fn claim(&mut self, wanted: &str, round: u32) -> String {
        let stem = if is_step_name(wanted) {
            wanted
        } else {
            DEFAULT_NAME
        };
        let mut name = stem.to_owned();
        while self.is_a_steps(&name) || self.taken.contains(&(name.to_lowercase(), round)) {
            let number = self.last_numbers.entry(stem.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{stem}-{number}");
        }
        self.taken.insert((name.to_lowercase(), round));
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_plain_and_is_neither_a_steps_nor_another_reviews() {
        let service = toml::from_str("step = [{name = 'Lint-2'}]").unwrap();
        let mut names = ExportNames::new(&service, &[]);
        assert_eq!(names.claim("lint", 0), "lint");
        assert_eq!(names.claim("LINT", 0), "LINT-3");
        assert_eq!(names.claim("lint", 1), "lint");
        assert_eq!(names.claim("../lint", 0), "order");
    }
}
