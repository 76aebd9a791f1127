//! Reading a diff line by line, into a section for each changed file.

use std::ops::Range;

use super::header::{Header, names_a_file};
use super::hunk::Hunk;
use crate::work::formats::common::contract::Fault;
use crate::work::model::{Document, Kind, Section, Segment, span};
use crate::work::text::lines;

/// How the lines start that end a hunk, even one whose header promises more.
const HUNK_ENDS: [&str; 7] = [
    "diff -",
    "Index: ",
    "commit ",
    "From ",
    "Binary files ",
    "Only in ",
    "```",
];

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    document
        .segments
        .reserve(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    let mut reader = Reader {
        text,
        document,
        section_start: 0,
        header: Header::default(),
        in_header: false,
        hunk: None,
        has_changes: false,
    };
    let mut lines = lines(text);
    while let Some(range) = lines.next() {
        let next_two = || {
            let mut ahead = lines.clone().map(|range| &text[range]);
            std::array::from_fn(|_| ahead.next().unwrap_or_default())
        };
        let segment = reader.segment(range, next_two);
        reader.document.segments.push(segment);
    }
    reader.close_section();
    if !reader.has_changes && !text.trim().is_empty() {
        return Err(Fault::on_line(1, "it has no hunk"));
    }
    Ok(())
}

struct Reader<'a> {
    text: &'a str,
    document: &'a mut Document,
    /// The first segment of the file that is being read.
    section_start: usize,
    header: Header,
    /// The file's first line has been read, and its first hunk has not.
    in_header: bool,
    hunk: Option<Hunk>,
    /// A hunk or a change of another kind has been seen, so the text is a diff.
    has_changes: bool,
}

impl<'a> Reader<'a> {
    /// The segment of the line at these bytes. Looking at the next two is slow, so it is done only at need.
    fn segment(&mut self, range: Range<usize>, next_two: impl Fn() -> [&'a str; 2]) -> Segment {
        let line = &self.text[range.clone()];
        let whole_line = |kind| Segment {
            text: span(range.clone()),
            kind,
            ..Segment::default()
        };
        let names_file = line.starts_with("--- ") && names_a_file(line, next_two());
        if let Some(hunk) = &mut self.hunk {
            let belongs = match line.as_bytes().first() {
                // As in `\ No newline at end of file`.
                Some(b'\\') => return whole_line(Kind::Meta),
                Some(b'+' | b' ') => true,
                // A removed `-- a` above an added `++ b` looks like the names of a file.
                Some(b'-') if names_file => {
                    hunk.expects_last_pair() || self.header.is_from_git && hunk.expects_both_sides()
                }
                // A mailed patch ends with the mark of a signature.
                Some(b'-') => !(hunk.is_complete() && line == "-- "),
                Some(b'@') if line.starts_with("@@") => false,
                // Editors strip the sign from an unchanged line that is blank.
                None => !hunk.is_complete() || has_sign(next_two()[0]),
                Some(_) => {
                    !hunk.is_complete() && !HUNK_ENDS.iter().any(|end| line.starts_with(end))
                }
            };
            if belongs {
                return hunk.segment(line, range);
            }
            self.hunk = None;
        }
        if line.starts_with("@@") {
            self.hunk = Some(Hunk::parse(line));
            self.in_header = false;
            self.has_changes = true;
            return whole_line(Kind::Hunk);
        }
        let opens_file = line.starts_with("diff -")
            || line.starts_with("Index: ")
            || names_file && !self.in_header;
        if opens_file {
            self.close_section();
            self.in_header = true;
        }
        self.between_hunks(line);
        whole_line(if opens_file {
            Kind::Heading
        } else {
            Kind::Meta
        })
    }

    fn between_hunks(&mut self, line: &str) {
        let opens_commit =
            line.starts_with("commit ") || line.starts_with("From ") && self.header.name.is_some();
        if opens_commit {
            self.close_section();
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            self.binary_change(line);
        } else if self.in_header {
            self.header.take_in(line);
            self.has_changes |= self.header.is_from_git;
        }
    }

    fn binary_change(&mut self, line: &str) {
        let not_shown = match &self.header.name {
            Some(name) if self.in_header => {
                self.header.remarks.push("binary".into());
                format!("the change to {name}, which is binary")
            }
            _ => line.into(),
        };
        self.document.not_shown.push(not_shown);
        self.in_header = false;
        self.has_changes = true;
    }

    /// Makes a section of the lines since the last. Lines that are of no file go under the diff's own name.
    fn close_section(&mut self) {
        let segments = self.section_start..self.document.len();
        let Header {
            name, mut remarks, ..
        } = std::mem::take(&mut self.header);
        self.section_start = segments.end;
        self.in_header = false;
        if segments.is_empty() {
            return;
        }
        remarks.dedup();
        self.document.sections.push(Section {
            name: name.unwrap_or_else(|| self.document.name.clone()),
            remark: (!remarks.is_empty()).then(|| remarks.join(", ")),
            segments,
            ..Section::default()
        });
    }
}

fn has_sign(line: &str) -> bool {
    line.starts_with(['+', '-', ' ']) && !line.starts_with("--- ")
}
