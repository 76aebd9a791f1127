//! Everything that writes a job's work: AI steps, `run` steps, their stand-in in the sandbox, and the
//! merging of offers. It also judges whether a redo made progress.

mod ai;
mod feedback;
mod icu;
mod language;
mod merge;
mod plurals;
mod program;
mod rewrite;
mod sandbox;
mod stalled;
mod strings;
mod target;

pub use ai::by_model;
pub use merge::merge;
pub use program::by_program;
pub use sandbox::simulated;
pub use stalled::stalled;
