//! A store of each format opens whole, and its jobs go on.
//!
//! `stores/N.db` was written by the release that made format N, and `stores/N.json` is what that release answered from
//! it. A change that fails on them needs a migration. Then keep a store of the new format too, by running
//! `a_store_that_is_made_now_opens_whole` with `SIGNOFF_TEST_KEEP_STORE` set to the path of `stores/N`.

use std::path::{Path, PathBuf};

use sqlx::{AssertSqlSafe, Column, Connection, PgConnection, Row, SqliteConnection, TypeInfo};

use super::*;
use crate::support::postgres::Database;
use crate::support::wait_until;

/// Its step ends at once in a home that has no file named `hold`.
const HELD: &str = r#"
name = "held"
step = [{ name = "make", run = ["sh", "-c", 'while [ -e "$1" ]; do echo >> "$1"; sleep 0.05; done; echo made', "sh", "./hold"] }]
"#;

/// A store with a job in every state, and what was answered from it.
fn make() -> (Vec<u8>, Value) {
    let mut team = Team::at(Server::start_on(
        None,
        home_with(&[BLIND, HELD]),
        &["--lease-seconds", "1"],
    ));
    let Team {
        server,
        submitter,
        reviewer,
        owner,
    } = &team;
    let key = signoff::attest::Signer::create(&server.home.path("keys")).unwrap();
    let signer = server.home.ok(&[
        "token",
        "add",
        "sid",
        "--role",
        "signer",
        "--key",
        "keys/signing_key.pub",
    ]);
    let signer = Api::new(&server.url, &signer);
    let mut repeats = Vec::new();
    let mut repeatable = |role: &str, person: &Api, path: String, body: Value| {
        let answer = person.post(&path, &body).is(200);
        repeats.push(json!({"role": role, "path": path, "body": body, "answer": answer}));
        answer
    };

    let signed = submitter.order(&and(
        flagged("high"),
        json!({"service": "attest", "key": "k", "to": "日本語"}),
    ));
    let edits = json!([{"file": "a.txt", "start": 4, "end": 7, "text": "2"}]);
    let fix = and(
        decision(&signed, "pass"),
        json!({"rulings": {"f1": "confirmed"}, "edits": edits}),
    );
    let signed = repeatable("reviewer", reviewer, task_path(&signed, "/verdict"), fix);
    let packet = serde_json::from_value(signer.get(&task_path(&signed, "")).is(200)).unwrap();
    let attestation = key
        .attest(&packet, "sid", &[], jiff::Timestamp::now())
        .unwrap();
    decide(
        &signer,
        &signed,
        "pass",
        json!({"attestation": attestation, "checklist": packet.task.checklist}),
    );
    let send_back = || {
        decide(
            reviewer,
            &submitter.order(&flagged("low")),
            "flagged",
            json!({"note": "Shorter"}),
        )
    };
    let returned = send_back();
    let again = send_back();
    let round = json!({"id": "r", "digest": again["digest"], "files": [{"name": "a.bin", "base64": "AP/+AA=="}]});
    let second_round = repeatable("submitter", submitter, job_path(&again, "/work"), round);
    let stopped = decide(
        reviewer,
        &submitter.order(&order(json!({}))),
        "rejected",
        json!({}),
    );
    let blind = submitter.order(&and(flagged("high"), json!({"service": "blind"})));
    reviewer
        .post(
            &task_path(&blind, "/first-look"),
            &decision(&blind, "flagged"),
        )
        .is(200);
    server.home.write("hold", "");
    let working = submitter.post("/held", &json!({})).is(201);
    wait_until("the step to start", || !server.home.read("hold").is_empty());

    let mut paths = ["/me", "/tasks", "/decided?all=true", "/owner/lenses"]
        .map(String::from)
        .to_vec();
    paths.extend([&signed, &returned, &second_round, &stopped, &blind].map(export_path));
    paths.extend([
        task_path(&second_round, ""),
        format!("/decided/{}", text(&signed["task"])),
    ]);
    let events = Events::open(owner, Some(0)).until(|event| event.data["job"] == working["id"]);
    let then = json!({
        "tokens": {"owner": owner.token, "submitter": submitter.token, "reviewer": reviewer.token},
        "jobs": {"second_round": second_round, "blind": blind, "returned": returned, "working": working},
        "events": events.iter().map(|event| json!({"id": event.id, "data": event.data})).collect::<Value>(),
        "answers": paths.iter().map(|path| (path.clone(), owner.get(path).is(200))).collect::<Value>(),
        "repeats": repeats,
    });
    team.server.kill();
    let home = &team.server.home;
    let copy = home.path("copy.db");
    block_on(async {
        let url = format!("sqlite:{}", home.data().join("signoff.db").display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        sqlx::query("VACUUM INTO $1")
            .bind(copy.to_str())
            .execute(&mut connection)
            .await
            .unwrap();
    });
    (std::fs::read(copy).unwrap(), then)
}

/// Whether `now` has all that `then` had. A later release may add fields.
fn keeps(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), _) => then
            .iter()
            .all(|(name, then)| now.get(name).is_some_and(|now| keeps(then, now))),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| keeps(then, now))
        }
        _ => then == now,
    }
}

fn serve_from_sqlite(store: &[u8]) -> Server {
    let home = Home::new();
    home.write(home.data().join("signoff.db"), store);
    Server::start_on(None, home, &[])
}

/// Serves a PostgreSQL database that has the tables of `kept`'s format, and every one of its rows.
fn serve_from_postgres(kept: &KeptStore) -> Server {
    let database = Database::create();
    let home = Home::new();
    home.write("kept.db", &kept.store);
    block_on(async {
        let url = format!("sqlite:{}", home.path("kept.db").display());
        let mut sqlite = SqliteConnection::connect(&url).await.unwrap();
        let mut postgres = PgConnection::connect(&database.url).await.unwrap();
        for format in 1..=kept.format {
            let migration =
                std::fs::read_to_string(migrations().join(format!("{format}.sql"))).unwrap();
            sqlx::raw_sql(AssertSqlSafe(migration))
                .execute(&mut postgres)
                .await
                .unwrap();
        }
        let tables: Vec<String> =
            sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'")
                .fetch_all(&mut sqlite)
                .await
                .unwrap();
        for table in tables {
            copy_table(&table, &mut sqlite, &mut postgres).await;
        }
    });
    Server::start_on(Some(database), home, &[])
}

async fn copy_table(table: &str, from: &mut SqliteConnection, to: &mut PgConnection) {
    let select = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}")));
    for row in select.fetch_all(from).await.unwrap() {
        let placeholders: Vec<_> = (1..=row.len()).map(|number| format!("${number}")).collect();
        let sql = format!("INSERT INTO {table} VALUES ({})", placeholders.join(","));
        let mut insert = sqlx::query(AssertSqlSafe(sql));
        for column in row.columns() {
            let index = column.ordinal();
            insert = match column.type_info().name() {
                "INTEGER" => insert.bind(row.get::<Option<i64>, _>(index)),
                "BLOB" => insert.bind(row.get::<Vec<u8>, _>(index)),
                _ => insert.bind(row.get::<Option<String>, _>(index)),
            };
        }
        insert.execute(&mut *to).await.unwrap();
    }
}

/// Checks that `server` answers all that was answered `then`, and takes each unfinished job further.
fn opens_whole(server: &Server, then: &Value) {
    let person = |role: &str| Api::new(&server.url, text(&then["tokens"][role]));
    let [owner, submitter, reviewer] = ["owner", "submitter", "reviewer"].map(person);
    let jobs = &then["jobs"];

    let mut events = Events::open(&owner, Some(0));
    for then in then["events"].as_array().unwrap() {
        let now = events.next().unwrap();
        assert!(
            keeps(then, &json!({"id": now.id, "data": now.data})),
            "{then} became {now:?}"
        );
    }
    for (path, then) in then["answers"].as_object().unwrap() {
        let now = owner.get(path).is(200);
        assert!(keeps(then, &now), "{path} was {then:#} and is {now:#}");
    }
    for repeat in then["repeats"].as_array().unwrap() {
        let now = person(text(&repeat["role"]))
            .post(text(&repeat["path"]), &repeat["body"])
            .is(200);
        assert!(keeps(&repeat["answer"], &now), "{repeat} became {now}");
    }

    assert_eq!(
        decide(&reviewer, &jobs["second_round"], "pass", json!({}))["state"],
        "done"
    );
    assert_eq!(
        reviewer.get(&task_path(&jobs["blind"], "")).is(200)["first_look"]["verdict"],
        "flagged"
    );
    assert_eq!(
        decide(&reviewer, &jobs["blind"], "pass", json!({}))["state"],
        "done"
    );
    let round = and(
        decision(&jobs["returned"], "pass"),
        json!({"files": [{"name": "a.txt", "text": "new"}]}),
    );
    assert_eq!(
        submitter
            .post(&job_path(&jobs["returned"], "/work"), &round)
            .is(200)["state"],
        "waiting"
    );
    assert_eq!(
        owner.get(&job_path(&jobs["working"], "?wait=80")).is(200)["state"],
        "done"
    );
}

#[test]
fn a_store_that_is_made_now_opens_whole() {
    let (store, then) = make();
    opens_whole(&serve_from_sqlite(&store), &then);
    if let Ok(path) = std::env::var("SIGNOFF_TEST_KEEP_STORE") {
        std::fs::write(format!("{path}.db"), store).unwrap();
        std::fs::write(format!("{path}.json"), format!("{then}\n")).unwrap();
    }
}

fn migrations() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/migrations")
}

struct KeptStore {
    format: usize,
    /// A SQLite file.
    store: Vec<u8>,
    /// What was answered from it.
    then: Value,
}

fn kept_stores() -> Vec<KeptStore> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/server/stores");
    let read =
        |name: String| std::fs::read(folder.join(name)).expect("every format has a kept store");
    let latest_format = migrations().read_dir().unwrap().count();
    let kept = (1..=latest_format).map(|format| KeptStore {
        format,
        store: read(format!("{format}.db")),
        then: serde_json::from_slice(&read(format!("{format}.json"))).unwrap(),
    });
    kept.collect()
}

#[test]
fn the_store_that_was_kept_of_each_format_opens_whole() {
    for kept in kept_stores() {
        opens_whole(&serve_from_sqlite(&kept.store), &kept.then);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_store_that_was_kept_of_each_format_opens_whole_on_postgres() {
    for kept in kept_stores() {
        opens_whole(&serve_from_postgres(&kept), &kept.then);
    }
}

#[test]
fn an_older_store_takes_the_latest_format_when_it_is_opened() {
    let kept = kept_stores();
    let server = serve_from_sqlite(&kept[0].store);
    let format: i64 = block_on(async {
        let url = format!("sqlite:{}", server.home.data().join("signoff.db").display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        let query = sqlx::query_scalar("SELECT format FROM store");
        query.fetch_one(&mut connection).await.unwrap()
    });
    assert_eq!(format, kept.len() as i64);
}
