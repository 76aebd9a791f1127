//! Lenses for the commands: `--lens`, or the built-in ones that suit.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::FutureExt;

use super::definition::{Lens, LensKind};
use super::{Allowance, Job, Lenses, Run, review};
use crate::config::Settings;
use crate::flow::{BUILT_IN_LENSES, Service, Step};
use crate::packet::ReviewKind;
use crate::printable;
use crate::work::Intake;

/// Adds a review by the lenses `names` to the order; with no names, by the built-in ones that suit, if any does.
/// Blocks, and may be called with or without a runtime. A long run reports on standard error.
pub fn review_order(intake: &mut Intake, names: &[String], settings: &Settings) -> Result<()> {
    let stderr = StderrProgress::default();
    review_order_with(intake, names, settings, &|line| stderr.say(line))
}

/// The same, for a caller that shows progress in its own way, or not at all.
pub fn review_order_with(
    intake: &mut Intake,
    names: &[String],
    settings: &Settings,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    let lenses = Lenses::new(settings)?;
    let mut step = Step {
        name: "lenses".into(),
        review: Some(ReviewKind::Adversarial),
        ..Step::default()
    };
    step.builtin = names.is_empty();
    for name in names {
        refuse_misspelling(&lenses, name)?;
        if !step.lenses.contains(name) {
            step.lenses.push(name.clone());
        }
    }
    let mut service = Service::default();
    service.steps.push(step);
    let order = &intake.order;
    let job = Job {
        service: &service,
        files: &order.files,
        previous: &[],
        reviews: &[],
        input: &order.input,
        budget: &Allowance::default(),
        progress,
    };
    let run = Run {
        shared: &lenses.0,
        job,
        step: 0,
        work: &intake.work,
    };
    let mut chosen = Lens::all(run);
    // A table in the settings may give a built-in's name to a model or a program, which only `--lens` may start.
    chosen.retain(|lens| !names.is_empty() || matches!(lens.kind, LensKind::BuiltIn(_)));
    if chosen.is_empty() {
        return Ok(());
    }
    let looking = futures_util::future::join_all(chosen.iter().map(|lens| review::look(run, lens)));
    let looked = if chosen
        .iter()
        .all(|lens| matches!(lens.kind, LensKind::BuiltIn(_)))
    {
        looking
            .now_or_never()
            .expect("built-in lenses wait for nothing")
    } else {
        let wait = || {
            tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .map(|on| on.block_on(looking))
        };
        std::thread::scope(|scope| scope.spawn(wait).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?
    };
    let mut review = review::assemble(run, &chosen, looked);
    for finding in &mut review.findings {
        finding.id = format!("f{}", intake.next_finding).into();
        intake.next_finding += 1;
    }
    review.digest = Some(intake.digest.clone());
    intake.order.reviews.push(review);
    Ok(())
}

/// Any other name is a concern for a model, so a slip of the finger would send the work off the machine.
fn refuse_misspelling(lenses: &Lenses, name: &str) -> Result<()> {
    if name.trim().is_empty() {
        bail!("--lens needs a name, such as {}", BUILT_IN_LENSES[0]);
    }
    if BUILT_IN_LENSES.contains(&name) || lenses.0.lenses.contains_key(name) {
        return Ok(());
    }
    let near = |known: &&str| {
        strsim::damerau_levenshtein(known, &name.to_lowercase()) <= 1 + known.len() / 10
    };
    match BUILT_IN_LENSES.into_iter().find(near) {
        Some(meant) => bail!("there is no lens `{name}`; did you mean `{meant}`?"),
        None => Ok(()),
    }
}

/// Progress on standard error, at most a line a second, so that a short run says nothing.
pub struct StderrProgress(Mutex<Instant>);

impl Default for StderrProgress {
    fn default() -> Self {
        Self(Mutex::new(Instant::now()))
    }
}

impl StderrProgress {
    pub fn say(&self, line: &str) {
        let mut last = self.0.lock().unwrap();
        if last.elapsed() >= Duration::from_secs(1) {
            *last = Instant::now();
            eprintln!("{}", printable::line(line));
        }
    }
}
