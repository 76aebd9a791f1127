//! `show --json`. Segments are written as they are read, so the output is never held in memory.

use std::borrow::Cow;
use std::io::{Result, Write};

use serde::{Serialize, Serializer};

use crate::packet::{Digest, FileRole, Review};
use crate::printable;
use crate::work::{Format, Intake, Kind, Layout, Position, Work};

#[derive(Serialize)]
struct Shown<'a> {
    digest: &'a Digest,
    files: Vec<File<'a>>,
    reviews: &'a [Review],
    /// The work files that no lens checked.
    unchecked: &'a [&'a str],
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    role: &'static str,
    format: Format,
    segments: Segments<'a>,
    not_shown: &'a [String],
    notices: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    remark: Option<&'a str>,
    first: usize,
    last: usize,
}

#[derive(Serialize)]
struct Segment<'a> {
    n: usize,
    key: Option<Cow<'a, str>>,
    text: &'a str,
    source: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
}

/// One document's segments, each made only when it is written.
struct Segments<'a> {
    work: &'a Work,
    document: usize,
}

impl<'a> Segments<'a> {
    fn get(&self, index: usize) -> Segment<'a> {
        let document = &self.work.documents[self.document];
        let segment = &document.segments[index];
        let position = Position {
            document: self.document,
            segment: index,
        };
        // In prose and code a segment's number already says where it is.
        let tells_line =
            segment.line > 0 && !matches!(document.layout, Layout::Prose | Layout::Code);
        Segment {
            n: index + 1,
            key: document.key(index),
            text: document.text(index),
            source: self.work.source_text(position),
            kind: (segment.kind != Kind::Plain).then_some(segment.kind),
            line: tells_line.then_some(segment.line),
            note: document.note(index),
        }
    }
}

impl Serialize for Segments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let count = self.work.documents[self.document].len();
        serializer.collect_seq((0..count).map(|index| self.get(index)))
    }
}

/// Escapes what could act on a terminal, beyond what JSON requires.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        fragment: &str,
    ) -> Result<()> {
        // Unlike `all`, a fold has no early exit, so the compiler tests many bytes at once.
        let is_plain = fragment
            .bytes()
            .fold(true, |plain, byte| plain & (byte <= b'~'));
        if is_plain {
            writer.write_all(fragment.as_bytes())
        } else {
            writer.write_all(printable::json(fragment).as_bytes())
        }
    }
}

pub fn write(out: &mut impl Write, intake: &Intake, unchecked: &[&str]) -> Result<()> {
    let work = &intake.work;
    let indexes = 0..work.documents.len();
    let shown = Shown {
        digest: &intake.digest,
        files: indexes.map(|index| file(work, index)).collect(),
        reviews: &intake.order.reviews,
        unchecked,
    };
    let mut serializer = serde_json::Serializer::with_formatter(&mut *out, Printable);
    shown.serialize(&mut serializer)?;
    writeln!(out)
}

fn file(work: &Work, index: usize) -> File<'_> {
    let document = &work.documents[index];
    let sections = document.sections.iter().map(|section| Section {
        name: &section.name,
        remark: section.remark.as_deref(),
        first: section.segments.start + 1,
        last: section.segments.end,
    });
    File {
        name: &document.name,
        role: match document.role {
            FileRole::Work => "work",
            FileRole::Source => "source",
            FileRole::Reference => "reference",
        },
        format: document.format(),
        segments: Segments {
            work,
            document: index,
        },
        not_shown: &document.not_shown,
        notices: &document.notices,
        sections: sections.collect(),
    }
}
