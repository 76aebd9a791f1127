//! Every route, as every role, as a revoked token and as nobody.

use std::collections::BTreeSet;

use super::*;

/// What a request needs to be there, so that only the caller decides how it is answered.
#[derive(Clone, Copy)]
pub enum Given {
    Nothing,
    Waiting,
    Blind,
    Returned,
}
use Given::*;

/// The statuses are for: an owner, the job's submitter, another submitter, the step's role, and another step's role.
pub const ROUTES: [(&str, &str, Given, [u16; 5]); 25] = [
    ("POST", "/jobs", Nothing, [201, 201, 201, 403, 403]),
    ("POST", "/{service}", Nothing, [201, 201, 201, 403, 403]),
    ("POST", "/jobs/check", Nothing, [204, 204, 204, 403, 403]),
    ("GET", "/jobs", Nothing, [200, 200, 200, 403, 403]),
    ("GET", "/jobs/{id}", Waiting, [200, 200, 404, 200, 404]),
    (
        "POST",
        "/jobs/{id}/work",
        Returned,
        [200, 200, 404, 403, 403],
    ),
    (
        "POST",
        "/jobs/{id}/cancel",
        Waiting,
        [200, 200, 404, 403, 403],
    ),
    (
        "GET",
        "/owner/jobs/{id}/export",
        Returned,
        [200, 200, 404, 200, 404],
    ),
    ("GET", "/tasks", Nothing, [200; 5]),
    ("GET", "/tasks/{id}", Waiting, [200, 403, 403, 200, 403]),
    ("POST", "/tasks/claim", Waiting, [403, 403, 403, 200, 204]),
    (
        "POST",
        "/tasks/{id}/renew",
        Waiting,
        [403, 403, 403, 200, 403],
    ),
    (
        "POST",
        "/tasks/{id}/release",
        Waiting,
        [403, 403, 403, 204, 403],
    ),
    (
        "POST",
        "/tasks/{id}/verdict",
        Waiting,
        [403, 403, 403, 200, 403],
    ),
    (
        "POST",
        "/tasks/{id}/first-look",
        Blind,
        [403, 403, 403, 200, 403],
    ),
    (
        "POST",
        "/tasks/{id}/hand-off",
        Blind,
        [403, 403, 403, 200, 403],
    ),
    ("GET", "/decided", Nothing, [200; 5]),
    (
        "GET",
        "/decided/{task}",
        Returned,
        [200, 404, 404, 200, 404],
    ),
    ("GET", "/me", Nothing, [200; 5]),
    ("GET", "/services", Nothing, [200; 5]),
    ("GET", "/owner/lenses", Nothing, [200, 403, 403, 403, 403]),
    ("GET", "/lenses", Nothing, [200, 403, 403, 200, 200]),
    ("GET", "/events", Nothing, [200; 5]),
    ("GET", "/healthz", Nothing, [200; 5]),
    ("GET", "/openapi.json", Nothing, [200; 5]),
];

#[test]
fn every_route_answers_every_caller_as_the_table_says() {
    let team = Team::with(&[BLIND], &[]);
    let revoked = team
        .server
        .person("ray", &["owner", "submitter", "reviewer"]);
    revoked.get("/me").is(200);
    team.server.home.ok(&["token", "revoke", "ray"]);
    let callers = [
        ("an owner", team.owner.clone()),
        ("its submitter", team.submitter.clone()),
        (
            "another submitter",
            team.server.person("sue", &["submitter"]),
        ),
        ("a reviewer", team.reviewer.clone()),
        ("a signer", team.server.person("sid", &["signer"])),
        ("a revoked token", revoked),
        (
            "a made-up token",
            Api::new(&team.server.url, "signoff_madeup"),
        ),
        ("nobody", Api::new(&team.server.url, "")),
    ];
    for (method, route, given, statuses) in ROUTES {
        let stranger = if matches!(route, "/healthz" | "/openapi.json") {
            200
        } else {
            401
        };
        for ((who, caller), expected) in callers
            .iter()
            .zip(statuses.into_iter().chain([stranger; 3]))
        {
            let job = match given {
                Nothing => json!({"id": "", "task": ""}),
                Waiting | Returned => team.submitter.order(&flagged("high")),
                Blind => team.submitter.order(&order(json!({"service": "blind"}))),
            };
            if let Returned = given {
                decide(&team.reviewer, &job, "flagged", json!({}));
            }
            let id = text(
                &job[if route.contains("/jobs/") {
                    "id"
                } else {
                    "task"
                }],
            );
            let path = route
                .replace("{id}", id)
                .replace("{task}", id)
                .replace("{service}", "review");
            let body = match route.rsplit('/').next().unwrap() {
                "jobs" | "{service}" | "check" => order(json!({})),
                "work" => and(
                    decision(&job, "pass"),
                    json!({"files": [{"name": "a.txt", "text": "new"}]}),
                ),
                "verdict" | "first-look" => decision(&job, "pass"),
                "hand-off" => json!({"role": "counsel"}),
                _ => json!({}),
            };
            let request = caller.request(method, &path);
            let response = block_on(async {
                if method == "POST" {
                    request.json(&body)
                } else {
                    request
                }
                .send()
                .await
            });
            assert_eq!(
                response.unwrap().status(),
                expected,
                "{method} {route} as {who}"
            );
        }
    }

    let api = team.owner.get("/openapi.json").is(200);
    let paths = api["paths"].as_object().unwrap().iter();
    let documented = paths.flat_map(|(path, item)| {
        item.as_object()
            .unwrap()
            .keys()
            .map(move |method| (method.to_uppercase(), path.as_str()))
    });
    assert_eq!(
        BTreeSet::from_iter(documented),
        BTreeSet::from(ROUTES.map(|(method, route, ..)| (method.to_owned(), route)))
    );
    for first in ROUTES
        .iter()
        .filter_map(|(_, route, ..)| route.split('/').nth(1))
    {
        let service = signoff::flow::Service::parse(&BLIND.replacen("blind", first, 1));
        assert_eq!(
            service.unwrap_err()[0].code,
            "bad_name",
            "a service named {first} could not be ordered from"
        );
    }
    for reference in api.to_string().split("\"#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(
            api["components"]["schemas"][name].is_object(),
            "{name} is not defined"
        );
    }
}

#[test]
fn lists_hold_only_what_the_caller_may_read() {
    let team = Team::new();
    let job = team.submitter.order(&order(json!({"key": "k"})));
    let sue = team.server.person("sue", &["submitter"]);
    let rob = team.server.person("rob", &["reviewer"]);
    assert_eq!(sue.get("/jobs?key=k").is(200)["jobs"], json!([]));
    assert_eq!(team.submitter.get("/tasks").is(200)["total"], 0);
    refused(team.reviewer.get(&export_path(&job)), 404, "not_found");
    decide(&team.reviewer, &job, "pass", json!({}));
    refused(rob.get(&export_path(&job)), 404, "not_found");
    assert_eq!(rob.get("/decided").is(200)["decided"], json!([]));
    refused(rob.get("/decided?all=true"), 403, "forbidden");
    assert_eq!(
        each(
            &team.owner.get("/decided?all=true").is(200)["decided"],
            "by"
        ),
        ["rita"]
    );
}

#[test]
fn tokens_are_added_listed_and_revoked_by_name() {
    let server = Server::start(&[]);
    let key = signoff::attest::Signer::create(&server.home.path("keys"))
        .unwrap()
        .public();
    server.home.write("id.pub", format!("\u{feff}{key}\r\n"));
    server.home.ok(&[
        "token", "add", "ada", "--role", "reviewer", "signer", "--key", "id.pub",
    ]);
    let second = server.person("ada", &["submitter"]);
    let me = second.get("/me").is(200);
    assert_eq!(me["roles"], json!(["submitter"]));
    assert!(
        key.starts_with(text(&me["key"])),
        "a later token keeps the person's key"
    );
    let signers = server.home.ok(&["token", "list", "--signers"]);
    assert!(
        signers.starts_with("ada ")
            && signers.ends_with(text(&me["key"]))
            && !signers.contains('\n'),
        "{signers}"
    );
    assert!(
        server
            .home
            .ok(&["token", "list"])
            .starts_with("ada  reviewer, signer")
    );

    let other = signoff::attest::Signer::create(&server.home.path("other"))
        .unwrap()
        .public();
    server
        .home
        .ok(&["token", "key", "ada", "other/signing_key.pub"]);
    assert!(other.starts_with(text(&second.get("/me").is(200)["key"])));
    server
        .home
        .run(&["token", "key", "eve", "id.pub"])
        .exits(2)
        .says("nobody named eve");
    server
        .home
        .run(&["token", "key", "ada", "other/signing_key"])
        .exits(2)
        .says("private key");
    server
        .home
        .run(&["token", "list", "--database", "mistyped.db"])
        .exits(2)
        .says("no store at mistyped.db");
    assert!(!server.home.path("mistyped.db").exists());

    server
        .home
        .run(&["token", "add", "bad\u{1b}name", "--role", "owner"])
        .exits(2)
        .says("printable");
    server
        .home
        .run(&[
            "token", "add", "eve", "--role", "signer", "--key", "none.pub",
        ])
        .exits(2)
        .says("none.pub");
    server
        .home
        .run(&["token", "revoke", "eve"])
        .exits(2)
        .says("nobody named eve");
    server
        .home
        .run(&["token", "revoke", "ada"])
        .exits(0)
        .says("2 tokens");
    refused(second.get("/me"), 401, "unauthorized");
    assert_eq!(server.home.ok(&["token", "list"]), "");
}
