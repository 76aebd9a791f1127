//! How a child process hands a document to its parent.
//!
//! The answer is the document's weight on a line, so that the parent can refuse it before it takes any memory. After
//! that comes an outline as one line of JSON, then each segment as six 32-bit numbers, and then
//! the text. A workbook has too many segments to send as JSON.

use std::io::{BufRead, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::work::model::{Document, Kind, Meter, Remarks, Section, Segment};

/// The kinds of segment that a binary format's reader may make. A kind is sent as its index here.
const KINDS: [Kind; 3] = [Kind::Plain, Kind::Heading, Kind::Meta];
/// Unpacked text counts this many times its size, since it is copied and indexed to place findings.
const TEXT_COPIES: usize = 4;

/// All of a document but its segments and their text.
#[derive(Serialize, Deserialize)]
struct Outline {
    segment_count: usize,
    text_bytes: usize,
    sections: Vec<Section>,
    not_shown: Vec<String>,
    notices: Vec<String>,
    remarks: Remarks,
}

/// The answer's first line: an outline, or why the file cannot be read.
type Heading = Result<Outline, String>;

pub fn send(document: Document, output: &mut impl Write) -> Result<()> {
    writeln!(output, "{}", weight(&document))?;
    let outline = Outline {
        segment_count: document.segments.len(),
        text_bytes: document.buffer.decoded.len(),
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
    writeln!(output, "0")?;
    send_heading(&Err(why), output)
}

/// How many segments a document of a binary format counts as.
pub fn weight(document: &Document) -> usize {
    let Remarks {
        keys,
        notes,
        tracked,
    } = &document.remarks;
    let remarks = keys.values().chain(notes.values());
    let said = document.not_shown.iter().chain(&document.notices);
    let of_words: usize = remarks
        .chain(said)
        .map(|words| 1 + Meter::units_of(2 * words.len()))
        .sum();
    let changes: usize = tracked.values().map(|changes| 1 + changes.len()).sum();
    let columns: usize = document
        .sections
        .iter()
        .map(|sheet| sheet.columns.len())
        .sum();
    let of_text = Meter::units_of(TEXT_COPIES * document.buffer.decoded.len());
    document.len() + of_words + changes + columns + of_text
}

fn send_heading(heading: &Heading, output: &mut impl Write) -> Result<()> {
    serde_json::to_writer(&mut *output, heading)?;
    Ok(output.write_all(b"\n")?)
}

/// Fills an empty document from a child's answer, unless its meter refuses that.
pub fn receive(mut answer: impl BufRead, document: &mut Document) -> Result<()> {
    let weight = next_line(&mut answer)?.trim().parse();
    if !document
        .meter
        .admits(weight.context("its reader gave no answer")?)
    {
        return Ok(());
    }
    let heading: Heading = serde_json::from_str(&next_line(&mut answer)?)?;
    let outline = heading.map_err(anyhow::Error::msg)?;
    document.segments.reserve_exact(outline.segment_count);
    for _ in 0..outline.segment_count {
        let mut numbers = [[0; 4]; 6];
        answer.read_exact(numbers.as_flattened_mut())?;
        document.segments.push(unpack(&numbers));
    }
    let mut text = vec![0; outline.text_bytes];
    answer.read_exact(&mut text)?;
    document.buffer.decoded = String::from_utf8(text)?;
    document.sections = outline.sections;
    document.not_shown = outline.not_shown;
    document.notices = outline.notices;
    document.remarks = outline.remarks;
    Ok(())
}

fn next_line(answer: &mut impl BufRead) -> Result<String> {
    let mut line = String::new();
    answer.read_line(&mut line)?;
    Ok(line)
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
        receive(&answer[..], &mut received).unwrap();
        assert_eq!([received.text(0), received.text(1)], ["Größe", "one\ntwo"]);
        assert_eq!(received.segments[0].kind, Kind::Heading);
        assert_eq!(received.note(1), Some("a\nnote"));
    }

    #[test]
    fn a_failure_arrives_with_its_reason() {
        let mut answer = Vec::new();
        send_failure("it has no pages".into(), &mut answer).unwrap();
        let error = receive(&answer[..], &mut empty()).unwrap_err();
        assert_eq!(error.to_string(), "it has no pages");
    }
}
