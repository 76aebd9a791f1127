//! Faults in one step's name, in who does it, and in its values.

use std::collections::HashSet;

use super::fault::Complaint;
use crate::flow::service::{Service, is_step_name};
use crate::flow::step::{Actor, Step};
use crate::packet::{File, ProblemCode, TaskKind, is_plain_name};
use crate::work;

/// `default_review` is the index of the step that was added as that, if one was.
pub fn check_name(
    service: &Service,
    index: usize,
    default_review: Option<usize>,
) -> Option<Complaint> {
    if Some(index) == default_review {
        // Any clash is reported at the step that the file has.
        return None;
    }
    let name = &service.steps[index].name;
    let is_twin = |other: usize| service.steps[other].name.to_lowercase() == name.to_lowercase();
    let complaint = if name.is_empty() {
        Complaint::new("missing_key", "this step has no name", "add `name = \"…\"`")
    } else if !is_step_name(name) {
        let says = format!("`{name}` cannot name a file in the export");
        let fix = "use up to 64 letters, digits, spaces, `-` and `_`";
        Complaint::new("bad_name", says, fix)
    } else if default_review.is_some_and(is_twin) {
        let says = format!("`{name}` is the name of the default review");
        let fix = "rename this step, or make it a review with `review = \"adversarial\"`";
        Complaint::new("duplicate_step", says, fix)
    } else if (0..index).any(is_twin) {
        let says = format!("two steps are named `{name}`");
        Complaint::new("duplicate_step", says, "rename one")
    } else {
        return None;
    };
    Some(complaint.at("name"))
}

/// Whether the step asks one thing, of someone who can do it.
pub fn check_actor(step: &Step) -> Option<Complaint> {
    let name = &step.name;
    if step.by.is_some() && !step.run.is_empty() {
        let says = format!("`{name}` has both `by` and `run`");
        return Some(Complaint::new("conflicting_keys", says, "keep one").at("run"));
    }
    if step.review.is_some() && step.attest.is_some() {
        let says = format!("`{name}` both reviews and attests");
        let fix = "split it into a review step and a signing step after it";
        return Some(Complaint::new("conflicting_keys", says, fix).at("attest"));
    }
    match (step.actor(), step.kind()) {
        (Actor::Person(role), _) => check_persons_step(step, role),
        (Actor::Ai, TaskKind::Make) if step.by.is_none() => {
            let fix = "add `by = \"ai\"`, `by = \"submitter\"`, `by = \"<role>\"`, \
                       `run = [\"program\"]` or `review = \"adversarial\"`";
            Some(Complaint::new("missing_key", format!("nobody does `{name}`"), fix).at("by"))
        }
        (_, TaskKind::Attest | TaskKind::Checklist) => {
            let says = format!("only a person can do `{name}`");
            let fix = "set `by` to a role, such as `signer`";
            Some(Complaint::new("needs_person", says, fix).at("by"))
        }
        (Actor::Program, TaskKind::Adversarial | TaskKind::Affirmative) => {
            let says = format!("`{name}` is a review, and runs programs only as lenses");
            let fix = "put `run` in a `[lens.NAME]` table, and list that name in `lenses`";
            Some(Complaint::new("misplaced_key", says, fix).at("run"))
        }
        (Actor::Submitter, TaskKind::Adversarial | TaskKind::Affirmative) => {
            let says = format!("the submitter cannot review at `{name}`");
            let fix =
                "name a role, and put `self_review = true` at the top if submitters may hold it";
            Some(Complaint::new("bad_role", says, fix).at("by"))
        }
        (Actor::Ai, TaskKind::Adversarial | TaskKind::Affirmative) | (_, TaskKind::Make) => None,
    }
}

fn check_persons_step(step: &Step, role: &str) -> Option<Complaint> {
    let name = &step.name;
    if !is_role(role) {
        let says = format!("`{role}` cannot be a step's role");
        let fix = "write exactly `ai` or `submitter`, or a role such as `reviewer`, \
                   with no space at either end";
        return Some(Complaint::new("bad_role", says, fix).at("by"));
    }
    if step.makes_work() && step.prompt.is_none() {
        let says = format!("`{name}` asks nothing of its person");
        let fix = "add `review = \"adversarial\"`, a `prompt`, a `checklist` or `attest`";
        return Some(Complaint::new("missing_key", says, fix).at("by"));
    }
    if let Some(sentence) = &step.attest
        && sentence.trim().is_empty()
    {
        let says = format!("`{name}` attests nothing");
        let fix = "write the sentence that is signed";
        return Some(Complaint::new("bad_value", says, fix).at("attest"));
    }
    None
}

pub fn check_values(step: &Step) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    if let Some(role) = step.hand_off.iter().find(|role| !is_role(role)) {
        let says = format!("work cannot be handed to `{role}`");
        let fix = "list roles, such as `counsel`";
        complaints.push(Complaint::new("bad_role", says, fix).at("hand_off"));
    }
    if has_empty_or_repeated_item(&step.checklist) {
        let says = "the checklist has an empty or repeated item";
        let fix = "give each item words of its own";
        complaints.push(Complaint::new("bad_value", says, fix).at("checklist"));
    }
    if let Some(output) = &step.output
        && is_bad_file_name(output)
    {
        let says = format!("`{output}` cannot name a job's file");
        let fix = "use a relative name, such as `draft.md`";
        complaints.push(Complaint::new("bad_name", says, fix).at("output"));
    }
    complaints
}

fn has_empty_or_repeated_item(items: &[String]) -> bool {
    let distinct: HashSet<_> = items.iter().collect();
    distinct.len() < items.len() || items.iter().any(|item| item.trim().is_empty())
}

fn is_bad_file_name(name: &str) -> bool {
    let checked = work::check_files(&[File::new(name, "")]);
    checked.is_err_and(|problem| problem.code == ProblemCode::BadName)
}

/// Whether a token can hold it. A slip for `ai` or `submitter` is refused too, because its jobs
/// would wait for a person who does not exist.
fn is_role(role: &str) -> bool {
    let word = role
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    let is_slip = word == "ai" || strsim::osa_distance(&word, "submitter") <= 1;
    is_plain_name(role) && !is_slip
}
