//! Ruling on findings, moving them, and adding the person's own.

use super::change::Change;
use super::state::Reading;
use crate::packet::{Finding, Place, Ruling};

/// How the packet's findings stand. One that is set aside counts only once it is ruled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub confirmed: usize,
    pub dismissed: usize,
    pub unruled: usize,
}

impl Tally {
    pub fn ruled(self) -> usize {
        self.confirmed + self.dismissed
    }

    pub fn total(self) -> usize {
        self.ruled() + self.unruled
    }
}

impl Reading {
    /// A person's own finding needs no ruling, nor does one that an earlier step passed.
    pub fn takes_ruling(&self, finding: usize) -> bool {
        !self.is_own(finding) && !self.loaded().is_standing(finding)
    }

    /// A finding that takes no ruling counts as confirmed.
    pub fn ruling(&self, index: usize) -> Option<Ruling> {
        if !self.takes_ruling(index) {
            return Some(Ruling::Confirmed);
        }
        let finding = self.finding(index);
        let earlier = finding.dismissed_earlier.then_some(Ruling::Dismissed);
        self.draft().rulings.get(&finding.id).copied().or(earlier)
    }

    pub fn tally(&self) -> Tally {
        let rulings = &self.draft().rulings;
        let count_untouched = |findings: &[usize]| {
            let is_untouched = |index: usize| !rulings.contains_key(&self.finding(index).id);
            findings
                .iter()
                .filter(|&&index| is_untouched(index))
                .count()
        };
        let ruled = rulings.len() + count_untouched(self.findings().dismissed_earlier());
        let confirmed = rulings
            .values()
            .filter(|&&ruling| ruling == Ruling::Confirmed)
            .count();
        let loaded = self.loaded();
        let needs_none = loaded.standing.len() + count_untouched(self.findings().set_aside());
        Tally {
            confirmed,
            dismissed: ruled - confirmed,
            unruled: loaded.given.len().saturating_sub(needs_none + ruled),
        }
    }

    /// There is none for a finding that takes no ruling.
    pub(super) fn ruling_change(&self, finding: usize, ruling: Ruling) -> Option<Change> {
        self.takes_ruling(finding)
            .then(|| Change::Rule(self.finding(finding).id.clone(), Some(ruling)))
    }

    /// Rules on those of `findings` that take a ruling, as one step. Returns how many that was.
    pub fn rule(&mut self, findings: &[usize], ruling: Ruling) -> usize {
        let changes: Vec<_> = findings
            .iter()
            .filter_map(|&finding| self.ruling_change(finding, ruling))
            .collect();
        let ruled = changes.len();
        self.make_step(changes);
        ruled
    }

    pub(super) fn addition(&self, finding: Finding) -> Change {
        Change::InsertOwn(self.draft().own.len(), Box::new(finding))
    }

    /// Adds a finding of the person's own. It gets the last index.
    pub fn add_finding(&mut self, finding: Finding) {
        self.make_step(vec![self.addition(finding)]);
    }

    /// Only a person's own finding can be removed.
    pub fn remove_finding(&mut self, finding: usize) {
        if let Some(own) = self.own_index(finding) {
            self.make_step(vec![Change::RemoveOwn(own)]);
        }
    }

    pub fn move_finding(&mut self, index: usize, place: Place) {
        let finding = self.finding(index);
        let changes = match self.own_index(index) {
            Some(own) => {
                let moved = Finding {
                    at: Some(place),
                    ..finding.clone()
                };
                vec![
                    Change::RemoveOwn(own),
                    Change::InsertOwn(own, Box::new(moved)),
                ]
            }
            None => vec![Change::Move(finding.id.clone(), Some(place))],
        };
        self.make_step(changes);
    }

    /// Whether the person, in a blind first look, and a lens both marked this finding's segment.
    pub fn is_marked_by_both(&self, finding: usize) -> bool {
        if self.packet().first_look.is_none() {
            return false;
        }
        let Some(anchor) = self.findings().get(finding).anchor else {
            return false;
        };
        self.findings()
            .at(anchor)
            .any(|other| self.is_own(other) != self.is_own(finding))
    }
}
