//! The built-in lenses on other people's real files.

use std::collections::BTreeSet;

use serde_json::Value;
use signoff::packet::{File, Review, Severity};

use super::{assert_doubt, brief, file, made_from, review};
use crate::support::{Home, corpus};

fn read(path: &str) -> File {
    File::new(path, std::fs::read(corpus(path)).unwrap())
}

fn translated(path: &str, source: Option<&str>) -> Vec<File> {
    source.map_or_else(
        || vec![read(path)],
        |source| vec![made_from(source, read(path)), read(source)],
    )
}

fn flagged_keys(review: &Review) -> BTreeSet<&str> {
    let flagging = review
        .findings
        .iter()
        .filter(|finding| finding.reaches(Severity::Medium));
    flagging
        .map(|finding| finding.at.as_ref().unwrap().key.as_deref().unwrap())
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn placeholders_finds_every_labelled_bug_and_none_of_the_harmless() {
    let labels = std::fs::read_to_string(corpus("strings/placeholder-bugs.jsonl")).unwrap();
    let mut counts = [0, 0];
    for label in labels
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        let found = review(
            &["placeholders"],
            translated(label["file"].as_str().unwrap(), label["source"].as_str()),
        );
        assert_eq!(
            flagged_keys(&found).contains(label["key"].as_str().unwrap()),
            label["bug"],
            "{label}"
        );
        counts[usize::from(label["bug"] == true)] += 1;
    }
    assert_eq!(counts, [10, 13]);
}

#[test]
#[ignore = "needs the corpus"]
fn good_translations_pass() {
    let good = [
        (
            "icu-flat-overseerr/pl.json",
            Some("icu-flat-overseerr/en.json"),
        ),
        (
            "i18next-excalidraw/de-DE.json",
            Some("i18next-excalidraw/en.json"),
        ),
        (
            "arb-flutter-gallery/intl_pl.arb",
            Some("arb-flutter-gallery/intl_en.arb"),
        ),
        (
            "android-thunderbird/values-pl/strings.xml",
            Some("android-thunderbird/values/strings.xml"),
        ),
        ("po-sphinx/pl.po", None),
        ("po-sphinx/ja.po", None),
        ("xliff12-focus-ios/de.xliff", None),
    ];
    for (path, source) in good {
        let found = review(
            &[],
            translated(
                &format!("strings/{path}"),
                source.map(|source| format!("strings/{source}")).as_deref(),
            ),
        );
        assert_eq!(
            found.lenses,
            ["placeholders", "complete", "length", "tie-out", "hidden"]
        );
        // Only these two are finished.
        let is_finished = path.starts_with("arb") || path.starts_with("xliff");
        let is_right = |(lens, &signal): (&String, &Option<bool>)| {
            signal == Some(lens == "complete" && !is_finished)
        };
        assert!(
            found.signals.iter().all(is_right),
            "{path}: {:#?} {:?}",
            brief(&found),
            found.errors
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_balance_sheet_ties_out_until_any_one_amount_is_changed() {
    let sheet = std::fs::read_to_string(corpus("tables/apple_balance_sheet.csv")).unwrap();
    let clean = review(&["tie-out"], vec![file("sheet.csv", &sheet)]);
    assert_eq!(
        (brief(&clean), clean.signals["tie-out"]),
        (vec![], Some(false))
    );
    let rows: Vec<_> = sheet.lines().collect();
    for (index, row) in rows
        .iter()
        .enumerate()
        .skip(1)
        .filter(|(_, row)| !row.contains("shares issued"))
    {
        let total = rows[index..]
            .iter()
            .find(|row| row.starts_with("Total"))
            .unwrap();
        for column in [1, 2] {
            let cells = |row: &str| {
                row.rsplitn(3, ',')
                    .map(String::from)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev()
                    .collect::<Vec<_>>()
            };
            let mut changed = cells(row);
            changed[column] = (changed[column].parse::<i64>().unwrap() + 90).to_string();
            let found = review(
                &["tie-out"],
                vec![file("sheet.csv", &sheet.replace(row, &changed.join(",")))],
            );
            let wanted = if row == total {
                changed.swap_remove(column)
            } else {
                cells(total).swap_remove(column)
            };
            assert_eq!(
                found
                    .findings
                    .iter()
                    .map(|finding| finding.quote().unwrap())
                    .collect::<Vec<_>>(),
                [wanted],
                "{row}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_filed_workbook_and_a_printed_table_tie_out_and_a_scan_does_not_pass() {
    let shown = |path: &str| -> Review {
        let shown = Home::new()
            .run(&["show", corpus(path).to_str().unwrap(), "--json"])
            .exits(0)
            .json();
        serde_json::from_value(shown["reviews"][0].clone()).unwrap()
    };
    let workbook = shown("tables/apple-2025q2-Financial_Report.xlsx");
    assert_eq!(
        (workbook.lenses.join(" "), brief(&workbook)),
        ("tie-out hidden".into(), vec![])
    );
    let statistics = shown("documents/table-nics-background-checks.pdf");
    assert_eq!(
        (statistics.lenses.join(" "), brief(&statistics)),
        ("tie-out hidden".into(), vec![])
    );
    assert_doubt(
        &shown("documents/scanned-no-text.pdf"),
        "hidden",
        "could not see",
    );
}
