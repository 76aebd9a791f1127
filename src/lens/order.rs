//! Lenses on an order that is not a job yet: those that `--lens` names, or the built-in ones that suit.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::FutureExt;

use super::budget::Allowance;
use super::perform::Lenses;
use super::report::Report;
use super::review::{self, Lens};
use super::step::{Job, StepRun};
use crate::config::Settings;
use crate::flow::{BUILT_IN_LENSES, Service, Step};
use crate::packet::ReviewKind;
use crate::printable;
use crate::work::Intake;

/// Adds a review by the lenses `names` to the order. With no names, it is by the built-in lenses that
/// suit the work, and there is none if none does.
///
/// It blocks, and may be called with or without a runtime. A long run reports on standard error.
pub fn review_order(intake: &mut Intake, names: &[String], settings: &Settings) -> Result<()> {
    let stderr = StderrProgress::default();
    review_order_with(intake, names, settings, &|line| stderr.say(line))
}

/// Does what [`review_order`] does, for a caller that shows progress in its own way, or not at all.
pub fn review_order_with(
    intake: &mut Intake,
    names: &[String],
    settings: &Settings,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    let lenses = Lenses::new(settings)?;
    for name in names {
        refuse_misspelling(&lenses, name)?;
    }
    let job = Job {
        service: &service_with(names),
        files: &intake.order.files,
        previous: &[],
        reviews: &[],
        input: &intake.order.input,
        budget: &Allowance::default(),
        progress,
    };
    let run = StepRun {
        shared: lenses.shared(),
        job,
        index: 0,
        work: &intake.work,
    };
    let mut chosen = Lens::of_step(run);
    if names.is_empty() {
        // The settings may give a built-in lens's name to a model or a program, which only `--lens` may start.
        chosen.retain(Lens::is_built_in);
    }
    if chosen.is_empty() {
        return Ok(());
    }
    let reports = look_and_wait(run, &chosen)?;
    let mut review = review::assemble(run, &chosen, reports);
    for finding in &mut review.findings {
        finding.id = format!("f{}", intake.next_finding).into();
        intake.next_finding += 1;
    }
    review.digest = Some(intake.digest.clone());
    intake.order.reviews.push(review);
    Ok(())
}

/// A service whose only step is a review by these lenses.
fn service_with(names: &[String]) -> Service {
    let mut step = Step {
        name: "lenses".into(),
        review: Some(ReviewKind::Adversarial),
        builtin: names.is_empty(),
        ..Step::default()
    };
    for name in names {
        if !step.lenses.contains(name) {
            step.lenses.push(name.clone());
        }
    }
    let mut service = Service::default();
    service.steps.push(step);
    service
}

fn look_and_wait(run: StepRun, lenses: &[Lens]) -> std::io::Result<Vec<Report>> {
    let looking = review::look_all(run, lenses);
    if lenses.iter().all(Lens::is_built_in) {
        return Ok(looking
            .now_or_never()
            .expect("built-in lenses wait for nothing"));
    }
    // The caller's thread may be in a runtime already, where another cannot be started.
    let wait = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        Ok(runtime.block_on(looking))
    };
    let joined = std::thread::scope(|scope| scope.spawn(wait).join());
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// An unknown name is a concern for a model, so a slip of the finger would send the work off the machine.
fn refuse_misspelling(lenses: &Lenses, name: &str) -> Result<()> {
    if name.trim().is_empty() {
        bail!("--lens needs a name, such as {}", BUILT_IN_LENSES[0]);
    }
    if BUILT_IN_LENSES.contains(&name) || lenses.shared().lenses.contains_key(name) {
        return Ok(());
    }
    let typed = name.to_lowercase();
    for known in BUILT_IN_LENSES {
        let allowed_slips = 1 + known.len() / 10;
        if strsim::damerau_levenshtein(known, &typed) <= allowed_slips {
            bail!("there is no lens `{name}`; did you mean `{known}`?");
        }
    }
    Ok(())
}

/// Shows progress on standard error, at most a line a second, so that a short run says nothing.
pub struct StderrProgress {
    quiet_since: Mutex<Instant>,
}

impl Default for StderrProgress {
    fn default() -> Self {
        Self {
            quiet_since: Mutex::new(Instant::now()),
        }
    }
}

impl StderrProgress {
    pub fn say(&self, line: &str) {
        let mut quiet_since = self.quiet_since.lock().unwrap();
        if quiet_since.elapsed() >= Duration::from_secs(1) {
            *quiet_since = Instant::now();
            eprintln!("{}", printable::line(line));
        }
    }
}
