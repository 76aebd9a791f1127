//! Verdicts that were given, each with the packet as its person saw it.

use serde::Serialize;
use serde_json::value::RawValue;

use super::find::FoundTask;
use super::packet;
use crate::packet::{DecidedPage, Me, TaskId};
use crate::server::app::App;
use crate::server::failure::{Failure, Result};
use crate::server::jobs::view::{Rendered, render};
use crate::server::records::access;
use crate::server::records::blobs::Blobs;
use crate::server::records::job::StoredJob;

/// Whose verdicts to list.
#[derive(Clone, Copy)]
pub enum Deciders {
    Caller,
    /// Only an owner may ask for this.
    Everyone,
}

/// Newest first. `before` is the last page's `next`.
pub async fn list(
    app: &App,
    me: &Me,
    deciders: Deciders,
    before: Option<i64>,
    limit: usize,
) -> Result<DecidedPage> {
    let before = before.unwrap_or(i64::MAX);
    // One more than is wanted tells whether there is another page.
    let mut verdicts = match deciders {
        Deciders::Caller => app.store.verdicts_by(&me.name, before, limit + 1).await?,
        Deciders::Everyone => {
            access::require_role(me, "owner")?;
            app.store.all_verdicts(&me.name, before, limit + 1).await?
        }
    };
    let mut next = None;
    if verdicts.len() > limit {
        verdicts.truncate(limit);
        next = verdicts.last().map(|last| last.number.to_string());
    }
    verdicts.retain(|verdict| match &verdict.blindness {
        Some(blindness) => !blindness.hides_from(me),
        None => true,
    });
    let decided = verdicts
        .into_iter()
        .map(|verdict| verdict.summary)
        .collect();
    Ok(DecidedPage { decided, next })
}

/// The decision is sent as the very bytes that were kept.
#[derive(Serialize)]
struct RenderedVerdict<'a> {
    packet: Rendered,
    by: &'a str,
    decision: &'a RawValue,
}

/// One verdict with its packet. It is for an owner, and for anyone who could have decided the task, since they may have
/// lost the race to.
pub async fn reopen(app: &App, me: &Me, id: &TaskId) -> Result<Rendered> {
    let not_found = || Failure::not_found("verdict on that task");
    let past = app.store.verdict_on(id).await?.ok_or_else(not_found)?;
    let mut task = past.job_then.open_task(id).ok_or_else(not_found)?.clone();
    if !access::is_owner(me) && task.lane.admit(me).is_err() {
        return Err(not_found());
    }
    let had_seen_findings =
        past.by == me.name || past.job_then.blindness.first_looks.contains_key(&me.name);
    if past.job_now.blindness.hides_from(me) && !had_seen_findings {
        return Err(Failure::forbidden(
            "this job waits for a blind first look that you may give, so its verdicts are withheld",
        ));
    }
    task.packet.task.blind = false;

    let mut job = StoredJob::new(past.job_then, Blobs::default());
    app.store
        .load_contents_and(&mut job, vec![&past.decision])
        .await?;
    let decision = job.blobs.get(&past.decision)?.clone();
    let found = FoundTask {
        job,
        task,
        lease: None,
    };
    let packet = packet::show_with_first_look_of(&app.store, found, me, &past.by).await?;
    render(&RenderedVerdict {
        packet,
        by: &past.by,
        decision: serde_json::from_slice(&decision)?,
    })
}
