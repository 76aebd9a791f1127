//! A job's AI spending, reserved in the database before each call.

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::store::billionths;
use super::{App, Failure};
use crate::lens::{Budget, Reservation, Unpaid};

/// For one run of one step.
pub struct Purse<'a> {
    app: &'a App,
    job: &'a str,
    version: i64,
    cap: i64,
    /// Calls that are reserved and not settled.
    in_flight: watch::Sender<usize>,
}

impl<'a> Purse<'a> {
    pub fn new(app: &'a App, job: &'a str, version: i64, budget: Option<f64>) -> Self {
        Self {
            app,
            job,
            version,
            cap: budget.map_or(i64::MAX, billionths),
            in_flight: watch::Sender::new(0),
        }
    }

    pub async fn settled(&self) {
        self.in_flight
            .subscribe()
            .wait_for(|calls| *calls == 0)
            .await
            .ok();
    }
}

impl Budget for Purse<'_> {
    /// A runner that has lost the step can reserve nothing more.
    fn reserve(&self, usd: f64) -> BoxFuture<'_, Result<Reservation, Unpaid>> {
        Box::pin(async move {
            let amount = billionths(usd).max(0);
            let reservation = (
                self.job.to_owned(),
                self.version,
                self.app.runner.id.clone(),
                amount,
                self.cap,
            );
            let reserving = self.app.store.write(
                reservation,
                |tx, (job, version, runner, amount, cap)| {
                    Box::pin(async move {
                        let spent = sqlx::query_scalar::<_, i64>(
                            "SELECT spent FROM jobs WHERE id = $1 AND version = $2 AND runner = $3",
                        );
                        let spent = spent
                            .bind(job)
                            .bind(version)
                            .bind(runner)
                            .fetch_optional(&mut tx.connection)
                            .await?;
                        let Some(spent) = spent
                            .ok_or(Failure::Raced)?
                            .checked_add(*amount)
                            .filter(|spent| spent <= cap)
                        else {
                            return Ok(false);
                        };
                        let update = sqlx::query("UPDATE jobs SET spent = $2 WHERE id = $1")
                            .bind(job)
                            .bind(spent);
                        update.execute(&mut tx.connection).await?;
                        Ok(true)
                    })
                },
            );
            if !reserving
                .await
                .map_err(|failure| Unpaid::Failed(failure.to_string()))?
            {
                return Err(Unpaid::Spent);
            }
            self.in_flight.send_modify(|calls| *calls += 1);
            Ok(amount.to_string())
        })
    }

    /// Whatever has happened to the job since. If the store fails, the worst case stands.
    fn settle(&self, reservation: Reservation, usd: f64) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let unused = reservation
                .parse::<i64>()
                .map_or(0, |reserved| reserved - billionths(usd).max(0));
            if unused != 0 {
                let settling =
                    self.app
                        .store
                        .write((self.job.to_owned(), unused), |tx, (job, unused)| {
                            Box::pin(async move {
                                let update =
                                    sqlx::query("UPDATE jobs SET spent = spent - $2 WHERE id = $1")
                                        .bind(job)
                                        .bind(unused);
                                Ok(update.execute(&mut tx.connection).await.map(drop)?)
                            })
                        });
                settling.await.ok();
            }
            self.in_flight
                .send_modify(|calls| *calls = calls.saturating_sub(1));
        })
    }
}
