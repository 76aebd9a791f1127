//! Segments as one text, in which a quote is found quickly however many quotes are asked for.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::room;

/// How many searches are made without an index. Building the index costs about this many.
const SCANS: usize = 64;
/// Fewer bytes than this are always scanned.
const SHORT: usize = 4096;
/// The index is of runs of this many bytes.
const GRAM: usize = 4;
/// The most matches that one search gathers.
const MOST_PER_SEARCH: usize = 1 << 16;

/// The texts of some segments, with a line feed after each.
#[derive(Debug, Default)]
pub struct Joined {
    pub text: String,
    /// Where each segment starts, and then the end of the text.
    starts: Vec<u32>,
    scans: AtomicUsize,
    grams: OnceLock<Grams>,
    searches: Mutex<HashMap<Search, Found>>,
}

/// The first matches of a quote.
#[derive(Debug, Default)]
struct Found {
    starts: Vec<u32>,
    are_all: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Search {
    quote: String,
    segments: Range<usize>,
}

impl Joined {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut joined = Self {
            starts: vec![0],
            ..Self::default()
        };
        for text in texts {
            joined.text.extend([text, "\n"]);
            joined.starts.push(joined.text.len() as u32);
        }
        joined
    }

    /// The byte at which the `nth` of the joined segments starts.
    pub fn start_of(&self, nth: usize) -> usize {
        self.starts[nth] as usize
    }

    /// Which of the joined segments byte `at` is in.
    pub fn segment_at(&self, at: usize) -> usize {
        let starts = &self.starts[..self.starts.len() - 1];
        starts.partition_point(|&start| start as usize <= at) - 1
    }

    /// How far byte `at` is into its segment.
    pub fn offset_at(&self, at: usize) -> usize {
        at - self.start_of(self.segment_at(at))
    }

    /// The first two of `quote`'s matches in the segments `within`. Two show that it is ambiguous.
    pub fn first_two(&self, quote: &str, within: &Range<usize>) -> Vec<usize> {
        (0..2)
            .map_while(|nth| self.nth(quote, within, nth))
            .collect()
    }

    /// Where the `nth` match of `quote` starts, counting from 0.
    pub fn nth(&self, quote: &str, within: &Range<usize>, nth: usize) -> Option<usize> {
        let has_enough = |starts: &[u32]| starts.len() > nth;
        let start = self.ask(quote, within, has_enough, |starts| starts.get(nth).copied());
        start.map(|start| start as usize)
    }

    /// How many matches of `quote` come before the one at byte `start`. None if none starts there.
    pub fn count_before(&self, quote: &str, within: &Range<usize>, start: usize) -> Option<usize> {
        let start = start as u32;
        let has_enough = |starts: &[u32]| starts.last().is_some_and(|&last| last >= start);
        let find = |starts: &[u32]| starts.binary_search(&start).ok();
        self.ask(quote, within, has_enough, find)
    }

    /// Gives `answer` the first of `quote`'s matches: enough of them, or else all.
    ///
    /// A search goes on from where the last for that quote stopped. Findings that count their way along one quote
    /// would otherwise take quadratic time.
    fn ask<T>(
        &self,
        quote: &str,
        within: &Range<usize>,
        has_enough: impl Fn(&[u32]) -> bool,
        answer: impl FnOnce(&[u32]) -> T,
    ) -> T {
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let search = Search {
            quote: quote.into(),
            segments: within.clone(),
        };
        let found = searches.entry(search).or_default();
        while !found.are_all && !has_enough(&found.starts) {
            let after_last = found.starts.last().map(|&last| last as usize + quote.len());
            let bytes =
                after_last.unwrap_or(self.start_of(within.start))..self.start_of(within.end);
            let wanted = found.starts.len().clamp(2, MOST_PER_SEARCH);
            let more = self.matches(quote, bytes, wanted);
            room::take_blocking(more.len() * size_of::<usize>());
            found.are_all = more.len() < wanted;
            found.starts.extend(more.into_iter().map(|at| at as u32));
        }
        answer(&found.starts)
    }

    /// Where `quote`'s matches start. They do not overlap, and there are at most `most`.
    fn matches(&self, quote: &str, bytes: Range<usize>, most: usize) -> Vec<usize> {
        let index_would_help = quote.len() >= GRAM && bytes.len() >= SHORT;
        if index_would_help {
            let earlier_scans = self.scans.fetch_add(1, Ordering::Relaxed);
            if earlier_scans >= SCANS {
                return self.indexed_matches(quote.as_bytes(), bytes, most);
            }
        }
        memchr::memmem::find_iter(&self.text.as_bytes()[bytes.clone()], quote)
            .map(|at| bytes.start + at)
            .take(most)
            .collect()
    }

    fn indexed_matches(&self, quote: &[u8], bytes: Range<usize>, most: usize) -> Vec<usize> {
        let text = &self.text.as_bytes()[..bytes.end];
        let grams = self.grams.get_or_init(|| Grams::new(self.text.as_bytes()));
        let (offset, places) = grams.rarest(quote);
        let first = places.partition_point(|&at| (at as usize) < bytes.start + offset);
        let mut matches = Vec::new();
        let mut free_from = 0;
        for &place in &places[first..] {
            let at = place as usize - offset;
            if at >= bytes.end || matches.len() == most {
                break;
            }
            if at >= free_from && text[at..].starts_with(quote) {
                matches.push(at);
                free_from = at + quote.len();
            }
        }
        matches
    }
}

/// Where each run of [`GRAM`] bytes occurs, in buckets by its hash.
#[derive(Debug)]
struct Grams {
    /// Where each bucket starts in `places`.
    starts: Vec<u32>,
    /// Offsets in the text. They are in order within a bucket.
    places: Vec<u32>,
}

impl Grams {
    const BITS: u32 = 18;

    fn bucket(gram: &[u8]) -> usize {
        let number = u32::from_le_bytes([gram[0], gram[1], gram[2], gram[3]]);
        (number.wrapping_mul(0x9e37_79b1) >> (32 - Self::BITS)) as usize
    }

    /// A counting sort: it finds where each bucket ends, and then fills each from its end.
    fn new(text: &[u8]) -> Self {
        room::take_blocking((text.len() + (1 << Self::BITS)) * size_of::<u32>());
        let mut starts = vec![0; (1 << Self::BITS) + 1];
        for gram in text.windows(GRAM) {
            starts[Self::bucket(gram)] += 1;
        }
        for bucket in 1..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        let mut places = vec![0; text.windows(GRAM).len()];
        for (at, gram) in text.windows(GRAM).enumerate().rev() {
            let start = &mut starts[Self::bucket(gram)];
            *start -= 1;
            places[*start as usize] = at as u32;
        }
        Self { starts, places }
    }

    fn places_of(&self, gram: &[u8]) -> &[u32] {
        let bucket = Self::bucket(gram);
        &self.places[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    /// The offset in `quote` of its rarest run, and the places where that run may be.
    fn rarest(&self, quote: &[u8]) -> (usize, &[u32]) {
        let runs = quote.windows(GRAM).map(|gram| self.places_of(gram));
        runs.enumerate()
            .min_by_key(|(_, places)| places.len())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_feed_belongs_to_the_segment_before_it() {
        let joined = Joined::new(["ab", "", "c"].into_iter());
        assert_eq!([0, 2, 3, 4].map(|at| joined.segment_at(at)), [0, 0, 1, 2]);
        assert_eq!([0, 2, 3, 4].map(|at| joined.offset_at(at)), [0, 2, 0, 0]);
    }

    #[test]
    fn the_index_finds_what_a_scan_finds() {
        let lines: Vec<_> = (0..900).map(|line| format!("aaaaaaa {line}")).collect();
        let joined = Joined::new(lines.iter().map(String::as_str));
        let bytes = joined.start_of(10)..joined.start_of(800);
        for quote in ["aaaa", "a 77", "9\naa", "absent"] {
            let scanned: Vec<_> = joined.text[bytes.clone()]
                .match_indices(quote)
                .map(|(at, _)| bytes.start + at)
                .collect();
            assert_eq!(
                joined.indexed_matches(quote.as_bytes(), bytes.clone(), usize::MAX),
                scanned
            );
        }
    }
}
