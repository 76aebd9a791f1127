//! A document's indexes by line, key and quote, each built when it is first needed.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::{Document, Layout, grid};

/// Searches of a whole document that are made without an index, which costs about this many to build.
const SCANS: usize = 64;
const GRAM: usize = 4;

#[derive(Debug, Default)]
pub struct Lookup {
    /// The segments that have a line.
    lined: OnceLock<Vec<u32>>,
    keys: OnceLock<HashMap<String, Vec<usize>>>,
    joined: OnceLock<Joined>,
}

impl Document {
    /// The segments of `within` that are on these lines, in order.
    pub(super) fn on_lines(&self, within: &Range<usize>, first: usize, last: usize) -> &[u32] {
        let has_line = |&segment: &u32| self.segments[segment as usize].line > 0;
        let lined = self
            .lookup
            .lined
            .get_or_init(|| (0..self.len() as u32).filter(has_line).collect());
        let before = |bound: usize| lined.partition_point(|&segment| (segment as usize) < bound);
        let lined = &lined[before(within.start)..before(within.end)];
        let lines = |segment: &u32| match self.entries.get(*segment as usize) {
            Some(entry) => (entry.lines.start as usize, entry.lines.end as usize - 1),
            None => (
                self.segments[*segment as usize].line as usize,
                self.segments[*segment as usize].line as usize,
            ),
        };
        let lined = &lined[lined.partition_point(|segment| lines(segment).1 < first)..];
        let lined = &lined[..lined.partition_point(|segment| lines(segment).0 <= last)];
        // Hunks out of order defeat the search, and must not put a finding on another line.
        let right = |segment: &u32| lines(segment).1 >= first && lines(segment).0 <= last;
        if lined.first().is_some_and(right) && lined.last().is_some_and(right) {
            lined
        } else {
            &[]
        }
    }

    /// The segments that have `key`. A plural message's own key means all of its forms.
    pub(super) fn with_key(&self, key: &str) -> Vec<usize> {
        if self.layout == Layout::Grid {
            return grid::find(self, key).into_iter().collect();
        }
        let keys = self.lookup.keys.get_or_init(|| {
            let mut keys = HashMap::<_, Vec<_>>::default();
            let own = self.entries.iter().map(|entry| &entry.key).enumerate();
            for (segment, key) in own.chain(
                self.remarks
                    .keys
                    .iter()
                    .map(|(&segment, key)| (segment, key)),
            ) {
                keys.entry(key.clone()).or_default().push(segment);
            }
            let forms = self
                .entries
                .iter()
                .enumerate()
                .filter_map(|(at, entry)| Some((at, &entry.plural.as_ref()?.group)));
            for (segment, group) in forms
                .filter(|(_, group)| !keys.contains_key(*group))
                .collect::<Vec<_>>()
            {
                keys.entry(group.clone()).or_default().push(segment);
            }
            keys
        });
        keys.get(key).cloned().unwrap_or_default()
    }

    pub(super) fn joined(&self) -> &Joined {
        self.lookup
            .joined
            .get_or_init(|| Joined::new(self, 0..self.len()))
    }
}

/// Segments as one text, with a line feed after each.
#[derive(Debug, Default)]
pub struct Joined {
    pub text: String,
    /// Where each starts, and then the end.
    starts: Vec<u32>,
    scans: AtomicUsize,
    grams: OnceLock<Grams>,
    /// Every match of the quotes that findings count their way along.
    counted: Mutex<HashMap<Search, Vec<u32>>>,
}

/// A quote, and the segments searched.
type Search = (String, Range<usize>);

impl Joined {
    pub fn new(document: &Document, segments: impl Iterator<Item = usize>) -> Self {
        let mut joined = Self {
            starts: vec![0],
            ..Self::default()
        };
        for segment in segments {
            joined.text.extend([document.text(segment), "\n"]);
            joined.starts.push(joined.text.len() as u32);
        }
        joined
    }

    pub fn start_of(&self, nth: usize) -> usize {
        self.starts[nth] as usize
    }

    /// Which of the joined segments byte `at` is in, and where in it.
    pub fn locate(&self, at: usize) -> (usize, usize) {
        let nth =
            self.starts[..self.starts.len() - 1].partition_point(|&start| start as usize <= at) - 1;
        (nth, at - self.start_of(nth))
    }

    /// The first two of `quote`'s matches in the segments `within`.
    pub fn first_two(&self, quote: &str, within: &Range<usize>) -> Vec<usize> {
        self.matches(quote, within, 2)
    }

    /// Counting from 0.
    pub fn nth(&self, quote: &str, within: &Range<usize>, nth: usize) -> Option<usize> {
        if nth < SCANS {
            return self.matches(quote, within, nth + 1).get(nth).copied();
        }
        let mut counted = self.counted.lock().unwrap_or_else(PoisonError::into_inner);
        let all = || {
            self.matches(quote, within, usize::MAX)
                .into_iter()
                .map(|at| at as u32)
                .collect()
        };
        counted
            .entry((quote.into(), within.clone()))
            .or_insert_with(all)
            .get(nth)
            .map(|&at| at as usize)
    }

    fn matches(&self, quote: &str, within: &Range<usize>, most: usize) -> Vec<usize> {
        let (start, end) = (self.start_of(within.start), self.start_of(within.end));
        let (text, quote) = (&self.text.as_bytes()[..end], quote.as_bytes());
        if quote.len() < GRAM
            || end - start < 4096
            || self.scans.fetch_add(1, Ordering::Relaxed) < SCANS
        {
            return memchr::memmem::find_iter(&text[start..], quote)
                .map(|at| start + at)
                .take(most)
                .collect();
        }
        let (offset, places) = self
            .grams
            .get_or_init(|| Grams::new(self.text.as_bytes()))
            .rarest(quote);
        let places = &places[places.partition_point(|&at| (at as usize) < start + offset)..];
        let mut free_from = 0;
        let is_match = |&at: &usize| {
            let found = at >= free_from && text[at..].starts_with(quote);
            free_from = if found { at + quote.len() } else { free_from };
            found
        };
        places
            .iter()
            .map(|&at| at as usize - offset)
            .take_while(|&at| at < end)
            .filter(is_match)
            .take(most)
            .collect()
    }
}

/// Where each run of four bytes occurs, grouped by its hash.
#[derive(Debug)]
struct Grams {
    starts: Vec<u32>,
    places: Vec<u32>,
}

impl Grams {
    const BITS: u32 = 18;

    fn bucket(gram: &[u8]) -> usize {
        (u32::from_le_bytes([gram[0], gram[1], gram[2], gram[3]]).wrapping_mul(0x9e37_79b1)
            >> (32 - Self::BITS)) as usize
    }

    fn new(text: &[u8]) -> Self {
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

    /// The offset in `quote` of its rarest run, and the places where that may be.
    fn rarest(&self, quote: &[u8]) -> (usize, &[u32]) {
        let places = |bucket: usize| {
            &self.places[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
        };
        let runs = quote
            .windows(GRAM)
            .map(Self::bucket)
            .map(places)
            .enumerate();
        runs.min_by_key(|(_, places)| places.len())
            .unwrap_or_default()
    }
}
