//! `signoff show`, as a person and as a program read it.

use std::process::Stdio;

use serde_json::json;

use super::builders::docx;
use super::samples::{CSV, DIFF};
use crate::support::Home;

#[test]
fn findings_stand_under_their_words() {
    let home = Home::new();
    home.write("en.txt", "Pay now\nBack\n");
    home.write("de.txt", "Später zahlen\nZurück\n");
    home.write("t.csv", CSV);
    home.write("x.diff", DIFF);
    let findings = json!({"step": "qa", "errors": {"tone": "timed out"}, "findings": [
        {"lens": "meaning", "severity": "high", "says": "The opposite", "at": {"file": "de.txt", "quote": "Später"}, "suggest": "Jetzt"},
        {"lens": "meaning", "severity": "low", "says": "Vague", "at": {"file": "en.txt", "quote": "Back"}},
        {"lens": "sums", "says": "Wrong sign", "at": {"file": "t.csv", "key": "C5"}},
        {"lens": "logic", "says": "Why 3?", "at": {"file": "src/app.py", "line": 11, "quote": "3"}},
    ]});
    home.write("f.json", findings.to_string());
    let printed = home.ok(&[
        "show",
        "de.txt",
        "--source",
        "en.txt",
        "--findings",
        "f.json",
    ]);
    let expected = "  1  source  Pay now
     work    Später zahlen
             ^^^^^^
     ✗ high meaning f1: The opposite — “Später”
       try: Jetzt
  2  source  Back
     work    Zurück
     · low meaning f2: Vague — in the source “Back”

Findings with no place in the work: 2
  ✗ medium sums f3: Wrong sign — t.csv, C5
";
    assert!(
        printed.contains(expected) && printed.contains("? tone  could not tell: timed out"),
        "{printed}"
    );
    let printed = home.ok(&["show", "t.csv", "x.diff", "--findings", "f.json"]);
    for expected in [
        "  5  Roe       a↵b       -7,00\n     ✗ medium sums f3: Wrong sign — C5\n",
        "     11 +second = 3\n                  ^\n",
        "! Not shown: the change to lögo.png",
        "src/app.py  +2 -2",
    ] {
        assert!(printed.contains(expected), "{expected} is not in {printed}");
    }
}

#[test]
fn json_is_one_line_an_order_with_sources_included() {
    let home = Home::new();
    let files = json!([{"name": "en.json", "text": r#"{"a": "Hi"}"#}, {"name": "de.json", "text": r#"{"a": "😀 Hallo"}"#, "source": "en.json"}]);
    let order = json!({"files": files, "reviews": [{"findings": [{"says": "x", "at": {"key": "a", "quote": "Hallo"}}]}]});
    home.write("orders.jsonl", format!("{order}\n{order}\n"));
    let printed = home.ok(&["show", "--json", "--order", "orders.jsonl"]);
    let shown: Vec<serde_json::Value> = printed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        (shown.len(), &shown[0]["files"][0]["name"]),
        (2, &json!("en.json"))
    );
    assert_eq!(
        shown[0]["files"][1]["segments"],
        json!([{"n": 1, "key": "a", "text": "😀 Hallo", "source": "Hi", "line": 1}])
    );
    assert_eq!(
        shown[0]["reviews"][0]["findings"][0]["placed"],
        json!({"file": "de.json", "segment": 1, "start": 2, "end": 7})
    );
    assert!(!home.data().exists());
}

#[test]
fn no_control_sequence_reaches_the_terminal() {
    let home = Home::new();
    let nasty = "a\u{1b}[2J\u{9b}\u{202e}\u{200b}\rb";
    let finding = json!({"id": nasty, "lens": nasty, "says": nasty, "suggest": nasty, "at": {"file": nasty, "quote": nasty}});
    let files = json!([{"name": "a\u{202e}.json", "text": json!({nasty: nasty}).to_string()}, {"name": "a.csv", "text": format!("\"{nasty}\",b\n")}]);
    home.write(
        "o.json",
        json!({"title": nasty, "files": files, "reviews": [{"step": nasty, "findings": [finding]}]}).to_string(),
    );
    for printed in [
        home.ok(&["show", "--order", "o.json"]),
        home.ok(&["show", "--order", "o.json", "--json"]),
    ] {
        assert!(
            printed.contains("[2J")
                && !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{200b}', '\r']),
            "{printed:?}"
        );
    }
    assert_eq!(
        home.run(&["show", "--order", "o.json", "--json"]).json()["files"][0]["segments"][0]["text"],
        nasty
    );
}

#[test]
fn a_document_comes_back_whole_from_its_child_process() {
    let bytes = docx(
        r#"<p><ins author="A"><r><t>Größe</t></r></ins></p>"#,
        &[("footer", "<p><r><t>End</t></r></p>")],
    );
    let printed = Home::new()
        .run_with_input(&["show", "-"], bytes)
        .exits(0)
        .stdout;
    assert!(
        printed.contains("  1  {+Größe+}\n     note    Inserted by A\n  2  Footer\n  3  End\n"),
        "{printed}"
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = Home::new();
    home.write("a.txt", "a line\n".repeat(100_000));
    let mut child = home
        .command(&["show", "a.txt"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let ended = child.wait_with_output().unwrap();
    assert_eq!(
        (ended.status.code(), &ended.stderr[..]),
        (Some(0), &b""[..])
    );
}
