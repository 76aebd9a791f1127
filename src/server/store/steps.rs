//! The columns of `jobs` that runners use: who is running a job's step, and what the job has spent.
//!
//! None of these changes the job's version.

use sqlx::AssertSqlSafe;

use super::database::Store;
use super::setback::Setback;
use super::transaction::Transaction;
use crate::packet::JobId;
use crate::server::failure::{Failure, Result};
use crate::server::records::job::JobVersion;
use crate::server::units::Moment;

/// A step that is to be run, or is being run.
pub struct PendingStep {
    pub step: JobVersion,
    /// It is free once this has passed.
    pub leased_until: Moment,
    /// Names the service, and its step.
    pub lane: String,
    /// How many attempts at it will have ended with their processes, once it is free.
    pub deaths: i64,
}

/// Whose steps a runner looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepScope {
    /// Those that its own process committed, or leased.
    Own,
    All,
}

struct StepLease {
    step: JobVersion,
    runner: String,
    until: Moment,
}

struct Reservation {
    step: JobVersion,
    runner: String,
    amount: i64,
    cap: i64,
}

impl Store {
    /// Those whose leases end first come first. The steps of `full_lanes` are left out.
    pub async fn pending_steps(
        &self,
        runner: &str,
        scope: StepScope,
        full_lanes: &[String],
        limit: usize,
    ) -> Result<Vec<PendingStep>> {
        let numbers = (4..).take(full_lanes.len());
        let in_other_lanes: String = numbers
            .map(|number| format!(" AND run_lane <> ${number}"))
            .collect();
        // The runner that asks is alive, so an attempt of its own has not died.
        let sql = format!(
            "SELECT id, version, run_until, run_lane, \
             CASE WHEN runner = $1 AND run_attempts > 0 THEN run_attempts - 1 ELSE run_attempts END FROM jobs \
             WHERE run_until IS NOT NULL AND (runner = $1 OR $2 = 1){in_other_lanes} ORDER BY run_until LIMIT $3"
        );
        let mut query = sqlx::query_as(AssertSqlSafe(sql))
            .bind(runner)
            .bind(i64::from(scope == StepScope::All))
            .bind(limit as i64);
        for lane in full_lanes {
            query = query.bind(lane);
        }
        let rows: Vec<(String, i64, i64, String, i64)> = query.fetch_all(&self.readers).await?;
        let pending = rows
            .into_iter()
            .map(|(job, version, until, lane, deaths)| PendingStep {
                step: JobVersion {
                    job: job.into(),
                    version,
                },
                leased_until: Moment(until),
                lane,
                deaths,
            });
        Ok(pending.collect())
    }

    /// Takes or renews the lease on a step. Gives false if another runner has it, or if the job has moved on.
    pub async fn lease_step(&self, step: &JobVersion, runner: &str, until: Moment) -> Result<bool> {
        let lease = StepLease {
            step: step.clone(),
            runner: runner.to_owned(),
            until,
        };
        self.writer
            .write(lease, |tx, lease| Box::pin(set_lease(tx, lease)))
            .await
    }

    /// Lets another runner take the step at once.
    pub async fn release_step(&self, step: &JobVersion, runner: &str) -> Result<()> {
        self.lease_step(step, runner, Moment(0)).await?;
        Ok(())
    }

    /// Adds `amount` to what the job has spent, or gives false if that would pass `cap`. Both are in billionths of a
    /// dollar. It fails with `Raced` if `runner` has lost the step.
    pub async fn reserve_spending(
        &self,
        step: &JobVersion,
        runner: &str,
        amount: i64,
        cap: i64,
    ) -> Result<bool> {
        let reservation = Reservation {
            step: step.clone(),
            runner: runner.to_owned(),
            amount,
            cap,
        };
        self.writer
            .write(reservation, |tx, reservation| {
                Box::pin(reserve(tx, reservation))
            })
            .await
    }

    /// Takes `amount`, in billionths of a dollar, off what the job has spent, whatever has happened to the job since.
    pub async fn refund_spending(&self, job: &JobId, amount: i64) -> Result<()> {
        let data = (job.clone(), amount);
        self.writer
            .write(data, |tx, (job, amount)| Box::pin(refund(tx, job, *amount)))
            .await
    }
}

async fn set_lease(tx: &mut Transaction, lease: &StepLease) -> Result<bool> {
    let sql = "UPDATE jobs SET runner = $3, run_until = $4 \
               WHERE id = $1 AND version = $2 AND (runner = $3 OR run_until <= $5)";
    let updated = sqlx::query(sql)
        .bind(lease.step.job.as_str())
        .bind(lease.step.version)
        .bind(&lease.runner)
        .bind(lease.until.0)
        .bind(Moment::now().0)
        .execute(&mut tx.connection)
        .await?;
    Ok(updated.rows_affected() > 0)
}

pub async fn move_leases_back(tx: &mut Transaction, setback: Setback) -> Result<()> {
    sqlx::query("UPDATE jobs SET run_until = run_until - $1 WHERE run_until > $2")
        .bind(setback.microseconds)
        .bind(setback.now.0)
        .execute(&mut tx.connection)
        .await?;
    Ok(())
}

async fn reserve(tx: &mut Transaction, reservation: &Reservation) -> Result<bool> {
    let job = reservation.step.job.as_str();
    let spent: i64 =
        sqlx::query_scalar("SELECT spent FROM jobs WHERE id = $1 AND version = $2 AND runner = $3")
            .bind(job)
            .bind(reservation.step.version)
            .bind(&reservation.runner)
            .fetch_optional(&mut tx.connection)
            .await?
            .ok_or(Failure::Raced)?;
    let total = match spent.checked_add(reservation.amount) {
        Some(total) if total <= reservation.cap => total,
        _ => return Ok(false),
    };
    sqlx::query("UPDATE jobs SET spent = $2 WHERE id = $1")
        .bind(job)
        .bind(total)
        .execute(&mut tx.connection)
        .await?;
    Ok(true)
}

async fn refund(tx: &mut Transaction, job: &JobId, amount: i64) -> Result<()> {
    sqlx::query("UPDATE jobs SET spent = spent - $2 WHERE id = $1")
        .bind(job.as_str())
        .bind(amount)
        .execute(&mut tx.connection)
        .await?;
    Ok(())
}
