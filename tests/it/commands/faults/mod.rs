//! Eight reviewers decide every job through a faulty network, while they and the servers are
//! killed.
//!
//! `SIGNOFF_TEST_FAULT_JOBS` sets the number of jobs and `SIGNOFF_TEST_FAULT_SEED` the seed. The
//! seed fixes the dice; which request meets which roll is up to the scheduler.

mod proxy;
mod reviewer;

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use self::proxy::{Exchange, Proxy};
use super::{Seat, this_test_again};
use crate::support::postgres::Database;
use crate::support::{Api, Home, Server, block_on, http, wait_for, wait_until};

const REVIEWERS: usize = 8;
const SUBMITTERS: usize = 4;
const PART: &str = "SIGNOFF_TEST_FAULT_REVIEWER";
const FLAGS: [&str; 2] = ["--lease-seconds", "2"];

#[test]
fn no_verdict_is_lost_or_doubled_on_sqlite() {
    run(|| vec![Server::start_on(None, Home::new(), &FLAGS)]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_verdict_is_lost_or_doubled_on_two_servers_sharing_postgres() {
    run(|| {
        let first = Server::start_on(Some(Database::create()), Home::new(), &FLAGS);
        vec![first.twin(), first]
    });
}

fn number(variable: &str) -> Option<u64> {
    std::env::var(variable)
        .ok()
        .map(|text| text.parse().expect("a number"))
}

fn run(start: impl FnOnce() -> Vec<Server>) {
    if let Some(seed) = number(PART) {
        return block_on(reviewer::work(seed));
    }
    let jobs = number("SIGNOFF_TEST_FAULT_JOBS").unwrap_or(200) as usize;
    let mut dice = fastrand::Rng::with_seed(number("SIGNOFF_TEST_FAULT_SEED").unwrap_or(1));
    let mut servers = start();
    let (proxy, url) = Proxy::start(
        servers.iter().map(|server| server.url.clone()).collect(),
        dice.u64(..),
    );
    let owner = servers[0].person("owner", &["owner"]);
    let person = |n| {
        Api::new(
            &url,
            &servers[0].token(&format!("reviewer{n}"), &["reviewer"]),
        )
    };
    let people: Vec<_> = (0..REVIEWERS).map(person).collect();
    let homes: Vec<_> = people.iter().map(Api::home).collect();
    let sit = |n: usize, dice: &mut fastrand::Rng| {
        this_test_again(&homes[n], PART, &dice.u64(..).to_string())
    };
    let mut reviewers: Vec<_> = (0..REVIEWERS).map(|n| sit(n, &mut dice)).collect();

    let submitters = [(); SUBMITTERS]
        .map(|()| Api::new(&url, &owner.token))
        .into_iter()
        .enumerate();
    let submitters: Vec<_> = submitters
        .map(|(first, api)| {
            std::thread::spawn(move || {
                (first..jobs)
                    .step_by(SUBMITTERS)
                    .for_each(|n| submit(&api, n))
            })
        })
        .collect();
    // Kills follow progress and not the clock, so a slow machine sees as many as a fast one.
    let kills = (jobs / 50).max(20);
    for kill in 0..kills {
        let decided = |exchanges: &&Vec<Exchange>| {
            exchanges
                .iter()
                .any(|exchange| exchange.action == "verdict")
        };
        let due = jobs * kill / kills;
        wait_until("progress", || {
            proxy
                .exchanges
                .lock()
                .unwrap()
                .values()
                .filter(decided)
                .count()
                > due
        });
        for reviewer in &mut reviewers {
            assert!(
                !reviewer.has_ended(),
                "a reviewer failed:\n{}",
                reviewer.stderr()
            );
        }
        let victim = dice.usize(..REVIEWERS);
        let server = dice.usize(..servers.len());
        reviewers[victim].kill();
        reviewers[victim] = sit(victim, &mut dice);
        if kill % 5 == 2 {
            servers[server].restart();
        }
    }
    submitters
        .into_iter()
        .for_each(|submitter| submitter.join().unwrap());
    wait_until("every job to end", || {
        owner.get("/jobs?state=waiting&limit=1").is(200)["jobs"] == json!([])
    });
    drop(reviewers);

    proxy.calm.store(true, Ordering::SeqCst);
    let mut told = BTreeMap::<String, HashSet<String>>::new();
    for (person, home) in people.iter().zip(&homes) {
        for (word, verdict) in home
            .read(reviewer::JOURNAL)
            .lines()
            .filter_map(|line| line.split_once(' '))
        {
            told.entry(word.into()).or_default().insert(verdict.into());
        }
        for left in block_on(Seat::open(person, home, 0).desk.close()) {
            let Some(refusal) = left.refused else {
                panic!("{left:?} is stuck")
            };
            told.entry(refusal.code.into())
                .or_default()
                .insert(left.decision.id.into());
        }
    }
    check_verdicts(
        &Api::home(&owner).run(&["jobs", "--json"]).exits(0).json(),
        jobs,
        &told,
    );
    let leases: usize = proxy
        .exchanges
        .lock()
        .unwrap()
        .iter()
        .map(|(task, all)| check_leases(task, all))
        .sum();
    let faults = proxy.faults.lock().unwrap();
    let told: BTreeMap<_, _> = told
        .iter()
        .map(|(word, verdicts)| (word, verdicts.len()))
        .collect();
    println!(
        "{jobs} jobs; {kills} reviewers and {} servers killed; {leases} leases; {told:?}; {faults:?}",
        (kills + 2) / 5
    );
    assert!(
        leases > jobs / 2 && faults.values().all(|&count| count > 0),
        "the run tested too little"
    );
}

/// Its key makes every repeat the same job.
fn submit(api: &Api, n: usize) {
    let order = json!({"key": format!("job {n}"), "files": [{"name": "a.txt", "text": format!("work {n}")}]});
    wait_for("an order to be taken", || {
        let reply = http::send(api.request("POST", "/jobs").json(&order))
            .ok()
            .filter(|reply| reply.status < 500)?;
        assert!(matches!(reply.status, 200 | 201), "{}", reply.text);
        Some(())
    });
}

fn check_verdicts(listed: &Value, jobs: usize, told: &BTreeMap<String, HashSet<String>>) {
    let told = |word: &str| told.get(word).cloned().unwrap_or_default();
    let mut stored = HashSet::new();
    assert_eq!(listed.as_array().unwrap().len(), jobs);
    for job in listed.as_array().unwrap() {
        let [review] = &job["reviews"].as_array().unwrap()[..] else {
            panic!("not one verdict: {job}")
        };
        assert_eq!(
            job["state"],
            if review["verdict"] == "pass" {
                "done"
            } else {
                "stopped"
            },
            "{job}"
        );
        assert!(
            stored.insert(review["note"].as_str().unwrap().to_owned()),
            "doubled: {job}"
        );
    }
    let none = |what: &str, verdicts: HashSet<String>| {
        assert!(verdicts.is_empty(), "{what}: {verdicts:?}")
    };
    let refused = &told("held") | &told("task_closed");
    none("acknowledged, and not stored", &told("accepted") - &stored);
    none(
        "posted, and neither stored nor shown as refused",
        &(&told("posted") - &stored) - &refused,
    );
    // Not so one that was refused as `held`: the network may deliver it again after that lease has
    // ended.
    none(
        "told that it lost, and stored",
        &told("task_closed") & &stored,
    );
    none("undone, and stored", &told("undone") & &stored);
    none("stored, and never made", &stored - &told("posting"));
}

/// No two people's leases were in force at once, and nobody decided the task during another's.
/// Counts the leases.
fn check_leases(task: &str, exchanges: &[Exchange]) -> usize {
    // From its grant to its end, or to the sending of a release that may have come after it.
    let certainly_held = |lease: &Exchange| {
        let own = exchanges
            .iter()
            .filter(|other| other.token == lease.token && other.answered >= lease.sent);
        let releases = own
            .filter(|own| own.action == "release")
            .map(|release| release.sent);
        Some(lease.answered..releases.fold(lease.held_until?, Ord::min))
    };
    let leases: Vec<_> = exchanges
        .iter()
        .filter_map(|lease| Some((lease, certainly_held(lease)?)))
        .collect();
    for (lease, held) in &leases {
        for other in exchanges
            .iter()
            .filter(|other| other.token != lease.token && other.succeeded)
        {
            let within =
                other.action != "release" && held.start < other.sent && other.answered < held.end;
            let overlaps = certainly_held(other)
                .is_some_and(|too| held.start.max(too.start) < held.end.min(too.end));
            assert!(
                !within && !overlaps,
                "two people held {task}: {lease:?} and {other:?}"
            );
        }
    }
    leases.len()
}
