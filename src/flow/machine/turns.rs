//! The ways in which a job moves: on, back, to a stand-in, or to its end.
//!
//! Each function moves the job as far as it can go by itself, and gives what it then waits for.

use super::job::ChangingJob;
use super::task::open_task;
use crate::flow::change::Next;
use crate::flow::effect::{Action, Effect, Simulation};
use crate::flow::service::Exhausted;
use crate::flow::step::Actor;
use crate::packet::{JobState, TaskKind};

/// Starts the first turn of the plan. With none left, the job is done.
pub fn start_turn(job: &mut ChangingJob) -> Next {
    job.state.running = None;
    if job.state.plan.now().is_none() {
        return end(job, JobState::Done, None);
    }
    match job.step().actor() {
        Actor::Submitter => {
            job.state.job_state = JobState::Returned;
            Next::Rest
        }
        Actor::Person(_) => start_persons_turn(job),
        Actor::Ai | Actor::Program => start_automatic_turn(job),
    }
}

fn start_persons_turn(job: &mut ChangingJob) -> Next {
    let digest = Some(&job.state.digest);
    let a_review_passed_it = job.state.passed.as_ref() == digest;
    let this_person_passed_it = job.progress().passed.as_ref() == digest;
    let is_usual_turn = job.turn().why.is_none();
    match job.step().kind() {
        TaskKind::Attest if !a_review_passed_it => {
            stop(job, "no review has passed the work that was to be signed")
        }
        // They have just passed these bytes, standing in for an automatic review.
        TaskKind::Adversarial if is_usual_turn && this_person_passed_it => finish_turn(job),
        TaskKind::Affirmative if is_usual_turn && job.current().is_empty() => {
            start_effect(job, Action::Offer)
        }
        TaskKind::Adversarial
        | TaskKind::Affirmative
        | TaskKind::Make
        | TaskKind::Checklist
        | TaskKind::Attest => open_task(job),
    }
}

fn start_automatic_turn(job: &mut ChangingJob) -> Next {
    let kind = job.step().kind();
    if kind == TaskKind::Make {
        let answer = if job.turn().redo {
            job.state.pending.clone()
        } else {
            Vec::new()
        };
        let made = job.progress().made.clone();
        start_effect(job, Action::Make { answer, made })
    } else if let Some(why) = job.turn().why.clone() {
        exhaust_review(job, &why, None)
    } else if kind == TaskKind::Affirmative {
        start_effect(job, Action::Affirm)
    } else {
        start_effect(job, Action::Review)
    }
}

/// Leaves the turn in hand behind, and starts the next.
pub fn finish_turn(job: &mut ChangingJob) -> Next {
    job.state.plan.finish_turn();
    start_turn(job)
}

/// Has the server carry out `action` for the turn in hand.
pub fn start_effect(job: &mut ChangingJob, action: Action) -> Next {
    job.state.job_state = JobState::Working;
    job.state.running = Some(action.clone());
    let round = job.round();
    let sandbox = job.state.sandbox.map(|sandbox| Simulation {
        flag: sandbox.flags_in(round),
    });
    Next::Effect(Effect {
        step: job.turn().step,
        round,
        action,
        sandbox,
    })
}

/// The turn in hand asks `maker` for a redo.
pub fn send_back(job: &mut ChangingJob, maker: usize) -> Next {
    job.progress_mut().redos += 1;
    for progress in &mut job.state.progress {
        progress.passed = None;
    }
    job.state.sent_back_by = Some(job.turn().clone());
    job.state.plan.send_back(job.service, maker);
    start_turn(job)
}

/// The automatic review in hand can go no further, so its `exhausted` key decides.
/// `detail` is added for a submitter. A person who stands in finds it in the packet.
pub fn exhaust_review(job: &mut ChangingJob, why: &str, detail: Option<&str>) -> Next {
    let in_full = match detail {
        Some(detail) => format!("{why} ({detail})"),
        None => why.to_owned(),
    };
    match job.service.exhausted(job.turn().step) {
        Exhausted::Stop => stop(job, &in_full),
        Exhausted::Deliver => {
            let step = &job.step().name;
            let why = format!("delivered without a pass: at {step}, {in_full}");
            end(job, JobState::Done, Some(why))
        }
        Exhausted::Person(step) => {
            job.state.plan.stand_in(step, Some(why.into()));
            start_turn(job)
        }
    }
}

/// Stops the job at the step in hand.
pub fn stop(job: &mut ChangingJob, why: &str) -> Next {
    let why = format!("at {}, {why}", job.step().name);
    end(job, JobState::Stopped, Some(why))
}

/// `ending` is `Done` or `Stopped`. Only a job that is done is charged.
pub fn end(job: &mut ChangingJob, ending: JobState, why: Option<String>) -> Next {
    job.state.plan.clear();
    job.state.running = None;
    job.state.job_state = ending;
    job.state.why = why;
    job.state.charged_usd = if ending == JobState::Done {
        job.service.price
    } else {
        0.0
    };
    Next::Rest
}
