//! A finding that a person dismissed comes back dismissed, while it has the same lasting key.
//!
//! A person's review lists the key of each dismissal so far. So no earlier version of the work is
//! needed to recognise one, and the job's state does not grow with them.

use std::collections::BTreeSet;

use crate::packet::{Digest, File, Finding, FindingKey, Review, Severity};
use crate::work::{self, FindingKeys, Work};

#[derive(Debug, Default)]
pub struct Dismissals(BTreeSet<FindingKey>);

impl Dismissals {
    pub fn listed_in(review: &Review) -> Self {
        Self(review.dismissed.iter().flatten().cloned().collect())
    }

    /// The keys in order, for a person's review to list.
    pub fn into_list(self) -> Vec<FindingKey> {
        self.0.into_iter().collect()
    }

    /// Takes in one person's rulings. If they dismissed one finding and upheld another with the
    /// same key, the key is not dismissed: doubt is not a pass.
    pub fn update(&mut self, dismissed: &[&Finding], upheld: &[Finding], keys: &mut FindingKeys) {
        for finding in dismissed {
            self.0.insert(keys.identify(finding).key);
        }
        for finding in upheld {
            for key in keys.stored_keys(finding) {
                self.0.remove(&key);
            }
        }
    }

    /// Sets `dismissed_earlier` on each finding of new `reviews`, whatever its sender claimed, and
    /// takes back the flags that the dismissed ones raised.
    pub fn carry(&self, reviews: &mut [Review], files: &[File], digest: &Digest, bar: Severity) {
        let mut findings = reviews.iter().flat_map(|review| &review.findings);
        let may_change = |finding: &Finding| finding.dismissed_earlier || !self.0.is_empty();
        if !findings.any(may_change) {
            return;
        }
        let work = Work::read(files);
        let mut keys = FindingKeys::new(&work, digest);
        for review in reviews {
            let mut has_changed = false;
            for finding in &mut review.findings {
                let its_keys = keys.stored_keys(finding);
                let is_dismissed = its_keys.iter().any(|key| self.0.contains(key));
                has_changed |= finding.dismissed_earlier != is_dismissed;
                finding.dismissed_earlier = is_dismissed;
            }
            if has_changed {
                // Only the signals and the verdict matter here: the job numbers the findings.
                work::settle(review, &work, bar, &mut 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::packet::{Verdict, digest};

    /// Whether a finding on line 1 still flags the work, after rulings on findings on these lines.
    fn flags_after(dismissed_line: usize, upheld_line: usize) -> bool {
        let on_line = |line| -> Finding {
            let finding = json!({"id": "f1", "lens": "l", "says": "x", "at": {"line": line}});
            serde_json::from_value(finding).unwrap()
        };
        let files = [File::new("a.txt", "twin\ntwin\nother\n")];
        let digest = digest(&files);
        let work = Work::read(&files);
        let mut dismissals = Dismissals::default();
        let mut keys = FindingKeys::new(&work, &digest);
        dismissals.update(
            &[&on_line(dismissed_line)],
            &[on_line(upheld_line)],
            &mut keys,
        );

        let mut reviews = [Review {
            findings: vec![on_line(1)],
            verdict: Some(Verdict::Flagged),
            ..Review::default()
        }];
        dismissals.carry(&mut reviews, &files, &digest, Severity::Medium);
        reviews[0].verdict == Some(Verdict::Flagged)
    }

    #[test]
    fn a_dismissal_takes_back_the_flag_unless_a_twin_was_upheld() {
        assert!(!flags_after(1, 3));
        assert!(flags_after(1, 2));
    }
}
