//! Orders, rounds, exports and bad input.

use super::*;
use crate::support::http::send;

#[test]
fn an_order_is_listed_leased_decided_and_exported() {
    let Team {
        server: _server,
        submitter,
        reviewer,
        owner,
    } = Team::new();
    let job = submitter.post("/jobs", &flagged("high")).is(201);
    assert_eq!(
        (&job["state"], &job["title"]),
        (&json!("waiting"), &json!("a.txt"))
    );
    assert_eq!(
        job["reviews"][0]["findings"][0]["placed"],
        json!({"file": "a.txt", "segment": 2, "start": 0, "end": 3})
    );

    let queue = reviewer.get("/tasks").is(200);
    assert_eq!((&queue["total"], &queue["next"]), (&json!(1), &Value::Null));
    assert_eq!(
        (&queue["tasks"][0]["severity"], &queue["tasks"][0]["lenses"]),
        (&json!("high"), &json!(["tone"]))
    );
    let packet = reviewer.post("/tasks/claim", &json!({})).is(200);
    assert_eq!(
        (&packet["task"]["id"], &packet["task"]["held_by"]),
        (&job["task"], &json!("rita"))
    );
    assert_eq!(
        (&packet["files"], &packet["reviews"]),
        (&flagged("high")["files"], &job["reviews"])
    );

    let edits = json!([{"file": "a.txt", "start": 4, "end": 7, "text": "2"}]);
    let done = decide(
        &reviewer,
        &job,
        "pass",
        json!({"rulings": {"f1": "confirmed"}, "edits": edits}),
    );
    assert_eq!(
        (&done["state"], &done["reviews"][1]["by"]),
        (&json!("done"), &json!("rita"))
    );
    assert_eq!(submitter.get(&job_path(&job, "")).is(200), done);
    assert_eq!(reviewer.get("/tasks").is(200)["total"], 0);

    let export = owner.get(&export_path(&job)).is(200);
    let file = |name: &str| {
        text(
            &export["files"]
                .as_array()
                .unwrap()
                .iter()
                .find(|file| file["name"] == name)
                .unwrap()["text"],
        )
    };
    assert_eq!(file("work/a.txt"), "one\n2\nthree\nfour\n");
    assert_eq!(file("review/review.json"), file("review/review.0.json"));
    assert_eq!(
        file("review/review.json").parse::<Value>().unwrap(),
        done["reviews"][1]
    );
    assert_eq!(reviewer.get(&export_path(&job)).is(200), export);

    let reopened = reviewer
        .get(&format!("/decided/{}", text(&job["task"])))
        .is(200);
    assert_eq!(
        (&reopened["packet"]["files"], &reopened["packet"]["reviews"]),
        (&packet["files"], &packet["reviews"])
    );
    assert_eq!(
        (&reopened["by"], &reopened["decision"]["edits"]),
        (&json!("rita"), &edits)
    );
}

#[test]
fn a_key_makes_an_order_safe_to_repeat_and_replace_stops_the_older_job() {
    let team = Team::new();
    let keyed = order(json!({"key": "k", "input": {"a": 1, "b": 2}}));
    let sent: Vec<_> = std::thread::scope(|threads| {
        let senders: Vec<_> = (0..6)
            .map(|_| threads.spawn(|| team.submitter.post("/jobs", &keyed)))
            .collect();
        senders
            .into_iter()
            .map(|sender| sender.join().unwrap())
            .collect()
    });
    assert_eq!(sent.iter().filter(|reply| reply.status == 201).count(), 1);
    let first = &sent[0].json;
    assert!(sent.iter().all(|reply| reply.json == *first));
    let reordered = order(json!({"input": {"b": 2, "a": 1}, "key": "k", "service": "review"}));
    assert_eq!(team.submitter.post("/jobs", &reordered).is(200), *first);

    let other = order(json!({"key": "k", "title": "other"}));
    refused(team.submitter.post("/jobs", &other), 409, "key_reused");
    refused(
        team.submitter.post("/jobs/check", &other),
        409,
        "key_reused",
    );
    team.server
        .person("sue", &["submitter"])
        .post("/jobs", &other)
        .is(201);
    let replacing = and(other, json!({"replace": true}));
    team.submitter.post("/jobs/check", &replacing).is(204);
    let second = team.submitter.post("/jobs", &replacing).is(201);
    assert_eq!(team.submitter.post("/jobs", &replacing).is(200), second);
    assert_eq!(
        each(&team.submitter.get("/jobs").is(200)["jobs"], "state"),
        ["stopped", "waiting"]
    );
    assert_eq!(
        team.submitter.get("/jobs?key=k").is(200)["jobs"],
        json!([second])
    );
    assert_eq!(team.reviewer.get("/tasks").is(200)["total"], 2);
}

#[test]
fn work_that_is_sent_back_comes_again_as_a_new_task_with_the_last_round() {
    let Team {
        server: _server,
        submitter,
        reviewer,
        ..
    } = Team::new();
    let job = submitter.order(&flagged("high"));
    let round = json!({"id": "r1", "digest": job["digest"], "files": [{"name": "a.txt", "text": "better\n"}]});
    refused(
        submitter.post(&job_path(&job, "/work"), &round),
        409,
        "not_returned",
    );
    let waited = std::thread::scope(|threads| {
        let waiting = threads.spawn(|| {
            submitter
                .get(&job_path(&job, "?wait=80&until=settled"))
                .is(200)
        });
        decide(&reviewer, &job, "flagged", json!({}));
        waiting.join().unwrap()
    });
    assert_eq!(waited["state"], "returned");

    refused(
        submitter.post(
            &job_path(&job, "/work"),
            &and(round.clone(), json!({"digest": "sha256:0"})),
        ),
        409,
        "stale_digest",
    );
    let again = submitter.post(&job_path(&job, "/work"), &round).is(200);
    assert_ne!(again["task"], job["task"]);
    let packet = reviewer.get(&task_path(&again, "")).is(200);
    assert_eq!(
        (&packet["previous"], &packet["files"]),
        (&flagged("high")["files"], &round["files"])
    );
    decide(&reviewer, &again, "pass", json!({}));
    assert_eq!(
        submitter.post(&job_path(&job, "/work"), &round).is(200),
        again
    );
    refused(
        submitter.post(&job_path(&job, "/work"), &and(round, json!({"files": []}))),
        409,
        "id_reused",
    );
    refused(
        submitter.post(&job_path(&job, "/cancel"), &json!({})),
        409,
        "job_ended",
    );
}

#[test]
fn jobs_are_listed_in_pages_and_by_state() {
    let Team {
        server: _server,
        submitter,
        ..
    } = Team::new();
    let jobs: Vec<_> = (0..5)
        .map(|n| submitter.order(&order(json!({"title": n.to_string()}))))
        .collect();
    let stopped = submitter
        .post(&job_path(&jobs[3], "/cancel"), &json!({}))
        .is(200);
    assert_eq!(
        submitter
            .post(&job_path(&jobs[3], "/cancel"), &json!({}))
            .is(200),
        stopped
    );
    let first = submitter.get("/jobs?limit=3").is(200);
    let rest = submitter
        .get(&format!("/jobs?limit=2&after={}", text(&first["next"])))
        .is(200);
    assert_eq!(
        [each(&first["jobs"], "title"), each(&rest["jobs"], "title")].concat(),
        ["0", "1", "2", "3", "4"]
    );
    assert_eq!(rest["next"], Value::Null);
    assert_eq!(
        submitter.get("/jobs?state=stopped").is(200)["jobs"],
        json!([stopped])
    );
}

#[test]
fn unknown_fields_are_input_and_odd_text_and_bytes_come_back_whole() {
    let Team {
        server: _server,
        submitter,
        reviewer,
        ..
    } = Team::new();
    let odd = "nul \0 quote ' $1 {} 日本語";
    let files = json!([{"name": "a.txt", "text": odd}, {"name": "b.bin", "base64": "AP/+AA=="}, {"name": "empty", "text": ""}]);
    let reviews = json!([{"findings": [{"lens": odd, "says": odd}], "mine": {"kept": true}}]);
    let job = submitter
        .post(
            "/review",
            &json!({"to": odd, "key": odd, "title": odd, "files": files, "reviews": reviews}),
        )
        .is(201);
    let packet = reviewer.get(&task_path(&job, "")).is(200);
    assert_eq!(
        (&packet["input"], &packet["files"]),
        (&json!({"to": odd}), &files)
    );
    assert_eq!(
        (&packet["task"]["title"], &packet["reviews"][0]["mine"]),
        (&json!(odd), &json!({"kept": true}))
    );
    assert_eq!(
        decide(
            &reviewer,
            &job,
            "pass",
            json!({"id": odd, "rulings": {"f1": "confirmed"}})
        )["state"],
        "done"
    );
}

#[test]
fn bad_input_is_a_problem_that_names_its_cause_and_stores_nothing() {
    let Team {
        server: _server,
        submitter,
        reviewer,
        ..
    } = Team::new();
    let raw = |body: String| send(submitter.request("POST", "/jobs").body(body)).unwrap();
    assert!(refused(raw("{\"files\": [".into()), 400, "bad_json").contains("line 1"));
    assert!(
        refused(raw(r#"{"files": [{"name": "a"}]}"#.into()), 422, "bad_body").contains("base64")
    );
    let nested = |depth| {
        format!(
            r#"{{"files": [{{"name": "a", "text": "[[\"["}}], "x": {}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert!(refused(raw(nested(200)), 422, "too_deep").contains("128"));
    refused(raw("{}".into()), 422, "no_work");
    refused(
        submitter.post("/reviw", &order(json!({}))),
        404,
        "unknown_service",
    );
    refused(
        submitter.post("/jobs", &order(json!({"to": "de", "input": {"to": "fr"}}))),
        422,
        "bad_order",
    );
    refused(
        submitter.post("/gate", &order(json!({"service": "review"}))),
        422,
        "bad_order",
    );
    assert_eq!(
        submitter
            .post("/jobs", &json!({"files": [{"name": "../a", "text": ""}]}))
            .status,
        422
    );
    assert_eq!(
        submitter
            .post(
                "/jobs",
                &order(json!({"metadata": {"sandbox": {"review": "pass"}}}))
            )
            .status,
        422
    );
    for path in [
        "/jobs/job_none",
        "/jobs/%00",
        "/tasks/%ff",
        "/nothing",
        "/no/such/route",
    ] {
        refused(submitter.get(path), 404, "not_found");
    }
    refused(submitter.get("/jobs?limit=many"), 400, "bad_query");
    refused(submitter.get("/tasks/claim"), 405, "bad_method");
    assert_eq!(submitter.get("/jobs").is(200)["jobs"], json!([]));

    // The deepest order that is taken can be read back through the deepest answer.
    let job = raw(format!("\u{feff}{}", nested(122))).is(201);
    refused(raw(nested(123)), 422, "too_deep");
    decide(&reviewer, &job, "pass", json!({}));
    assert_eq!(
        reviewer
            .get(&format!("/decided/{}", text(&job["task"])))
            .is(200)["by"],
        "rita"
    );
}

#[test]
fn a_caller_who_sends_a_whole_body_before_reading_still_gets_the_refusal() {
    use std::io::{Read, Write};
    let server = Server::start(&[]);
    let mut socket =
        std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    write!(
        socket,
        "POST /jobs HTTP/1.1\r\nHost: x\r\nContent-Length: 30000000\r\n\r\n"
    )
    .unwrap();
    socket.write_all(&vec![b' '; 30_000_000]).unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 401"), "{answer}");
}

#[test]
fn a_body_past_the_limit_is_refused_before_it_is_sent() {
    use std::io::{Read, Write};
    let team = Team::new();
    let mut socket =
        std::net::TcpStream::connect(team.server.url.trim_start_matches("http://")).unwrap();
    let token = &team.submitter.token;
    write!(
        socket,
        "POST /jobs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 999000000\r\n\r\n"
    )
    .unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    assert!(
        answer.starts_with("HTTP/1.1 413") && answer.contains("64 MiB"),
        "{answer}"
    );
}
