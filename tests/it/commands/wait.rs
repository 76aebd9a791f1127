//! `submit --wait`: 0 only for a pass of the bytes that the caller holds.

use serde_json::{Value, json};
use signoff::packet::Verdict;

use super::Team;
use crate::support::{Home, Process, Ran, Server, wait_until};

fn waiting(team: &Team, flags: &[&str]) -> (Process, String) {
    let mut process = team
        .home
        .spawn(&[&["submit", "a.txt", "--wait"], flags].concat());
    let job = process.first_line();
    (process, job)
}

fn review(ran: &Ran) -> Value {
    serde_json::from_str(ran.stdout.lines().last().unwrap()).unwrap()
}

#[test]
fn sent_back_then_passed() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    let (mut process, job) = waiting(&team, &[]);
    team.decide(&job, Verdict::Flagged, &[]);
    let flagged = review(&process.finish().exits(1).says(&format!("--job {job}")));
    assert_eq!(flagged["verdict"], json!("flagged"));
    assert_eq!(flagged["note"], json!("as discussed"));

    team.home.write("a.txt", "two");
    let (mut process, _) = waiting(&team, &["--job", &job]);
    team.decide(&job, Verdict::Pass, &[]);
    assert_eq!(review(&process.finish().exits(0))["verdict"], "pass");
}

#[test]
fn rejected_and_cancelled_jobs_fail() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    let (mut process, job) = waiting(&team, &[]);
    team.decide(&job, Verdict::Rejected, &[]);
    assert_eq!(review(&process.finish().exits(1))["verdict"], "rejected");
    let (mut process, job) = waiting(&team, &[]);
    team.submitter
        .post(&format!("/jobs/{job}/cancel"), &json!({}))
        .is(200);
    process.finish().exits(1).says("stopped");
}

#[test]
fn a_pass_with_fixes_fails_and_says_how_to_get_them() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    let (mut process, job) = waiting(&team, &[]);
    team.decide(&job, Verdict::Pass, &[("a.txt", "uno")]);
    process
        .finish()
        .exits(1)
        .says(&format!("signoff apply {job}"));
    assert_eq!(team.home.read("a.txt"), "one");
}

#[test]
fn a_pass_of_bytes_that_have_changed_since_fails() {
    let team = Team::new();
    for changed in ["a.txt", "source.txt"] {
        team.home.write("a.txt", "one");
        team.home.write("source.txt", "eins");
        let (mut process, job) = waiting(&team, &["--source", "source.txt"]);
        team.home.write(changed, "never seen");
        team.decide(&job, Verdict::Pass, &[]);
        process.finish().exits(1).says(changed);
    }
}

#[test]
fn a_replayed_key_does_not_pass_the_bytes_from_before_a_fix() {
    let team = Team::new();
    let order = json!({"key": "k", "files": [{"name": "a.txt", "text": "one"}]});
    let job = team.submitter.order(&order);
    team.decide(
        job["id"].as_str().unwrap(),
        Verdict::Pass,
        &[("a.txt", "uno")],
    );
    team.home
        .run_with_input(&["submit", "--order", "-", "--wait"], order.to_string())
        .exits(1)
        .says("signoff export");
}

#[test]
fn a_job_delivered_while_flagged_fails() {
    let home = Home::new();
    let service = r#"name = "lax"
        step = [{ name = "draft", by = "ai", prompt = "Write." },
                { name = "qa", review = "adversarial", rounds = 0, exhausted = "deliver" }]"#;
    home.write("services/lax.toml", service);
    let team = Team::at(Server::start_in(
        home,
        &["--sandbox", "--services", "services"],
    ));
    for (review, exit) in [("flag_always", 1), ("pass", 0)] {
        let order = json!({"service": "lax", "input": {"topic": "tea"}, "metadata": {"sandbox": {"review": review}}});
        let ran = team.home.run_with_input(
            &["submit", "--order", "-", "--wait", "--json"],
            order.to_string(),
        );
        assert_eq!(ran.exits(exit).json()["state"], "done");
    }
}

#[cfg(unix)]
#[test]
fn only_a_step_can_pass_a_file_and_a_later_change_to_it_has_not_passed() {
    let review = r#"{ name = "read", review = "adversarial", by = "reviewer" }"#;
    let then =
        |script: &str| format!(r#"{review}, {{ name = "then", run = ["sh", "-c", "{script}"] }}"#);
    let home = Home::new();
    for (name, steps) in [
        ("none", String::new()),
        ("logs", then("echo x > log")),
        ("alters", then("echo x >> a.txt")),
    ] {
        let service =
            format!("name = '{name}'\nstep = [{{ name = 'work', by = 'submitter' }}, {steps}]");
        home.write(format!("services/{name}.toml"), service);
    }
    let team = Team::at(Server::start_in(home, &["--services", "services"]));
    team.home.write("a.txt", "one");
    team.home
        .write("own.json", r#"{"verdict": "pass", "findings": []}"#);
    let (mut process, _) = waiting(&team, &["--service", "none", "--findings", "own.json"]);
    process.finish().exits(1).says("no step has passed a.txt");
    for (service, exit, unpassed) in [("logs", 0, "log"), ("alters", 1, "a.txt")] {
        let (mut process, job) = waiting(&team, &["--service", service]);
        team.decide(&job, Verdict::Pass, &[]);
        process.finish().exits(exit);
        team.home.run(&["apply", &job]).exits(exit);
        assert_eq!(team.job(&job)["unpassed"], json!([unpassed]));
        assert_eq!(team.home.read("a.txt"), "one");
    }
}

#[test]
fn a_timeout_means_no_verdict_yet() {
    let home = Home::new();
    home.write("a.txt", "one");
    let ran = home
        .run(&["submit", "a.txt", "--wait", "--timeout", "0.1"])
        .exits(3)
        .says("waiting");
    assert!(ran.stdout.starts_with("job_") && ran.stdout.lines().count() == 1);
}

#[test]
fn a_wait_outlasts_a_restart_of_the_service() {
    let mut team = Team::new();
    team.home.write("a.txt", "one");
    let (mut process, job) = waiting(&team, &[]);
    team.server.kill();
    wait_until("it to notice", || {
        process.stderr().contains("still waiting")
    });
    team.server.restart();
    team.decide(&job, Verdict::Pass, &[]);
    process.finish().exits(0);
}
