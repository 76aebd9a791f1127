//! Tasks: a person's queue, their leases, what they decide, and the history of that.

pub mod decide;
mod find;
mod first_look;
pub mod history;
mod packet;
pub mod queue;

pub use self::first_look::first_look;
