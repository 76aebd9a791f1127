//! A reviewer's routes.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::request::{Caller, Id, Json, Params, storable};
use super::{Page, ok};
use crate::packet::{
    DecidedPage, Decision, FirstLook, HandOff, Job, Packet, Reopened, Task, TaskPage,
};
use crate::server::change::until_won;
use crate::server::queue::{self, Need};
use crate::server::view::{self, render};
use crate::server::{Result, decide, history};

/// List the caller's queue, most urgent first
#[utoipa::path(get, path = "/tasks", params(Page), responses(
    (status = 200, body = TaskPage, description = "Open tasks, held or not"),
))]
pub async fn list_tasks(caller: Caller, Params(page): Params<Page>) -> Result<Response> {
    let after = storable(page.after.clone().unwrap_or_default())?;
    render(&queue::list(&caller.app, &caller.me, &after, page.limit()).await?).map(ok)
}

/// Read a packet, with no lease
#[utoipa::path(get, path = "/tasks/{id}", params(("id" = String, Path)), responses(
    (status = 200, body = Packet, description = "The packet"),
))]
pub async fn packet(Caller { app, me, .. }: Caller, Id(id): Id) -> Result<Response> {
    let (job, lease) = queue::find(&app, &me, &id, Need::Read).await?;
    view::packet(&app.store, job, &lease, &me, &me.name)
        .await
        .map(ok)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// With none, the most urgent that nobody holds.
    task: Option<String>,
}

/// Lease a task
#[utoipa::path(post, path = "/tasks/claim", request_body = Claim, responses(
    (status = 200, body = Packet, description = "The packet"),
    (status = 204, description = "No task is free"),
))]
pub async fn claim(Caller { app, me, .. }: Caller, body: Json) -> Result<Response> {
    let Some(task) = body
        .read::<Claim>()
        .await?
        .0
        .task
        .map(storable)
        .transpose()?
    else {
        let packet = until_won(|| queue::claim_next(&app, &me)).await?;
        return Ok(packet.map_or_else(|| StatusCode::NO_CONTENT.into_response(), ok));
    };
    let (job, lease, _) = until_won(|| queue::hold(&app, &me, &task)).await?;
    view::packet(&app.store, job, &lease, &me, &me.name)
        .await
        .map(ok)
}

/// Renew a lease, or take it if nobody holds it
#[utoipa::path(post, path = "/tasks/{id}/renew", params(("id" = String, Path)), responses(
    (status = 200, body = Task, description = "The task, with its new `held_until`"),
))]
pub async fn renew(Caller { app, me, .. }: Caller, Id(id): Id) -> Result<Response> {
    render(&until_won(|| queue::hold(&app, &me, &id)).await?.2).map(ok)
}

/// Give up a lease
#[utoipa::path(post, path = "/tasks/{id}/release", params(("id" = String, Path)), responses(
    (status = 204, description = "The caller does not hold it"),
))]
pub async fn release(caller: Caller, Id(id): Id) -> Result<StatusCode> {
    queue::release(&caller.app, &caller.me, &id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Decide a task
#[utoipa::path(post, path = "/tasks/{id}/verdict", params(("id" = String, Path)), request_body = Decision, responses(
    (status = 200, body = Job, description = "The job. The same id and body get the same answer again"),
))]
pub async fn verdict(caller: Caller, Id(id): Id, body: Json) -> Result<Response> {
    let (decision, size) = body.read().await?;
    decide::verdict(&caller.app, &caller.me, &id, decision, size)
        .await
        .map(ok)
}

/// Give a first look at a blind task
#[utoipa::path(post, path = "/tasks/{id}/first-look", params(("id" = String, Path)), request_body = FirstLook, responses(
    (status = 200, body = Packet, description = "The whole packet"),
))]
pub async fn first_look(caller: Caller, Id(id): Id, body: Json) -> Result<Response> {
    decide::first_look(&caller.app, &caller.me, &id, body.read().await?.0)
        .await
        .map(ok)
}

/// Hand a task to another role
#[utoipa::path(post, path = "/tasks/{id}/hand-off", params(("id" = String, Path)), request_body = HandOff, responses(
    (status = 200, body = Job, description = "The job, with its new task"),
))]
pub async fn hand_off(caller: Caller, Id(id): Id, body: Json) -> Result<Response> {
    decide::hand_off(&caller.app, &caller.me, &id, body.read().await?.0)
        .await
        .map(ok)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Whose {
    /// For an owner: everyone's.
    all: Option<bool>,
}

/// List the caller's verdicts, newest first
#[utoipa::path(get, path = "/decided", params(Page, Whose), responses(
    (status = 200, body = DecidedPage, description = "The verdicts"),
))]
pub async fn decided(
    caller: Caller,
    Params(page): Params<Page>,
    Params(whose): Params<Whose>,
) -> Result<Response> {
    let (all, before) = (
        whose.all == Some(true),
        page.after_number()?.unwrap_or(i64::MAX),
    );
    render(&history::list(&caller.app, &caller.me, all, before, page.limit()).await?).map(ok)
}

/// Read a verdict, with the packet that it was given on
#[utoipa::path(get, path = "/decided/{task}", params(("task" = String, Path)), responses(
    (status = 200, body = Reopened, description = "The packet and the verdict"),
))]
pub async fn reopen(caller: Caller, Id(task): Id) -> Result<Response> {
    history::reopen(&caller.app, &caller.me, &task)
        .await
        .map(ok)
}
