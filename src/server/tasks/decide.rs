//! The two ways in which a person closes a task: a verdict, and a hand-off.

use std::sync::Arc;

use super::find::{FoundTask, Purpose, find};
use crate::flow::{Input, Service};
use crate::packet::{Decided, Decision, HandOff, Me, ProblemCode, Task, TaskId, TaskKind, Verdict};
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result};
use crate::server::jobs::change::{self, Cause};
use crate::server::jobs::save::save_once;
use crate::server::jobs::view::Rendered;
use crate::server::quality;
use crate::server::records::commit::{AnsweredTask, Commit, KeptVerdict};
use crate::server::records::job::StoredJob;
use crate::server::records::reply::{RequestKey, request_hash};
use crate::server::records::task::OpenTask;
use crate::server::units::Moment;

/// Decides a task, and gives its job. `size` is the decision's length on the wire.
pub async fn verdict(
    app: &App,
    me: &Me,
    id: &TaskId,
    decision: Decision,
    size: usize,
) -> Result<Rendered> {
    decision.check_id()?;
    let decision = Arc::new(decision);
    let to_hash = (id.clone(), decision.clone());
    let hash = compute(size, move || request_hash(&to_hash)).await?;
    let request = RequestKey::new(me, &decision.id, hash);
    save_once(app, me, &request, || async {
        let found = find_to_close(app, me, id).await?;
        // This comes before any check against the findings, since that check's refusal would tell of them.
        if found.needs_first_look_from(me) {
            let detail = "this task is blind: post a first look before the verdict";
            return Err(Failure::refused(ProblemCode::FirstLookNeeded, detail));
        }
        let service = app.service_of(&found.job.body).await?;
        let bytes = size + found.job.blobs.total_bytes();
        let by = me.clone();
        let decision = decision.clone();
        compute(bytes, move || {
            verdict_commit(found, &service, &by, &decision)
        })
        .await
    })
    .await
}

fn verdict_commit(
    found: FoundTask,
    service: &Service,
    by: &Me,
    decision: &Decision,
) -> Result<Commit> {
    let FoundTask { mut job, task, .. } = found;
    let contents = job.contents()?;
    let kept = keep_verdict(&mut job, &task, by, decision)?;
    let tallies = quality::count::of_decision(&job.body, &task, &contents, decision);
    job.body.tallies.extend(tallies);
    job.body.parties.deciders.insert(by.name.clone());
    if task.packet.task.kind == TaskKind::Make && decision.verdict == Verdict::Pass {
        job.body.parties.makers.insert(by.name.clone());
    }

    let input = Input::Verdict { by, decision };
    let cause = Cause::Verdict(answered(&task, by));
    let mut commit = change::advance(job, service, &contents, input, cause)?;
    commit.verdict = Some(kept);
    Ok(commit)
}

/// The history's record of a verdict. `job` must not have been changed by it yet.
fn keep_verdict(
    job: &mut StoredJob,
    task: &OpenTask,
    by: &Me,
    decision: &Decision,
) -> Result<KeptVerdict> {
    let summary = Decided {
        // Whoever may read the verdict is withheld nothing of its task.
        task: Task {
            blind: false,
            ..task.packet.task.clone()
        },
        by: by.name.clone(),
        verdict: decision.verdict,
        signed: decision.attestation.is_some(),
        at: Moment::now().timestamp(),
    };
    Ok(KeptVerdict {
        summary,
        snapshot: serde_json::to_string(&job.body)?,
        decision: job.blobs.add(serde_json::to_vec(decision)?),
    })
}

/// Closes a task and opens one for another role in its place. Gives the job.
pub async fn hand_off(app: &App, me: &Me, id: &TaskId, hand_off: HandOff) -> Result<Rendered> {
    // A hand-off has no id of its own, so its hash serves as one.
    let hash = request_hash(&(id, &hand_off))?;
    let request = RequestKey::new(me, &hash, hash.clone());
    save_once(app, me, &request, || async {
        let found = find_to_close(app, me, id).await?;
        let service = app.service_of(&found.job.body).await?;
        let bytes = found.job.blobs.total_bytes();
        let by = me.clone();
        let hand_off = hand_off.clone();
        compute(bytes, move || {
            hand_off_commit(found, &service, &by, &hand_off)
        })
        .await
    })
    .await
}

fn hand_off_commit(
    found: FoundTask,
    service: &Service,
    by: &Me,
    hand_off: &HandOff,
) -> Result<Commit> {
    let contents = found.job.contents()?;
    let input = Input::HandOff {
        by: &by.name,
        hand_off,
    };
    let cause = Cause::HandOff(answered(&found.task, by));
    change::advance(found.job, service, &contents, input, cause)
}

/// The task, with its job's contents loaded, if `me` may close it now. They need not hold it, if nobody else does.
async fn find_to_close(app: &App, me: &Me, id: &TaskId) -> Result<FoundTask> {
    let mut found = find(app, me, id, Purpose::Decide).await?;
    found.require_free_for(me)?;
    app.store.load_contents(&mut found.job).await?;
    Ok(found)
}

fn answered(task: &OpenTask, by: &Me) -> AnsweredTask {
    AnsweredTask {
        task: task.id().clone(),
        by: by.name.clone(),
    }
}
