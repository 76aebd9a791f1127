//! Findings that stand for many rows, and following those rows from one version to the next.

use std::borrow::Cow;

use crate::packet::{Covers, Finding};
use crate::work::{Document, Position, Spot, Work};

/// A segment as another version of its file would know it, since their numbers may differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Row {
    key: Option<String>,
    text: String,
}

impl Row {
    fn of(document: &Document, segment: usize) -> Self {
        Self {
            key: document.key(segment).map(Cow::into_owned),
            text: document.text(segment).into(),
        }
    }
}

/// The rows that a finding at `spot` stands for, unless they do not fit the work there.
pub fn covers_at<'a>(finding: &'a Finding, spot: Spot, work: &Work) -> Option<&'a Covers> {
    let segments = work.documents[spot.document].len();
    let covers = finding.covers.as_ref()?;
    (covers.fits(segments) && covers.contains(spot.first)).then_some(covers)
}

/// Each row that a finding at `spot` is about, whether that is one or many.
pub fn rows_of(finding: &Finding, spot: Spot, work: &Work) -> Vec<Row> {
    let row = |segment| Row::of(&work.documents[spot.document], segment);
    match covers_at(finding, spot, work) {
        Some(covers) => covers.runs().flatten().map(row).collect(),
        None => vec![row(spot.first)],
    }
}

/// Whether `text` would leave the string at `at` still to write: it is blank, or it is its source.
pub fn is_unwritten(work: &Work, at: Position, text: &str) -> bool {
    text.trim().is_empty() || work.source_text(at) == Some(text)
}

/// A finding on many rows of an earlier version, with only those that are still to write. None if
/// all have been written.
pub fn with_rows_left(finding: &Finding, work: &Work) -> Option<Finding> {
    let document = work.place(finding.at.as_ref()?)?.document;
    let segments = work.documents[document].len();
    let rows = finding.covers.as_ref()?.runs().flatten();
    let mut left = Covers::default();
    for segment in rows.take_while(|&segment| segment < segments) {
        let at = Position { document, segment };
        if is_unwritten(work, at, work.text(at)) {
            left.push(segment);
        }
    }
    let segment = left.runs().next()?.start;
    Some(Finding {
        at: Some(work.describe(Spot::whole(work, Position { document, segment }))),
        covers: Some(left),
        ..finding.clone()
    })
}

/// What a finding on many rows has in common with itself in another round: all but its count.
pub fn kind_of_many(finding: &Finding) -> Option<(&str, &str, String)> {
    finding.covers.as_ref()?;
    let file = finding.at.as_ref()?.file.as_deref()?;
    let words = finding.says.replace(|c: char| c.is_ascii_digit(), "");
    Some((&finding.lens, file, words))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::packet::File;

    fn work(text: &'static str) -> Work {
        Work::read(&[File::new("de.json", text)])
    }

    #[test]
    fn rows_stand_until_they_are_written() {
        let finding = json!({
            "says": "3 strings are empty",
            "at": {"file": "de.json", "key": "a"},
            "covers": {"count": 3, "rows": [[1, 3]]},
        });
        let finding: Finding = serde_json::from_value(finding).unwrap();
        let after = work(r#"{"a": "eins", "b": "", "c": "", "d": ""}"#);
        let left = with_rows_left(&finding, &after).unwrap();
        assert_eq!(left.covers.unwrap().rows, [[2, 3]]);
        assert_eq!(left.at.unwrap().key.unwrap(), "b");

        let written = work(r#"{"a": "1", "b": "2", "c": "3", "d": ""}"#);
        assert_eq!(with_rows_left(&finding, &written), None);
    }
}
