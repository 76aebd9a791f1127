//! Faults in the tables that define lenses, models and webhooks.

use super::fault::Complaint;
use super::spelling::{nearest, use_one_of};
use crate::flow::definition::{BUILT_IN_LENSES, LensDef, ModelDef, Webhook};
use crate::flow::service::Service;
use crate::flow::step::Step;

pub fn check_lens(name: &str, lens: &LensDef, service: &Service) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    let kinds = [
        lens.ask.is_some(),
        !lens.run.is_empty(),
        lens.builtin.is_some(),
    ];
    if kinds.into_iter().filter(|&is_given| is_given).count() > 1 {
        let says = format!("the lens `{name}` is more than one kind of lens");
        let fix = "keep one of `ask`, `run` and `builtin`";
        complaints.push(Complaint::new("conflicting_keys", says, fix));
    }
    if let Some(builtin) = lens.builtin.as_deref()
        && !BUILT_IN_LENSES.contains(&builtin)
    {
        let says = format!("`{builtin}` is not a built-in lens");
        let fix = use_one_of(&BUILT_IN_LENSES);
        complaints.push(Complaint::new("unknown_lens", says, fix).at("builtin"));
    }
    complaints.extend(Complaint::unless_in_range(
        "threshold",
        lens.threshold,
        Some(1.0),
    ));
    complaints.extend(Complaint::unless_in_range("ratio", lens.ratio, None));
    complaints.extend(check_lens_is_used(name, &service.steps));
    complaints
}

fn check_lens_is_used(name: &str, steps: &[Step]) -> Option<Complaint> {
    let listed: Vec<_> = steps.iter().flat_map(Step::lens_names).collect();
    let listed: Vec<_> = listed.iter().map(String::as_str).collect();
    let may_be_chosen = BUILT_IN_LENSES.contains(&name) && steps.iter().any(|step| step.builtin);
    if may_be_chosen || listed.contains(&name) {
        return None;
    }
    let says = format!("no step runs the lens `{name}`");
    let fix = match nearest(name, &listed) {
        Some(meant) => format!("a step lists `{meant}`; spell the two alike"),
        None => "add it to a step's `lenses`, or remove it".into(),
    };
    Some(Complaint::new("unused_lens", says, fix).into_warning())
}

pub fn check_model(model: &ModelDef) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    if let Some(url) = &model.url {
        complaints.extend(check_url(url));
    }
    if let Some(variable) = &model.key_env {
        complaints.extend(check_variable("key_env", variable));
    }
    complaints.extend(Complaint::unless_in_range(
        "input_usd",
        model.input_usd,
        None,
    ));
    complaints.extend(Complaint::unless_in_range(
        "output_usd",
        model.output_usd,
        None,
    ));
    complaints
}

pub fn check_webhook(webhook: &Webhook) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    complaints.extend(check_url(&webhook.url));
    complaints.extend(check_variable("secret_env", &webhook.secret_env));
    for event in &webhook.events {
        if !Webhook::EVENTS.contains(&event.as_str()) {
            let says = format!("no webhook is sent for `{event}`");
            let fix = format!("use any of: {}", Webhook::EVENTS.join(", "));
            complaints.push(Complaint::new("unknown_event", says, fix).at("events"));
        }
    }
    complaints
}

fn check_url(address: &str) -> Option<Complaint> {
    if url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return None;
    }
    let says = format!("`{address}` is not a web address");
    Some(Complaint::new("bad_url", says, "start it with https://").at("url"))
}

/// The value may be a secret that was pasted in the name's place, so the words do not repeat it.
fn check_variable(key: &'static str, name: &str) -> Option<Complaint> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_webhook_secret = name.starts_with("whsec_");
    if is_plain && !name.is_empty() && !is_webhook_secret {
        return None;
    }
    let says = "this is not the name of an environment variable";
    let fix = "put the secret in an environment variable, and only that variable's name here";
    Some(Complaint::new("bad_variable", says, fix).at(key))
}
