//! Running built-in, Jev, chat and program lenses, and the steps that a model or a program makes.

mod budget;
mod builtin;
mod command;
mod definition;
pub mod eval;
mod make;
mod menu;
mod model;
mod offers;
mod program;
mod review;
mod sandbox;
mod window;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
pub use budget::{Allowance, Budget, Reservation, Unpaid};
pub use command::{StderrProgress, review_order, review_order_with};
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::Semaphore;

use crate::config::Settings;
use crate::flow::{Action, Effect, LensDef, ModelDef, Outcome, Service};
use crate::packet::{Extra, File, Review};
use crate::work::Work;

/// What every job's lenses share: the settings, the keys, and the caps on concurrent calls.
#[derive(Clone, Default)]
pub struct Lenses(Arc<Shared>);

#[derive(Default)]
struct Shared {
    model: Option<String>,
    models: BTreeMap<String, ModelDef>,
    lenses: BTreeMap<String, LensDef>,
    environment: BTreeMap<String, String>,
    connections: model::Connections,
    programs: std::sync::OnceLock<Semaphore>,
}

/// What an effect may read of its job.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub service: &'a Service,
    pub files: &'a [File],
    /// The files that differed in the last round, as they were then. Only `Action::Compare` reads them.
    pub previous: &'a [File],
    /// Every review so far. Only a redo and a merge read them: no lens does.
    pub reviews: &'a [Review],
    pub input: &'a Extra,
    pub budget: &'a dyn Budget,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// Why a call gave no answer.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("the budget ran out")]
    OutOfBudget,
    #[error("the request is too long for the model; set its context_tokens")]
    TooLong,
    #[error("{0}")]
    Other(String),
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

/// One step of one job, being carried out.
#[derive(Clone, Copy)]
struct Run<'a> {
    shared: &'a Shared,
    job: Job<'a>,
    step: usize,
    work: &'a Work,
}

impl Run<'_> {
    fn step(&self) -> &crate::flow::Step {
        &self.job.service.steps[self.step]
    }

    fn brief(&self) -> Option<String> {
        self.job.service.brief(self.step, self.job.input)
    }
}

impl Lenses {
    pub fn new(settings: &Settings) -> Result<Self> {
        let unicode = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        Self::with_environment(settings, std::env::vars_os().filter_map(unicode).collect())
    }

    /// Keys and addresses are read from `environment` alone.
    pub fn with_environment(
        settings: &Settings,
        mut environment: BTreeMap<String, String>,
    ) -> Result<Self> {
        environment.retain(|_, value| !value.trim().is_empty());
        Ok(Self(Arc::new(Shared {
            model: settings.model.clone(),
            models: settings
                .models
                .clone()
                .try_into()
                .context("[models] in config.toml has a mistake")?,
            lenses: settings
                .lens
                .clone()
                .try_into()
                .context("[lens] in config.toml has a mistake")?,
            environment,
            ..Shared::default()
        })))
    }

    /// Carries out an effect. Dropping the future ends its calls and its programs.
    pub async fn perform(&self, job: Job<'_>, effect: &Effect) -> Outcome {
        let work = blocking(|| Work::read(job.files));
        let run = Run {
            shared: &self.0,
            job,
            step: effect.step,
            work: &work,
        };
        let reviewed = |review, files| Outcome::Reviewed {
            review: Box::new(review),
            files,
        };
        let made = |files| Outcome::Made { files };
        let outcome = match (&effect.action, effect.sandbox) {
            (Action::Make { answer, .. }, _) if !run.step().run.is_empty() => {
                program::make(run, effect.round, answer).await.map(made)
            }
            (Action::Make { made: before, .. }, Some(_)) => {
                sandbox::make(run, effect.round, before).await.map(made)
            }
            (
                Action::Make {
                    answer,
                    made: before,
                },
                None,
            ) => make::by_model(run, answer, before).await.map(made),
            (Action::Review, Some(simulation)) => {
                Ok(reviewed(sandbox::review(run, simulation).await, Vec::new()))
            }
            (Action::Review, None) => Ok(reviewed(review::adversarial(run).await, Vec::new())),
            (Action::Offer, simulation) => Ok(reviewed(
                offers::gather(run, false, simulation).await,
                Vec::new(),
            )),
            (Action::Affirm, simulation) => {
                let review = offers::gather(run, true, simulation).await;
                offers::merge(run, &review.offers).map(|files| reviewed(review, files))
            }
            (Action::Merge { review }, _) => {
                offers::merge(run, &job.reviews[*review].offers).map(made)
            }
            (Action::Compare, Some(_)) => Ok(Outcome::Compared { stalled: None }),
            (Action::Compare, None) => Ok(Outcome::Compared {
                stalled: make::stalled(run).await,
            }),
        };
        outcome.unwrap_or_else(|failure| Outcome::Failed {
            why: failure.to_string(),
            out_of_budget: matches!(failure, Failure::OutOfBudget),
        })
    }
}

/// Runs `task`, which computes or touches the disk, without holding up the runtime's other tasks.
fn blocking<T>(task: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(task),
        _ => task(),
    }
}
