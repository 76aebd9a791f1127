//! One document's gaps by kind, so that hundreds of one kind make one finding.

use std::collections::BTreeMap;

use crate::lens::builtin::notes::{Fault, Notes};
use crate::packet::{Covers, Severity};
use crate::work::Position;

/// More gaps of one kind than this are one finding.
const MOST_APART: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// A model's refusal or a program's error stands in the work's place.
    NotWork,
    /// A key, bare marks or misread bytes stand in its place.
    Debris,
    Missing,
    Empty,
    Untranslated,
    /// A model's words to its user are mixed with the work.
    Chatter,
    /// A gettext message that is marked as a guess.
    Fuzzy,
    PluralForms,
    CutShort,
    /// A segment of the source that nothing in the work stands for.
    LeftOut,
}

impl Gap {
    fn severity(self) -> Severity {
        match self {
            Self::NotWork | Self::Debris | Self::Missing | Self::Empty => Severity::High,
            Self::Untranslated | Self::Fuzzy | Self::PluralForms => Severity::Medium,
            Self::Chatter | Self::CutShort | Self::LeftOut => Severity::Medium,
        }
    }

    /// What follows a count of them.
    fn of_many(self) -> &'static str {
        match self {
            Self::NotWork => "are a refusal or an error in place of the work",
            Self::Debris => "are keys, bare marks or garbled letters",
            Self::Chatter => "have a model's remarks in them",
            Self::Missing => "are missing",
            Self::Empty => "are empty",
            Self::Untranslated => "are not translated",
            Self::Fuzzy => "are marked fuzzy, so programs ignore them",
            Self::PluralForms => "lack plural forms",
            Self::CutShort => "look cut short",
            Self::LeftOut => "of the source are left out",
        }
    }
}

#[derive(Default)]
struct Rows {
    covers: Covers,
    /// The segments of the first few, and what is said of each.
    first: Vec<(usize, String)>,
}

pub struct Tally {
    document: usize,
    /// The key has the index of the document that the rows are in, which may be the source.
    gaps: BTreeMap<(Gap, usize), Rows>,
}

impl Tally {
    pub fn new(document: usize) -> Self {
        Self {
            document,
            gaps: BTreeMap::new(),
        }
    }

    /// The gaps of one kind must come in the order of their segments.
    pub fn add(&mut self, gap: Gap, at: Position, says: impl Into<String>) {
        let rows = self.gaps.entry((gap, at.document)).or_default();
        rows.covers.push(at.segment);
        if rows.first.len() < MOST_APART {
            rows.first.push((at.segment, says.into()));
        }
    }

    /// How many of the document's segments a reader would not get in their language at all.
    pub fn count_unwritten(&self) -> usize {
        let unwritten = [Gap::Missing, Gap::Empty, Gap::Untranslated, Gap::Fuzzy];
        let rows = unwritten.map(|gap| self.gaps.get(&(gap, self.document)));
        rows.iter().flatten().map(|rows| rows.covers.count).sum()
    }

    pub fn write(self, notes: &mut Notes) {
        for ((gap, document), rows) in self.gaps {
            if rows.covers.count > MOST_APART {
                notes.add_many(document, rows.covers, gap.severity(), gap.of_many());
                continue;
            }
            for (segment, says) in rows.first {
                let at = Position { document, segment };
                notes.add(at, Fault::new(gap.severity(), says));
            }
        }
    }
}
