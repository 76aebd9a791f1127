//! What the keys do to walk the findings, filter them, and rule on them.

use super::direction::Direction;
use super::list::Filter;
use super::state::{Answer, PacketScreen};
use crate::packet::{Finding, Place, Ruling, Severity};
use crate::reading::OWN_LENS;
use crate::tui::text::count;
use crate::work::Spot;

impl PacketScreen {
    pub fn current_finding(&self) -> Option<usize> {
        self.list.current()
    }

    /// The current finding, or why there is none.
    pub fn require_current(&self) -> Result<usize, String> {
        self.list.current().ok_or_else(|| self.why_no_finding())
    }

    fn why_no_finding(&self) -> String {
        if self.reading.findings().is_empty() {
            "There are no findings".into()
        } else {
            "No finding is left by this filter".into()
        }
    }

    fn next_unruled(&self) -> Option<usize> {
        self.list
            .onward()
            .find(|&finding| self.reading.ruling(finding).is_none())
    }

    fn next_worth_a_look(&self) -> Option<usize> {
        self.next_unruled().or_else(|| self.list.onward().next())
    }

    pub(super) fn open_first_finding(&mut self) {
        self.list.set_current(None);
        if let Some(finding) = self.next_worth_a_look() {
            self.go_to_finding(finding);
        }
    }

    /// The only finding is its own neighbour.
    pub(super) fn neighbouring_finding(&self, direction: Direction) -> Option<usize> {
        let current = self.list.current();
        let others = self
            .list
            .onward()
            .filter(|&finding| Some(finding) != current);
        direction.first_of(others).or(current)
    }

    pub fn step_finding(&mut self, direction: Direction) -> Answer {
        let finding = self
            .neighbouring_finding(direction)
            .ok_or_else(|| self.why_no_finding())?;
        self.go_to_finding(finding);
        Ok(None)
    }

    /// Goes to the next unruled finding, or says that there is none.
    pub(super) fn go_on(&mut self) -> Option<String> {
        if let Some(finding) = self.next_unruled() {
            self.go_to_finding(finding);
            return None;
        }
        Some(match self.reading.tally().unruled {
            0 => "All are ruled. Now give your verdict".into(),
            left => format!("These are all ruled, and {left} more are filtered out"),
        })
    }

    /// Rules on the current finding. To dismiss one's own is to remove it.
    pub fn rule(&mut self, ruling: Ruling) -> Answer {
        let finding = self.require_current()?;
        if self.reading.loaded().is_standing(finding) {
            return Err(
                "An earlier step passed this. If it must change, comment on it and send it back"
                    .into(),
            );
        }
        if !self.reading.is_own(finding) {
            self.change(|reading| reading.rule(&[finding], ruling));
        } else if ruling == Ruling::Dismissed {
            self.change(|reading| reading.remove_finding(finding));
            self.list.set_current(None);
            self.list.set_current(self.next_worth_a_look());
            return Ok(Some("Removed your finding".into()));
        }
        Ok(self.go_on())
    }

    /// The shown findings of the current one's lens, starting with it.
    pub(super) fn findings_of_current_lens(&self) -> Result<Vec<usize>, String> {
        let current = self.require_current()?;
        let lens_of = |finding| self.reading.findings().get(finding).lens;
        let others = self
            .list
            .onward()
            .filter(|&other| other != current && lens_of(other) == lens_of(current));
        Ok(std::iter::once(current).chain(others).collect())
    }

    /// Rules on the current finding, and on the unruled ones of its lens.
    pub fn rule_lens(&mut self, ruling: Ruling) -> Answer {
        let current = self.require_current()?;
        let mut findings = self.findings_of_current_lens()?;
        findings.retain(|&finding| finding == current || self.reading.ruling(finding).is_none());
        let ruled = self.change(|reading| reading.rule(&findings, ruling));

        let done = match ruling {
            Ruling::Confirmed => "Confirmed",
            Ruling::Dismissed => "Dismissed",
        };
        let said = format!(
            "{done} {} of {}",
            count(ruled, "finding"),
            self.reading.finding(current).lens
        );
        match self.go_on() {
            Some(next) => Ok(Some(format!("{said}. {next}"))),
            None => Ok(Some(said)),
        }
    }

    /// The lens that a new finding goes under, unless the person picks another.
    pub fn own_lens(&self) -> String {
        match self.list.filter().lens {
            Some(lens) => self.reading.findings().lenses()[lens].name.clone(),
            None => OWN_LENS.into(),
        }
    }

    /// Adds a finding of the person's own.
    pub fn comment(
        &mut self,
        spot: Option<Spot>,
        severity: Severity,
        lens: String,
        says: &str,
    ) -> Answer {
        let says = says.trim();
        if says.is_empty() {
            return Err("Say what is wrong, or press Esc".into());
        }
        let at = spot.map(|spot| self.reading.work().describe(spot));
        let finding = Finding {
            lens,
            severity,
            says: says.into(),
            at,
            ..Finding::default()
        };
        self.reading.set_half_comment("");
        self.change(|reading| reading.add_finding(finding));
        self.show_added_finding();
        Ok(None)
    }

    /// The new finding becomes the current one, unless that would interrupt the walk through the
    /// unruled.
    pub(super) fn show_added_finding(&mut self) {
        self.selection = None;
        let added = self.reading.findings().len() - 1;
        let is_walking = self
            .list
            .current()
            .is_some_and(|finding| self.reading.ruling(finding).is_none());
        if !is_walking && self.list.is_shown(added) {
            self.list.set_current(Some(added));
        }
    }

    pub fn move_finding(&mut self, finding: usize, place: Place) {
        self.change(|reading| reading.move_finding(finding, place));
        self.go_to_finding(finding);
    }

    fn set_filter(&mut self, filter: Filter) {
        self.list.set_filter(filter, self.reading.findings());
        if self.list.current().is_none() {
            self.open_first_finding();
        }
    }

    pub(super) fn filter_by_lens(&mut self, lens: Option<usize>) {
        self.set_filter(Filter {
            lens,
            ..self.list.filter()
        });
    }

    /// Shows one lens's findings, or with `None` all of them.
    pub fn show_lens(&mut self, lens: Option<usize>) -> Answer {
        let lenses = self.reading.findings().lenses().len();
        if lens.is_some_and(|lens| lens >= lenses) {
            return Err(format!("This packet has {}", count(lenses, "lens")));
        }
        self.filter_by_lens(lens);
        Ok(None)
    }

    /// Steps through the lenses, with all of them between the last and the first.
    pub fn step_lens(&mut self, direction: Direction) -> Answer {
        let lenses = self.reading.findings().lenses().len();
        let next = direction.cycle(self.list.filter().lens.unwrap_or(lenses), lenses + 1);
        self.show_lens((next < lenses).then_some(next))
    }

    /// Raises the least severity that is shown, and after the highest shows all again.
    pub fn next_floor(&mut self) {
        let filter = self.list.filter();
        let floor = match filter.floor {
            None | Some(Severity::Low) => Some(Severity::Medium),
            Some(Severity::Medium) => Some(Severity::High),
            Some(Severity::High) => None,
        };
        self.set_filter(Filter { floor, ..filter });
    }

    pub fn toggle_set_aside(&mut self) {
        let filter = self.list.filter();
        self.set_filter(Filter {
            with_set_aside: !filter.with_set_aside,
            ..filter
        });
    }

    /// Shows every lens and severity again. Returns whether any was hidden.
    pub fn clear_filters(&mut self) -> bool {
        let filter = self.list.filter();
        if filter.lens.is_none() && filter.floor.is_none() {
            return false;
        }
        self.set_filter(Filter {
            lens: None,
            floor: None,
            ..filter
        });
        true
    }

    /// Lists the findings in the order of the work, or else lens by lens.
    pub fn set_reading_order(&mut self, in_reading_order: bool) {
        let filter = self.list.filter();
        if filter.in_reading_order == in_reading_order {
            return;
        }
        self.list.set_filter(
            Filter {
                in_reading_order,
                ..filter
            },
            self.reading.findings(),
        );
        if self.is_fresh() {
            self.open_first_finding();
        }
    }
}
