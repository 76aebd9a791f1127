//! A real `signoff serve` on a new store, and timed requests to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use signoff::packet::new_id;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::home::{BINARY, Home};

/// How many clients work at once, and so how many reviewers there are.
pub const CLIENTS: usize = 8;
const BLIND: &str = r#"
name = "blind"
step = [
    { name = "work", by = "submitter" },
    { name = "read", review = "adversarial", by = "reviewer", blind = true, hand_off = ["counsel"] },
]
"#;

/// Runs `measure` against a server on a new database at `postgres`, or with none on SQLite.
pub async fn on_new_store<T>(postgres: Option<&str>, measure: impl AsyncFnOnce(Server) -> T) -> T {
    let Some(postgres) = postgres else {
        return measure(Server::start(None)).await;
    };
    let name = new_id("signoff_bench").to_lowercase();
    let mut url = url::Url::parse(postgres).unwrap();
    url.set_path(&name);
    administer(postgres, format!("CREATE DATABASE {name}")).await;
    let figures = measure(Server::start(Some(url.as_str()))).await;
    administer(postgres, format!("DROP DATABASE {name} WITH (FORCE)")).await;
    figures
}

async fn administer(postgres: &str, sql: String) {
    let mut connection = PgConnection::connect(postgres).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(sql))
        .execute(&mut connection)
        .await
        .unwrap();
}

/// It is killed when it is dropped.
struct ServeProcess {
    child: Child,
    url: String,
}

impl ServeProcess {
    /// Returns once it listens.
    fn start(home: &Home) -> Self {
        let mut command = home.program(BINARY);
        command.args(["serve", "--listen", "127.0.0.1:0"]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        let url = output.next().unwrap().unwrap().replace("listening on ", "");
        Self { child, url }
    }
}

impl Drop for ServeProcess {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub struct Server {
    process: ServeProcess,
    http: reqwest::Client,
    /// A token.
    pub owner: String,
    /// A token for each client.
    pub reviewers: Vec<String>,
    /// Commands that are run here use this service, as its owner.
    pub home: Home,
}

pub struct Answer {
    /// From the first byte sent to the last received.
    pub time: Duration,
    pub body: bytes::Bytes,
}

impl Answer {
    pub fn head(&self) -> Head {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// What the benchmark reads of a job or of a packet.
#[derive(Deserialize)]
pub struct Head {
    id: Option<String>,
    pub state: Option<String>,
    pub digest: String,
    /// In a job this is an id, and in a packet an object that has one.
    task: Option<Value>,
}

impl Head {
    pub fn job_path(&self, rest: &str) -> String {
        format!("/jobs/{}{rest}", self.id.as_ref().unwrap())
    }

    pub fn task_id(&self) -> &str {
        let task = self.task.as_ref().unwrap();
        task.get("id").unwrap_or(task).as_str().unwrap()
    }

    pub fn task_path(&self, rest: &str) -> String {
        format!("/tasks/{}{rest}", self.task_id())
    }
}

impl Server {
    fn start(database: Option<&str>) -> Self {
        let home = Home::new();
        home.write("home/services/blind.toml", BLIND);
        let store_setting = database
            .map(|url| format!("database_url = '{url}'\n"))
            .unwrap_or_default();
        home.write("home/config.toml", &store_setting);
        let add_token =
            |name: &str, roles: &str| home.run(&format!("token add {name} --role {roles}")).1;
        let owner = add_token("owner", "owner");
        let reviewers = (0..CLIENTS)
            .map(|client| add_token(&format!("r{client}"), "reviewer counsel"))
            .collect();

        let process = ServeProcess::start(&home);
        let settings = format!("{store_setting}url = '{}'\ntoken = '{owner}'", process.url);
        home.write("home/config.toml", settings);
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        Self {
            process,
            http,
            owner,
            reviewers,
            home,
        }
    }

    /// How long another server on this store takes until it listens.
    pub fn start_time(&self) -> Duration {
        let start = Instant::now();
        let other = ServeProcess::start(&self.home);
        let time = start.elapsed();
        drop(other);
        time
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.process.url)
    }

    pub async fn get(&self, token: &str, path: &str) -> Answer {
        send(self.http.get(self.url(path)).bearer_auth(token)).await
    }

    pub async fn post(&self, token: &str, path: &str, body: &Value) -> Answer {
        send(self.http.post(self.url(path)).bearer_auth(token).json(body)).await
    }

    /// The owner's stream: from now, or else from the event after `after`.
    pub async fn events(&self, after: Option<i64>) -> reqwest::Response {
        let mut request = self.http.get(self.url("/events")).bearer_auth(&self.owner);
        if let Some(id) = after {
            request = request.header("last-event-id", id);
        }
        request.send().await.unwrap()
    }

    /// It is empty where the system has no `/proc`.
    fn read_proc(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.process.child.id()))
            .unwrap_or_default()
    }

    pub fn cpu_time(&self) -> Duration {
        let stat = self.read_proc("stat");
        // The 14th and 15th fields are the time in user and in kernel mode, in hundredths of a second.
        let fields = stat.split(' ').skip(13).take(2);
        let ticks: u64 = fields.map(|ticks| ticks.parse::<u64>().unwrap()).sum();
        Duration::from_millis(10 * ticks)
    }

    pub fn peak_memory(&self) -> String {
        let status = self.read_proc("status");
        let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) else {
            return "unknown".into();
        };
        let kib: u64 = peak.replace("kB", "").trim().parse().unwrap();
        format!("{} MiB", kib / 1024)
    }
}

async fn send(request: reqwest::RequestBuilder) -> Answer {
    let start = Instant::now();
    let response = request.send().await.unwrap();
    let status = response.status();
    let body = response.bytes().await.unwrap();
    let time = start.elapsed();
    assert!(
        status.is_success(),
        "{status}: {}",
        String::from_utf8_lossy(&body)
    );
    Answer { time, body }
}
