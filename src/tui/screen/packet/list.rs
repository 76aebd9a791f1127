//! The list of findings: which are shown, in what order, and which is the current one.

use std::ops::Range;

use crate::packet::Severity;
use crate::reading::{Findings, PlacedFinding};
use crate::work::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Lens(usize),
    Finding(usize),
    /// Stands for the findings that are set aside.
    SetAside,
}

/// What the person has chosen to see.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Filter {
    /// Only this lens's findings are shown.
    pub lens: Option<usize>,
    /// Only findings of this severity or worse are shown.
    pub floor: Option<Severity>,
    pub with_set_aside: bool,
    /// Otherwise they are grouped by lens.
    pub in_reading_order: bool,
}

impl Filter {
    fn admits(&self, finding: &PlacedFinding) -> bool {
        self.lens.is_none_or(|lens| lens == finding.lens)
            && self.floor.is_none_or(|floor| finding.severity >= floor)
            && (self.with_set_aside || !finding.is_set_aside)
    }
}

#[derive(Default)]
pub struct FindingList {
    filter: Filter,
    rows: Vec<Row>,
    /// For each finding, its row if the filter admits it.
    row_of: Vec<Option<usize>>,
    /// It always has a row.
    current: Option<usize>,
    /// The first row on screen.
    top: usize,
}

impl FindingList {
    pub fn new(findings: &Findings) -> Self {
        let mut list = Self::default();
        list.rebuild(findings);
        list
    }

    /// Lists the rows again. It must follow any change to `findings`.
    pub fn rebuild(&mut self, findings: &Findings) {
        let lenses = findings.lenses().len();
        self.filter.lens = self.filter.lens.filter(|&lens| lens < lenses);

        let in_order = findings.in_reading_order().iter().copied();
        let shown = in_order.filter(|&finding| self.filter.admits(findings.get(finding)));
        self.rows = if self.filter.in_reading_order {
            shown.map(Row::Finding).collect()
        } else {
            let mut groups: Vec<_> = (0..lenses).map(|lens| vec![Row::Lens(lens)]).collect();
            for finding in shown {
                groups[findings.get(finding).lens].push(Row::Finding(finding));
            }
            groups.concat()
        };
        if !findings.set_aside().is_empty() {
            self.rows.push(Row::SetAside);
        }

        self.row_of = vec![None; findings.len()];
        for (index, row) in self.rows.iter().enumerate() {
            if let Row::Finding(finding) = *row {
                self.row_of[finding] = Some(index);
            }
        }
        self.set_current(self.current);
        self.top = self.top.min(self.rows.len().saturating_sub(1));
    }

    pub fn filter(&self) -> Filter {
        self.filter
    }

    pub fn set_filter(&mut self, filter: Filter, findings: &Findings) {
        self.filter = filter;
        self.rebuild(findings);
    }

    /// Lifts the filters, if they hide `finding`.
    pub fn uncover(&mut self, finding: usize, findings: &Findings) {
        if !self.is_shown(finding) {
            let with_set_aside = self.filter.with_set_aside || findings.get(finding).is_set_aside;
            self.set_filter(
                Filter {
                    lens: None,
                    floor: None,
                    with_set_aside,
                    ..self.filter
                },
                findings,
            );
        }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn row_of(&self, finding: usize) -> Option<usize> {
        *self.row_of.get(finding)?
    }

    pub fn is_shown(&self, finding: usize) -> bool {
        self.row_of(finding).is_some()
    }

    pub fn current(&self) -> Option<usize> {
        self.current
    }

    /// A finding that is not shown cannot be the current one.
    pub fn set_current(&mut self, finding: Option<usize>) {
        self.current = finding.filter(|&finding| self.is_shown(finding));
    }

    pub fn top(&self) -> usize {
        self.top
    }

    pub fn set_top(&mut self, row: usize) {
        self.top = row;
    }

    /// The shown findings after the current one, and round again to it.
    pub fn onward(&self) -> impl DoubleEndedIterator<Item = usize> {
        let current_row = self.current.and_then(|finding| self.row_of(finding));
        let (before, after) = self.rows.split_at(current_row.map_or(0, |row| row + 1));
        after.iter().chain(before).filter_map(|row| match *row {
            Row::Finding(finding) => Some(finding),
            Row::Lens(_) | Row::SetAside => None,
        })
    }

    /// The shown findings on a segment.
    pub fn shown_at(&self, findings: &Findings, at: Position) -> impl Iterator<Item = usize> {
        findings.at(at).filter(|&finding| self.is_shown(finding))
    }

    /// The shown findings whose first row is among these segments.
    pub fn starting_in(
        &self,
        findings: &Findings,
        document: usize,
        segments: Range<usize>,
    ) -> impl Iterator<Item = usize> {
        let marks = findings.marks(document, &segments).iter();
        marks
            .filter(|mark| {
                self.is_shown(mark.finding) && findings.get(mark.finding).anchor == Some(mark.at)
            })
            .map(|mark| mark.finding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Finding;
    use crate::reading::Reading;
    use crate::reading::samples::{finding, packet, reading};

    /// The second finding is of another lens, and the only one of high severity.
    fn three_findings() -> Reading {
        let other = Finding {
            lens: "tone".into(),
            severity: Severity::High,
            ..finding("f2", "a.txt", "two")
        };
        let findings = vec![
            finding("f1", "a.txt", "one"),
            other,
            finding("f3", "a.txt", "three"),
        ];
        reading(packet(&[("a.txt", "one two three\n")], findings))
    }

    #[test]
    fn the_walk_goes_lens_by_lens_or_in_reading_order_and_ends_at_the_current_finding() {
        let reading = three_findings();
        let mut list = FindingList::new(reading.findings());
        list.set_current(Some(0));
        assert_eq!(list.onward().collect::<Vec<_>>(), [2, 1, 0]);
        list.set_filter(
            Filter {
                in_reading_order: true,
                ..Filter::default()
            },
            reading.findings(),
        );
        assert_eq!(list.onward().collect::<Vec<_>>(), [1, 2, 0]);
    }

    #[test]
    fn a_hidden_finding_is_never_the_current_one() {
        let reading = three_findings();
        let mut list = FindingList::new(reading.findings());
        list.set_current(Some(0));
        list.set_filter(
            Filter {
                floor: Some(Severity::High),
                ..Filter::default()
            },
            reading.findings(),
        );
        assert_eq!(list.current(), None);
        assert_eq!(list.onward().collect::<Vec<_>>(), [1]);
    }
}
