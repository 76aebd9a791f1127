//! The HTTP client, and a reviewer's desk on top of it: the queue, packets, leases, drafts and the outbox.

mod desk;
pub mod disk;
mod drafts;
mod error;
mod http;
mod leases;
mod link;
mod mirror;
mod outbox;
mod packets;
mod routes;
mod sending;

pub use desk::{Desk, Notice};
pub use drafts::DraftLock;
pub use error::{Error, Result};
pub use http::Client;
pub use outbox::Unsent;
pub use routes::{JobQuery, Streamed};
pub use sending::send_unsent;

/// No holder of these locks leaves its value half changed, so a panic elsewhere is no reason to lose a verdict.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
