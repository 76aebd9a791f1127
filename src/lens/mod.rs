//! Carries out a job's automatic steps: the lenses that review the work, and the makers that write it.
//!
//! Each row imports only from the rows below it.
//!
//! | Modules | What they are |
//! |---|---|
//! | `order`, `eval` | lenses outside a job: on an order at the command line, and on decided work |
//! | `perform` | [`Lenses`], which carries out a job's effects |
//! | `review`; `maker` | review steps; AI and `run` steps. Neither imports the other |
//! | `program`, `step` | running a program; one step of one job, with all that it may use |
//! | `builtin`, `model` | the built-in lenses; the clients for models |
//! | the rest | what those share: windows, wording, budgets, reports and failures |

mod blocking;
mod budget;
mod builtin;
pub mod eval;
mod failure;
mod maker;
mod model;
mod order;
mod perform;
mod program;
mod report;
mod review;
mod step;
mod turns;
mod window;
mod wording;

pub use budget::{Allowance, Budget, Reservation, Unpaid};
pub use order::{StderrProgress, review_order, review_order_with};
pub use perform::Lenses;
pub use step::Job;
