//! What a maker is told in a redo: the findings that stand, and the reviewers' notes.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::packet::{Finding, FindingId, Review, Ruling};

/// It is empty in a first round.
pub struct Feedback<'a> {
    pub findings: Vec<&'a Finding>,
    pub notes: Vec<&'a str>,
}

impl<'a> Feedback<'a> {
    /// `to_answer` holds indexes into `reviews`.
    pub fn gather(reviews: &'a [Review], to_answer: &[usize]) -> Self {
        let reviews = || to_answer.iter().filter_map(|&index| reviews.get(index));
        let rulings: HashMap<&FindingId, &Ruling> =
            reviews().flat_map(|review| &review.rulings).collect();
        let stands = |finding: &&Finding| match rulings.get(&finding.id) {
            Some(Ruling::Confirmed) => true,
            Some(Ruling::Dismissed) => false,
            None => !finding.dismissed_earlier && !finding.suppressed,
        };
        let notes = reviews().filter_map(|review| review.note.as_deref());
        Self {
            findings: reviews()
                .flat_map(|review| &review.findings)
                .filter(stands)
                .collect(),
            notes: notes.filter(|note| !note.is_empty()).collect(),
        }
    }

    /// Adds the notes, and those `findings` that concern one request, to a model's state.
    pub fn add_to(&self, state: &mut Value, findings: Vec<Value>) {
        if !findings.is_empty() {
            state["findings"] = findings.into();
        }
        if !self.notes.is_empty() {
            state["notes"] = json!(self.notes);
        }
    }
}

/// A finding as a model is told it. It is placed by the `label` of its passage, or else by its file.
pub fn for_model(finding: &Finding, label: Option<&str>) -> Value {
    let mut told = json!({});
    if let Some(label) = label {
        told["segment"] = label.into();
    } else if let Some(file) = finding.at.as_ref().and_then(|at| at.file.as_deref()) {
        told["file"] = file.into();
    }
    if let Some(quote) = finding.quote() {
        told["quote"] = quote.into();
    }
    told["says"] = finding.says.as_str().into();
    if let Some(suggest) = &finding.suggest {
        told["suggest"] = suggest.as_str().into();
    }
    told
}
