//! What a submitter sends: the order that starts a job, and each next round.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::brought::keep_brought_reviews;
use super::files::{self, has_work};
use super::job::ChangingJob;
use super::making::{Delivery, take_delivery};
use super::turns::{finish_turn, start_turn};
use crate::flow::change::{Change, Next, Stored};
use crate::flow::service::Service;
use crate::flow::state::{Sandbox, State};
use crate::flow::step::Actor;
use crate::packet::{JobId, NextRound, Order, Problem, ProblemCode};
use crate::work::{self, Intake};

/// Starts a job from its order. `server_simulates` says whether the server is a sandbox.
pub fn start(
    service: &Service,
    id: &JobId,
    order: Order,
    server_simulates: bool,
) -> Result<Change, Problem> {
    check_price(service, &order)?;
    let mut state = State::new(service);
    state.sandbox = sandbox_for(&order, server_simulates)?;
    let Intake { order, digest, .. } = take_in(order, service, &mut state)?;
    state.digest = digest;
    state.wanted_verdicts = order.verdicts;

    let first_step = &service.steps[0];
    let submitter_is_first = first_step.actor() == Actor::Submitter;
    let needs_work = submitter_is_first || !first_step.makes_work();
    if needs_work && !has_work(&order.files) {
        return Err(no_work());
    }

    let nothing_stored = Stored {
        job: id,
        files: &[],
        reviews: &[],
        review_hashes: &[],
        input: &order.input,
        spent_usd: 0.0,
        // No review can end in this change, so nothing is picked for an audit.
        dice: 1.0,
    };
    let mut job = ChangingJob::new(service, state, nothing_stored);
    job.new_files = Some(order.files);
    keep_brought_reviews(&mut job, order.reviews, 0);
    let next = if submitter_is_first {
        // The order itself was the submitter's turn.
        job.record_turn(None);
        finish_turn(&mut job)
    } else {
        start_turn(&mut job)
    };
    Ok(job.into_change(next))
}

pub fn take_next_round(job: &mut ChangingJob, round: NextRound) -> Result<Next, Problem> {
    job.state.digest.check_is(&round.digest)?;
    if round.files.is_empty() {
        return Err(no_work());
    }
    let steps = job.state.progress.iter();
    let made_by_steps: HashSet<_> = steps
        .flat_map(|step| &step.made)
        .map(String::as_str)
        .collect();
    let files = files::next_round(job.files(), round.files, &made_by_steps);
    if !has_work(&files) {
        return Err(no_work());
    }
    let order = Order {
        files,
        reviews: round.reviews,
        ..Order::default()
    };
    let Intake { order, .. } = take_in(order, job.service, &mut job.state)?;
    let delivery = Delivery {
        files: Some(order.files),
        reviews: order.reviews,
    };
    Ok(take_delivery(job, delivery))
}

/// Checks the order's files and settles its reviews. None of those can pose as a person's.
fn take_in(mut order: Order, service: &Service, state: &mut State) -> Result<Intake, Problem> {
    for review in &mut order.reviews {
        review.by = None;
    }
    let intake = work::intake_lean(order, service.bar(), state.next_finding)?;
    state.next_finding = intake.next_finding;
    Ok(intake)
}

fn check_price(service: &Service, order: &Order) -> Result<(), Problem> {
    let Service { name, price, .. } = service;
    if let Some(max) = order.max_usd
        && max < *price
    {
        let detail = format!(
            "{name} costs ${price:.2}, and the order's max_usd is {max}; raise it to {price}"
        );
        return Err(Problem::new(ProblemCode::OverMaxUsd, detail));
    }
    Ok(())
}

/// How the order's reviews are to be simulated, if they are.
fn sandbox_for(order: &Order, server_simulates: bool) -> Result<Option<Sandbox>, Problem> {
    let asked = match order.metadata.get("sandbox") {
        None | Some(Value::Null | Value::Bool(false)) => None,
        Some(asked) => Some(asked),
    };
    if !server_simulates {
        if asked.is_some() {
            let detail = "the order asks for a sandbox, and this service is real; \
                          remove metadata.sandbox, or use `serve --sandbox`";
            return Err(Problem::new(ProblemCode::NoSandbox, detail));
        }
        return Ok(None);
    }
    let review = match asked.and_then(|asked| asked.get("review")) {
        None | Some(Value::Null) => return Ok(Some(Sandbox::Pass)),
        Some(review) => review,
    };
    Sandbox::deserialize(review).map(Some).map_err(|why| {
        let detail = format!("metadata.sandbox.review: {why}");
        Problem::new(ProblemCode::BadSandbox, detail)
    })
}

fn no_work() -> Problem {
    let detail = "there is no work to review; send a file that is neither a source nor a reference";
    Problem::new(ProblemCode::NoWork, detail)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sandbox_simulates_every_order_that_it_takes() {
        let simulation = |asked: Value| {
            let order = serde_json::from_value(json!({"metadata": {"sandbox": asked}})).unwrap();
            sandbox_for(&order, true).map_err(|problem| problem.code)
        };
        for asked in [json!(false), json!(true), json!({"review": null})] {
            assert_eq!(simulation(asked), Ok(Some(Sandbox::Pass)));
        }
        let flag_once = simulation(json!({"review": "flag_once"}));
        assert_eq!(flag_once, Ok(Some(Sandbox::FlagOnce)));
        let unknown = simulation(json!({"review": "never"}));
        assert_eq!(unknown, Err(ProblemCode::BadSandbox));
    }
}
