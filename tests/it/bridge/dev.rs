//! A real `langgraph dev` on loopback, serving graphs/ and the graph in the docs.

use serde_json::{Value, json};

use super::{free_port, from_page};
use crate::support::{Api, Home, Process, http, required, wait_for, wait_until};

pub struct Dev {
    pub api: Api,
    _process: Process,
    pub home: Home,
}

impl Dev {
    pub fn start() -> Self {
        let home = Home::new()
            .with("LANGGRAPH_CLI_NO_ANALYTICS", "1")
            .with("LANGGRAPH_NO_VERSION_CHECK", "true");
        let home = home
            .with("LANGSMITH_TRACING", "false")
            .with("PYTHONUNBUFFERED", "1");
        home.write("graphs.py", include_str!("graphs/graphs.py"));
        home.write("langgraph.json", include_str!("graphs/langgraph.json"));
        home.write("announce.py", from_page("# announce.py"));
        let mut command = home.program(required("SIGNOFF_TEST_LANGGRAPH"));
        command.args([
            "dev",
            "--host",
            "127.0.0.1",
            "--no-browser",
            "--no-reload",
            "--n-jobs-per-worker",
            "10",
        ]);
        command.args(["--port", &free_port().to_string()]);
        let mut process = Process::start(command, b"");
        // It takes another port if that one has been taken meanwhile.
        let banner = regex::Regex::new(r"API: \S*?(http://127\.0\.0\.1:\d+)\D").unwrap();
        let api = wait_for("langgraph dev to start", || {
            let ended = process.has_ended();
            let log = process.stdout() + &process.stderr();
            assert!(!ended, "{log}");
            let api = Api::new(&banner.captures(&log)?[1], "");
            http::send(api.request("GET", "/ok")).is_ok().then_some(api)
        });
        Self {
            api,
            _process: process,
            home,
        }
    }

    /// Starts a thread, and gives its id once the run has paused.
    pub fn run(&self, run: Value) -> String {
        let thread = self.api.post("/threads", &json!({})).is(200)["thread_id"]
            .as_str()
            .unwrap()
            .to_owned();
        let paused = self
            .api
            .post(&format!("/threads/{thread}/runs/wait"), &run)
            .is(200);
        assert!(paused["__interrupt__"].is_array(), "{paused}");
        thread
    }

    /// An agent that proposes, turn by turn, the lists of `[tool, args]` in `script`.
    pub fn agent(&self, graph: &str, script: Value) -> String {
        let message =
            json!({"role": "user", "content": "Settle this week's invoices.", "script": script});
        self.run(json!({"assistant_id": graph, "input": {"messages": [message]}}))
    }

    /// One node that raises each of `values` in turn.
    pub fn ask(&self, values: Value) -> String {
        self.run(json!({"assistant_id": "asker", "input": {"values": values}}))
    }

    /// As another client would, such as LangGraph's own studio.
    pub fn answer(&self, thread: &str, graph: &str, answer: Value) {
        let run = json!({"assistant_id": graph, "command": {"resume": answer}});
        self.api
            .post(&format!("/threads/{thread}/runs/wait"), &run)
            .is(200);
    }

    /// Waits for the graph to end, and gives its state.
    #[track_caller]
    pub fn ended(&self, thread: &str) -> Value {
        wait_until("the thread to end", || {
            self.api.get(&format!("/threads/{thread}")).is(200)["status"] == "idle"
        });
        self.api.get(&format!("/threads/{thread}/state")).is(200)["values"].take()
    }

    /// Waits for the graph to end, and gives what its model was told of each call.
    #[track_caller]
    pub fn told(&self, thread: &str) -> Vec<String> {
        let values = self.ended(thread);
        let results = values["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["type"] == "tool");
        results
            .map(|message| message["content"].as_str().unwrap().into())
            .collect()
    }

    /// What has really run, in order.
    pub fn ran(&self, thread: &str) -> Value {
        let ledger = std::fs::read_to_string(self.home.path("ledger.jsonl")).unwrap_or_default();
        let lines = ledger
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines
            .filter(|line| line["thread"] == thread)
            .map(|line| line["ran"].clone())
            .collect()
    }

    pub fn runs(&self, thread: &str) -> Vec<Value> {
        self.api
            .get(&format!("/threads/{thread}/runs"))
            .is(200)
            .as_array()
            .unwrap()
            .clone()
    }
}

pub fn pay(to: &str, usd: u32) -> Value {
    json!(["pay", paid(to, usd)])
}

pub fn paid(to: &str, usd: u32) -> Value {
    json!({"to": to, "usd": usd})
}

/// An interrupt in the older shape, which allows each of `allowed`.
pub fn inbox(action: &str, args: Value, allowed: &[&str]) -> Value {
    let config: Value = allowed
        .iter()
        .map(|name| (format!("allow_{name}"), true))
        .collect();
    json!([{"action_request": {"action": action, "args": args}, "config": config, "description": "Check the wording"}])
}
