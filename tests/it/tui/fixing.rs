//! Fixes change the words that they are about, and nothing else.

use serde_json::json;
use signoff::packet::Ruling;

use super::driven::Driven;
use super::samples::{diff, packet, strings, table, text};

const SIZE: (u16, u16) = (160, 48);

/// One file, with findings that are each a quote and perhaps a suggestion.
fn open(name: &str, content: &str, findings: &[(&str, Option<&str>)]) -> Driven {
    Driven::open(packet(text(name, content, findings), 1), SIZE)
}

#[test]
fn a_fix_confirms_its_finding_and_goes_on() {
    let mut ui = Driven::open(packet(strings(), 1), SIZE);
    assert_eq!(ui.keys("t").sees("{count} Artikel").marked(), "{total}");
    let fixed = ui.keys("e {total}<enter>").passed_text();
    let original = strings()["files"][1]["text"].as_str().unwrap().to_owned();
    assert_eq!(
        fixed,
        original
            .replace("{anzahl}", "{count}")
            .replace("Summe:", "Summe: {total}")
    );
    assert_eq!(
        ui.verdicts[0].rulings.values().collect::<Vec<_>>(),
        [&Ruling::Confirmed; 2]
    );
}

#[test]
fn later_findings_stay_on_their_words_after_a_fix_in_the_same_segment() {
    let mut ui = open(
        "a.txt",
        "Thè 😀 cat sat on teh mat\r\n",
        &[("Thè 😀", Some("A")), ("teh", Some("the")), ("mat", None)],
    );
    assert_eq!(ui.keys("t").marked(), "teh");
    assert_eq!(ui.keys("t").marked(), "mat");
    ui.keys("ered <enter>");
    assert_eq!(ui.passed_text(), "A cat sat on the red mat\r\n");
}

#[test]
fn overlapping_fixes_are_not_both_made() {
    let mut ui = open(
        "a.txt",
        "one two three\n",
        &[("one two", Some("1 2")), ("two three", Some("2 3"))],
    );
    ui.keys("T").sees("1 could not be made");
    ui.keys("t").sees("changed already");
    assert_eq!(ui.passed_text(), "1 2 three\n");
}

#[test]
fn a_fix_may_remove_whole_lines() {
    let mut ui = open(
        "a.py",
        "import os\nimport re\nimport io\nx = 1\n",
        &[("import os\n", Some("")), ("re\nimport io", Some("sys"))],
    );
    ui.keys("T").sees("(removed)");
    assert_eq!(ui.passed_text(), "import sys\nx = 1\n");
}

#[test]
fn undo_takes_back_a_fix_and_its_ruling() {
    let mut ui = Driven::open(packet(strings(), 1), SIZE);
    assert_eq!(ui.keys("tu").sees("0 of 5 ruled").marked(), "{anzahl}");
    ui.keys("a<enter>");
    assert!(ui.verdicts[0].edits.is_empty());
    assert!(ui.verdicts[0].result_digest.is_none());
}

#[test]
fn editing_a_missing_string_inserts_it() {
    let fixed = Driven::open(packet(strings(), 1), SIZE)
        .keys("GeZurück<enter>")
        .passed_text();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&fixed).unwrap()["cart"]["back"],
        "Zurück"
    );
}

#[test]
fn editing_keeps_characters_that_cannot_be_seen() {
    let mut ui = open("a.txt", "a\u{202e}b\tc\x1b\n", &[]);
    ui.keys("e").sees("a‹RLO›b    c␛");
    ui.keys("!<enter>");
    assert_eq!(ui.passed_text(), "a\u{202e}b\tc\x1b!\n");
}

#[test]
fn a_cell_is_fixed_in_place() {
    let fixed = Driven::open(packet(table(2, 3), 1), SIZE)
        .keys("t")
        .passed_text();
    assert!(
        fixed.ends_with("Item 1,1001,1002\nItem 2,2001,2020"),
        "{fixed}"
    );
}

#[test]
fn a_fix_to_a_diff_goes_back_as_a_suggestion() {
    let mut ui = Driven::open(packet(diff(), 1), SIZE);
    ui.keys("t")
        .sees("read-only")
        .keys("Ge<bs>19<enter>r<enter>");
    let sent = &ui.verdicts[0];
    assert!(sent.edits.is_empty());
    assert_eq!(sent.rulings["f1"], Ruling::Confirmed);
    assert_eq!(sent.findings[0].quote(), Some("RATE = 7"));
    assert_eq!(sent.findings[0].suggest.as_deref(), Some("RATE = 19"));
}

/// Three unused imports, out of order, as a linter reports them.
fn linted() -> Driven {
    let imports = "import os\nimport sys\nimport json\n";
    let finding = |lens, line, quote, replaced: &str, suggest| {
        let fix =
            json!({"says": "Mend it", "suggest": suggest, "at": {"line": line, "quote": replaced}});
        json!({"lens": lens, "says": "Untidy", "at": {"line": line, "quote": quote}, "fix": fix})
    };
    let sort = finding(
        "sort",
        1,
        "import",
        imports,
        "import json\nimport os\nimport sys\n",
    );
    let unused = [(1, "os"), (2, "sys"), (3, "json")]
        .map(|(line, name)| finding("unused", line, name, &format!("import {name}\n"), ""));
    let mut order = text("a.py", &format!("{imports}x = 1\n"), &[]);
    order["reviews"] =
        json!([{"lenses": ["sort", "unused"], "findings": ([&[sort][..], &unused].concat())}]);
    Driven::open(packet(order, 1), SIZE)
}

#[test]
fn a_linters_fix_may_reach_past_the_words_that_it_points_at() {
    let fixed = linted()
        .keys("n")
        .sees("fix: Mend it")
        .sees("try: [-import os-]")
        .keys("t")
        .passed_text();
    assert_eq!(fixed, "import sys\nimport json\nx = 1\n");
}

#[test]
fn words_that_one_fix_moved_are_not_taken_to_be_removed_by_another() {
    linted()
        .keys("tnt")
        .sees("changed already")
        .keys("T")
        .sees("no fix here")
        .sees("1 of 4 ruled");
}

#[test]
fn taking_every_fix_starts_with_the_narrowest() {
    let mut ui = linted();
    ui.keys(":take-all<enter>")
        .sees("Took 3 fixes; 1 could not");
    assert_eq!(ui.passed_text(), "x = 1\n");
}

#[test]
fn a_fix_that_breaks_a_placeholder_is_named_before_the_pass() {
    let mut ui = Driven::open(packet(strings(), 1), SIZE);
    ui.keys("t")
        .lacks("After your fixes")
        .keys("e {totl}<enter>")
        .sees("After your fixes: #5");
    ui.keys("<esc>")
        .keys("<enter>a")
        .sees("! After your fixes: #5")
        .keys("<esc>u")
        .lacks("After your fixes");
}

#[test]
fn a_fix_that_breaks_a_total_is_named() {
    let mut ui = open(
        "costs.csv",
        "Item,Cost\nRent,700\nFood,200\nFuel,50\nTotal,950\n",
        &[],
    );
    ui.keys("j<right>e0<enter>")
        .sees("After your fixes: B5")
        .sees("tie-out");
}

/// A German string table beside its source, with two findings on its only string.
fn flagged_string() -> Driven {
    let order = json!({
        "files": [
            {"name": "en.json", "text": r#"{"moved": "{count} moved to {folder}"}"#},
            {"name": "de.json", "text": r#"{"moved": "{count} nach {folder} bewegt"}"#, "source": "en.json"},
        ],
        "reviews": [{"findings": [
            {"lens": "tone", "says": "An odd verb", "at": {"file": "de.json", "quote": "bewegt"}},
            {"lens": "tone", "says": "An odd preposition", "at": {"file": "de.json", "quote": "nach"}},
        ]}],
    });
    Driven::open(packet(order, 1), SIZE)
}

#[test]
fn a_broken_fix_is_named_while_another_finding_on_its_segment_is_unruled() {
    flagged_string()
        .keys("e<c-k><c-u>{count} in {ordner} verschoben<enter>")
        .sees("1 of 2 ruled")
        .sees("After your fixes: #1");
}

#[test]
fn an_edit_leaves_a_dismissal_on_its_line_as_it_is() {
    let mut ui = open("a.txt", "teh cat\n", &[("cat", None)]);
    let fixed = ui.keys("xe<c-u>the <enter>").passed_text();
    assert_eq!(fixed, "the cat\n");
    assert_eq!(ui.verdicts[0].rulings["f1"], Ruling::Dismissed);
}
