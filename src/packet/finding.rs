//! What a lens or a person says is wrong, and where.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use super::id::FindingId;
use super::wire::{Extra, is_false, take_last_field};

/// How much a finding matters. Worse is greater.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// What a person made of one finding or offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Confirmed,
    Dismissed,
}

/// One thing that is wrong with the work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(remote = "Self")]
pub struct Finding {
    /// It is given when the finding is taken in, and is unique in the job.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub id: FindingId,
    #[serde(default)]
    pub lens: String,
    #[serde(default)]
    pub severity: Severity,
    /// What is wrong.
    pub says: String,
    /// Where it is. A finding with no place is about all of the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
    /// The words that should replace the quote, or with no quote the whole segment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggest: Option<String>,
    /// A fix that reaches past the quote, or that is only described.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<WideFix>)]
    pub fix: Option<Box<GivenFix>>,
    /// Where `at` was found to be. It is worked out again whenever a finding is taken in.
    #[serde(default, skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub placed: Option<Placed>,
    /// How sure a model's blind check was that there is such a problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// The segments that a model ranked next, likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runners_up: Vec<RunnerUp>,
    /// It is on a part of a file that the diff does not change, so it flags nothing.
    #[serde(default, skip_serializing_if = "is_false")]
    pub outside_change: bool,
    /// Its tool was told to ignore it, so it flags nothing.
    #[serde(default, skip_serializing_if = "is_false")]
    pub suppressed: bool,
    /// A person dismissed it in an earlier round, on text that has not changed since.
    #[serde(default, skip_serializing_if = "is_false")]
    pub dismissed_earlier: bool,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
    // This is written after `extra` and read from its end, so that another tool's field of the
    // same name is kept as it came.
    /// If it stands for many faults of one kind, their rows. It is placed on the first of them.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub covers: Option<Covers>,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // `remote = "Self"` derives this as an inherent function.
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Finding {
    /// `placed` is read by way of `extra`, so that it can never refuse a finding: a sender may put
    /// anything there, and some reviews in store format 1 have it twice.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut finding = Self::deserialize(deserializer)?;
        if let Some(placed) = finding.extra.shift_remove("placed") {
            let placed = serde_json::from_value::<Placed>(placed).ok();
            finding.placed = placed.filter(|placed| placed.segment > 0);
        }
        finding.covers = take_last_field(&mut finding.extra, "covers");
        Ok(finding)
    }
}

impl Finding {
    /// Whether it flags the work.
    pub fn reaches(&self, bar: Severity) -> bool {
        self.severity >= bar && !self.is_set_aside()
    }

    /// Whether it flags nothing and waits for no ruling, however severe it is.
    pub fn is_set_aside(&self) -> bool {
        self.outside_change || self.suppressed || self.dismissed_earlier
    }

    /// Its `fix`, if that is in our form.
    pub fn wide_fix(&self) -> Option<&WideFix> {
        match self.fix.as_deref()? {
            GivenFix::Wide(fix) => Some(fix),
            GivenFix::Foreign(_) => None,
        }
    }

    /// The words that it quotes, if there are any.
    pub fn quote(&self) -> Option<&str> {
        self.at
            .as_ref()?
            .quote
            .as_deref()
            .filter(|quote| !quote.is_empty())
    }
}

/// The segments that one finding stands for, in the file where it is placed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Covers {
    /// How many segments there are.
    pub count: usize,
    /// The first and the last number of each run of them, in order. Numbers count from 1.
    #[schema(value_type = Vec<Vec<usize>>)]
    pub rows: Vec<[usize; 2]>,
}

impl Covers {
    /// Adds the segment with this index, which must come after all of the others.
    pub fn push(&mut self, segment: usize) {
        let number = segment + 1;
        match self.rows.last_mut() {
            Some([_, last]) if *last == segment => *last = number,
            _ => self.rows.push([number, number]),
        }
        self.count += 1;
    }

    /// The indexes of each run's segments, from 0.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let rows = self.rows.iter();
        rows.map(|&[first, last]| first.saturating_sub(1)..last)
    }

    /// Whether it has the segment with this index.
    pub fn contains(&self, segment: usize) -> bool {
        let next = self.rows.partition_point(|&[_, last]| last <= segment);
        let run = self.rows.get(next);
        run.is_some_and(|&[first, _]| first <= segment + 1)
    }

    /// Whether its runs are in order, within so many segments, and as long as its count.
    pub fn fits(&self, segments: usize) -> bool {
        let mut previous = 0;
        for &[first, last] in &self.rows {
            if first <= previous || last < first || last > segments {
                return false;
            }
            previous = last;
        }
        self.runs().map(|run| run.len()).sum::<usize>() == self.count
    }
}

/// A finding's `fix`.
/// Other tools use that name for other things, and what they send is kept as it came.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "a finding boxes it whole")]
pub enum GivenFix {
    Wide(WideFix),
    Foreign(serde_json::Value),
}

/// A fix with a place of its own.
/// A linter's fix often changes more than the words that it points at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WideFix {
    /// What the fix does, in its tool's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub says: Option<String>,
    /// The words that `suggest` replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggest: Option<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
}

/// Where a finding says that it is. Numbers count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Place {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<usize>,
    /// The name of a string, a cell or a form field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The very words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// Which match of the quote is meant, counting those there that do not overlap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<usize>,
    /// A segment's number, for what no line or key names, such as a line that a diff removes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub segment: Option<usize>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
}

/// Where a finding's words were found. `segment` counts from 1. `start` and `end` are code points
/// from the start of its text, with one for each break where a quote runs on into later segments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Placed {
    pub file: String,
    pub segment: usize,
    pub start: usize,
    pub end: usize,
}

/// Another place where a model thought that the problem might be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunnerUp {
    pub at: Place,
    pub probability: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_rows_are_kept_as_one_run() {
        let mut covers = Covers::default();
        for segment in [0, 1, 2, 6] {
            covers.push(segment);
        }
        assert_eq!(covers.rows, [[1, 3], [7, 7]]);
        assert_eq!(covers.runs().flatten().collect::<Vec<_>>(), [0, 1, 2, 6]);
        let contained: Vec<_> = (0..9).filter(|&row| covers.contains(row)).collect();
        assert_eq!(contained, [0, 1, 2, 6]);
        assert!(covers.fits(7));
        assert!(!covers.fits(6));
    }

    #[test]
    fn where_a_finding_was_placed_is_written_once_however_it_came() {
        let placed = r#""placed":{"file":"a","segment":2,"start":0,"end":3}"#;
        let head = r#""lens":"","severity":"medium","says":"x""#;
        let rewritten = |fields: &str| {
            let finding: Finding = serde_json::from_str(&format!("{{{head},{fields}}}")).unwrap();
            assert!(finding.extra.is_empty());
            serde_json::to_string(&finding).unwrap()
        };
        let once = format!("{{{head},{placed}}}");
        assert_eq!(rewritten(placed), once);
        assert_eq!(rewritten(&format!("{placed},{placed}")), once);
        assert_eq!(rewritten(r#""placed":true"#), format!("{{{head}}}"));
    }
}
