//! The `decisions` table: every verdict, with its job as the person saw it.

use sqlx::AssertSqlSafe;

use super::database::Store;
use super::jobs::LISTED_AS_BLIND;
use super::transaction::{Transaction, Value};
use crate::packet::{Decided, TaskId};
use crate::server::failure::Result;
use crate::server::records::blind::Blindness;
use crate::server::records::blobs::BlobHash;
use crate::server::records::commit::KeptVerdict;
use crate::server::records::job::JobBody;

pub struct ListedVerdict {
    /// Newer verdicts have higher numbers.
    pub number: i64,
    pub summary: Decided,
    /// Its job's, where that job is blind and the verdict is not the reader's own.
    pub blindness: Option<Blindness>,
}

pub struct PastVerdict {
    pub by: String,
    pub decision: BlobHash,
    /// The job just before the verdict, while its task was open.
    pub job_then: JobBody,
    pub job_now: JobBody,
}

impl Store {
    /// One person's verdicts whose numbers are below `before`, newest first.
    pub async fn verdicts_by(
        &self,
        person: &str,
        before: i64,
        limit: usize,
    ) -> Result<Vec<ListedVerdict>> {
        let sql = "SELECT number, summary, '' FROM decisions \
                   WHERE person = $3 AND number < $1 ORDER BY number DESC LIMIT $2";
        self.list_verdicts(sql.into(), person, before, limit).await
    }

    /// Everyone's verdicts whose numbers are below `before`, newest first, for `reader` to read.
    pub async fn all_verdicts(
        &self,
        reader: &str,
        before: i64,
        limit: usize,
    ) -> Result<Vec<ListedVerdict>> {
        let sql = format!(
            "SELECT decisions.number, summary, \
             CASE WHEN listed = '{LISTED_AS_BLIND}' AND person <> $3 THEN body ELSE '' END \
             FROM decisions JOIN jobs ON jobs.id = job \
             WHERE decisions.number < $1 ORDER BY decisions.number DESC LIMIT $2"
        );
        self.list_verdicts(sql, reader, before, limit).await
    }

    /// `sql` gives a verdict's number, its summary, and its job's body or else empty text.
    async fn list_verdicts(
        &self,
        sql: String,
        person: &str,
        before: i64,
        limit: usize,
    ) -> Result<Vec<ListedVerdict>> {
        let rows: Vec<(i64, String, String)> = sqlx::query_as(AssertSqlSafe(sql))
            .bind(before)
            .bind(limit as i64)
            .bind(person)
            .fetch_all(&self.readers)
            .await?;
        let mut verdicts = Vec::with_capacity(rows.len());
        for (number, summary, blind_job) in rows {
            let blindness = if blind_job.is_empty() {
                None
            } else {
                Some(JobBody::from_json(&blind_job)?.blindness)
            };
            let summary = serde_json::from_str(&summary)?;
            verdicts.push(ListedVerdict {
                number,
                summary,
                blindness,
            });
        }
        Ok(verdicts)
    }

    pub async fn verdict_on(&self, task: &TaskId) -> Result<Option<PastVerdict>> {
        let sql = "SELECT person, snapshot, decision, body FROM decisions JOIN jobs ON jobs.id = job WHERE task = $1";
        let row: Option<(String, String, String, String)> = sqlx::query_as(sql)
            .bind(task.as_str())
            .fetch_optional(&self.readers)
            .await?;
        let Some((by, snapshot, decision, body)) = row else {
            return Ok(None);
        };
        Ok(Some(PastVerdict {
            by,
            decision: BlobHash(decision),
            job_then: JobBody::from_json(&snapshot)?,
            job_now: JobBody::from_json(&body)?,
        }))
    }
}

pub fn insert(tx: &mut Transaction, verdict: &KeptVerdict) -> Result<()> {
    const INSERT: &str =
        "INSERT INTO decisions (number, task, job, person, summary, snapshot, decision) VALUES {}";
    let summary = &verdict.summary;
    let row = vec![
        Value::Number(tx.next_number()),
        Value::text(&summary.task.id),
        Value::text(&summary.task.job),
        Value::text(&summary.by),
        Value::Text(serde_json::to_string(summary)?),
        Value::text(&verdict.snapshot),
        Value::text(&verdict.decision.0),
    ];
    tx.insert_later(INSERT, row);
    Ok(())
}
