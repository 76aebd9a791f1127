//! Writing new text into a file, changing as few of its bytes as will do.

use std::borrow::Cow;

use crate::packet::Edit;
use crate::work::formats::{self, Change, Changes, Patch, Writer, common_ends, with_references};
use crate::work::model::{Document, Kind};

impl Document {
    /// The edits, against the file's bytes, after which each of these segments reads as its new text.
    /// The segments must be in order. The error says why a text cannot be written to this file.
    pub fn splice(&self, new_texts: &[(usize, &str)]) -> Result<Vec<Edit>, String> {
        let changes: Vec<_> = new_texts
            .iter()
            .map(|&(segment, text)| Change { segment, text })
            .filter(|change| change.text != self.text(change.segment))
            .collect();
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let write = match formats::writer_of(self.format) {
            Writer::Text(write) if self.editable => write,
            Writer::Text(_) | Writer::ReadOnly => {
                return Err(format!("{} is read-only", self.name));
            }
        };
        if changes.iter().any(|change| self.gains_a_nul(change)) {
            return Err("a text file cannot hold a NUL character".into());
        }
        let is_missing = |change: &Change| self.segments[change.segment].kind == Kind::Missing;
        let (missing, present) = changes.into_iter().partition(is_missing);
        let mut patches = write(self, &Changes { present, missing })?;
        patches.sort_by_key(|patch| (patch.range.start, patch.range.end));
        self.as_edits(&patches)
    }

    /// The edits after which a string table says that it is in `language`, and has that language's plural forms.
    pub fn adapt(&self, language: &str) -> Result<Vec<Edit>, String> {
        let Some(format) = formats::by_id(self.format.id()) else {
            return Ok(Vec::new());
        };
        let mut patches = format.adapt(self, language)?;
        patches.retain(|patch| self.buffer.file[patch.range.clone()] != patch.text);
        patches.sort_by_key(|patch| patch.range.start);
        self.as_edits(&patches)
    }

    /// The edit that removes the end of a line of text or code, and so joins the next line to it.
    pub fn line_end(&self, segment: usize) -> Option<Edit> {
        if !self.editable || !self.format.is_lines() {
            return None;
        }
        let start = self.segments[segment].bytes().end;
        let end = match self.segments.get(segment + 1) {
            Some(next) => next.bytes().start,
            None => self.buffer.file.len(),
        };
        if start >= end {
            return None;
        }
        let removal = Patch {
            range: start..end,
            text: String::new(),
        };
        self.as_edits(&[removal]).ok()?.pop()
    }

    fn gains_a_nul(&self, change: &Change) -> bool {
        let count = |text: &str| text.matches('\0').count();
        count(change.text) > count(self.text(change.segment))
    }

    /// Turns patches of the decoded text, which are in order, into edits of the file's own bytes.
    fn as_edits(&self, patches: &[Patch]) -> Result<Vec<Edit>, String> {
        let respelled = with_references(self, patches);
        let patches = respelled.as_deref().unwrap_or(patches);
        let file = &self.buffer.file;
        let mut edits = Vec::new();
        // These two are one place, in the decoded text and in the file's bytes.
        let mut text_offset = 0;
        let mut byte_offset = self.charset.mark;
        for patch in patches {
            let common = common_ends(&file[patch.range.clone()], &patch.text);
            let range = common.strip(patch.range.clone());
            let text = &patch.text[common.strip(0..patch.text.len())];

            let starts_the_file = range.start == 0 && self.charset.mark == 0;
            let what_starts_there = if text.is_empty() {
                &file[range.end..]
            } else {
                text
            };
            if starts_the_file && what_starts_there.starts_with('\u{feff}') {
                return Err(
                    "a file cannot start with U+FEFF, which reads as a byte-order mark".into(),
                );
            }

            let skipped = file
                .get(text_offset..range.start)
                .ok_or("two of the changes overlap")?;
            let start = byte_offset + self.encode(skipped)?.len();
            let end = start + self.encode(&file[range.clone()])?.len();
            let bytes = self.encode(text)?.into_owned().into();
            edits.push(Edit {
                file: self.name.clone(),
                start,
                end,
                bytes,
            });
            text_offset = range.end;
            byte_offset = end;
        }
        Ok(edits)
    }

    fn encode<'a>(&self, text: &'a str) -> Result<Cow<'a, [u8]>, String> {
        self.charset.encode(text).map_err(|lacking| {
            let name = &self.name;
            let encoding = self.encoding().unwrap_or("UTF-8");
            format!(
                "{name} is saved as {encoding}, which has no {lacking}: use another character, or \
                 convert the file to UTF-8 first"
            )
        })
    }
}
