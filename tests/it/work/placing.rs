//! Where findings land, and that they land nowhere rather than on the wrong words.

use serde_json::{Value, json};
use signoff::packet::Placed;
use signoff::work::{Spot, Work};

use super::builders::xlsx;
use super::samples::{CSV, DIFF, EDITABLE, PO};
use super::{file, from};

fn placed(work: &Work, at: Value) -> Option<(usize, usize, usize)> {
    let Placed {
        segment,
        start,
        end,
        ..
    } = work.placed(work.place(&from(at))?);
    Some((segment, start, end))
}

#[test]
fn the_quote_is_the_truth() {
    let work = Work::read(&[file(
        "docs/a.txt",
        "😀 the cat, the dog\r\naaaa bird\r\nthe end\r\n",
    )]);
    let cases = [
        (json!({"line": 1, "quote": "the"}), Some((1, 2, 5))),
        (
            json!({"line": 1, "quote": "the", "occurrence": 2}),
            Some((1, 11, 14)),
        ),
        (
            json!({"line": 2, "quote": "aa", "occurrence": 2}),
            Some((2, 2, 4)),
        ),
        (json!({"quote": "the", "occurrence": 3}), Some((3, 0, 3))),
        (json!({"line": 1, "quote": "bird"}), Some((2, 5, 9))),
        (
            json!({"line": 99, "quote": "bird", "file": "/home/x/docs/a.txt"}),
            Some((2, 5, 9)),
        ),
        (
            json!({"quote": "dog\naaaa", "file": "a.txt"}),
            Some((1, 15, 23)),
        ),
        (json!({"line": 1, "quote": "dog\r\n"}), Some((1, 15, 19))),
        (json!({"line": 2, "end_line": 3}), Some((2, 0, 17))),
        (json!({"line": 2, "quote": "the"}), None),
        (json!({"line": 1, "quote": "the", "occurrence": 3}), None),
        (json!({"quote": "the"}), None),
        (json!({"line": 1, "quote": "fish"}), None),
        (json!({"line": 0}), None),
        (json!({"file": "other/docs/a.txt", "line": 1}), None),
        (json!({"file": "docs/a.txt"}), None),
    ];
    for (at, expected) in cases {
        assert_eq!(placed(&work, at.clone()), expected, "{at}");
    }
}

#[test]
fn keys_cells_and_the_new_side_of_a_diff() {
    let sheets = [(
        r#"name="It's""#,
        r#"<row r="7"><c r="B7"><v>12</v></c></row>"#,
    )];
    let work = Work::read(&[
        file("a.po", PO),
        file("a.csv", CSV),
        file("stdin", DIFF),
        file("a.xlsx", xlsx(&sheets, "")),
    ]);
    let cases = [
        (json!({"key": "file[1]"}), Some((3, 0, 5))),
        (json!({"key": "file", "quote": "iki"}), Some((3, 2, 5))),
        (
            json!({"file": "a.po", "line": 13, "quote": "o"}),
            Some((1, 12, 13)),
        ),
        (json!({"file": "a.csv", "key": "C4"}), Some((7, 0, 8))),
        (
            json!({"file": "a.csv", "line": 7, "quote": "o"}),
            Some((11, 1, 2)),
        ),
        (
            json!({"file": "a.xlsx", "key": "'It''s'!$B$7"}),
            Some((1, 0, 2)),
        ),
        (json!({"file": "a.xlsx", "key": "Other!B7"}), None),
        (
            json!({"file": "src/app.py", "line": 11, "quote": "second"}),
            Some((8, 0, 6)),
        ),
        (
            json!({"file": "src/app.py", "line": 10, "quote": "1\nsecond = 3"}),
            Some((6, 8, 31)),
        ),
        (json!({"file": "src/app.py", "line": 3}), None),
    ];
    for (at, expected) in cases {
        assert_eq!(placed(&work, at.clone()), expected, "{at}");
    }
}

#[test]
fn any_selection_is_found_again_from_its_description() {
    let twice = r#"{"a": "x y", "a": "x y", "b": ""}"#;
    for (name, text) in EDITABLE
        .into_iter()
        .chain([("a.diff", DIFF), ("twice.json", twice)])
    {
        let work = Work::read(&[file(name, text)]);
        let mut random = fastrand::Rng::with_seed(1);
        let document = &work.documents[0];
        for _ in 0..300 {
            let first = random.usize(..document.len());
            let last = (first + random.usize(..3)).min(document.len() - 1);
            let [start, end] = [first, last].map(|at| {
                document
                    .text(at)
                    .floor_char_boundary(random.usize(..=document.text(at).len()))
            });
            let spot = Spot {
                document: 0,
                first,
                start,
                last,
                end,
            };
            if (first, start) < (last, end) {
                let found = work
                    .place(&work.describe(spot))
                    .unwrap_or_else(|| panic!("{name}: {spot:?}"));
                // Only words that overlap an earlier match of themselves may grow.
                assert_eq!(Spot { start, ..found }, spot, "{name}");
                assert!(
                    found.start == start
                        || work
                            .words(found)
                            .matches(work.words(spot).chars().next().unwrap())
                            .count()
                            > 1
                );
            }
        }
    }
}

#[test]
fn the_index_finds_what_a_scan_finds() {
    let text = String::from_iter((0..5000).map(|line| format!("clause {line}; same words\n")));
    let work = Work::read(&[file("a.txt", text)]);
    for line in 0..5000 {
        let length = format!("clause {line};").len();
        assert_eq!(
            placed(&work, json!({"quote": format!("clause {line};")})),
            Some((line + 1, 0, length))
        );
        assert_eq!(
            placed(&work, json!({"quote": "same", "occurrence": line + 1})),
            Some((line + 1, length + 1, length + 5))
        );
    }
    assert_eq!(placed(&work, json!({"quote": "same words"})), None);
}
