//! What a job's state means to whoever submitted it. This is the only place where a wait for a verdict ends in 0.

use anyhow::Result;

use super::Exit;
use super::output::{print_json, say};
use super::write_back::Current;
use crate::client::Client;
use crate::packet::{Job, JobState, Verdict};

pub fn is_settled(job: &Job) -> bool {
    !matches!(job.state, JobState::Working | JobState::Waiting)
}

/// Done, and not merely delivered while flagged.
pub fn passed(job: &Job) -> bool {
    let last = job.reviews.last().and_then(|review| review.verdict);
    job.state == JobState::Done && job.why.is_none() && last.is_none_or(|verdict| verdict == Verdict::Pass)
}

/// Says where a job stands that has not passed.
pub fn explain_no_pass(job: &Job) -> Exit {
    let (id, why) = (&job.id, job.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default());
    say(match job.state {
        JobState::Working => format!("{id} is still running its steps"),
        JobState::Waiting => format!("{id} is waiting for a person's verdict"),
        JobState::Returned => {
            format!("{id} was sent back. Bring its next round with `signoff submit FILE… --job {id}`")
        }
        JobState::Stopped => format!("{id} was stopped{why}"),
        JobState::Done => format!("{id} was delivered while flagged{why}. Get it with `signoff export {id} DIR`"),
    });
    if is_settled(job) { Exit::Failed } else { Exit::Pending }
}

/// For a job that has passed: done only if the caller holds the very bytes that did.
pub fn compare_held(job: &Job, current: &Current) -> Exit {
    let (id, differing) = (&job.id, current.differing());
    let Some(first) = differing.first() else {
        match current.added {
            0 => say(format_args!("{id} passed")),
            _ => say(format_args!("{id} passed. Get all of its files with `signoff export {id} DIR`")),
        }
        return Exit::Done;
    };
    let others = if differing.len() > 1 { format!(" and {} more", differing.len() - 1) } else { String::new() };
    let apply = if current.can_write() { format!("`signoff apply {id}` or ") } else { String::new() };
    let how = if current.fixed.is_empty() { "as it was submitted" } else { "with fixes" };
    say(format_args!(
        "{id} passed {how}, and you hold other bytes of {first}{others}. Get those that passed with {apply}`signoff export {id} DIR`"
    ));
    Exit::Failed
}

/// With every field that the service has kept.
pub async fn print_last_review(client: &Client, job: &Job) -> Result<()> {
    if let Some(last) = job.reviews.len().checked_sub(1) {
        print_json(&client.job_json(&job.id).await?["reviews"][last])?;
    }
    Ok(())
}
