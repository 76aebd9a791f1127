//! A reviewer's routes.

use axum::response::Response;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::body::JsonBody;
use super::request::{Caller, InPath, InQuery, Paging, refuse_nul};
use super::response::{no_content, ok};
use crate::packet::{
    DecidedPage, Decision, FirstLook, HandOff, Job, Packet, Reopened, Task, TaskId, TaskPage,
};
use crate::server::failure::Result;
use crate::server::jobs::view::render;
use crate::server::tasks::history::Deciders;
use crate::server::tasks::{self, decide, history, queue};

/// List the caller's queue, most urgent first
#[utoipa::path(get, path = "/tasks", params(Paging), responses(
    (status = 200, body = TaskPage, description = "Open tasks, held or not"),
))]
pub async fn list_tasks(caller: Caller, InQuery(paging): InQuery<Paging>) -> Result<Response> {
    let page = queue::list(
        &caller.app,
        &caller.me,
        paging.after_rank()?,
        paging.limit(),
    )
    .await?;
    render(&page).map(ok)
}

/// Read a packet, with no lease
#[utoipa::path(get, path = "/tasks/{id}", params(("id" = String, Path)), responses(
    (status = 200, body = Packet, description = "The packet"),
))]
pub async fn packet(caller: Caller, InPath(id): InPath<TaskId>) -> Result<Response> {
    queue::read(&caller.app, &caller.me, &id).await.map(ok)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// With none, the most urgent that nobody holds.
    task: Option<TaskId>,
}

/// Lease a task
#[utoipa::path(post, path = "/tasks/claim", request_body = Claim, responses(
    (status = 200, body = Packet, description = "The packet"),
    (status = 204, description = "No task is free"),
))]
pub async fn claim(caller: Caller, body: JsonBody) -> Result<Response> {
    let claim: Claim = body.read().await?.value;
    if let Some(id) = claim.task {
        refuse_nul(&id)?;
        return queue::claim(&caller.app, &caller.me, &id).await.map(ok);
    }
    match queue::claim_next(&caller.app, &caller.me).await? {
        Some(packet) => Ok(ok(packet)),
        None => Ok(no_content()),
    }
}

/// Renew a lease, or take it if nobody holds it
#[utoipa::path(post, path = "/tasks/{id}/renew", params(("id" = String, Path)), responses(
    (status = 200, body = Task, description = "The task, with its new `held_until`"),
))]
pub async fn renew(caller: Caller, InPath(id): InPath<TaskId>) -> Result<Response> {
    let task = queue::renew(&caller.app, &caller.me, &id).await?;
    render(&task).map(ok)
}

/// Give up a lease
#[utoipa::path(post, path = "/tasks/{id}/release", params(("id" = String, Path)), responses(
    (status = 204, description = "The caller does not hold it"),
))]
pub async fn release(caller: Caller, InPath(id): InPath<TaskId>) -> Result<Response> {
    queue::release(&caller.app, &caller.me, &id).await?;
    Ok(no_content())
}

/// Decide a task
#[utoipa::path(post, path = "/tasks/{id}/verdict", params(("id" = String, Path)), request_body = Decision, responses(
    (status = 200, body = Job, description = "The job. The same id and body get the same answer again"),
))]
pub async fn verdict(
    caller: Caller,
    InPath(id): InPath<TaskId>,
    body: JsonBody,
) -> Result<Response> {
    let decision = body.read().await?;
    let job = decide::verdict(&caller.app, &caller.me, &id, decision.value, decision.size).await?;
    Ok(ok(job))
}

/// Give a first look at a blind task
#[utoipa::path(post, path = "/tasks/{id}/first-look", params(("id" = String, Path)), request_body = FirstLook, responses(
    (status = 200, body = Packet, description = "The whole packet"),
))]
pub async fn first_look(
    caller: Caller,
    InPath(id): InPath<TaskId>,
    body: JsonBody,
) -> Result<Response> {
    let look = body.read().await?.value;
    tasks::first_look(&caller.app, &caller.me, &id, look)
        .await
        .map(ok)
}

/// Hand a task to another role
#[utoipa::path(post, path = "/tasks/{id}/hand-off", params(("id" = String, Path)), request_body = HandOff, responses(
    (status = 200, body = Job, description = "The job, with its new task"),
))]
pub async fn hand_off(
    caller: Caller,
    InPath(id): InPath<TaskId>,
    body: JsonBody,
) -> Result<Response> {
    let hand_off = body.read().await?.value;
    decide::hand_off(&caller.app, &caller.me, &id, hand_off)
        .await
        .map(ok)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WhoseVerdicts {
    /// For an owner: everyone's.
    all: Option<bool>,
}

/// List the caller's verdicts, newest first
#[utoipa::path(get, path = "/decided", params(Paging, WhoseVerdicts), responses(
    (status = 200, body = DecidedPage, description = "The verdicts"),
))]
pub async fn decided(
    caller: Caller,
    InQuery(paging): InQuery<Paging>,
    InQuery(whose): InQuery<WhoseVerdicts>,
) -> Result<Response> {
    let deciders = match whose.all {
        Some(true) => Deciders::Everyone,
        Some(false) | None => Deciders::Caller,
    };
    let before = paging.after_number()?;
    let page = history::list(&caller.app, &caller.me, deciders, before, paging.limit()).await?;
    render(&page).map(ok)
}

/// Read a verdict, with the packet that it was given on
#[utoipa::path(get, path = "/decided/{task}", params(("task" = String, Path)), responses(
    (status = 200, body = Reopened, description = "The packet and the verdict"),
))]
pub async fn reopen(caller: Caller, InPath(task): InPath<TaskId>) -> Result<Response> {
    history::reopen(&caller.app, &caller.me, &task)
        .await
        .map(ok)
}
