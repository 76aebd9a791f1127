//! Fixes reach the right files and are never dropped, and exit code 0 is about the bytes held now.

use std::time::Duration;

use axum::Router;
use signoff::packet::Verdict;

use super::{Team, files_in, mock};
use crate::support::{Api, Home, Process, Ran, wait_for, wait_until};

#[track_caller]
fn run_in(home: &Home, folder: &str, args: &[&str]) -> Ran {
    let mut command = home.command(args);
    command.current_dir(home.path(folder));
    Process::start(command, b"").finish()
}

#[test]
fn one_key_from_two_checkouts_applies_where_the_command_runs() {
    for [first, second] in [["one", "two"], ["one", "one/nested"], ["one/nested", "one"]] {
        let team = Team::new();
        let [job, same] = [first, second].map(|checkout| {
            team.home.write(format!("{checkout}/a.txt"), "old");
            let ran = run_in(&team.home, checkout, &["submit", "a.txt", "--key", "k"]);
            ran.exits(0).stdout
        });
        assert_eq!(job, same);
        team.decide(job.trim(), Verdict::Pass, &[("a.txt", "new")]);
        let held = || [first, second].map(|checkout| team.home.read(format!("{checkout}/a.txt")));
        for args in [&["apply"][..], &["apply"], &["apply", job.trim()]] {
            run_in(&team.home, first, args).exits(0);
            assert_eq!(held(), ["new", "old"]);
        }
        run_in(&team.home, second, &["apply"]).exits(0);
        assert_eq!(held(), ["new", "new"]);
    }
}

#[test]
fn apply_fails_for_a_file_that_has_changed_since_its_pass() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    let job = team.home.ok(&["submit", "a.txt"]);
    team.decide(&job, Verdict::Pass, &[]);
    team.home.write("a.txt", "never seen");
    team.home
        .run(&["apply"])
        .exits(1)
        .says("other bytes of a.txt");
    team.home.run(&["apply", &job]).exits(1);

    for text in ["two", "three"] {
        team.home.write("a.txt", text);
        team.decide(&team.home.ok(&["submit", "a.txt"]), Verdict::Pass, &[]);
    }
    team.home.run(&["apply"]).exits(0).says("2 jobs passed");
}

#[test]
fn a_file_that_changes_while_another_job_is_awaited_has_not_passed() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    team.home.write("b.txt", "two");
    let mut process = team
        .home
        .spawn(&["submit", "a.txt", "b.txt", "--each", "--wait"]);
    let ids = wait_for("both ids", || {
        Some(process.stdout()).filter(|ids| ids.matches('\n').count() == 2)
    });
    let ids: Vec<_> = ids.lines().collect();
    team.decide(ids[0], Verdict::Pass, &[]);
    wait_until("the first review", || process.stdout().contains("verdict"));
    team.home.write("a.txt", "never seen");
    team.decide(ids[1], Verdict::Pass, &[]);
    process.finish().exits(1).says("other bytes of a.txt");
}

#[test]
fn a_job_that_the_service_has_lost_stops_no_other() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    team.home.write("b.txt", "one");
    let lost = team.home.ok(&["submit", "a.txt"]);
    let entry = files_in(&team.home.data().join("submitted"))
        .into_iter()
        .find(|path| path.parent().unwrap().ends_with("open"))
        .unwrap();
    team.home
        .write(&entry, team.home.read(&entry).replace(&lost, "job_lost"));
    let name = signoff::client::disk::json_path(entry.parent().unwrap(), "job_lost");
    std::fs::rename(&entry, name).unwrap();

    let job = team.home.ok(&["submit", "b.txt"]);
    team.decide(&job, Verdict::Pass, &[("b.txt", "uno")]);
    team.home.run(&["apply"]).exits(1).says("--forget job_lost");
    assert_eq!(team.home.read("b.txt"), "uno");
    team.home.ok(&["apply", "--forget", "job_lost"]);
    team.home.write(&entry, "damaged");
    team.home.write("b.txt", "one");
    team.home
        .run(&["apply", &lost, &job])
        .exits(2)
        .says("damaged");
    assert_eq!(team.home.read("b.txt"), "uno");
}

/// A job whose reviewer changed its second line, and sent it back.
fn sent_back_with_a_fix() -> (Team, String) {
    let team = Team::new();
    team.home.write("a.txt", "one\ntwo\n");
    let mut process = team.home.spawn(&["submit", "a.txt", "--wait"]);
    let job = process.first_line();
    team.decide(&job, Verdict::Flagged, &[("a.txt", "one\ndos\n")]);
    let offer = format!("signoff apply {job}");
    process.finish().exits(1).says(&offer);
    team.home.run(&["apply"]).exits(0).says(&offer);
    (team, job)
}

#[test]
fn the_next_round_keeps_the_fixes_beside_its_makers_changes() {
    let (team, job) = sent_back_with_a_fix();
    team.home.write("a.txt", "zero\nuno\ntwo\n");
    team.home.ok(&["submit", "a.txt", "--job", &job]);
    assert_eq!(team.packet(&job).files[0].bytes, "zero\nuno\ndos\n");
    assert_eq!(team.home.read("a.txt"), "zero\nuno\ndos\n");
    team.decide(&job, Verdict::Pass, &[]);
    team.home.ok(&["apply", &job]);
}

#[test]
fn a_fix_that_was_taken_may_be_changed() {
    let (team, job) = sent_back_with_a_fix();
    team.home.run(&["apply", &job]).exits(1).says("wrote");
    assert_eq!(team.home.read("a.txt"), "one\ndos\n");
    assert!(!team.home.run(&["apply"]).stderr.contains("with fixes"));
    team.home.write("a.txt", "one\ntwo\n");
    team.home.ok(&["submit", "a.txt", "--job", &job]);
    assert_eq!(team.packet(&job).files[0].bytes, "one\ntwo\n");
}

#[test]
fn fixes_that_cannot_be_merged_hold_the_next_round_back() {
    let (team, job) = sent_back_with_a_fix();
    let other_machine = team.submitter.home();
    let next_round = ["submit", "a.txt", "--job", &job];
    for (home, why) in [(&team.home, "at line 2"), (&other_machine, "no copy")] {
        home.write("a.txt", "one\nzwei\n");
        home.run(&next_round).exits(2).says(why).says("--as-is");
        assert_eq!(home.read("a.txt"), "one\nzwei\n");
    }
    assert_eq!(team.job(&job)["state"], "returned");
    team.home.ok(&[&next_round[..], &["--as-is"]].concat());
    assert_eq!(team.packet(&job).files[0].bytes, "one\nzwei\n");
}

#[test]
fn a_key_can_be_repeated_with_a_due_time_that_has_moved() {
    let home = Home::new();
    home.write("a.txt", "one");
    let submit = |due| home.run(&["submit", "a.txt", "--key", "k", "--due", due]);
    assert_eq!(submit("2h").exits(0).stdout, submit("121m").exits(0).stdout);
    home.write("a.txt", "two");
    submit("3h").exits(2).says("another order");
}

#[test]
fn a_timeout_ends_a_command_whose_service_never_answers() {
    // The client would give up by itself only after its usual wait, and then with exit code 2.
    let stalled = Router::new().fallback(async || tokio::time::sleep(Duration::MAX).await);
    let home = Api::new(&mock(stalled), "token").home();
    home.write("a.txt", "one");
    home.run(&["submit", "a.txt", "--wait", "--timeout", "2"])
        .exits(3)
        .says("no verdict in time");
}
