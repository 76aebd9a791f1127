//! What a job's state means to whoever submitted it. This is the only place where a wait for a verdict ends in 0.

use anyhow::Result;

use super::exit::Exit;
use super::output::{print_json, say};
use super::submitted::Submitted;
use super::write_back::CurrentFiles;
use crate::client::Client;
use crate::packet::{Job, JobState};

pub fn is_settled(job: &Job) -> bool {
    !matches!(job.state, JobState::Working | JobState::Waiting)
}

/// Done, not merely delivered while flagged, and with a pass of every file that was submitted.
pub fn passed(job: &Job, submitted: &Submitted) -> bool {
    job.state == JobState::Done
        && job.why.is_none()
        && !job.unpassed.iter().any(|name| submitted.has(name))
}

/// Says where a job stands that has not passed.
pub fn explain_no_pass(job: &Job) -> Exit {
    let (id, why) = (
        &job.id,
        job.why
            .as_ref()
            .map(|why| format!(": {why}"))
            .unwrap_or_default(),
    );
    say(match job.state {
        JobState::Working => format!("{id} is still running its steps"),
        JobState::Waiting => format!("{id} is waiting for a person's verdict"),
        JobState::Returned => {
            format!(
                "{id} was sent back. Bring its next round with `signoff submit FILE… --job {id}`"
            )
        }
        JobState::Stopped => format!("{id} was stopped{why}"),
        JobState::Done if job.why.is_some() => {
            format!("{id} was delivered while flagged{why}. Get it with `signoff export {id} DIR`")
        }
        JobState::Done => format!(
            "{id} is done, but no step has passed {} as it now is. Get it with `signoff export {id} DIR`",
            some_of(&job.unpassed)
        ),
    });
    if is_settled(job) {
        Exit::Failed
    } else {
        Exit::Pending
    }
}

/// For a job that has passed: done only if the caller holds the very bytes that did.
pub fn compare_held(job: &Job, current: &CurrentFiles) -> Exit {
    let (id, differing) = (&job.id, current.differing());
    if differing.is_empty() {
        match current.added {
            0 => say(format_args!("{id} passed")),
            _ => say(format_args!(
                "{id} passed. Get all of its files with `signoff export {id} DIR`"
            )),
        }
        return Exit::Done;
    }
    let files = some_of(&differing);
    let apply = if current.can_write() {
        format!("`signoff apply {id}` or ")
    } else {
        String::new()
    };
    let how = if current.fixed.is_empty() {
        "as it was submitted"
    } else {
        "with fixes"
    };
    say(format_args!(
        "{id} passed {how}, and you hold other bytes of {files}. Get those that passed with {apply}`signoff export {id} DIR`"
    ));
    Exit::Failed
}

fn some_of(names: &[impl AsRef<str>]) -> String {
    match names {
        [] => "its work".into(),
        [only] => only.as_ref().into(),
        [first, others @ ..] => format!("{} and {} more", first.as_ref(), others.len()),
    }
}

/// With every field that the service has kept.
pub async fn print_last_review(client: &Client, job: &Job) -> Result<()> {
    if let Some(last) = job.reviews.len().checked_sub(1) {
        print_json(&client.job_json(&job.id).await?["reviews"][last])?;
    }
    Ok(())
}
