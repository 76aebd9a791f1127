//! A submitter's routes.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::request::{Caller, Id, Json, Params};
use super::{Page, ok, send};
use crate::packet::{Export, Job, JobPage, JobState, NextRound, Order, Problem, ProblemCode};
use crate::server::orders::{self, Submitted};
use crate::server::{Result, access};

const LONGEST_WAIT_SECONDS: f64 = 300.0;

async fn place(
    caller: Caller,
    service: Option<String>,
    body: Json,
    only_check: bool,
) -> Result<Response> {
    access::may_order(&caller.me)?;
    let (mut order, size) = body.read::<Order>().await?;
    if let Some(service) = service {
        let named = order.service.get_or_insert_with(|| service.clone());
        if *named != service {
            let detail = format!(
                "the path names the service `{service}` and the order names `{named}`; give one"
            );
            return Err(Problem::new(ProblemCode::BadOrder, detail).into());
        }
    }
    Ok(
        match orders::submit(&caller.app, &caller.me, order, size, only_check).await? {
            Submitted::New(job) => send(StatusCode::CREATED, job),
            Submitted::Repeat(job) => ok(job),
            Submitted::Checked => StatusCode::NO_CONTENT.into_response(),
        },
    )
}

/// Order a job
#[utoipa::path(post, path = "/jobs", request_body = Order, responses(
    (status = 201, body = Job, description = "The new job"),
    (status = 200, body = Job, description = "The job that already has this key and this order"),
))]
pub async fn order(caller: Caller, body: Json) -> Result<Response> {
    place(caller, None, body, false).await
}

/// Check an order, and store nothing
#[utoipa::path(post, path = "/jobs/check", request_body = Order, responses(
    (status = 204, description = "It would be taken"),
))]
pub async fn check(caller: Caller, body: Json) -> Result<Response> {
    place(caller, None, body, true).await
}

/// Order a job from a service
///
/// Unknown top-level fields are the job's `input`.
#[utoipa::path(post, path = "/{service}", params(("service" = String, Path)), request_body = Order, responses(
    (status = 201, body = Job, description = "The new job"),
    (status = 200, body = Job, description = "The job that already has this key and this order"),
))]
pub async fn order_from(caller: Caller, Id(service): Id, body: Json) -> Result<Response> {
    place(caller, Some(service), body, false).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Only {
    #[param(inline)]
    state: Option<JobState>,
    key: Option<String>,
}

/// List jobs, oldest first
#[utoipa::path(get, path = "/jobs", params(Page, Only), responses(
    (status = 200, body = JobPage, description = "The caller's own, or for an owner all"),
))]
pub async fn list_jobs(
    caller: Caller,
    Params(page): Params<Page>,
    Params(only): Params<Only>,
) -> Result<Response> {
    let after = page.after_number()?.unwrap_or(0);
    let filter = orders::Filter {
        after,
        limit: page.limit(),
        state: only.state,
        key: only.key,
    };
    orders::list(&caller.app, &caller.me, filter).await.map(ok)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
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

/// Read a job, or wait for it
#[utoipa::path(get, path = "/jobs/{id}", params(("id" = String, Path), Wait), responses(
    (status = 200, body = Job, description = "The job"),
))]
pub async fn job(
    caller: Caller,
    Id(id): Id,
    Params(Wait { wait, until }): Params<Wait>,
) -> Result<Response> {
    let wait = Duration::try_from_secs_f64(wait.unwrap_or(0.0).clamp(0.0, LONGEST_WAIT_SECONDS))
        .unwrap_or_default();
    let held = match until {
        Some(Until::Settled) => &[JobState::Working, JobState::Waiting][..],
        None => &[JobState::Working],
    };
    orders::wait_for(caller.watch(), &id, wait, held)
        .await
        .map(ok)
}

/// Bring a returned job's next round
#[utoipa::path(post, path = "/jobs/{id}/work", params(("id" = String, Path)), request_body = NextRound, responses(
    (status = 200, body = Job, description = "The job. The same id and body get the same answer again"),
))]
pub async fn next_round(caller: Caller, Id(id): Id, body: Json) -> Result<Response> {
    access::may_order(&caller.me)?;
    let (round, size) = body.read().await?;
    orders::next_round(&caller.app, &caller.me, &id, round, size)
        .await
        .map(ok)
}

/// Stop a job
#[utoipa::path(post, path = "/jobs/{id}/cancel", params(("id" = String, Path)), responses(
    (status = 200, body = Job, description = "The stopped job"),
))]
pub async fn cancel(caller: Caller, Id(id): Id) -> Result<Response> {
    access::may_order(&caller.me)?;
    orders::cancel(&caller.app, &caller.me, &id).await.map(ok)
}

/// Export a job
///
/// For an owner, its submitter, and those who gave a verdict on it.
#[utoipa::path(get, path = "/owner/jobs/{id}/export", params(("id" = String, Path)), responses(
    (status = 200, body = Export, description = "Its work, reviews and attestations"),
))]
pub async fn export(caller: Caller, Id(id): Id) -> Result<Response> {
    crate::server::export::export(&caller.app, &caller.me, &id)
        .await
        .map(ok)
}
