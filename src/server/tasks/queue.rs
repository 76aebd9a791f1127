//! A person's queue, and their leases on its tasks. Each task is leased by itself, even if its job has others.

use super::find::{FoundTask, Purpose, find};
use super::packet;
use crate::packet::{Me, ProblemCode, Task, TaskId, TaskPage};
use crate::server::app::App;
use crate::server::failure::{Failure, Result, retry_races};
use crate::server::jobs::view::Rendered;
use crate::server::records::access;
use crate::server::records::task::Lease;
use crate::server::store::QueueFilter;

/// What is in one person's queue.
struct QueueSummary {
    /// The roles that have tasks in it.
    roles: Vec<String>,
    total: usize,
}

async fn summarize(app: &App, me: &Me) -> Result<QueueSummary> {
    let mut roles = Vec::new();
    let mut total = 0;
    for size in app.store.lane_sizes().await? {
        if size.lane.is_listed_for(me) {
            roles.push(size.lane.role);
            total += size.open_tasks;
        }
    }
    roles.dedup();
    Ok(QueueSummary { roles, total })
}

/// A page of `me`'s queue, most urgent first.
pub async fn list(app: &App, me: &Me, after_rank: Option<&str>, limit: usize) -> Result<TaskPage> {
    let QueueSummary { roles, total } = summarize(app, me).await?;
    if roles.is_empty() {
        return Ok(TaskPage::default());
    }
    let not_barring = if access::watches_all_queues(me) {
        None
    } else {
        Some(me.name.clone())
    };
    let filter = QueueFilter { roles, not_barring };
    // One more than is wanted tells whether there is another page.
    let mut queued = app.store.list_tasks(&filter, after_rank, limit + 1).await?;
    let mut next = None;
    if queued.len() > limit {
        queued.truncate(limit);
        next = queued.last().map(|last| last.task.rank.clone());
    }
    let tasks = queued.into_iter().map(|task| task.shown_to(me)).collect();
    Ok(TaskPage { tasks, total, next })
}

/// Gives a task's packet, and takes no lease.
pub async fn read(app: &App, me: &Me, id: &TaskId) -> Result<Rendered> {
    let found = find(app, me, id, Purpose::Read).await?;
    packet::show(&app.store, found, me).await
}

/// Leases the most urgent task that nobody holds, and gives its packet.
pub async fn claim_next(app: &App, me: &Me) -> Result<Option<Rendered>> {
    retry_races(|| try_to_claim_next(app, me)).await
}

async fn try_to_claim_next(app: &App, me: &Me) -> Result<Option<Rendered>> {
    let roles = claimable_roles(app, me).await?;
    if roles.is_empty() {
        if me.embedded || access::has_step_role(me) {
            return Ok(None);
        }
        return Err(Failure::forbidden(
            "your token has no step's role, so no task is for you",
        ));
    }
    let not_barring = if me.embedded {
        None
    } else {
        Some(me.name.clone())
    };
    let filter = QueueFilter { roles, not_barring };
    let lease = Lease::starting_now(me, app.lease_length);
    let Some(claimed) = app.store.lease_next_task(filter, lease).await? else {
        return Ok(None);
    };
    match find(app, me, &claimed.task.id, Purpose::Decide).await {
        Ok(found) => packet::show(&app.store, found, me).await.map(Some),
        // The task was closed just after it was leased, so another is tried.
        Err(Failure::Refused(_)) => Err(Failure::Raced),
        Err(failure) => Err(failure),
    }
}

async fn claimable_roles(app: &App, me: &Me) -> Result<Vec<String>> {
    if !access::is_owner(me) {
        return Ok(me.step_roles().map(str::to_owned).collect());
    }
    // A step may name `owner`, and the embedded person holds every role, so the store is asked which roles have tasks.
    let mut roles = summarize(app, me).await?.roles;
    roles.retain(|role| access::has_role(me, role));
    Ok(roles)
}

/// Takes or renews the lease on one task, and gives its packet.
pub async fn claim(app: &App, me: &Me, id: &TaskId) -> Result<Rendered> {
    let held = retry_races(|| hold(app, me, id)).await?;
    packet::show(&app.store, held.found, me).await
}

/// Takes or renews the lease on one task, and gives its row of the queue.
pub async fn renew(app: &App, me: &Me, id: &TaskId) -> Result<Task> {
    let held = retry_races(|| hold(app, me, id)).await?;
    Ok(held.row)
}

struct HeldTask {
    found: FoundTask,
    row: Task,
}

async fn hold(app: &App, me: &Me, id: &TaskId) -> Result<HeldTask> {
    let mut found = find(app, me, id, Purpose::Decide).await?;
    found.require_free_for(me)?;
    let lease = Lease::starting_now(me, app.lease_length);
    let row = app.store.lease_task(id, &lease).await?.shown_to(me);
    found.lease = Some(lease);
    Ok(HeldTask { found, row })
}

/// Gives up `me`'s lease. A task that is closed, or that nobody holds, is left as it is.
pub async fn release(app: &App, me: &Me, id: &TaskId) -> Result<()> {
    let found = match find(app, me, id, Purpose::Decide).await {
        Err(Failure::Refused(problem)) if problem.code == ProblemCode::TaskClosed => return Ok(()),
        found => found?,
    };
    found.require_free_for(me)?;
    app.store.release_task(id, &me.name).await
}
