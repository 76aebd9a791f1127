//! A job's spending on models, reserved in the database before each call.

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use crate::lens::{Budget, Reservation, Unpaid};
use crate::server::app::App;
use crate::server::records::job::JobVersion;
use crate::server::units::billionths;

/// The job's budget, as one run of one step draws on it.
pub struct StepBudget<'a> {
    app: &'a App,
    step: &'a JobVersion,
    /// The most that the whole job may spend, in billionths of a dollar.
    cap: i64,
    /// How many calls are reserved and not settled.
    calls_in_flight: watch::Sender<usize>,
}

impl<'a> StepBudget<'a> {
    pub fn new(app: &'a App, step: &'a JobVersion, cap_usd: Option<f64>) -> Self {
        Self {
            app,
            step,
            cap: cap_usd.map_or(i64::MAX, billionths),
            calls_in_flight: watch::Sender::new(0),
        }
    }

    /// Waits until no call is under way.
    pub async fn all_settled(&self) {
        let mut calls = self.calls_in_flight.subscribe();
        calls.wait_for(|calls| *calls == 0).await.ok();
    }
}

impl Budget for StepBudget<'_> {
    /// A runner that has lost the step can reserve nothing more.
    fn reserve(&self, usd: f64) -> BoxFuture<'_, Result<Reservation, Unpaid>> {
        Box::pin(async move {
            let amount = billionths(usd).max(0);
            let app = self.app;
            match app
                .store
                .reserve_spending(self.step, &app.runner_id, amount, self.cap)
                .await
            {
                Ok(true) => {
                    self.calls_in_flight.send_modify(|calls| *calls += 1);
                    Ok(amount.to_string())
                }
                Ok(false) => Err(Unpaid::Spent),
                Err(failure) => Err(Unpaid::Failed(failure.to_string())),
            }
        })
    }

    /// If the store fails, the reserved worst case stands.
    fn settle(&self, reservation: Reservation, usd: f64) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let cost = billionths(usd).max(0);
            let unused = reservation
                .parse::<i64>()
                .map_or(0, |reserved| reserved - cost);
            if unused != 0 {
                self.app
                    .store
                    .refund_spending(&self.step.job, unused)
                    .await
                    .ok();
            }
            self.calls_in_flight
                .send_modify(|calls| *calls = calls.saturating_sub(1));
        })
    }
}
