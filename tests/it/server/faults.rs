//! A full disk, a database that restarts, and a server that is told to stop.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;

use super::*;
use crate::support::http::send;
use crate::support::{BINARY, Process, required, wait_for};

/// Orders and decides jobs until the service fails. Gives what each job was last acknowledged to be.
fn work_until_it_fails(team: &Team) -> Vec<Value> {
    let mut acknowledged: Vec<Value> = Vec::new();
    for n in 0..10_000 {
        let reply = match acknowledged.last().filter(|job| job["state"] == "waiting") {
            Some(job) => team
                .reviewer
                .post(&task_path(job, "/verdict"), &decision(job, "pass")),
            None => team.submitter.post(
                "/jobs",
                &json!({"files": [{"name": "a", "text": n.to_string().repeat(2_000)}]}),
            ),
        };
        match reply.status {
            200 => *acknowledged.last_mut().unwrap() = reply.json,
            201 => acknowledged.push(reply.json),
            _ => {
                refused(reply, 503, "store_unavailable");
                return acknowledged;
            }
        }
    }
    panic!("the service never failed");
}

/// A limit on the size of its files stands in for the disk's: a write past it fails part way, as on a full one.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_an_error_and_loses_nothing_acknowledged() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let mut team = Team::at(Server::start_on(None, Home::new(), &[]));
    team.server.kill();
    let mut serve = team.server.home.program("sh");
    serve.args([
        "-c",
        "trap '' XFSZ; exec \"$0\" serve --listen 127.0.0.1:0",
        BINARY,
    ]);
    team.server.process = Process::start(serve, b"");
    team.server.url = team
        .server
        .process
        .first_line()
        .replace("listening on ", "");
    for api in [&mut team.submitter, &mut team.reviewer, &mut team.owner] {
        api.url = team.server.url.clone();
    }
    let pid = Pid::from_child(&team.server.process.child);
    let limit = |bytes| {
        prlimit(
            Some(pid),
            Resource::Fsize,
            Rlimit {
                current: bytes,
                maximum: None,
            },
        )
        .unwrap()
    };

    limit(Some(1_500_000));
    let mut acknowledged = work_until_it_fails(&team);
    assert!(acknowledged.len() > 2);
    assert_eq!(
        team.owner.get("/jobs?limit=5000").is(200)["jobs"],
        json!(acknowledged)
    );
    limit(None);
    acknowledged.push(team.submitter.order(&order(json!({}))));
    team.server.restart();
    assert_eq!(
        team.owner.get("/jobs?limit=5000").is(200)["jobs"],
        json!(acknowledged)
    );
}

/// A PostgreSQL server of this test's own, since others must not feel it restart.
struct Cluster {
    folder: tempfile::TempDir,
    port: u16,
}

impl Cluster {
    fn control(&self, args: &[&str]) -> bool {
        let mut command = Command::new(required("SIGNOFF_TEST_PG_CTL"));
        command
            .args(args)
            .arg("-D")
            .arg(self.folder.path().join("data"))
            .status()
            .unwrap()
            .success()
    }

    fn start(&self) {
        let folder = self.folder.path().display();
        let log = format!("{folder}/log");
        let settings = format!("-h 127.0.0.1 -p {} -k {folder}", self.port);
        wait_for("PostgreSQL's port", || {
            self.control(&["start", "-l", &log, "-o", &settings])
                .then_some(())
        });
    }

    fn crash(&self) -> bool {
        self.control(&["stop", "-m", "immediate"])
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.crash();
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_restart_gives_an_error_and_loses_nothing_acknowledged() {
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let cluster = Cluster {
        folder: tempfile::tempdir_in("/tmp").unwrap(),
        port,
    };
    std::fs::set_permissions(&cluster.folder, std::fs::Permissions::from_mode(0o777)).unwrap();
    assert!(cluster.control(&[
        "initdb",
        "-o",
        "-U signoff -A trust -E UTF8 --no-locale --no-sync"
    ]));
    cluster.start();
    let home = Home::new().with(
        "SIGNOFF_DATABASE_URL",
        format!("postgres://signoff@127.0.0.1:{port}/postgres"),
    );
    let team = Team::at(Server::start_on(None, home, &[]));

    let mut events = Events::open(&team.owner, None);
    let acknowledged = std::thread::scope(|threads| {
        let working = threads.spawn(|| work_until_it_fails(&team));
        assert_eq!(events.by_ref().take(30).count(), 30);
        assert!(cluster.crash());
        working.join().unwrap()
    });
    refused(team.owner.get("/healthz"), 503, "store_unavailable");
    cluster.start();

    // The one request that failed may have been committed all the same.
    let stored = team.owner.get("/jobs?limit=5000").is(200);
    let (last, settled) = acknowledged.split_last().unwrap();
    assert_eq!(
        stored["jobs"].as_array().unwrap()[..settled.len()],
        *settled
    );
    let kept = &stored["jobs"][settled.len()];
    assert!(
        kept == last || (kept["id"] == last["id"] && kept["state"] == "done"),
        "{kept}"
    );
    let job = team.submitter.order(&order(json!({})));
    Events::open(&team.owner, Some(events.position)).until(|event| event.data["job"] == job["id"]);
}

#[test]
fn a_stop_signal_ends_streams_and_lets_a_request_in_flight_finish() {
    let mut team = Team::new();
    let mut events = Events::open(&team.reviewer, None);
    let (sender, mut chunks) = tokio::sync::mpsc::channel::<std::io::Result<Vec<u8>>>(1);
    let body = reqwest::Body::wrap_stream(futures_util::stream::poll_fn(move |context| {
        chunks.poll_recv(context)
    }));
    std::thread::scope(|threads| {
        let posting =
            threads.spawn(|| send(team.submitter.request("POST", "/jobs").body(body)).unwrap());
        // More than the system buffers, so the server is reading by the time that it has been taken.
        (0..24).for_each(|_| sender.blocking_send(Ok(vec![b' '; 1 << 20])).unwrap());
        team.server.process.signal(Signal::TERM);
        assert_eq!(events.next(), None);
        sender
            .blocking_send(Ok(order(json!({})).to_string().into()))
            .unwrap();
        drop(sender);
        posting.join().unwrap().is(201);
    });
    let ran = team.server.process.finish().exits(0);
    assert_eq!(ran.stdout, format!("listening on {}\n", team.server.url));
    let log: Vec<Value> = ran
        .stderr
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert!(
        log.iter()
            .any(|line| line["path"] == "/jobs" && line["status"] == 201 && line["by"] == "sam"),
        "{log:#?}"
    );
    assert!(!ran.stderr.contains(&team.submitter.token));
}
