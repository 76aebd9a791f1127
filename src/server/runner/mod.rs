//! Carrying out the steps that need a lens, a model or a program.
//!
//! Each step is leased in the database, so any process can take over from one that died. Its outcome is committed only
//! if the job has not changed since the step began.

mod budget;
mod schedule;
mod step;
mod turns;

pub use self::schedule::run;
