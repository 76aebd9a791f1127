//! Finding the words that a finding's place names.
//!
//! The quote is the truth. If it is not where the rest of the place says, its only match is taken.

use crate::packet::Place;
use crate::work::model::{Document, Joined, Kind, Layout, Part, Spot, Work};

impl Work {
    /// Where `at` is, in a work or source document. None if it is nowhere, or could be in two places.
    pub fn place(&self, at: &Place) -> Option<Spot> {
        let names = self.names();
        let parts = match &at.file {
            Some(file) => names.parts(names.resolve(file)?),
            None => &names.work,
        };
        let searches = parts.iter().map(|part| Search {
            document: &self.documents[part.document],
            part,
            at,
        });
        let quote = at.quote.as_deref().unwrap_or_default();
        if quote.is_empty() {
            return only(searches.filter_map(|search| search.whole_segments()));
        }
        let found = find_quote(searches.clone(), at, quote);
        // Segments are joined by line feeds, whatever ends the file's lines.
        if found.is_none() && quote.contains("\r\n") {
            return find_quote(searches, at, &quote.replace("\r\n", "\n"));
        }
        found
    }
}

fn find_quote<'a>(
    searches: impl Iterator<Item = Search<'a>> + Clone,
    at: &Place,
    quote: &str,
) -> Option<Spot> {
    let says_where =
        at.segment.is_some() || at.line.is_some() || at.occurrence.is_some() || at.key.is_some();
    if says_where {
        let where_said = only(
            searches
                .clone()
                .filter_map(|search| search.where_said(quote)),
        );
        if where_said.is_some() {
            return where_said;
        }
    }
    only(searches.flat_map(|search| search.anywhere(quote)))
}

/// The item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.next().is_none().then_some(first)
}

/// A search for a place in one document, or in one file of a diff.
#[derive(Clone, Copy)]
struct Search<'a> {
    document: &'a Document,
    part: &'a Part,
    at: &'a Place,
}

impl Search<'_> {
    /// The segments that the place names by number, key or line. None if it uses none of these.
    fn scope(&self) -> Option<Vec<usize>> {
        if let Some(number) = self.at.segment {
            let segment = number
                .checked_sub(1)
                .filter(|segment| self.part.segments.contains(segment));
            return Some(segment.into_iter().collect());
        }
        let on_lines = self.at.line.map(|line| self.on_lines(line));
        let Some(key) = &self.at.key else {
            return on_lines;
        };
        let on_lines = on_lines.unwrap_or_default();
        let keyed = self.document.with_key(key);
        if keyed.is_empty() {
            // In a string table, the line of a key that is not there holds some other string.
            let trusts_lines = self.document.layout != Layout::Strings;
            return Some(if trusts_lines { on_lines } else { Vec::new() });
        }
        let is_on_lines = |segment: &usize| on_lines.binary_search(segment).is_ok();
        let both: Vec<_> = keyed.iter().copied().filter(is_on_lines).collect();
        Some(if both.is_empty() { keyed } else { both })
    }

    fn on_lines(&self, first: usize) -> Vec<usize> {
        // Lines start again in each file of a diff and in each sheet, so across several they name nothing.
        let section = self.document.section_of(self.part.segments.start);
        if section.is_some_and(|section| section.segments != self.part.segments) {
            return Vec::new();
        }
        let last = self.at.end_line.unwrap_or(first).max(first);
        let segments = self.document.on_lines(&self.part.segments, first, last);
        segments.iter().map(|&segment| segment as usize).collect()
    }

    /// All of the segments that a place with no quote names.
    fn whole_segments(&self) -> Option<Spot> {
        let scope = self.scope()?;
        let mut first = *scope.first()?;
        let last = *scope.last()?;
        let is_duplicate = |segment: usize| self.document.segments[segment].kind == Kind::Duplicate;
        let is_scattered = scope.len() != last - first + 1;
        if self.at.key.is_some() && (is_scattered || is_duplicate(first)) {
            // Of a key given twice, a program reads the last. Other strings that share a key are unrelated.
            if !is_duplicate(last) {
                return None;
            }
            first = last;
        }
        let end = self.document.text(last).len();
        Some(Spot {
            document: self.part.document,
            first,
            start: 0,
            last,
            end,
        })
    }

    /// The quote, if it is where the rest of the place says.
    fn where_said(&self, quote: &str) -> Option<Spot> {
        let nth = self.at.occurrence.unwrap_or(1).checked_sub(1)?;
        match self.scope() {
            Some(scope) if self.is_one_long_segment(&scope) => {
                self.nth_from_long_segment(scope[0], quote, nth)
            }
            Some(scope) if quote.contains('\n') => self.nth_across_segments(&scope, quote, nth),
            Some(scope) => self.nth_within_a_segment(&scope, quote, nth),
            None if self.at.occurrence.is_some() => {
                let joined = self.document.joined();
                self.spot_in(joined, joined.nth(quote, &self.part.segments, nth)?, quote)
            }
            None => None,
        }
    }

    /// The quote's first two matches, wherever they are.
    fn anywhere(self, quote: &str) -> impl Iterator<Item = Spot> {
        let joined = self.document.joined();
        let starts = joined.first_two(quote, &self.part.segments);
        starts
            .into_iter()
            .filter_map(move |start| self.spot_in(joined, start, quote))
    }

    /// In a diff a quote may skip lines, so one of several lines is not searched for in the joined text.
    fn is_one_long_segment(&self, scope: &[usize]) -> bool {
        let spans_lines = self
            .at
            .quote
            .as_ref()
            .is_some_and(|quote| quote.contains('\n'));
        let may_skip = spans_lines && self.document.layout == Layout::Diff;
        !may_skip && matches!(scope, [segment] if self.document.is_long(*segment))
    }

    /// The `nth` match that starts in `segment`. It may run on into the segments that follow.
    fn nth_from_long_segment(&self, segment: usize, quote: &str, nth: usize) -> Option<Spot> {
        let joined = self.document.joined();
        let end = (segment + 1 + quote.matches('\n').count()).min(self.part.segments.end);
        let start = joined.nth(quote, &(segment..end), nth)?;
        let spot = self.spot_in(joined, start, quote)?;
        (spot.first == segment).then_some(spot)
    }

    fn nth_within_a_segment(&self, scope: &[usize], quote: &str, nth: usize) -> Option<Spot> {
        let mut matches = scope.iter().flat_map(|&segment| {
            let starts = memchr::memmem::find_iter(self.document.text(segment).as_bytes(), quote);
            starts.map(move |start| Spot {
                document: self.part.document,
                first: segment,
                start,
                last: segment,
                end: start + quote.len(),
            })
        });
        matches.nth(nth)
    }

    /// The `nth` match that starts in `scope`. It may run on into the segments that follow.
    fn nth_across_segments(&self, scope: &[usize], quote: &str, nth: usize) -> Option<Spot> {
        // Lines mean the new side of a diff, so such a quote runs on past the lines that are removed.
        let new_side_only = self.at.segment.is_none() && self.document.layout == Layout::Diff;
        let counts = |segment: &usize| !new_side_only || self.document.segments[*segment].line > 0;
        let following = (scope.last()? + 1..self.part.segments.end)
            .filter(counts)
            .take(quote.matches('\n').count());
        let segments: Vec<_> = scope.iter().copied().chain(following).collect();
        let joined = self.document.join(segments.iter().copied());
        let (start, _) = joined.text.match_indices(quote).nth(nth)?;
        if start >= joined.start_of(scope.len()) {
            return None;
        }
        let spot = self.spot_in(&joined, start, quote)?;
        Some(Spot {
            first: segments[spot.first],
            last: segments[spot.last],
            ..spot
        })
    }

    /// The match at byte `start` of `joined`. Its segments are counted among the joined ones.
    fn spot_in(&self, joined: &Joined, start: usize, quote: &str) -> Option<Spot> {
        // A quote may take in the end of the last line, where no segment follows.
        let end = (start + quote.len()).min(joined.text.len().checked_sub(1)?);
        let first = joined.segment_at(start);
        let last = joined.segment_at(end);
        Some(Spot {
            document: self.part.document,
            first,
            start: start - joined.start_of(first),
            last,
            end: end - joined.start_of(last),
        })
    }
}
