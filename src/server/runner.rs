//! Carrying out the steps that need a lens, a model or a program. Each is leased in the database, so any process can
//! take over from one that died, and is committed only if the job has not changed since it began.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::budget::Purse;
use super::change::Commit;
use super::job::{StoredJob, read_files};
use super::{App, Failure, Options, Result, store};
use crate::flow::{Effect, Input, Outcome, Service};
use crate::lens::{self, Lenses};
use crate::packet::new_id;

const STEPS_AT_ONCE: usize = 32;
/// How long a dead process's step waits for another.
const LONGEST_LEASE: Duration = Duration::from_secs(9);
/// For the steps that are running at a shutdown.
const GRACE: Duration = Duration::from_secs(2);
/// Between looks for steps that other processes have left.
const PACE: Duration = Duration::from_millis(500);
const AFTER_FAILURE: Duration = Duration::from_secs(1);

/// Counts the times that there may have been a new step to run.
#[derive(Clone, Default)]
pub struct Bell(watch::Sender<u64>);

impl Bell {
    pub fn ring(&self) {
        self.0.send_modify(|rings| *rings += 1);
    }
}

pub struct Runner {
    pub id: String,
    pub bell: Bell,
    lease: Duration,
    lenses: Lenses,
}

impl Runner {
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        Ok(Self {
            id: new_id("runner"),
            bell: Bell::default(),
            lease: options.lease.min(LONGEST_LEASE),
            lenses: Lenses::new(&options.settings)?,
        })
    }
}

/// A job at one version, which has one step to run.
#[derive(Clone, PartialEq)]
struct Turn {
    job: String,
    version: i64,
}

/// An embedded service that nobody is waiting on is about to exit, and would only waste what it spent on others' steps.
fn takes_over(app: &App) -> bool {
    !app.stopping.is_cancelled() && (app.embedded.is_none() || app.listeners.any())
}

pub async fn run(app: Arc<App>) {
    let (mut bell, mut clock) = (app.runner.bell.0.subscribe(), app.store.clock.subscribe());
    let (mut tasks, mut turns) = (JoinSet::new(), HashMap::new());
    let mut grace = std::pin::pin!(app.stopping.cancelled().then(|()| sleep(GRACE)));
    loop {
        let (rings, mut look_again) = (*bell.borrow_and_update(), None);
        clock.mark_unchanged();
        let paced = Instant::now() + PACE;
        let pending = if rings > 0 || takes_over(&app) {
            pending(&app).await
        } else {
            Ok(Vec::new())
        };
        for (turn, leased_for) in pending
            .inspect_err(|_| look_again = Some(AFTER_FAILURE))
            .unwrap_or_default()
        {
            if turns.values().any(|running| *running == turn) {
                continue;
            } else if !leased_for.is_zero() {
                look_again = look_again.or(Some(leased_for));
            } else if tasks.len() < STEPS_AT_ONCE && !app.stopping.is_cancelled() {
                turns.insert(tasks.spawn(take_turn(app.clone(), turn.clone())).id(), turn);
            }
        }
        tokio::select! {
            biased;
            () = &mut grace => break,
            _ = bell.changed() => {}
            () = app.stopping.cancelled(), if tasks.is_empty() => break,
            Some(ended) = tasks.join_next_with_id() => {
                turns.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            () = sleep(look_again.unwrap_or_default()), if look_again.is_some() => {}
            () = clock.changed().then(|_| sleep_until(paced)), if takes_over(&app) => {}
        }
    }
    tasks.shutdown().await;
    for turn in turns.values() {
        lease(&app, turn, 0).await.ok();
    }
}

/// Steps to run, each with how much longer someone leases it.
async fn pending(app: &App) -> Result<Vec<(Turn, Duration)>> {
    let query = sqlx::query_as::<_, (String, i64, i64)>(
        "SELECT id, version, run_until FROM jobs WHERE run_until IS NOT NULL AND (runner = $1 OR $2 = 1) \
         ORDER BY run_until LIMIT $3",
    );
    let query = query
        .bind(&app.runner.id)
        .bind(i64::from(takes_over(app)))
        .bind(2 * STEPS_AT_ONCE as i64);
    let left = |until: i64| Duration::from_micros((until - store::now()).max(0) as u64);
    let rows = query.fetch_all(&app.store.pool).await?;
    Ok(rows
        .into_iter()
        .map(|(job, version, until)| (Turn { job, version }, left(until)))
        .collect())
}

/// Takes, renews or gives up the lease. False if the step is someone else's, or is no longer wanted.
async fn lease(app: &App, turn: &Turn, until: i64) -> Result<bool> {
    let leasing = app.store.write((turn.clone(), app.runner.id.clone(), until), |tx, (turn, runner, until)| {
        Box::pin(async move {
            let query = sqlx::query(
                "UPDATE jobs SET runner = $3, run_until = $4 WHERE id = $1 AND version = $2 AND (runner = $3 OR run_until <= $5)",
            );
            let query = query.bind(&turn.job).bind(turn.version).bind(runner).bind(until).bind(store::now());
            Ok(query.execute(&mut tx.connection).await?.rows_affected() > 0)
        })
    });
    leasing.await
}

async fn take_turn(app: Arc<App>, turn: Turn) {
    if let Err(cause) = try_turn(&app, &turn).await {
        tracing::error!(job = turn.job, %cause, "a step could not be run, and will be tried again");
        sleep(AFTER_FAILURE).await;
    }
}

async fn try_turn(app: &App, turn: &Turn) -> Result<()> {
    let renew = || {
        lease(
            app,
            turn,
            store::now() + app.runner.lease.as_micros() as i64,
        )
    };
    if !renew().await? {
        return Ok(());
    }
    let mut job = StoredJob::find(&app.store, &turn.job).await?;
    let Some(effect) = job
        .body
        .effect
        .take()
        .filter(|_| job.version == turn.version)
    else {
        return Ok(());
    };
    let service = app.kept_service(&job.body.service_file).await?;
    let purse = Purse::new(app, &turn.job, turn.version, service.budget);
    let lost = async {
        loop {
            sleep(app.runner.lease / 3).await;
            if matches!(renew().await, Ok(false)) {
                // Calls that are under way cost money whether or not we wait, so learn how much.
                break purse.settled().await;
            }
        }
    };
    let working = async {
        let outcome = AssertUnwindSafe(perform(app, job, &service, &effect, &purse))
            .catch_unwind()
            .await;
        let panicked = || Outcome::Failed {
            why: "the step panicked; please report this".into(),
            out_of_budget: false,
        };
        let outcome = outcome.unwrap_or_else(|_| Ok(panicked()))?;
        // The outcome was paid for, so it is kept until the store is back.
        loop {
            match commit(app, turn, &outcome).await {
                Err(Failure::Store(cause)) => {
                    tracing::error!(job = turn.job, cause, "a step's outcome is not stored yet")
                }
                done => break done,
            }
            sleep(AFTER_FAILURE).await;
        }
    };
    tokio::select! {
        () = lost => Ok(()),
        done = working => done,
    }
}

async fn perform(
    app: &App,
    mut job: StoredJob,
    service: &Service,
    effect: &Effect,
    purse: &Purse<'_>,
) -> Result<Outcome> {
    let previous = job.body.changed_files();
    job.load(
        &app.store,
        previous.iter().map(|file| file.hash.clone()).collect(),
    )
    .await?;
    let (id, previous) = (job.body.id.clone(), read_files(&previous, &job.blobs)?);
    let contents = super::app::compute(job.blobs.size(), move || job.contents()).await?;
    tracing::info!(
        job = id,
        step = service.steps[effect.step].name,
        round = effect.round,
        "step"
    );
    let job = lens::Job {
        service,
        files: &contents.files,
        previous: &previous,
        reviews: &contents.reviews,
        input: &contents.given.input,
        budget: purse,
        progress: &|progress| tracing::debug!(job = id, progress),
    };
    Ok(app.runner.lenses.perform(job, effect).await)
}

/// A late outcome changes nothing.
async fn commit(app: &App, turn: &Turn, outcome: &Outcome) -> Result<()> {
    let job = StoredJob::find(&app.store, &turn.job).await?;
    if job.version != turn.version {
        return Ok(());
    }
    let commit = match Commit::prepare(app, job.clone(), Input::Outcome(outcome.clone())).await {
        // Running it again would end the same way, and spend again.
        Err(failure @ (Failure::Refused(_) | Failure::Internal(_))) => {
            Commit::prepare(
                app,
                job,
                Input::Cancel {
                    why: format!("a step's outcome could not be used: {failure}"),
                },
            )
            .await?
        }
        commit => commit?,
    };
    match commit.save(app, None).await {
        Err(Failure::Raced) => Ok(()),
        saved => saved,
    }
}
