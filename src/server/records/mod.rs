//! What the store keeps, as plain values, and the rules that follow from those values alone.
//!
//! Nothing here reads or writes a database. The types that derive `Serialize` are stored as JSON, so renaming one of
//! their fields changes the store's format.

pub mod access;
pub mod blind;
pub mod blobs;
pub mod commit;
pub mod delivery;
pub mod event;
pub mod job;
pub mod reply;
pub mod tally;
pub mod task;
