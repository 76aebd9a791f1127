//! What a job's submitter, or an owner, does to it after the order: bring its next round, or cancel it.

use std::sync::Arc;

use super::save::{save_and_show, save_once};
use super::view::{self, Rendered};
use super::{change, read};
use crate::flow::Input;
use crate::packet::{JobId, JobState, Me, NextRound, ProblemCode};
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result, retry_races};
use crate::server::records::job::StoredJob;
use crate::server::records::reply::{RequestKey, request_hash};

/// `size` is the round's length on the wire.
pub async fn next_round(
    app: &App,
    me: &Me,
    id: &JobId,
    round: NextRound,
    size: usize,
) -> Result<Rendered> {
    let round = Arc::new(round);
    let to_hash = (id.clone(), round.clone());
    let hash = compute(size, move || request_hash(&to_hash)).await?;
    let request = RequestKey::new(me, &round.id, hash);
    save_once(app, me, &request, || async {
        let mut job = find_to_steer(app, me, id).await?;
        // The step machine's refusal would name the job's real state.
        if job.body.blindness.hides_from(me) {
            let detail = "the job has not been returned to you";
            return Err(Failure::refused(ProblemCode::NotReturned, detail));
        }
        job.body.parties.makers.insert(me.name.clone());
        change::load_and_advance(app, job, Input::Work(NextRound::clone(&round))).await
    })
    .await
}

/// Stops the job, and closes all of its tasks. A job that has already stopped is left as it is.
pub async fn cancel(app: &App, me: &Me, id: &JobId) -> Result<Rendered> {
    retry_races(|| async {
        let mut job = find_to_steer(app, me, id).await?;
        if job.body.state.job_state == JobState::Stopped {
            return view::show(&app.store, job, me).await;
        }
        job.body.cancelled_by = Some(me.name.clone());
        let why = format!("cancelled by {}", me.name);
        let commit = change::load_and_advance(app, job, Input::Cancel { why }).await?;
        save_and_show(app, me, commit).await
    })
    .await
}

async fn find_to_steer(app: &App, me: &Me, id: &JobId) -> Result<StoredJob> {
    let job = read::find(app, me, id).await?;
    if !job.body.parties.may_steer(me) {
        return Err(Failure::forbidden(
            "only the job's submitter, or an owner, may do that",
        ));
    }
    Ok(job)
}
