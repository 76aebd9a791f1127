//! Service files, what `check` says of them, and the step machine as a pure function.
//!
//! Imports point down this list:
//!
//! | Modules | Hold |
//! |---|---|
//! | `services` | the services that a server offers |
//! | `machine`, `check` | running a job through a service; reading a service file |
//! | `change`, `new_task`, `summary` | what goes into the machine, and what comes out |
//! | `state`, `plan`, `effect` | where a job stands |
//! | `service`, `step`, `definition` | a service, as its file gives it |

mod change;
mod check;
mod definition;
mod effect;
mod machine;
mod new_task;
mod plan;
mod service;
mod services;
mod state;
mod step;
mod summary;

pub use change::{Change, Input, Next, Stored};
pub use check::{Checked, Fault};
pub use definition::{BUILT_IN_LENSES, LensDef, ModelApi, ModelDef, Webhook};
pub use effect::{Action, Effect, Outcome, Simulation};
pub use machine::{advance, start};
pub use new_task::{Filing, NewTask};
pub use service::{Exhausted, Service};
pub use services::{CheckedFile, ServiceFiles, Services, service_files};
pub use state::{Origin, State};
pub use step::{Actor, Condition, Step};
