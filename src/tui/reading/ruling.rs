//! Walking the findings, and ruling on them.

use super::findings::OWN_LENS;
use super::{Answer, Change, Reading, Reveal};
use crate::packet::{Finding, Place, Ruling, Severity};
use crate::tui::text::count;

/// How the lenses' findings stand.
#[derive(Default)]
pub struct Tally {
    pub confirmed: usize,
    pub dismissed: usize,
    pub unruled: usize,
}

impl Reading {
    pub fn open_first_finding(&mut self) {
        self.findings.current = None;
        if let Some(entry) = self
            .next_unruled()
            .or_else(|| self.findings.onward().next())
        {
            self.go_to_finding(entry);
        }
    }

    pub fn go_to_finding(&mut self, entry: usize) {
        if !self.findings.is_shown(entry) {
            (self.findings.lens, self.findings.floor) = (None, None);
            self.findings.with_aside |= self.findings.entries[entry].aside;
            self.findings.list();
        }
        let found = &self.findings.entries[entry];
        if let (Some(spot), Some(anchor)) = (found.spot, found.anchor) {
            let start = self.draft.fix(spot.position()).map_or(spot.start, |fix| {
                fix.follow(&(spot.start..spot.start)).start
            });
            self.go_to(anchor, Reveal::at(start, anchor != spot.position()));
        }
        self.findings.current = Some(entry);
    }

    /// Makes a finding under the cursor the current one.
    pub fn follow_cursor(&mut self) {
        let Some(at) = self.position() else { return };
        let here: Vec<_> = self.findings.at(at).collect();
        if !self
            .findings
            .current
            .is_some_and(|current| here.contains(&current))
        {
            let best = here
                .into_iter()
                .min_by_key(|&entry| (self.ruling(entry).is_some(), self.findings.row_of[entry]));
            self.findings.current = best.or(self.findings.current);
        }
    }

    pub fn step_finding(&mut self, forward: bool) -> Answer {
        let current = self.findings.current;
        let mut others = self
            .findings
            .onward()
            .filter(|&entry| Some(entry) != current);
        let entry = if forward {
            others.next()
        } else {
            others.next_back()
        }
        .or(current);
        drop(others);
        self.go_to_finding(entry.ok_or_else(|| self.why_none())?);
        Ok(None)
    }

    fn why_none(&self) -> String {
        if self.findings.entries.is_empty() {
            "There are no findings"
        } else {
            "No finding is left by this filter"
        }
        .into()
    }

    pub fn current(&self) -> Result<usize, String> {
        self.findings.current.ok_or_else(|| self.why_none())
    }

    fn next_unruled(&self) -> Option<usize> {
        self.findings
            .onward()
            .find(|&entry| self.ruling(entry).is_none())
    }

    /// Goes to the next unruled finding, or says that there is none.
    pub fn go_on(&mut self) -> Option<String> {
        if let Some(entry) = self.next_unruled() {
            self.go_to_finding(entry);
            return None;
        }
        Some(match self.tally().unruled {
            0 => "All are ruled. Now give your verdict".into(),
            left => format!("These are all ruled, and {left} more are filtered out"),
        })
    }

    /// A person's own finding needs none, nor does one that an earlier step passed.
    pub fn takes_ruling(&self, entry: usize) -> bool {
        !self.is_own(entry) && !self.loaded.standing.contains(&entry)
    }

    pub fn ruling_on(&self, entry: usize, ruling: Ruling) -> Option<Change> {
        self.takes_ruling(entry)
            .then(|| Change::Rule(self.finding(entry).id.clone(), Some(ruling)))
    }

    pub fn rule(&mut self, ruling: Ruling) -> Answer {
        let entry = self.current()?;
        match self.ruling_on(entry, ruling) {
            Some(change) => self.change(vec![change]),
            None if !self.is_own(entry) => {
                return Err("An earlier step passed this. If it must change, comment on it and send it back".into());
            }
            None if ruling == Ruling::Dismissed => {
                self.findings.current = None;
                self.change(vec![Change::Own(entry - self.loaded.given.len(), None)]);
                self.findings.current = self
                    .next_unruled()
                    .or_else(|| self.findings.onward().next());
                return Ok(Some("Removed your finding".into()));
            }
            None => {}
        }
        Ok(self.go_on())
    }

    /// The shown findings of the current one's lens, starting with it.
    pub fn lens_entries(&self) -> Result<Vec<usize>, String> {
        let (current, entries) = (self.current()?, &self.findings.entries);
        let others = self.findings.onward().filter(|&entry| entry != current);
        Ok([current]
            .into_iter()
            .chain(others.filter(|&entry| entries[entry].lens == entries[current].lens))
            .collect())
    }

    pub fn rule_lens(&mut self, ruling: Ruling) -> Answer {
        let (current, lens) = (self.current()?, self.finding(self.current()?).lens.clone());
        let open = self
            .lens_entries()?
            .into_iter()
            .filter(|&entry| entry == current || self.ruling(entry).is_none());
        let changes: Vec<_> = open
            .filter_map(|entry| self.ruling_on(entry, ruling))
            .collect();
        let done = if ruling == Ruling::Confirmed {
            "Confirmed"
        } else {
            "Dismissed"
        };
        let said = format!("{done} {} of {lens}", count(changes.len(), "finding"));
        self.change(changes);
        Ok(Some(
            self.go_on()
                .map_or(said.clone(), |next| format!("{said}. {next}")),
        ))
    }

    /// How many are ruled, and of how many. Those aside count only once they are ruled.
    pub fn progress(&self) -> (usize, usize) {
        let untouched = self
            .findings
            .settled
            .iter()
            .filter(|&&entry| !self.draft.rulings.contains_key(&self.finding(entry).id));
        let (aside, carried): (Vec<&usize>, _) =
            untouched.partition(|&&entry| self.findings.entries[entry].aside);
        (
            self.draft.rulings.len() + carried.len(),
            self.loaded.given.len() - self.loaded.standing.len() - aside.len(),
        )
    }

    pub fn tally(&self) -> Tally {
        let (ruled, all) = self.progress();
        let confirmed = self
            .draft
            .rulings
            .values()
            .filter(|&&ruling| ruling == Ruling::Confirmed)
            .count();
        Tally {
            confirmed,
            dismissed: ruled - confirmed,
            unruled: all.saturating_sub(ruled),
        }
    }

    pub fn show_lens(&mut self, lens: Option<usize>) -> Answer {
        if lens.is_some_and(|lens| lens >= self.findings.lenses.len()) {
            return Err(format!(
                "This packet has {}",
                count(self.findings.lenses.len(), "lens")
            ));
        }
        self.findings.lens = lens;
        self.refilter();
        Ok(None)
    }

    /// Steps through the lenses, with all of them between the last and the first.
    pub fn step_lens(&mut self, forward: bool) -> Answer {
        let all = self.findings.lenses.len();
        let next = (self.findings.lens.unwrap_or(all) + if forward { 1 } else { all }) % (all + 1);
        self.show_lens((next < all).then_some(next))
    }

    pub fn next_floor(&mut self) {
        self.findings.floor = match self.findings.floor {
            None => Some(Severity::Medium),
            Some(Severity::Medium) => Some(Severity::High),
            Some(_) => None,
        };
        self.refilter();
    }

    pub fn order(&mut self, in_reading_order: bool) {
        if std::mem::replace(&mut self.findings.in_reading_order, in_reading_order)
            != in_reading_order
        {
            self.findings.list();
            if self.stamp.is_empty() && self.viewport.height == 0 {
                self.open_first_finding();
            }
        }
    }

    pub fn refilter(&mut self) {
        self.findings.list();
        if self.findings.current.is_none() {
            self.open_first_finding();
        }
    }

    /// The lens that a new finding goes under, unless the person picks another.
    pub fn own_lens(&self) -> String {
        self.findings
            .lens
            .map_or(OWN_LENS, |lens| &self.findings.lenses[lens].name)
            .into()
    }

    pub fn add_finding(&mut self, finding: Finding, mut also: Vec<Change>) {
        also.push(Change::Own(self.draft.own.len(), Some(Box::new(finding))));
        self.selection = None;
        let before = self.findings.current;
        self.change(also);
        // The walk through the lenses' findings goes on from where it was.
        let added = self.findings.entries.len() - 1;
        if before.is_none_or(|entry| self.ruling(entry).is_some()) && self.findings.is_shown(added)
        {
            self.findings.current = Some(added);
        }
    }

    pub fn move_finding(&mut self, entry: usize, place: Place) {
        let changes = match entry.checked_sub(self.loaded.given.len()) {
            Some(own) => {
                let moved = Finding {
                    at: Some(place),
                    ..self.finding(entry).clone()
                };
                vec![
                    Change::Own(own, None),
                    Change::Own(own, Some(Box::new(moved))),
                ]
            }
            None => vec![Change::Move(self.finding(entry).id.clone(), Some(place))],
        };
        self.change(changes);
        self.go_to_finding(entry);
    }

    /// After a first look: whether the person and a lens marked the same segment.
    pub fn is_shared(&self, entry: usize) -> bool {
        let anchor = self.findings.entries[entry]
            .anchor
            .filter(|_| self.packet().first_look.is_some());
        anchor.is_some_and(|at| {
            self.findings
                .at(at)
                .any(|other| self.is_own(other) != self.is_own(entry))
        })
    }
}
