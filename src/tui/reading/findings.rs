//! The findings as they are listed, filtered, and found by place.

use std::collections::HashMap;
use std::ops::Range;

use super::loaded::Lens;
use super::{Draft, Loaded};
use crate::packet::{Finding, Severity};
use crate::work::{Position, Spot};

/// A quote over more segments than this is not indexed under each of them.
const LONG_QUOTE: usize = 32;
/// The lens of a person's finding, when they choose none.
pub const OWN_LENS: &str = "reviewer";

pub struct Entry {
    pub lens: usize,
    pub severity: Severity,
    pub spot: Option<Spot>,
    /// The segment on whose row it is shown.
    pub anchor: Option<Position>,
    /// It flags nothing, and is folded away until asked for.
    pub aside: bool,
}

/// A row of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Lens(usize),
    Finding(usize),
    /// Stands for those that are folded away.
    Aside,
}

#[derive(Default)]
pub struct Findings {
    pub entries: Vec<Entry>,
    pub lenses: Vec<Lens>,
    /// How many entries each lens has, those aside left out.
    pub counts: Vec<usize>,
    pub aside: usize,
    /// The lenses' entries that start out ruled, or need no ruling.
    pub settled: Vec<usize>,
    /// Every entry, in reading order.
    by_place: Vec<usize>,
    /// Sorted. A source's finding is also under the work segment beside it.
    by_segment: Vec<(Position, usize)>,
    long: Vec<usize>,

    pub lens: Option<usize>,
    pub floor: Option<Severity>,
    pub in_reading_order: bool,
    pub with_aside: bool,
    pub rows: Vec<Row>,
    /// For each entry, its row if the filters let it through.
    pub row_of: Vec<Option<usize>>,
    pub current: Option<usize>,
    /// The first row on screen.
    pub top: usize,
}

pub fn finding<'a>(loaded: &'a Loaded, draft: &'a Draft, entry: usize) -> &'a Finding {
    loaded
        .given
        .get(entry)
        .unwrap_or_else(|| &draft.own[entry - loaded.given.len()])
}

impl Findings {
    pub fn new(loaded: &Loaded, draft: &Draft) -> Self {
        let mut findings = Self::default();
        findings.rebuild(loaded, draft);
        findings
    }

    pub fn rebuild(&mut self, loaded: &Loaded, draft: &Draft) {
        self.lenses.clone_from(&loaded.lenses);
        let mut lenses: HashMap<&str, usize> = loaded
            .lenses
            .iter()
            .map(|lens| lens.name.as_str())
            .zip(0..)
            .collect();
        (self.entries, self.by_segment, self.long, self.settled) = Default::default();
        for (index, finding) in loaded.given.iter().chain(&draft.own).enumerate() {
            let lens = *lenses.entry(&finding.lens).or_insert_with(|| {
                self.lenses.push(Lens {
                    name: finding.lens.clone(),
                    signal: Some(false),
                    error: None,
                });
                self.lenses.len() - 1
            });
            if lens >= loaded.lenses.len() && finding.reaches(loaded.packet.bar) {
                self.lenses[lens].signal = Some(true);
            }
            let spot = match (draft.moved.get(&finding.id), loaded.spots.get(index)) {
                (None, Some(&spot)) => spot,
                (moved, _) => moved
                    .or(finding.at.as_ref())
                    .and_then(|at| loaded.work.place(at)),
            };
            let anchor = spot.map(|spot| loaded.shown_at(spot.position()));
            let aside = finding.outside_change || finding.suppressed;
            if aside || finding.dismissed_earlier {
                self.settled.push(index);
            }
            self.entries.push(Entry {
                lens,
                severity: finding.severity,
                spot,
                anchor,
                aside,
            });
            self.index(index);
        }
        self.by_segment.sort_unstable();
        self.by_place = (0..self.entries.len()).collect();
        let place = |entry: &Entry| {
            (
                entry.anchor.is_none(),
                entry.anchor,
                entry.spot.map(|spot| spot.start),
            )
        };
        self.by_place
            .sort_by_key(|&entry| place(&self.entries[entry]));
        self.counts = vec![0; self.lenses.len()];
        self.entries
            .iter()
            .filter(|entry| !entry.aside)
            .for_each(|entry| self.counts[entry.lens] += 1);
        self.aside = self.entries.len() - self.counts.iter().sum::<usize>();
        self.lens = self.lens.filter(|&lens| lens < self.lenses.len());
        self.list();
    }

    fn index(&mut self, entry: usize) {
        let (Some(spot), Some(anchor)) = (self.entries[entry].spot, self.entries[entry].anchor)
        else {
            return;
        };
        if spot.last - spot.first > LONG_QUOTE {
            self.long.push(entry);
        }
        let last = if spot.last - spot.first > LONG_QUOTE {
            spot.first
        } else {
            spot.last
        };
        let segments = (spot.first..=last)
            .filter(|&segment| segment == spot.first || segment < spot.last || spot.end > 0);
        self.by_segment.extend(segments.map(|segment| {
            (
                Position {
                    segment,
                    ..spot.position()
                },
                entry,
            )
        }));
        if anchor != spot.position() {
            self.by_segment.push((anchor, entry));
        }
    }

    /// Lists the rows again, after a filter has changed.
    pub fn list(&mut self) {
        let wanted = |entry: &Entry| {
            self.lens.is_none_or(|lens| lens == entry.lens)
                && Some(entry.severity) >= self.floor
                && (self.with_aside || !entry.aside)
        };
        let shown = self
            .by_place
            .iter()
            .copied()
            .filter(|&entry| wanted(&self.entries[entry]));
        self.rows = if self.in_reading_order {
            shown.map(Row::Finding).collect()
        } else {
            let mut groups: Vec<_> = (0..self.lenses.len())
                .map(|lens| vec![Row::Lens(lens)])
                .collect();
            shown.for_each(|entry| groups[self.entries[entry].lens].push(Row::Finding(entry)));
            groups.concat()
        };
        self.rows.extend((self.aside > 0).then_some(Row::Aside));
        self.row_of = vec![None; self.entries.len()];
        for (index, row) in self.rows.iter().enumerate() {
            if let Row::Finding(entry) = row {
                self.row_of[*entry] = Some(index);
            }
        }
        self.current = self.current.filter(|&entry| self.is_shown(entry));
        self.top = self.top.min(self.rows.len().saturating_sub(1));
    }

    pub fn is_shown(&self, entry: usize) -> bool {
        self.row_of.get(entry).is_some_and(Option::is_some)
    }

    /// The shown entries after the current one, and round again to it.
    pub fn onward(&self) -> impl DoubleEndedIterator<Item = usize> {
        let next = self
            .current
            .and_then(|entry| self.row_of[entry])
            .map_or(0, |row| row + 1);
        let rows = self.rows[next..].iter().chain(&self.rows[..next]);
        rows.filter_map(|row| {
            if let Row::Finding(entry) = row {
                Some(*entry)
            } else {
                None
            }
        })
    }

    fn within(&self, document: usize, segments: &Range<usize>) -> &[(Position, usize)] {
        let place = |segment| {
            self.by_segment
                .partition_point(|(at, _)| *at < Position { document, segment })
        };
        &self.by_segment[place(segments.start)..place(segments.end.max(segments.start))]
    }

    /// The shown entries on any of these segments.
    pub fn on(&self, document: usize, segments: Range<usize>) -> impl Iterator<Item = usize> {
        let indexed = self
            .within(document, &segments)
            .iter()
            .map(|&(_, entry)| entry);
        let runs_into = move |spot: Spot| {
            spot.document == document && spot.first < segments.start && segments.start <= spot.last
        };
        let long = self
            .long
            .iter()
            .copied()
            .filter(move |&entry| self.entries[entry].spot.is_some_and(runs_into));
        indexed.chain(long).filter(|&entry| self.is_shown(entry))
    }

    pub fn at(&self, at: Position) -> impl Iterator<Item = usize> {
        self.on(at.document, at.segment..at.segment + 1)
    }

    /// How many shown findings start in these segments, up to `most`.
    pub fn count(&self, document: usize, segments: Range<usize>, most: usize) -> usize {
        let starts_there = |(at, entry): &&(Position, usize)| {
            self.is_shown(*entry) && self.entries[*entry].anchor == Some(*at)
        };
        self.within(document, &segments)
            .iter()
            .filter(starts_there)
            .take(most)
            .count()
    }

    /// Those of these segments that have a shown finding, in order.
    pub fn marked(
        &self,
        document: usize,
        segments: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = usize> {
        self.within(document, &segments)
            .iter()
            .filter(|(_, entry)| self.is_shown(*entry))
            .map(|(at, _)| at.segment)
    }
}
