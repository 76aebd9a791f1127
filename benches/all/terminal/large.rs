//! What other viewers cannot open, and each kind of work at its usual size: the time from a key to its paint.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use signoff::packet::{File, Order};

use super::pty::Pty;
use super::{code, ms};
use crate::home::Home;
use crate::times::{median, percentile};

/// Only the last segment has it.
const LAST: &str = "lastword";
const SETTLE: Duration = Duration::from_millis(300);

pub fn run() {
    println!(
        "| Work | First paint | Open from the queue | Key p50 | Key p99 | Next finding | Ruling | Lens filter | Search | To the end | Resize | MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for lines in [200, 100_000] {
        packet(&format!("{lines} lines of code"), source(lines));
    }
    for files in [200, 2_000] {
        packet(&format!("{files} files in a diff"), diff(files));
    }
    for (all, findings) in [(5_000, 2_000), (50_000, 20_000)] {
        packet(
            &format!("{all} strings, {findings} findings"),
            strings(all, findings),
        );
    }
    for rows in [10_000, 100_000] {
        packet(&format!("{rows} rows of 8 cells"), table(rows));
    }
    println!(
        "\n| Queue | First paint | First page | All listed | Key p50 | Key p99 | Filter | Sort | To the end | Resize | Open | MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for jobs in [
        1_000,
        std::env::var("SIGNOFF_BENCH_JOBS").map_or(100_000, |jobs| jobs.parse().unwrap()),
    ] {
        queue(jobs);
    }
}

fn row(name: &str, times: &[Duration], pty: &Pty) {
    let times: Vec<_> = times.iter().copied().map(ms).collect();
    println!("| {name} | {} | {:.0} |", times.join(" | "), pty.peak_mib());
}

fn resize(pty: &mut Pty) -> Duration {
    median(|run| {
        pty.resize(if run % 2 == 0 { (150, 44) } else { (160, 48) })
            .answer()
            .0
    })
}

fn packet(name: &str, order: Value) {
    let home = Home::new();
    home.write("order.json", order.to_string());
    let first_paint = median(|_| {
        Pty::start(
            &home,
            "SIGNOFF_HOME=$PWD/reviews signoff review --order order.json",
        )
        .until("Findings")
    });
    home.run("submit --order order.json");
    let mut pty = Pty::start(&home, "signoff");
    let open = median(|_| {
        pty = Pty::start(&home, "signoff");
        pty.sees("Reword this")
            .rest(SETTLE)
            .send("\r")
            .until("Findings")
    });
    let keys = pty
        .rest(SETTLE)
        .send(&"j".repeat(50))
        .rest(SETTLE)
        .keys("j");
    // A jump is painted plain first, and its colours follow.
    let mut first_answer =
        |keys: [&str; 2]| median(|run| pty.rest(SETTLE).send(keys[run % 2]).first_answer());
    let [next, ruling, lens] = [["n", "n"], ["y", "x"], ["2", "0"]].map(&mut first_answer);
    let search = median(|_| {
        let time = pty.send("0g/").rest(SETTLE).send(LAST).until("1 of 1 ");
        pty.send("\x1b").rest(SETTLE);
        time
    });
    let end = median(|_| pty.send("g").rest(SETTLE).send("G").until(LAST));
    row(
        name,
        &[
            first_paint,
            open,
            keys.p50,
            keys.p99,
            next,
            ruling,
            lens,
            search,
            end,
            resize(pty.rest(SETTLE)),
        ],
        &pty,
    );
}

fn queue(jobs: usize) {
    let home = Home::new();
    home.with_client(async |client| {
        let order = |n: usize| Order {
            title: Some(format!("Release {} notes, part {n}", n * 7919 % jobs)),
            files: vec![File::new("notes.txt", format!("Work number {n}"))],
            ..Order::default()
        };
        stream::iter(0..jobs)
            .for_each_concurrent(8, async |n| drop(client.submit(&order(n)).await.unwrap()))
            .await;
        client
            .submit(&Order {
                title: Some(LAST.into()),
                ..order(jobs)
            })
            .await
            .unwrap();
    });
    let mut pty = Pty::start(&home, "signoff");
    let listed = ["signoff", "Release", &format!("{} waiting", jobs + 1)]
        .map(|words| pty.sees(words).since_asked());
    let keys = pty
        .rest(SETTLE)
        .send(&"j".repeat(50))
        .rest(SETTLE)
        .keys("j");
    let end = median(|_| pty.send("g").rest(SETTLE).send("G").until(LAST));
    let open = median(|_| {
        let time = pty.send("k").rest(SETTLE).send("\r").until("a pass");
        pty.send("q").rest(SETTLE);
        time
    });
    // The worst of the keys that type a filter which most titles go on matching, and the worst of the five orders.
    pty.send("/").rest(SETTLE);
    let filter = percentile(
        "notes 77"
            .chars()
            .map(|key| pty.rest(SETTLE).send(&key.to_string()).first_answer()),
        100,
    );
    pty.send("\x1b");
    let sort = percentile(
        (0..5).map(|_| pty.rest(SETTLE).send("s").first_answer()),
        100,
    );
    let rest = [
        keys.p50,
        keys.p99,
        filter,
        sort,
        end,
        resize(pty.rest(SETTLE)),
        open,
    ];
    row(
        &format!("{jobs} jobs"),
        &[&listed[..], &rest].concat(),
        &pty,
    );
}

/// With this many findings, from three lenses, at the places that `at` gives for fractions of the work.
fn order(files: Value, findings: usize, at: impl Fn(f64) -> Value) -> Value {
    let finding = |n: usize| {
        let lens = ["terms", "tone", "length"][n % 3];
        json!({"lens": lens, "says": "Reword this", "at": at(n as f64 / findings as f64)})
    };
    json!({"files": files, "reviews": [{"findings": (0..findings).map(finding).collect::<Vec<_>>()}]})
}

fn nth(fraction: f64, all: usize) -> usize {
    (fraction * all as f64) as usize
}

fn source(lines: usize) -> Value {
    let text = code()
        .take(lines)
        .map(|line| line + "\n")
        .collect::<String>()
        + &format!("// {LAST}\n");
    order(
        json!([{"name": "work.rs", "text": text}]),
        20 + lines / 100,
        |at| json!({"line": 1 + nth(at, lines)}),
    )
}

fn diff(files: usize) -> Value {
    let mut code = code();
    let mut file = |n| {
        let mut lines = |sign| {
            code.by_ref()
                .take(10)
                .map(|line| format!("{sign}{line}\n"))
                .collect::<String>()
        };
        format!(
            "--- a/src/{n}.rs\n+++ b/src/{n}.rs\n@@ -1,20 +1,20 @@\n{}{}{}",
            lines(' '),
            lines('-'),
            lines('+')
        )
    };
    let text = (0..files).map(&mut file).collect::<String>()
        + &format!("--- a/z\n+++ b/z\n@@ -0,0 +1 @@\n+{LAST}\n");
    let at = |at| json!({"file": format!("src/{}.rs", nth(at, files)), "line": 12});
    order(json!([{"name": "change.diff", "text": text}]), files, at)
}

fn strings(all: usize, findings: usize) -> Value {
    let table = |words: &str, last: &str| {
        let entry = |n| {
            (
                format!("screen{}.label{n}", n / 40),
                json!(format!("{} {n}", words.repeat(1 + n % 4))),
            )
        };
        Value::Object(
            (0..all)
                .map(entry)
                .chain([("end".into(), last.into())])
                .collect(),
        )
        .to_string()
    };
    let files = json!([
        {"name": "en.json", "text": table("Your {count} files were saved. ", "End")},
        {"name": "de.json", "text": table("Ihre {count} Einträge wurden gesichert. ", LAST), "source": "en.json"}]);
    let key = |n| format!("screen{}.label{n}", n / 40);
    order(
        files,
        findings,
        |at| json!({"file": "de.json", "key": key(nth(at, all)), "quote": "Einträge", "occurrence": 1}),
    )
}

fn table(rows: usize) -> Value {
    let mut dice = fastrand::Rng::with_seed(1);
    let mut row = |n| {
        format!(
            "Account {n}{}\n",
            (0..7)
                .map(|_| format!(",{}.{:02}", dice.u32(..99_999), dice.u8(..100)))
                .collect::<String>()
        )
    };
    let body: String = (0..rows).map(&mut row).collect();
    let text = format!("Account,Jan,Feb,Mar,Apr,May,Jun,Jul\n{body}{LAST},0,0,0,0,0,0,0\n");
    order(
        json!([{"name": "ledger.csv", "text": text}]),
        rows / 100,
        |at| json!({"line": 2 + nth(at, rows)}),
    )
}
