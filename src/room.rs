//! The one allowance of memory that a server's requests and steps share.
//!
//! How much a job needs is known only once it has been read, so each request and step runs under a [`Claim`] that
//! grows as it goes: whoever is about to allocate much calls [`take`] first. Where there is no claim, as in the UI,
//! that does nothing.
//!
//! Claims that grow could each wait for another's share for good. So one claim at a time may overdraw, and never waits
//! again. The limits on an order bound what it can take.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::FutureExt;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MIB: usize = 1 << 20;
/// A claim of up to this many bytes never waits.
const SMALL_BYTES: usize = 8 * MIB;
/// What all claims may hold together, besides the one that overdraws.
const SHARED_BYTES: usize = 192 * MIB;
/// Freed memory goes back to the system each time that a claim has grown by this much, and when such a claim ends.
const TRIM_BYTES: usize = 32 * MIB;

tokio::task_local! {
    static CLAIM: Claim;
}

#[derive(Clone)]
pub struct Room {
    /// It has a permit for each byte.
    shared: Arc<Semaphore>,
    overdraft: Arc<Semaphore>,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            shared: Arc::new(Semaphore::new(SHARED_BYTES)),
            overdraft: Arc::new(Semaphore::new(1)),
        }
    }
}

impl Room {
    /// Runs `work` under a claim of its own, which is given back at its end.
    pub fn host<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        CLAIM.scope(self.claim(), work)
    }

    fn claim(&self) -> Claim {
        Claim {
            room: self.clone(),
            held: Arc::default(),
        }
    }
}

/// What one request or step holds. Its clones share that.
#[derive(Clone)]
struct Claim {
    room: Room,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    bytes: usize,
    shares: Vec<OwnedSemaphorePermit>,
    overdraft: Option<OwnedSemaphorePermit>,
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.bytes > TRIM_BYTES {
            return_freed_memory();
        }
    }
}

/// glibc keeps what a thread has freed for that thread, and the next large claim may run on another.
fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "no crate wraps malloc_trim")]
    // SAFETY: it takes an integer, and any thread may call it at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

impl Claim {
    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the claim may be `bytes` larger. Dropping the future leaves the claim as it was.
    async fn grow(&self, bytes: usize) {
        let (before, is_overdrawn) = {
            let held = self.held();
            (held.bytes, held.overdraft.is_some())
        };
        let after = before.saturating_add(bytes);
        if after > SMALL_BYTES && !is_overdrawn {
            let lacking = after - before.max(SMALL_BYTES);
            let Room { shared, overdraft } = self.room.clone();
            tokio::select! {
                biased;
                Ok(share) = shared.acquire_many_owned(lacking as u32), if after <= SHARED_BYTES => {
                    self.held().shares.push(share);
                }
                Ok(overdraft) = overdraft.acquire_owned() => {
                    let mut held = self.held();
                    held.overdraft = Some(overdraft);
                    held.shares.clear();
                }
            }
        }
        self.held().bytes = after;
        if after / TRIM_BYTES > before / TRIM_BYTES {
            return_freed_memory();
        }
    }
}

/// Waits until there is room for `bytes` more. They are held until the request or step ends.
pub async fn take(bytes: usize) {
    if let Ok(claim) = CLAIM.try_with(Claim::clone) {
        claim.grow(bytes).await;
    }
}

/// [`take`], for code that is not async.
pub fn take_blocking(bytes: usize) {
    let Ok(claim) = CLAIM.try_with(Claim::clone) else {
        return;
    };
    if claim.grow(bytes).now_or_never().is_none() {
        tokio::task::block_in_place(|| Handle::current().block_on(claim.grow(bytes)));
    }
}

/// Makes `work` run under the current claim on any thread. The claim lasts until `work` has ended.
pub fn carry<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let claim = CLAIM.try_with(Claim::clone).ok();
    move || match claim {
        Some(claim) => CLAIM.sync_scope(claim, work),
        None => work(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grows_at_once(claim: &Claim, bytes: usize) -> bool {
        claim.grow(bytes).now_or_never().is_some()
    }

    #[test]
    fn in_a_full_room_only_small_claims_and_the_overdrawn_one_grow() {
        let room = Room::default();
        let [sharing, overdrawn, large, small] = [(); 4].map(|()| room.claim());
        assert!(grows_at_once(&sharing, SHARED_BYTES));
        assert!(grows_at_once(&overdrawn, SHARED_BYTES));
        assert!(!grows_at_once(&large, SHARED_BYTES));
        assert!(grows_at_once(&small, SMALL_BYTES));
        assert!(grows_at_once(&overdrawn, 10 * SHARED_BYTES));

        drop(sharing);
        assert!(grows_at_once(&large, SHARED_BYTES));
        assert!(!grows_at_once(&large, 1));
        drop(overdrawn);
        assert!(grows_at_once(&large, 1));
    }
}
