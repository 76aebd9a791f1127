//! The step machine: from a job's state and one input to its next state and what must be done
//! next. It reads no clock, file or source of chance.
//!
//! Imports point down this list:
//!
//! | Modules | Hold |
//! |---|---|
//! | `order`, `outcome`, `decision` | taking each kind of input |
//! | `making`, `judging`, `persons_review` | what follows from new work, or from a review |
//! | `turns` | moving from one turn to the next |
//! | `task`, `brought` | what a person is asked; reviews that come with the work |
//! | `job` | the job while it is being changed |
//! | `dismissals`, `files` | rules that need no job |

mod brought;
mod decision;
mod dismissals;
mod files;
mod job;
mod judging;
mod making;
mod order;
mod outcome;
mod persons_review;
mod task;
mod turns;

use self::job::ChangingJob;
pub use self::order::start;
use super::change::{Change, Input, Stored};
use super::service::Service;
use super::state::State;
use crate::packet::{JobId, JobState, Problem, ProblemCode};

/// Takes one input for a job that has started. A refused input changes nothing.
pub fn advance(
    service: &Service,
    state: State,
    stored: Stored,
    input: Input,
) -> Result<Change, Problem> {
    check_in_turn(&input, stored.job, state.job_state)?;
    let mut job = ChangingJob::new(service, state, stored);
    let next = match input {
        Input::Outcome(outcome) => outcome::take_outcome(&mut job, outcome),
        Input::Verdict { by, decision } => decision::take_verdict(&mut job, by, decision)?,
        Input::HandOff { by, hand_off } => task::hand_off(&mut job, by, hand_off)?,
        Input::Work(round) => order::take_next_round(&mut job, round)?,
        Input::Cancel { why } => turns::end(&mut job, JobState::Stopped, Some(why)),
    };
    Ok(job.into_change(next))
}

/// Refuses an input that a job in this `state` is not waiting for.
fn check_in_turn(input: &Input, job: &JobId, state: JobState) -> Result<(), Problem> {
    let has_ended = matches!(state, JobState::Done | JobState::Stopped);
    let (is_in_turn, code) = match input {
        Input::Outcome(_) => (state == JobState::Working, ProblemCode::NotWorking),
        Input::Verdict { .. } | Input::HandOff { .. } => {
            (state == JobState::Waiting, ProblemCode::TaskClosed)
        }
        Input::Work(_) => (state == JobState::Returned, ProblemCode::NotReturned),
        Input::Cancel { .. } => (!has_ended, ProblemCode::JobEnded),
    };
    if is_in_turn {
        return Ok(());
    }
    let mut detail = format!("{job} is {}", state.name());
    if code == ProblemCode::NotReturned {
        detail.push_str("; only a job that was sent back takes new work");
    }
    Err(Problem::new(code, detail))
}
