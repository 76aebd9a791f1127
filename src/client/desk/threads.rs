//! How the desk's parts share values between threads, and keep disk work off the network's threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No holder of the desk's locks leaves its value half changed, so a panic elsewhere is no reason
/// to lose a verdict.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs disk work where it holds up no other task.
pub async fn on_disk_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let failure = match tokio::task::spawn_blocking(work).await {
        Ok(value) => return value,
        Err(failure) => failure,
    };
    match failure.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task too.
        Err(_) => std::future::pending().await,
    }
}
