//! The `tasks` table: the queue, and people's leases.
//!
//! A closed task keeps its row, with no rank and no body, so that it can be told from one that never was. Every change
//! to a lease logs its event in the same transaction.

use sqlx::AssertSqlSafe;

use super::database::Store;
use super::events;
use super::jobs::parse_job;
use super::lanes;
use super::setback::Setback;
use super::transaction::{Transaction, Value};
use crate::packet::TaskId;
use crate::server::failure::{Failure, Result};
use crate::server::records::access::Lane;
use crate::server::records::event::{LoggedEvent, TaskChange};
use crate::server::records::job::StoredJob;
use crate::server::records::task::{Lease, QueuedTask};
use crate::server::units::Moment;

/// Which open tasks make up one person's queue.
pub struct QueueFilter {
    /// There must be at least one.
    pub roles: Vec<String>,
    /// Leaves out the tasks that this person is barred from.
    pub not_barring: Option<String>,
}

impl QueueFilter {
    /// The line that a task's `barred` must not have. No name is a lone space, so that leaves out nothing.
    fn barred_parameter(&self) -> String {
        format!("\n{}\n", self.not_barring.as_deref().unwrap_or(" "))
    }

    /// SQL for `columns` of the queue's first `limit` tasks that meet `condition`.
    ///
    /// It takes the first of each role and merges them, so that each is read straight off the index. `$1` is the
    /// `barred_parameter`, `$2` and `$3` are the caller's to use, and the roles start at `$4`.
    fn select(&self, columns: &str, condition: &str, limit: &str) -> String {
        // Of the ways to look for text, only REPLACE is the same in both databases.
        const NOT_BARRED: &str = "REPLACE('\n' || barred || '\n', $1, '') = '\n' || barred || '\n'";
        let select_role = |index: usize| {
            let role = index + 4;
            format!(
                "SELECT * FROM (SELECT rank, {columns} FROM tasks \
                 WHERE role = ${role} AND rank IS NOT NULL AND {NOT_BARRED} AND {condition} \
                 ORDER BY rank LIMIT {limit}) AS one"
            )
        };
        let roles: Vec<_> = (0..self.roles.len()).map(select_role).collect();
        let union = roles.join(" UNION ALL ");
        format!("SELECT {columns} FROM ({union}) AS merged ORDER BY rank LIMIT {limit}")
    }
}

/// A task, open or closed, with its job as that is now.
pub struct TaskWithJob {
    pub lane: Lane,
    /// None if nobody holds it.
    pub lease: Option<Lease>,
    pub job: StoredJob,
}

impl Store {
    pub async fn task_with_job(&self, id: &TaskId) -> Result<Option<TaskWithJob>> {
        let sql = "SELECT role, barred, holder, held_until, version, spent, jobs.body \
                   FROM tasks JOIN jobs ON jobs.id = tasks.job WHERE tasks.id = $1";
        let row: Option<(String, String, String, i64, i64, i64, String)> = sqlx::query_as(sql)
            .bind(id.as_str())
            .fetch_optional(&self.readers)
            .await?;
        let Some((role, barred, holder, held_until, version, spent, body)) = row else {
            return Ok(None);
        };
        Ok(Some(TaskWithJob {
            lane: lanes::from_columns(role, &barred),
            lease: live_lease(holder, held_until),
            job: parse_job(version, spent, &body)?,
        }))
    }

    /// Open tasks, held or not, most urgent first.
    pub async fn list_tasks(
        &self,
        filter: &QueueFilter,
        after_rank: Option<&str>,
        limit: usize,
    ) -> Result<Vec<QueuedTask>> {
        let sql = filter.select("body, holder, held_until", "rank > $2", "$3");
        let mut query = sqlx::query_as::<_, (String, String, i64)>(AssertSqlSafe(sql))
            .bind(filter.barred_parameter())
            .bind(after_rank.unwrap_or_default())
            .bind(limit as i64);
        for role in &filter.roles {
            query = query.bind(role);
        }
        let rows = query.fetch_all(&self.readers).await?;
        rows.into_iter()
            .map(|(body, holder, until)| parse_task(&body, live_lease(holder, until).as_ref()))
            .collect()
    }

    /// Gives `lease` on the most urgent task that nobody holds, if there is one.
    pub async fn lease_next_task(
        &self,
        filter: QueueFilter,
        lease: Lease,
    ) -> Result<Option<QueuedTask>> {
        let data = (filter, lease);
        self.writer
            .write(data, |tx, (filter, lease)| {
                Box::pin(lease_next(tx, filter, lease))
            })
            .await
    }

    /// Takes or renews the lease on one task. It fails with `Raced` if the task is closed, or is someone else's.
    pub async fn lease_task(&self, id: &TaskId, lease: &Lease) -> Result<QueuedTask> {
        let data = (id.clone(), lease.clone());
        self.writer
            .write(data, |tx, (id, lease)| Box::pin(lease_one(tx, id, lease)))
            .await
    }

    /// Changes nothing unless `holder` has the task's lease.
    pub async fn release_task(&self, id: &TaskId, holder: &str) -> Result<()> {
        let data = (id.clone(), holder.to_owned());
        self.writer
            .write(data, |tx, (id, holder)| {
                Box::pin(release_one(tx, id, holder))
            })
            .await
    }
}

fn live_lease(holder: String, until: i64) -> Option<Lease> {
    let lease = Lease {
        holder,
        until: Moment(until),
    };
    if lease.has_lapsed() {
        None
    } else {
        Some(lease)
    }
}

/// A task's body never names its holder, so that a lease changes only two columns.
fn parse_task(body: &str, lease: Option<&Lease>) -> Result<QueuedTask> {
    let mut queued: QueuedTask = serde_json::from_str(body)?;
    if let Some(lease) = lease {
        lease.show_on(&mut queued.task);
    }
    Ok(queued)
}

async fn lease_next(
    tx: &mut Transaction,
    filter: &QueueFilter,
    lease: &Lease,
) -> Result<Option<QueuedTask>> {
    let first_free = filter.select("number", "held_until <= $2", "1");
    let holder = filter.roles.len() + 4;
    let sql = format!(
        "UPDATE tasks SET held_until = $3, holder = ${holder} WHERE number = ({first_free}) RETURNING body"
    );
    let mut query = sqlx::query_scalar::<_, String>(AssertSqlSafe(sql))
        .bind(filter.barred_parameter())
        .bind(Moment::now().0)
        .bind(lease.until.0);
    for role in &filter.roles {
        query = query.bind(role);
    }
    let bodies = query
        .bind(&lease.holder)
        .fetch_all(&mut tx.connection)
        .await?;
    bodies
        .first()
        .map(|body| log_claim(tx, body, lease))
        .transpose()
}

async fn lease_one(tx: &mut Transaction, id: &TaskId, lease: &Lease) -> Result<QueuedTask> {
    let sql = "UPDATE tasks SET holder = $2, held_until = $3 \
               WHERE id = $1 AND rank IS NOT NULL AND (holder = $2 OR held_until <= $4) RETURNING body";
    let bodies: Vec<String> = sqlx::query_scalar(sql)
        .bind(id.as_str())
        .bind(&lease.holder)
        .bind(lease.until.0)
        .bind(Moment::now().0)
        .fetch_all(&mut tx.connection)
        .await?;
    let body = bodies.first().ok_or(Failure::Raced)?;
    log_claim(tx, body, lease)
}

fn log_claim(tx: &mut Transaction, body: &str, lease: &Lease) -> Result<QueuedTask> {
    let task = parse_task(body, Some(lease))?;
    events::insert(tx, &LoggedEvent::task(TaskChange::Claimed, task.clone()))?;
    Ok(task)
}

async fn release_one(tx: &mut Transaction, id: &TaskId, holder: &str) -> Result<()> {
    let sql = "UPDATE tasks SET held_until = 0 WHERE id = $1 AND holder = $2 AND held_until > 0 RETURNING body";
    let bodies = sqlx::query_scalar(sql)
        .bind(id.as_str())
        .bind(holder)
        .fetch_all(&mut tx.connection)
        .await?;
    log_releases(tx, &bodies)
}

/// Ends every lease that `holder` has.
pub async fn release_all(tx: &mut Transaction, holder: &str) -> Result<()> {
    let sql = "UPDATE tasks SET held_until = 0 WHERE holder = $1 AND held_until > 0 RETURNING body";
    let bodies = sqlx::query_scalar(sql)
        .bind(holder)
        .fetch_all(&mut tx.connection)
        .await?;
    log_releases(tx, &bodies)
}

/// Everyone is told of each lease's new end, since a lapse is no event.
pub async fn move_leases_back(tx: &mut Transaction, setback: Setback) -> Result<()> {
    let sql = "UPDATE tasks SET held_until = held_until - $1 WHERE rank IS NOT NULL AND held_until > $2 \
               RETURNING holder, held_until, body";
    let moved: Vec<(String, i64, String)> = sqlx::query_as(sql)
        .bind(setback.microseconds)
        .bind(setback.now.0)
        .fetch_all(&mut tx.connection)
        .await?;
    for (holder, until, body) in moved {
        match live_lease(holder, until) {
            Some(lease) => {
                log_claim(tx, &body, &lease)?;
            }
            None => log_releases(tx, &[body])?,
        }
    }
    Ok(())
}

fn log_releases(tx: &mut Transaction, bodies: &[String]) -> Result<()> {
    for body in bodies {
        let task = parse_task(body, None)?;
        events::insert(tx, &LoggedEvent::task(TaskChange::Released, task))?;
    }
    Ok(())
}

pub fn open(tx: &mut Transaction, queued: &QueuedTask) -> Result<()> {
    const INSERT: &str = "INSERT INTO tasks (number, id, job, role, barred, rank, holder, held_until, body) VALUES {}";
    let row = vec![
        Value::Number(tx.next_number()),
        Value::text(&queued.task.id),
        Value::text(&queued.task.job),
        Value::text(&queued.lane.role),
        Value::Text(lanes::barred_column(&queued.lane)),
        Value::text(&queued.task.rank),
        // Nobody holds it: the lease is one that lapsed in 1970.
        Value::text(""),
        Value::Number(0),
        Value::Text(serde_json::to_string(queued)?),
    ];
    tx.insert_later(INSERT, row);
    lanes::add_to_size(tx, &queued.lane, 1);
    Ok(())
}

/// Also ends the task's lease.
pub async fn close(tx: &mut Transaction, queued: &QueuedTask) -> Result<()> {
    sqlx::query("UPDATE tasks SET rank = NULL, held_until = 0, body = '' WHERE id = $1")
        .bind(queued.task.id.as_str())
        .execute(&mut tx.connection)
        .await?;
    lanes::add_to_size(tx, &queued.lane, -1);
    Ok(())
}

/// Replaces an open task's body and keeps its lease. If `reveal_to` names a person, they are sent the task again.
pub async fn revise(
    tx: &mut Transaction,
    queued: &QueuedTask,
    reveal_to: Option<&str>,
) -> Result<()> {
    let body = serde_json::to_string(queued)?;
    let mut leases: Vec<(String, i64)> =
        sqlx::query_as("UPDATE tasks SET body = $2 WHERE id = $1 RETURNING holder, held_until")
            .bind(queued.task.id.as_str())
            .bind(&body)
            .fetch_all(&mut tx.connection)
            .await?;
    if let Some(person) = reveal_to
        && let Some((holder, until)) = leases.pop()
    {
        let task = parse_task(&body, live_lease(holder, until).as_ref())?;
        events::insert(tx, &LoggedEvent::task_revealed(task, person))?;
    }
    Ok(())
}
