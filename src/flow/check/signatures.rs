//! Faults in where a service's signatures stand: each must be on reviewed bytes, and on final ones.

use super::fault::Complaint;
use super::paths::{Author, UnreviewedSignature, find_unreviewed_signature};
use crate::flow::service::Service;
use crate::packet::TaskKind;

/// The first fault, with the index of the step that it is reported at.
pub fn check(service: &Service) -> Option<(usize, Complaint)> {
    if let Some(found) = find_unreviewed_signature(service) {
        return Some((found.signer, unreviewed(service, found)));
    }
    let steps = &service.steps;
    let signer = steps
        .iter()
        .position(|step| step.kind() == TaskKind::Attest)?;
    let changer = (signer..steps.len()).find(|&step| may_change_work(service, step))?;
    let name = &steps[changer].name;
    let signer = &steps[signer].name;
    let says =
        format!("if `{name}` changes the work, the signature from `{signer}` will not verify");
    let fix = format!("move it before `{signer}`");
    let complaint = Complaint::new("change_after_attest", says, fix);
    Some((changer, complaint.at("name").into_warning()))
}

fn unreviewed(service: &Service, found: UnreviewedSignature) -> Complaint {
    let signer = &service.steps[found.signer].name;
    let add_review = "add a step with `review = \"adversarial\"`";
    let (work, fix) = match found.author {
        Author::Order => (
            "the order's work".into(),
            format!("{add_review} before `{signer}`"),
        ),
        Author::Step(step) => {
            let maker = &service.steps[step].name;
            let fix = format!("{add_review} between `{maker}` and `{signer}`");
            (format!("the work of `{maker}`"), fix)
        }
        Author::Redo(step) => {
            let maker = &service.steps[step].name;
            let fix =
                format!("put an adversarial review with `of = \"{maker}\"` before `{signer}`");
            (format!("a redo of `{maker}`"), fix)
        }
    };
    let says = format!("`{signer}` could sign {work}, which no adversarial review has passed");
    Complaint::new("review_after_attest", says, fix).at("attest")
}

fn may_change_work(service: &Service, index: usize) -> bool {
    let step = &service.steps[index];
    match step.kind() {
        TaskKind::Attest | TaskKind::Checklist => false,
        TaskKind::Make | TaskKind::Affirmative => true,
        // A person may edit. One who only stands in is counted at the review that calls on them.
        TaskKind::Adversarial => {
            service.has_stand_in(index) || (step.is_by_person() && step.when.is_none())
        }
    }
}
