//! `submit --timeout`: an end to the whole command, whatever it is waiting for.

use std::time::{Duration, Instant};

use crate::cli::exit::Exit;
use crate::cli::output::say;

/// After the time is up, this is left for asking where each job stands.
const LAST_LOOK: Duration = Duration::from_secs(1);
/// A time-out of 0 means to queue the work and look once, so every command gets this long.
const LEAST_TIME: Duration = Duration::from_secs(3);

/// Gives the moment at which waiting for verdicts must stop, unless no clock reaches that far.
/// Soon after it the process ends, even if a pipe, a lens or the service has not answered.
pub fn start(limit: Duration) -> Option<Instant> {
    let deadline = Instant::now().checked_add(limit)?;
    std::thread::spawn(move || {
        std::thread::sleep(limit.saturating_add(LAST_LOOK).max(LEAST_TIME));
        say("no verdict in time. A job whose id is not printed may not be queued");
        std::process::exit(Exit::Pending as i32);
    });
    Some(deadline)
}
