//! Faults in a step's list of lenses.

use std::collections::HashMap;

use super::fault::Complaint;
use super::spelling::nearest;
use crate::flow::definition::BUILT_IN_LENSES;
use crate::flow::service::Service;
use crate::flow::step::Step;

pub fn check(step: &Step, service: &Service) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    let mut lenses_by_question = HashMap::new();
    for lens in &step.lenses {
        let asked_before_by = lenses_by_question.insert(question(lens, service), lens);
        let complaint = if lens.trim().is_empty() {
            let fix = "name it, or remove it";
            Some(Complaint::new("bad_name", "a lens has no name", fix))
        } else if let Some(earlier) = asked_before_by {
            Some(repeated(earlier, lens))
        } else {
            check_spelling(lens, service)
        };
        complaints.extend(complaint.map(|complaint| complaint.at("lenses")));
    }
    complaints
}

/// What the lens asks, without case or punctuation. A lens with no `ask` goes by its name.
fn question(lens: &str, service: &Service) -> String {
    let ask = service.lens.get(lens).and_then(|lens| lens.ask.as_deref());
    let text = ask.unwrap_or(lens).to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

fn repeated(earlier: &str, lens: &str) -> Complaint {
    if earlier == lens {
        let says = format!("`{lens}` is listed twice");
        return Complaint::new("duplicate_lens", says, "list it once");
    }
    let says =
        format!("`{earlier}` and `{lens}` ask the same question, which is one check and not two");
    Complaint::new("same_question", says, "give each a concern of its own").into_warning()
}

/// Any name is a lens, since a model is asked about it. One close to a known name may be a slip.
fn check_spelling(lens: &str, service: &Service) -> Option<Complaint> {
    let mut known = BUILT_IN_LENSES.to_vec();
    known.extend(service.lens.keys().map(String::as_str));
    if known.contains(&lens) {
        return None;
    }
    let meant = nearest(lens, &known)?;
    let says = format!("`{lens}` is not defined, so a model is asked about it");
    Some(Complaint::new("near_lens", says, format!("did you mean `{meant}`?")).into_warning())
}
