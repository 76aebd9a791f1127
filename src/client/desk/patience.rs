//! How long the desk waits for the service, and how soon it asks again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::timeout;

use crate::client::error::Result;
use crate::client::http::Client;

/// How long a person waits for the service, where they could go on without it.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// Gives up on `call` after `PATIENCE`, as if the service could not be reached.
pub async fn within_patience<T>(
    client: &Client,
    call: impl Future<Output = Result<T>>,
) -> Result<T> {
    timeout(PATIENCE, call)
        .await
        .unwrap_or_else(|_| Err(client.silent_for(PATIENCE)))
}

/// Pauses that double up to 5 s, spread so that a team does not return all at once.
pub struct Backoff(ExponentialBackoff);

impl Default for Backoff {
    fn default() -> Self {
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(25))
            // The jitter adds up to as much again.
            .with_max_delay(PATIENCE / 2)
            .with_jitter()
            .without_max_times();
        Self(pauses.build())
    }
}

impl Backoff {
    pub fn next_pause(&mut self) -> Duration {
        self.0.next().unwrap_or(PATIENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_start_short_and_never_outlast_a_persons_patience() {
        let mut backoff = Backoff::default();
        let pauses: Vec<_> = (0..50).map(|_| backoff.next_pause()).collect();
        assert!(pauses[0] <= Duration::from_millis(51));
        assert!(pauses[49] >= PATIENCE / 2);
        assert!(pauses.iter().all(|&pause| pause <= PATIENCE));
    }
}
