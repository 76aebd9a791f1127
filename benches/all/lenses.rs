//! The built-in lenses, `placeholders` beside i18n-check, and `eval`, each from exec to exit.

use std::path::PathBuf;
use std::time::Instant;

use signoff::packet::{Decision, File, Order, Verdict};

use super::home::Home;
use super::times::{RUNS, median};
use super::work::{inputs, milliseconds};

pub fn run() {
    println!("Milliseconds are the median of {RUNS} runs.\n");
    built_in();
    beside_i18n_check();
    println!("\n| `eval` of a changed `length` | Milliseconds |\n|---|--:|");
    for cases in [50, 500] {
        println!("| {cases} decided jobs | {:.1} |", eval(cases));
    }
}

fn built_in() {
    println!("| `show --json --lens` | Work | Milliseconds |\n|---|---|--:|");
    let terms = (0..500).map(|n| format!("term{n},Begriff{n}\n"));
    let glossary = format!("en,de\nseason,season\n{}", String::from_iter(terms));
    let sizes = [1, 10].map(inputs::all);
    let lenses = [
        ("placeholders", "JSON"),
        ("length", "JSON"),
        ("terms", "JSON"),
        ("tie-out", "CSV"),
        ("hidden", "Markdown"),
    ];
    for (lens, format) in lenses {
        for input in sizes
            .iter()
            .flatten()
            .filter(|input| input.label.starts_with(format))
        {
            let home = input.home();
            home.write("glossary.csv", &glossary);
            let reference = if lens == "terms" {
                " --ref glossary.csv"
            } else {
                ""
            };
            let time = milliseconds(
                &home,
                &format!("show {}{reference} --json --lens {lens}", input.arguments),
            );
            println!("| `{lens}` | {} | {time:.1} |", input.label);
        }
    }
}

/// Both are given one real translation and its source. i18n-check exits 1 when it finds something.
fn beside_i18n_check() {
    let Some(corpus) = std::env::var_os("SIGNOFF_TEST_CORPUS").map(PathBuf::from) else {
        return println!("\nSet SIGNOFF_TEST_CORPUS to time `placeholders` on real translations.");
    };
    let version = Home::new().program("i18n-check").arg("--version").output();
    let version = version
        .ok()
        .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    let peer = version.as_deref().unwrap_or("(not installed)");
    println!(
        "\n| Translation | `placeholders`, ms | i18n-check {peer}, ms | Times as fast |\n|---|--:|--:|--:|"
    );
    let translations = [
        ("icu-flat-overseerr", "de.json", "icu"),
        ("icu-flat-overseerr", "ja.json", "icu"),
        ("icu-flat-overseerr", "pl.json", "icu"),
        ("i18next-excalidraw", "es-ES.json", "i18next"),
    ];
    for (project, name, format) in translations {
        let read = |name| std::fs::read(corpus.join("strings").join(project).join(name)).unwrap();
        let home = Home::new();
        home.write("locales/en.json", read("en.json"));
        home.write("locales/xx.json", read(name));
        let ours = milliseconds(
            &home,
            "show locales/xx.json --source locales/en.json --json --lens placeholders",
        );
        let line = format!("--locales locales --source en --only invalidKeys --format {format}");
        let time = |_| {
            let start = Instant::now();
            let output = home
                .program("i18n-check")
                .args(line.split(' '))
                .output()
                .unwrap();
            assert!(
                matches!(output.status.code(), Some(0 | 1)) && !output.stdout.is_empty(),
                "{output:?}"
            );
            start.elapsed()
        };
        let theirs = version.is_some().then(|| median(time).as_secs_f64() * 1e3);
        let theirs = theirs.map_or("- | -".into(), |theirs| {
            format!("{theirs:.0} | {:.0}", theirs / ours)
        });
        println!("| {project}/{name} | {ours:.1} | {theirs} |");
    }
}

fn eval(cases: usize) -> f64 {
    let service = |max: usize| {
        format!(
            "name = 'titles'\nself_review = true\n[[step]]\nname = 'work'\nby = 'submitter'\n\
             [[step]]\nname = 'qa'\nreview = 'adversarial'\nlenses = ['length']\nrounds = 0\nexhausted = 'look'\naudit = 1.0\n\
             [[step]]\nname = 'look'\nreview = 'adversarial'\nby = 'editor'\nwhen = 'exhausted'\n[lens.length]\nmax = {max}"
        )
    };
    let home = Home::new();
    home.write("home/services/titles.toml", service(20));
    home.write("changed.toml", service(40));
    home.with_client(async |client| {
        for n in 0..cases {
            let files = vec![File::new("titles.txt", format!("Title {n}\n").repeat(100))];
            let job = client
                .submit(&Order {
                    service: Some("titles".into()),
                    files,
                    ..Order::default()
                })
                .await
                .unwrap();
            let job = client.job_at_rest(&job.id).await.unwrap();
            client
                .verdict(
                    &job.task.unwrap(),
                    &Decision::new(&job.digest, Verdict::Pass),
                )
                .await
                .unwrap();
        }
    });
    milliseconds(&home, "eval changed.toml")
}
