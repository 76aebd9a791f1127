//! Steps that the service runs itself, and what becomes of them when it is killed, stalls or is told to stop.
#![cfg(unix)]

use std::sync::Arc;

use rustix::process::{Pid, Signal, test_kill_process};
use tokio::sync::Semaphore;

use super::*;
use crate::support::{wait_for, wait_until};

/// Its program notes each start in `started`, waits for a file named `go`, and writes its own process id.
const SLOW: &str = r#"
name = "slow"
[[step]]
name = "make"
run = ["sh", "-c", 'echo $$ >> "$1"; until [ -e "$2" ] || [ ! -e "$1" ]; do sleep 0.05; done; echo $$', "sh", "./started", "./go"]
[[step]]
name = "read"
review = "adversarial"
by = "reviewer"
"#;

fn started(team: &Team, times: usize) -> Vec<String> {
    wait_for("the step to start", || {
        let started = std::fs::read_to_string(team.server.home.path("started")).ok()?;
        (started.matches('\n').count() >= times).then(|| started.lines().map(Into::into).collect())
    })
}

fn has_ended(process: &str) -> bool {
    test_kill_process(Pid::from_raw(process.parse().unwrap()).unwrap()).is_err()
}

/// Lets the step end, and gives the id of the process whose work was kept.
fn finish(team: &Team, owner: &Api, job: &Value) -> String {
    team.server.home.write("go", "");
    let job = owner.get(&job_path(job, "?wait=80")).is(200);
    assert_eq!(
        (&job["state"], &job["record"]),
        (&json!("waiting"), &json!("make · code"))
    );
    assert_eq!(owner.get("/tasks").is(200)["total"], 1);
    text(&owner.get(&task_path(&job, "")).is(200)["files"][0]["text"])
        .trim()
        .into()
}

#[test]
fn a_step_is_run_again_after_a_kill_under_the_service_that_the_job_started_with() {
    let mut team = Team::with(&[SLOW], &["--lease-seconds", "0.5"]);
    let job = team.submitter.post("/slow", &json!({})).is(201);
    assert_eq!(job["state"], "working");
    started(&team, 1);
    std::fs::remove_dir_all(team.server.home.data().join("services")).unwrap();
    team.server.restart();
    let runs = started(&team, 2);
    assert_eq!(finish(&team, &team.owner, &job), runs[1]);
}

#[test]
fn another_server_takes_over_from_one_that_stalls_and_the_late_result_is_not_committed() {
    let team = Team::with(&[SLOW], &["--lease-seconds", "3"]);
    let job = team.submitter.post("/slow", &json!({})).is(201);
    started(&team, 1);
    // Stalled in the middle of a write, it would keep SQLite's lock, so a write must be seen to get through.
    wait_until("a stall between writes", || {
        team.server.process.signal(Signal::STOP);
        let mut writing = team
            .server
            .home
            .spawn(&["token", "add", "probe", "--role", "owner"]);
        let start = std::time::Instant::now();
        wait_until("a write to end or stick", || {
            writing.has_ended() || start.elapsed().as_secs() > 5
        });
        writing.has_ended() || (team.server.process.signal(Signal::CONT), false).1
    });
    let twin = team.server.twin();
    let runs = started(&team, 2);
    let at_twin = Api::new(&twin.url, &team.owner.token);
    assert_eq!(finish(&team, &at_twin, &job), runs[1]);
    team.server.process.signal(Signal::CONT);
    wait_until("the first run to be collected", || has_ended(&runs[0]));
    assert_eq!(finish(&team, &team.owner, &job), runs[1]);
}

#[test]
fn a_stop_signal_ends_the_program_and_leaves_the_step_to_the_next_start() {
    let mut team = Team::with(&[SLOW], &[]);
    let job = team.submitter.post("/slow", &json!({})).is(201);
    started(&team, 1);
    team.server.process.signal(Signal::TERM);
    team.server.process.finish().exits(0);
    team.server.restart();
    let runs = started(&team, 2);
    assert_eq!(finish(&team, &team.owner, &job), runs[1]);
}

#[test]
fn cancelling_a_job_ends_its_program() {
    let team = Team::with(&[SLOW], &["--lease-seconds", "0.5"]);
    let job = team.submitter.post("/slow", &json!({})).is(201);
    let runs = started(&team, 1);
    let stopped = team
        .submitter
        .post(&job_path(&job, "/cancel"), &json!({}))
        .is(200);
    wait_until("the program to end", || has_ended(runs.last().unwrap()));
    assert_eq!(team.submitter.get(&job_path(&job, "")).is(200), stopped);
}

#[test]
fn more_jobs_than_run_at_once_each_take_their_steps_once_on_two_servers() {
    let service = "name = \"copy\"\n[[step]]\nname = \"draft\"\nby = \"ai\"\nprompt = \"Write.\"";
    let team = Team::with(&[service], &["--sandbox"]);
    let _twin = team.server.twin();
    let jobs: Vec<_> = (0..60)
        .map(|_| team.submitter.post("/copy", &json!({})).is(201))
        .collect();
    for job in jobs {
        let job = team.submitter.get(&job_path(&job, "?wait=80")).is(200);
        assert_eq!(
            (&job["record"], &job["spent_usd"]),
            (
                &json!("draft · ai | review · ai · adversarial · pass"),
                &json!(0.02)
            )
        );
    }
}

#[test]
fn lenses_that_run_together_cannot_pass_the_budget() {
    let service = r#"
        name = "tight"
        price = 5
        budget = 0.045
        [[step]]
        name = "draft"
        by = "ai"
        prompt = "Write."
        [[step]]
        name = "qa"
        review = "adversarial"
        lenses = ["tone", "facts", "style", "law", "brand", "grammar", "spelling", "clarity"]
    "#;
    let team = Team::with(&[service], &["--sandbox"]);
    let job = team.submitter.order(&json!({"service": "tight"}));
    assert_eq!(
        [&job["state"], &job["spent_usd"], &job["charged_usd"]],
        [&json!("stopped"), &json!(0.04), &json!(0.0)]
    );
}

/// A service whose AI step calls a model that counts its calls in the first semaphore, and answers when the second
/// lets it. An answer costs $0.003.
fn held_model() -> (String, [Arc<Semaphore>; 2]) {
    let gates = [(); 2].map(|()| Arc::new(Semaphore::new(0)));
    let [called, answer] = gates.clone();
    let reply = move |_: String| async move {
        called.add_permits(1);
        answer.acquire().await.unwrap().forget();
        let choice =
            json!({"message": {"role": "assistant", "content": "Words."}, "finish_reason": "stop"});
        axum::Json(
            json!({"model": "m", "choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 2}}),
        )
    };
    let address = block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(reply)).into_future());
        address
    });
    let service = format!(
        r#"
        name = "paid"
        model = "m"
        budget = 1000
        models.m = {{ url = "http://{address}/v1", input_usd = 1000, output_usd = 1000, max_output_tokens = 500 }}
        step = [{{ name = "draft", by = "ai", prompt = "Write." }}, {{ name = "read", review = "adversarial", by = "reviewer" }}]
        "#
    );
    (service, gates)
}

fn spent(team: &Team, job: &Value) -> f64 {
    team.owner.get(&job_path(job, "")).is(200)["spent_usd"]
        .as_f64()
        .unwrap()
}

#[test]
fn a_late_result_records_only_what_it_spent() {
    let (service, [called, answer]) = held_model();
    let team = Team::with(&[&service], &["--lease-seconds", "0.3"]);
    let job = team.submitter.post("/paid", &json!({})).is(201);
    wait_until("the call", || called.available_permits() == 1);
    assert!(
        spent(&team, &job) >= 0.5,
        "the worst case is reserved first"
    );
    let stopped = team
        .submitter
        .post(&job_path(&job, "/cancel"), &json!({}))
        .is(200);
    answer.add_permits(1);
    wait_until("the call to be settled", || spent(&team, &job) == 0.003);
    assert_eq!(
        team.owner.get(&job_path(&job, "")).is(200),
        and(stopped, json!({"spent_usd": 0.003}))
    );
}

#[test]
fn a_call_that_a_kill_cut_off_counts_as_spent() {
    let (service, [called, answer]) = held_model();
    let mut team = Team::with(&[&service], &["--lease-seconds", "0.5"]);
    let job = team.submitter.post("/paid", &json!({})).is(201);
    wait_until("the call", || called.available_permits() == 1);
    let reserved = spent(&team, &job);
    team.server.restart();
    answer.add_permits(2);
    assert_eq!(
        team.owner.get(&job_path(&job, "?wait=80")).is(200)["record"],
        "draft · ai"
    );
    assert!(reserved >= 0.5 && (spent(&team, &job) - reserved - 0.003).abs() < 1e-9);
}

#[test]
fn an_embedded_service_finishes_its_own_steps_and_takes_over_others_only_for_a_caller_who_waits() {
    use signoff::server::{Options, start};
    let home = home_with(&[]);
    let [started, go] = ["started", "go"].map(|name| home.path(name).display().to_string());
    home.write(
        home.data().join("services/slow.toml"),
        SLOW.replace("./started", &started).replace("./go", &go),
    );
    let embed = || {
        let running = block_on(start(Options::embedded(&home.settings()))).unwrap();
        (
            Api::new(&running.url, running.token.as_deref().unwrap()),
            running,
        )
    };
    let (api, running) = embed();
    let left = api.post("/slow", &json!({})).is(201);
    wait_until("the step to start", || home.path("started").exists());
    block_on(running.shutdown());

    home.write("go", "");
    let (api, running) = embed();
    api.post("/slow", &json!({})).is(201);
    let states = || each(&api.get("/jobs").is(200)["jobs"], "state");
    wait_until("its own step to end", || states()[1] == "waiting");
    assert_eq!(states()[0], "working");
    assert_eq!(
        api.get(&job_path(&left, "?wait=80")).is(200)["state"],
        "waiting"
    );
    block_on(running.shutdown());
}
