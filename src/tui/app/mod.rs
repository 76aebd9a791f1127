//! The UI's state, and how events change it. Nothing here waits, reads a clock or touches a file.
//!
//! The queue, the tasks, the outbox and each overlay keep their own state and rules. `App` only
//! carries what one of them answers to the others, and gathers the effects for the driver.

mod commands;
mod dialogs;
mod draw;
mod input;
mod packet_commands;
mod packets;
mod service;
mod state;
mod update;
mod verdict;

pub use state::App;
