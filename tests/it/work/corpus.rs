//! Real files, against readers that share no code with ours.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Home, Process, corpus, required};

fn show(arguments: &[&str]) -> Value {
    Home::new()
        .run(&[&["show", "--json"], arguments].concat())
        .exits(0)
        .json()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let inside = |path: PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        _ if path.is_dir() => files(&path, extensions),
        Some(extension) if extensions.contains(&extension) => vec![path],
        _ => Vec::new(),
    };
    folder
        .read_dir()
        .unwrap()
        .flat_map(|entry| inside(entry.unwrap().path()))
        .collect()
}

/// The words that a finding's `placed` names, worked out from what `show --json` printed.
pub fn placed_words(shown: &Value, finding: &Value) -> String {
    let number = |name: &str| {
        finding["placed"][name]
            .as_u64()
            .unwrap_or_else(|| panic!("unplaced: {finding}")) as usize
    };
    let file = list(&shown["files"])
        .iter()
        .find(|file| file["name"] == finding["placed"]["file"])
        .unwrap();
    let segments = list(&file["segments"])[number("segment") - 1..].iter();
    segments
        .flat_map(|it| it["text"].as_str().unwrap().chars().chain(['\n']))
        .take(number("end"))
        .skip(number("start"))
        .collect()
}

fn referee(path: &Path) -> Value {
    let home = Home::new();
    let mut command = home.program(required("SIGNOFF_TEST_READERS_PYTHON"));
    command
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/it/work/referee.py"
        ))
        .arg(path);
    Process::start(command, b"").finish().exits(0).json()
}

#[test]
#[ignore = "needs the corpus"]
fn every_quoted_finding_sits_on_exactly_its_words() {
    for (orders, expected) in [("orders/ted-en-de.jsonl", 3824), ("orders/ndas.jsonl", 8)] {
        let printed = Home::new().ok(&[
            "show",
            "--json",
            "--order",
            corpus(orders).to_str().unwrap(),
        ]);
        let mut count = 0;
        for shown in printed
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
        {
            for finding in list(&shown["reviews"][0]["findings"])
                .iter()
                .filter(|finding| finding["at"].is_object())
            {
                let at = &finding["at"];
                let placed = &finding["placed"];
                let words = placed_words(&shown, finding);
                assert!(at["quote"].is_null() || at["quote"] == words, "{finding}");
                assert!(
                    at["file"] == placed["file"]
                        && (at["line"].is_null() || at["line"] == placed["segment"]),
                    "{finding}"
                );
                let mut line = finding.clone();
                line["placed"]["start"] = 0.into();
                assert_eq!(
                    placed_words(&shown, &line).matches(&words).count() as u64,
                    at["occurrence"].as_u64().unwrap_or(1)
                );
                count += 1;
            }
        }
        assert_eq!(count, expected);
    }
}

#[test]
#[ignore = "needs the corpus, and Python with other readers (SIGNOFF_TEST_READERS_PYTHON)"]
fn every_key_and_value_of_every_table_agrees_with_another_reader() {
    let paths = files(
        &corpus(""),
        &["json", "arb", "po", "xliff", "xml", "csv", "xlsx"],
    );
    assert_eq!(paths.len(), 23);
    for path in paths {
        let shown = show(&[path.to_str().unwrap()]);
        let expected = referee(&path);
        let pairs = list(&shown["files"][0]["segments"])
            .iter()
            .map(|it| Value::from(vec![it["key"].clone(), it["text"].clone()]));
        assert_eq!(pairs.len(), list(&expected).len(), "{}", path.display());
        pairs
            .zip(list(&expected))
            .for_each(|(ours, theirs)| assert_eq!(&ours, theirs, "{}", path.display()));
    }
}

#[test]
#[ignore = "needs the corpus, pdftotext, and Python with other readers (SIGNOFF_TEST_READERS_PYTHON)"]
fn documents_show_every_word_that_another_reader_finds() {
    let paths = files(&corpus("documents"), &["pdf", "docx"]);
    assert_eq!(paths.len(), 5);
    let thousands = regex::Regex::new(r"(\d) (\d{3})\b").unwrap();
    for path in paths {
        let file = show(&[path.to_str().unwrap()])["files"][0].take();
        let expected = referee(&path);
        let ours = Vec::from_iter(
            list(&file["segments"])
                .iter()
                .map(|it| it["text"].as_str().unwrap()),
        )
        .join("\n");
        let mut counts = BTreeMap::<_, isize>::new();
        for (text, sign) in [(&*ours, 1), (expected["text"].as_str().unwrap(), -1)] {
            let words = text
                .replace("{+", "")
                .replace("+}", "")
                .replace("[-", "")
                .replace("-]", "");
            // Readers differ on whether a thin space between thousands is a space.
            let words = thousands.replace_all(&words, "$1$2");
            for word in words
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
            {
                *counts.entry(word.to_owned()).or_default() += sign;
            }
        }
        counts.retain(|_, count| *count < 0);
        assert!(counts.is_empty(), "{} lacks {counts:?}", path.display());
        for (name, value) in expected["fields"].as_object().unwrap() {
            assert!(
                list(&file["segments"])
                    .iter()
                    .any(|it| it["key"] == **name && it["text"] == *value),
                "{name}"
            );
        }
        for (signs, name) in [(["{+", "+}"], "inserted"), (["[-", "-]"], "deleted")] {
            let marked = String::from_iter(
                ours.split(signs[0])
                    .skip(1)
                    .map(|rest| rest.split(signs[1]).next().unwrap()),
            );
            let letters =
                |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphabetic()));
            assert_eq!(
                letters(&marked.replace("[picture]", "")),
                letters(expected[name].as_str().unwrap()),
                "{name}"
            );
        }
        assert_eq!(
            expected["text"].as_str().unwrap().trim().is_empty(),
            file["not_shown"].to_string().contains("no text")
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_result_of_every_sarif_log_is_a_finding() {
    let paths = files(&corpus("sarif"), &["sarif"]);
    assert_eq!(paths.len(), 16);
    for path in paths {
        let bytes = std::fs::read(&path).unwrap();
        let log: Value = serde_json::from_str(&signoff::work::decode(&bytes)).unwrap();
        let reviews = signoff::work::read_findings(&bytes, &Default::default()).unwrap();
        for (run, review) in log["runs"].as_array().into_iter().flatten().zip(&reviews) {
            assert_eq!(
                review.findings.len(),
                run["results"].as_array().map_or(0, Vec::len)
            );
            assert!(
                review.findings.iter().all(|it| it.says != it.lens
                    && !it.says.contains("{0}")
                    && it.lens != review.step),
                "{}",
                path.display()
            );
        }
        let failed = ["No-runs", "no-results", "Catastrophic"]
            .iter()
            .any(|name| path.to_string_lossy().contains(name));
        assert_eq!(!reviews[0].errors.is_empty(), failed, "{}", path.display());
    }
}
