//! Where each finding is in the work, and which findings are on a given segment.
//!
//! A finding is known by its index: the packet's come first, then the person's own.

use std::collections::HashMap;
use std::ops::Range;

use super::draft::Draft;
use super::given::Lens;
use super::loaded::Loaded;
use crate::packet::{Finding, Severity};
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
                findings.lenses[lens].signal = Some(true);
            }
            let spot = match (draft.moved.get(&finding.id), loaded.spots.get(index)) {
                (Some(moved), _) => loaded.work.place(moved),
                (None, Some(&known)) => known,
                (None, None) => finding.at.as_ref().and_then(|at| loaded.work.place(at)),
            };
            findings.add(loaded, finding, lens, spot);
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
            signal: Some(false),
            error: None,
        });
        self.counts.push(0);
        self.lenses.len() - 1
    }

    fn add(&mut self, loaded: &Loaded, finding: &Finding, lens: usize, spot: Option<Spot>) {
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
        self.placed.push(PlacedFinding {
            lens,
            severity: finding.severity,
            spot,
            anchor,
            is_set_aside,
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

    /// The findings on any of these segments. One that is on several of them comes once for each.
    pub fn on(&self, document: usize, segments: Range<usize>) -> impl Iterator<Item = usize> {
        let marked = self
            .marks(document, &segments)
            .iter()
            .map(|mark| mark.finding);
        let runs_into = move |spot: Spot| {
            spot.document == document && spot.first < segments.start && segments.start <= spot.last
        };
        let long = self.long.iter().copied();
        marked.chain(long.filter(move |&finding| self.placed[finding].spot.is_some_and(runs_into)))
    }

    pub fn at(&self, at: Position) -> impl Iterator<Item = usize> {
        self.on(at.document, at.segment..at.segment + 1)
    }
}
