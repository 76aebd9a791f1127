//! CSV and TSV, a segment a field. It is scanned here because an edit needs the bytes of each field.

use std::ops::Range;

use super::document::span;
use super::format::{self, Fault};
use super::splice::{self, Change, Escapes, Patch};
use super::text::{self, LineCounter};
use super::{Document, Layout, Segment};

/// Of those that fit a file equally well, the last is taken: it is the least likely to be part of a value.
const DELIMITERS: &[u8] = b",|;\t";

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    document.layout = Layout::Grid;
    let (dialect, mut lines) = (Dialect::of(&document.name, text), LineCounter::new(text));
    let mut line = 1;
    dialect.fields(text, |raw, row, column| {
        line = if column == 0 {
            lines.line_of(raw.start)
        } else {
            line
        };
        let (written, value) = (&text[raw.clone()], dialect.value(&text[raw.clone()]));
        let range = match written.len() - value.len() {
            0 => span(raw),
            2 if written[1..].starts_with(&*value) => span(raw.start + 1..raw.end - 1),
            _ => document.store(text, &value),
        };
        document.segments.push(Segment {
            text: range,
            line,
            row,
            column,
            ..Segment::default()
        });
    })
}

pub fn write(document: &Document, changes: &[Change]) -> Result<Vec<Patch>, String> {
    let (file, mut patches) = (&document.buffer.file, Vec::new());
    let (dialect, mut changes, mut segment) = (
        Dialect::of(&document.name, file),
        changes.iter().peekable(),
        0,
    );
    let scanned = dialect.fields(file, |range, _, column| {
        if let Some((_, text)) = changes.next_if(|change| change.0 == segment) {
            // A row of one empty field would be a blank line, which is no row.
            let alone = column == 0 && file.as_bytes().get(range.end) != Some(&dialect.delimiter);
            let text = if alone && text.is_empty() {
                Ok("\"\"".into())
            } else {
                splice::respell(&dialect, &file[range.clone()], text)
            };
            patches.push(text.map(|text| Patch { range, text }));
        }
        segment += 1;
    });
    scanned.map_err(|fault| fault.why)?;
    let patches: Vec<Patch> = patches.into_iter().collect::<Result<_, _>>()?;
    let (mut after, mut copied) = (String::new(), 0);
    for Patch { range, text } in &patches {
        after.extend([
            &file[std::mem::replace(&mut copied, range.end)..range.start],
            text,
        ]);
    }
    if Dialect::of(&document.name, &(after + &file[copied..])).delimiter != dialect.delimiter {
        return Err("its delimiter is in doubt, and that text would change how it is read: edit the whole file".into());
    }
    Ok(patches)
}

struct Dialect {
    delimiter: u8,
    line_end: &'static str,
}

impl Dialect {
    /// The delimiter is the one that cuts the most rows into the same number of fields. Sniffing libraries were
    /// misled by title rows above decimal commas.
    fn of(name: &str, text: &str) -> Self {
        let sample = &text[..text.floor_char_boundary(16 << 10)];
        let with = |delimiter| Self {
            delimiter,
            line_end: text::line_end(text),
        };
        let stated = sample
            .strip_prefix("sep=")
            .and_then(|rest| rest.bytes().next());
        let named = (format::extension(name) == "tsv" && sample.contains('\t')).then_some(b'\t');
        let present = DELIMITERS
            .iter()
            .copied()
            .filter(|&delimiter| sample.contains(char::from(delimiter)));
        let rated = present.map(|delimiter| (with(delimiter).even_rows(sample), delimiter));
        let fitting = || {
            rated
                .filter(|(rows, _)| rows.1 > 0)
                .max_by_key(|(rows, _)| *rows)
                .map(|(_, delimiter)| delimiter)
        };
        with(
            stated
                .filter(|byte| DELIMITERS.contains(byte))
                .or(named)
                .or_else(fitting)
                .unwrap_or(b','),
        )
    }

    /// How many rows have the commonest number of fields: those with no stray quote, and then all of them.
    /// None do if most rows are a single field.
    fn even_rows(&self, mut sample: &str) -> (usize, usize) {
        let mut rows: Vec<(u32, bool)> = Vec::new();
        while !sample.is_empty() {
            let scanned = self.fields(sample, |raw, _, column| {
                let field = sample[raw].as_bytes();
                let stray = field.contains(&b'"')
                    && (field[0] != b'"' || closing_quote(field) != Some(field.len()));
                let earlier = rows.pop_if(|_| column > 0).is_some_and(|(_, stray)| stray);
                rows.push((column + 1, earlier || stray));
            });
            // The rows after a fault count too, or a broken file would be read with whichever delimiter hides it.
            let next = scanned
                .err()
                .and_then(|fault| text::lines(sample).nth(fault.line));
            sample = next.map_or("", |line| &sample[line.start..]);
        }
        let all = rows.len();
        rows.retain(|&(width, _)| width > 1);
        rows.sort_unstable();
        let counts = rows
            .chunk_by(|a, b| a.0 == b.0)
            .map(|even| (even.partition_point(|row| !row.1), even.len()));
        counts
            .max()
            .filter(|_| rows.len() * 4 >= all)
            .unwrap_or_default()
    }

    fn ends_field(&self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    /// Calls `field` with the bytes, row (from 1) and column (from 0) of each.
    fn fields(
        &self,
        text: &str,
        mut field: impl FnMut(Range<usize>, u32, u32),
    ) -> Result<(), Fault> {
        let (bytes, mut at, mut row, mut column) = (text.as_bytes(), 0, 1, 0);
        while at < bytes.len() || column > 0 {
            let bare = |from: usize| {
                from + bytes[from..]
                    .iter()
                    .take_while(|&&byte| !self.ends_field(byte))
                    .count()
            };
            let end = match bytes
                .get(at)
                .filter(|&&byte| byte == b'"')
                .map(|_| closing_quote(&bytes[at..]))
            {
                None => bare(at),
                Some(Some(length)) if bare(at + length) == at + length => at + length,
                // Words that only start with a quotation, as in `"Yes", she said`.
                Some(Some(length)) if bare(at) >= at + length => bare(at),
                Some(_) => {
                    return Err(Fault::at(
                        text,
                        at,
                        "a quoted field is not closed, or has a quote that is not doubled",
                    ));
                }
            };
            let continues = bytes.get(end) == Some(&self.delimiter);
            if continues || column > 0 || end > at {
                field(at..end, row, column);
            }
            (row, column) = if continues {
                (row, column + 1)
            } else {
                (row + 1, 0)
            };
            at = (end + 1 + usize::from(bytes[end..].starts_with(b"\r\n"))).min(bytes.len());
        }
        Ok(())
    }
}

/// The length of the quoted field that starts `bytes`.
fn closing_quote(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr(b'"', &bytes[at..])? + 1;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

impl Escapes for Dialect {
    fn scan(&self, raw: &str, piece: &mut dyn FnMut(Range<usize>, &str)) -> bool {
        if !raw.starts_with('"') || closing_quote(raw.as_bytes()) != Some(raw.len()) {
            piece(0..raw.len(), raw);
            // Any delimiter is quoted, so that an edit cannot make the file look like another dialect.
            return !raw.bytes().any(|byte| {
                self.ends_field(byte) || byte == b'"' || DELIMITERS[1..].contains(&byte)
            });
        }
        piece(0..1, "");
        let mut at = 1;
        while at < raw.len() - 1 {
            let rest = &raw[at..raw.len() - 1];
            let (length, reads) = match rest.as_bytes() {
                [b'"', ..] => (2, "\""),
                [b'\r', b'\n', ..] => (2, "\n"),
                [b'\r', ..] => (1, "\n"),
                bytes => memchr::memchr2(b'"', b'\r', bytes)
                    .map_or((rest.len(), rest), |end| (end, &rest[..end])),
            };
            piece(at..at + length, reads);
            at += length;
        }
        piece(at..at + 1, "");
        true
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        vec![text.replace('"', "\"\"").replace('\n', self.line_end)]
    }

    fn whole_spellings(&self, text: &str) -> Vec<String> {
        vec![format!("\"{}\"", self.spellings(text).concat())]
    }
}
