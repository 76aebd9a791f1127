//! The recipes, each taken from the page.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::tui::pty::Terminal;

fn install(home: &Home, path: &str, script: &str) {
    std::fs::set_permissions(home.write(path, script), PermissionsExt::from_mode(0o755)).unwrap();
}

fn shell(home: &Home, script: &str) -> Process {
    let mut shell = home.program("sh");
    shell.args(["-ec", script]);
    Process::start(shell, b"")
}

#[track_caller]
fn output(home: &Home, script: &str) -> String {
    shell(home, script).finish().exits(0).stdout
}

/// With one commit, and settings that spoil a plain `git diff`.
fn repository(home: &Home) {
    home.write(
        "../.gitconfig",
        "[user]\nname = T\nemail = t@example.com\n[color]\nui = always\n[diff]\nexternal = true\n",
    );
    output(
        home,
        "git init -qb main; echo 'total = 1' > sum.py; git add .; git commit -qm Start",
    );
}

#[test]
#[ignore = "needs git"]
fn the_git_hook_lets_only_a_passed_change_be_committed() {
    let home = with_path(Home::new());
    repository(&home);
    install(
        &home,
        ".git/hooks/pre-commit",
        from_page("# .git/hooks/pre-commit"),
    );
    home.write("sum.py", "total = 2\n");
    for (key, exit, commits) in [("R", 1, "1\n"), ("a", 0, "2\n")] {
        let mut terminal = Terminal::shell(&home, "git commit -qam Two", &[]);
        assert_eq!(
            terminal
                .sees("total = 2")
                .sees("● live")
                .decide(key, "")
                .exit_code(),
            exit
        );
        assert_eq!(output(&home, "git rev-list --count HEAD"), commits);
    }
    output(&home, "git commit -q --amend -m 'Only the message'");
}

#[test]
#[ignore = "needs git"]
fn the_ci_job_waits_and_a_rerun_finds_the_same_job() {
    let team = Team::new();
    let start = |wait| shell(&team.home, &format!("BASE=main WAIT={wait} exec sign-off"));
    repository(&team.home);
    install(&team.home, "../bin/sign-off", from_page("# ci/sign-off"));
    output(
        &team.home,
        "git switch -qc topic; echo 'total = 2' > sum.py; git commit -qam '--Count two'",
    );
    let id = start("0.1").finish().exits(3).stdout;
    let mut rerun = start("1h");
    let packet = team.asked("--Count two");
    assert!(file(&packet, &packet.files[0].name).contains("\n+total = 2\n"));
    team.pass(&packet);
    assert!(rerun.finish().exits(0).stdout.starts_with(&id));

    output(
        &team.home,
        "echo 'total = 3' > sum.py; git commit -qam 'Count three'",
    );
    let mut next = start("1h");
    team.decide(
        &team.asked("Count three"),
        Verdict::Rejected,
        json!({}),
        &[],
    );
    next.finish().exits(1);
}

#[test]
#[ignore = "needs git and jq"]
fn the_agent_tries_again_with_the_findings_until_it_passes_or_is_rejected() {
    for (last, exit) in [(Verdict::Pass, 0), (Verdict::Rejected, 1)] {
        let team = Team::new();
        repository(&team.home);
        install(
            &team.home,
            "../bin/until-passed",
            from_page("# until-passed"),
        );
        install(
            &team.home,
            "../bin/agent",
            "#!/bin/sh\nprintf '# %s\\n' \"$1\" >> notes.py\n",
        );
        let mut agent = shell(&team.home, "exec until-passed 'Fix the sum'");

        let first = team.asked("Fix the sum");
        let own_pass = json!(Decision::new(&first.digest, Verdict::Pass));
        assert!(matches!(
            team.pipeline
                .post(&format!("/tasks/{}/verdict", first.task.id), &own_pass)
                .status,
            403 | 404
        ));
        let finding = json!({"lens": "tests", "says": "No test covers it", "at": {"file": "notes.py", "line": 1}});
        team.decide(
            &first,
            Verdict::Flagged,
            json!({"note": "Nearly", "findings": [finding]}),
            &[],
        );

        let second = team.asked("Fix the sum");
        let change = file(&second, &second.files[0].name);
        assert!(
            second.task.job == first.task.job
                && change.contains("Nearly")
                && change.contains("No test covers it")
        );
        team.decide(&second, last, json!({}), &[]);
        agent.finish().exits(exit);
        assert_eq!(team.home.read("notes.py").lines().count(), 2);
    }
}

#[test]
#[ignore = "needs curl and jq"]
fn plain_http_prints_only_text_that_passed() {
    let team = Team::new();
    install(&team.home, "../bin/passed-text", from_page("# passed-text"));
    team.home
        .write("my draft.txt", "We \"lunch\" in C:\\new.\n");
    for (verdict, exit, text) in [
        (Verdict::Pass, 0, "We \"launch\" in C:\\new.\n"),
        (Verdict::Flagged, 1, ""),
    ] {
        let mut pipeline = shell(&team.home, "exec passed-text 'my draft.txt'");
        team.decide(
            &team.asked("draft.md"),
            verdict,
            json!({"note": "Typo"}),
            &[("draft.md", "lunch", "launch")],
        );
        assert_eq!(pipeline.finish().exits(exit).stdout, text);
    }
}
