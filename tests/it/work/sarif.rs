//! Findings from SARIF.

use serde_json::{Value, json};
use signoff::packet::{File, Review, Severity, Verdict};
use signoff::work::{self, Work};

use super::samples::DIFF;
use super::{file, from};
use crate::support::{Home, Process, required};

fn review(files: &[File], run: Value) -> (Review, Work) {
    let work = Work::read(files);
    let mut reviews = work::read_findings(
        json!({"version": "2.1.0", "runs": [run]})
            .to_string()
            .as_bytes(),
        &work,
    )
    .unwrap();
    work::settle_all(&mut reviews, &work, Severity::Medium, 1);
    (reviews.remove(0), work)
}

fn result(uri: &str, region: Value) -> Value {
    json!({"ruleId": "R", "message": {"text": "x"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}]})
}

/// What each finding sits on, as `segment:start words`.
fn words((review, work): &(Review, Work)) -> Vec<String> {
    let words =
        |spot: work::Spot| format!("{}:{} {}", spot.first + 1, spot.start, work.words(spot));
    review
        .findings
        .iter()
        .map(|finding| {
            work.place(finding.at.as_ref().unwrap())
                .map_or("-".into(), words)
        })
        .collect()
}

#[test]
fn levels_and_messages_are_inherited_from_rules() {
    let rule = json!({"id": "A", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{1} {{not}} {0}"}}});
    let results = json!([
        {"ruleIndex": 0, "message": {"id": "m", "arguments": ["x", "y"]}},
        {"ruleId": "A", "level": "note", "message": {"text": "a {{b}}"}},
        {"rule": {"index": 0, "toolComponent": {"index": 0}}, "message": {"text": "c"}, "suppressions": [{"kind": "inSource"}]},
    ]);
    let tool =
        json!({"driver": {"name": "t", "rules": [rule]}, "extensions": [{"rules": [{"id": "B"}]}]});
    let (review, _) = review(&[], json!({"tool": tool, "results": results}));
    let findings = Vec::from_iter(
        review
            .findings
            .iter()
            .map(|it| (&*it.lens, it.severity, &*it.says)),
    );
    assert_eq!(
        findings,
        [
            ("A", Severity::High, "y {not} x"),
            ("A", Severity::Low, "a {{b}}"),
            ("B", Severity::Medium, "c")
        ]
    );
    assert_eq!(json!(review.signals), json!({"A": true, "B": false}));
}

#[test]
fn a_run_that_failed_has_not_passed() {
    let tool = json!({"driver": {"name": "t"}});
    let signal = |run| review(&[], run).0.signals["t"];
    assert_eq!(signal(json!({"tool": tool, "results": []})), Some(false));
    assert_eq!(
        signal(
            json!({"tool": tool, "results": [], "invocations": [{"executionSuccessful": false}]})
        ),
        None
    );
    assert_eq!(signal(json!({"tool": tool})), None);
}

#[test]
fn regions_become_quotes() {
    let regions = [
        json!({"startLine": 1, "startColumn": 8, "endColumn": 10}),
        json!({"charOffset": 11, "charLength": 3}),
        json!({"byteOffset": 13, "byteLength": 3}),
        json!({"startLine": 1, "startColumn": 8, "endLine": 2, "endColumn": 2}),
        json!({"startLine": 2, "startColumn": 2, "endColumn": 2}),
        json!({"startLine": 1, "startColumn": 1, "endColumn": 4, "snippet": {"text": "efg"}}),
        json!({"startLine": 9}),
    ];
    let results = regions.map(|region| result("a.c", region));
    let read = review(
        &[file("a.c", "ab 😀  ab\r\nefg\r\n")],
        json!({"columnKind": "utf16CodeUnits", "results": results}),
    );
    assert_eq!(
        words(&read),
        [
            "1:9 ab",
            "2:0 efg",
            "2:0 efg",
            "1:9 ab\ne",
            "2:0 efg",
            "2:0 efg",
            "-"
        ]
    );
    let in_value = result(
        "a.json",
        json!({"startLine": 1, "startColumn": 11, "endColumn": 13}),
    );
    assert_eq!(
        words(&review(
            &[file("a.json", r#"{"ab": "x ab ab"}"#)],
            json!({"results": [in_value]})
        )),
        ["1:2 ab"]
    );
}

#[test]
fn paths_match_by_their_ends_but_never_another_file() {
    let uris = [
        "file:///C:/repo/src/my%20app.py",
        "file:///C:/repo/main.py",
        "file:///C:/repo/tests/main.py",
        "tests/main.py",
    ];
    let mut results = uris
        .map(|uri| result(uri, json!({"startLine": 1})))
        .to_vec();
    results.push(result("b.py", json!({"startLine": 1})));
    results[4]["locations"][0]["physicalLocation"]["artifactLocation"]["uriBaseId"] = "SRC".into();
    let files = [
        file("src/my app.py", "app"),
        file("main.py", "main"),
        file("src/b.py", "b"),
        file("lib/b.py", "other"),
    ];
    let read = review(
        &files,
        json!({"results": results, "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}}}),
    );
    assert_eq!(words(&read), ["1:0 app", "1:0 main", "-", "-", "1:0 b"]);
}

#[test]
fn a_fix_is_a_suggestion_or_if_wider_has_its_own_place() {
    let fixed = |deleted: Value, text: &str| {
        let mut result = result(
            "a.py",
            json!({"startLine": 1, "startColumn": 8, "endColumn": 10}),
        );
        let replacements = json!([{"deletedRegion": deleted, "insertedContent": {"text": text}}]);
        result["fixes"] = json!([{"artifactChanges": [{"artifactLocation": {"uri": "a.py"}, "replacements": replacements}]}]);
        review(&[file("a.py", "import os\n")], json!({"results": [result]}))
            .0
            .findings
            .remove(0)
    };
    assert_eq!(
        fixed(json!({"startLine": 1}), "import re")
            .suggest
            .as_deref(),
        Some("re")
    );
    let wider = fixed(json!({"startLine": 1, "endLine": 2, "endColumn": 1}), "");
    assert_eq!((wider.quote(), &wider.suggest), (Some("os"), &None));
    assert_eq!(
        json!(wider)["fix"],
        json!({"at": {"file": "a.py", "line": 1, "quote": "import os\n"}, "suggest": ""})
    );
}

#[test]
fn on_a_diff_only_the_change_flags() {
    let at = |uri, line| result(uri, json!({"startLine": line}));
    let outside = [
        at("/r/src/app.py", 10),
        at("/r/src/app.py", 99),
        at("/r/other.py", 1),
    ];
    let (quiet, _) = review(&[file("stdin", DIFF)], json!({"results": outside}));
    assert!(
        quiet.findings.iter().all(|finding| finding.outside_change)
            && quiet.verdict == Some(Verdict::Pass)
    );
    let read = review(
        &[file("stdin", DIFF)],
        json!({"results": [at("/r/src/app.py", 11)]}),
    );
    assert_eq!(
        (words(&read), read.0.verdict),
        (vec!["8:0 second = 3".into()], Some(Verdict::Flagged))
    );
}

#[test]
#[ignore = "needs ruff (SIGNOFF_TEST_RUFF) and git"]
fn ruffs_findings_land_on_the_right_words_in_files_and_in_their_diff() {
    let home = Home::new();
    let run = |program: &str, arguments: &str| {
        let mut command = home.program(program);
        command.args(arguments.split(' '));
        Process::start(command, b"").finish().exits(0).stdout
    };
    home.write("my pkg/app.py", "import os\n\n\ndef f(x):\n    return x\n");
    run("git", "init -q");
    run("git", "add .");
    home.write(
        "my pkg/app.py",
        "import os\nimport sys\n\n\ndef f(x):\n    y = \"y😀é\" + f\"y\" + y2\n    return x == None\n",
    );
    home.write(
        "ruff.sarif",
        run(
            &required("SIGNOFF_TEST_RUFF"),
            "check --isolated --no-cache --exit-zero --select E,F --output-format sarif .",
        ),
    );
    let on_files = home
        .run(&[
            "show",
            "--json",
            "my pkg/app.py",
            "--findings",
            "ruff.sarif",
        ])
        .exits(0)
        .json();
    let on_diff = home
        .run_with_input(
            &["show", "--json", "-", "--findings", "ruff.sarif"],
            run("git", "diff"),
        )
        .exits(0)
        .json();
    for (shown, outside) in [(on_files, 0), (on_diff, 1)] {
        let review: Review = from(shown["reviews"][0].clone());
        let words = |finding: &Value| {
            format!(
                "{} {}",
                finding["lens"].as_str().unwrap(),
                super::corpus::placed_words(&shown, finding)
            )
        };
        let mut found = Vec::from_iter(
            shown["reviews"][0]["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(words),
        );
        found.sort();
        assert_eq!(
            found,
            [
                "E711 None",
                "F401 os",
                "F401 sys",
                "F541 f\"y\"",
                "F821 y2",
                "F841 y"
            ]
        );
        assert_eq!(
            review
                .findings
                .iter()
                .filter(|finding| finding.outside_change)
                .count(),
            outside
        );
        assert!(
            review
                .findings
                .iter()
                .any(|finding| finding.suggest.as_deref() == Some("\"y\""))
        );
    }
}
