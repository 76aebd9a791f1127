//! No submitted file steers or stands in for a program. One that ran would leave a marker file.
#![cfg(unix)]

use serde_json::json;
use signoff::packet::File;

use super::{Bench, file, text};
use crate::support::{Home, required};

const UNUSED_IMPORT: &str = "import os\n";

fn lens(run: &[&str], files: Vec<File>) -> Bench {
    let table = format!("lenses = ['lint']\n[lens.lint]\nrun = {}", json!(run));
    Bench::reviewing("", &table, files)
}

fn step(run: &[&str], files: Vec<File>) -> Bench {
    Bench::new(
        &format!("[[step]]\nname = 'make'\nrun = {}", json!(run)),
        files,
    )
}

/// The files in which the lens finds an unused import.
fn faulted(bench: &Bench) -> Vec<String> {
    let review = bench.review();
    assert!(review.errors.is_empty(), "{review:#?}");
    let unused = review
        .findings
        .iter()
        .filter(|finding| finding.says.contains("imported but unused"));
    let mut files: Vec<_> = unused
        .map(|finding| finding.placed.clone().unwrap().file)
        .collect();
    files.sort();
    files
}

fn marking(home: &Home) -> String {
    format!("open({:?}, 'w').close()\n", home.path("marker"))
}

#[test]
#[ignore = "needs ruff"]
fn no_submitted_settings_switch_ruff_off() {
    let ruff = required("SIGNOFF_TEST_RUFF");
    let off = "lint.ignore = ['ALL']\n";
    for (name, settings) in [
        ("ruff.toml", off),
        (".ruff.toml", off),
        ("src/ruff.toml", off),
        ("src/pyproject.toml", "[tool.ruff]\nlint.ignore = ['ALL']\n"),
        (".ignore", "*.py\n"),
        ("--ignore=ALL", "\n"),
    ] {
        for files in ["\"$@\"", ".", "*"] {
            let script = format!("{ruff} check --output-format sarif {files}");
            let submitted = vec![file("src/a.py", UNUSED_IMPORT), file(name, settings)];
            let bench = lens(&["sh", "-c", &script, "sh", "{files}"], submitted);
            assert_eq!(faulted(&bench), ["src/a.py"], "{name} {files}");
        }
    }
}

#[test]
#[ignore = "needs ruff"]
fn the_manuals_lens_obeys_no_comment_in_the_work() {
    let manual = include_str!("../../../docs/lenses.md");
    let (_, example) = manual.split_once("[lens.ruff]\nrun = ").unwrap();
    let mut run: Vec<String> = serde_json::from_str(example.lines().next().unwrap()).unwrap();
    run[0] = required("SIGNOFF_TEST_RUFF");
    let run: Vec<_> = run.iter().map(String::as_str).collect();
    let files = vec![file("a.py", "# ruff: noqa\nimport os\n")];
    assert_eq!(faulted(&lens(&run, files)), ["a.py"]);
}

#[test]
#[ignore = "needs ruff"]
fn python_runs_no_submitted_module_and_ruff_judges_each_under_its_own_name() {
    let (home, python) = (Home::new(), required("SIGNOFF_TEST_READERS_PYTHON"));
    let names = [
        "ruff.py",
        "ruff/__init__.py",
        "runpy.py",
        "sitecustomize.py",
        "sysconfig.py",
    ];
    let module = format!("{UNUSED_IMPORT}{}", marking(&home));
    let files = names.map(|name| file(name, &module)).to_vec();
    let check = [
        &python,
        "-m",
        "ruff",
        "check",
        "--output-format",
        "sarif",
        "{files}",
    ];
    let mut judging = lens(&check, files.clone());
    let mut making = step(
        &[
            &python,
            "-m",
            "ruff",
            "check",
            "--fix",
            "--exit-zero",
            "ruff.py",
        ],
        files,
    );
    for bench in [&mut judging, &mut making] {
        bench.environment.insert("PYTHONPATH".into(), ":.".into());
    }
    assert_eq!(faulted(&judging), names);
    let made = making.make("make", &[]).unwrap();
    assert!(made[0].name == "ruff.py" && !text(&made[0]).contains("import"));
    assert!(!home.path("marker").exists());
}

#[test]
#[ignore = "needs Python"]
fn an_owners_script_imports_from_its_own_folder() {
    let home = Home::new();
    home.write("main.py", "import rates\n");
    home.write("rates.py", "print(7)\n");
    let python = required("SIGNOFF_TEST_READERS_PYTHON");
    let script = format!("{python} {:?}", home.path("main.py"));
    let bench = step(
        &["sh", "-c", &script],
        vec![file("rates.py", &marking(&home))],
    );
    assert_eq!(text(&bench.make("make", &[]).unwrap()[0]), "7\n");
    assert!(!home.path("marker").exists());
}

#[test]
fn no_search_path_leads_into_the_folder_and_only_we_can_enter_it() {
    let script = "echo $PATH ${NODE_PATH-none}; ls -ld . .. | cut -c1-10";
    let mut bench = step(&["sh", "-c", script], Vec::new());
    let variables = [("PATH", ".:/usr/bin::bin:/bin"), ("NODE_PATH", ".")];
    bench
        .environment
        .extend(variables.map(|(name, value)| (name.into(), value.into())));
    assert_eq!(
        text(&bench.make("make", &[]).unwrap()[0]),
        "/usr/bin:/bin none\ndrwx------\ndrwx------\n"
    );
}

#[test]
fn a_step_edits_files_under_their_own_names() {
    let files = vec![file("a.txt", "400\n"), file("ruff.toml", "400\n")];
    let made = step(&["sh", "-c", "sed -i s/400/900/ a.txt ruff.toml"], files).make("make", &[]);
    assert_eq!(
        made.unwrap(),
        [file("a.txt", "900\n"), file("ruff.toml", "900\n")]
    );
}

#[test]
fn a_path_in_an_option_is_the_owners_file() {
    let (home, submitted) = (Home::new(), "work/rules.txt");
    home.write(submitted, "submitted");
    let script = r#"printf '{"findings": [{"says": "%s"}]}' "$1""#;
    let run = json!(["sh", "-c", script, "sh", format!("--rules=./{submitted}")]);
    home.configure(&format!("[lens.lint]\nrun = {run}"));
    let shown = home
        .run(&["show", submitted, "--lens", "lint", "--json"])
        .exits(0)
        .json();
    let says = shown["reviews"][0]["findings"][0]["says"].as_str().unwrap();
    assert_eq!(says, format!("--rules={}", home.path(submitted).display()));
}
