//! How a child process hands a document to its parent.
//!
//! The answer is an outline as one line of JSON, then each segment as six 32-bit numbers, and then
//! the text. A workbook has too many segments to send as JSON.

use std::io::Write;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::work::model::{Document, Kind, Remarks, Section, Segment};

/// The kinds of segment that a binary format's reader may make. A kind is sent as its index here.
const KINDS: [Kind; 3] = [Kind::Plain, Kind::Heading, Kind::Meta];
const SEGMENT_BYTES: usize = 24;

/// All of a document but its segments and their text.
#[derive(Serialize, Deserialize)]
struct Outline {
    segment_count: usize,
    sections: Vec<Section>,
    not_shown: Vec<String>,
    notices: Vec<String>,
    remarks: Remarks,
}

/// The answer's first line: an outline, or why the file cannot be read.
type Heading = Result<Outline, String>;

pub fn send(document: Document, output: &mut impl Write) -> Result<()> {
    let outline = Outline {
        segment_count: document.segments.len(),
        sections: document.sections,
        not_shown: document.not_shown,
        notices: document.notices,
        remarks: document.remarks,
    };
    send_heading(&Ok(outline), output)?;
    for segment in &document.segments {
        output.write_all(pack(segment).as_flattened())?;
    }
    Ok(output.write_all(document.buffer.decoded.as_bytes())?)
}

pub fn send_failure(why: String, output: &mut impl Write) -> Result<()> {
    send_heading(&Err(why), output)
}

fn send_heading(heading: &Heading, output: &mut impl Write) -> Result<()> {
    serde_json::to_writer(&mut *output, heading)?;
    Ok(output.write_all(b"\n")?)
}

/// Fills an empty document from a child's answer.
pub fn receive(answer: &[u8], document: &mut Document) -> Result<()> {
    let line_end = memchr::memchr(b'\n', answer).context("its reader gave no answer")?;
    let (heading, rest) = answer.split_at(line_end + 1);
    let outline = serde_json::from_slice::<Heading>(heading)?.map_err(anyhow::Error::msg)?;
    let (segments, text) = rest
        .split_at_checked(outline.segment_count * SEGMENT_BYTES)
        .context("its reader was cut short")?;
    let (numbers, _) = segments.as_chunks();
    let (packed, _) = numbers.as_chunks();
    document.segments = packed.iter().map(unpack).collect();
    document.buffer.decoded = str::from_utf8(text)?.into();
    document.sections = outline.sections;
    document.not_shown = outline.not_shown;
    document.notices = outline.notices;
    document.remarks = outline.remarks;
    Ok(())
}

fn pack(segment: &Segment) -> [[u8; 4]; 6] {
    let Segment {
        ref text,
        kind,
        line,
        row,
        column,
    } = *segment;
    let kind = KINDS.iter().position(|&known| known == kind).unwrap_or(0) as u32;
    [text.start, text.end, kind, line, row, column].map(u32::to_le_bytes)
}

fn unpack(numbers: &[[u8; 4]; 6]) -> Segment {
    let [start, end, kind, line, row, column] = numbers.map(u32::from_le_bytes);
    Segment {
        text: start..end,
        kind: KINDS[kind as usize],
        line,
        row,
        column,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::FileRole;
    use crate::work::formats::PLAIN_TEXT;

    fn empty() -> Document {
        Document::empty("a", FileRole::Work, PLAIN_TEXT.format())
    }

    #[test]
    fn a_document_arrives_as_it_was_sent() {
        let mut sent = empty();
        sent.push_paragraph("Größe", Kind::Heading);
        let second = sent.push_paragraph("one\ntwo", Kind::Plain);
        sent.remarks.notes.insert(second, "a\nnote".into());
        let mut answer = Vec::new();
        send(sent, &mut answer).unwrap();

        let mut received = empty();
        receive(&answer, &mut received).unwrap();
        assert_eq!([received.text(0), received.text(1)], ["Größe", "one\ntwo"]);
        assert_eq!(received.segments[0].kind, Kind::Heading);
        assert_eq!(received.note(1), Some("a\nnote"));
    }

    #[test]
    fn a_failure_arrives_with_its_reason() {
        let mut answer = Vec::new();
        send_failure("it has no pages".into(), &mut answer).unwrap();
        let error = receive(&answer, &mut empty()).unwrap_err();
        assert_eq!(error.to_string(), "it has no pages");
    }
}
