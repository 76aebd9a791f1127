//! Works out which lenses have changed, and so what is to be run on each case.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::case::Case;
use super::truth::Truth;
use crate::flow::Service;
use crate::lens::budget::Budget;
use crate::lens::review::{Lens, LensKind};
use crate::lens::step::{Job, Shared, StepRun};
use crate::packet::{Severity, TaskKind};
use crate::work::Work;

/// A lens in its step, ready to look at one case.
pub struct Contender<'a> {
    pub run: StepRun<'a>,
    pub lens: Lens,
}

/// All that decides whether a lens flags some work. If this is the same, the lens has not changed.
#[derive(PartialEq)]
struct Fingerprint {
    version: String,
    bar: Severity,
}

impl Contender<'_> {
    fn fingerprint(&self) -> Fingerprint {
        Fingerprint {
            version: self.lens.version(self.run),
            bar: self.run.step().bar(),
        }
    }
}

/// One comparison on one case.
pub struct Trial<'a> {
    /// There are several where some lenses replace others.
    pub names: Vec<String>,
    /// The current lenses. It is empty if their answers are taken from the record.
    pub current: Vec<Contender<'a>>,
    pub changed: Vec<Contender<'a>>,
}

impl Trial<'_> {
    fn joined(mut self, other: Self) -> Self {
        self.names.extend(other.names);
        self.current.extend(other.current);
        self.changed.extend(other.changed);
        self
    }
}

pub struct Plan<'a> {
    shared: &'a Shared,
    changed: &'a Service,
    /// The service that is run in place of the recorded answers.
    against: Option<&'a Service>,
    newest_case: Option<&'a Case>,
    /// Each lens's version in the newest case that it looked at.
    current_versions: HashMap<&'a str, &'a str>,
    /// The names of the automatic steps that any case went through.
    known_steps: HashSet<&'a str>,
}

impl<'a> Plan<'a> {
    /// `cases` are newest first.
    pub fn new(
        shared: &'a Shared,
        changed: &'a Service,
        against: Option<&'a Service>,
        cases: &'a [Case],
    ) -> Self {
        let mut current_versions = HashMap::new();
        let mut known_steps = HashSet::new();
        for review in cases.iter().rev().flat_map(Case::reviews) {
            known_steps.insert(review.step.as_str());
            for (lens, version) in &review.versions {
                current_versions.insert(lens.as_str(), version.as_str());
            }
        }
        Self {
            shared,
            changed,
            against,
            newest_case: cases.first(),
            current_versions,
            known_steps,
        }
    }

    /// Whether the current lenses' answers are taken from the record, as opposed to being run.
    pub fn uses_records(&self) -> bool {
        self.against.is_none()
    }

    /// Gives one trial for each lens that has changed. Lenses that come as others go are tried
    /// together, as their replacements.
    pub fn trials<'r>(
        &'r self,
        case: &'r Case,
        work: &'r Work,
        budget: &'r dyn Budget,
    ) -> Vec<Trial<'r>> {
        let contenders_of = |service| self.contenders(service, case, work, budget);
        let mut current = self.against.map(contenders_of).unwrap_or_default();
        let mut changed = contenders_of(self.changed);
        let mut names: BTreeSet<_> = current.keys().chain(changed.keys()).cloned().collect();
        if self.uses_records() {
            names.extend(self.recorded_lenses(case).cloned());
        }

        let mut trials = Vec::new();
        let mut removed = Vec::new();
        let mut added = Vec::new();
        for name in names {
            let current = current.remove(&name);
            let changed = changed.remove(&name);
            let before = if self.uses_records() {
                self.recorded_fingerprint(&name, case)
            } else {
                current.as_ref().map(Contender::fingerprint)
            };
            let list = match (before, &changed) {
                (_, None) => &mut removed,
                (None, Some(_)) => &mut added,
                // A program can change with no change to its table.
                (Some(_), Some(after)) if matches!(after.lens.kind, LensKind::Program) => {
                    &mut trials
                }
                (Some(before), Some(after)) if before != after.fingerprint() => &mut trials,
                (Some(_), Some(_)) => continue,
            };
            list.push(Trial {
                names: vec![name],
                current: Vec::from_iter(current),
                changed: Vec::from_iter(changed),
            });
        }

        let is_replacement = !removed.is_empty() && !added.is_empty();
        let one_sided = removed.into_iter().chain(added);
        if is_replacement {
            trials.extend(one_sided.reduce(Trial::joined));
        } else {
            trials.extend(one_sided);
        }
        trials
    }

    /// What a trial's answers are scored against, or `None` if the case is no evidence about its lenses.
    pub fn truth<'w>(&self, trial: &Trial, case: &Case, work: &'w Work) -> Option<Truth<'w>> {
        if self.uses_records()
            && !trial
                .names
                .iter()
                .all(|lens| self.is_record_current(case, lens))
        {
            return None;
        }
        case.truth(&trial.names, work)
    }

    /// Whether what is on record for `lens` is its current version's own answer.
    fn is_record_current(&self, case: &Case, lens: &str) -> bool {
        let version = case.version(lens);
        let did_not_suit = version.is_none() && self.changed.steps.iter().any(|step| step.builtin);
        did_not_suit || version == self.current_versions.get(lens).copied()
    }

    /// The lenses that looked at `case` and are still in use. One that the newest case did not meet
    /// was removed by an earlier change than this one.
    fn recorded_lenses<'r>(&'r self, case: &'r Case) -> impl Iterator<Item = &'r String> {
        let names = case.reviews().flat_map(|review| review.versions.keys());
        names.filter(|lens| {
            self.newest_case
                .is_some_and(|newest| newest.version(lens).is_some())
        })
    }

    fn recorded_fingerprint(&self, lens: &str, case: &Case) -> Option<Fingerprint> {
        let version = self.current_versions.get(lens)?;
        Some(Fingerprint {
            version: version.to_string(),
            bar: case.packet.bar,
        })
    }

    /// By name, the lenses of the automatic reviews that the case went through, and of those that are new.
    fn contenders<'r>(
        &'r self,
        service: &'r Service,
        case: &'r Case,
        work: &'r Work,
        budget: &'r dyn Budget,
    ) -> BTreeMap<String, Contender<'r>> {
        let job = Job {
            service,
            files: &case.packet.files,
            previous: &[],
            reviews: &[],
            input: &case.packet.input,
            budget,
            progress: &|_| {},
        };
        let mut contenders = BTreeMap::new();
        for (index, step) in service.steps.iter().enumerate() {
            let is_automatic_review = step.kind() == TaskKind::Adversarial && step.role().is_none();
            let was_met = case.reviews().any(|review| review.step == step.name);
            let is_new = !self.known_steps.contains(step.name.as_str());
            if is_automatic_review && (was_met || is_new) {
                let run = StepRun {
                    shared: self.shared,
                    job,
                    index,
                    work,
                };
                for lens in Lens::of_step(run) {
                    contenders.insert(lens.name.clone(), Contender { run, lens });
                }
            }
        }
        contenders
    }
}
