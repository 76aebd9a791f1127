//! What a job's state means to whoever submitted it. This is the only place where a wait for a
//! verdict ends in exit code 0.

use anyhow::Result;

use super::exit::Exit;
use super::output::{print_json, say};
use super::submitted::Submitted;
use super::write_back::CurrentFiles;
use crate::client::{self, Client};
use crate::packet::{Job, JobState};

pub fn is_settled(job: &Job) -> bool {
    client::is_settled(job.state)
}

/// Whether the job is done with a pass of every file that was submitted. A job that was delivered
/// while flagged is done too, but has a `why`.
pub fn passed(job: &Job, submitted: &Submitted) -> bool {
    job.state == JobState::Done
        && job.why.is_none()
        && !job.unpassed.iter().any(|name| submitted.has(name))
}

/// Says where a job stands that has not passed.
pub fn explain_no_pass(job: &Job) -> Exit {
    say(format_args!("{} {}", job.id, standing(job)));
    if is_settled(job) {
        Exit::Failed
    } else {
        Exit::Pending
    }
}

fn standing(job: &Job) -> String {
    let id = &job.id;
    let export = format!("Get it with `signoff export {id} DIR`");
    match (job.state, &job.why) {
        (JobState::Working, _) => "is still running its steps".into(),
        (JobState::Waiting, _) => "is waiting for a person's verdict".into(),
        (JobState::Returned, _) => {
            format!("was sent back. Bring its next round with `signoff submit FILE… --job {id}`")
        }
        (JobState::Stopped, None) => "was stopped".into(),
        (JobState::Stopped, Some(why)) => format!("was stopped: {why}"),
        (JobState::Done, Some(why)) => format!("was delivered while flagged: {why}. {export}"),
        (JobState::Done, None) => {
            let files = some_of(&job.unpassed);
            format!("is done, but no step has passed {files} as it now is. {export}")
        }
    }
}

/// For a job that has passed. It is `Done` only if the caller holds the very bytes that passed.
pub fn compare_held(job: &Job, current: &CurrentFiles) -> Exit {
    let id = &job.id;
    let export = format!("`signoff export {id} DIR`");
    let differing = current.differing();
    if differing.is_empty() {
        if current.has_new_files() {
            say(format_args!(
                "{id} passed. Get all of its files with {export}"
            ));
        } else {
            say(format_args!("{id} passed"));
        }
        return Exit::Done;
    }
    let files = some_of(&differing);
    let how = if current.has_fixes() {
        "with fixes"
    } else {
        "as it was submitted"
    };
    let commands = if current.can_write() {
        format!("`signoff apply {id}` or {export}")
    } else {
        export
    };
    say(format_args!(
        "{id} passed {how}, and you hold other bytes of {files}. Get those that passed with \
         {commands}"
    ));
    Exit::Failed
}

pub fn some_of(names: &[impl AsRef<str>]) -> String {
    match names {
        [] => "its work".into(),
        [only] => only.as_ref().into(),
        [first, others @ ..] => format!("{} and {} more", first.as_ref(), others.len()),
    }
}

/// Prints the job's last review as JSON, with every field that the service has kept.
pub async fn print_last_review(client: &Client, job: &Job) -> Result<()> {
    if let Some(last) = job.reviews.len().checked_sub(1) {
        let whole = client.job_json(&job.id).await?;
        print_json(&whole["reviews"][last])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::order::Paths;
    use crate::packet::File;

    #[test]
    fn a_job_that_is_done_has_not_passed_if_it_is_flagged_or_a_submitted_file_is_unpassed() {
        let mut job = Job {
            state: JobState::Done,
            unpassed: vec!["made-later.txt".into()],
            ..Job::default()
        };
        let submitted = Submitted::new(&job.id, &[File::new("a.txt", "a")], &Paths::new());
        assert!(passed(&job, &submitted));
        job.why = Some("out of rounds".into());
        assert!(!passed(&job, &submitted));
        job.why = None;
        job.unpassed.push("a.txt".into());
        assert!(!passed(&job, &submitted));
    }
}
