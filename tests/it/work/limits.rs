//! Work at the limit on segments, and findings on one long line.

use serde_json::json;
use signoff::packet::{File, Place};
use signoff::work::{Spot, Work, read_findings};

use super::file;

#[test]
fn a_stored_job_past_the_limit_opens_and_names_what_it_leaves_out() {
    let files = [
        file("lines.txt", "\n".repeat(6_000_001)),
        file("note.txt", "Hello\n"),
    ];
    let work = Work::read(&files);
    assert!(work.documents[0].is_empty());
    assert_eq!(work.documents[1].text(0), "Hello");
    assert_eq!(
        work.not_shown(),
        ["lines.txt: all of it, because the job is past the limit on segments: split the job"]
    );
}

#[test]
fn the_rows_of_missing_strings_count_with_the_keys_that_they_repeat() {
    let source = file(
        "en.json",
        format!(r#"{{"{}": "Hello"}}"#, "k".repeat(1 << 20)),
    );
    let locale = |number| File {
        source: Some("en.json".into()),
        ..file(&format!("{number}.json"), "{}")
    };
    let files: Vec<_> = (0..400).map(locale).chain([source]).collect();
    let work = Work::read(&files);
    assert_eq!((work.documents[0].len(), work.documents[399].len()), (1, 0));
    assert!(work.documents[399].not_shown[0].contains("past the limit"));
}

#[test]
fn a_table_of_100_000_rows_and_20_columns_is_read_whole() {
    let table = format!("{}1\n", "1,".repeat(19)).repeat(100_000);
    assert_eq!(super::read("a.csv", table).len(), 2_000_000);
}

#[test]
fn each_of_many_findings_on_one_long_line_is_described_and_placed() {
    const WORDS: usize = 20_000;
    let work = Work::read(&[file(
        "a.txt",
        format!("größe\n{}\nend\n", "größe ".repeat(WORDS)),
    )]);
    for nth in (0..WORDS).rev() {
        let start = nth * "größe ".len();
        let spot = Spot {
            document: 0,
            first: 1,
            start,
            last: 1,
            end: start + "größe".len(),
        };
        let at = work.describe(spot);
        assert_eq!((at.line, at.occurrence.unwrap_or(1)), (Some(2), nth + 1));
        assert_eq!(work.place(&at), Some(spot));
        let placed = work.placed(spot);
        assert_eq!((placed.start, placed.end), (nth * 6, nth * 6 + 5));
    }
    let across = Place {
        line: Some(2),
        quote: Some("e \nen".into()),
        ..Place::default()
    };
    assert_eq!(
        work.place(&across)
            .map(|spot| (spot.first, spot.last, spot.end)),
        Some((1, 2, 2))
    );
}

#[test]
fn a_tools_columns_on_one_long_line_become_the_right_occurrences() {
    const WORDS: usize = 5_000;
    let work = Work::read(&[file("a.txt", "größe ".repeat(WORDS))]);
    let result = |nth: usize| {
        let region = json!({"startLine": 1, "startColumn": nth * 6 + 1, "endColumn": nth * 6 + 6});
        let location = json!({"artifactLocation": {"uri": "a.txt"}, "region": region});
        json!({"message": {"text": "No"}, "locations": [{"physicalLocation": location}]})
    };
    let results: Vec<_> = (0..WORDS).map(result).collect();
    let log = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "t"}}, "results": results}]});
    let reviews = read_findings(log.to_string().as_bytes(), &work).unwrap();
    let places = reviews[0]
        .findings
        .iter()
        .map(|finding| finding.at.as_ref().unwrap());
    let found: Vec<_> = places
        .map(|at| (at.quote.as_deref(), at.occurrence.unwrap_or(1)))
        .collect();
    assert!(found == Vec::from_iter((1..=WORDS).map(|nth| (Some("größe"), nth))));
}
