//! The step machine: from a job's state and one input to its next state and what must be done next.
//! It reads no clock, file or source of chance.

use super::plan::Turn;
use super::state::{Sandbox, Taken};
use super::{
    Action, Actor, Change, Effect, Exhausted, Input, Next, Outcome, Service, Simulation, State,
    Step, Stored,
};
use crate::packet::{
    Digest, File, FileRole, JobState, Order, Problem, ProblemCode, Review, TaskKind, Verdict,
    digest, file_roles,
};
use crate::work;

/// How sure the blind check must be that a redo made no progress.
const STALLED: f64 = 0.8;
const BUDGET_RAN_OUT: &str = "the budget ran out";

/// One change, while it is being worked out.
pub(super) struct Machine<'a> {
    pub service: &'a Service,
    pub stored: Stored<'a>,
    pub state: State,
    pub files: Option<Vec<File>>,
    pub reviews: Vec<Review>,
    pub attestation: Vec<File>,
    pub new_round: bool,
}

/// Takes in an order. `sandbox` says whether the server simulates.
pub fn start(service: &Service, job: &str, order: Order, sandbox: bool) -> Result<Change, Problem> {
    if let Some(max) = order.max_usd.filter(|&max| max < service.price) {
        let Service { name, price, .. } = service;
        let detail = format!(
            "{name} costs ${price:.2}, and the order's max_usd is {max}; raise it to {price}"
        );
        return Err(Problem::new(ProblemCode::OverMaxUsd, detail));
    }
    let mut state = State::new(service);
    state.sandbox = sandbox_asked(&order, sandbox)?;
    let (order, digest) = take_in(order, service, &mut state)?;
    let first = &service.steps[0];
    let brings_work = first.actor() == Actor::Submitter;
    if (brings_work || !first.makes_work()) && !file_roles(&order.files).contains(&FileRole::Work) {
        return Err(no_work());
    }
    (state.digest, state.verdicts) = (digest, order.verdicts);
    let (files, reviews, review_hashes) = (&[], &[], &[]);
    let stored = Stored {
        job,
        files,
        reviews,
        review_hashes,
        input: &order.input,
        spent_usd: 0.0,
        dice: 1.0,
    };
    let mut machine = Machine::new(service, state, stored);
    machine.files = Some(order.files);
    machine.keep_brought(order.reviews, 0);
    if brings_work {
        machine.note(None);
        machine.state.plan.finish_turn();
    }
    let next = machine.go_on();
    Ok(machine.into_change(next))
}

/// A refused input changes nothing.
pub fn advance(
    service: &Service,
    state: State,
    stored: Stored,
    input: Input,
) -> Result<Change, Problem> {
    let now = state.job_state;
    let out_of_turn = |code| {
        Err(Problem::new(
            code,
            format!("{} is {}", stored.job, now.name()),
        ))
    };
    let mut machine = Machine::new(service, state, stored);
    let next = match (input, now) {
        (Input::Outcome(outcome), JobState::Working) => machine.take_outcome(outcome),
        (Input::Outcome(_), _) => return out_of_turn(ProblemCode::NotWorking),
        (Input::Verdict { by, decision }, JobState::Waiting) => {
            machine.take_verdict(by, decision)?
        }
        (Input::HandOff { by, hand_off }, JobState::Waiting) => machine.hand_off(by, hand_off)?,
        (Input::Verdict { .. } | Input::HandOff { .. }, _) => {
            return out_of_turn(ProblemCode::TaskClosed);
        }
        (Input::Work(round), JobState::Returned) => machine.take_next_round(round)?,
        (Input::Work(_), _) => {
            let detail = format!(
                "{} is {}; only a job that was sent back takes new work",
                stored.job,
                now.name()
            );
            return Err(Problem::new(ProblemCode::NotReturned, detail));
        }
        (Input::Cancel { .. }, JobState::Done | JobState::Stopped) => {
            return out_of_turn(ProblemCode::JobEnded);
        }
        (Input::Cancel { why }, _) => machine.end(JobState::Stopped, Some(why)),
    };
    Ok(machine.into_change(next))
}

/// The order with its reviews settled, and its digest. None of those reviews can pose as a person's.
pub(super) fn take_in(
    mut order: Order,
    service: &Service,
    state: &mut State,
) -> Result<(Order, Digest), Problem> {
    order.reviews.iter_mut().for_each(|review| review.by = None);
    let intake = work::intake_lean(order, service.bar(), state.next_finding)?;
    state.next_finding = intake.next_finding;
    Ok((intake.order, intake.digest))
}

fn sandbox_asked(order: &Order, server_simulates: bool) -> Result<Option<Sandbox>, Problem> {
    let asked = order
        .metadata
        .get("sandbox")
        .filter(|asked| !asked.is_null() && **asked != false);
    match (asked, server_simulates) {
        (None, false) => Ok(None),
        (Some(_), false) => Err(Problem::new(
            ProblemCode::NoSandbox,
            "the order asks for a sandbox, and this service is real; remove metadata.sandbox, or use `serve --sandbox`",
        )),
        (asked, true) => match asked.and_then(|asked| asked.get("review")) {
            None => Ok(Some(Sandbox::Pass)),
            Some(review) => serde_json::from_value(review.clone()).map_err(|why| {
                Problem::new(
                    ProblemCode::BadSandbox,
                    format!("metadata.sandbox.review: {why}"),
                )
            }),
        },
    }
}

pub(super) fn no_work() -> Problem {
    Problem::new(
        ProblemCode::NoWork,
        "there is no work to review; send a file that is neither a source nor a reference",
    )
}

impl<'a> Machine<'a> {
    fn new(service: &'a Service, state: State, stored: Stored<'a>) -> Self {
        Self {
            service,
            stored,
            state,
            files: None,
            reviews: Vec::new(),
            attestation: Vec::new(),
            new_round: false,
        }
    }

    fn into_change(self, next: Next) -> Change {
        let Self {
            state,
            files,
            reviews,
            attestation,
            new_round,
            ..
        } = self;
        Change {
            state,
            files,
            new_round,
            reviews,
            attestation,
            next,
        }
    }

    pub fn turn(&self) -> &Turn {
        self.state
            .plan
            .now()
            .expect("a job that has not ended has a turn")
    }

    pub fn step(&self) -> &'a Step {
        &self.service.steps[self.turn().step]
    }

    pub fn round(&self) -> u32 {
        self.state.progress[self.turn().step].runs
    }

    pub fn files(&self) -> &[File] {
        self.files.as_deref().unwrap_or(self.stored.files)
    }

    /// Says whether the bytes changed.
    pub fn set_files(&mut self, files: Vec<File>) -> bool {
        let digest = digest(&files);
        self.files = Some(files);
        std::mem::replace(&mut self.state.digest, digest) != self.state.digest
    }

    /// Puts the turn on the record.
    pub fn note(&mut self, verdict: Option<Verdict>) -> &mut Taken {
        let Turn { step, redo, .. } = *self.turn();
        self.state.progress[step].runs += 1;
        if verdict == Some(Verdict::Pass) {
            self.state.changed_since_pass = Some(Default::default());
        }
        let handed_to = self.state.handed_to.take();
        self.state.past.push_mut(Taken {
            step,
            redo,
            verdict,
            handed_to,
            ..Taken::default()
        })
    }

    /// Starts the turn that is now first.
    pub fn go_on(&mut self) -> Next {
        self.state.awaits = None;
        let Some(turn) = self.state.plan.now().cloned() else {
            return self.end(JobState::Done, None);
        };
        let (step, progress) = (self.step(), &self.state.progress[turn.step]);
        let is_current = |passed: &Option<Digest>| passed.as_ref() == Some(&self.state.digest);
        match (step.actor(), step.kind(), turn.why) {
            (Actor::Submitter, ..) => {
                self.state.job_state = JobState::Returned;
                Next::Rest
            }
            (Actor::Person(_), TaskKind::Attest, _) if !is_current(&self.state.passed) => {
                self.stop("no review has passed the work that was to be signed")
            }
            // They have just passed these bytes, standing in for an automatic review.
            (Actor::Person(_), TaskKind::Adversarial, None) if is_current(&progress.passed) => {
                self.finish_turn()
            }
            (Actor::Person(_), TaskKind::Affirmative, None) if self.current().is_empty() => {
                self.ask(Action::Offer)
            }
            (Actor::Person(_), ..) => self.open_task(),
            (_, TaskKind::Make, _) => {
                let answer = if turn.redo {
                    self.state.pending.clone()
                } else {
                    Vec::new()
                };
                self.ask(Action::Make {
                    answer,
                    made: progress.made.clone(),
                })
            }
            (_, _, Some(why)) => self.exhaust(&why, None),
            (_, TaskKind::Affirmative, None) => self.ask(Action::Affirm),
            (_, _, None) => self.ask(Action::Review),
        }
    }

    pub fn finish_turn(&mut self) -> Next {
        self.state.plan.finish_turn();
        self.go_on()
    }

    pub fn ask(&mut self, action: Action) -> Next {
        let round = self.round();
        let flags = |sandbox| {
            sandbox == Sandbox::FlagAlways || (sandbox == Sandbox::FlagOnce && round == 0)
        };
        let sandbox = self.state.sandbox.map(|sandbox| Simulation {
            flag: flags(sandbox),
        });
        (self.state.job_state, self.state.awaits) = (JobState::Working, Some(action.clone()));
        Next::Effect(Effect {
            step: self.turn().step,
            round,
            action,
            sandbox,
        })
    }

    pub fn end(&mut self, end: JobState, why: Option<String>) -> Next {
        self.state.plan.0.clear();
        self.state.charged_usd = if end == JobState::Done {
            self.service.price
        } else {
            0.0
        };
        (self.state.job_state, self.state.why, self.state.awaits) = (end, why, None);
        Next::Rest
    }

    pub fn stop(&mut self, why: &str) -> Next {
        self.end(
            JobState::Stopped,
            Some(format!("at {}, {why}", self.step().name)),
        )
    }

    /// The step that would redo the work, or why none can.
    pub fn redo_maker(&self) -> Result<usize, &'static str> {
        let limit = self.step().redo_limit();
        let maker = self
            .turn()
            .maker(self.service)
            .filter(|_| limit != Some(0))
            .ok_or("the work was flagged")?;
        let spent = self
            .service
            .budget
            .is_some_and(|budget| self.stored.spent_usd >= budget);
        if limit.is_some_and(|limit| self.state.progress[self.turn().step].redos >= limit) {
            Err("the rounds ran out")
        } else if self.service.steps[maker].actor() == Actor::Ai
            && (spent || self.state.out_of_budget)
        {
            Err(BUDGET_RAN_OUT)
        } else {
            Ok(maker)
        }
    }

    pub fn send_back(&mut self, maker: usize) -> Next {
        let sender = self.turn().clone();
        self.state.progress[sender.step].redos += 1;
        self.state
            .progress
            .iter_mut()
            .for_each(|progress| progress.passed = None);
        self.state.sender = Some(sender);
        self.state.plan.send_back(self.service, maker);
        self.go_on()
    }

    /// The automatic review whose turn it is can go no further. `detail` is for a submitter, who has no packet.
    pub fn exhaust(&mut self, why: &str, detail: Option<String>) -> Next {
        let in_full = detail.map_or(why.into(), |detail| format!("{why} ({detail})"));
        match self.service.exhausted(self.turn().step) {
            Exhausted::Stop => self.stop(&in_full),
            Exhausted::Deliver => {
                let why = format!(
                    "delivered without a pass: at {}, {in_full}",
                    self.step().name
                );
                self.end(JobState::Done, Some(why))
            }
            Exhausted::Person(step) => {
                self.state.plan.stand_in(step, Some(why.into()));
                self.go_on()
            }
        }
    }

    fn take_outcome(&mut self, outcome: Outcome) -> Next {
        let action = self
            .state
            .awaits
            .take()
            .expect("a working job awaits an effect");
        let taken = match (&action, outcome) {
            (Action::Make { .. }, Outcome::Made { files }) => self.take_made(files),
            (Action::Merge { .. }, Outcome::Made { files }) => self.take_merged(files),
            (Action::Review, Outcome::Reviewed { review, .. }) => Ok(self.judge(*review)),
            (Action::Affirm, Outcome::Reviewed { review, files }) => {
                self.take_affirmed(*review, files)
            }
            (Action::Offer, Outcome::Reviewed { review, .. }) => Ok(self.take_offers(*review)),
            (
                Action::Compare,
                Outcome::Compared {
                    stalled: Some(STALLED..),
                },
            ) => Ok(self.disappoint("the redo made no progress".into(), false)),
            (Action::Compare, _) => Ok(self.accept_redo(Vec::new())),
            (_, Outcome::Failed { why, out_of_budget }) => {
                self.state.out_of_budget |= out_of_budget;
                Err(why)
            }
            _ => Err("its result was of the wrong kind".into()),
        };
        taken.unwrap_or_else(|why| self.take_failure(&action, why))
    }

    fn take_failure(&mut self, action: &Action, why: String) -> Next {
        let cause = if self.state.out_of_budget {
            BUDGET_RAN_OUT.into()
        } else {
            format!("it failed: {why}")
        };
        match action {
            Action::Review => self.judge(self.failed_review(&why)),
            Action::Affirm => self.judge_affirmed(self.failed_review(&why), None),
            Action::Offer => self.take_offers(self.failed_review(&why)),
            Action::Merge { .. } => {
                self.state.plan.0[0].why =
                    Some(format!("the offers could not be merged, as {cause}"));
                self.go_on()
            }
            Action::Make { .. } | Action::Compare => {
                self.note(None).failed = true;
                match self.turn().redo {
                    true if self.state.out_of_budget => self.disappoint(cause, true),
                    true => self.disappoint(format!("the redo failed: {why}"), true),
                    false => self.stop(&cause),
                }
            }
        }
    }

    pub fn refuse_stale(&self, digest: &Digest) -> Result<(), Problem> {
        if *digest == self.state.digest {
            return Ok(());
        }
        let detail = format!(
            "this is about {digest}, but the work is now {}; fetch it again",
            self.state.digest
        );
        Err(Problem::new(ProblemCode::StaleDigest, detail))
    }
}
