//! Each command from exec to exit, on a small input and a large one, with the embedded service and its durable commits.
//! The commands with a screen are timed in `terminal`, `eval` in `lenses`, and `serve`, with `lenses` over a long
//! history, in `service`.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde_json::json;
use signoff::attest::Signer;
use signoff::client::{Desk, Notice};
use signoff::packet::{Decision, Edit, File, Order, Verdict, apply_edits, digest};
use signoff::server;

use crate::home::Home;
use crate::times::{RUNS, median};

impl Home {
    fn time(&self, line: &str) -> Duration {
        median(|_| self.run(line).0)
    }

    /// Passes a job of the `attest` service with a fix, and signs it. Gives the line of allowed signers.
    fn fix_and_sign(&self, job: &str, signer: &Signer) -> String {
        self.with_client(async |client| {
            let packet = async || {
                client
                    .packet(&client.job_at_rest(&job.into()).await.unwrap().task.unwrap())
                    .await
                    .unwrap()
            };
            let review = packet().await;
            let edits = vec![Edit {
                file: "work.txt".into(),
                start: 0,
                end: 0,
                bytes: "fixed ".into(),
            }];
            let result_digest = Some(digest(&apply_edits(&review.files, &edits).unwrap()));
            let fix = Decision {
                edits,
                result_digest,
                ..Decision::new(&review.digest, Verdict::Pass)
            };
            client.verdict(&review.task.id, &fix).await.unwrap();
            let (sign, name) = (packet().await, client.me().await.unwrap().name);
            let attestation = Some(
                signer
                    .attest(&sign, &name, &[], jiff::Timestamp::now())
                    .unwrap(),
            );
            let checklist = sign.task.checklist.clone();
            let signed = Decision {
                attestation,
                checklist,
                ..Decision::new(&sign.digest, Verdict::Pass)
            };
            client.verdict(&sign.task.id, &signed).await.unwrap();
            format!("{name} {}", signer.public())
        })
    }
}

fn row(command: &str, input: &str, time: Duration) {
    println!(
        "| `{command}` | {input} | {:.1} |",
        time.as_secs_f64() * 1e3
    );
}

pub fn run() {
    println!("| Command | Input | Milliseconds, median of {RUNS} |\n|---|---|--:|");
    let home = Home::new();
    row("--version", "", home.time("--version"));
    row("completions bash", "", home.time("completions bash"));
    row("man", "", home.time("man"));
    row(
        "token add",
        "",
        median(|n| home.run(&format!("token add person{n} --role reviewer")).0),
    );
    row("token list", "", home.time("token list"));
    row(
        "token revoke",
        "",
        median(|n| home.run(&format!("token revoke person{n}")).0),
    );
    row("login", "", login());
    row(
        "jobs",
        "no store yet",
        median(|_| Home::new().run("jobs").0),
    );
    for lines in [200, 100_000] {
        one_job(lines);
    }
    for jobs in [20, 2_000] {
        many_jobs(jobs);
    }
    long_queue(std::env::var("SIGNOFF_BENCH_JOBS").map_or(100_000, |jobs| jobs.parse().unwrap()));
    for steps in [2, 64] {
        let step =
            |n| format!("[[step]]\nname = 'qa{n}'\nreview = 'adversarial'\nby = 'reviewer'\n");
        let reviews: String = (1..steps).map(step).collect();
        home.write(
            "long.toml",
            format!("name = 'long'\n[[step]]\nname = 'work'\nby = 'submitter'\n{reviews}"),
        );
        row(
            "check",
            &format!("{steps} steps"),
            home.time("check long.toml"),
        );
    }
}

fn login() -> Duration {
    let (server, person) = (Home::new(), Home::new());
    let token = server.run("token add ada --role reviewer").1;
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let running = runtime
        .block_on(server::start(server::Options::shared(&server.settings())))
        .unwrap();
    person.time(&format!("login {} --token {token}", running.url))
}

fn one_job(lines: usize) {
    let (home, mut dice) = (Home::new(), fastrand::Rng::with_seed(1));
    let text: String = (0..lines)
        .map(|n| format!("Clause {n} owes {} to the other party.\n", dice.u32(..)))
        .collect();
    let finding = |n: usize| json!({"lens": "terms", "says": "Name the party", "at": {"line": n + 1, "quote": "other"}});
    home.write(
        "findings.json",
        json!({"findings": (0..lines).step_by(20).map(finding).collect::<Vec<_>>()}).to_string(),
    );
    home.write("work.txt", &text);
    let input = format!("{lines} lines, {} findings", lines / 20);
    for command in ["show", "show --json", "submit"] {
        row(
            command,
            &input,
            home.time(&format!("{command} work.txt --findings findings.json")),
        );
    }
    home.write("source.txt", text.replace("Clause", "Article"));
    row(
        "submit --wait",
        &format!("{lines} lines, through `gate`"),
        home.time("submit work.txt --source source.txt --service gate --wait"),
    );
    after_a_verdict(&home, &input, "work.txt --findings findings.json");
}

/// `work` names work.txt, and whatever goes with it.
fn after_a_verdict(home: &Home, input: &str, work: &str) {
    let (mut job, signer) = (String::new(), Signer::create(&home.path("home")).unwrap());
    let apply = median(|_| {
        job = home.run(&format!("submit {work} --service attest")).1;
        home.write("signers", home.fix_and_sign(&job, &signer));
        home.run(&format!("apply {job}")).0
    });
    row("apply", input, apply);
    row(
        "export",
        input,
        median(|n| home.run(&format!("export {job} out{n}")).0),
    );
    row("verify", input, home.time("verify out0 --signers signers"));
    row("lenses", input, home.time("lenses"));
}

fn many_jobs(jobs: usize) {
    let order = |n| json!({"files": [{"name": "a.txt", "text": format!("Work {n}")}], "reviews": [{"findings": [{"says": "Vague"}]}]});
    let orders: String = (0..jobs).map(|n| format!("{}\n", order(n))).collect();
    let names: Vec<_> = (0..jobs).map(|n| format!("{n}.txt")).collect();
    let mut home = Home::new();
    let mut in_new_home = |line: &str| {
        median(|_| {
            home = Home::new();
            home.write("orders.jsonl", &orders);
            names.iter().for_each(|name| home.write(name, name));
            home.run(line).0
        })
    };
    let input = format!("{jobs} jobs");
    row(
        "submit",
        &format!("{jobs} files"),
        in_new_home(&format!("submit {}", names.join(" "))),
    );
    row(
        "submit --order",
        &input,
        in_new_home("submit --order orders.jsonl"),
    );
    row(
        "submit --each",
        &input,
        in_new_home(&format!("submit --each {}", names.join(" "))),
    );
    for command in ["jobs", "jobs --json", "apply"] {
        row(command, &format!("{input} waiting"), home.time(command));
    }
}

fn long_queue(jobs: usize) {
    let (home, input) = (Home::new(), format!("{jobs} jobs waiting"));
    home.with_client(async |client| {
        let order = Order {
            files: vec![File::new("a.txt", "Work")],
            ..Order::default()
        };
        stream::iter(0..jobs)
            .for_each_concurrent(32, async |_| drop(client.submit(&order).await.unwrap()))
            .await;
        let start = Instant::now();
        let desk = Desk::open(client, &home.settings()).await.unwrap();
        let (mut notices, mut listed) = (desk.notices(), 0);
        desk.watch_queue();
        while listed < jobs {
            let Notice::Queue { tasks, first, last } = notices.recv().await.unwrap() else {
                continue;
            };
            listed += tasks.len();
            if first || last {
                row(
                    "signoff",
                    &format!("{input}, until {listed} are listed (one run)"),
                    start.elapsed(),
                );
            }
        }
        desk.close().await;
    });
    home.write("work.txt", "Work");
    for command in [
        "submit work.txt",
        "jobs --state done",
        "jobs",
        "jobs --json",
    ] {
        row(command, &input, home.time(command));
    }
    after_a_verdict(&home, &input, "work.txt");
}
