//! What a review's signals and verdict amount to, for whoever shows them or acts on them.

use super::finding::{Finding, Severity};
use super::review::{Review, ReviewKind, Verdict};

/// What a review says of one lens. Later ones outweigh earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    /// It is named, but did not look for faults.
    Silent,
    /// It looked, and nothing that it found reaches the bar.
    Clear,
    /// It could not tell.
    Unsure,
    Flagged,
}

impl Review {
    /// Only a lens that looked for faults can be clear. None runs in a person's review, and in an
    /// affirmative one they look for additions.
    pub fn signal(&self, lens: &str) -> Signal {
        let lenses_sought_faults = self.by.is_none() && self.kind == ReviewKind::Adversarial;
        match self.signals.get(lens) {
            Some(Some(true)) => Signal::Flagged,
            Some(None) => Signal::Unsure,
            Some(Some(false)) if lenses_sought_faults => Signal::Clear,
            Some(Some(false)) | None => Signal::Silent,
        }
    }

    /// Whether it withholds its pass for a reason that no bar and no ruling can lift: it rejects
    /// the work, or flags it with no finding that would explain that.
    pub fn objects_outright(&self, bar: Severity) -> bool {
        // Its author may have judged by the usual bar, and not by this step's.
        let least = bar.min(Severity::default());
        let explains_a_flag = |finding: &Finding| {
            finding.severity >= least && !finding.suppressed && !finding.outside_change
        };
        match self.verdict {
            Some(Verdict::Rejected) => true,
            Some(Verdict::Flagged) => !self.findings.iter().any(explains_a_flag),
            Some(Verdict::Pass) | None => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn review(mut fields: Value) -> Review {
        fields["lenses"] = json!(["ran", "named"]);
        fields["signals"] = json!({"ran": false});
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn only_a_lens_that_looked_for_faults_is_clear() {
        let by_lenses = review(json!({"findings": []}));
        assert_eq!(by_lenses.signal("ran"), Signal::Clear);
        assert_eq!(by_lenses.signal("named"), Signal::Silent);
        let by_person = review(json!({"findings": [], "by": "pat"}));
        assert_eq!(by_person.signal("ran"), Signal::Silent);
        let of_offers = review(json!({"findings": [], "kind": "affirmative"}));
        assert_eq!(of_offers.signal("ran"), Signal::Silent);
    }

    #[test]
    fn a_flag_that_its_findings_explain_yields_to_a_higher_bar() {
        let flagged = review(json!({"findings": [{"says": "x"}], "verdict": "flagged"}));
        assert!(!flagged.objects_outright(Severity::High));
        let rejected = review(json!({"findings": [{"says": "x"}], "verdict": "rejected"}));
        assert!(rejected.objects_outright(Severity::High));
    }
}
