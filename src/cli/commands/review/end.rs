//! Once the screen has closed: writing the fixes, printing the review, and the exit code.

use anyhow::Result;

use crate::cli::connect::report_unsent;
use crate::cli::exit::Exit;
use crate::cli::ledger::Ledger;
use crate::cli::outcome;
use crate::cli::output::say;
use crate::cli::submitted::Submitted;
use crate::cli::write_back::CurrentFiles;
use crate::client::{Client, Unsent};
use crate::packet::{Job, JobId, JobState};

/// A job as it stood before the person saw it.
pub struct Begun {
    pub id: JobId,
    pub reviews_before: usize,
    pub submitted: Submitted,
    pub ledger: Ledger,
}

impl Begun {
    pub async fn end(self, client: &Client, unsent: &[Unsent]) -> Result<Exit> {
        let id = &self.id;
        report_unsent(unsent);
        let mut of_this_job = unsent.iter().filter(|unsent| unsent.task.job == *id);
        if of_this_job.any(Unsent::is_on_its_way) {
            say("no file was changed. Run the same command again to send it and get its fixes");
            return Ok(Exit::Pending);
        }
        let job = match client.job_at_rest(id).await {
            Err(why) if why.is_transient() => {
                say(format_args!(
                    "{why}. Run the same command again to learn where {id} stands"
                ));
                return Ok(Exit::Pending);
            }
            job => job?,
        };
        if !outcome::is_settled(&job) && job.reviews.len() == self.reviews_before {
            return Ok(self.leave_undecided());
        }
        self.report(client, &job).await
    }

    pub fn leave_undecided(&self) -> Exit {
        let id = &self.id;
        say(format_args!(
            "{id} has no verdict of yours yet. Run the same command again to go on where you left off"
        ));
        Exit::Pending
    }

    async fn report(&self, client: &Client, job: &Job) -> Result<Exit> {
        let id = &job.id;
        let current = CurrentFiles::fetch(client, job, &self.submitted).await?;
        let has_passed = outcome::passed(job, &self.submitted);
        // Short of a pass, only what a person changed is written, and nothing that a later step made of it.
        let written = if has_passed || is_as_a_person_left_it(job) {
            current.write()
        } else {
            Ok(0)
        };
        if let Err(why) = &written {
            say(format_args!(
                "the fixes were not written: {why:#}. They are in `signoff export {id} DIR`"
            ));
        }
        outcome::print_last_review(client, job).await?;
        if written.is_ok() && outcome::is_settled(job) {
            if job.state == JobState::Returned && is_as_a_person_left_it(job) {
                self.ledger.record_fixes(&self.submitted, current.fixed())?;
            }
            self.ledger.close(&self.submitted)?;
        }
        Ok(if has_passed {
            outcome::compare_held(job, &current)
        } else {
            outcome::explain_no_pass(job)
        })
    }
}

fn is_as_a_person_left_it(job: &Job) -> bool {
    let Some(last) = job.reviews.last() else {
        return false;
    };
    last.by.is_some() && last.result_digest.as_ref() == Some(&job.digest)
}
