//! `signoff eval` and `signoff lenses`, on a history that is made through the real server.

use serde_json::{Value, json};

use super::mock::Mock;
use crate::support::{Api, Home, Server};

const STEPS: &str = "[[step]]\nname = 'work'\nby = 'submitter'\n\
    [[step]]\nname = 'qa'\nreview = 'adversarial'\nlenses = ['LENS']\nrounds = 0\nexhausted = 'look'\naudit = 1.0\n\
    [[step]]\nname = 'look'\nreview = 'adversarial'\nby = 'editor'\nwhen = 'exhausted'\n";

fn service(lens: &str, tables: &str) -> String {
    format!("name = 'titles'\n{}{tables}", STEPS.replace("LENS", lens))
}

fn limit(max: usize) -> String {
    service("length", &format!("[lens.length]\nmax = {max}"))
}

struct History {
    _server: Server,
    owner: Api,
    editor: Api,
    home: Home,
}

impl History {
    /// The lens faults titles over 20 wide, and the editor those over 15.
    fn new(widths: impl IntoIterator<Item = usize>) -> Self {
        let home = Home::new();
        home.write("services/titles.toml", limit(20));
        let server = Server::start_in(home, &["--services", "services"]);
        let (owner, editor) = (
            server.person("olga", &["owner"]),
            server.person("ed", &["editor"]),
        );
        let history = Self {
            home: owner.home(),
            _server: server,
            owner,
            editor,
        };
        widths.into_iter().for_each(|width| history.decide(width));
        history
    }

    fn decide(&self, width: usize) {
        let text = format!("{:x<width$}\n", if width > 15 { "FAULT" } else { "" });
        let job = self.owner.order(
            &json!({"service": "titles", "title": format!("{width} wide"), "files": [{"name": "a.txt", "text": text}]}),
        );
        let mut verdict = json!({"id": format!("v{width}"), "digest": job["digest"], "verdict": if width > 15 { "rejected" } else { "pass" }});
        match width {
            ..=15 => {}
            16..=20 => {
                verdict["findings"] =
                    json!([{"lens": "length", "says": "Too long.", "at": {"line": 1}}])
            }
            _ => verdict["rulings"] = json!({"f1": "confirmed"}),
        }
        self.editor
            .post(
                &format!("/tasks/{}/verdict", job["task"].as_str().unwrap()),
                &verdict,
            )
            .is(200);
    }

    fn eval(&self, changed: &str, flags: &[&str]) -> crate::support::Ran {
        self.home.write("changed.toml", changed);
        self.home.run(&[&["eval", "changed.toml"], flags].concat())
    }
}

fn titles(changes: &Value) -> Vec<&str> {
    changes
        .as_array()
        .unwrap()
        .iter()
        .map(|change| change["title"].as_str().unwrap())
        .collect()
}

#[test]
fn eval_passes_a_better_lens_and_fails_a_worse_one() {
    let history = History::new(12..24);
    let better = history
        .eval(&limit(17), &["--json"])
        .exits(0)
        .says("the cost is $0")
        .json()["lenses"][0]
        .clone();
    assert_eq!(
        (&better["judgement"], &better["caught"], &better["faulty"]),
        (&json!("better"), &json!([3, 6]), &json!(8))
    );
    assert_eq!(
        titles(&better["newly_caught"]),
        ["20 wide", "19 wide", "18 wide"]
    );

    let deaf = history.eval(&limit(22), &[]).exits(1).stdout;
    assert!(
        deaf.starts_with(
            "length: worse\n  caught        3 → 1 of 8 faulty\n  false alarms  0 → 0 of 4 clean\n  newly missed  job_"
        ),
        "{deaf}"
    );
    assert!(
        deaf.contains("21 wide: 21 wide, and the limit is 20"),
        "{deaf}"
    );
    history.eval(&service("hidden", ""), &[]).exits(1);
    assert_eq!(
        history.eval(&limit(20), &[]).exits(0).stdout,
        "no lens has changed\n"
    );

    history.home.write("old.toml", limit(15));
    let noisy = history
        .eval(&limit(13), &["--against", "old.toml", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        titles(&noisy["lenses"][0]["new_false_alarms"]),
        ["15 wide", "14 wide"]
    );

    let table = history.home.ok(&["lenses"]);
    let cells: Vec<_> = table
        .lines()
        .nth(1)
        .unwrap()
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    assert_eq!(
        [&cells[..1], &cells[2..]].concat(),
        [
            "length",
            "25% (3/12)",
            "100% (3/3)",
            "44–100%",
            "5",
            "-",
            "0",
            "-"
        ]
    );
    assert_eq!(
        history.home.run(&["lenses", "--json"]).json()["lenses"][0]["misses"],
        5
    );
}

#[test]
fn eval_states_the_cost_before_it_calls_a_model() {
    let (history, mock) = (History::new(12..22), Mock::honest());
    let changed = service(
        "too long",
        &format!(
            "[lens.'too long']\nask = 'Is it too long?'\nmodel = 'm'\n{}",
            mock.table("jev")
        ),
    );
    history
        .eval(&changed, &["--dry-run"])
        .exits(0)
        .says("10 model calls at a cost of about $0.0001");
    history
        .eval(&changed, &["--max-usd", "0.00001"])
        .exits(2)
        .says("--max-usd");
    assert!(mock.requests().is_empty());
    let replaced = history.eval(&changed, &[]).exits(0).stdout;
    assert!(
        replaced.starts_with("length, too long: better\n  caught        1 → 6 of 6 faulty"),
        "{replaced}"
    );
    assert!(
        mock.requests()
            .iter()
            .all(|request| !request.has("Too long.") && !request.has("rejected"))
    );
}

#[test]
fn eval_refuses_to_judge_on_too_few_cases() {
    let history = History::new([14, 18, 22]);
    assert!(
        history
            .eval(&limit(15), &[])
            .exits(1)
            .stdout
            .starts_with("too few cases to judge: people have decided 3")
    );
    history.eval(&limit(15), &["--min-cases", "3"]).exits(0);
    history
        .eval("name = 'titles'", &[])
        .exits(2)
        .says("signoff check");
}

#[cfg(unix)]
#[test]
fn the_docs_example_prints_what_they_show_and_they_name_every_flag() {
    use crate::work::docs::blocks;
    let (page, history) = (
        include_str!("../../../docs/quality.md"),
        History::new(12..24),
    );
    let printed = history.eval(blocks(page, "toml")[0], &[]).exits(0).stdout;
    assert!(printed.starts_with(blocks(page, "text")[0]), "{printed}");
    let help = history.home.ok(&["eval", "-h"]);
    let own = help
        .lines()
        .take_while(|line| *line != "Service:")
        .filter_map(|line| line.split_whitespace().next());
    own.filter(|word| word.starts_with("--"))
        .for_each(|flag| assert!(page.contains(flag), "{flag}"));
}
