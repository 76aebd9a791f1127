//! Service files, what `check` says of them, and the step machine as a pure function.

mod aloud;
mod change;
mod check;
mod decision;
mod definition;
mod dismissed;
mod fault;
mod machine;
mod making;
mod paths;
mod plan;
mod reviews;
mod service;
mod services;
mod state;
mod task;

pub use change::*;
pub use definition::*;
pub use fault::{Checked, Fault};
pub use machine::{advance, start};
pub use service::*;
pub use services::{ServiceFiles, Services, service_files};
pub use state::{Origin, State};
