//! The LangGraph bridge, webhooks, and what docs/pipelines.md tells people to run.

mod dev;
mod keyboard;
mod recipes;
mod relay;
mod shapes;
mod traps;
mod webhooks;

use std::path::Path;

use serde_json::{Value, json};
use signoff::packet::{Decision, Edit, Packet, Verdict, apply_edits, digest};

use crate::support::{Api, BINARY, Home, Process, Server, block_on, http, wait_for, wait_until};

const PAGE: &str = include_str!("../../../docs/pipelines.md");

/// The page's block of code that holds `words`.
#[track_caller]
fn from_page(words: &str) -> &'static str {
    let mut blocks = PAGE
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap().1);
    blocks
        .find(|block| block.contains(words))
        .unwrap_or_else(|| panic!("docs/pipelines.md has no {words:?}"))
}

/// Its scripts find `signoff`, and whatever is put in `../bin`.
fn with_path(home: Home) -> Home {
    let ours = Path::new(BINARY).parent().unwrap().display();
    let bin = home.path("../bin");
    home.with(
        "PATH",
        format!(
            "{}:{ours}:{}",
            bin.display(),
            std::env::var("PATH").unwrap()
        ),
    )
}

/// For a program that cannot be told to pick one.
fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// A service, a pipeline that submits from `home`, and a person who reviews.
struct Team {
    server: Server,
    pipeline: Api,
    reviewer: Api,
    home: Home,
}

impl Team {
    fn new() -> Self {
        Self::at(Server::start(&[]))
    }

    fn at(server: Server) -> Self {
        let pipeline = server.person("pipeline", &["submitter"]);
        let reviewer = server.person("rae", &["reviewer"]);
        Self {
            home: with_path(pipeline.home()),
            server,
            pipeline,
            reviewer,
        }
    }

    fn bridge(&self, url: &str) -> Process {
        let mut bridge = self
            .home
            .spawn(&["bridge", "langgraph", url, "--every", "0.1"]);
        wait_until("the bridge to start", || {
            assert!(!bridge.has_ended(), "{}", bridge.stderr());
            bridge.stderr().contains("watching")
        });
        bridge
    }

    fn tasks(&self) -> Vec<Value> {
        self.reviewer.get("/tasks").is(200)["tasks"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Waits for a task whose title holds `words`.
    #[track_caller]
    fn asked(&self, words: &str) -> Packet {
        let is_it = |task: &Value| task["title"].as_str().unwrap().contains(words);
        let task = wait_for(&format!("a task about {words}"), || {
            self.tasks().into_iter().find(is_it)
        });
        block_on(
            self.reviewer
                .client()
                .packet(&task["id"].as_str().unwrap().into()),
        )
        .unwrap()
    }

    #[track_caller]
    fn pass(&self, packet: &Packet) {
        self.decide(packet, Verdict::Pass, json!({}), &[]);
    }

    /// `more` has other fields of the verdict. Each of `edits` is a file, some words in it, and
    /// what replaces them.
    #[track_caller]
    fn decide(&self, packet: &Packet, verdict: Verdict, more: Value, edits: &[(&str, &str, &str)]) {
        let edit = |&(name, old, new): &(&str, &str, &str)| {
            let text = file(packet, name);
            Edit::between(name, text.as_bytes(), text.replacen(old, new, 1).as_bytes()).unwrap()
        };
        let edits: Vec<_> = edits.iter().map(edit).collect();
        let result_digest =
            (!edits.is_empty()).then(|| digest(&apply_edits(&packet.files, &edits).unwrap()));
        let mut body = json!(Decision {
            edits,
            result_digest,
            ..Decision::new(&packet.digest, verdict)
        });
        body.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        self.reviewer
            .post(&format!("/tasks/{}/verdict", packet.task.id), &body)
            .is(200);
    }
}

#[track_caller]
fn file<'a>(packet: &'a Packet, name: &str) -> &'a str {
    let file = packet.files.iter().find(|file| file.name == name);
    std::str::from_utf8(
        &file
            .unwrap_or_else(|| panic!("no {name} in {:?}", packet.files))
            .bytes,
    )
    .unwrap()
}

/// What the packet's findings say.
fn findings(packet: &Packet) -> String {
    packet
        .reviews
        .iter()
        .flat_map(|review| &review.findings)
        .map(|finding| finding.says.as_str())
        .collect()
}
