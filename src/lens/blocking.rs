//! Slow work inside async code.

use tokio::runtime::{Handle, RuntimeFlavor};

/// Runs `task`, which computes or touches the disk, without holding up the runtime's other tasks.
/// With no runtime, or one of a single thread, it just runs the task.
pub fn blocking<T>(task: impl FnOnce() -> T) -> T {
    let flavor = Handle::try_current().map(|runtime| runtime.runtime_flavor());
    if matches!(flavor, Ok(RuntimeFlavor::MultiThread)) {
        tokio::task::block_in_place(task)
    } else {
        task()
    }
}
