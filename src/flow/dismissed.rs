//! A finding that a person dismissed comes back dismissed, while the text under it has not changed.
//!
//! A person's review lists a mark for each dismissal so far: a hash of the finding and of the text that it is on.
//! So no earlier version of the work is needed to recognise one, and the job's state does not grow with them.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::machine::Machine;
use crate::packet::{Finding, Review, Severity, sha256};
use crate::work::{self, Position, Work};

pub(super) const FIELD: &str = "dismissed";

struct Marker<'a> {
    work: &'a Work,
    digest: &'a str,
    /// Many findings can be on one long segment.
    texts: HashMap<(usize, usize, usize), String>,
}

impl<'a> Marker<'a> {
    fn new(work: &'a Work, digest: &'a str) -> Self {
        Self {
            work,
            digest,
            texts: HashMap::new(),
        }
    }

    fn mark(&mut self, finding: &Finding) -> String {
        let work = self.work;
        let place = match finding.at.as_ref().and_then(|at| work.place(at)) {
            // With no place, the finding is on all of the work.
            None => json!([self.digest, finding.at]),
            Some(spot) => {
                let text = self
                    .texts
                    .entry((spot.document, spot.first, spot.last))
                    .or_insert_with(|| {
                        let segments = (spot.first..=spot.last).map(|segment| Position {
                            segment,
                            ..spot.position()
                        });
                        let texts: Vec<_> = segments
                            .map(|at| (work.text(at), work.source_text(at)))
                            .collect();
                        sha256(json!(texts).to_string().as_bytes())
                    });
                let document = &work.documents[spot.document];
                json!([
                    document.name,
                    document.key(spot.first),
                    text,
                    spot.start,
                    spot.end
                ])
            }
        };
        // A model words the same finding differently each time that it picks a segment.
        let says = (finding.probability.is_none() || finding.at.is_none()).then_some(&finding.says);
        sha256(json!([finding.lens, says, place]).to_string().as_bytes())[..24].into()
    }
}

impl Machine<'_> {
    fn marks(&self) -> BTreeSet<String> {
        let listed = self
            .state
            .dismissals
            .and_then(|index| self.review(index).extra.get(FIELD)?.as_array());
        listed
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(Into::into)
            .collect()
    }

    /// Lists in a person's `review` what they and those before them dismissed, less what the review upholds.
    pub fn list_dismissals(&self, review: &mut Review, dismissed: &[&Finding], work: &Work) {
        let mut marker = Marker::new(work, &self.state.digest);
        let mut marks = self.marks();
        marks.extend(dismissed.iter().map(|finding| marker.mark(finding)));
        for finding in &review.findings {
            marks.remove(&marker.mark(finding));
        }
        review
            .extra
            .insert(FIELD.into(), marks.into_iter().collect());
    }

    /// Marks the findings of new `reviews` that were dismissed before, and takes back the flags that they raised.
    pub fn carry_dismissals(&self, reviews: &mut [Review], bar: Severity) {
        let marks = self.marks();
        let mut findings = reviews.iter().flat_map(|review| &review.findings);
        if !findings.any(|finding| finding.dismissed_earlier || !marks.is_empty()) {
            return;
        }
        let work = Work::read(self.files());
        let mut marker = Marker::new(&work, &self.state.digest);
        for review in reviews {
            let mut changed = false;
            for finding in &mut review.findings {
                let dismissed = marks.contains(&marker.mark(finding));
                changed |=
                    std::mem::replace(&mut finding.dismissed_earlier, dismissed) != dismissed;
            }
            if changed {
                work::settle(review, &work, bar, &mut self.state.next_finding.clone());
            }
        }
    }
}
