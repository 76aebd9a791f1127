//! The built-in lenses' look at the person's own fixes, which no later step may check.

use std::collections::HashSet;

use super::{Draft, Loaded, Reading};
use crate::config::Settings;
use crate::packet::{File, Finding, Order, Ruling};
use crate::tui::event::Computation;
use crate::work::{self, Position};

pub struct Fault {
    pub finding: Finding,
    at: Option<Position>,
}

#[derive(Default)]
pub struct Recheck {
    pub due: bool,
    /// One runs at a time, so that a held key starts no more than the machine can do.
    running: bool,
    faults: Vec<Fault>,
}

/// What is wrong now and was not before, or is still wrong in a segment that was fixed. Runs off the UI thread.
pub fn recheck(loaded: &Loaded, draft: &Draft) -> Vec<Fault> {
    let look = |files: Vec<File>| -> Option<Vec<Fault>> {
        let bar = loaded.packet.bar;
        let mut intake = work::intake(
            Order {
                files,
                ..Order::default()
            },
            bar,
            1,
        )
        .ok()?;
        crate::lens::review_order_with(&mut intake, &[], &Settings::default(), &|_| {}).ok()?;
        let found = intake
            .order
            .reviews
            .pop()?
            .findings
            .into_iter()
            .filter(|finding| finding.reaches(bar));
        let place = |finding: &Finding| Some(intake.work.place(finding.at.as_ref()?)?.position());
        Some(
            found
                .map(|finding| Fault {
                    at: place(&finding),
                    finding,
                })
                .collect(),
        )
    };
    let mut faults = draft
        .changes_work()
        .then(|| look(draft.files(loaded).ok()?))
        .flatten()
        .unwrap_or_default();
    if !faults.is_empty() {
        let identity = |Fault { finding, .. }: &Fault| {
            (
                finding.says.clone(),
                finding.at.as_ref().and_then(|at| at.key.clone()),
            )
        };
        let before: HashSet<_> = look(loaded.packet.files.clone())
            .iter()
            .flatten()
            .map(identity)
            .collect();
        faults.retain(|fault| {
            !before.contains(&identity(fault)) || fault.at.is_some_and(|at| draft.fix(at).is_some())
        });
    }
    faults
}

impl Reading {
    pub fn recheck_if_due(&mut self) -> Option<Computation> {
        (!self.recheck.running && self.closed.is_none() && std::mem::take(&mut self.recheck.due))
            .then(|| {
                self.recheck.running = true;
                Computation::Recheck {
                    loaded: self.loaded.clone(),
                    draft: self.draft.clone(),
                }
            })
    }

    pub fn rechecked(&mut self, faults: Vec<Fault>) {
        (self.recheck.running, self.recheck.faults) = (false, faults);
    }

    /// The first of them, and how many more there are. One is left out if the person has yet to rule on its segment,
    /// or has dismissed the same finding.
    pub fn faults_after_fixes(&self) -> Option<String> {
        let is_news = |fault: &&Fault| {
            fault
                .at
                .into_iter()
                .flat_map(|at| self.findings.at(at))
                .all(|entry| match self.ruling(entry) {
                    Some(Ruling::Dismissed) => self.finding(entry).says != fault.finding.says,
                    ruling => ruling.is_some(),
                })
        };
        let mut news = self.recheck.faults.iter().filter(is_news);
        let Fault { finding, at } = news.next()?;
        let known = at.filter(|at| at.segment < self.work().documents[at.document].len());
        let place = known
            .map(|at| format!("{} ", self.place_name(at)))
            .unwrap_or_default();
        let more = Some(news.count())
            .filter(|&more| more > 0)
            .map(|more| format!(", and {more} more"));
        Some(format!(
            "{place}{} ({}){}",
            finding.says,
            finding.lens,
            more.unwrap_or_default()
        ))
    }
}
