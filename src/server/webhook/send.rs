//! Sending what is due. Deliveries are leased in the database, so one server sends each, and another takes over from
//! one that died. Every receiver has its own task, so one that hangs delays no other.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::FutureExt;
use futures_util::future::join_all;
use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};
use url::Url;

use super::signature::Secrets;
use super::{Payload, WITHHELD};
use crate::outbound::{cause, client_for};
use crate::server::store::{self, Blobs};
use crate::server::{App, Result};

const AT_ONCE: i64 = 32;
const ANSWER_WITHIN: Duration = Duration::from_secs(15);
/// Outlasts `ANSWER_WITHIN`, or two servers would send one delivery.
const LEASE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
const GIVE_UP_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// For what is due at a shutdown, which at the embedded service follows the verdict at once.
const GRACE: Duration = Duration::from_secs(2);
/// Between looks at a busy store.
const PACE: Duration = Duration::from_millis(100);
const AFTER_FAILURE: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Delivery {
    /// Also when it was made.
    number: i64,
    id: String,
    job: String,
    payload: String,
    /// A hash, or empty.
    review: String,
    attempts: i64,
}

/// Why a receiver has not taken a delivery.
struct Missed {
    why: String,
    retry_after: Duration,
    gone: bool,
}

impl From<anyhow::Error> for Missed {
    fn from(why: anyhow::Error) -> Self {
        Self {
            why: format!("{why:#}"),
            retry_after: Duration::ZERO,
            gone: false,
        }
    }
}

pub async fn run(app: Arc<App>) {
    if app.embedded.is_some()
        && app
            .services
            .iter()
            .all(|service| service.webhooks.is_empty())
    {
        return;
    }
    let (mut clock, mut tasks, mut busy) =
        (app.store.clock.subscribe(), JoinSet::new(), HashMap::new());
    loop {
        let (stopping, paced, mut look_again) = (
            app.stopping.is_cancelled(),
            Instant::now() + PACE,
            LONGEST_PAUSE,
        );
        if stopping {
            while tasks.join_next().await.is_some() {}
            busy.clear();
        }
        clock.mark_unchanged();
        for (receiver, due) in receivers(&app)
            .await
            .inspect_err(|_| look_again = AFTER_FAILURE)
            .unwrap_or_default()
        {
            if busy.values().any(|busy| *busy == receiver) {
                continue;
            }
            match u64::try_from(due - store::now()) {
                Ok(wait) => look_again = look_again.min(Duration::from_micros(wait)),
                Err(_) => drop(busy.insert(
                    tasks.spawn(serve(app.clone(), receiver.clone())).id(),
                    receiver,
                )),
            }
        }
        if stopping {
            return while tasks.join_next().await.is_some() {};
        }
        tokio::select! {
            () = app.stopping.cancelled() => {}
            Some(ended) = tasks.join_next_with_id() => {
                busy.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            () = sleep(look_again) => {}
            () = clock.changed().then(|_| sleep_until(paced)) => {}
        }
    }
}

/// Each receiver, and when its next delivery is due. It reads one row of each, however long their backlogs are.
async fn receivers(app: &App) -> Result<Vec<(String, i64)>> {
    let (mut receivers, mut last) = (Vec::new(), String::new());
    loop {
        let next = sqlx::query_as(
            "SELECT receiver, due FROM deliveries WHERE receiver > $1 ORDER BY receiver, due LIMIT 1",
        );
        let Some((receiver, due)) = next.bind(&last).fetch_optional(&app.store.pool).await? else {
            return Ok(receivers);
        };
        last = String::clone(&receiver);
        receivers.extend((due != WITHHELD).then_some((receiver, due)));
    }
}

async fn serve(app: Arc<App>, receiver: String) {
    if let Err(cause) = send_due(&app, &receiver).await {
        tracing::error!(%cause, "webhooks could not be sent, and will be tried again");
        app.stopping.run_until_cancelled(sleep(AFTER_FAILURE)).await;
    }
}

async fn send_due(app: &App, receiver: &str) -> Result<()> {
    let endpoint = Endpoint::new(receiver);
    loop {
        let deadline = Instant::now() + ANSWER_WITHIN;
        let leased = lease(app, receiver).await?;
        let is_last = leased.len() < AT_ONCE as usize;
        let time_is_up = async {
            tokio::select! {
                () = sleep_until(deadline) => {}
                () = app.stopping.cancelled().then(|()| sleep(GRACE)) => {}
            }
        };
        let time_is_up = time_is_up.shared();
        let mut jobs = BTreeMap::<_, Vec<_>>::new();
        for delivery in leased {
            jobs.entry(delivery.job.clone()).or_default().push(delivery);
        }
        // Jobs side by side, and each one's events in their order.
        let sending = jobs.into_values().map(|mut deliveries| async {
            deliveries.sort_by_key(|delivery| delivery.number);
            let mut fates = Vec::new();
            for delivery in deliveries {
                let outcome = match &endpoint {
                    Err(why) => Err(anyhow::anyhow!("{why:#}").into()),
                    Ok(endpoint) => tokio::select! {
                        biased;
                        () = time_is_up.clone() => Err(anyhow::anyhow!("no answer came in time").into()),
                        outcome = endpoint.send(app, &delivery) => outcome,
                    },
                };
                fates.push((delivery.number, outcome.err().and_then(|missed| next_try(&delivery, missed))));
            }
            fates
        });
        settle(app, join_all(sending).await.concat()).await?;
        if is_last || app.stopping.is_cancelled() {
            return Ok(());
        }
    }
}

async fn lease(app: &App, receiver: &str) -> Result<Vec<Delivery>> {
    let leasing = app.store.write(receiver.to_owned(), |tx, receiver| {
        Box::pin(async move {
            let query = sqlx::query_as(
                "UPDATE deliveries SET due = $3, attempts = attempts + 1 WHERE number IN \
                 (SELECT number FROM deliveries WHERE receiver = $1 AND due <= $2 ORDER BY due, number LIMIT $4) \
                 RETURNING number, id, job, payload, review, attempts",
            );
            let query = query.bind(receiver).bind(store::now()).bind(from_now(LEASE)).bind(AT_ONCE);
            let delivery =
                |(number, id, job, payload, review, attempts)| Delivery { number, id, job, payload, review, attempts };
            Ok(query.fetch_all(&mut tx.connection).await?.into_iter().map(delivery).collect())
        })
    });
    leasing.await
}

/// Takes each delivery's number, and when to try it again, if at all.
async fn settle(app: &App, fates: Vec<(i64, Option<i64>)>) -> Result<()> {
    let settling = app.store.write(fates, |tx, fates| {
        Box::pin(async move {
            for (number, due) in fates {
                let query = match due {
                    Some(due) => {
                        sqlx::query("UPDATE deliveries SET due = $1 WHERE number = $2").bind(due)
                    }
                    None => sqlx::query("DELETE FROM deliveries WHERE number = $1"),
                };
                query.bind(number).execute(&mut tx.connection).await?;
            }
            Ok(())
        })
    });
    settling.await
}

fn next_try(
    delivery: &Delivery,
    Missed {
        why,
        retry_after,
        gone,
    }: Missed,
) -> Option<i64> {
    let Delivery {
        id, job, attempts, ..
    } = delivery;
    if gone || delivery.number + GIVE_UP_AFTER.as_micros() as i64 <= store::now() {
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
    let pause = Duration::from_secs(1 << (attempts - 1).clamp(0, 20)).min(LONGEST_PAUSE);
    // Spread out, so that a receiver which comes back is not met by everything at once.
    Some(from_now(
        pause
            .mul_f64(1.0 - fastrand::f64() / 4.0)
            .max(retry_after.min(LONGEST_RETRY_AFTER)),
    ))
}

fn from_now(time: Duration) -> i64 {
    store::now() + time.as_micros() as i64
}

struct Endpoint {
    url: Url,
    http: reqwest::Client,
    secrets: Secrets,
}

impl Endpoint {
    fn new(receiver: &str) -> anyhow::Result<Self> {
        let (variable, url) = receiver
            .split_once(' ')
            .context("the stored receiver has no address")?;
        let url = Url::parse(url)?;
        Ok(Self {
            secrets: Secrets::read(variable)?,
            http: client_for(&url).build()?,
            url,
        })
    }

    async fn send(&self, app: &App, delivery: &Delivery) -> Result<(), Missed> {
        let (body, seconds) = (
            body(app, delivery).await?,
            jiff::Timestamp::now().as_second(),
        );
        let request = self
            .http
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &delivery.id)
            .header("webhook-timestamp", seconds)
            .header(
                "webhook-signature",
                self.secrets.sign(&delivery.id, seconds, &body),
            );
        // The rest of an address may be a secret, so only its origin is logged.
        let origin = self.url.origin().ascii_serialization();
        let response = request.body(body).send().await;
        let response = response.map_err(|why| {
            anyhow::anyhow!("cannot reach {origin}: {}", cause(&why.without_url()))
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let retry_after = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        let hint = if status.is_redirection() {
            ", and a webhook follows no redirect"
        } else {
            ""
        };
        Err(Missed {
            why: format!("{origin} answered {status}{hint}"),
            retry_after: Duration::from_secs(retry_after.unwrap_or(0)),
            gone: status == StatusCode::GONE,
        })
    }
}

async fn body(app: &App, delivery: &Delivery) -> anyhow::Result<Vec<u8>> {
    let mut payload: Payload = serde_json::from_str(&delivery.payload)?;
    if !delivery.review.is_empty() {
        let mut blobs = Blobs::default();
        blobs.load(&app.store, vec![&delivery.review]).await?;
        payload.data.review = Some(blobs.json(&delivery.review)?);
    }
    Ok(serde_json::to_vec(&payload)?)
}
