//! Faults in the keys at the top of a service file.

use super::fault::Complaint;
use crate::flow::service::{Service, is_step_name};

pub const MAX_STEPS: usize = 64;

/// No service may have one of these names, since `POST /{service}` would clash with a route.
const ROUTES: [&str; 9] = [
    "jobs", "tasks", "owner", "events", "healthz", "me", "services", "decided", "lenses",
];

/// `default_review` is the index of the step that was added as that, if one was.
pub fn check(service: &Service, default_review: Option<usize>) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    complaints.extend(check_name(&service.name));
    complaints.extend(Complaint::unless_in_range(
        "price",
        Some(service.price),
        None,
    ));
    complaints.extend(Complaint::unless_in_range("budget", service.budget, None));
    complaints.extend(check_step_count(service.steps.len()));
    if default_review.is_none() {
        if service.review.is_some() {
            complaints.push(no_default_review("review"));
        }
        if !service.lenses.is_empty() {
            complaints.push(no_default_review("lenses"));
        }
    }
    complaints
}

fn check_name(name: &str) -> Option<Complaint> {
    let complaint = if name.is_empty() {
        let fix = "start the file with `name = \"…\"`";
        Complaint::new("missing_key", "the service has no name", fix)
    } else if !is_step_name(name) || name.contains(' ') {
        let says = format!("`{name}` cannot be part of an address");
        Complaint::new(
            "bad_name",
            says,
            "use up to 64 letters, digits, `-` and `_`",
        )
    } else if ROUTES.contains(&name) {
        let says = format!("/{name} is one of the server's routes");
        Complaint::new("bad_name", says, "choose another name")
    } else {
        return None;
    };
    Some(complaint.at("name"))
}

fn check_step_count(count: usize) -> Option<Complaint> {
    let complaint = if count == 0 {
        let fix = "add a `[[step]]` table";
        Complaint::new("no_steps", "the service has no steps", fix)
    } else if count > MAX_STEPS {
        let says = format!("the service has {count} steps, and the limit is {MAX_STEPS}");
        Complaint::new("too_many_steps", says, "split it into several services")
    } else {
        return None;
    };
    Some(complaint.at("step"))
}

fn no_default_review(key: &'static str) -> Complaint {
    let says = format!("`{key}` here is for the default review, which this service does not get");
    let fix = "move it into a review step, or remove it";
    Complaint::new("misplaced_key", says, fix).at(key)
}
