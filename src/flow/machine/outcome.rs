//! Taking the outcome of an effect, whether it worked or failed.

use super::job::{ChangingJob, NoRedo};
use super::judging::{failed_review, judge_adversarial, judge_affirmative, take_offers};
use super::making::{Delivery, accept_redo, return_stalled, return_unchanged, take_delivery};
use super::turns::{finish_turn, start_turn, stop};
use crate::flow::change::Next;
use crate::flow::effect::{Action, Outcome};
use crate::packet::{File, Problem};

/// How sure the blind check must be that a redo made no progress.
const STALLED: f64 = 0.8;

/// Why an effect gave nothing that the job can use.
struct Failure(String);

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(problem.detail)
    }
}

pub fn take_outcome(job: &mut ChangingJob, outcome: Outcome) -> Next {
    let action = job.state.running.take();
    let action = action.expect("a working job has an effect running");
    match take_result(job, &action, outcome) {
        Ok(next) => next,
        Err(Failure(why)) => take_failure(job, &action, &why),
    }
}

fn take_result(job: &mut ChangingJob, action: &Action, outcome: Outcome) -> Result<Next, Failure> {
    match (action, outcome) {
        (Action::Make { .. }, Outcome::Made { files }) => take_made(job, files),
        (Action::Merge { .. }, Outcome::Made { files }) => take_merged(job, files),
        (Action::Review, Outcome::Reviewed { review, .. }) => Ok(judge_adversarial(job, *review)),
        (Action::Offer, Outcome::Reviewed { review, .. }) => Ok(take_offers(job, *review)),
        (Action::Affirm, Outcome::Reviewed { review, files }) => {
            let merged = job.files_with(files)?;
            Ok(judge_affirmative(job, *review, merged))
        }
        (Action::Compare, Outcome::Compared { stalled }) if stalled >= Some(STALLED) => {
            Ok(return_stalled(job))
        }
        // The comparison only saves rounds. If it could not tell, the reviews still judge the redo.
        (Action::Compare, _) => Ok(accept_redo(job, Vec::new())),
        (_, Outcome::Failed { why, out_of_budget }) => {
            job.state.out_of_budget |= out_of_budget;
            Err(Failure(why))
        }
        (_, Outcome::Made { .. } | Outcome::Reviewed { .. } | Outcome::Compared { .. }) => {
            Err(Failure("its result was of the wrong kind".into()))
        }
    }
}

fn take_made(job: &mut ChangingJob, made: Vec<File>) -> Result<Next, Failure> {
    if made.is_empty() && job.files().is_empty() {
        return Err(Failure("it made no file".into()));
    }
    let names: Vec<_> = made.iter().map(|file| file.name.clone()).collect();
    let delivery = Delivery {
        files: job.files_with(made)?,
        reviews: Vec::new(),
    };
    job.record_made(names);
    Ok(take_delivery(job, delivery))
}

/// The offers that a person confirmed are in the files, which ends that person's turn.
fn take_merged(job: &mut ChangingJob, merged: Vec<File>) -> Result<Next, Failure> {
    if let Some(files) = job.files_with(merged)? {
        job.set_files(files);
    }
    job.close_current_reviews();
    Ok(finish_turn(job))
}

fn take_failure(job: &mut ChangingJob, action: &Action, why: &str) -> Next {
    let cause = if job.state.out_of_budget {
        NoRedo::BudgetRanOut.why().to_owned()
    } else {
        format!("it failed: {why}")
    };
    match action {
        Action::Review => judge_adversarial(job, failed_review(job.step(), why)),
        Action::Affirm => judge_affirmative(job, failed_review(job.step(), why), None),
        Action::Offer => take_offers(job, failed_review(job.step(), why)),
        Action::Merge { .. } => {
            let why = format!("the offers could not be merged, as {cause}");
            job.state.plan.repeat_turn(why);
            start_turn(job)
        }
        Action::Make { .. } | Action::Compare => {
            job.record_turn(None).failed = true;
            if !job.turn().redo {
                stop(job, &cause)
            } else if job.state.out_of_budget {
                return_unchanged(job, cause)
            } else {
                return_unchanged(job, format!("the redo failed: {why}"))
            }
        }
    }
}
