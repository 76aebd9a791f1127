//! Findings that come from outside: reading them, and completing their reviews.

mod limit;
mod read;
mod sarif;
mod settle;

pub use limit::check_finding_count;
pub use read::read_findings;
pub use settle::{settle, settle_all};
