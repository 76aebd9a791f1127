//! Paying for calls: the worst case is reserved first, and settled when the real cost is known.

use std::future::ready;
use std::sync::Mutex;

use futures_util::future::BoxFuture;

use super::Failure;

pub type Reservation = String;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unpaid {
    /// Too little is left.
    Spent,
    /// The store could not record it.
    Failed(String),
}

/// A job's budget, in US dollars. A reservation that is never settled counts as spent.
pub trait Budget: Send + Sync {
    fn reserve(&self, usd: f64) -> BoxFuture<'_, Result<Reservation, Unpaid>>;
    fn settle(&self, reservation: Reservation, usd: f64) -> BoxFuture<'_, ()>;
}

/// A budget in memory, for lenses that are run outside a job. By default it has no cap.
#[derive(Default)]
pub struct Allowance {
    cap: Option<f64>,
    spent: Mutex<f64>,
}

impl Allowance {
    pub fn new(cap: Option<f64>) -> Self {
        Self {
            cap,
            ..Self::default()
        }
    }

    /// Reservations included.
    pub fn spent(&self) -> f64 {
        *self.spent.lock().unwrap()
    }
}

impl Budget for Allowance {
    fn reserve(&self, usd: f64) -> BoxFuture<'_, Result<Reservation, Unpaid>> {
        let mut spent = self.spent.lock().unwrap();
        let fits = self.cap.is_none_or(|cap| *spent + usd <= cap + 1e-12);
        *spent += if fits { usd } else { 0.0 };
        Box::pin(ready(fits.then(|| usd.to_string()).ok_or(Unpaid::Spent)))
    }

    fn settle(&self, reservation: Reservation, usd: f64) -> BoxFuture<'_, ()> {
        *self.spent.lock().unwrap() += usd - reservation.parse().unwrap_or(0.0);
        Box::pin(ready(()))
    }
}

/// One lens's or step's spending.
pub(super) struct Account<'a> {
    budget: &'a dyn Budget,
    spent: Mutex<f64>,
}

impl<'a> Account<'a> {
    pub fn new(budget: &'a dyn Budget) -> Self {
        Self {
            budget,
            spent: Mutex::default(),
        }
    }

    pub fn spent(&self) -> f64 {
        *self.spent.lock().unwrap()
    }

    /// Awaits `call` only if `worst` can be reserved. It gives its result, and its cost if that is known.
    pub async fn pay<T>(
        &self,
        worst: f64,
        call: impl Future<Output = (T, Option<f64>)>,
    ) -> Result<T, Failure> {
        if worst == 0.0 {
            return Ok(call.await.0);
        }
        let reservation = self
            .budget
            .reserve(worst)
            .await
            .map_err(|unpaid| match unpaid {
                Unpaid::Spent => Failure::OutOfBudget,
                Unpaid::Failed(why) => {
                    Failure::Other(format!("the call's cost could not be reserved: {why}"))
                }
            })?;
        let (result, cost) = call.await;
        let cost = cost.unwrap_or(worst);
        self.budget.settle(reservation, cost).await;
        *self.spent.lock().unwrap() += cost;
        Ok(result)
    }
}
