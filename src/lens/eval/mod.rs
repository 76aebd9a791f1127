//! Runs a service's changed lenses over work that people have decided, beside what the current ones said of it.

mod case;
mod comparison;
mod plan;
mod truth;

use std::collections::BTreeMap;

pub use case::Case;
pub use comparison::{Change, Comparison, Judgement};
use futures_util::{StreamExt, stream};
use plan::{Contender, Plan, Trial};
use truth::{Answer, Truth};

use super::blocking::blocking;
use super::budget::{Allowance, Budget};
use super::perform::Lenses;
pub use super::review::Estimate;
use super::review::{self, LensKind};
use crate::flow::Service;
use crate::work::Work;

const CASES_AT_ONCE: usize = 4;

/// A changed service, and the cases that it is to be tried on.
pub struct Eval<'a> {
    plan: Plan<'a>,
    cases: &'a [Case],
}

impl<'a> Eval<'a> {
    /// `cases` are newest first. The service `against`, if given, is run in place of the recorded answers.
    pub fn new(
        lenses: &'a Lenses,
        changed: &'a Service,
        against: Option<&'a Service>,
        cases: &'a [Case],
    ) -> Self {
        Self {
            plan: Plan::new(lenses.shared(), changed, against, cases),
            cases,
        }
    }

    /// What the model calls would cost. The error says why a model cannot be called.
    pub fn estimate(&self) -> Result<Estimate, String> {
        let mut total = Estimate {
            calls: 0,
            usd: Some(0.0),
        };
        let budget = Allowance::default();
        for case in self.cases {
            let work = Work::read(&case.packet.files);
            for trial in self.plan.trials(case, &work, &budget) {
                if self.plan.truth(&trial, case, &work).is_some() {
                    add_estimate(&mut total, &trial)?;
                }
            }
        }
        Ok(total)
    }

    /// Gives one comparison for each lens that has changed, in order of name.
    pub async fn compare(
        &self,
        budget: &dyn Budget,
        progress: &(dyn Fn(&str) + Sync),
    ) -> Vec<Comparison> {
        let mut by_lens: BTreeMap<String, Comparison> = BTreeMap::new();
        let mut tried = stream::iter(self.cases)
            .map(|case| self.try_on(case, budget))
            .buffered(CASES_AT_ONCE);
        let mut done = 0;
        while let Some(comparisons) = tried.next().await {
            for comparison in comparisons {
                by_lens
                    .entry(comparison.lens.clone())
                    .or_default()
                    .absorb(comparison);
            }
            done += 1;
            progress(&format!("{done} of {} cases", self.cases.len()));
        }
        by_lens.into_values().collect()
    }

    /// A lens that the case is no evidence about still gets a comparison, with nothing counted.
    async fn try_on(&self, case: &Case, budget: &dyn Budget) -> Vec<Comparison> {
        let work = blocking(|| Work::read(&case.packet.files));
        let mut comparisons = Vec::new();
        for trial in self.plan.trials(case, &work, budget) {
            let mut comparison = Comparison {
                lens: trial.names.join(", "),
                ..Comparison::default()
            };
            if let Some(truth) = self.plan.truth(&trial, case, &work) {
                self.run_trial(case, &trial, &truth, &mut comparison).await;
            }
            comparisons.push(comparison);
        }
        comparisons
    }

    async fn run_trial(
        &self,
        case: &Case,
        trial: &Trial<'_>,
        truth: &Truth<'_>,
        comparison: &mut Comparison,
    ) {
        let mut before = Answer::default();
        if self.plan.uses_records() {
            for name in &trial.names {
                before.add(case.recorded(name));
            }
        }
        for contender in &trial.current {
            before.add(ask(contender, &mut comparison.cost_usd).await);
        }
        let mut after = Answer::default();
        for contender in &trial.changed {
            after.add(ask(contender, &mut comparison.cost_usd).await);
        }
        comparison.count(&case.packet.task, truth, &before, &after);
    }
}

/// Runs one lens, and adds what that cost to `spent_usd`.
async fn ask(Contender { run, lens }: &Contender<'_>, spent_usd: &mut f64) -> Answer {
    let report = review::look(*run, lens).await;
    *spent_usd += report.cost_usd;
    let review = review::assemble(*run, std::slice::from_ref(lens), vec![report]);
    Answer::in_review(&review, &lens.name, run.step().bar())
}

fn add_estimate(total: &mut Estimate, trial: &Trial) -> Result<(), String> {
    for Contender { run, lens } in trial.current.iter().chain(&trial.changed) {
        if matches!(lens.kind, LensKind::Model(_)) {
            let more =
                review::estimate(*run, lens).map_err(|why| format!("{}: {why}", lens.name))?;
            total.calls += more.calls;
            total.usd = total.usd.zip(more.usd).map(|(so_far, more)| so_far + more);
        }
    }
    Ok(())
}
