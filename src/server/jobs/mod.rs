//! Jobs: ordering, changing, reading and exporting them.
//!
//! Every change takes the same way. The job is read, `change` asks the step machine and turns its answer into a
//! `Commit`, and `save` stores that if nobody else has changed the job meanwhile. If someone has, it starts again.

pub mod change;
pub mod export;
pub mod order;
pub mod read;
pub mod save;
pub mod steer;
pub mod view;
