//! Steps beside one another: slow ones, and those that end the server.

use rustix::process::Signal;

use super::*;
use crate::support::wait_until;

/// Its program notes each start in `started`, and runs until there is a file named `go`, or its home is gone.
const SLOW: &str = r#"
name = "slow"
[[step]]
name = "make"
run = ["sh", "-c", 'echo >> "$1"; until [ -e "$2" ] || [ ! -e "$1" ]; do sleep 0.2; done; echo made', "sh", "./started", "./go"]
[[step]]
name = "read"
review = "adversarial"
by = "reviewer"
"#;

/// Its program notes each start in `fatal`, and the test then kills the server.
fn fatal() -> String {
    SLOW.replace("slow", "fatal")
        .replace("./started", "./fatal")
        .replace("./go", "./never")
}

fn starts(team: &Team, file: &str) -> usize {
    std::fs::read(team.server.home.path(file)).map_or(0, |lines| lines.len())
}

fn settled(team: &Team, job: &Value) -> Value {
    team.owner.get(&job_path(job, "?wait=80")).is(200)
}

#[test]
fn a_step_that_has_died_three_times_stops_its_job_and_no_other() {
    let mut team = Team::with(&[SLOW, &fatal()], &["--lease-seconds", "0.5"]);
    let guilty = team.submitter.post("/fatal", &json!({})).is(201);
    let innocent = team.submitter.post("/slow", &json!({})).is(201);
    for times in 1..=2 {
        wait_until("both steps", || {
            starts(&team, "fatal") == times && starts(&team, "started") == times
        });
        team.server.restart();
    }
    wait_until("a last attempt", || {
        starts(&team, "fatal") + starts(&team, "started") > 4
    });
    if starts(&team, "fatal") < 3 {
        team.server.home.write("go", "");
    }
    wait_until("the third death", || starts(&team, "fatal") == 3);
    team.server.restart();
    team.server.home.write("go", "");

    let guilty = settled(&team, &guilty);
    assert_eq!(guilty["state"], "stopped");
    assert!(
        text(&guilty["why"]).starts_with("at make, the server died 3 times"),
        "{guilty}"
    );
    assert_eq!(starts(&team, "fatal"), 3);
    assert_eq!(settled(&team, &innocent)["state"], "waiting");
}

#[test]
fn a_clean_shutdown_is_no_death() {
    let mut team = Team::with(&[SLOW], &[]);
    let job = team.submitter.post("/slow", &json!({})).is(201);
    for times in 1..=3 {
        wait_until("the step", || starts(&team, "started") == times);
        team.server.process.signal(Signal::TERM);
        team.server.process.finish().exits(0);
        team.server.restart();
    }
    team.server.home.write("go", "");
    assert_eq!(settled(&team, &job)["state"], "waiting");
}

#[test]
fn a_backlog_of_slow_programs_holds_up_no_other_service() {
    let team = Team::with(&[SLOW], &[]);
    for _ in 0..140 {
        team.submitter.post("/slow", &json!({})).is(201);
    }
    let job = team.submitter.order(&order(json!({"service": "gate"})));
    assert_ne!(job["state"], "working");
}
