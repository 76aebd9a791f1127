//! The loop that finds steps to run, and starts them.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::{Instant, sleep, sleep_until};

use super::step::{self, PAUSE_AFTER_FAILURE};
use crate::server::app::App;
use crate::server::records::job::JobVersion;
use crate::server::store::{PendingStep, StepScope};
use crate::server::workers::Workers;

const STEPS_AT_ONCE: usize = 32;
/// How long a shutdown waits for the steps that are running.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// On a busy store, the least time between two looks for steps that other processes have left.
const PAUSE_WHEN_BUSY: Duration = Duration::from_millis(500);

/// Runs steps until the service stops.
pub async fn run(app: Arc<App>) {
    let mut bell = app.runner_bell.subscribe();
    let mut commits = app.store.watch_commits();
    let mut running = Workers::new();
    let mut grace_is_over = pin!(app.stopping.cancelled().then(|()| sleep(SHUTDOWN_GRACE)));
    loop {
        let has_ever_rung = *bell.borrow_and_update();
        commits.mark_unchanged();
        let earliest_next_look = Instant::now() + PAUSE_WHEN_BUSY;
        // Until the bell rings this process has no step of its own, so a short command need not read the store.
        let look_again_in = if has_ever_rung || scope(&app) == StepScope::All {
            start_steps(&app, &mut running).await
        } else {
            None
        };
        tokio::select! {
            biased;
            () = &mut grace_is_over => break,
            _ = bell.changed() => {}
            () = app.stopping.cancelled(), if running.count() == 0 => break,
            Some(_) = running.next_ended() => {}
            () = sleep(look_again_in.unwrap_or_default()), if look_again_in.is_some() => {}
            () = commits.changed().then(|_| sleep_until(earliest_next_look)), if scope(&app) == StepScope::All => {}
        }
    }
    for unfinished in running.abort().await {
        // If this fails, the lease lapses by itself.
        app.store
            .release_step(&unfinished, &app.runner_id)
            .await
            .ok();
    }
}

/// A process that is about to exit leaves others' steps alone, since it would only waste what it spent on them.
fn scope(app: &App) -> StepScope {
    if app.stopping.is_cancelled() || app.is_unattended() {
        StepScope::Own
    } else {
        StepScope::All
    }
}

/// Starts the steps that are free, as far as there is room. Says how soon to look again, if anything calls for that.
async fn start_steps(app: &Arc<App>, running: &mut Workers<JobVersion>) -> Option<Duration> {
    // The steps that are already running are listed too, so twice as many leaves enough that are not.
    let pending = app
        .store
        .pending_steps(&app.runner_id, scope(app), 2 * STEPS_AT_ONCE)
        .await;
    let Ok(pending) = pending else {
        return Some(PAUSE_AFTER_FAILURE);
    };
    let mut first_lease_ends_in = None;
    for PendingStep { step, leased_until } in pending {
        if running.is_working_on(&step) {
            continue;
        }
        let time_left = leased_until.time_left();
        if !time_left.is_zero() {
            first_lease_ends_in.get_or_insert(time_left);
        } else if running.count() < STEPS_AT_ONCE && !app.stopping.is_cancelled() {
            running.spawn(step.clone(), step::run(app.clone(), step));
        }
    }
    first_lease_ends_in
}
