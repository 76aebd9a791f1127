//! `review` and the queue, in a real terminal: no path exits 0 while the caller holds bytes that
//! were not passed.

use serde_json::{Value, json};

use super::{Team, files_in};
use crate::support::{Home, Server, wait_until};
use crate::tui::pty::Terminal;

const BROKEN: &str = "{\r\n  \"cart.items\": \"{anzahl} Artikel\"\r\n}\r\n";
const FIXED: &str = "{\r\n  \"cart.items\": \"{count} Artikel\"\r\n}\r\n";
const REVIEW: [&str; 4] = ["review", "de.json", "--source", "en.json"];

fn with_strings(home: Home) -> Home {
    home.write("en.json", r#"{"cart.items": "{count} items"}"#);
    home.write("de.json", BROKEN);
    home
}

/// Once the lenses have spoken.
fn open(home: &Home, flags: &[&str]) -> Terminal {
    let mut terminal = Terminal::start(home, &[&REVIEW, flags].concat());
    terminal.sees("● live").sees("try: {count}");
    terminal
}

fn take_fix(terminal: &mut Terminal) -> &mut Terminal {
    terminal.send("t").sees("{count} Artikel")
}

fn printed(terminal: &Terminal) -> Value {
    serde_json::from_str(&terminal.stdout()).unwrap()
}

fn states(home: &Home) -> Vec<String> {
    let jobs = home.run(&["jobs", "--json"]).exits(0).json();
    let mut states: Vec<_> = jobs
        .as_array()
        .unwrap()
        .iter()
        .map(|job| job["state"].as_str().unwrap().into())
        .collect();
    states.sort();
    states
}

/// A shared service where the submitter may review, and that person's home.
fn self_reviewing() -> (Server, Home) {
    let home = Home::new();
    let service = r#"name = "own"
        self_review = true
        step = [{ name = "work", by = "submitter" }, { name = "review", review = "adversarial", by = "reviewer" }]"#;
    home.write("services/own.toml", service);
    let server = Server::start_in(home, &["--services", "services"]);
    let home = with_strings(server.person("bo", &["submitter", "reviewer"]).home());
    (server, home)
}

#[test]
fn a_passed_fix_is_in_the_file_when_the_next_command_runs() {
    let home = with_strings(Home::new());
    let script =
        r#""$SIGNOFF" review de.json --source en.json >review.json && cat de.json >"$STDOUT""#;
    let mut terminal = Terminal::shell(&home, script, &[]);
    take_fix(terminal.sees("try: {count}")).decide("a", "");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(terminal.stdout(), FIXED);
    let review: Value = serde_json::from_str(&home.read("review.json")).unwrap();
    assert_eq!(review["verdict"], json!("pass"));
    assert_eq!(review["rulings"], json!({"f1": "confirmed"}));
}

#[test]
fn sending_back_and_rejecting_exit_1_and_the_same_bytes_can_be_reviewed_again() {
    let home = with_strings(Home::new());
    for (key, verdict, exit) in [
        ("r", "flagged", 1),
        ("R", "rejected", 1),
        ("a", "pass", 0),
        ("R", "rejected", 1),
    ] {
        let mut terminal = open(&home, &[]);
        assert_eq!(terminal.decide(key, "see notes").exit_code(), exit);
        assert_eq!(printed(&terminal)["verdict"], json!(verdict));
        assert_eq!(home.read("de.json"), BROKEN);
    }
    assert_eq!(states(&home), ["done", "stopped", "stopped", "stopped"]);
}

#[test]
fn a_fix_is_written_when_the_work_is_sent_back_too() {
    let home = with_strings(Home::new());
    assert_eq!(
        take_fix(&mut open(&home, &[]))
            .decide("r", "more to do")
            .exit_code(),
        1
    );
    assert_eq!(home.read("de.json"), FIXED);
}

#[test]
fn quitting_exits_3_and_the_same_command_comes_back_to_the_draft() {
    let home = with_strings(Home::new());
    let mut first = open(&home, &[]);
    assert_eq!(take_fix(&mut first).send("q").exit_code(), 3);
    assert_eq!(first.stdout(), String::new());
    assert_eq!(home.read("de.json"), BROKEN);
    let mut second = Terminal::start(&home, &REVIEW);
    assert_eq!(
        second.sees("{count} Artikel").decide("a", "").exit_code(),
        0
    );
    assert_eq!(
        (states(&home), home.read("de.json")),
        (vec!["done".into()], FIXED.into())
    );
}

#[test]
fn a_file_that_changes_during_the_review_is_left_alone_and_has_not_passed() {
    for fix in [false, true] {
        let home = with_strings(Home::new());
        let mut terminal = open(&home, &[]);
        if fix {
            take_fix(&mut terminal);
        }
        home.write("de.json", "{}");
        assert_eq!(
            terminal.decide("a", "").sees("signoff export").exit_code(),
            1
        );
        assert_eq!(printed(&terminal)["verdict"], json!("pass"));
        assert_eq!(home.read("de.json"), "{}");
    }
}

#[test]
fn a_diff_comes_through_a_pipe_and_the_review_leaves_through_another() {
    let home = Home::new();
    home.write(
        "change",
        "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-total = 1\n+total = eval(text)\n",
    );
    home.write(
        "f.json",
        r#"{"findings": [{"lens": "safety", "says": "Runs its input", "at": {"file": "x.py", "quote": "eval"}}]}"#,
    );
    let script = r#"cat change | "$SIGNOFF" review - --findings f.json | cat >"$STDOUT""#;
    let mut terminal = Terminal::shell(&home, script, &[]);
    terminal.sees("Runs its input").decide("r", "").exit_code();
    assert_eq!(printed(&terminal)["findings"][0]["says"], "Runs its input");
}

#[test]
fn a_pass_that_still_needs_a_signature_exits_3() {
    let home = with_strings(Home::new());
    assert_eq!(
        open(&home, &["--service", "attest"])
            .decide("a", "")
            .sees("waiting")
            .exit_code(),
        3
    );
}

#[test]
fn clean_work_passes_the_gate_with_no_key_pressed() {
    let home = with_strings(Home::new());
    home.write("de.json", FIXED);
    let mut terminal = Terminal::start(&home, &[&REVIEW[..], &["--service", "gate"]].concat());
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(printed(&terminal)["verdict"], json!("pass"));
}

#[test]
fn a_shared_service_without_self_review_refuses_and_stores_nothing() {
    let team = Team::new();
    let home = with_strings(team.server.person("bo", &["submitter", "reviewer"]).home());
    assert_eq!(
        Terminal::start(&home, &REVIEW)
            .sees("self_review")
            .exit_code(),
        2
    );
    assert!(states(&home).is_empty());
}

#[test]
fn a_verdict_that_cannot_be_sent_exits_3_and_the_next_run_sends_it_and_writes_its_fix() {
    let (mut server, home) = self_reviewing();
    let mut terminal = open(&home, &["--service", "own"]);
    take_fix(&mut terminal);
    server.kill();
    assert_eq!(terminal.decide("a", "").sees("not sent yet").exit_code(), 3);
    assert_eq!(home.read("de.json"), BROKEN);
    server.restart();
    assert_eq!(
        Terminal::start(&home, &[&REVIEW[..], &["--service", "own"]].concat()).exit_code(),
        0
    );
    assert_eq!(
        (states(&home), home.read("de.json")),
        (vec!["done".into()], FIXED.into())
    );
}

#[test]
fn a_pass_that_the_service_refuses_does_not_exit_0() {
    let (_server, home) = self_reviewing();
    let mut terminal = open(&home, &["--service", "own"]);
    terminal.send("a").sees("Esc not yet");
    let key = home.run(&["jobs", "--json"]).json()[0]["key"]
        .as_str()
        .unwrap()
        .to_owned();
    home.ok(&["submit", "en.json", "--key", &key, "--replace"]);
    assert_eq!(terminal.enter().sees("was stopped").exit_code(), 1);
}

#[test]
fn bad_input_is_an_error_before_any_screen_and_stores_nothing() {
    let home = with_strings(Home::new());
    home.run(&["review", "missing.json"])
        .exits(2)
        .says("missing.json");
    let order = json!({"files": [{"name": "a.txt", "text": "a"}]});
    home.run_with_input(&["review", "--order", "-"], format!("{order}\n{order}"))
        .exits(2)
        .says("one order");
    assert!(files_in(&home.data()).is_empty());
}

#[test]
fn the_queue_exits_3_with_a_verdict_unsent_and_the_next_command_sends_it() {
    let mut team = Team::new();
    let job = team.queue("one small thing").task.job;
    let home = team.reviewer.home();
    let mut terminal = Terminal::start(&home, &[]);
    terminal.sees("one small thing").enter().sees("a pass");
    team.server.kill();
    terminal.decide("a", "").sees("unsent");
    wait_until("the verdict", || {
        files_in(&home.data())
            .iter()
            .any(|path| path.parent().unwrap().ends_with("outbox"))
    });
    assert_eq!(
        terminal.signal(rustix::process::Signal::TERM).exit_code(),
        3
    );
    team.server.restart();
    home.run(&["jobs"]);
    assert_eq!(team.job(&job)["state"], "done");
}

#[test]
fn login_does_not_echo_the_token() {
    let team = Team::new();
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &["login", &team.server.url]);
    assert_eq!(
        terminal
            .sees("Token:")
            .send(&format!("{}x\x7f\r", team.reviewer.token))
            .sees("as rae")
            .exit_code(),
        0
    );
    assert!(!String::from_utf8_lossy(&terminal.bytes()).contains(&team.reviewer.token));
}
