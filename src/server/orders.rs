//! What a submitter does: order a job, bring its next round, stop it, and list or wait for jobs.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::app::compute;
use super::change::{Commit, until_won};
use super::events::Watch;
use super::failure::forbidden;
use super::job::{Body, Given, StoredJob};
use super::reply::{Reply, request_hash};
use super::store::{self, Blobs};
use super::view::{JobView, Rendered, render};
use super::{App, Result, access};
use crate::flow::{self, Input, Service};
use crate::packet::{
    File, FileRole, JobId, JobState, Me, NextRound, Order, Problem, ProblemCode, file_roles,
    limits, new_id, sha256,
};

const TITLE_CHARACTERS: usize = 1_000;
/// A page of jobs ends once their reviews are this large.
const PAGE_BYTES: usize = 8 * limits::MIB;

pub enum Submitted {
    New(Rendered),
    /// The job that already has this key and this order.
    Repeat(Rendered),
    /// It would have been taken.
    Checked,
}

/// `size` is that of the order on the wire.
pub async fn submit(
    app: &App,
    me: &Me,
    mut order: Order,
    size: usize,
    only_check: bool,
) -> Result<Submitted> {
    let service = app
        .services
        .get(order.service.get_or_insert_with(|| "review".into()))?;
    for (name, value) in std::mem::take(&mut order.extra) {
        if order.input.insert(name.clone(), value).is_some() {
            let detail =
                format!("`{name}` is both a field of the order and in its `input`; give it once");
            return Err(Problem::new(ProblemCode::BadOrder, detail).into());
        }
    }
    let replace = std::mem::take(&mut order.replace);
    if replace && order.key.is_none() {
        return Err(Problem::new(
            ProblemCode::BadOrder,
            "`replace` needs the `key` of the job to replace",
        )
        .into());
    }
    let (order, order_hash) = compute(size, move || {
        let hash = order
            .key
            .as_ref()
            .map(|_| request_hash(&order))
            .transpose()?;
        Ok((order, hash))
    })
    .await?;
    until_won(|| async {
        let older = match &order.key {
            Some(key) => with_key(app, me, key).await?,
            None => None,
        };
        let older = match older {
            Some(job) if job.body.order_hash == order_hash && only_check => {
                return Ok(Submitted::Checked);
            }
            Some(job) if job.body.order_hash == order_hash => {
                return JobView::new(&job, me)
                    .fetch(&app.store, job.blobs)
                    .await
                    .map(Submitted::Repeat);
            }
            Some(job) if !replace => {
                let detail = format!(
                    "{} has this key and another order; use a new key, or --replace",
                    job.body.id
                );
                return Err(Problem::new(ProblemCode::KeyReused, detail).into());
            }
            older => older,
        };
        let (service, order, hash, by, sandbox) = (
            service.clone(),
            order.clone(),
            order_hash.clone(),
            me.clone(),
            app.sandbox,
        );
        let commit = compute(size, move || start(&service, order, hash, &by, sandbox)).await?;
        if only_check {
            return Ok(Submitted::Checked);
        }
        let first = match older {
            Some(job) => Some(retire(app, job, &commit.job.body.id).await?),
            None => None,
        };
        commit.answer(app, me, first).await.map(Submitted::New)
    })
    .await
}

async fn with_key(app: &App, me: &Me, key: &str) -> Result<Option<StoredJob>> {
    let row = sqlx::query_as(
        "SELECT version, spent, body FROM jobs WHERE key_hash = $1 AND submitter = $2",
    );
    let row = row
        .bind(sha256(key.as_bytes()))
        .bind(&me.name)
        .fetch_optional(&app.store.pool)
        .await?;
    row.map(StoredJob::from_row).transpose()
}

/// Stops a job, unless it has ended, and takes its key from it.
async fn retire(app: &App, mut job: StoredJob, successor: &str) -> Result<Commit> {
    job.body.key = None;
    match job.body.state.job_state {
        JobState::Done | JobState::Stopped => Ok(Commit::of(job)),
        _ => {
            Commit::prepare(
                app,
                job,
                Input::Cancel {
                    why: format!("replaced by {successor}"),
                },
            )
            .await
        }
    }
}

fn start(
    service: &Service,
    order: Order,
    order_hash: Option<String>,
    me: &Me,
    sandbox: bool,
) -> Result<Commit> {
    let (id, mut blobs) = (JobId::random(), Blobs::default());
    let (title, key, due) = (order.title.clone(), order.key.clone(), order.due);
    let given = Given {
        input: order.input.clone(),
        metadata: order.metadata.clone(),
    };
    let given = (!given.input.is_empty() || !given.metadata.is_empty())
        .then(|| serde_json::to_vec(&given))
        .transpose()?;
    let change = flow::start(service, &id, order, sandbox)?;
    let title = title
        .or_else(|| title_of(change.files.as_deref()?))
        .unwrap_or_else(|| service.name.clone());
    let body = Body {
        id: id.into(),
        service: service.name.clone(),
        service_file: blobs.add(service.text.clone()),
        title: shorten(title),
        key,
        order_hash,
        parties: access::Parties {
            submitter: me.name.clone(),
            ..Default::default()
        },
        embedded: me.embedded,
        created: store::timestamp(store::now()),
        due,
        given: given.map(|bytes| blobs.add(bytes)),
        state: change.state.clone(),
        record: String::new(),
        files: Vec::new(),
        previous: Vec::new(),
        evidence: Vec::new(),
        reviews: Vec::new(),
        task: None,
        effect: None,
        veil: Default::default(),
        tallies: Vec::new(),
    };
    Commit::of(StoredJob {
        body,
        version: 0,
        spent: 0,
        blobs,
    })
    .apply(service, change)
}

fn title_of(files: &[File]) -> Option<String> {
    let mut work = files
        .iter()
        .zip(file_roles(files))
        .filter(|(_, role)| *role == FileRole::Work);
    let first = &work.next()?.0.name;
    Some(match work.count() {
        0 => first.clone(),
        more => format!("{first} and {more} more"),
    })
}

/// Every row of the queue, and every task's event, repeats the title.
fn shorten(mut title: String) -> String {
    if let Some((end, _)) = title.char_indices().nth(TITLE_CHARACTERS) {
        title.replace_range(end.., "…");
    }
    title
}

async fn steered(app: &App, me: &Me, id: &str) -> Result<StoredJob> {
    let job = StoredJob::find_for(&app.store, id, me).await?;
    if !job.body.parties.may_steer(me) {
        return Err(forbidden("only the job's submitter, or an owner, may do that").into());
    }
    Ok(job)
}

pub async fn next_round(
    app: &App,
    me: &Me,
    id: &str,
    round: NextRound,
    size: usize,
) -> Result<Rendered> {
    let (round, job) = (Arc::new(round), id.to_owned());
    let request = round.clone();
    let reply = Reply::new(
        me,
        &round.id,
        compute(size, move || request_hash(&(job, request))).await?,
    );
    let attempt = || async {
        let job = steered(app, me, id).await?;
        if job.body.veil.hides_from(me) {
            return Err(Problem::new(
                ProblemCode::NotReturned,
                "the job has not been returned to you",
            )
            .into());
        }
        let commit = Commit::prepare(app, job, Input::Work(NextRound::clone(&round))).await?;
        Commit {
            reply: Some(reply.clone()),
            ..commit
        }
        .answer(app, me, None)
        .await
    };
    until_won(|| async { reply.or_earlier(app, attempt().await).await }).await
}

pub async fn cancel(app: &App, me: &Me, id: &str) -> Result<Rendered> {
    until_won(|| async {
        let job = steered(app, me, id).await?;
        if job.body.state.job_state == JobState::Stopped {
            return JobView::new(&job, me).fetch(&app.store, job.blobs).await;
        }
        let why = format!("cancelled by {}", me.name);
        Commit::prepare(app, job, Input::Cancel { why })
            .await?
            .answer(app, me, None)
            .await
    })
    .await
}

/// The job, once it is in none of the states `held`, or after `wait`.
pub async fn wait_for(
    mut watch: Watch,
    id: &str,
    wait: Duration,
    held: &[JobState],
) -> Result<Rendered> {
    let deadline = tokio::time::Instant::now() + wait;
    loop {
        let job = StoredJob::find_for(&watch.app.store, id, &watch.me).await?;
        let view = JobView::new(&job, &watch.me);
        let waits = !wait.is_zero() && held.contains(&view.head.state);
        if !(waits
            && tokio::time::timeout_at(deadline, watch.job_changed(id, job.version))
                .await
                .unwrap_or(Ok(false))?)
        {
            return view.fetch(&watch.app.store, job.blobs).await;
        }
    }
}

pub struct Filter {
    pub after: i64,
    pub limit: usize,
    pub state: Option<JobState>,
    pub key: Option<String>,
}

/// Oldest first.
pub async fn list(app: &App, me: &Me, filter: Filter) -> Result<Rendered> {
    access::may_order(me)?;
    let conditions = [
        (!access::owns(me)).then(|| ("submitter = $", me.name.clone())),
        filter
            .key
            .map(|key| ("key_hash = $", sha256(key.as_bytes()))),
        filter
            .state
            .map(|state| ("listed IN ('veiled', $)", state.name().into())),
    ];
    let (mut sql, mut values) = (
        "SELECT number, version, spent, body FROM jobs WHERE number > $1".to_owned(),
        Vec::new(),
    );
    for (condition, value) in conditions.into_iter().flatten() {
        sql += &format!(
            " AND {}",
            condition.replace('$', &format!("${}", values.len() + 3))
        );
        values.push(value);
    }
    let query = sqlx::query_as::<_, (i64, i64, i64, String)>(sqlx::AssertSqlSafe(
        sql + " ORDER BY number LIMIT $2",
    ));
    let query = query.bind(filter.after).bind(filter.limit as i64 + 1);
    let rows = values
        .iter()
        .fold(query, |query, value| query.bind(value))
        .fetch_all(&app.store.pool)
        .await?;

    let (mut views, mut bytes, mut last, mut next) = (Vec::new(), 0, filter.after, None);
    for (index, (number, version, spent, body)) in rows.into_iter().enumerate() {
        if index == filter.limit || bytes > PAGE_BYTES {
            next = Some(last.to_string());
            break;
        }
        last = number;
        let job = StoredJob::from_row((version, spent, body))?;
        let view = JobView::new(&job, me);
        if filter.state.is_none_or(|state| state == view.head.state) {
            bytes += job
                .body
                .reviews
                .iter()
                .take(view.reviews.len())
                .map(|review| review.bytes)
                .sum::<usize>();
            views.push(view);
        }
    }
    let mut blobs = Blobs::default();
    blobs
        .load(
            &app.store,
            views
                .iter()
                .flat_map(|view| &view.reviews)
                .map(String::as_str)
                .collect(),
        )
        .await?;

    #[derive(Serialize)]
    struct Page {
        jobs: Vec<Rendered>,
        next: Option<String>,
    }
    compute(bytes, move || {
        render(&Page {
            jobs: views
                .iter()
                .map(|view| view.render(&blobs))
                .collect::<Result<_>>()?,
            next,
        })
    })
    .await
}
