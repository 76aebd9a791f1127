//! Open tasks, their order and their leases.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use super::access::{self, Lane};
use super::blind::Veil;
use super::events::Logged;
use super::failure::{forbidden, not_found};
use super::job::{Body, StoredJob};
use super::store::{self, Tx, Value};
use super::view::{self, Rendered};
use super::{App, Failure, Result};
use crate::packet::{Me, Problem, ProblemCode, Task, TaskPage};

/// All that a list or an event needs of a task, so that neither reads its job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub task: Task,
    pub lane: Lane,
    pub veil: Veil,
}

impl Row {
    pub fn of(job: &Body) -> Option<Self> {
        let open = job.task.as_ref()?;
        Some(Self {
            task: open.packet.task.clone(),
            lane: open.lane.clone(),
            veil: job.veil.clone(),
        })
    }

    pub fn shown_to(self, me: &Me) -> Task {
        self.veil.task(me, self.task)
    }

    fn read(body: &str, lease: &Lease) -> Result<Self> {
        let row: Self = serde_json::from_str(body)?;
        Ok(Self {
            task: lease.show(row.task),
            ..row
        })
    }
}

#[derive(Clone, Default)]
pub struct Lease {
    holder: String,
    until: i64,
}

impl Lease {
    fn grant(app: &App, me: &Me) -> Self {
        Self {
            holder: me.name.clone(),
            until: store::now().saturating_add(app.lease.as_micros() as i64),
        }
    }

    fn live_holder(&self) -> Option<&String> {
        (self.until > store::now()).then_some(&self.holder)
    }

    pub fn show(&self, task: Task) -> Task {
        let held_by = self.live_holder().cloned();
        Task {
            held_until: held_by.as_ref().map(|_| store::timestamp(self.until)),
            held_by,
            ..task
        }
    }

    pub fn admit(&self, me: &Me) -> Result<(), Problem> {
        match self.live_holder() {
            Some(holder) if *holder != me.name => Err(Problem::new(
                ProblemCode::Held,
                format!("{holder} holds this task; take another, or try again later"),
            )),
            _ => Ok(()),
        }
    }
}

/// Soonest due, then worst, then the oldest job. A blind task ranks as if its worst finding were `medium`.
pub fn rank(task: &Task, created: Timestamp) -> String {
    let due = task.due.unwrap_or(Timestamp::MAX).as_second() - Timestamp::MIN.as_second();
    let severity = if task.blind {
        Some(crate::packet::Severity::Medium)
    } else {
        task.severity
    };
    let mildness = severity.map_or(3, |severity| 2 - severity as u8);
    format!(
        "{due:010x}{mildness}{:014x}{}",
        created.as_microsecond(),
        &task.id[task.id.len() - 6..]
    )
}

fn count(tx: &mut Tx, lane: &Lane, amount: i64) {
    let upsert = "INSERT INTO lanes (role, barred, size) VALUES {} \
                  ON CONFLICT (role, barred) DO UPDATE SET size = lanes.size + excluded.size";
    tx.count(
        upsert,
        vec![
            Value::Text(lane.role.clone()),
            Value::Text(lane.barred.clone()),
        ],
        amount,
    );
}

pub fn open(tx: &mut Tx, row: &Row) -> Result<()> {
    let Row { task, lane, .. } = row;
    let texts = [
        task.id.as_str(),
        &task.job,
        &lane.role,
        &lane.barred,
        &task.rank,
        "",
        &serde_json::to_string(row)?,
    ];
    let values = texts
        .map(|text| Value::Text(text.into()))
        .into_iter()
        .chain([tx.tick(), 0].map(Value::Number));
    tx.append(
        "INSERT INTO tasks (id, job, role, barred, rank, holder, body, number, held_until) VALUES {}",
        values.collect(),
    );
    count(tx, lane, 1);
    Ok(())
}

pub async fn close(tx: &mut Tx, row: &Row) -> Result<()> {
    let close =
        sqlx::query("UPDATE tasks SET rank = NULL, held_until = 0, body = '' WHERE id = $1");
    close
        .bind(row.task.id.as_str())
        .execute(&mut tx.connection)
        .await?;
    count(tx, &row.lane, -1);
    Ok(())
}

/// Tells `looker` alone of the task as they may now see it.
pub async fn unveil(tx: &mut Tx, row: &Row, looker: &str) -> Result<()> {
    let body = serde_json::to_string(row)?;
    let update =
        sqlx::query_as("UPDATE tasks SET body = $2 WHERE id = $1 RETURNING holder, held_until");
    for (holder, until) in update
        .bind(row.task.id.as_str())
        .bind(&body)
        .fetch_all(&mut tx.connection)
        .await?
    {
        let row = Row::read(&body, &Lease { holder, until })?;
        Logged::Task {
            name: "task.opened".into(),
            row: Box::new(row),
            only: Some(looker.into()),
        }
        .record(tx)?;
    }
    Ok(())
}

/// The first `limit` of each of `roles`, merged, so that each is read straight off the index. They bind from `$4`.
fn merged(columns: &str, condition: &str, roles: usize, limit: &str) -> String {
    let of_role = |role: usize| {
        format!(
            "SELECT * FROM (SELECT rank, {columns} FROM tasks WHERE role = ${} AND rank IS NOT NULL AND barred <> $1 \
             AND {condition} ORDER BY rank LIMIT {limit}) AS one",
            role + 4
        )
    };
    let all: Vec<_> = (0..roles).map(of_role).collect();
    format!(
        "SELECT {columns} FROM ({}) AS merged ORDER BY rank LIMIT {limit}",
        all.join(" UNION ALL ")
    )
}

/// The roles with tasks in `me`'s queue, and how many tasks that makes.
async fn lanes(app: &App, me: &Me) -> Result<(Vec<String>, usize)> {
    let lanes = sqlx::query_as::<_, (String, String, i64)>(
        "SELECT role, barred, size FROM lanes WHERE size > 0 ORDER BY role",
    );
    let (mut roles, mut total) = (Vec::new(), 0);
    for (role, barred, size) in lanes.fetch_all(&app.store.pool).await? {
        let lane = Lane { role, barred };
        if lane.is_listed_for(me) {
            roles.push(lane.role);
            total += size as usize;
        }
    }
    roles.dedup();
    Ok((roles, total))
}

pub async fn list(app: &App, me: &Me, after: &str, limit: usize) -> Result<TaskPage> {
    let (roles, total) = lanes(app, me).await?;
    if roles.is_empty() {
        return Ok(TaskPage::default());
    }
    let sql = merged("body, holder, held_until", "rank > $2", roles.len(), "$3");
    let query = sqlx::query_as::<_, (String, String, i64)>(AssertSqlSafe(sql));
    let query = query
        .bind(Lane::bar_against(me))
        .bind(after)
        .bind(limit as i64 + 1);
    let rows = roles
        .iter()
        .fold(query, |query, role| query.bind(role))
        .fetch_all(&app.store.pool)
        .await?;
    let more = rows.len() > limit;
    let show = |(body, holder, until): (String, _, _)| {
        Ok(Row::read(&body, &Lease { holder, until })?.shown_to(me))
    };
    let tasks: Vec<Task> = rows
        .into_iter()
        .take(limit)
        .map(show)
        .collect::<Result<_>>()?;
    Ok(TaskPage {
        next: tasks.last().filter(|_| more).map(|task| task.rank.clone()),
        tasks,
        total,
    })
}

pub enum Need {
    Read,
    Decide,
}

/// The job whose open task this is.
pub async fn find(app: &App, me: &Me, task: &str, need: Need) -> Result<(StoredJob, Lease)> {
    let row = sqlx::query_as(
        "SELECT role, barred, holder, held_until, version, spent, jobs.body \
         FROM tasks JOIN jobs ON jobs.id = tasks.job WHERE tasks.id = $1",
    );
    let row = row.bind(task).fetch_optional(&app.store.pool).await?;
    let (role, barred, holder, until, version, spent, body) =
        row.ok_or_else(|| not_found("task with that id"))?;
    let job = StoredJob::from_row((version, spent, body))?;
    if !(matches!(need, Need::Read) && access::owns(me) && !job.body.veil.hides_from(me)) {
        Lane { role, barred }.admit(me)?;
    }
    if job
        .body
        .task
        .as_ref()
        .is_none_or(|open| open.packet.task.id != task)
    {
        let detail = "this task is closed: it was decided or handed off, or its job was stopped";
        return Err(Problem::new(ProblemCode::TaskClosed, detail).into());
    }
    Ok((job, Lease { holder, until }))
}

/// Leases the most urgent task that nobody holds.
pub async fn claim_next(app: &App, me: &Me) -> Result<Option<Rendered>> {
    let mut roles: Vec<String> = me.step_roles().map(Into::into).collect();
    let has_step_role = me.embedded || !roles.is_empty();
    if access::owns(me) {
        // A step may name `owner`, and the embedded person holds every role.
        roles = lanes(app, me)
            .await?
            .0
            .into_iter()
            .filter(|role| access::holds(me, role))
            .collect();
    }
    match (roles.is_empty(), has_step_role) {
        (true, true) => return Ok(None),
        (true, false) => {
            return Err(forbidden("your token has no step's role, so no task is for you").into());
        }
        (false, _) => {}
    }
    let bar = if me.embedded {
        Lane::bar_against(me)
    } else {
        &me.name
    };
    let claim = (roles, bar.to_owned(), Lease::grant(app, me));
    let claiming = app.store.write(claim, |tx, (roles, bar, lease)| {
        Box::pin(async move {
            let next = merged("number", "held_until <= $2", roles.len(), "1");
            let holder = roles.len() + 4;
            let sql =
                format!("UPDATE tasks SET held_until = $3, holder = ${holder} WHERE number = ({next}) RETURNING body");
            let query =
                sqlx::query_scalar::<_, String>(AssertSqlSafe(sql)).bind(bar).bind(store::now()).bind(lease.until);
            let query = roles.iter().fold(query, |query, role| query.bind(role)).bind(&lease.holder);
            Ok(announce("task.claimed", query.fetch_all(&mut tx.connection).await?, lease, tx)?.pop())
        })
    });
    let Some(row) = claiming.await? else {
        return Ok(None);
    };
    match find(app, me, &row.task.id, Need::Decide).await {
        Ok((job, lease)) => view::packet(&app.store, job, &lease, me, &me.name)
            .await
            .map(Some),
        Err(Failure::Refused(_)) => Err(Failure::Raced),
        Err(failure) => Err(failure),
    }
}

/// Takes the lease on one task, or renews it.
pub async fn hold(app: &App, me: &Me, task: &str) -> Result<(StoredJob, Lease, Task)> {
    let (job, lease) = find(app, me, task, Need::Decide).await?;
    lease.admit(me)?;
    let lease = Lease::grant(app, me);
    let holding = app.store.write((task.to_owned(), lease.clone()), |tx, (task, lease)| {
        Box::pin(async move {
            let query = sqlx::query_scalar(
                "UPDATE tasks SET holder = $2, held_until = $3 \
                 WHERE id = $1 AND rank IS NOT NULL AND (holder = $2 OR held_until <= $4) RETURNING body",
            );
            let query = query.bind(task).bind(&lease.holder).bind(lease.until).bind(store::now());
            announce("task.claimed", query.fetch_all(&mut tx.connection).await?, lease, tx)?.pop().ok_or(Failure::Raced)
        })
    });
    Ok((job, lease, holding.await?.shown_to(me)))
}

/// Changes nothing unless `me` holds the task.
pub async fn release(app: &App, me: &Me, task: &str) -> Result<()> {
    match find(app, me, task, Need::Decide).await {
        Err(Failure::Refused(problem)) if problem.code == ProblemCode::TaskClosed => return Ok(()),
        found => found?.1.admit(me)?,
    }
    let releasing = app.store.write((task.to_owned(), me.name.clone()), |tx, (task, name)| {
        Box::pin(async move {
            let query = sqlx::query_scalar(
                "UPDATE tasks SET held_until = 0 WHERE id = $1 AND holder = $2 AND held_until > 0 RETURNING body",
            );
            let bodies = query.bind(task).bind(name).fetch_all(&mut tx.connection).await?;
            announce("task.released", bodies, &Lease::default(), tx).map(drop)
        })
    });
    releasing.await
}

pub async fn release_all(tx: &mut Tx, name: &str) -> Result<()> {
    let query = sqlx::query_scalar(
        "UPDATE tasks SET held_until = 0 WHERE holder = $1 AND held_until > 0 RETURNING body",
    );
    let bodies = query.bind(name).fetch_all(&mut tx.connection).await?;
    announce("task.released", bodies, &Lease::default(), tx).map(drop)
}

fn announce(name: &str, bodies: Vec<String>, lease: &Lease, tx: &mut Tx) -> Result<Vec<Row>> {
    let rows = bodies
        .iter()
        .map(|body| Row::read(body, lease))
        .collect::<Result<Vec<_>>>()?;
    rows.iter()
        .try_for_each(|row| Logged::task(name, row.clone()).record(tx))?;
    Ok(rows)
}
