//! Finding a document's segments by line, by key and by their words.

use std::ops::{Range, RangeInclusive};
use std::sync::PoisonError;

use foldhash::HashMap;

use super::cell::Cell;
use super::document::Document;
use super::format::{Layout, Unit};
use super::joined::Joined;
use super::segment::Section;
use crate::room;

/// A segment of more bytes than this is not read from its start for each finding on it.
const BLOCK: usize = 4096;
/// About how much memory a key takes in the index, besides its text.
const INDEXED_KEY_BYTES: usize = 160;

impl Document {
    /// The segments of `within` that are on lines `first` to `last`, in order.
    pub(in crate::work) fn on_lines(
        &self,
        within: &Range<usize>,
        first: usize,
        last: usize,
    ) -> &[u32] {
        let lined = self.indexes.lined.get_or_init(|| {
            let has_line = |&segment: &u32| self.segments[segment as usize].line > 0;
            (0..self.len() as u32).filter(has_line).collect()
        });
        let count_before = |bound| lined.partition_point(|&segment| (segment as usize) < bound);
        let lined = &lined[count_before(within.start)..count_before(within.end)];

        let is_above = |segment: &u32| *self.lines_of(*segment as usize).end() < first;
        let is_below = |segment: &u32| *self.lines_of(*segment as usize).start() > last;
        let lined = &lined[lined.partition_point(is_above)..];
        let lined = &lined[..lined.partition_point(|segment| !is_below(segment))];

        // Hunks out of order defeat the search, and must not put a finding on another line.
        let is_on_them = |segment: &u32| !is_above(segment) && !is_below(segment);
        if lined.first().is_some_and(is_on_them) && lined.last().is_some_and(is_on_them) {
            lined
        } else {
            &[]
        }
    }

    /// A string covers the lines of its key and comments too. Any other segment has one line.
    fn lines_of(&self, segment: usize) -> RangeInclusive<usize> {
        if let Some(string) = self.strings.get(segment) {
            return string.lines.start as usize..=string.lines.end as usize - 1;
        }
        let line = self.segments[segment].line as usize;
        line..=line
    }

    /// The segments that have `key`. A plural message's own key means all of its forms.
    pub fn with_key(&self, key: &str) -> Vec<usize> {
        if self.layout == Layout::Grid {
            return self.find_cell(key).into_iter().collect();
        }
        let keys = self.indexes.keys.get_or_init(|| self.index_keys());
        keys.get(key).cloned().unwrap_or_default()
    }

    fn index_keys(&self) -> HashMap<String, Vec<usize>> {
        room::take_blocking(self.strings.len() * INDEXED_KEY_BYTES);
        let mut keys = HashMap::<String, Vec<usize>>::default();
        for (segment, string) in self.strings.iter().enumerate() {
            keys.entry(string.key.clone()).or_default().push(segment);
        }
        for (&segment, key) in &self.remarks.keys {
            keys.entry(key.clone()).or_default().push(segment);
        }
        // A string that has a plural message's key as its own keeps that key to itself.
        let mut forms = Vec::new();
        for (segment, string) in self.strings.iter().enumerate() {
            if let Some(group) = string.plural_group()
                && !keys.contains_key(group)
            {
                forms.push((group, segment));
            }
        }
        for (group, segment) in forms {
            keys.entry(group.into()).or_default().push(segment);
        }
        keys
    }

    /// The segment that `Worksheet!B7` names. `B7` is enough where there is one sheet.
    fn find_cell(&self, key: &str) -> Option<usize> {
        let (sheet_name, cell_name) = match key.rsplit_once('!') {
            Some((sheet, cell)) => (Some(sheet), cell),
            None => (None, key),
        };
        let sheet = match (sheet_name, &self.sections[..]) {
            (Some(name), _) if self.format.unit == Unit::WorksheetCell => {
                self.find_worksheet(name)?
            }
            (_, [only]) => only,
            _ => return None,
        };
        let wanted = Cell::parse(cell_name)?;
        let cells = &self.segments[sheet.segments.clone()];
        let found = cells.binary_search_by_key(&wanted, |cell| Cell {
            row: cell.row,
            column: cell.column,
        });
        Some(sheet.segments.start + found.ok()?)
    }

    /// The name may be quoted as in Excel's formulas: `'Bob''s sheet'`.
    fn find_worksheet(&self, name: &str) -> Option<&Section> {
        let unquoted = name
            .strip_prefix('\'')
            .and_then(|name| name.strip_suffix('\''))
            .map(|name| name.replace("''", "'"));
        self.sections
            .iter()
            .find(|sheet| sheet.name == name || Some(&sheet.name) == unquoted.as_ref())
    }

    /// The bytes in its longest segment.
    pub fn longest_segment(&self) -> usize {
        let lengths = self.segments.iter().map(|segment| segment.bytes().len());
        lengths.max().unwrap_or(0)
    }

    /// Whether a segment is better searched through [`Self::joined`], which remembers what it has found.
    pub(in crate::work) fn is_long(&self, segment: usize) -> bool {
        self.segments[segment].bytes().len() > BLOCK
    }

    /// How many characters a segment has before byte `at`.
    pub(in crate::work) fn characters_before(&self, segment: usize, at: usize) -> usize {
        let text = self.text(segment);
        if at < BLOCK {
            return text[..at].chars().count();
        }
        let between = |start: usize, end: usize| {
            let bytes = text.floor_char_boundary(start)..text.floor_char_boundary(end);
            text[bytes].chars().count()
        };
        let counted = self.indexes.characters.lock();
        let mut counted = counted.unwrap_or_else(PoisonError::into_inner);
        let before_blocks = counted.entry(segment).or_insert_with(|| {
            let mut counts = vec![0];
            for block in 0..text.len() / BLOCK {
                counts.push(counts[block] + between(block * BLOCK, (block + 1) * BLOCK));
            }
            counts
        });
        before_blocks[at / BLOCK] + between(at - at % BLOCK, at)
    }

    /// These segments as one text.
    pub(in crate::work) fn join(&self, segments: impl Iterator<Item = usize>) -> Joined {
        Joined::new(segments.map(|segment| self.text(segment)))
    }

    /// All of the segments as one text, which is kept for the next search.
    pub(in crate::work) fn joined(&self) -> &Joined {
        self.indexes.joined.get_or_init(|| {
            room::take_blocking(self.buffer.file.len() + self.buffer.decoded.len());
            let mut joined = self.join(0..self.len());
            joined.text.shrink_to_fit();
            joined
        })
    }
}
