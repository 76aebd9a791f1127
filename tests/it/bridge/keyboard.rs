//! `signoff --langgraph` in a real terminal, against a real LangGraph server.

use super::dev::{Dev, paid, pay};
use super::*;
use crate::tui::pty::Terminal;

#[test]
#[ignore = "needs LangGraph"]
fn keys_approve_edit_send_back_and_reject_and_only_what_passed_runs_once() {
    let dev = Dev::start();
    let home = with_path(Home::new());
    home.configure("undo_seconds = 0");
    let script = json!([
        [pay("ann", 5)],
        [pay("bob", 5000)],
        [pay("cy", 70)],
        [pay("dee", 900)]
    ]);
    let thread = dev.agent("batched", script);
    let command = from_page("signoff --langgraph").replace("http://127.0.0.1:2024", &dev.api.url);
    let mut terminal = Terminal::shell(&home, &format!("exec {command}"), &[]);
    let open = |terminal: &mut Terminal, title| _ = terminal.sees(title).enter().sees("a pass");

    open(&mut terminal, "usd: 5)");
    terminal
        .send("\t")
        .sees("Settle this week's invoices.")
        .send("\t")
        .sees("1-pay.json")
        .decide("a", "");

    open(&mut terminal, "usd: 5000)");
    terminal
        .send("je")
        .sees("Enter")
        .send("\x05\x7f\x7f")
        .enter()
        .sees("was: 5000")
        .decide("a", "");

    open(&mut terminal, "usd: 70)");
    terminal.decide("r", "wrong invoice");

    let unknown = dev.ask(json!(["Which colour?"]));
    terminal.sees(&format!("{unknown}: an interrupt is left alone"));

    // Quitting at once must not strand the verdict.
    open(&mut terminal, "usd: 900)");
    terminal
        .decide("R", "never pay dee")
        .no_longer_sees("Esc not yet")
        .send("q");
    assert_eq!(terminal.exit_code(), 0);

    let told = dev.told(&thread);
    assert!(
        told[2].contains("wrong invoice") && told[3].contains("never pay dee"),
        "{told:?}"
    );
    assert_eq!(dev.ran(&thread), json!([paid("ann", 5), paid("bob", 50)]));
}

#[test]
fn a_server_that_cannot_be_used_is_an_error_that_names_the_cause() {
    let team = Team::new();
    let nobody = "http://127.0.0.1:1";
    let refuses = |home: &Home, args: &[&str], words| {
        home.run(&[&["bridge", "langgraph"], args].concat())
            .exits(2)
            .says(words)
    };
    refuses(
        &team.home,
        &[nobody],
        "cannot reach LangGraph at http://127.0.0.1:1",
    );
    refuses(&team.home, &["localhost:1"], "write it like http://");
    refuses(
        &team.home,
        &["http://me:secret@127.0.0.1:1"],
        "LANGGRAPH_API_KEY",
    );
    refuses(
        &team.home,
        &[nobody, "--service", "reveiw"],
        "there are: attest, gate, review",
    );
    refuses(
        &team.reviewer.home(),
        &[nobody],
        "lacks the role `submitter`",
    );
    team.home
        .run(&["--langgraph", nobody, "jobs"])
        .exits(2)
        .says("no other command");
    assert_eq!(
        Terminal::start(&Home::new(), &["--langgraph", nobody])
            .sees("cannot reach LangGraph")
            .exit_code(),
        2
    );
    assert_eq!(
        Terminal::start(&team.home, &["--langgraph", nobody])
            .sees("token of its own")
            .exit_code(),
        2
    );
}
