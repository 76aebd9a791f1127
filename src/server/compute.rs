//! Keeping long computations off the threads that answer requests.

use super::failure::Result;
use crate::room;

/// Work on less input than this takes less time than moving it to another thread.
const QUICK_BYTES: usize = 16 * 1024;

/// Runs `work`, whose input is about `bytes` long: at once if that is quick, and otherwise on another thread.
pub async fn compute<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes < QUICK_BYTES {
        work()
    } else {
        compute_elsewhere(work).await
    }
}

/// Runs `work` on another thread, where it delays no other request.
pub async fn compute_elsewhere<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(room::carry(work)).await?
}
