//! What a long queue, and then a long history, does to the service's speed.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;

use super::figures::{Column, median, milliseconds};
use super::routes;
use super::samples::{SMALL, order, verdict};
use super::server::{CLIENTS, Server};

/// The length of the queue that the long one is compared with.
pub const SHORT_QUEUE: usize = 1_000;
/// How many jobs one client decides alone, for a median.
const DECIDED_ALONE: usize = 300;

pub struct LongQueue {
    pub queue: Column,
    /// Each route about one job, while the queue is long.
    pub routes: Column,
}

pub async fn measure(server: &Server, jobs: usize) -> LongQueue {
    let mut queue = Column::default();
    measure_growth(server, jobs, &mut queue).await;
    let routes = routes::measure(server, SMALL, 21).await;
    measure_events(server, jobs, &mut queue).await;
    let emptied = decide(server, CLIENTS, jobs).await;
    queue.add_rate(
        "claims and verdicts a second, until none is left",
        emptied.per_second,
    );
    measure_history(server, jobs, &mut queue).await;
    queue.add("the server's peak memory", server.peak_memory());
    LongQueue { queue, routes }
}

/// It orders enough that `jobs` are still waiting afterwards.
async fn measure_growth(server: &Server, jobs: usize, column: &mut Column) {
    let decided_together = jobs / 20;
    fill(server, SHORT_QUEUE + DECIDED_ALONE / 2).await;
    let short = decide(server, 1, DECIDED_ALONE).await.median;
    let orders = fill(
        server,
        jobs + decided_together + DECIDED_ALONE * 3 / 2 - SHORT_QUEUE,
    )
    .await;
    let long = decide(server, 1, DECIDED_ALONE).await.median;
    column.add_rate("orders a second, 8 clients", orders);
    column.add_time("one client's claim and verdict, 1000 waiting (p50)", short);
    let slowdown = long.as_secs_f64() / short.as_secs_f64();
    let figure = format!("{} ({slowdown:.2}×)", milliseconds(long));
    column.add(&format!("the same, {jobs} waiting (p50)"), figure);

    let cpu_before = server.cpu_time();
    let together = decide(server, CLIENTS, decided_together).await;
    let cpu = server.cpu_time() - cpu_before;
    let what = format!("claims and verdicts a second, 8 clients, {jobs} waiting");
    column.add_rate(&what, together.per_second);
    column.add_time("the server's CPU for each", cpu / decided_together as u32);

    let reviewer = &server.reviewers[0];
    for (token, path) in [
        (reviewer, "/tasks"),
        (reviewer, "/tasks?limit=5000"),
        (&server.owner, "/jobs"),
    ] {
        let time = median_get(server, token, path).await;
        column.add_time(&format!("`GET {path}`, {jobs} waiting"), time);
    }
}

async fn measure_events(server: &Server, jobs: usize, column: &mut Column) {
    let what = format!("a `gate` job from order to done, {jobs} waiting");
    column.add_time(&what, gate_time(server).await);
    column.add_time(
        "from an order to its event, 1 listening",
        event_time(server, 1).await,
    );
    column.add_time(
        "the same, at the last of 50 listening",
        event_time(server, 50).await,
    );

    let replayed = jobs / 10;
    let start = Instant::now();
    read_until(&mut server.events(Some(0)).await, "event: ", replayed).await;
    column.add_rate(
        "events a second, to a stream that resumes",
        rate(replayed, start),
    );
}

async fn measure_history(server: &Server, jobs: usize, column: &mut Column) {
    let owners_paths = [
        "/owner/lenses",
        "/lenses",
        "/decided?all=true",
        "/jobs?state=returned",
        "/jobs?key=none",
        "/me",
        "/services",
        "/healthz",
        "/openapi.json",
    ];
    let mut reads = owners_paths.map(|path| (&server.owner, path)).to_vec();
    reads.push((&server.reviewers[0], "/decided"));
    for (token, path) in reads {
        let time = median_get(server, token, path).await;
        column.add_time(&format!("`GET {path}`, {jobs} decided"), time);
    }
    for command in ["lenses", "token list"] {
        let time = crate::times::median(|_| server.home.run(command).0);
        column.add_time(&format!("`signoff {command}`, {jobs} decided"), time);
    }
    let time = crate::times::median(|_| server.start_time());
    column.add_time(
        &format!("`signoff serve` until it listens, {jobs} decided"),
        time,
    );
}

/// How many a second, if `count` were done since `start`.
fn rate(count: usize, start: Instant) -> f64 {
    count as f64 / start.elapsed().as_secs_f64()
}

/// Orders `jobs` small jobs, and gives how many were ordered a second.
async fn fill(server: &Server, jobs: usize) -> f64 {
    let start = Instant::now();
    let submit = async |client: usize| {
        for _ in (client..jobs).step_by(CLIENTS) {
            server.post(&server.owner, "/jobs", &order(SMALL)).await;
        }
    };
    join_all((0..CLIENTS).map(submit)).await;
    rate(jobs, start)
}

/// The speed of a claim and its verdict together.
struct Deciding {
    per_second: f64,
    median: Duration,
}

async fn decide(server: &Server, clients: usize, jobs: usize) -> Deciding {
    let start = Instant::now();
    let review = async |client: usize| {
        let token = &server.reviewers[client];
        let mut times = Vec::new();
        for _ in (client..jobs).step_by(clients) {
            let start = Instant::now();
            let packet = server.post(token, "/tasks/claim", &json!({})).await.head();
            let pass = verdict(&packet.digest, "pass", SMALL.findings);
            server
                .post(token, &packet.task_path("/verdict"), &pass)
                .await;
            times.push(start.elapsed());
        }
        times
    };
    let times = join_all((0..clients).map(review)).await.concat();
    Deciding {
        per_second: rate(jobs, start),
        median: median(times),
    }
}

async fn median_get(server: &Server, token: &str, path: &str) -> Duration {
    let mut times = Vec::new();
    for _ in 0..51 {
        times.push(server.get(token, path).await.time);
    }
    median(times)
}

/// From ordering clean work until the built-in lenses have passed it.
async fn gate_time(server: &Server) -> Duration {
    let mut times = Vec::new();
    for number in 0..21 {
        let strings = |text: &str| json!({format!("key{number}"): text}).to_string();
        let clean = json!({"files": [
            {"name": "de.json", "text": strings("Hallo {name}"), "source": "en.json"},
            {"name": "en.json", "text": strings("Hello {name}")},
        ]});
        let start = Instant::now();
        let job = server.post(&server.owner, "/gate", &clean).await.head();
        let ended = server.get(&server.owner, &job.job_path("?wait=60")).await;
        times.push(start.elapsed());
        assert_eq!(ended.head().state.unwrap(), "done");
    }
    median(times)
}

/// From sending an order until the last of `listeners` has heard of its task.
async fn event_time(server: &Server, listeners: usize) -> Duration {
    let mut streams = join_all((0..listeners).map(|_| server.events(None))).await;
    let mut times = Vec::new();
    for _ in 0..21 {
        let start = Instant::now();
        let job = server.post(&server.owner, "/jobs", &order(SMALL)).await;
        all_hear(&mut streams, "event: task.opened").await;
        times.push(start.elapsed());
        server
            .post(&server.owner, &job.head().job_path("/cancel"), &json!({}))
            .await;
        all_hear(&mut streams, "event: job.stopped").await;
    }
    median(times)
}

async fn all_hear(streams: &mut [reqwest::Response], line: &str) {
    join_all(streams.iter_mut().map(|stream| read_until(stream, line, 1))).await;
}

/// Reads until `line` has come `times` times.
async fn read_until(stream: &mut reqwest::Response, line: &str, times: usize) {
    let mut unread = Vec::new();
    let mut seen = 0;
    while seen < times {
        unread.extend(stream.chunk().await.unwrap().unwrap());
        let whole_lines = unread.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
        seen += memchr::memmem::find_iter(&unread[..whole_lines], line).count();
        unread.drain(..whole_lines);
    }
}
