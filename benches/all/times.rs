//! One figure from many timings.

use std::time::Duration;

pub const RUNS: usize = 5;

/// By nearest rank.
pub fn percentile(times: impl IntoIterator<Item = Duration>, percent: usize) -> Duration {
    let mut times = Vec::from_iter(times);
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

pub fn median(time: impl FnMut(usize) -> Duration) -> Duration {
    percentile((0..RUNS).map(time), 50)
}
