//! The `jobs` table: finding, listing and writing jobs. Its columns for runners are in `steps`.

use sqlx::AssertSqlSafe;

use super::database::Store;
use super::transaction::Transaction;
use crate::packet::{JobId, JobState, sha256};
use crate::server::failure::{Failure, Result};
use crate::server::records::blobs::Blobs;
use crate::server::records::commit::Commit;
use crate::server::records::job::{JobBody, StoredJob};
use crate::server::units::Moment;

/// What the `listed` column has in place of the state of a blind job, whose state depends on who asks.
pub const LISTED_AS_BLIND: &str = "veiled";

/// Which jobs to list.
pub struct JobFilter {
    /// Only those whose [`ListedJob::number`] is higher.
    pub after: i64,
    pub limit: usize,
    pub submitter: Option<String>,
    pub key: Option<String>,
    /// Blind jobs are listed too, whatever their state.
    pub state: Option<JobState>,
}

/// A job whose body is parsed only if it is wanted.
pub struct ListedJob {
    /// Newer jobs have higher numbers.
    pub number: i64,
    version: i64,
    spent: i64,
    body: String,
}

impl ListedJob {
    pub fn parse(self) -> Result<StoredJob> {
        parse_job(self.version, self.spent, &self.body)
    }
}

pub fn parse_job(version: i64, spent: i64, body: &str) -> Result<StoredJob> {
    Ok(StoredJob {
        body: JobBody::from_json(body)?,
        version,
        spent,
        blobs: Blobs::default(),
    })
}

/// A key may be long, and may hold a NUL, so it is indexed by its hash.
fn key_hash(key: &str) -> String {
    sha256(key.as_bytes())
}

impl Store {
    /// Fails with `not_found` if there is no such job.
    pub async fn job(&self, id: &JobId) -> Result<StoredJob> {
        let row: Option<(i64, i64, String)> =
            sqlx::query_as("SELECT version, spent, body FROM jobs WHERE id = $1")
                .bind(id.as_str())
                .fetch_optional(&self.readers)
                .await?;
        let (version, spent, body) = row.ok_or_else(|| Failure::not_found("job with that id"))?;
        parse_job(version, spent, &body)
    }

    pub async fn job_with_key(&self, submitter: &str, key: &str) -> Result<Option<StoredJob>> {
        let sql = "SELECT version, spent, body FROM jobs WHERE key_hash = $1 AND submitter = $2";
        let row: Option<(i64, i64, String)> = sqlx::query_as(sql)
            .bind(key_hash(key))
            .bind(submitter)
            .fetch_optional(&self.readers)
            .await?;
        row.map(|(version, spent, body)| parse_job(version, spent, &body))
            .transpose()
    }

    pub async fn job_version(&self, id: &JobId) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT version FROM jobs WHERE id = $1").bind(id.as_str());
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Oldest first.
    pub async fn list_jobs(&self, filter: &JobFilter) -> Result<Vec<ListedJob>> {
        let mut conditions = String::from("number > $1");
        let mut values = Vec::new();
        // Gives the value's placeholder. `$1` and `$2` are taken.
        let mut parameter = |value: String| {
            values.push(value);
            format!("${}", values.len() + 2)
        };
        if let Some(submitter) = &filter.submitter {
            conditions += &format!(" AND submitter = {}", parameter(submitter.clone()));
        }
        if let Some(key) = &filter.key {
            conditions += &format!(" AND key_hash = {}", parameter(key_hash(key)));
        }
        if let Some(state) = filter.state {
            let state = parameter(state.name().into());
            conditions += &format!(" AND listed IN ('{LISTED_AS_BLIND}', {state})");
        }

        let sql = format!(
            "SELECT number, version, spent, body FROM jobs WHERE {conditions} ORDER BY number LIMIT $2"
        );
        let mut query = sqlx::query_as(AssertSqlSafe(sql))
            .bind(filter.after)
            .bind(filter.limit as i64);
        for value in values {
            query = query.bind(value);
        }
        let rows = query.fetch_all(&self.readers).await?;
        let listed = |(number, version, spent, body)| ListedJob {
            number,
            version,
            spent,
            body,
        };
        Ok(rows.into_iter().map(listed).collect())
    }
}

/// Writes the commit's job, with `body` as its JSON. A step that is to be run is offered to `runner` first.
///
/// One statement both checks and writes. It changes nothing, and this fails with `Raced`, if:
/// - a new job's key has been taken;
/// - the job has changed since it was read;
/// - the request has been carried out before;
/// - or someone else holds the task that is being answered.
pub async fn write(tx: &mut Transaction, commit: &Commit, body: &str, runner: &str) -> Result<()> {
    const INSERT: &str = "\
        INSERT INTO jobs (id, version, key_hash, listed, runner, run_until, body, run_lane, number, submitter, spent) \
        VALUES ($1, $2 + 1, $3, $4, $5, $6, $7, $8, $9, $10, 0) ON CONFLICT DO NOTHING";
    const UPDATE: &str = "\
        UPDATE jobs SET version = $2 + 1, key_hash = $3, listed = $4, runner = $5, run_until = $6, body = $7, \
        run_lane = $8, run_attempts = 0 \
        WHERE id = $1 AND version = $2 \
        AND NOT EXISTS (SELECT 1 FROM replies WHERE id = $9) \
        AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = $10 AND holder <> $11 AND held_until > $12)";

    let job = &commit.job;
    let listed = if job.body.blindness.is_in_force() {
        LISTED_AS_BLIND
    } else {
        job.body.state.job_state.name()
    };
    let has_step = job.body.effect.is_some();
    let effect = job.body.effect.as_ref();
    let lane = effect.map(|effect| format!("{} {}", job.body.service, effect.step));
    let query = sqlx::query(if job.is_new() { INSERT } else { UPDATE })
        .bind(job.body.id.as_str())
        .bind(job.version)
        .bind(job.body.key.as_deref().map(key_hash))
        .bind(listed)
        .bind(has_step.then_some(runner))
        .bind(has_step.then_some(0_i64))
        .bind(body)
        .bind(lane.unwrap_or_default());
    let query = if job.is_new() {
        query
            .bind(tx.next_number())
            .bind(&job.body.parties.submitter)
    } else {
        // No row has an empty id, so a check that does not apply finds nothing.
        let answered = commit.answered.as_ref();
        query
            .bind(commit.reply.as_ref().map_or("", |reply| &reply.request.id))
            .bind(answered.map_or("", |answered| answered.task.as_str()))
            .bind(answered.map_or("", |answered| &answered.by))
            .bind(Moment::now().0)
    };
    let written = query.execute(&mut tx.connection).await?;
    if written.rows_affected() == 0 {
        return Err(Failure::Raced);
    }
    Ok(())
}
