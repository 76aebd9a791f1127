//! Paying for calls: the worst case is reserved first, and settled when the real cost is known.

use std::future::ready;
use std::sync::Mutex;

use futures_util::future::BoxFuture;

use super::failure::Failure;

/// What a call costs in the sandbox.
const SIMULATED_CALL_USD: f64 = 0.01;
/// Lets amounts that add up to a cap exactly fit under it, though floats add inexactly.
const FLOAT_SLACK_USD: f64 = 1e-12;

/// A budget's own note of what it reserved. Only that budget reads it.
pub type Reservation = String;

/// Why nothing could be reserved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unpaid {
    /// Too little is left.
    Spent,
    /// The store could not record it.
    Failed(String),
}

impl From<Unpaid> for Failure {
    fn from(unpaid: Unpaid) -> Self {
        match unpaid {
            Unpaid::Spent => Self::OutOfBudget,
            Unpaid::Failed(why) => {
                Self::Other(format!("the call's cost could not be reserved: {why}"))
            }
        }
    }
}

/// A job's budget, in US dollars. A reservation that is never settled counts as spent.
pub trait Budget: Send + Sync {
    fn reserve(&self, usd: f64) -> BoxFuture<'_, Result<Reservation, Unpaid>>;
    /// Replaces a reservation with what the call really cost.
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

    /// What has been spent or reserved.
    pub fn spent(&self) -> f64 {
        *self.spent.lock().unwrap()
    }
}

impl Budget for Allowance {
    fn reserve(&self, usd: f64) -> BoxFuture<'_, Result<Reservation, Unpaid>> {
        let mut spent = self.spent.lock().unwrap();
        let fits = self
            .cap
            .is_none_or(|cap| *spent + usd <= cap + FLOAT_SLACK_USD);
        if !fits {
            return Box::pin(ready(Err(Unpaid::Spent)));
        }
        *spent += usd;
        Box::pin(ready(Ok(usd.to_string())))
    }

    fn settle(&self, reservation: Reservation, usd: f64) -> BoxFuture<'_, ()> {
        let reserved = reservation.parse().unwrap_or(0.0);
        *self.spent.lock().unwrap() += usd - reserved;
        Box::pin(ready(()))
    }
}

/// What came of a call, and what it cost.
pub(super) struct Billed<T> {
    pub outcome: T,
    /// `None` if that is unknown, in which case the worst case is paid.
    pub usd: Option<f64>,
}

/// What one lens or step spends of a budget.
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

    /// Awaits `call` only if `worst_usd` can be reserved. A free call does not touch the budget.
    pub async fn pay<T>(
        &self,
        worst_usd: f64,
        call: impl Future<Output = Billed<T>>,
    ) -> Result<T, Failure> {
        if worst_usd == 0.0 {
            return Ok(call.await.outcome);
        }
        let reservation = self.budget.reserve(worst_usd).await?;
        let billed = call.await;
        let usd = billed.usd.unwrap_or(worst_usd);
        self.budget.settle(reservation, usd).await;
        *self.spent.lock().unwrap() += usd;
        Ok(billed.outcome)
    }

    /// Pays for a call that the sandbox only pretends to make.
    pub async fn pay_simulated(&self) -> Result<(), Failure> {
        let billed = Billed {
            outcome: (),
            usd: Some(SIMULATED_CALL_USD),
        };
        self.pay(SIMULATED_CALL_USD, ready(billed)).await
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn pay(account: &Account, worst_usd: f64, usd: Option<f64>) -> Result<(), Failure> {
        account
            .pay(worst_usd, ready(Billed { outcome: (), usd }))
            .now_or_never()
            .unwrap()
    }

    #[test]
    fn the_worst_case_must_fit_and_the_real_cost_is_paid() {
        let budget = Allowance::new(Some(1.0));
        let account = Account::new(&budget);
        pay(&account, 1.0, Some(0.25)).unwrap();
        assert!(matches!(
            pay(&account, 1.0, Some(0.25)),
            Err(Failure::OutOfBudget)
        ));
        assert_eq!(budget.spent(), 0.25);
        assert_eq!(account.spent(), 0.25);
    }

    #[test]
    fn a_call_of_unknown_cost_pays_the_worst_case() {
        let budget = Allowance::default();
        pay(&Account::new(&budget), 0.5, None).unwrap();
        assert_eq!(budget.spent(), 0.5);
    }

    #[test]
    fn a_call_that_is_dropped_keeps_its_reservation() {
        let budget = Allowance::default();
        let account = Account::new(&budget);
        let call = account.pay(0.5, std::future::pending::<Billed<()>>());
        assert!(call.now_or_never().is_none());
        assert_eq!(budget.spent(), 0.5);
    }
}
