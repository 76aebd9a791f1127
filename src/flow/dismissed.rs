//! A finding that a person dismissed comes back dismissed, while the text under it has not changed.
//!
//! A person's review lists a mark for each dismissal so far: a hash of the finding and of the text that it is on.
//! So no earlier version of the work is needed to recognise one, and the job's state does not grow with them.

use std::collections::BTreeSet;

use super::machine::Machine;
use crate::packet::{Finding, FindingKey, Review, Severity};
use crate::work::{self, FindingKeys, Work};

impl Machine<'_> {
    fn marks(&self) -> BTreeSet<FindingKey> {
        let listed = self
            .state
            .dismissals
            .and_then(|index| self.review(index).dismissed.as_ref());
        listed.into_iter().flatten().cloned().collect()
    }

    /// Lists in a person's `review` what they and those before them dismissed, less what the review upholds.
    pub fn list_dismissals(&self, review: &mut Review, dismissed: &[&Finding], work: &Work) {
        let mut keys = FindingKeys::new(work, &self.state.digest);
        let mut marks = self.marks();
        marks.extend(dismissed.iter().map(|finding| keys.identify(finding).key));
        for key in review
            .findings
            .iter()
            .flat_map(|finding| keys.stored_keys(finding))
        {
            marks.remove(&key);
        }
        review.dismissed = Some(marks.into_iter().collect());
    }

    /// Marks the findings of new `reviews` that were dismissed before, and takes back the flags that they raised.
    pub fn carry_dismissals(&self, reviews: &mut [Review], bar: Severity) {
        let marks = self.marks();
        let mut findings = reviews.iter().flat_map(|review| &review.findings);
        if !findings.any(|finding| finding.dismissed_earlier || !marks.is_empty()) {
            return;
        }
        let work = Work::read(self.files());
        let mut keys = FindingKeys::new(&work, &self.state.digest);
        for review in reviews {
            let mut changed = false;
            for finding in &mut review.findings {
                let dismissed = keys
                    .stored_keys(finding)
                    .iter()
                    .any(|key| marks.contains(key));
                changed |=
                    std::mem::replace(&mut finding.dismissed_earlier, dismissed) != dismissed;
            }
            if changed {
                work::settle(review, &work, bar, &mut self.state.next_finding.clone());
            }
        }
    }
}
