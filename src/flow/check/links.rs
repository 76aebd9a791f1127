//! Faults in the keys that tie a step to others: `of`, `rounds`, `exhausted`, `audit` and `when`.

use super::fault::Complaint;
use super::spelling::{advise, use_one_of};
use crate::flow::service::{Exhausted, Service};
use crate::flow::step::Step;
use crate::packet::TaskKind;

/// Checks the service's step at this index.
pub fn check(service: &Service, index: usize) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    complaints.extend(check_maker(service, index));
    complaints.extend(check_exhausted(service, index));
    complaints.extend(check_audit(service, index));
    complaints.extend(check_reachable(service, index));
    complaints
}

/// Whether there is a step for this one to send work back to.
fn check_maker(service: &Service, index: usize) -> Option<Complaint> {
    let step = &service.steps[index];
    let makers = names_where(&service.steps[..index], Step::makes_work);
    let Some(of) = step.of.as_deref() else {
        let wants_redos = !step.makes_work() && step.rounds.is_some_and(|rounds| rounds > 0);
        if !wants_redos || !makers.is_empty() {
            return None;
        }
        let says = format!(
            "no step before `{}` makes work, so none can redo it",
            step.name
        );
        let fix = "start with a step that has `by = \"submitter\"`";
        return Some(Complaint::new("bad_of", says, fix).at("rounds"));
    };
    if makers.contains(&of) {
        return None;
    }
    if service.position(of).is_none() {
        return Some(unknown_step("of", of, &makers));
    }
    let says = format!("`{of}` is not an earlier step that makes work");
    let fix = "name the step that is to redo flagged work";
    Some(Complaint::new("bad_of", says, fix).at("of"))
}

fn check_exhausted(service: &Service, index: usize) -> Option<Complaint> {
    let step = &service.steps[index];
    let name = &step.name;
    let target = step.exhausted.as_deref()?;
    let later = &service.steps[index + 1..];
    if target == "deliver" {
        let skipped = &later.iter().find(|other| other.is_by_person())?.name;
        let says = format!("delivering at `{name}` would skip the person at `{skipped}`");
        let fix = "use `\"stop\"`, or name a later step where a person reviews";
        return Some(Complaint::new("deliver_before_person", says, fix).at("exhausted"));
    }
    let mut choices = names_where(later, |other| can_stand_in(other, step));
    choices.extend(["stop", "deliver"]);
    if choices.contains(&target) {
        return None;
    }
    if service.position(target).is_none() {
        return Some(unknown_step("exhausted", target, &choices));
    }
    let says = format!("`{target}` is not a later step where a person reviews as `{name}` does");
    Some(Complaint::new("bad_exhausted", says, use_one_of(&choices)).at("exhausted"))
}

/// A person's adversarial review can take the place of any review. Others must be of its kind.
fn can_stand_in(step: &Step, review: &Step) -> bool {
    step.is_by_person() && (step.kind() == TaskKind::Adversarial || step.review == review.review)
}

fn check_audit(service: &Service, index: usize) -> Option<Complaint> {
    let step = &service.steps[index];
    let share = step.audit?;
    let complaint = if !(0.0..=1.0).contains(&share) {
        let says = "`audit` is a share, from 0 to 1";
        Complaint::new("out_of_range", says, "for one job in ten, use 0.1")
    } else if !service.has_stand_in(index) {
        let says = format!("`{}` has nobody to audit its passes", step.name);
        let fix = "set `exhausted` to a step where a person reviews";
        Complaint::new("audit_without_person", says, fix)
    } else {
        return None;
    };
    Some(complaint.at("audit"))
}

/// A step with `when` runs only if an earlier review names it.
fn check_reachable(service: &Service, index: usize) -> Option<Complaint> {
    let step = &service.steps[index];
    let names_it = |review| service.exhausted(review) == Exhausted::Person(index);
    if step.when.is_none() || (0..index).any(names_it) {
        return None;
    }
    let name = &step.name;
    let fix = format!("add `exhausted = \"{name}\"` to an earlier review, or remove `when`");
    Some(Complaint::new("unreachable_step", format!("`{name}` can never run"), fix).at("when"))
}

fn unknown_step(key: &'static str, name: &str, choices: &[&str]) -> Complaint {
    let fix = if choices.is_empty() {
        format!("remove `{key}`")
    } else {
        advise(name, choices)
    };
    Complaint::new("unknown_step", format!("there is no step `{name}`"), fix).at(key)
}

fn names_where(steps: &[Step], is_wanted: impl Fn(&Step) -> bool) -> Vec<&str> {
    let wanted = steps.iter().filter(|step| is_wanted(step));
    wanted.map(|step| step.name.as_str()).collect()
}
