//! The screens. Each has its own state, and draws itself.

pub mod packet;
pub mod queue;
