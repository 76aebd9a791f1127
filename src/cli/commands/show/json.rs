//! `show --json`. Segments are written as they are read, so the output is never held in memory.

use std::borrow::Cow;
use std::io::{Result, Write};

use serde::{Serialize, Serializer};

use crate::packet::{FileRole, Review};
use crate::printable;
use crate::work::{Format, Intake, Kind, Layout, Position, Work};

#[derive(Serialize)]
struct Shown<'a> {
    digest: &'a str,
    files: Vec<File<'a>>,
    reviews: &'a [Review],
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

struct Segments<'a>(&'a Work, usize);

impl Serialize for Segments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let (work, document) = (self.0, &self.0.documents[self.1]);
        serializer.collect_seq(
            document
                .segments
                .iter()
                .enumerate()
                .map(|(index, segment)| Segment {
                    n: index + 1,
                    key: document.key(index),
                    text: document.text(index),
                    source: work.source_text(Position {
                        document: self.1,
                        segment: index,
                    }),
                    kind: Some(segment.kind).filter(|&kind| kind != Kind::Plain),
                    line: Some(segment.line).filter(|&line| {
                        line > 0 && !matches!(document.layout, Layout::Prose | Layout::Code)
                    }),
                    note: document.note(index),
                }),
        )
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
        let plain = fragment
            .bytes()
            .fold(true, |plain, byte| plain & (byte <= b'~'));
        writer.write_all(
            if plain {
                fragment.into()
            } else {
                printable::json(fragment)
            }
            .as_bytes(),
        )
    }
}

pub fn write(
    out: &mut impl Write,
    Intake {
        order,
        digest,
        work,
        ..
    }: &Intake,
) -> Result<()> {
    let files = work
        .documents
        .iter()
        .enumerate()
        .map(|(index, document)| File {
            name: &document.name,
            role: match document.role {
                FileRole::Work => "work",
                FileRole::Source => "source",
                FileRole::Reference => "reference",
            },
            format: document.format(),
            segments: Segments(work, index),
            not_shown: &document.not_shown,
            notices: &document.notices,
            sections: Vec::from_iter(document.sections.iter().map(|section| Section {
                name: &section.name,
                remark: section.remark.as_deref(),
                first: section.segments.start + 1,
                last: section.segments.end,
            })),
        });
    let shown = Shown {
        digest,
        files: files.collect(),
        reviews: &order.reviews,
    };
    shown.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out, Printable,
    ))?;
    writeln!(out)
}
