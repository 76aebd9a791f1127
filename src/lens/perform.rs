//! Carries out the effects that the step machine asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::blocking::blocking;
use super::failure::Failure;
use super::maker;
use super::model::Models;
use super::review::{self, RuledBy};
use super::step::{Job, Shared, StepRun};
use super::turns::ProgramTurns;
use crate::config::Settings;
use crate::flow::{Action, Effect, Outcome};
use crate::packet::{File, Review};
use crate::work::Work;

/// Runs lenses and makers for any number of jobs. Its clones share the caps on calls and programs.
#[derive(Clone)]
pub struct Lenses(Arc<Shared>);

impl Default for Lenses {
    /// With no settings and no keys.
    fn default() -> Self {
        Self::with_environment(&Settings::default(), BTreeMap::new())
            .expect("empty settings have no mistake")
    }
}

impl Lenses {
    /// Takes keys and addresses from this process's environment.
    pub fn new(settings: &Settings) -> Result<Self> {
        let in_unicode = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self::with_environment(settings, in_unicode.collect())
    }

    /// Takes keys and addresses from `environment` alone.
    pub fn with_environment(
        settings: &Settings,
        mut environment: BTreeMap<String, String>,
    ) -> Result<Self> {
        environment.retain(|_, value| !value.trim().is_empty());
        let models = settings
            .models
            .clone()
            .try_into()
            .context("[models] in config.toml has a mistake")?;
        let lenses = settings
            .lens
            .clone()
            .try_into()
            .context("[lens] in config.toml has a mistake")?;
        Ok(Self(Arc::new(Shared {
            models: Models::new(settings.model.clone(), models),
            lenses,
            environment,
            program_turns: ProgramTurns::default(),
        })))
    }

    pub(super) fn shared(&self) -> &Shared {
        &self.0
    }

    /// Carries out an effect. Dropping the future ends its calls and its programs.
    pub async fn perform(&self, job: Job<'_>, effect: &Effect) -> Outcome {
        let work = blocking(|| Work::read(job.files));
        let run = StepRun {
            shared: self.shared(),
            job,
            index: effect.step,
            work: &work,
        };
        carry_out(run, effect)
            .await
            .unwrap_or_else(|failure| Outcome::Failed {
                why: failure.to_string(),
                out_of_budget: matches!(failure, Failure::OutOfBudget),
            })
    }
}

async fn carry_out(run: StepRun<'_>, effect: &Effect) -> Result<Outcome, Failure> {
    let sandbox = effect.sandbox;
    match &effect.action {
        Action::Make { answer, made } => {
            // A program needs no model, so it runs in the sandbox too.
            let files = if !run.step().run.is_empty() {
                maker::by_program(run, effect.round, answer).await?
            } else if sandbox.is_some() {
                vec![maker::simulated(run, effect.round, made).await?]
            } else {
                vec![maker::by_model(run, answer, made).await?]
            };
            Ok(Outcome::Made { files })
        }
        Action::Review => Ok(reviewed(
            review::adversarial(run, sandbox).await,
            Vec::new(),
        )),
        Action::Offer => Ok(reviewed(
            review::affirmative(run, RuledBy::Person, sandbox).await,
            Vec::new(),
        )),
        Action::Affirm => {
            let review = review::affirmative(run, RuledBy::Attack, sandbox).await;
            let files = maker::merge(run, &review.offers)?;
            Ok(reviewed(review, files))
        }
        Action::Merge { review } => {
            let files = maker::merge(run, &run.job.reviews[*review].offers)?;
            Ok(Outcome::Made { files })
        }
        Action::Compare if sandbox.is_some() => Ok(Outcome::Compared { stalled: None }),
        Action::Compare => Ok(Outcome::Compared {
            stalled: maker::stalled(run).await,
        }),
    }
}

fn reviewed(review: Review, files: Vec<File>) -> Outcome {
    Outcome::Reviewed {
        review: Box::new(review),
        files,
    }
}
