//! What a string table knows about each of its strings, besides the text.

use std::ops::Range;

use super::meter::Meter;
use crate::packet::limits::SEGMENTS_PER_STRING;

/// The flag of a string that its file says must not be translated.
pub const UNTRANSLATABLE: &str = "untranslatable";

/// The flag of a number, `true`, `null` or an empty list, which is shown as it is written.
pub const LITERAL: &str = "literal";

/// Unicode's names for plural forms, in their usual order.
pub const PLURAL_FORMS: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

/// One string of a table. All of its byte ranges are in the file's decoded text.
#[derive(Clone, Debug, Default)]
pub struct TableString {
    pub key: String,
    /// Tells apart strings that may share a key: gettext's context, or an XLIFF `<file>`.
    pub context: String,
    /// The source text, in formats that hold it beside the value.
    pub source: Option<String>,
    pub note: String,
    pub flags: Vec<String>,
    pub plural: Option<Plural>,
    /// The most characters that the value may have.
    pub max_length: Option<usize>,
    /// The value as it is written, with its escapes. None if it is not written.
    pub raw: Option<Range<usize>>,
    /// Where to write a value that is not written.
    pub slot: Option<Box<Slot>>,
    /// All that belongs to the string, including its key.
    pub whole: Range<usize>,
    /// The lines of `whole`.
    pub lines: Range<u32>,
    /// The steps down to an item of a list, or to a missing string of a nested table.
    pub path: Vec<Step>,
}

/// Says that a string is one plural form of a message.
#[derive(Clone, Debug)]
pub struct Plural {
    /// The key that the forms of one message share.
    pub group: String,
    /// `0`, `1`… in gettext, and one of [`PLURAL_FORMS`] elsewhere.
    pub form: String,
}

/// A place for a value: `range` is replaced by `before`, the value and `after`.
#[derive(Clone, Debug)]
pub struct Slot {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
}

/// One level of a nested key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Name(String),
    Index(usize),
}

impl TableString {
    /// Its context and key, which together should be unique in a file.
    pub fn identity(&self) -> (&str, &str) {
        (&self.context, &self.key)
    }

    /// How many segments it counts as. A file can repeat one long key, note or source over many strings.
    pub fn weight(&self) -> usize {
        let source = self.source.as_deref().unwrap_or_default();
        let group = self.plural_group().unwrap_or_default();
        let texts = [&self.key, &self.context, &self.note, source, group];
        let text_bytes: usize = texts.map(str::len).iter().sum();
        let flag_bytes: usize = self.flags.iter().map(String::len).sum();
        let listed = self.flags.len() + self.path.len() + usize::from(self.slot.is_some());
        SEGMENTS_PER_STRING + listed + Meter::units_of(text_bytes + flag_bytes)
    }

    /// The key of the plural message that it is a form of.
    pub fn plural_group(&self) -> Option<&str> {
        self.plural.as_ref().map(|plural| plural.group.as_str())
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// Whether both are plural forms of one message.
    pub fn shares_message(&self, other: &Self) -> bool {
        self.plural.is_some()
            && self.context == other.context
            && self.plural_group() == other.plural_group()
    }

    /// Adds a line to the note, unless it is blank.
    pub fn add_note(&mut self, note: &str) {
        let note = note.trim();
        if !self.note.is_empty() && !note.is_empty() {
            self.note.push('\n');
        }
        self.note.push_str(note);
    }
}

impl Plural {
    pub fn new(group: impl Into<String>, form: impl Into<String>) -> Self {
        Self {
            group: group.into(),
            form: form.into(),
        }
    }

    /// Whether it is `other`, the form that every language has.
    pub fn is_other(&self) -> bool {
        self.form == "other"
    }
}
