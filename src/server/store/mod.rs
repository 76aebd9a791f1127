//! The database, SQLite or PostgreSQL. All of the service's SQL is here, written once for both.
//!
//! [`Store`] offers named operations on typed values. Each table's file adds those that concern it, and `commit` stores
//! a whole change to a job. Reads use a pool of connections, and every write goes through `writer`.

mod attempts;
mod blobs;
mod commit;
mod database;
mod decisions;
mod deliveries;
mod dialect;
mod events;
mod jobs;
mod lanes;
mod location;
mod open;
mod pooler;
mod replies;
mod schema;
#[cfg(test)]
pub mod scratch;
mod setback;
mod steps;
mod tallies;
mod tasks;
mod tokens;
mod transaction;
mod writer;

pub use self::database::Store;
pub use self::jobs::JobFilter;
pub use self::location::Location;
pub use self::steps::{PendingStep, StepScope};
pub use self::tasks::QueueFilter;
use super::failure::Failure;

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(pooler::explain(&error))
    }
}
