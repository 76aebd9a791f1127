//! `run` steps and `run` lenses.
#![cfg(unix)]

use serde_json::{Value, json};
use signoff::packet::{File, Review};

use super::{Bench, assert_doubt, brief, file, text};
use crate::support::{Home, wait_until};

fn step(run: &[&str], more: &str) -> Bench {
    let files = vec![file("-in put.txt", "one\n"), file("dir/kept.txt", "two\n")];
    Bench::new(
        &format!("[[step]]\nname = 'compute'\nrun = {}\n{more}", json!(run)),
        files,
    )
}

fn shell(script: &str, more: &str) -> Result<Vec<File>, String> {
    step(&["sh", "-c", script], more).make("compute", &[])
}

fn lens(script: &str) -> Review {
    let table = format!(
        "lenses = ['lint']\n[lens.lint]\nrun = {}",
        json!(["sh", "-c", script])
    );
    Bench::reviewing("", &table, vec![file("a.txt", "one\ntwo\n")]).review()
}

#[test]
fn a_step_makes_what_it_writes_or_else_what_it_prints() {
    let made = shell(
        "echo chatter; echo 3 >> ./-in\\ put.txt; echo 4 > dir/new.csv; touch .cache; ln -s dir/kept.txt link",
        "",
    );
    assert_eq!(
        made.unwrap(),
        [file("-in put.txt", "one\n3\n"), file("dir/new.csv", "4\n")]
    );
    assert_eq!(
        step(&["cat", "{files}"], "").make("compute", &[]).unwrap(),
        [file("compute.txt", "one\ntwo\n")]
    );
    let no_shell = step(&["echo", "$HOME; *"], "output = 'said.md'").make("compute", &[]);
    assert_eq!(no_shell.unwrap(), [file("said.md", "$HOME; *\n")]);
}

#[test]
fn a_redo_is_told_the_findings_and_a_lens_is_not() {
    let mut bench = step(&["cat"], "");
    bench.reviews = vec![
        serde_json::from_value(json!({"findings": [{"says": "Too low."}], "note": "Again."}))
            .unwrap(),
    ];
    let told: Value =
        serde_json::from_slice(&bench.make("compute", &[]).unwrap()[0].bytes).unwrap();
    assert_eq!(
        (&told["findings"][0]["says"], &told["notes"]),
        (&json!("Too low."), &json!(["Again."]))
    );
    assert_doubt(
        &lens("cat >&2; exit 2"),
        "lint",
        r#"{"brief":null,"work":["a.txt"],"sources":[],"references":[]}"#,
    );
}

#[test]
fn a_program_is_given_no_key() {
    let mut bench = step(&["env"], "[models.m]\nkey_env = 'MY_KEY'");
    let variables = [
        "MY_KEY",
        "TYPESAFE_API_KEY",
        "OPENAI_API_KEY",
        "SIGNOFF_TOKEN",
    ]
    .map(|name| (name.into(), "secret".into()));
    bench
        .environment
        .extend(variables.into_iter().chain([("LANG".into(), "C".into())]));
    let made = bench.make("compute", &[]).unwrap();
    assert!(text(&made[0]).contains("LANG=C") && !text(&made[0]).contains("secret"));
}

#[test]
fn failing_missing_and_endless_programs_fail_the_step_with_the_reason() {
    assert!(
        shell("echo no rate for 2019 >&2; exit 3", "")
            .unwrap_err()
            .ends_with("3) no rate for 2019")
    );
    assert!(
        step(&["no-such-program"], "")
            .make("compute", &[])
            .unwrap_err()
            .starts_with("cannot start no-such-program")
    );
    assert!(
        step(&["yes"], "")
            .make("compute", &[])
            .unwrap_err()
            .contains("limit of 32 MiB")
    );
}

#[test]
fn a_time_out_ends_all_that_the_program_started() {
    let home = Home::new();
    let pid = home.path("pid");
    let why = shell(
        &format!("sleep 600 & echo $! > '{}'; wait", pid.display()),
        "timeout_seconds = 2",
    )
    .unwrap_err();
    assert!(why.contains("timed out after 2 s"), "{why}");
    wait_until("the child has ended", || {
        let state = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", home.read(&pid).trim()])
            .output()
            .unwrap();
        state
            .stdout
            .trim_ascii()
            .first()
            .is_none_or(|&state| state == b'Z')
    });
    assert_eq!(
        text(&shell("sleep 600 & echo done", "").unwrap()[0]),
        "done\n"
    );
}

#[test]
fn a_lens_prints_review_json_or_sarif() {
    let review = json!({"findings": [{"says": "Odd.", "at": {"line": 2, "quote": "two"}, "dismissed_earlier": true}]});
    let found = lens(&format!("echo '{review}'; exit 1"));
    assert_eq!(
        (brief(&found), found.signals["lint"]),
        (vec!["medium «two» Odd.".to_owned()], Some(true))
    );

    let place =
        json!({"artifactLocation": {"uri": "file://DIR/a.txt"}, "region": {"startLine": 2}});
    let result = json!({"level": "error", "message": {"text": "Odd."}, "locations": [{"physicalLocation": place}]});
    let sarif = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "tidy"}}, "results": [result]}]});
    let found = lens(&format!("echo '{sarif}' | sed \"s|DIR|$PWD|\""));
    assert_eq!(
        (
            &found.lenses[..],
            found.findings[0].placed.as_ref().unwrap().segment
        ),
        (&["lint".to_owned()][..], 2)
    );
    assert_eq!(
        lens(r#"echo '{"findings": []}'"#).signals["lint"],
        Some(false)
    );
}

#[test]
fn a_lens_that_crashes_or_prints_nonsense_has_not_passed() {
    assert_doubt(&lens("true"), "lint", "no review");
    assert_doubt(&lens("echo all good"), "lint", "no review");
    assert_doubt(
        &lens(r#"echo '{"findings": []}'; exit 1"#),
        "lint",
        "failed",
    );
    assert_doubt(
        &lens(r#"echo '{"findings": [], "errors": {"x": "no config"}}'"#),
        "lint",
        "no config",
    );
}

#[test]
fn the_settings_can_define_a_lens_for_the_commands() {
    let home = Home::new();
    home.write("a.txt", "one\n");
    home.write(
        "lint.sh",
        r#"echo "{\"findings\": [{\"says\": \"$(cat "$1")\"}]}""#,
    );
    home.configure("[lens.lint]\nrun = ['sh', './lint.sh', '{files}']");
    let shown = home
        .run(&["show", "a.txt", "--lens", "lint", "--json"])
        .exits(0)
        .json();
    assert_eq!(shown["reviews"][0]["findings"][0]["says"], "one");
}
