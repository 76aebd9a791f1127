//! The loop that finds steps to run, and starts them.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join;
use tokio::time::{Instant, sleep, sleep_until};

use super::step::{self, PAUSE_AFTER_FAILURE};
use super::turns::{Attempt, STEPS_PER_LANE, full_lanes};
use crate::server::app::App;
use crate::server::store::{PendingStep, StepScope};
use crate::server::workers::Workers;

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
    for Attempt { step, deaths, .. } in running.abort().await {
        // An attempt that is given up in good order has not died.
        let uncounting = app.store.set_attempts(&step, &app.runner_id, deaths);
        let releasing = app.store.release_step(&step, &app.runner_id);
        // If this fails, the lease lapses by itself.
        try_join(uncounting, releasing).await.ok();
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

/// Starts the steps that are free, as far as their lanes have room. Says how soon to look again, if anything calls for
/// that.
async fn start_steps(app: &Arc<App>, running: &mut Workers<Attempt>) -> Option<Duration> {
    loop {
        let full = full_lanes(&running.subjects());
        // The steps that are already running may be listed too.
        let limit = running.count() + 2 * STEPS_PER_LANE;
        let pending = app
            .store
            .pending_steps(&app.runner_id, scope(app), &full, limit);
        let Ok(pending) = pending.await else {
            return Some(PAUSE_AFTER_FAILURE);
        };
        let may_be_more = pending.len() == limit;
        let running_before = running.count();
        let first_lease_ends_in = start_those_free(app, running, pending);
        // One lane's backlog may have filled the list, and hidden the steps of others.
        if !may_be_more || running.count() == running_before {
            return first_lease_ends_in;
        }
    }
}

/// Says when the first of the others' leases ends.
fn start_those_free(
    app: &Arc<App>,
    running: &mut Workers<Attempt>,
    pending: Vec<PendingStep>,
) -> Option<Duration> {
    let mut first_lease_ends_in = None;
    for PendingStep {
        step,
        leased_until,
        lane,
        deaths,
    } in pending
    {
        let others = running.subjects();
        if others.iter().any(|other| other.step == step) {
            continue;
        }
        let attempt = Attempt { step, lane, deaths };
        let time_left = leased_until.time_left();
        if !time_left.is_zero() {
            first_lease_ends_in.get_or_insert(time_left);
        } else if attempt.may_join(&others) && !app.stopping.is_cancelled() {
            let stepping = app.room.host(step::run(app.clone(), attempt.clone()));
            running.spawn(attempt, stepping);
        }
    }
    first_lease_ends_in
}
