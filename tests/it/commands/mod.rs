//! The commands and the client, end to end.

mod apply;
mod checked;
mod desk;
mod export;
#[cfg(unix)]
mod faults;
mod held;
mod jobs;
mod login;
mod manual;
mod outbox;
mod replaced;
#[cfg(unix)]
mod review;
#[cfg(unix)]
mod shipped;
mod submit;
mod transport;
mod wait;

use serde_json::json;
use signoff::client::{Desk, Notice, Unsent};
use signoff::packet::{Decision, Edit, JobId, Packet, Verdict, apply_edits, digest};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::support::{Api, DEADLINE, Home, Server, block_on};

/// A service, with one person who submits from `home` and another who reviews.
struct Team {
    server: Server,
    submitter: Api,
    reviewer: Api,
    home: Home,
}

impl Team {
    fn new() -> Self {
        Self::at(Server::start(&[]))
    }

    fn at(server: Server) -> Self {
        let submitter = server.person("sam", &["submitter"]);
        let reviewer = server.person("rae", &["reviewer"]);
        Self {
            home: submitter.home(),
            server,
            submitter,
            reviewer,
        }
    }

    /// Queues a job of one file, and gives its packet.
    fn queue(&self, text: &str) -> Packet {
        let job = self
            .submitter
            .order(&json!({"files": [{"name": "a.txt", "text": text}]}));
        self.packet(job["id"].as_str().unwrap())
    }

    fn packet(&self, job: &str) -> Packet {
        let task = block_on(self.submitter.client().job_at_rest(&JobId::from(job)))
            .unwrap()
            .task
            .unwrap();
        block_on(self.reviewer.client().packet(&task)).unwrap()
    }

    /// Decides a job, having changed each named file to read as given.
    fn decide(&self, job: &str, verdict: Verdict, fixes: &[(&str, &str)]) {
        let packet = self.packet(job);
        let edit = |&(name, new): &(&str, &str)| {
            let old = packet.files.iter().find(|file| file.name == name).unwrap();
            Edit::between(name, &old.bytes, new.as_bytes()).unwrap()
        };
        let mut decision = Decision {
            edits: fixes.iter().map(edit).collect(),
            ..decision(&packet, verdict)
        };
        if !fixes.is_empty() {
            decision.result_digest = Some(digest(
                &apply_edits(&packet.files, &decision.edits).unwrap(),
            ));
        }
        block_on(self.reviewer.client().verdict(&packet.task.id, &decision)).unwrap();
    }

    fn job(&self, job: &str) -> serde_json::Value {
        self.submitter.get(&format!("/jobs/{job}")).is(200)
    }
}

fn decision(packet: &Packet, verdict: Verdict) -> Decision {
    Decision {
        note: Some("as discussed".into()),
        ..Decision::new(&packet.digest, verdict)
    }
}

/// A desk inside the test, with its notices.
struct Seat {
    desk: Desk,
    notices: UnboundedReceiver<Notice>,
}

impl Seat {
    fn open(api: &Api, home: &Home, undo_seconds: u64) -> Self {
        let settings = signoff::config::Settings {
            undo_seconds: Some(undo_seconds),
            ..home.settings()
        };
        let desk = block_on(Desk::open(api.client(), &settings)).unwrap();
        Self {
            notices: desk.notices(),
            desk,
        }
    }

    /// Skips notices until `pick` takes one.
    #[track_caller]
    fn next<T>(&mut self, mut pick: impl FnMut(Notice) -> Option<T>) -> T {
        let picked = async {
            loop {
                if let Some(picked) = pick(self.notices.recv().await.unwrap()) {
                    return picked;
                }
            }
        };
        block_on(async { tokio::time::timeout(DEADLINE, picked).await }).expect("the notice comes")
    }

    #[track_caller]
    fn until_online(&mut self, online: bool) {
        self.next(|notice| matches!(notice, Notice::Online(now) if now == online).then_some(()));
    }

    /// Gives the newest verdict in the outbox, once the service has refused it.
    #[track_caller]
    fn until_refused(&mut self) -> Unsent {
        self.next(|notice| match notice {
            Notice::Outbox(mut all) => all.pop().filter(|newest| !newest.is_on_its_way()),
            _ => None,
        })
    }

    #[track_caller]
    fn until_accepted(&mut self, id: &str) {
        self.next(|notice| {
            matches!(notice, Notice::Accepted { verdict, .. } if verdict == id).then_some(())
        });
    }
}

/// Serves `router` on loopback for the rest of the run, and gives its address.
fn mock(router: axum::Router) -> String {
    block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let listener =
            axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
        tokio::spawn(async { axum::serve(listener, router).await });
        url
    })
}

/// Every file under `folder`.
fn files_in(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Runs the calling test again in a process of its own, where `variable` tells it to play another
/// part.
fn this_test_again(home: &Home, variable: &str, value: &str) -> crate::support::Process {
    let mut command = home.program(std::env::current_exe().unwrap());
    command.args([
        std::thread::current().name().unwrap(),
        "--exact",
        "--include-ignored",
        "--nocapture",
    ]);
    command.env(variable, value);
    crate::support::Process::start(command, b"")
}

/// In such a process, the desk that its environment names.
async fn desk_from_environment(undo_seconds: u64) -> signoff::client::Result<Desk> {
    let mut settings = signoff::config::Settings::load(None, None).unwrap();
    settings.undo_seconds = Some(undo_seconds);
    let client = signoff::client::Client::new(
        settings.url.as_ref().unwrap(),
        settings.token.as_ref().unwrap(),
    )?;
    Desk::open(client, &settings).await
}
