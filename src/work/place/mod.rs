//! Finding the words that a finding is about.

mod key;

pub use key::*;

use super::lookup::Joined;
use super::names::Part;
use super::{Document, Kind, Layout, Position, Work};
use crate::packet::{Place, Placed};

/// Words in one document: from byte `start` of segment `first` to byte `end` of segment `last`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub document: usize,
    pub first: usize,
    pub start: usize,
    pub last: usize,
    pub end: usize,
}

impl Spot {
    pub fn position(self) -> Position {
        Position {
            document: self.document,
            segment: self.first,
        }
    }
}

impl Work {
    /// Where `at` is, in a work or source document; none if it is unplaced.
    pub fn place(&self, at: &Place) -> Option<Spot> {
        let names = self.names();
        let parts = match &at.file {
            Some(file) => names.parts(names.resolve(file)?),
            None => &names.work,
        };
        let Some(quote) = at.quote.as_deref().filter(|quote| !quote.is_empty()) else {
            return only(
                parts
                    .iter()
                    .filter_map(|part| self.whole_segments(part, at)),
            );
        };
        let by_lines = || {
            quote
                .contains("\r\n")
                .then(|| self.quoted(parts, at, &quote.replace("\r\n", "\n")))?
        };
        self.quoted(parts, at, quote).or_else(by_lines)
    }

    /// The place that `place` finds at exactly `spot`.
    pub fn describe(&self, spot: Spot) -> Place {
        let document = &self.documents[spot.document];
        let segment = &document.segments[spot.first];
        let changed = document
            .section_of(spot.first)
            .filter(|_| document.layout == Layout::Diff);
        let mut at = Place {
            file: Some(
                changed
                    .map_or(&document.name, |section| &section.name)
                    .clone(),
            ),
            key: document.key(spot.first).map(Into::into),
            quote: Some(self.words(spot)).filter(|quote| !quote.is_empty()),
            ..Place::default()
        };
        if at.key.is_none() && segment.line > 0 {
            at.line = Some(segment.line as usize);
            at.end_line = Some(document.segments[spot.last].line as usize)
                .filter(|&end| end > segment.line as usize);
        }
        let count = |at: &mut Place| {
            let Some(quote) = &at.quote else { return true };
            let joined = Joined::new(document, spot.first..spot.last + 1);
            let nth = joined
                .text
                .match_indices(quote)
                .position(|(start, _)| start == spot.start);
            at.occurrence = nth.filter(|&nth| nth > 0).map(|nth| nth + 1);
            nth.is_some()
        };
        // Words that overlap an earlier match of themselves have no number, so the quote grows to the left.
        if !count(&mut at) {
            let start = document
                .text(spot.first)
                .floor_char_boundary(spot.start.saturating_sub(1));
            return if start < spot.start {
                self.describe(Spot { start, ..spot })
            } else {
                at
            };
        }
        if at.key.is_none() && at.line.is_none() || self.place(&at) != Some(spot) {
            at.segment = Some(spot.first + 1);
        }
        if at.segment.is_some() && self.place(&at) != Some(spot) {
            at.file = Some(document.name.clone());
        }
        at
    }

    /// The text at `spot`, with a line feed between segments.
    pub fn words(&self, spot: Spot) -> String {
        let joined = Joined::new(&self.documents[spot.document], spot.first..spot.last + 1);
        joined
            .text
            .get(spot.start..joined.start_of(spot.last - spot.first) + spot.end)
            .unwrap_or_default()
            .into()
    }

    /// `spot` as the wire format gives it.
    pub fn placed(&self, spot: Spot) -> Placed {
        let document = &self.documents[spot.document];
        let length = |segment: usize, end: usize| document.text(segment)[..end].chars().count();
        let before: usize = (spot.first..spot.last)
            .map(|segment| document.text(segment).chars().count() + 1)
            .sum();
        let (start, end) = (
            length(spot.first, spot.start),
            before + length(spot.last, spot.end),
        );
        Placed {
            file: document.name.clone(),
            segment: spot.first + 1,
            start,
            end,
        }
    }

    /// The segments that `at` names apart from its quote, or none if it names none.
    fn scope(&self, part: &Part, at: &Place) -> Option<Vec<usize>> {
        let document = &self.documents[part.document];
        if let Some(number) = at.segment {
            return Some(
                number
                    .checked_sub(1)
                    .filter(|segment| part.segments.contains(segment))
                    .into_iter()
                    .collect(),
            );
        }
        let on_lines = at.line.map(|line| {
            // Lines start again in each file of a diff, and in each sheet.
            let one_run = document
                .section_of(part.segments.start)
                .is_none_or(|first| first.segments == part.segments);
            let lines = if one_run {
                document.on_lines(&part.segments, line, at.end_line.unwrap_or(0).max(line))
            } else {
                &[]
            };
            lines
                .iter()
                .map(|&segment| segment as usize)
                .collect::<Vec<_>>()
        });
        let Some(key) = &at.key else { return on_lines };
        let keyed = document.with_key(key);
        let both = |lines: &Vec<usize>| {
            keyed
                .iter()
                .copied()
                .filter(|one| lines.binary_search(one).is_ok())
                .collect()
        };
        let both: Vec<_> = on_lines.as_ref().map(both).unwrap_or_default();
        Some(match (both.is_empty(), keyed.is_empty()) {
            (false, _) => both,
            (true, false) => keyed,
            (true, true) => on_lines
                .filter(|_| document.layout != Layout::Strings)
                .unwrap_or_default(),
        })
    }

    fn whole_segments(&self, part: &Part, at: &Place) -> Option<Spot> {
        let (document, scope) = (&self.documents[part.document], self.scope(part, at)?);
        let (mut first, mut last) = (*scope.first()?, *scope.last()?);
        if at.key.is_some()
            && (scope.len() != last - first + 1 || document.segments[first].kind == Kind::Duplicate)
        {
            // Of a key given twice, the last is the one that a program reads. Other strings that share one are unrelated.
            (first, last) =
                (document.segments[last].kind == Kind::Duplicate).then_some((last, last))?;
        }
        Some(Spot {
            document: part.document,
            first,
            start: 0,
            last,
            end: document.text(last).len(),
        })
    }

    fn quoted(&self, parts: &[Part], at: &Place, quote: &str) -> Option<Spot> {
        let nth = at.occurrence.unwrap_or(1).checked_sub(1);
        let in_file = |part: &Part, start: usize| {
            spot_in(
                self.documents[part.document].joined(),
                part.document,
                start,
                quote,
                |segment| segment,
            )
        };
        let where_said = |part: &Part| {
            let document = &self.documents[part.document];
            match self.scope(part, at) {
                Some(scope) => in_scope(document, part, &scope, quote, nth?, at.segment.is_none()),
                None => at.occurrence.and(in_file(
                    part,
                    document.joined().nth(quote, &part.segments, nth?)?,
                )),
            }
        };
        let says_where = at.segment.or(at.line).or(at.occurrence).is_some() || at.key.is_some();
        let anywhere = parts.iter().flat_map(|part| {
            let starts = self.documents[part.document]
                .joined()
                .first_two(quote, &part.segments);
            starts
                .into_iter()
                .filter_map(move |start| in_file(part, start))
        });
        says_where
            .then(|| only(parts.iter().filter_map(where_said)))
            .flatten()
            .or_else(|| only(anywhere))
    }
}

/// The `nth` match that starts in `scope`. With `new_side`, it runs on past the lines that a diff removes.
fn in_scope(
    document: &Document,
    part: &Part,
    scope: &[usize],
    quote: &str,
    nth: usize,
    new_side: bool,
) -> Option<Spot> {
    let breaks = quote.matches('\n').count();
    let matches = scope.iter().flat_map(|&segment| {
        let starts = memchr::memmem::find_iter(document.text(segment).as_bytes(), quote);
        starts.map(move |start| Spot {
            document: part.document,
            first: segment,
            start,
            last: segment,
            end: start + quote.len(),
        })
    });
    if breaks == 0 {
        return matches.into_iter().nth(nth);
    }
    let skipped = |segment: &usize| {
        new_side && document.layout == Layout::Diff && document.segments[*segment].line == 0
    };
    let after = (scope.last()? + 1..part.segments.end).filter(|segment| !skipped(segment));
    let segments: Vec<_> = scope.iter().copied().chain(after.take(breaks)).collect();
    let joined = Joined::new(document, segments.iter().copied());
    let (start, _) = joined
        .text
        .match_indices(quote)
        .nth(nth)
        .filter(|(start, _)| *start < joined.start_of(scope.len()))?;
    spot_in(&joined, part.document, start, quote, |nth| segments[nth])
}

fn spot_in(
    joined: &Joined,
    document: usize,
    start: usize,
    quote: &str,
    segment: impl Fn(usize) -> usize,
) -> Option<Spot> {
    // A quote may take in the end of the last line, where no segment follows.
    let end = (start + quote.len()).min(joined.text.len().checked_sub(1)?);
    let ((first, start), (last, end)) = (joined.locate(start), joined.locate(end));
    Some(Spot {
        document,
        first: segment(first),
        start,
        last: segment(last),
        end,
    })
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
