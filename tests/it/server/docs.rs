//! docs/server.md and docs/api.md, against a real server.

use std::collections::BTreeSet;

use super::*;
use crate::support::blocks;
use crate::support::postgres::Database;

const SERVER: &str = include_str!("../../../docs/server.md");
const API: &str = include_str!("../../../docs/api.md");

/// The first line of the page's shell examples that starts so.
fn line(start: &str) -> &'static str {
    blocks(SERVER, "sh")
        .into_iter()
        .flat_map(str::lines)
        .find(|line| line.starts_with(start))
        .unwrap()
}

#[test]
fn the_servers_page_sets_up_a_team() {
    let server = Server::start(&[]);
    let ada = Home::new();
    let examples = blocks(SERVER, "sh");
    server
        .home
        .shell(&examples[0].replace(line("signoff serve &"), ""));
    ada.write("ada.token", server.home.read("ada.token"));
    ada.shell(&examples[1].replace("https://signoff.example.com", &server.url));
    server.home.write("ada.pub", ada.read("ada.pub"));
    server.home.shell(examples[2]);

    let [pipeline, at_ada] = ["pipeline.token", "ada.token"]
        .map(|name| Api::new(&server.url, server.home.read(name).trim()));
    let job = pipeline.order(&order(json!({"service": "attest"})));
    let job = decide(&at_ada, &job, "pass", json!({}));
    let packet = serde_json::from_value(at_ada.get(&task_path(&job, "")).is(200)).unwrap();
    let key = signoff::attest::Signer::find(None, &ada.data(), None)
        .unwrap()
        .unwrap();
    let attestation = key
        .attest(&packet, "ada", &[], jiff::Timestamp::now())
        .unwrap();
    assert_eq!(
        decide(&at_ada, &job, "pass", json!({"attestation": attestation}))["state"],
        "done"
    );
}

#[test]
#[ignore = "needs PostgreSQL and sqlite3"]
fn a_backup_of_a_running_service_restores_it() {
    for on_postgres in [false, true] {
        let team = Team::at(Server::start_on(
            on_postgres.then(Database::create),
            Home::new(),
            &[],
        ));
        let job = team.submitter.order(&flagged("high"));
        let home = &team.server.home;
        let restored = Home::new();
        let database = team.server.database.as_ref().map(|database| {
            let empty = Database::create();
            home.shell(&line("pg_dump").replace(" signoff", &format!(" {}", database.url)));
            home.shell(&format!("pg_restore --dbname {} backup.dump", empty.url));
            empty
        });
        if !on_postgres {
            home.shell(&format!("cd \"$SIGNOFF_HOME\"\n{}", line("sqlite3")));
            restored.write(
                restored.data().join("signoff.db"),
                std::fs::read(home.data().join("backup.db")).unwrap(),
            );
        }
        let server = Server::start_on(database, restored, &[]);
        let reviewer = Api::new(&server.url, &team.reviewer.token);
        assert_eq!(
            reviewer.get(&task_path(&job, "")).is(200),
            team.reviewer.get(&task_path(&job, "")).is(200)
        );
        assert_eq!(decide(&reviewer, &job, "pass", json!({}))["state"], "done");
    }
}

#[test]
#[ignore = "needs curl and jq"]
fn the_apis_first_example_runs() {
    let team = Team::new();
    assert_eq!(
        team.submitter.home().shell(blocks(API, "sh")[0]).json()["state"],
        "waiting"
    );
}

#[test]
fn the_apis_page_names_every_route_and_its_order_is_taken() {
    let team = Team::new();
    let rows = API
        .split("## Routes")
        .nth(1)
        .unwrap()
        .split("\n## ")
        .next()
        .unwrap()
        .lines();
    let named: BTreeSet<_> = rows
        .filter_map(|row| row.strip_prefix("| `")?.split('`').next()?.split_once(' '))
        .collect();
    assert_eq!(
        named,
        roles::ROUTES
            .iter()
            .map(|&(method, route, ..)| (method, route))
            .collect()
    );
    team.submitter
        .post("/jobs", &blocks(API, "json")[0].parse().unwrap())
        .is(201);
}
