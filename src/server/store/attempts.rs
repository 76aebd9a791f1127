//! Counting the attempts at a step before each is made, so that one which ends its process has been counted.

use super::database::Store;
use super::transaction::Transaction;
use crate::server::failure::Result;
use crate::server::records::job::JobVersion;

struct Count {
    step: JobVersion,
    runner: String,
    attempts: i64,
}

impl Store {
    /// Sets how many attempts at a step were begun and not given up in good order, if `runner` has the step.
    pub async fn set_attempts(&self, step: &JobVersion, runner: &str, attempts: i64) -> Result<()> {
        let count = Count {
            step: step.clone(),
            runner: runner.to_owned(),
            attempts,
        };
        self.writer
            .write(count, |tx, count| Box::pin(set_attempts(tx, count)))
            .await
    }
}

async fn set_attempts(tx: &mut Transaction, count: &Count) -> Result<()> {
    sqlx::query("UPDATE jobs SET run_attempts = $4 WHERE id = $1 AND version = $2 AND runner = $3")
        .bind(count.step.job.as_str())
        .bind(count.step.version)
        .bind(&count.runner)
        .bind(count.attempts)
        .execute(&mut tx.connection)
        .await?;
    Ok(())
}
