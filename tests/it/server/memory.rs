//! The server's memory, under the orders that take the most of it.

use std::io::Write;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use bytes::Bytes;
use signoff::packet::limits::MIB;

use super::shapes::{self, Shape};
use super::*;
use crate::support::http::send;
use crate::support::{Process, postgres, required};

/// Names the release build to test.
const RELEASE: &str = "SIGNOFF_TEST_RELEASE";
/// Chooses the shapes whose names have these words.
const SHAPE: &str = "SIGNOFF_TEST_SHAPE";
const CAP: usize = 1024 * MIB;
const PATIENCE: Duration = Duration::from_secs(600);

fn peak_bytes(process: &Process) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes: usize = peak
        .expect("it is alive")
        .trim_end_matches("kB")
        .trim()
        .parse()
        .unwrap();
    kibibytes * 1024
}

fn post(person: &Api, path: &str, body: impl Into<Bytes>) -> Reply {
    send(
        person
            .request("POST", path)
            .timeout(PATIENCE)
            .body(body.into()),
    )
    .unwrap()
}

/// Reads an answer to its end, and keeps none of it.
fn fetch(person: &Api, path: &str) {
    block_on(async {
        let request = person.request("GET", path).timeout(PATIENCE);
        let mut response = request.send().await.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        while response.chunk().await.unwrap().is_some() {}
    });
}

fn six_at_once(each: impl Fn() + Sync) {
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(&each);
        }
    });
}

/// Takes an order through its lenses to a person, who reads it and replaces a file, and then exports it.
fn see_through(owner: &Api, reviewer: &Api, shape: &Shape, order: Bytes) {
    let mut job = post(owner, "/jobs", order).is(shape.status);
    if shape.status != 201 {
        return;
    }
    while job["state"] == "working" {
        job = owner.get(&job_path(&job, "?wait=30")).is(200);
    }
    assert_ne!(job["state"], "stopped", "{}", job["why"]);
    if job["state"] == "waiting" {
        fetch(reviewer, &task_path(&job, ""));
        let note = json!({"note": "n".repeat(32 * MIB)});
        let verdict = and(decision(&job, "rejected"), note).to_string();
        post(reviewer, &task_path(&job, "/verdict"), verdict).is(200);
    }
    fetch(owner, &export_path(&job));
}

/// The server's peak, with the limit on addresses that `ulimit -v` takes.
fn peak_under(addresses: &str, shape: &Shape, order: &Bytes) -> usize {
    let database = std::env::var_os(postgres::VARIABLE).map(|_| postgres::Database::create());
    let mut home = Home::new();
    if let Some(database) = &database {
        home = home.with("SIGNOFF_DATABASE_URL", &database.url);
    }
    let mut command = home.program("sh");
    let script = format!(r#"ulimit -v {addresses} && exec "$0" serve --listen 127.0.0.1:0"#);
    command.args(["-c", &script]).arg(required(RELEASE));
    let mut server = Process::start(command, b"");
    let url = server.first_line().replace("listening on ", "");
    let person = |name, role| Api::new(&url, &home.ok(&["token", "add", name, "--role", role]));
    let (owner, reviewer) = (person("olga", "owner"), person("rita", "reviewer"));
    let ordering = || six_at_once(|| see_through(&owner, &reviewer, shape, order.clone()));
    let survived = std::panic::catch_unwind(std::panic::AssertUnwindSafe(ordering)).is_ok();
    assert!(survived, "{}: {}", shape.name, server.stderr());
    peak_bytes(&server)
}

#[test]
#[ignore = "needs a release build, which SIGNOFF_TEST_RELEASE names, and some minutes"]
fn six_orders_at_the_limits_fit_in_a_gibibyte_in_every_shape() {
    let words = std::env::var(SHAPE).unwrap_or_default();
    for shape in shapes::ALL
        .iter()
        .filter(|shape| shape.name.contains(&words))
    {
        let order = Bytes::from((shape.order)());
        for addresses in [(CAP / 1024).to_string(), "unlimited".into()] {
            let start = Instant::now();
            let peak = peak_under(&addresses, shape, &order);
            let seconds = start.elapsed().as_secs();
            println!(
                "{}: {} MiB, {seconds} s, ulimit -v {addresses}",
                shape.name,
                peak / MIB
            );
            assert!(peak < CAP, "{}", shape.name);
        }
    }
}

#[test]
fn small_orders_that_would_swell_are_refused_in_turn() {
    let team = Team::new();
    let long_keys = format!(
        r#"{{"{}":{}}}"#,
        "k".repeat(100_000),
        shapes::numbers(100_000)
    );
    let order = Bytes::from(shapes::one("a.json", &long_keys));
    six_at_once(|| {
        let detail = refused(
            post(&team.submitter, "/jobs", order.clone()),
            413,
            "too_large",
        );
        assert!(
            detail.contains("a.json") && detail.contains("6,000,000 segments"),
            "{detail}"
        );
    });
    let peak = peak_bytes(&team.server.process);
    assert!(peak < CAP, "{} MiB", peak / MIB);
}

#[test]
fn an_order_past_a_limit_is_told_which() {
    let team = Team::new();
    for (order, limit) in [
        (shapes::locales(400, 5_000, 0), "6,000,000 segments"),
        (
            shapes::one("a.txt", &"\n".repeat(6_000_001)),
            "6,000,000 segments",
        ),
        (
            shapes::with_input(&shapes::numbers(2_000_001)),
            "2,000,000 JSON values",
        ),
        (
            shapes::with_input(&shapes::numbers(250_001)),
            "250,000 JSON values",
        ),
    ] {
        let detail = refused(post(&team.submitter, "/jobs", order), 413, "too_large");
        assert!(detail.contains(limit), "{detail}");
    }
}

#[test]
fn stalled_uploads_hold_no_memory_and_no_large_order_waits_for_them() {
    let team = Team::new();
    let Api { url, token } = &team.submitter;
    let head = format!(
        "POST /jobs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n",
        96 * MIB
    );
    let before = peak_bytes(&team.server.process);
    let stall = || {
        let mut socket = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
        socket.write_all(head.as_bytes()).unwrap();
        socket.write_all(&vec![b' '; 48 * MIB]).unwrap();
        socket
    };
    let _stalled = [stall(), stall(), stall()];
    assert!(peak_bytes(&team.server.process) < before + 48 * MIB);

    let text = "All of it arrives.\n".repeat(200_000);
    let job = team
        .submitter
        .order(&json!({"files": [{"name": "a.txt", "text": text}]}));
    let packet = team.reviewer.get(&task_path(&job, "")).is(200);
    assert!(packet["files"][0]["text"] == text);
}
