//! The HTTP client, and a reviewer's desk on top of it: the queue, packets, leases, drafts and the
//! outbox.

mod desk;
pub mod disk;
mod error;
mod http;
mod routes;

pub use desk::{Desk, DraftLock, Notice, Unsent, send_unsent};
pub use error::{Error, Result};
pub use http::Client;
pub use routes::{JobQuery, JobsPage, Streamed, is_settled};
