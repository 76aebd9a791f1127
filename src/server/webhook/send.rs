//! Sending the deliveries that are due.
//!
//! They are leased in the database, so one server sends each, and another takes over from one that died. Each receiver
//! is served by a task of its own, so one that hangs delays no other.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep, sleep_until};

use super::endpoint::{Endpoint, NotTaken};
use super::payload;
use crate::packet::JobId;
use crate::server::app::App;
use crate::server::failure::Result;
use crate::server::records::delivery::{Delivery, DeliveryResult, LeasedDelivery, Receiver};
use crate::server::workers::Workers;

const DELIVERIES_PER_BATCH: usize = 32;
/// How long a whole batch may take.
const ANSWER_WITHIN: Duration = Duration::from_secs(15);
/// It must outlast `ANSWER_WITHIN`, or two servers would send one delivery.
const LEASE_LENGTH: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
/// These take about 30 days. They are counted, and not timed, so that a clock which jumps loses no delivery.
const MOST_ATTEMPTS: i64 = 5_000;
/// How long a shutdown waits for a batch. An embedded service shuts down right after the verdict that it tells of.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// The least time between two looks at a busy store.
const PAUSE_WHEN_BUSY: Duration = Duration::from_millis(100);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// Sends deliveries until the service stops.
pub async fn run(app: Arc<App>) {
    let has_webhooks = app
        .services
        .iter()
        .any(|service| !service.webhooks.is_empty());
    if app.is_embedded() && !has_webhooks {
        return;
    }
    let mut commits = app.store.watch_commits();
    let mut senders = Workers::new();
    while !app.stopping.is_cancelled() {
        let earliest_next_look = Instant::now() + PAUSE_WHEN_BUSY;
        commits.mark_unchanged();
        let pause = start_senders(&app, &mut senders).await;
        tokio::select! {
            () = app.stopping.cancelled() => {}
            Some(_) = senders.next_ended() => {}
            () = sleep(pause) => {}
            () = commits.changed().then(|_| sleep_until(earliest_next_look)) => {}
        }
    }
    // What was committed just before the shutdown gets one try too.
    senders.finish().await;
    start_senders(&app, &mut senders).await;
    senders.finish().await;
}

/// Starts a sender for each receiver that has a delivery due. Gives the time until the next one falls due.
async fn start_senders(app: &Arc<App>, senders: &mut Workers<Receiver>) -> Duration {
    let Ok(backlogs) = app.store.delivery_backlogs().await else {
        return PAUSE_AFTER_FAILURE;
    };
    let mut pause = LONGEST_PAUSE;
    for backlog in backlogs {
        if senders.is_working_on(&backlog.receiver) {
            continue;
        }
        let time_left = backlog.next_due.time_left();
        if time_left.is_zero() {
            let serving = serve(app.clone(), backlog.receiver.clone());
            senders.spawn(backlog.receiver, serving);
        } else {
            pause = pause.min(time_left);
        }
    }
    pause
}

async fn serve(app: Arc<App>, receiver: Receiver) {
    if let Err(cause) = send_all_due(&app, &receiver).await {
        tracing::error!(%cause, "webhooks could not be sent, and will be tried again");
        app.stopping
            .run_until_cancelled(sleep(PAUSE_AFTER_FAILURE))
            .await;
    }
}

async fn send_all_due(app: &App, receiver: &Receiver) -> Result<()> {
    // If it cannot be set up, as when its secret is missing, each delivery fails with that reason and is tried later.
    let endpoint = Endpoint::new(receiver);
    loop {
        let deadline = Instant::now() + ANSWER_WITHIN;
        let batch = app
            .store
            .lease_deliveries(receiver, LEASE_LENGTH, DELIVERIES_PER_BATCH)
            .await?;
        let is_last = batch.len() < DELIVERIES_PER_BATCH;
        let results = send_batch(app, &endpoint, batch, deadline).await;
        app.store.settle_deliveries(results).await?;
        if is_last || app.stopping.is_cancelled() {
            return Ok(());
        }
    }
}

/// Sends different jobs' events side by side, and each job's in their order.
async fn send_batch(
    app: &App,
    endpoint: &anyhow::Result<Endpoint>,
    mut batch: Vec<LeasedDelivery>,
    deadline: Instant,
) -> Vec<DeliveryResult> {
    batch.sort_by_key(|leased| leased.number);
    let mut by_job = BTreeMap::<JobId, Vec<LeasedDelivery>>::new();
    for leased in batch {
        by_job
            .entry(leased.delivery.job.clone())
            .or_default()
            .push(leased);
    }
    let time_is_up = time_is_up(app, deadline).shared();
    let sending = by_job
        .into_values()
        .map(|deliveries| send_in_order(app, endpoint, deliveries, time_is_up.clone()));
    join_all(sending).await.into_iter().flatten().collect()
}

async fn time_is_up(app: &App, deadline: Instant) {
    tokio::select! {
        () = sleep_until(deadline) => {}
        () = app.stopping.cancelled().then(|()| sleep(SHUTDOWN_GRACE)) => {}
    }
}

async fn send_in_order(
    app: &App,
    endpoint: &anyhow::Result<Endpoint>,
    deliveries: Vec<LeasedDelivery>,
    time_is_up: impl Future<Output = ()> + Clone,
) -> Vec<DeliveryResult> {
    let mut results = Vec::new();
    for leased in deliveries {
        let outcome = tokio::select! {
            biased;
            () = time_is_up.clone() => Err(NotTaken::because("no answer came in time")),
            outcome = send(app, endpoint, &leased.delivery) => outcome,
        };
        let retry_after = match outcome {
            Ok(()) => None,
            Err(not_taken) => next_try(&leased, &not_taken),
        };
        results.push(DeliveryResult {
            number: leased.number,
            retry_after,
        });
    }
    results
}

async fn send(
    app: &App,
    endpoint: &anyhow::Result<Endpoint>,
    delivery: &Delivery,
) -> Result<(), NotTaken> {
    let endpoint = endpoint.as_ref().map_err(NotTaken::from_error)?;
    let body = payload::body(&app.store, delivery).await;
    let body = body.map_err(|error| NotTaken::from_error(&error))?;
    endpoint.post(&delivery.id, body).await
}

/// Logs the failure, and says how soon to try again. Gives nothing if the delivery is given up.
fn next_try(leased: &LeasedDelivery, not_taken: &NotTaken) -> Option<Duration> {
    let id = &leased.delivery.id;
    let job = leased.delivery.job.as_str();
    let attempts = leased.attempts;
    let why = &not_taken.why;
    if not_taken.is_gone || attempts >= MOST_ATTEMPTS {
        tracing::error!(id, job, attempts, why, "a webhook was given up");
        return None;
    }
    tracing::warn!(
        id,
        job,
        attempts,
        why,
        "a webhook was not taken, and will be sent again"
    );
    Some(retry_pause(
        attempts,
        not_taken.retry_after,
        fastrand::f64(),
    ))
}

/// The pause doubles with each attempt. `chance`, from 0 up to 1, takes up to a quarter off it, so that a receiver which
/// comes back is not met by everything at once.
fn retry_pause(attempts: i64, asked_for: Option<Duration>, chance: f64) -> Duration {
    let doublings = (attempts - 1).clamp(0, 20);
    let pause = Duration::from_secs(1 << doublings).min(LONGEST_PAUSE);
    let spread = pause.mul_f64(1.0 - chance / 4.0);
    spread.max(asked_for.unwrap_or_default().min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_up_to_ten_minutes() {
        let seconds = [1, 2, 5, 1_000].map(|attempts| retry_pause(attempts, None, 0.0).as_secs());
        assert_eq!(seconds, [1, 2, 16, 600]);
        assert_eq!(retry_pause(5, None, 1.0).as_secs(), 12);
    }

    #[test]
    fn a_receiver_may_ask_for_up_to_an_hour() {
        let pause = |asked| retry_pause(1, Some(Duration::from_secs(asked)), 0.0).as_secs();
        assert_eq!([0, 90, u64::MAX].map(pause), [1, 90, 3_600]);
    }
}
