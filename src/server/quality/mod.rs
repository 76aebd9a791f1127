//! How good each lens is. Each commit adds to a few counters, so that a report reads no job.

pub mod count;
mod marks;
mod report;

pub use self::report::report;
