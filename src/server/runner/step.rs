//! Running one step: leasing it, carrying it out, and committing its outcome.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::budget::StepBudget;
use super::turns::{Attempt, MOST_DEATHS};
use crate::flow::{Effect, Input, Outcome, Service};
use crate::lens;
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result};
use crate::server::jobs::{change, save};
use crate::server::records::commit::Commit;
use crate::server::records::job::{JobVersion, StoredJob, read_files};
use crate::server::units::Moment;

/// The longest that a dead process's step waits for another runner.
const LONGEST_LEASE: Duration = Duration::from_secs(9);
pub const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

pub async fn run(app: Arc<App>, Attempt { step, deaths, .. }: Attempt) {
    if let Err(cause) = try_to_run(&app, &step, deaths).await {
        let job = step.job.as_str();
        tracing::error!(job, %cause, "a step could not be run, and will be tried again");
        sleep(PAUSE_AFTER_FAILURE).await;
    }
}

/// It ends with no error if the step turns out to be another runner's, or is no longer wanted.
async fn try_to_run(app: &Arc<App>, step: &JobVersion, deaths: i64) -> Result<()> {
    // Asked for together, the two writes share one wait for the disk.
    let counting = app.store.set_attempts(step, &app.runner_id, deaths + 1);
    let (is_ours, ()) = try_join(take_lease(app, step), counting).await?;
    if !is_ours {
        return Ok(());
    }
    let job = app.store.job(&step.job).await?;
    if job.version != step.version {
        return Ok(());
    }
    let Some(effect) = job.body.effect.clone() else {
        return Ok(());
    };
    let service = app.service_of(&job.body).await?;
    if deaths >= MOST_DEATHS {
        let name = &service.steps[effect.step].name;
        let why = format!(
            "at {name}, the server died {MOST_DEATHS} times while it ran this step; \
             give the server more memory, or split the work"
        );
        let commit = change::load_and_advance(app, job, Input::Cancel { why }).await?;
        return save_unless_raced(app, commit).await;
    }
    let budget = StepBudget::new(app, step, service.budget);

    // The lease is renewed by a task of its own, since this one blocks while it computes or waits for room.
    let renewing = tokio::spawn(renew_until_lost(app.clone(), step.clone()));
    let renewing = AbortOnDropHandle::new(renewing);
    let losing_the_step = async {
        renewing.await.ok();
        // Calls that are under way cost money whether or not anyone waits, so wait to learn how much.
        budget.all_settled().await;
    };
    let working = async {
        let performing = AssertUnwindSafe(perform(app, job, &service, &effect, &budget));
        let outcome = match performing.catch_unwind().await {
            Ok(outcome) => outcome?,
            Err(_) => Outcome::Failed {
                why: "the step panicked; please report this".into(),
                out_of_budget: false,
            },
        };
        commit_patiently(app, step, &outcome).await
    };
    tokio::select! {
        () = losing_the_step => Ok(()),
        done = working => done,
    }
}

fn lease_length(app: &App) -> Duration {
    app.lease_length.min(LONGEST_LEASE)
}

/// Also renews it. Gives false if the step is another runner's, or the job has moved on.
async fn take_lease(app: &App, step: &JobVersion) -> Result<bool> {
    let until = Moment::now().plus(lease_length(app));
    app.store.lease_step(step, &app.runner_id, until).await
}

/// A store that fails does not lose the lease, since no other runner can take it meanwhile.
async fn renew_until_lost(app: Arc<App>, step: JobVersion) {
    loop {
        sleep(lease_length(&app) / 3).await;
        let renewed = take_lease(&app, &step).await;
        if matches!(renewed, Ok(false)) {
            return;
        }
    }
}

async fn perform(
    app: &App,
    mut job: StoredJob,
    service: &Service,
    effect: &Effect,
    budget: &StepBudget<'_>,
) -> Result<Outcome> {
    let id = job.body.id.to_string();
    let previous = job.body.changed_files();
    let previous_hashes = previous.iter().map(|file| &file.hash).collect();
    app.store
        .load_contents_and(&mut job, previous_hashes)
        .await?;
    let previous = read_files(&previous, &job.blobs)?;
    let contents = compute(job.blobs.total_bytes(), move || job.contents()).await?;

    let step = &service.steps[effect.step].name;
    tracing::info!(job = id, step, round = effect.round, "step");
    let job = lens::Job {
        service,
        files: &contents.files,
        previous: &previous,
        reviews: &contents.reviews,
        input: &contents.input,
        budget,
        progress: &|progress| tracing::debug!(job = id, progress),
    };
    Ok(app.lenses.perform(job, effect).await)
}

/// The outcome was paid for, so while the store is down it is kept and offered again.
async fn commit_patiently(app: &App, step: &JobVersion, outcome: &Outcome) -> Result<()> {
    loop {
        let committed = commit(app, step, outcome).await;
        let Err(Failure::Store(cause)) = committed else {
            return committed;
        };
        tracing::error!(
            job = step.job.as_str(),
            cause,
            "a step's outcome is not stored yet"
        );
        sleep(PAUSE_AFTER_FAILURE).await;
    }
}

/// An outcome that comes after the job has changed is dropped.
async fn commit(app: &App, step: &JobVersion, outcome: &Outcome) -> Result<()> {
    let job = app.store.job(&step.job).await?;
    if job.version != step.version {
        return Ok(());
    }
    let input = Input::Outcome(outcome.clone());
    let commit = match change::load_and_advance(app, job.clone(), input).await {
        // Running the step again would end the same way, and spend again, so the job is stopped.
        Err(failure @ (Failure::Refused(_) | Failure::Internal(_))) => {
            let why = format!("a step's outcome could not be used: {failure}");
            change::load_and_advance(app, job, Input::Cancel { why }).await?
        }
        commit => commit?,
    };
    save_unless_raced(app, commit).await
}

async fn save_unless_raced(app: &App, commit: Commit) -> Result<()> {
    match save::save(app, commit).await {
        Err(Failure::Raced) => Ok(()),
        saved => saved,
    }
}
