//! The finding that tells a reviewer why they are asked again. The model is never told of it.

use crate::packet::{Finding, Job, JobId, Order, Review, Severity};

/// The name of a warning's lens, and of its review's step.
const NAME: &str = "bridge";

pub fn add(order: &mut Order, says: String) {
    let finding = Finding {
        lens: NAME.into(),
        severity: Severity::High,
        says,
        ..Finding::default()
    };
    order.reviews.push(Review {
        step: NAME.into(),
        findings: vec![finding],
        ..Review::default()
    });
}

pub fn is_warning(finding: &Finding) -> bool {
    finding.lens == NAME
}

/// Whether the job has a warning that no person has decided since. A service of lenses alone would
/// otherwise be asked again for ever.
pub fn is_unread(job: &Job) -> bool {
    for review in job.reviews.iter().rev() {
        if review.step == NAME {
            return true;
        }
        if review.by.is_some() {
            return false;
        }
    }
    false
}

pub fn still_asked(job: &JobId) -> String {
    format!(
        "The verdict on {job} was posted, and the run still asks the same. Check whether it has \
         been acted on."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_person_reads_a_warning() {
        let mut job = Job::default();
        assert!(!is_unread(&job));
        let mut order = Order::default();
        add(&mut order, "Look again.".into());
        job.reviews = order.reviews;
        job.reviews.push(Review::default());
        assert!(is_unread(&job));
        job.reviews.push(Review {
            by: Some("rae".into()),
            ..Review::default()
        });
        assert!(!is_unread(&job));
    }
}
