//! A submitter's routes.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::body::{JsonBody, Parsed};
use super::request::{Caller, InPath, InQuery, Paging};
use super::response::{no_content, ok, with_status};
use crate::packet::limits::INPUT_VALUES;
use crate::packet::{Export, Extra, Job, JobId, JobPage, JobState, NextRound, Order, ProblemCode};
use crate::server::failure::{Failure, Result};
use crate::server::jobs;
use crate::server::jobs::order::Submitted;
use crate::server::jobs::read::JobQuery;
use crate::server::records::access;

const LONGEST_WAIT_SECONDS: f64 = 300.0;

/// The caller's role is checked first, so that nobody else can make the service read a large body.
async fn read_order(caller: &Caller, body: JsonBody) -> Result<Parsed<Order>> {
    access::require_submitter(&caller.me)?;
    let order: Parsed<Order> = body.read().await?;
    let Order {
        input,
        metadata,
        extra,
        ..
    } = &order.value;
    let given = [input, metadata, extra].into_iter().flat_map(Extra::values);
    if given.map(count_values).sum::<usize>() > INPUT_VALUES {
        let detail = "`input` and `metadata` are over the limit of 250,000 JSON values; send such data as a file";
        return Err(Failure::refused(ProblemCode::TooLarge, detail));
    }
    Ok(order)
}

fn count_values(value: &Value) -> usize {
    let members = match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => 0,
    };
    1 + members
}

async fn submit(caller: Caller, order: Parsed<Order>) -> Result<Response> {
    match jobs::order::submit(&caller.app, &caller.me, order.value, order.size).await? {
        Submitted::New(job) => Ok(with_status(StatusCode::CREATED, job)),
        Submitted::Repeat(job) => Ok(ok(job)),
    }
}

/// Order a job
#[utoipa::path(post, path = "/jobs", request_body = Order, responses(
    (status = 201, body = Job, description = "The new job"),
    (status = 200, body = Job, description = "The job that already has this key and this order"),
))]
pub async fn order(caller: Caller, body: JsonBody) -> Result<Response> {
    let order = read_order(&caller, body).await?;
    submit(caller, order).await
}

/// Check an order, and store nothing
#[utoipa::path(post, path = "/jobs/check", request_body = Order, responses(
    (status = 204, description = "It would be taken"),
))]
pub async fn check(caller: Caller, body: JsonBody) -> Result<Response> {
    let order = read_order(&caller, body).await?;
    jobs::order::check(&caller.app, &caller.me, order.value, order.size).await?;
    Ok(no_content())
}

/// Order a job from a service
///
/// Unknown top-level fields are the job's `input`.
#[utoipa::path(post, path = "/{service}", params(("service" = String, Path)), request_body = Order, responses(
    (status = 201, body = Job, description = "The new job"),
    (status = 200, body = Job, description = "The job that already has this key and this order"),
))]
pub async fn order_from(
    caller: Caller,
    InPath(service): InPath<String>,
    body: JsonBody,
) -> Result<Response> {
    let mut order = read_order(&caller, body).await?;
    if let Some(named) = &order.value.service
        && *named != service
    {
        let detail = format!(
            "the path names the service `{service}` and the order names `{named}`; give one"
        );
        return Err(Failure::refused(ProblemCode::BadOrder, detail));
    }
    order.value.service = Some(service);
    submit(caller, order).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WhichJobs {
    #[param(inline)]
    state: Option<JobState>,
    key: Option<String>,
}

/// List jobs, oldest first
#[utoipa::path(get, path = "/jobs", params(Paging, WhichJobs), responses(
    (status = 200, body = JobPage, description = "The caller's own, or for an owner all"),
))]
pub async fn list_jobs(
    caller: Caller,
    InQuery(paging): InQuery<Paging>,
    InQuery(which): InQuery<WhichJobs>,
) -> Result<Response> {
    let query = JobQuery {
        after: paging.after_number()?,
        limit: paging.limit(),
        state: which.state,
        key: which.key,
    };
    jobs::read::list(&caller.app, &caller.me, query)
        .await
        .map(ok)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Waiting {
    /// Seconds, up to 300, to hold the answer while the job is `working`.
    wait: Option<f64>,
    /// With `settled`, hold it while the job is `waiting` too.
    #[param(value_type = Option<String>)]
    until: Option<Until>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Until {
    Settled,
}

impl Waiting {
    fn patience(&self) -> Duration {
        let seconds = self.wait.unwrap_or(0.0).clamp(0.0, LONGEST_WAIT_SECONDS);
        // A `wait` that is not a number waits no time.
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }

    fn states_to_wait_out(&self) -> &'static [JobState] {
        match self.until {
            Some(Until::Settled) => &[JobState::Working, JobState::Waiting],
            None => &[JobState::Working],
        }
    }
}

/// Read a job, or wait for it
#[utoipa::path(get, path = "/jobs/{id}", params(("id" = String, Path), Waiting), responses(
    (status = 200, body = Job, description = "The job"),
))]
pub async fn job(
    caller: Caller,
    InPath(id): InPath<JobId>,
    InQuery(waiting): InQuery<Waiting>,
) -> Result<Response> {
    let watcher = caller.into_watcher();
    let job = jobs::read::wait_for(
        watcher,
        &id,
        waiting.patience(),
        waiting.states_to_wait_out(),
    )
    .await?;
    Ok(ok(job))
}

/// Bring a returned job's next round
#[utoipa::path(post, path = "/jobs/{id}/work", params(("id" = String, Path)), request_body = NextRound, responses(
    (status = 200, body = Job, description = "The job. The same id and body get the same answer again"),
))]
pub async fn next_round(
    caller: Caller,
    InPath(id): InPath<JobId>,
    body: JsonBody,
) -> Result<Response> {
    access::require_submitter(&caller.me)?;
    let round = body.read().await?;
    let job =
        jobs::steer::next_round(&caller.app, &caller.me, &id, round.value, round.size).await?;
    Ok(ok(job))
}

/// Stop a job
#[utoipa::path(post, path = "/jobs/{id}/cancel", params(("id" = String, Path)), responses(
    (status = 200, body = Job, description = "The stopped job"),
))]
pub async fn cancel(caller: Caller, InPath(id): InPath<JobId>) -> Result<Response> {
    access::require_submitter(&caller.me)?;
    jobs::steer::cancel(&caller.app, &caller.me, &id)
        .await
        .map(ok)
}

/// Export a job
///
/// For an owner, its submitter, and those who gave a verdict on it.
#[utoipa::path(get, path = "/owner/jobs/{id}/export", params(("id" = String, Path)), responses(
    (status = 200, body = Export, description = "Its work, reviews and attestations"),
))]
pub async fn export(caller: Caller, InPath(id): InPath<JobId>) -> Result<Response> {
    jobs::export::export(&caller.app, &caller.me, &id)
        .await
        .map(ok)
}
