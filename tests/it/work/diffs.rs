//! Unified diffs, as git and as models write them.

use signoff::work::{Document, Kind, Layout};

use super::read;
use super::samples::DIFF;

/// Each line of a hunk as `old new sign text`.
fn lines(document: &Document) -> Vec<String> {
    let line = |(at, segment): (usize, &signoff::work::Segment)| {
        let sign = [(Kind::Added, '+'), (Kind::Removed, '-'), (Kind::Plain, '=')]
            .into_iter()
            .find(|sign| sign.0 == segment.kind)?;
        Some(format!(
            "{} {} {}{}",
            segment.row,
            segment.line,
            sign.1,
            document.text(at)
        ))
    };
    document
        .segments
        .iter()
        .enumerate()
        .filter_map(line)
        .collect()
}

fn files(document: &Document) -> Vec<(&str, &str)> {
    document
        .sections
        .iter()
        .map(|file| (&*file.name, file.remark.as_deref().unwrap_or_default()))
        .collect()
}

#[test]
fn a_git_diff_is_known_without_a_name() {
    let document = read("stdin", DIFF);
    assert_eq!(
        (document.layout, document.editable, document.len()),
        (Layout::Diff, false, DIFF.lines().count())
    );
    assert_eq!(
        files(&document),
        [
            ("src/app.py", ""),
            ("new name.txt", "renamed from old name.txt"),
            ("lögo.png", "new, binary")
        ]
    );
    let expected = [
        "10 10 =first = 1",
        "11 0 -second = 2",
        "0 11 +second = 3",
        "12 12 =third = second",
        "13 0 --- dashes",
        "0 13 +++ pluses",
    ];
    assert_eq!(lines(&document), expected);
    assert_eq!(
        document.not_shown,
        ["the change to lögo.png, which is binary"]
    );
}

#[test]
fn wrong_counts_lose_no_line_and_no_file() {
    let diff = "--- a/a.c\t2024-01-01\n+++ b/a.c\n@@ -1,1 +1,1 @@\n-a\n+b\n+c\n\n d\n@@ -9,40 +10,40 @@\n+e\n--- /dev/null\n+++ b/b.c\n@@ ... @@\n+f\n";
    let document = read("fix.patch", diff);
    assert_eq!(files(&document), [("a.c", ""), ("b.c", "new")]);
    assert_eq!(
        lines(&document),
        [
            "1 0 -a", "0 1 +b", "0 2 +c", "2 3 =", "3 4 =d", "0 10 +e", "0 0 +f"
        ]
    );
}

#[test]
fn a_mailed_patch_keeps_its_message_and_signature_out_of_the_change() {
    let diff = "From 1a2b Mon Sep 17\nSubject: Fix\n\n- a point\n---\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n-- \n2.40\n";
    assert_eq!(lines(&read("stdin", diff)), ["1 0 -a", "0 1 +b"]);
}

#[test]
fn a_diff_is_known_after_its_counts_and_a_coloured_one_says_what_to_do() {
    assert_eq!(
        read(
            "stdin",
            format!(" a.py | 4 ++--\n b | 0\n 2 files changed\n\n{DIFF}")
        )
        .layout,
        Layout::Diff
    );
    assert!(read("stdin", "\x1b[1mdiff --git a/x b/x\x1b[m\n").notices[0].contains("--no-color"));
}

#[test]
fn prose_with_dashes_is_no_diff() {
    assert_eq!(
        read("stdin", "--- title\n+++ more\nwords\n").layout,
        Layout::Prose
    );
    assert!(read("a.diff", "words\n").notices[0].contains("no hunk"));
}
