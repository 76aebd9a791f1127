//! The job service, through real `signoff serve` processes and plain HTTP.

mod blind;
#[cfg(target_os = "linux")]
mod clock;
#[cfg(unix)]
mod docs;
mod events;
mod faults;
#[cfg(unix)]
mod formats;
mod jobs;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(unix)]
mod pooler;
mod quality;
pub mod restore;
mod roles;
mod runner;
#[cfg(target_os = "linux")]
mod shapes;
mod stalls;
#[cfg(unix)]
mod steps;
mod store;
mod suppliers;
mod tasks;

use serde_json::{Value, json};

use crate::support::http::Reply;
use crate::support::{Api, Home, Server, block_on};

const BLIND: &str = r#"
name = "blind"
step = [
    { name = "work", by = "submitter" },
    { name = "look", review = "adversarial", by = "reviewer", blind = true, hand_off = ["counsel"] },
]
"#;

/// A server with one person in each of the usual roles.
struct Team {
    server: Server,
    submitter: Api,
    reviewer: Api,
    owner: Api,
}

impl Team {
    fn new() -> Self {
        Self::with(&[], &[])
    }

    fn with(services: &[&str], flags: &[&str]) -> Self {
        Self::at(Server::start_in(home_with(services), flags))
    }

    fn at(server: Server) -> Self {
        let submitter = server.person("sam", &["submitter"]);
        let reviewer = server.person("rita", &["reviewer"]);
        let owner = server.person("olga", &["owner"]);
        Self {
            server,
            submitter,
            reviewer,
            owner,
        }
    }
}

fn home_with(services: &[&str]) -> Home {
    let home = Home::new();
    for (index, service) in services.iter().enumerate() {
        home.write(home.data().join(format!("services/{index}.toml")), service);
    }
    home
}

/// `base`, with the fields of `more`.
fn and(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}

fn order(more: Value) -> Value {
    and(
        json!({"files": [{"name": "a.txt", "text": "one\ntwo\nthree\nfour\n"}]}),
        more,
    )
}

fn finding(lens: &str, severity: &str, line: usize) -> Value {
    json!({"lens": lens, "severity": severity, "says": format!("{lens} objects"), "at": {"file": "a.txt", "line": line}})
}

fn flagged(severity: &str) -> Value {
    order(json!({"reviews": [{"findings": [finding("tone", severity, 2)]}]}))
}

#[track_caller]
fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
}

/// One field of each item.
#[track_caller]
fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

fn job_path(job: &Value, rest: &str) -> String {
    format!("/jobs/{}{rest}", text(&job["id"]))
}

/// The path of a job's first open task, followed by `rest`.
fn task_path(job: &Value, rest: &str) -> String {
    format!("/tasks/{}{rest}", text(&job["task"]))
}

fn export_path(job: &Value) -> String {
    format!("/owner{}", job_path(job, "/export"))
}

fn decision(job: &Value, verdict: &str) -> Value {
    json!({"id": signoff::packet::new_id("verdict"), "digest": job["digest"], "verdict": verdict})
}

#[track_caller]
fn decide(person: &Api, job: &Value, verdict: &str, more: Value) -> Value {
    person
        .post(
            &task_path(job, "/verdict"),
            &and(decision(job, verdict), more),
        )
        .is(200)
}

#[track_caller]
fn refused(reply: Reply, status: u16, code: &str) -> String {
    assert_eq!(
        reply.headers["content-type"], "application/problem+json",
        "{}",
        reply.text
    );
    let problem = reply.is(status);
    assert_eq!(problem["code"], code, "{problem}");
    text(&problem["detail"]).into()
}

#[derive(Clone, Debug, PartialEq)]
struct Event {
    id: i64,
    name: String,
    data: Value,
}

struct Events {
    response: reqwest::Response,
    unread: String,
    /// The last `id:` that was read.
    position: i64,
}

impl Events {
    fn open(person: &Api, after: Option<i64>) -> Self {
        let mut request = person.request("GET", "/events");
        if let Some(id) = after {
            request = request.header("Last-Event-ID", id);
        }
        let response = block_on(async { request.send().await }).unwrap();
        assert_eq!(response.status(), 200);
        Self {
            response,
            unread: String::new(),
            position: after.unwrap_or_default(),
        }
    }

    /// Reads events up to and including the first that `last` accepts.
    fn until(&mut self, mut last: impl FnMut(&Event) -> bool) -> Vec<Event> {
        let mut events = Vec::new();
        while !events.last().is_some_and(&mut last) {
            events.push(
                self.next()
                    .unwrap_or_else(|| panic!("the stream ended after {events:#?}")),
            );
        }
        events
    }
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        loop {
            let Some(end) = self.unread.find("\n\n") else {
                self.unread += str::from_utf8(&block_on(self.response.chunk()).unwrap()?).unwrap();
                continue;
            };
            let block: String = self.unread.drain(..end + 2).collect();
            let field = |name| block.lines().find_map(|line| line.strip_prefix(name));
            self.position = field("id: ").map_or(self.position, |id| id.parse().unwrap());
            if let Some(data) = field("data: ") {
                return Some(Event {
                    id: self.position,
                    name: field("event: ")?.into(),
                    data: data.parse().unwrap(),
                });
            }
        }
    }
}

fn names(events: &[Event]) -> Vec<&str> {
    events.iter().map(|event| event.name.as_str()).collect()
}
