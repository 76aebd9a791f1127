//! Running a service's changed lenses over work that people have decided, beside what the current ones said of it.

mod case;
mod comparison;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub use case::Case;
use case::{Said, Truth};
pub use comparison::{Change, Comparison, Judgement};
use futures_util::{StreamExt, stream};

use super::definition::{Lens, LensKind};
use super::{Allowance, Budget, Job, Lenses, Run, blocking, menu, review};
use crate::flow::Service;
use crate::packet::TaskKind;
use crate::work::Work;

const CASES_AT_ONCE: usize = 4;

/// What is compared on one case.
struct Trial<'a> {
    names: Vec<String>,
    /// The lenses to run for the current side, unless their answers are on record, and for the changed side.
    sides: [Vec<(Run<'a>, Lens)>; 2],
    /// None if the case is no evidence about these lenses.
    truth: Option<Truth<'a>>,
}

impl Trial<'_> {
    fn with(mut self, other: Self) -> Self {
        self.names.extend(other.names);
        self.sides
            .iter_mut()
            .zip(other.sides)
            .for_each(|(side, more)| side.extend(more));
        self
    }
}

pub struct Eval<'a> {
    lenses: &'a Lenses,
    changed: &'a Service,
    /// Run in place of the recorded answers.
    against: Option<&'a Service>,
    cases: &'a [Case],
    /// Each lens's version in the newest case that it looked at.
    current: HashMap<&'a str, &'a str>,
    /// The automatic steps that any case went through.
    steps: HashSet<&'a String>,
}

#[derive(Debug, Default)]
pub struct Estimate {
    /// If nothing is found. Each finding takes another call or two.
    pub calls: usize,
    /// None if a model has no prices.
    pub usd: Option<f64>,
}

impl<'a> Eval<'a> {
    /// `cases` are newest first.
    pub fn new(
        lenses: &'a Lenses,
        changed: &'a Service,
        against: Option<&'a Service>,
        cases: &'a [Case],
    ) -> Self {
        let versions = cases
            .iter()
            .rev()
            .flat_map(Case::reviews)
            .flat_map(|review| &review.versions);
        let current = versions
            .map(|(lens, version)| (lens.as_str(), version.as_str()))
            .collect();
        let steps = cases
            .iter()
            .flat_map(Case::reviews)
            .map(|review| &review.step)
            .collect();
        Self {
            lenses,
            changed,
            against,
            cases,
            current,
            steps,
        }
    }

    /// What the model calls would cost. The error says why a model cannot be called.
    pub fn estimate(&self) -> Result<Estimate, String> {
        let mut estimate = Estimate {
            calls: 0,
            usd: Some(0.0),
        };
        for case in self.cases {
            let work = Work::read(&case.packet.files);
            for trial in self
                .trials(case, &work, &Allowance::default())
                .iter()
                .filter(|trial| trial.truth.is_some())
            {
                for (run, lens) in trial
                    .sides
                    .iter()
                    .flatten()
                    .filter(|(_, lens)| matches!(lens.kind, LensKind::Model(_)))
                {
                    let (calls, usd) = menu::estimate(*run, lens)
                        .map_err(|why| format!("{}: {why}", lens.name))?;
                    estimate = Estimate {
                        calls: estimate.calls + calls,
                        usd: estimate.usd.zip(usd).map(|(a, b)| a + b),
                    };
                }
            }
        }
        Ok(estimate)
    }

    /// One comparison for each lens that has changed, by name.
    pub async fn compare(
        &self,
        budget: &dyn Budget,
        progress: &(dyn Fn(&str) + Sync),
    ) -> Vec<Comparison> {
        let mut comparisons = BTreeMap::<String, Comparison>::new();
        let mut tried = stream::iter(self.cases)
            .map(|case| self.try_on(case, budget))
            .buffered(CASES_AT_ONCE)
            .enumerate();
        while let Some((done, results)) = tried.next().await {
            for one in results {
                comparisons.entry(one.lens.clone()).or_default().absorb(one);
            }
            progress(&format!("{} of {} cases", done + 1, self.cases.len()));
        }
        comparisons.into_values().collect()
    }

    async fn try_on(&self, case: &Case, budget: &dyn Budget) -> Vec<Comparison> {
        let work = blocking(|| Work::read(&case.packet.files));
        let mut results = Vec::new();
        for trial in self.trials(case, &work, budget) {
            let mut result = Comparison {
                lens: trial.names.join(", "),
                ..Comparison::default()
            };
            if let Some(truth) = &trial.truth {
                let mut said = [Said::default(), Said::default()];
                for name in trial.names.iter().filter(|_| self.against.is_none()) {
                    said[0].add(case.recorded(name));
                }
                for (said, side) in said.iter_mut().zip(trial.sides) {
                    for (run, lens) in side {
                        let (name, looked) = (lens.name.clone(), review::look(run, &lens).await);
                        result.cost_usd += looked.cost;
                        said.add(Said::of(
                            &review::assemble(run, &[lens], vec![looked]),
                            &name,
                            run.step().bar(),
                        ));
                    }
                }
                result.count(case, truth, &said[0], &said[1]);
            }
            results.push(result);
        }
        results
    }

    /// Whether what is on record for the lens is its current version's own answer.
    fn is_fair(&self, case: &Case, lens: &str) -> bool {
        let did_not_suit =
            case.version(lens).is_none() && self.changed.steps.iter().any(|step| step.builtin);
        self.against.is_some()
            || did_not_suit
            || case.version(lens) == self.current.get(lens).copied()
    }

    /// One for each lens that has changed. Lenses that come as others go are tried together, as their replacements.
    fn trials<'r>(
        &'r self,
        case: &'r Case,
        work: &'r Work,
        budget: &'r dyn Budget,
    ) -> Vec<Trial<'r>> {
        let of = |service| self.lenses_of(service, case, work, budget);
        let (mut old, mut new) = (self.against.map(of).unwrap_or_default(), of(self.changed));
        let mut names: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        if self.against.is_none() {
            // A lens that the newest work no longer met was removed by an earlier change, not by this one.
            let in_use = |lens: &&String| self.cases[0].version(lens).is_some();
            names.extend(
                case.reviews()
                    .flat_map(|review| review.versions.keys())
                    .filter(in_use)
                    .cloned(),
            );
        }
        let (mut trials, mut gone, mut come) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let (old, new) = (old.remove(&name), new.remove(&name));
            let mark = |(run, lens): &(Run, Lens)| (lens.version(*run), run.step().bar());
            let recorded = self
                .current
                .get(name.as_str())
                .map(|version| (version.to_string(), case.packet.bar));
            let (before, after) = (
                if self.against.is_some() {
                    old.as_ref().map(mark)
                } else {
                    recorded
                },
                new.as_ref().map(mark),
            );
            // A program can change with no change to its table.
            let is_program = new
                .as_ref()
                .is_some_and(|(_, lens)| matches!(lens.kind, LensKind::Program));
            let trial = Trial {
                names: vec![name],
                sides: [old, new].map(Vec::from_iter),
                truth: None,
            };
            match (before, after) {
                (_, None) => gone.push(trial),
                (None, _) => come.push(trial),
                (before, after) => trials.extend((is_program || before != after).then_some(trial)),
            }
        }
        if gone.is_empty() || come.is_empty() {
            trials.extend(gone.into_iter().chain(come));
        } else {
            trials.extend(gone.into_iter().chain(come).reduce(Trial::with));
        }
        for trial in &mut trials {
            trial.truth = case
                .truth(&trial.names, work)
                .filter(|_| trial.names.iter().all(|name| self.is_fair(case, name)));
        }
        trials
    }

    /// The lenses of the automatic reviews that the case went through, and of those that are new.
    fn lenses_of<'r>(
        &'r self,
        service: &'r Service,
        case: &'r Case,
        work: &'r Work,
        budget: &'r dyn Budget,
    ) -> BTreeMap<String, (Run<'r>, Lens)> {
        let packet = &case.packet;
        let job = Job {
            service,
            files: &packet.files,
            previous: &[],
            reviews: &[],
            input: &packet.input,
            budget,
            progress: &|_| {},
        };
        let met: HashSet<_> = case.reviews().map(|review| &review.step).collect();
        let steps = service.steps.iter().enumerate().filter(|(_, step)| {
            step.kind() == TaskKind::Adversarial
                && step.role().is_none()
                && (met.contains(&step.name) || !self.steps.contains(&step.name))
        });
        let runs = steps.map(|(step, _)| Run {
            shared: &self.lenses.0,
            job,
            step,
            work,
        });
        runs.flat_map(|run| {
            Lens::all(run)
                .into_iter()
                .map(move |lens| (lens.name.clone(), (run, lens)))
        })
        .collect()
    }
}
