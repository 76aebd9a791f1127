//! Whether two reviewers marked the same place.

use std::collections::HashSet;

use crate::packet::Finding;
use crate::work::{Position, Work};

/// The segments from `first` to `last`, both included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span<P> {
    first: P,
    last: P,
}

/// Spans that can be searched for an overlap in logarithmic time.
struct Spans<P> {
    /// In order of `first`. Each `last` is the furthest that this span or any before it reaches.
    reaches: Vec<Span<P>>,
}

impl<P: Copy + Ord> Spans<P> {
    fn new(mut spans: Vec<Span<P>>) -> Self {
        spans.sort_unstable();
        for index in 1..spans.len() {
            spans[index].last = spans[index].last.max(spans[index - 1].last);
        }
        Self { reaches: spans }
    }

    fn overlap(&self, other: Span<P>) -> bool {
        let begun = self
            .reaches
            .partition_point(|span| span.first <= other.last);
        self.reaches[..begun]
            .last()
            .is_some_and(|span| span.last >= other.first)
    }
}

/// The places that some findings are on.
pub struct Marks<'a> {
    work: &'a Work,
    spans: Spans<Position>,
    /// The lenses of all of the findings, whether or not they have a place.
    lenses: HashSet<&'a str>,
}

impl<'a> Marks<'a> {
    pub fn new(findings: &[&'a Finding], work: &'a Work) -> Self {
        let spans = findings.iter().filter_map(|finding| span_of(finding, work));
        Self {
            work,
            spans: Spans::new(spans.collect()),
            lenses: findings
                .iter()
                .map(|finding| finding.lens.as_str())
                .collect(),
        }
    }

    /// Whether `finding` shares a segment with a mark. A finding with no place is matched by its lens.
    pub fn include(&self, finding: &Finding) -> bool {
        match span_of(finding, self.work) {
            Some(span) => self.spans.overlap(span),
            None => self.lenses.contains(finding.lens.as_str()),
        }
    }
}

fn span_of(finding: &Finding, work: &Work) -> Option<Span<Position>> {
    let spot = work.place(finding.at.as_ref()?)?;
    let first = spot.position();
    let last = Position {
        segment: spot.last,
        ..first
    };
    // A source segment and its translation count as one place.
    if first == last
        && let Some(beside) = work.beside(first)
    {
        return Some(Span {
            first: beside,
            last: beside,
        });
    }
    Some(Span { first, last })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(first: u32, last: u32) -> Span<u32> {
        Span { first, last }
    }

    #[test]
    fn a_long_span_is_found_behind_a_short_one_that_starts_later() {
        let spans = Spans::new(vec![span(3, 3), span(2, 8), span(12, 12)]);
        assert!(spans.overlap(span(8, 9)));
        assert!(spans.overlap(span(0, 2)));
        assert!(!spans.overlap(span(9, 11)));
        assert!(!spans.overlap(span(0, 1)));
    }
}
