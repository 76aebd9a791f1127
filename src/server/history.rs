//! Verdicts that were given, each with the job as its person saw it.

use serde::Serialize;
use serde_json::value::RawValue;

use super::failure::{forbidden, not_found};
use super::job::{Body, StoredJob};
use super::queue::Lease;
use super::store::{self, Tx, Value};
use super::view::{self, Rendered, render};
use super::{App, Result, access};
use crate::packet::{Decided, DecidedPage, Decision, Me, Task};

/// A row of `decisions`, but for its number.
pub struct Entry([String; 6]);

impl Entry {
    /// For the job's open task, before the decision is applied.
    pub fn new(job: &mut StoredJob, by: &Me, decision: &Decision) -> Result<Option<Self>> {
        let Some(open) = &job.body.task else {
            return Ok(None);
        };
        let decided = Decided {
            task: Task {
                blind: false,
                ..open.packet.task.clone()
            },
            by: by.name.clone(),
            verdict: decision.verdict,
            signed: decision.attestation.is_some(),
            at: store::timestamp(store::now()),
        };
        let (summary, snapshot) = (
            serde_json::to_string(&decided)?,
            serde_json::to_string(&job.body)?,
        );
        let decision = job.blobs.add(serde_json::to_vec(decision)?);
        Ok(Some(Self([
            decided.task.id.into(),
            decided.task.job.into(),
            decided.by,
            summary,
            snapshot,
            decision,
        ])))
    }

    pub fn record(&self, tx: &mut Tx) {
        let row = self
            .0
            .clone()
            .map(Value::Text)
            .into_iter()
            .chain([Value::Number(tx.tick())])
            .collect();
        tx.append("INSERT INTO decisions (task, job, person, summary, snapshot, decision, number) VALUES {}", row);
    }
}

/// Newest first: `me`'s own, or for an owner everyone's.
pub async fn list(app: &App, me: &Me, all: bool, before: i64, limit: usize) -> Result<DecidedPage> {
    if all && !access::owns(me) {
        return Err(access::lacks_role(me, "owner").into());
    }
    let query = sqlx::query_as::<_, (i64, String, String)>(if all {
        "SELECT decisions.number, summary, CASE WHEN listed = 'veiled' AND person <> $3 THEN body ELSE '' END \
         FROM decisions JOIN jobs ON jobs.id = job WHERE decisions.number < $1 ORDER BY decisions.number DESC LIMIT $2"
    } else {
        "SELECT number, summary, '' FROM decisions WHERE person = $3 AND number < $1 ORDER BY number DESC LIMIT $2"
    });
    let mut rows = query
        .bind(before)
        .bind(limit as i64 + 1)
        .bind(&me.name)
        .fetch_all(&app.store.pool)
        .await?;
    let next = (rows.len() > limit).then(|| rows[limit - 1].0.to_string());
    rows.truncate(limit);
    let mut decided = Vec::new();
    for (_, summary, veiled_job) in rows {
        if veiled_job.is_empty()
            || !serde_json::from_str::<Body>(&veiled_job)?
                .veil
                .hides_from(me)
        {
            decided.push(serde_json::from_str(&summary)?);
        }
    }
    Ok(DecidedPage { decided, next })
}

/// For its person, for an owner, and for whoever could have decided it, and may have lost the race.
pub async fn reopen(app: &App, me: &Me, task: &str) -> Result<Rendered> {
    let row = sqlx::query_as::<_, (String, String, String, String)>(
        "SELECT person, snapshot, decision, body FROM decisions JOIN jobs ON jobs.id = job WHERE task = $1",
    );
    let missing = || not_found("verdict on that task");
    let (by, snapshot, decision, current) = row
        .bind(task)
        .fetch_optional(&app.store.pool)
        .await?
        .ok_or_else(missing)?;
    let (mut job, current) = (
        StoredJob::from_row((0, 0, snapshot))?,
        serde_json::from_str::<Body>(&current)?,
    );
    if !(access::owns(me)
        || job
            .body
            .task
            .as_ref()
            .is_some_and(|open| open.lane.admit(me).is_ok()))
    {
        return Err(missing().into());
    }
    if by != me.name && current.veil.hides_from(me) && !job.body.veil.looks.contains_key(&me.name) {
        return Err(forbidden(
            "this job waits for a blind first look that you may give, so its verdicts are withheld",
        )
        .into());
    }
    job.body
        .task
        .iter_mut()
        .for_each(|open| open.packet.task.blind = false);
    job.load(&app.store, vec![decision.clone()]).await?;
    let decision = job.blobs.get(&decision)?.clone();

    #[derive(Serialize)]
    struct Reopened<'a> {
        packet: Rendered,
        by: &'a str,
        decision: &'a RawValue,
    }
    let packet = view::packet(&app.store, job, &Lease::default(), me, &by).await?;
    render(&Reopened {
        packet,
        by: &by,
        decision: serde_json::from_slice(&decision)?,
    })
}
