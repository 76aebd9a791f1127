//! A server whose clock jumps a year forward, and is set right again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use sqlx::{Connection, SqliteConnection};

use super::restore::{back_up, on_sqlite, restore};
use super::*;
use crate::support::{required, wait_until};

const AHEAD: &str = "+365d";
const RIGHT: &str = "+0";

/// Its step ends at once in a home that has no file named `hold`.
const HELD: &str = r#"
name = "held"
step = [{ name = "make", run = ["sh", "-c", 'while [ -e "$1" ]; do echo >> "$1"; sleep 0.05; done; echo made', "sh", "./hold"] }]
"#;

/// A home whose programs read the time's offset from a file, at every look.
fn with_clock(home: Home) -> Home {
    set_clock(&home, RIGHT);
    let file = home.path("clock");
    home.with("LD_PRELOAD", required("SIGNOFF_TEST_FAKETIME"))
        .with("FAKETIME_TIMESTAMP_FILE", file)
        .with("FAKETIME_NO_CACHE", "1")
        .with("FAKETIME_DONT_FAKE_MONOTONIC", "1")
}

fn set_clock(home: &Home, offset: &str) {
    let next = home.write("next clock", offset);
    std::fs::rename(next, home.path("clock")).unwrap();
}

fn time_left(task: &Value) -> SignedDuration {
    let until: Timestamp = text(&task["held_until"]).parse().unwrap();
    until.duration_since(Timestamp::now())
}

#[test]
#[ignore = "needs libfaketime"]
fn a_lease_keeps_the_time_that_it_had_left_and_everyone_is_told() {
    let team = Team::at(Server::start_in(
        with_clock(Home::new()),
        &["--lease-seconds", "600"],
    ));
    let rob = team.server.person("rob", &["reviewer"]);
    let job = team.submitter.order(&order(json!({})));
    set_clock(&team.server.home, AHEAD);
    let claimed = team.reviewer.post("/tasks/claim", &json!({})).is(200);
    assert!(time_left(&claimed["task"]) > SignedDuration::from_hours(24));
    let mut events = Events::open(&rob, None);
    let renewed = team
        .reviewer
        .post(&task_path(&job, "/renew"), &json!({}))
        .is(200);
    assert_eq!(events.next().unwrap().data["task"], renewed);

    set_clock(&team.server.home, RIGHT);
    let moved = &events.next().unwrap().data["task"];
    assert_eq!(moved["held_by"], "rita");
    assert!((500..=602).contains(&time_left(moved).as_secs()), "{moved}");
    refused(
        rob.post(&task_path(&job, "/renew"), &json!({})),
        409,
        "held",
    );
}

#[test]
#[ignore = "needs libfaketime"]
fn a_task_and_a_step_that_a_dead_server_leased_in_the_future_come_free() {
    let home = with_clock(home_with(&[HELD]));
    let mut team = Team::at(Server::start_in(home, &["--lease-seconds", "2"]));
    let rob = team.server.person("rob", &["reviewer"]);
    let home = team.server.home.clone();
    set_clock(&home, AHEAD);
    team.submitter.order(&order(json!({})));
    home.write("hold", "");
    let working = team.submitter.post("/held", &json!({})).is(201);
    wait_until("the step to start", || !home.read("hold").is_empty());
    team.reviewer.post("/tasks/claim", &json!({})).is(200);
    team.server.kill();

    std::fs::remove_file(home.path("hold")).unwrap();
    set_clock(&home, RIGHT);
    team.server.restart();
    assert_eq!(
        team.owner.get(&job_path(&working, "?wait=80")).is(200)["state"],
        "done"
    );
    wait_until("the lease to lapse", || {
        rob.post("/tasks/claim", &json!({})).status == 200
    });
}

#[test]
#[ignore = "needs libfaketime"]
fn a_webhook_is_neither_given_up_nor_put_off() {
    let tries = Arc::new(AtomicUsize::new(0));
    let listener = block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    let counted = tries.clone();
    let receiver = axum::Router::new().fallback(move || async move {
        counted.fetch_add(1, Ordering::SeqCst);
        StatusCode::SERVICE_UNAVAILABLE
    });
    block_on(async { drop(tokio::spawn(axum::serve(listener, receiver).into_future())) });
    let service = format!(
        "{HELD}webhook = [{{ url = 'http://{address}', secret_env = 'SECRET', events = ['job.done'] }}]"
    );
    let secret = "whsec_YSBzZWNyZXQgdGhhdCBvbmx5IHRlc3RzIHVzZS4uLi4=";
    let home = with_clock(home_with(&[&service])).with("SECRET", secret);
    let team = Team::at(Server::start_in(home, &[]));
    team.submitter.post("/held", &json!({})).is(201);

    let failures = || {
        team.server
            .process
            .stderr()
            .matches("will be sent again")
            .count()
    };
    for offset in [RIGHT, AHEAD, RIGHT] {
        set_clock(&team.server.home, offset);
        let before = tries.load(Ordering::SeqCst);
        wait_until("another try", || failures() > before);
    }
}

#[test]
#[ignore = "needs libfaketime"]
fn no_event_is_missed_when_a_restore_undoes_the_jump() {
    let mut team = on_sqlite(with_clock(Home::new()));
    back_up(&team.server);
    let mut events = Events::open(&team.reviewer, None);
    set_clock(&team.server.home, AHEAD);
    team.submitter.order(&order(json!({})));
    let lost = events.next().unwrap();
    set_clock(&team.server.home, RIGHT);
    restore(&mut team.server);
    let new = team.submitter.order(&order(json!({})));

    let told: Vec<_> = Events::open(&team.reviewer, Some(lost.id))
        .take(2)
        .collect();
    assert_eq!(names(&told), ["stream.reset", "task.opened"]);
    assert_eq!(told[1].data["job"], new["id"]);
}

#[test]
fn a_store_of_format_1_whose_clock_is_in_the_future_recovers() {
    let then: Value = include_str!("stores/1.json").parse().unwrap();
    let home = Home::new();
    let store = home.write(
        home.data().join("signoff.db"),
        include_bytes!("stores/1.db"),
    );
    let in_2096 = "UPDATE store SET clock = 4000000000000000; \
                   UPDATE jobs SET run_until = 4000090000000000 WHERE run_until IS NOT NULL; \
                   UPDATE tasks SET holder = 'gone', held_until = 4000000001000000 WHERE rank IS NOT NULL";
    block_on(async {
        let url = format!("sqlite:{}", store.display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(in_2096)
            .execute(&mut connection)
            .await
            .unwrap();
        connection.close().await.unwrap();
    });
    let server = Server::start_on(None, home, &[]);
    let [owner, reviewer] =
        ["owner", "reviewer"].map(|role| Api::new(&server.url, text(&then["tokens"][role])));
    let working = job_path(&then["jobs"]["working"], "?wait=80");
    assert_eq!(owner.get(&working).is(200)["state"], "done");
    wait_until("a lease to lapse", || {
        reviewer.post("/tasks/claim", &json!({})).status == 200
    });
}
