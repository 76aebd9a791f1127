//! The job service over HTTP, with durable commits: a long queue, and every route on a small job and on large ones.
//! It runs on PostgreSQL too if `SIGNOFF_TEST_POSTGRES` names a server. `SIGNOFF_BENCH_JOBS` shortens the queue.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use signoff::packet::new_id;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::home::{BINARY, Home};
use crate::times::percentile;

const CLIENTS: usize = 8;
const SMALL: [usize; 3] = [1, 20, 3];
const LENSES: [&str; 5] = ["placeholders", "length", "terms", "tone", "accuracy"];
const BLIND: &str = r#"
name = "blind"
step = [
    { name = "work", by = "submitter" },
    { name = "read", review = "adversarial", by = "reviewer", blind = true, hand_off = ["counsel"] },
]
"#;

struct Service {
    process: Child,
    url: String,
    http: reqwest::Client,
    owner: String,
    reviewers: Vec<String>,
    /// Commands that are run here use this service, as its owner.
    home: Home,
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process
            .kill()
            .and_then(|()| self.process.wait())
            .unwrap();
    }
}

/// What the benchmark reads of a job or of a packet.
#[derive(Deserialize)]
struct Head {
    #[serde(default)]
    id: String,
    digest: String,
    task: Option<Value>,
}

impl Head {
    fn task_path(&self, rest: &str) -> String {
        let task = self.task.as_ref().unwrap();
        format!(
            "/tasks/{}{rest}",
            task.get("id").unwrap_or(task).as_str().unwrap()
        )
    }
}

impl Service {
    fn start(database: Option<&str>) -> Self {
        let home = Home::new();
        home.write("home/services/blind.toml", BLIND);
        let store = database
            .map(|url| format!("database_url = '{url}'\n"))
            .unwrap_or_default();
        home.write("home/config.toml", &store);
        let owner = home.run("token add owner --role owner").1;
        let reviewers = (0..CLIENTS)
            .map(|n| {
                home.run(&format!("token add r{n} --role reviewer counsel"))
                    .1
            })
            .collect();
        let (process, url) = serve(&home);
        home.write(
            "home/config.toml",
            format!("{store}url = '{url}'\ntoken = '{owner}'"),
        );
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        Self {
            process,
            url,
            http,
            owner,
            reviewers,
            home,
        }
    }

    /// Of another server on this store, until it listens.
    fn start_time(&self) -> Duration {
        let start = Instant::now();
        let (mut process, _) = serve(&self.home);
        let time = start.elapsed();
        process.kill().and_then(|()| process.wait()).unwrap();
        time
    }

    /// With `after`, from that event on.
    async fn events(&self, after: Option<i64>) -> reqwest::Response {
        let request = self
            .http
            .get(format!("{}/events", self.url))
            .bearer_auth(&self.owner);
        after
            .iter()
            .fold(request, |request, id| request.header("last-event-id", *id))
            .send()
            .await
            .unwrap()
    }

    /// From sending an order until the last of `listeners` has heard of its task.
    async fn event_time(&self, listeners: usize) -> Duration {
        let mut streams = join_all((0..listeners).map(|_| self.events(None))).await;
        let mut times = Vec::new();
        for _ in 0..21 {
            let start = Instant::now();
            let job = self.call(&self.owner, "/jobs", &order(SMALL)).await.1;
            join_all(
                streams
                    .iter_mut()
                    .map(|stream| hear(stream, "event: task.opened", 1)),
            )
            .await;
            times.push(start.elapsed());
            let job: Head = serde_json::from_slice(&job).unwrap();
            self.call(&self.owner, &format!("/jobs/{}/cancel", job.id), &json!({}))
                .await;
            join_all(
                streams
                    .iter_mut()
                    .map(|stream| hear(stream, "event: job.stopped", 1)),
            )
            .await;
        }
        median(times)
    }

    /// From ordering clean work until the built-in lenses have passed it.
    async fn gate_time(&self) -> Duration {
        let mut times = Vec::new();
        for _ in 0..21 {
            let start = Instant::now();
            let job: Head = serde_json::from_slice(
                &self.call(&self.owner, "/gate", &order([1, 20, 0])).await.1,
            )
            .unwrap();
            let job = self
                .call(
                    &self.owner,
                    &format!("/jobs/{}?wait=60", job.id),
                    &Value::Null,
                )
                .await
                .1;
            times.push(start.elapsed());
            assert_eq!(
                serde_json::from_slice::<Value>(&job).unwrap()["state"],
                "done"
            );
        }
        median(times)
    }

    /// A GET if the body is null. The time is from the first byte sent to the last received.
    async fn call(&self, token: &str, path: &str, body: &Value) -> (Duration, bytes::Bytes) {
        let url = format!("{}{path}", self.url);
        let request = if body.is_null() {
            self.http.get(url)
        } else {
            self.http.post(url).json(body)
        };
        let start = Instant::now();
        let response = request.bearer_auth(token).send().await.unwrap();
        let (status, bytes) = (response.status(), response.bytes().await.unwrap());
        assert!(
            status.is_success(),
            "{path}: {}",
            String::from_utf8_lossy(&bytes)
        );
        (start.elapsed(), bytes)
    }

    async fn median_get(&self, token: &str, path: &str) -> Duration {
        let mut times = Vec::new();
        for _ in 0..51 {
            times.push(self.call(token, path, &Value::Null).await.0);
        }
        median(times)
    }

    /// Gives how many were ordered a second.
    async fn fill(&self, jobs: usize) -> f64 {
        let start = Instant::now();
        let submit = async |client: usize| {
            for _ in (client..jobs).step_by(CLIENTS) {
                self.call(&self.owner, "/jobs", &order(SMALL)).await;
            }
        };
        join_all((0..CLIENTS).map(submit)).await;
        jobs as f64 / start.elapsed().as_secs_f64()
    }

    /// Claims and decides. Gives the loops a second, and the median loop.
    async fn decide(&self, clients: usize, jobs: usize) -> (f64, Duration) {
        let start = Instant::now();
        let review = async |client: usize| {
            let (token, mut times) = (&self.reviewers[client], Vec::new());
            for _ in (client..jobs).step_by(clients) {
                let start = Instant::now();
                let packet: Head =
                    serde_json::from_slice(&self.call(token, "/tasks/claim", &json!({})).await.1)
                        .unwrap();
                self.call(
                    token,
                    &packet.task_path("/verdict"),
                    &verdict(&packet, "pass", 3),
                )
                .await;
                times.push(start.elapsed());
            }
            times
        };
        let times = join_all((0..clients).map(review)).await.concat();
        (jobs as f64 / start.elapsed().as_secs_f64(), median(times))
    }

    /// Empty where the system has no `/proc`.
    fn read_proc(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.process.id())).unwrap_or_default()
    }

    fn cpu(&self) -> Duration {
        let stat = self.read_proc("stat");
        Duration::from_millis(
            stat.split(' ')
                .skip(13)
                .take(2)
                .map(|ticks| 10 * ticks.parse::<u64>().unwrap())
                .sum(),
        )
    }

    fn peak_memory(&self) -> String {
        let status = self.read_proc("status");
        let kib = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .replace("kB", "")
                .trim()
                .parse::<u64>()
                .ok()
        });
        kib.map_or("unknown".into(), |kib| format!("{} MiB", kib / 1024))
    }
}

fn serve(home: &Home) -> (Child, String) {
    let mut command = home.program(BINARY);
    command
        .args(["serve", "--listen", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut process = command.spawn().unwrap();
    let line = BufReader::new(process.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    (process, line.replace("listening on ", ""))
}

/// Reads until `line` has come that many times.
async fn hear(stream: &mut reqwest::Response, line: &str, mut times: usize) {
    let mut unread = Vec::new();
    while times > 0 {
        unread.extend(stream.chunk().await.unwrap().unwrap());
        let whole = unread.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
        times = times.saturating_sub(
            memchr::memmem::find_iter(unread.drain(..whole).as_slice(), line).count(),
        );
    }
}

fn median(times: Vec<Duration>) -> Duration {
    percentile(times, 50)
}

fn ms(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}

/// No two have the same bytes.
fn order([files, lines, findings]: [usize; 3]) -> Value {
    let file = |n| {
        let unique = new_id("batch");
        let text: String = (0..lines)
            .map(|line| format!("Line {line} of {unique}: die Lieferung ist ab 50 € frei.\n"))
            .collect();
        json!({"name": format!("{n}.txt"), "text": text})
    };
    let finding = |n: usize| {
        let at = json!({"file": format!("{}.txt", n % files), "line": n / files % lines + 1, "quote": "Lieferung"});
        let severity = ["low", "medium", "high"][fastrand::usize(..3)];
        json!({"lens": LENSES[n % LENSES.len()], "severity": severity, "says": "The glossary says Versand", "at": at})
    };
    let review =
        json!({"lenses": LENSES, "findings": (0..findings).map(finding).collect::<Value>()});
    json!({"files": (0..files).map(file).collect::<Value>(), "reviews": [review]})
}

fn verdict(of: &Head, verdict: &str, findings: usize) -> Value {
    let ruling = |n: usize| {
        (
            format!("f{n}"),
            if n.is_multiple_of(3) {
                "dismissed"
            } else {
                "confirmed"
            },
        )
    };
    json!({"id": new_id("verdict"), "digest": of.digest, "verdict": verdict, "rulings": (1..=findings).map(ruling).collect::<Value>()})
}

type Column = Vec<(String, String)>;

/// Gives the queue's figures, and those of each route while it is long.
async fn long_queue(service: Service, jobs: usize) -> [Column; 2] {
    const ALONE: usize = 300;
    let (reviewer, owner, mut rows) = (&service.reviewers[0], &service.owner, Column::new());
    let mut row =
        |what: &str, figure: String| rows.push((what.replace('N', &jobs.to_string()), figure));
    let together = jobs / 20;
    service.fill(1_000 + ALONE / 2).await;
    let short = service.decide(1, ALONE).await.1;
    row(
        "orders a second, 8 clients",
        format!(
            "{:.0}",
            service.fill(jobs + together + ALONE * 3 / 2 - 1_000).await
        ),
    );
    let long = service.decide(1, ALONE).await.1;
    row(
        "one client's claim and verdict, 1000 waiting (p50)",
        ms(short),
    );
    row(
        "the same, N waiting (p50)",
        format!(
            "{} ({:.2}×)",
            ms(long),
            long.as_secs_f64() / short.as_secs_f64()
        ),
    );
    let cpu = service.cpu();
    let rate = service.decide(CLIENTS, together).await.0;
    row(
        "claims and verdicts a second, 8 clients, N waiting",
        format!("{rate:.0}"),
    );
    row(
        "the server's CPU for each",
        ms((service.cpu() - cpu) / together as u32),
    );
    for (token, path) in [
        (reviewer, "/tasks"),
        (reviewer, "/tasks?limit=5000"),
        (owner, "/jobs"),
    ] {
        row(
            &format!("`GET {path}`, N waiting"),
            ms(service.median_get(token, path).await),
        );
    }
    let routes = routes(&service, SMALL, 21).await;
    row(
        "a `gate` job from order to done, N waiting",
        ms(service.gate_time().await),
    );
    row(
        "from an order to its event, 1 listening",
        ms(service.event_time(1).await),
    );
    row(
        "the same, at the last of 50 listening",
        ms(service.event_time(50).await),
    );
    let (start, replayed) = (Instant::now(), jobs / 10);
    hear(&mut service.events(Some(0)).await, "event: ", replayed).await;
    row(
        "events a second, to a stream that resumes",
        format!("{:.0}", replayed as f64 / start.elapsed().as_secs_f64()),
    );

    row(
        "claims and verdicts a second, until none is left",
        format!("{:.0}", service.decide(CLIENTS, jobs).await.0),
    );
    let reads = [
        "/owner/lenses",
        "/lenses",
        "/decided?all=true",
        "/jobs?state=returned",
        "/jobs?key=none",
        "/me",
    ];
    for path in reads
        .into_iter()
        .chain(["/services", "/healthz", "/openapi.json"])
    {
        row(
            &format!("`GET {path}`, N decided"),
            ms(service.median_get(owner, path).await),
        );
    }
    row(
        "`GET /decided`, N decided",
        ms(service.median_get(reviewer, "/decided").await),
    );
    for command in ["lenses", "token list"] {
        row(
            &format!("`signoff {command}`, N decided"),
            ms(crate::times::median(|_| service.home.run(command).0)),
        );
    }
    row(
        "`signoff serve` until it listens, N decided",
        ms(crate::times::median(|_| service.start_time())),
    );
    row("the server's peak memory", service.peak_memory());
    [rows, routes]
}

/// Takes one job through every route that is about a job.
async fn tour(service: &Service, size: [usize; 3]) -> Vec<(&'static str, Duration)> {
    let (owner, reviewer, mut times) = (&service.owner, &service.reviewers[0], Vec::new());
    let mut timed = async |route, token, path: &str, body: &Value| {
        let (time, answer) = service.call(token, path, body).await;
        times.push((route, time));
        answer
    };
    let head = |answer: bytes::Bytes| serde_json::from_slice::<Head>(&answer).unwrap();
    let (none, empty, mut first) = (&Value::Null, &json!({}), order(size));
    // Being due puts it at the head of any queue.
    (first["service"], first["key"], first["due"]) = (
        "blind".into(),
        new_id("key").into(),
        "2020-01-01T00:00:00Z".into(),
    );
    timed("POST /jobs/check", owner, "/jobs/check", &first).await;
    let job = head(timed("POST /jobs", owner, "/jobs", &first).await);
    let path = format!("/jobs/{}", job.id);
    timed("POST /{service}, a repeat", owner, "/blind", &first).await;
    timed("GET /jobs/{id}", owner, &path, none).await;
    let job = head(
        timed(
            "POST /tasks/{id}/hand-off",
            reviewer,
            &job.task_path("/hand-off"),
            &json!({"role": "counsel"}),
        )
        .await,
    );
    timed(
        "POST /tasks/{id}/first-look",
        reviewer,
        &job.task_path("/first-look"),
        &verdict(&job, "pass", 0),
    )
    .await;
    timed("GET /tasks/{id}", reviewer, &job.task_path(""), none).await;
    timed("POST /tasks/claim", reviewer, "/tasks/claim", empty).await;
    timed(
        "POST /tasks/{id}/renew",
        reviewer,
        &job.task_path("/renew"),
        empty,
    )
    .await;
    timed(
        "POST /tasks/{id}/release",
        reviewer,
        &job.task_path("/release"),
        empty,
    )
    .await;
    timed(
        "POST /tasks/{id}/verdict",
        reviewer,
        &job.task_path("/verdict"),
        &verdict(&job, "flagged", size[2]),
    )
    .await;
    timed(
        "GET /decided/{task}",
        reviewer,
        &job.task_path("").replace("tasks", "decided"),
        none,
    )
    .await;
    let mut next = order(size);
    (next["id"], next["digest"]) = (new_id("round").into(), job.digest.into());
    timed(
        "POST /jobs/{id}/work",
        owner,
        &format!("{path}/work"),
        &next,
    )
    .await;
    timed(
        "POST /jobs/{id}/cancel",
        owner,
        &format!("{path}/cancel"),
        empty,
    )
    .await;
    timed(
        "GET /owner/jobs/{id}/export",
        owner,
        &format!("/owner{path}/export"),
        none,
    )
    .await;
    times
}

async fn routes(service: &Service, size: [usize; 3], runs: usize) -> Column {
    let mut tours = Vec::new();
    for _ in 0..runs {
        tours.push(tour(service, size).await);
    }
    let row = |index: usize| {
        (
            format!("`{}`", tours[0][index].0),
            ms(median(tours.iter().map(|tour| tour[index].1).collect())),
        )
    };
    (0..tours[0].len())
        .map(row)
        .chain([("the server's peak memory".into(), service.peak_memory())])
        .collect()
}

/// On a new database at `postgres`, or with none on SQLite.
async fn on_new_store<T>(postgres: Option<&str>, measure: impl AsyncFnOnce(Service) -> T) -> T {
    let Some(server) = postgres else {
        return measure(Service::start(None)).await;
    };
    let (name, mut admin) = (
        new_id("signoff_bench").to_lowercase(),
        PgConnection::connect(server).await.unwrap(),
    );
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut admin)
        .await
        .unwrap();
    let mut url = url::Url::parse(server).unwrap();
    url.set_path(&name);
    let figures = measure(Service::start(Some(url.as_str()))).await;
    sqlx::raw_sql(AssertSqlSafe(format!("DROP DATABASE {name} WITH (FORCE)")))
        .execute(&mut admin)
        .await
        .unwrap();
    figures
}

fn print(columns: &[(&str, Column)]) {
    println!(
        "| | {} |",
        columns
            .iter()
            .map(|(name, _)| *name)
            .collect::<Vec<_>>()
            .join(" | ")
    );
    println!("|---|{}", "--:|".repeat(columns.len()));
    for (index, (what, _)) in columns[0].1.iter().enumerate() {
        println!(
            "| {what} | {} |",
            columns
                .iter()
                .map(|(_, column)| column[index].1.as_str())
                .collect::<Vec<_>>()
                .join(" | ")
        );
    }
    println!();
}

pub fn run() {
    let jobs = std::env::var("SIGNOFF_BENCH_JOBS")
        .map_or(100_000, |jobs| jobs.parse::<usize>().unwrap().max(1_000));
    let postgres = std::env::var("SIGNOFF_TEST_POSTGRES").ok();
    let stores = || {
        [("SQLite", None)]
            .into_iter()
            .chain(postgres.as_deref().map(|url| ("PostgreSQL", Some(url))))
    };
    let sizes = [
        ("1 KB, 3 findings", SMALL, 21),
        ("30 MB in one file, 100 findings", [1, 400_000, 100], 3),
        ("5,000 files, 50,000 findings", [5_000, 20, 50_000], 3),
    ];
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(async {
            let mut queues = Vec::new();
            for (store, postgres) in stores() {
                let [queue, in_long_queue] =
                    on_new_store(postgres, async |service| long_queue(service, jobs).await).await;
                queues.push((store, queue));
                let behind = format!("1 KB, with {jobs} waiting");
                let mut columns = vec![(behind.as_str(), in_long_queue)];
                for (name, size, runs) in sizes {
                    columns.push((
                        name,
                        on_new_store(postgres, async |service| routes(&service, size, runs).await)
                            .await,
                    ));
                }
                columns.swap(0, 1);
                println!("Each route about one job, on {store} (p50):\n");
                print(&columns);
            }
            print(&queues);
        });
}
