//! Where each finding is in the work, and which findings are on a given segment.
//!
//! A finding is known by its index: the packet's come first, then the person's own.

use std::collections::HashMap;
use std::ops::Range;

use super::draft::Draft;
use super::given::Lens;
use super::loaded::Loaded;
use super::rows::covers_at;
use crate::packet::{Covers, Finding, Severity, Signal};
use crate::work::{Position, Spot};

/// The lens of a person's finding, when they choose none.
pub const OWN_LENS: &str = "reviewer";
/// A quote over more segments than this is indexed under its first alone.
const LONG_QUOTE: usize = 32;

pub struct PlacedFinding {
    /// An index into `Findings::lenses`.
    pub lens: usize,
    pub severity: Severity,
    pub spot: Option<Spot>,
    /// The segment on whose row it is shown.
    pub anchor: Option<Position>,
    /// It is suppressed or outside the change, so it flags nothing and is hidden until asked for.
    pub is_set_aside: bool,
    /// If it stands for many rows of its spot's document, those rows.
    pub rows: Option<Covers>,
}

impl PlacedFinding {
    /// The runs of its rows that lie among `segments`, cut to fit them. A finding on one spot has
    /// none.
    pub fn rows_among(
        &self,
        segments: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let all = self.rows.as_ref().map_or(&[][..], |covers| &covers.rows);
        // A run holds its first and last number, which count from 1.
        let from = all.partition_point(|&[_, last]| last <= segments.start);
        let to = all.partition_point(|&[first, _]| first <= segments.end);
        let cut = move |&[first, last]: &[usize; 2]| {
            (first - 1).max(segments.start)..last.min(segments.end)
        };
        let runs = all[from..to.max(from)].iter().map(cut);
        runs.filter(|run| !run.is_empty())
    }

    /// Whether `at` is one of the many rows that it stands for.
    pub fn has_row(&self, at: Position) -> bool {
        let is_in_document = self.spot.is_some_and(|spot| spot.document == at.document);
        let rows = self.rows.as_ref();
        is_in_document && rows.is_some_and(|rows| rows.contains(at.segment))
    }
}

/// Says that a finding is on a segment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub at: Position,
    pub finding: usize,
}

#[derive(Default)]
pub struct Findings {
    placed: Vec<PlacedFinding>,
    /// The packet's lenses, then any other that a finding names.
    lenses: Vec<Lens>,
    /// How many findings each lens has, without those set aside.
    counts: Vec<usize>,
    set_aside: Vec<usize>,
    /// Those that were dismissed in an earlier round, and are not set aside.
    dismissed_earlier: Vec<usize>,
    in_reading_order: Vec<usize>,
    /// Sorted. A finding on a source also marks the work's segment beside it.
    marks: Vec<Mark>,
    /// Those whose quote is too long to mark each segment.
    long: Vec<usize>,
    /// By document, those that stand for many rows. Only their first row has a mark.
    with_many_rows: HashMap<usize, Vec<usize>>,
}

impl Findings {
    pub(super) fn new(loaded: &Loaded, draft: &Draft) -> Self {
        let mut findings = Self {
            lenses: loaded.lenses.clone(),
            counts: vec![0; loaded.lenses.len()],
            ..Self::default()
        };
        let names = loaded.lenses.iter().map(|lens| lens.name.as_str());
        let mut lens_indexes: HashMap<&str, usize> = names.zip(0..).collect();

        for (index, finding) in loaded.given.iter().chain(&draft.own).enumerate() {
            let lens = *lens_indexes
                .entry(&finding.lens)
                .or_insert_with(|| findings.add_lens(&finding.lens));
            let has_own_signal = lens < loaded.lenses.len();
            if !has_own_signal && finding.reaches(loaded.packet.bar) {
                findings.lenses[lens].signal = Signal::Flagged;
            }
            let spot = match (draft.moved.get(&finding.id), loaded.spots.get(index)) {
                (Some(moved), _) => loaded.work.place(moved),
                (None, Some(&known)) => known,
                (None, None) => finding.at.as_ref().and_then(|at| loaded.work.place(at)),
            };
            // Rows are numbered for the packet's own file, and for the place that the lens gave.
            let keeps_rows = |spot: &Spot| {
                let file = &loaded.work.documents[spot.document].name;
                !draft.moved.contains_key(&finding.id) && !draft.replaced.contains_key(file)
            };
            let rows = spot
                .filter(keeps_rows)
                .and_then(|spot| covers_at(finding, spot, &loaded.work));
            findings.add(loaded, finding, lens, spot, rows);
        }

        findings.marks.sort_unstable();
        findings.in_reading_order = (0..findings.len()).collect();
        findings.in_reading_order.sort_by_key(|&index| {
            let PlacedFinding { anchor, spot, .. } = findings.placed[index];
            // Those with no place come last.
            (anchor.is_none(), anchor, spot.map(|spot| spot.start))
        });
        findings
    }

    fn add_lens(&mut self, name: &str) -> usize {
        self.lenses.push(Lens {
            name: name.into(),
            signal: Signal::Silent,
            error: None,
        });
        self.counts.push(0);
        self.lenses.len() - 1
    }

    fn add(
        &mut self,
        loaded: &Loaded,
        finding: &Finding,
        lens: usize,
        spot: Option<Spot>,
        rows: Option<&Covers>,
    ) {
        let index = self.len();
        let is_set_aside = finding.outside_change || finding.suppressed;
        if is_set_aside {
            self.set_aside.push(index);
        } else {
            self.counts[lens] += 1;
            if finding.dismissed_earlier {
                self.dismissed_earlier.push(index);
            }
        }
        let anchor = spot.map(|spot| loaded.shown_at(spot.position()));
        if let Some((spot, anchor)) = spot.zip(anchor) {
            self.mark(index, spot, anchor);
        }
        if let Some((spot, _)) = spot.zip(rows) {
            let in_document = self.with_many_rows.entry(spot.document).or_default();
            in_document.push(index);
        }
        self.placed.push(PlacedFinding {
            lens,
            severity: finding.severity,
            spot,
            anchor,
            is_set_aside,
            rows: rows.cloned(),
        });
    }

    fn mark(&mut self, finding: usize, spot: Spot, anchor: Position) {
        let mut segments = spot.segments();
        if spot.last - spot.first > LONG_QUOTE {
            self.long.push(finding);
            segments = spot.first..spot.first + 1;
        }
        for segment in segments {
            let at = Position {
                document: spot.document,
                segment,
            };
            self.marks.push(Mark { at, finding });
        }
        if anchor != spot.position() {
            self.marks.push(Mark {
                at: anchor,
                finding,
            });
        }
    }

    pub fn len(&self) -> usize {
        self.placed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    pub fn get(&self, finding: usize) -> &PlacedFinding {
        &self.placed[finding]
    }

    pub fn iter(&self) -> std::slice::Iter<'_, PlacedFinding> {
        self.placed.iter()
    }

    pub fn lenses(&self) -> &[Lens] {
        &self.lenses
    }

    /// How many findings a lens has, without those set aside.
    pub fn count_of(&self, lens: usize) -> usize {
        self.counts[lens]
    }

    pub fn set_aside(&self) -> &[usize] {
        &self.set_aside
    }

    pub(super) fn dismissed_earlier(&self) -> &[usize] {
        &self.dismissed_earlier
    }

    pub fn in_reading_order(&self) -> &[usize] {
        &self.in_reading_order
    }

    /// The marks on these segments, in order.
    pub fn marks(&self, document: usize, segments: &Range<usize>) -> &[Mark] {
        let first_from = |segment| {
            self.marks
                .partition_point(|mark| mark.at < Position { document, segment })
        };
        &self.marks[first_from(segments.start)..first_from(segments.end.max(segments.start))]
    }

    /// The findings that stand for many rows of a document.
    pub fn with_many_rows(&self, document: usize) -> impl Iterator<Item = usize> {
        let findings = self.with_many_rows.get(&document);
        findings.into_iter().flatten().copied()
    }

    /// The findings on any of these segments. One that is on several may come more than once.
    pub fn on(&self, document: usize, segments: Range<usize>) -> impl Iterator<Item = usize> {
        let marked = self
            .marks(document, &segments)
            .iter()
            .map(|mark| mark.finding);
        let start = segments.start;
        let runs_into =
            move |spot: Spot| spot.document == document && spot.first < start && start <= spot.last;
        let long = self.long.iter().copied();
        let long = long.filter(move |&finding| self.placed[finding].spot.is_some_and(runs_into));
        let many = self.with_many_rows(document).filter(move |&finding| {
            let mut runs = self.placed[finding].rows_among(segments.clone());
            runs.next().is_some()
        });
        marked.chain(long).chain(many)
    }

    pub fn at(&self, at: Position) -> impl Iterator<Item = usize> {
        self.on(at.document, at.segment..at.segment + 1)
    }
}
