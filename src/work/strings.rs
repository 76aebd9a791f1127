//! What string tables share: a key, a note and a place in the file for each value.

use std::ops::Range;

use super::document::span;
use super::splice::{Change, Escapes, Patch};
use super::text::LineCounter;
use super::{Document, Kind, Layout, Segment};

pub const UNTRANSLATABLE: &str = "untranslatable";
pub const PLURAL_FORMS: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub key: String,
    /// Tells apart strings that may share a key: gettext's context, or an XLIFF `<file>`.
    pub context: String,
    /// Where the file holds it beside the value.
    pub source: Option<String>,
    pub note: String,
    pub flags: Vec<String>,
    pub plural: Option<Plural>,
    pub max_length: Option<usize>,
    /// The value as it is written, in bytes of the file's text. None if it is not written.
    pub raw: Option<Range<usize>>,
    /// Where to write a value that is not written.
    pub slot: Option<Box<Slot>>,
    /// All that belongs to the string, its key too.
    pub whole: Range<usize>,
    /// The lines of `whole`.
    pub lines: Range<u32>,
    /// For an item of a list, and a missing JSON string, the steps down to it.
    pub path: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Plural {
    /// What the forms of one message share.
    pub group: String,
    pub form: String,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
}

impl Slot {
    pub fn fill(&self, written: &str) -> Patch {
        Patch {
            range: self.range.clone(),
            text: format!("{}{written}{}", self.before, self.after),
        }
    }
}

/// One level of a nested key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Name(String),
    Index(usize),
}

impl Entry {
    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// Whether both are plural forms of one message.
    pub fn shares_message(&self, other: &Self) -> bool {
        let groups = self.plural.as_ref().zip(other.plural.as_ref());
        self.context == other.context
            && groups.is_some_and(|(ours, theirs)| ours.group == theirs.group)
    }

    pub fn add_note(&mut self, note: &str) {
        if !self.note.is_empty() && !note.trim().is_empty() {
            self.note.push('\n');
        }
        self.note.push_str(note.trim());
    }
}

/// Fills a document with strings, in the file's order.
pub struct Table<'a> {
    pub document: &'a mut Document,
    text: &'a str,
    lines: LineCounter<'a>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, document: &'a mut Document) -> Self {
        document.layout = Layout::Strings;
        Self {
            document,
            text,
            lines: LineCounter::new(text),
        }
    }

    pub fn push(&mut self, mut entry: Entry, escapes: &dyn Escapes) {
        let raw = entry
            .raw
            .clone()
            .unwrap_or(entry.whole.start..entry.whole.start);
        let (first, line) = (
            self.lines.line_of(entry.whole.start),
            self.lines.line_of(raw.start),
        );
        entry.lines = first..self.lines.line_of(entry.whole.end) + 1;
        let (written, value) = (
            &self.text[raw.clone()],
            escapes.value(&self.text[raw.clone()]),
        );
        let text = if value == written {
            span(raw)
        } else {
            self.document.store(self.text, &value)
        };
        self.document.paired |= entry.source.is_some();
        self.document.segments.push(Segment {
            text,
            line,
            ..Segment::default()
        });
        self.document.entries.push(entry);
    }

    pub fn finish(self) {
        let Document {
            entries, segments, ..
        } = self.document;
        let mut first =
            foldhash::HashMap::with_capacity_and_hasher(entries.len(), Default::default());
        for (index, entry) in entries.iter().enumerate() {
            let earlier = *first.entry((&entry.context, &entry.key)).or_insert(index);
            if earlier != index {
                segments[earlier].kind = Kind::Duplicate;
                segments[index].kind = Kind::Duplicate;
            }
        }
    }
}

/// For each of the `missing` strings, the nearest that suit above it and below it, of those that the file has.
pub fn neighbours<'a>(
    document: &'a Document,
    missing: &[Change],
    suits: fn(&Entry) -> bool,
) -> Vec<[Option<&'a Entry>; 2]> {
    let usable = |&segment: &usize| {
        document.segments[segment].kind != Kind::Missing && suits(&document.entries[segment])
    };
    let present: Vec<_> = (0..document.len()).filter(usable).collect();
    let around = |&(segment, _): &Change| {
        let below = present.partition_point(|&other| other < segment);
        [below.checked_sub(1), Some(below)].map(|at| Some(&document.entries[*present.get(at?)?]))
    };
    missing.iter().map(around).collect()
}
