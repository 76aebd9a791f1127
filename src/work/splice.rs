//! Writing new text into a file, changing as few of its bytes as will do.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::{Document, Format, Kind, android, csv, json, po, text, xliff};
use crate::packet::Edit;

/// A segment, and what it should read as.
pub type Change<'a> = (usize, &'a str);

/// Replaces bytes of the file's decoded text.
pub struct Patch {
    pub range: Range<usize>,
    pub text: String,
}

impl Patch {
    pub fn insert(at: usize, text: String) -> Self {
        Self {
            range: at..at,
            text,
        }
    }
}

/// How a format spells a value.
pub trait Escapes {
    /// Calls `piece` with each stretch of `raw` in turn, and what it reads as. False if `raw` is not well formed.
    fn scan(&self, raw: &str, piece: &mut dyn FnMut(Range<usize>, &str)) -> bool;

    /// Ways to write `text` inside a value, the most usual first.
    fn spellings(&self, text: &str) -> Vec<String>;

    /// Ways to write `text` as all of a value.
    fn whole_spellings(&self, text: &str) -> Vec<String> {
        self.spellings(text)
    }

    /// Whether what reads as nothing, such as a hidden tag, outlives the words around it.
    fn keeps_silent_pieces(&self) -> bool {
        true
    }

    fn value<'a>(&self, raw: &'a str) -> Cow<'a, str> {
        let mut value = Cow::Borrowed("");
        self.scan(raw, &mut |range, reads| {
            if range.len() == raw.len() && reads == raw {
                value = raw.into()
            } else {
                value.to_mut().push_str(reads)
            }
        });
        value
    }
}

impl Document {
    /// The edits, against the file's bytes, after which each of these segments reads as its new text.
    /// The segments are in order. The error says why a text cannot be written to this file.
    pub fn splice(&self, changes: &[(usize, &str)]) -> Result<Vec<Edit>, String> {
        let differs = |&(segment, text): &Change| text != self.text(segment);
        let changes: Vec<_> = changes.iter().copied().filter(differs).collect();
        if !self.editable && !changes.is_empty() {
            return Err(format!("{} is read-only", self.name));
        }
        let adds_nul = |&(segment, text): &Change| {
            text.matches('\0').count() > self.text(segment).matches('\0').count()
        };
        if changes.iter().any(adds_nul) {
            return Err("a text file cannot hold a NUL character".into());
        }
        let (missing, present): (Vec<_>, Vec<_>) = changes
            .iter()
            .partition(|(segment, _)| self.segments[*segment].kind == Kind::Missing);
        let mut patches = match self.format {
            Format::Json | Format::Arb => json::write(self, &present, &missing)?,
            Format::Po => po::write(self, &present, &missing)?,
            Format::Xliff => xliff::write(self, &present, &missing)?,
            Format::Android => android::write(self, &present, &missing)?,
            Format::Csv => csv::write(self, &present)?,
            _ => present
                .iter()
                .map(|change| text::write(self, change))
                .collect::<Result<_, _>>()?,
        };
        patches.sort_by_key(|patch| (patch.range.start, patch.range.end));
        self.as_bytes(patches)
    }

    /// The edit that removes the end of a line of text or code, and so joins the next line to it.
    pub fn line_end(&self, segment: usize) -> Option<Edit> {
        let start = self.segments[segment].text.end as usize;
        let end = self
            .segments
            .get(segment + 1)
            .map_or(self.buffer.file.len(), |next| next.text.start as usize);
        let has_lines =
            self.editable && matches!(self.format, Format::Text | Format::Markdown | Format::Code);
        let patch = (has_lines && start < end).then(|| Patch {
            range: start..end,
            text: String::new(),
        })?;
        self.as_bytes(vec![patch]).ok()?.pop()
    }

    fn as_bytes(&self, patches: Vec<Patch>) -> Result<Vec<Edit>, String> {
        let file = &self.buffer.file;
        let encode = |text| {
            let encoding = self.encoding().unwrap_or("UTF-8");
            let lacks = |c| {
                format!(
                    "{} is saved as {encoding}, which has no {c}: save it as UTF-8 first",
                    self.name
                )
            };
            self.charset.encode(text).map_err(lacks)
        };
        let (mut edits, mut read, mut offset) = (Vec::new(), 0, self.charset.mark);
        for Patch { range, text } in &patches {
            let (head, tail) = common_ends(&file[range.clone()], text);
            let (range, text) = (
                range.start + head..range.end - tail,
                &text[head..text.len() - tail],
            );
            let after = if text.is_empty() {
                &file[range.end..]
            } else {
                text
            };
            if range.start == 0 && self.charset.mark == 0 && after.starts_with('\u{feff}') {
                return Err(
                    "a file cannot start with U+FEFF, which reads as a byte-order mark".into(),
                );
            }
            let start = offset
                + encode(
                    file.get(read..range.start)
                        .ok_or("two of the changes overlap")?,
                )?
                .len();
            (read, offset) = (range.end, start + encode(&file[range])?.len());
            edits.push(Edit {
                file: self.name.clone(),
                start,
                end: offset,
                bytes: encode(text)?.into_owned().into(),
            });
        }
        Ok(edits)
    }
}

/// `raw` changed to read as `new`, with its own spelling wherever the words stay.
pub fn respell(escapes: &dyn Escapes, raw: &str, new: &str) -> Result<String, String> {
    let mut pieces = Vec::new();
    let mut old = String::new();
    escapes.scan(raw, &mut |range, reads| {
        if raw[range.clone()] == *reads {
            let each = reads.char_indices().map(|(at, c)| (at, at + c.len_utf8()));
            pieces.extend(each.map(|(a, b)| {
                (
                    range.start + a..range.start + b,
                    old.len() + a..old.len() + b,
                )
            }));
        } else {
            pieces.push((range, old.len()..old.len() + reads.len()));
        }
        old.push_str(reads);
    });
    let (head, tail) = common_ends(&old, new);
    let one_hunk = vec![(head..old.len() - tail, head..new.len() - tail)];
    let rewrite = |hunks: &[Hunk], way: usize| {
        let (mut written, mut hunks) = (String::new(), hunks.iter().peekable());
        let mut deleting = 0..0;
        for (range, reads) in pieces
            .iter()
            .cloned()
            .chain([(raw.len()..raw.len(), old.len()..usize::MAX)])
        {
            // New words go inside the value's quotes, but outside a hidden tag that has just closed.
            let comes_first = range.start == 0 || raw[range.clone()].starts_with("</");
            let waits = |hunk: &Hunk| reads.is_empty() && (!hunk.0.is_empty() || comes_first);
            while let Some((gone, come)) =
                hunks.next_if(|hunk| hunk.0.start <= reads.start && !waits(hunk))
            {
                written += escapes.spellings(&new[come.clone()]).get(way)?;
                deleting = gone.clone();
            }
            let silent_stays = reads.is_empty()
                && (escapes.keeps_silent_pieces() || reads.start == deleting.start);
            if silent_stays || !deleting.contains(&reads.start) {
                written += &raw[range];
            }
        }
        Some(written)
    };
    let in_place = [word_hunks(&old, new, &one_hunk[0]), one_hunk];
    let in_place = in_place
        .iter()
        .flat_map(|hunks| (0..).map_while(|way| rewrite(hunks, way)).take(6));
    let found = in_place
        .into_iter()
        .find(|written| reads_as(escapes, written, new));
    found.map_or_else(|| spell(escapes, new), Ok)
}

/// `text` as all of a value.
pub fn spell(escapes: &dyn Escapes, text: &str) -> Result<String, String> {
    let found = escapes
        .whole_spellings(text)
        .into_iter()
        .find(|written| reads_as(escapes, written, text));
    found.ok_or_else(|| {
        match text
            .chars()
            .find(|c| c.is_control() && !matches!(c, '\n' | '\t' | '\r'))
        {
            Some(c) => format!(
                "this format cannot hold the character U+{:04X}",
                u32::from(c)
            ),
            None => "this format cannot hold that text".into(),
        }
    })
}

/// The patch that gives a string which the file has its new text.
pub fn respell_entry(
    document: &Document,
    escapes: &dyn Escapes,
    &(segment, text): &Change,
) -> Result<Patch, String> {
    let range = document.entries[segment]
        .raw
        .clone()
        .ok_or("that string has no place in the file")?;
    Ok(Patch {
        text: respell(escapes, &document.buffer.file[range.clone()], text)?,
        range,
    })
}

fn reads_as(escapes: &dyn Escapes, written: &str, text: &str) -> bool {
    let mut value = String::new();
    escapes.scan(written, &mut |_, reads| value.push_str(reads)) && value == text
}

/// Bytes of the old text, and those of the new that take their place.
type Hunk = (Range<usize>, Range<usize>);

/// `hunk`, cut down to the words that differ.
fn word_hunks(old: &str, new: &str, hunk: &Hunk) -> Vec<Hunk> {
    fn words(text: &str, range: Range<usize>) -> (Vec<&str>, Vec<usize>) {
        let words: Vec<_> =
            unicode_segmentation::UnicodeSegmentation::split_word_bounds(&text[range.clone()])
                .collect();
        let ends = words.iter().scan(range.start, |at, word| {
            *at += word.len();
            Some(*at)
        });
        let starts = [range.start].into_iter().chain(ends).collect();
        (words, starts)
    }
    let ((old, old_starts), (new, new_starts)) =
        (words(old, hunk.0.clone()), words(new, hunk.1.clone()));
    let deadline = Instant::now() + Duration::from_millis(200);
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
    let changed = operations
        .iter()
        .map(similar::DiffOp::as_tag_tuple)
        .filter(|(tag, ..)| *tag != DiffTag::Equal);
    changed
        .map(|(_, a, b)| {
            (
                old_starts[a.start]..old_starts[a.end],
                new_starts[b.start]..new_starts[b.end],
            )
        })
        .collect()
}

/// Bytes of the whole characters that `a` and `b` share at the start, and then at the end.
fn common_ends(a: &str, b: &str) -> (usize, usize) {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b)
            .take_while(|(a, b)| a == b)
            .map(|(c, _)| c.len_utf8())
            .sum()
    }
    let head = shared(a.chars(), b.chars());
    (
        head,
        shared(a[head..].chars().rev(), b[head..].chars().rev()),
    )
}
