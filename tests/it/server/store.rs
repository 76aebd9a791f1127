//! The store: who can read it, sharing it, and its format.

use signoff::server::{self, Options};
use sqlx::Connection;

use super::*;

#[cfg(unix)]
#[test]
fn the_stores_files_are_private_and_hold_no_token() {
    use std::os::unix::fs::PermissionsExt;
    let team = Team::at(Server::start_on(None, Home::new(), &[]));
    team.submitter.order(&order(json!({})));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&team.server.home.data()), 0o700);
    for name in ["signoff.db", "signoff.db-wal", "signoff.db-shm"] {
        let path = team.server.home.data().join(name);
        assert_eq!(mode(&path), 0o600, "{name}");
        assert!(
            memchr::memmem::find(
                &std::fs::read(path).unwrap(),
                team.submitter.token.as_bytes()
            )
            .is_none()
        );
    }
}

#[test]
fn a_store_from_a_newer_release_is_refused_even_by_a_server_that_is_running() {
    let team = Team::new();
    let url = match &team.server.database {
        Some(database) => database.url.clone(),
        None => format!(
            "sqlite:{}",
            team.server.home.data().join("signoff.db").display()
        ),
    };
    sqlx::any::install_default_drivers();
    block_on(async {
        let mut connection = sqlx::AnyConnection::connect(&url).await.unwrap();
        sqlx::raw_sql("UPDATE store SET format = 99")
            .execute(&mut connection)
            .await
            .unwrap();
    });
    assert!(
        refused(
            team.submitter.post("/jobs", &order(json!({}))),
            503,
            "store_unavailable"
        )
        .contains("newer release")
    );
    team.server
        .home
        .run(&["serve", "--listen", "127.0.0.1:0"])
        .exits(2)
        .says("newer release")
        .says("upgrade");
}

#[test]
fn serve_says_what_keeps_it_from_starting() {
    let server = Server::start_on(None, Home::new(), &[]);
    let serve = |flags: &[&str]| server.home.run(&[&["serve"], flags].concat()).exits(2);
    serve(&["--listen", server.url.trim_start_matches("http://")])
        .says("in use")
        .says("--listen");
    serve(&["--database", "mysql://127.0.0.1:1/x"]).says("not supported");
    assert!(
        !serve(&["--database", "postgres://me:hush@127.0.0.1:1/x"])
            .says("127.0.0.1:1/x")
            .stderr
            .contains("hush")
    );
    server.home.write(
        "notes.txt",
        "These notes are no database, and must be left as they are.",
    );
    serve(&["--database", "notes.txt"])
        .says("notes.txt")
        .says("not a database");
    assert!(server.home.read("notes.txt").starts_with("These notes"));
    server.home.write("mine/bad.toml", "name = \"bad\"\n");
    serve(&["--services", "mine"]).says("bad.toml");
}

#[test]
fn processes_that_make_one_store_at_once_all_get_it() {
    let database = std::env::var_os(crate::support::postgres::VARIABLE)
        .map(|_| crate::support::postgres::Database::create());
    let home = Home::new();
    let url = database
        .as_ref()
        .map_or("odd ?#% 名/my store.db", |database| &database.url);
    let adding: Vec<_> = (0..6)
        .map(|n| {
            home.spawn(&[
                "token",
                "add",
                &format!("p{n}"),
                "--role",
                "owner",
                "--database",
                url,
            ])
        })
        .collect();
    adding
        .into_iter()
        .for_each(|mut process| drop(process.finish().exits(0)));
    assert_eq!(
        home.ok(&["token", "list", "--database", url])
            .lines()
            .count(),
        6
    );
    assert_eq!(home.path(url).is_file(), database.is_none());
}

#[test]
fn embedded_services_share_a_store_and_nothing_else() {
    let home = home_with(&[
        "name = \"mine\"\n[[step]]\nname = \"work\"\nby = \"submitter\"\n[[step]]\nname = \"read\"\nreview = \"adversarial\"\nby = \"counsel\"",
    ]);
    let settings = signoff::config::Settings {
        database_url: Some("postgres://127.0.0.1:1/never".into()),
        ..home.settings()
    };
    let running = [(); 2].map(|()| block_on(server::start(Options::embedded(&settings))).unwrap());
    let [one, other] = running
        .each_ref()
        .map(|running| Api::new(&running.url, running.token.as_deref().unwrap()));
    let me = one.get("/me").is(200);
    assert_eq!(
        (&me["name"], &me["embedded"]),
        (&json!(whoami::username().unwrap()), &json!(true))
    );
    assert_eq!(other.get("/me").is(200), me);
    refused(
        Api::new(&one.url, &other.token).get("/me"),
        401,
        "unauthorized",
    );

    let mut events = Events::open(&other, None);
    let job = one.order(&order(json!({"service": "mine"})));
    assert_eq!(events.next().unwrap().data["task"]["id"], job["task"]);
    assert_eq!(
        other.post("/tasks/claim", &json!({})).is(200)["task"]["role"],
        "counsel"
    );
    assert_eq!(decide(&other, &job, "pass", json!({}))["state"], "done");
    running
        .into_iter()
        .for_each(|running| block_on(running.shutdown()));
}
