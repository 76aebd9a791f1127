//! Turning a result's region into a quote, and its fix into a suggestion.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;

use super::log::ColumnKind;
use super::region::{Fix, Region};
use super::source::{Applied, FileLine, LongLines, Source, file_lines};
use super::window::Point;
use crate::packet::{Finding, GivenFix, Place, WideFix};
use crate::work::model::{Kind, Layout, Part, Work};

/// Locates the findings of one run.
pub struct Locator<'a> {
    work: &'a Work,
    columns: ColumnKind,
    /// The lines of each document that a finding has been about.
    lines: HashMap<usize, Vec<FileLine>>,
    long_lines: HashMap<usize, RefCell<LongLines>>,
}

impl<'a> Locator<'a> {
    pub fn new(work: &'a Work, columns: ColumnKind) -> Self {
        Self {
            work,
            columns,
            lines: HashMap::default(),
            long_lines: HashMap::default(),
        }
    }

    /// Sharpens a finding's place from lines to words. A fix that stays inside them becomes
    /// `suggest`. A wider one is kept as `fix`, with a place of its own.
    pub fn locate(
        &mut self,
        finding: &mut Finding,
        part: &Part,
        region: &Region,
        fix: Option<&Fix>,
    ) {
        let Some(at) = &mut finding.at else { return };
        let document = &self.work.documents[part.document];
        let columns = self.columns;
        let lines = self
            .lines
            .entry(part.document)
            .or_insert_with(|| file_lines(document, columns));
        let source = Source {
            long_lines: self.long_lines.entry(part.document).or_default(),
            document,
            part,
            lines,
            columns,
        };
        if document.layout == Layout::Diff {
            finding.outside_change = misses_added_lines(&source, at, region);
        }
        let mut wide_fix = WideFix {
            says: fix.and_then(|fix| fix.says.clone()),
            ..WideFix::default()
        };
        let points = source.points(region);
        let snippet = region.snippet();
        if let Some(points) = &points
            && matches!(document.layout, Layout::Strings | Layout::Grid)
        {
            at.line = Some(points.start.line);
            if let Some(spot) = source.inside_value(points) {
                *at = self.work.describe(spot);
            }
        } else if let Some(points) = &points
            && let Some(window) = source.window(points)
            && window.agrees_with(snippet)
        {
            *at = window.place(at.file.take(), window.bytes(points));
            if let Some(applied) = fix.and_then(|fix| source.apply(fix, points)) {
                match narrow_suggestion(&applied, at, points) {
                    Some(suggestion) => finding.suggest = Some(suggestion.into()),
                    None => describe_wide_fix(&applied, at, &mut wide_fix),
                }
            }
        } else if !snippet.is_empty() && !finding.outside_change {
            // The file is not as the tool saw it, so the tool's own words decide.
            at.quote = Some(snippet.into());
        }
        if wide_fix.says.is_some() || wide_fix.at.is_some() {
            finding.fix = Some(Box::new(GivenFix::Wide(wide_fix)));
        }
    }
}

/// Whether a place in a diff has lines, and none of them is added.
fn misses_added_lines(source: &Source, at: &Place, region: &Region) -> bool {
    let Some(first) = at.line else { return false };
    // A region that ends in column 1 takes in nothing of its last line.
    let last = at
        .end_line
        .map_or(first, |end| end - usize::from(region.end_column == Some(1)));
    let is_added = |&segment: &u32| source.document.segments[segment as usize].kind == Kind::Added;
    !source.segments_on(first, last).iter().any(is_added)
}

/// What replaces the finding's quote, if the fix changes nothing else.
fn narrow_suggestion<'a>(
    applied: &'a Applied,
    at: &Place,
    points: &Range<Point>,
) -> Option<&'a str> {
    at.quote.as_ref()?;
    applied.before.replacement_of(points, &applied.after)
}

fn describe_wide_fix(applied: &Applied, at: &Place, fix: &mut WideFix) {
    let Applied {
        before,
        changed,
        after,
    } = applied;
    let changed = before.quotable(changed.clone());
    let unchanged_tail = before.text().len() - changed.end;
    fix.suggest = Some(after[changed.start..after.len() - unchanged_tail].into());
    fix.at = Some(before.place(at.file.clone(), changed));
}
