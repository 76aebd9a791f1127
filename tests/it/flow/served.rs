//! Whole jobs through a real `signoff serve`.

use fastrand::Rng;
use serde_json::{Value, json};
use signoff::flow::Service;
use signoff::packet::new_id;

use super::properties::random_service;
use super::{in_project, service_text};
use crate::support::{Api, Home, Server, wait_until};

const TRANSLATE: &str = "strings by = 'ai'";
const QA: &str =
    "qa review = 'adversarial'; lenses = ['placeholders', 'length', 'tone']; rounds = 2";
const FIX: &str = "fix review = 'adversarial'; by = 'linguist'; when = 'exhausted'";

fn serve(services: &[String], flags: &[&str]) -> (Server, Api) {
    let home = Home::new();
    for (index, text) in services.iter().enumerate() {
        home.write(format!("services/{index}.toml"), text);
    }
    let server = Server::start_in(home, &[&["--services", "services"], flags].concat());
    let shop = server.person("shop", &["submitter"]);
    (server, shop)
}

fn at_rest(api: &Api, job: &Value) -> Value {
    api.get(&format!("/jobs/{}?wait=60", job["id"].as_str().unwrap()))
        .is(200)
}

fn simulate(api: &Api, service: &str, review: &str) -> Value {
    let order = json!({"to": "de", "max_usd": 200, "metadata": {"sandbox": {"review": review}}});
    at_rest(api, &api.post(&format!("/{service}"), &order).is(201))
}

fn decide(person: &Api, packet: &Value, mut verdict: Value) -> Value {
    verdict["id"] = new_id("verdict").into();
    verdict["digest"] = packet["digest"].clone();
    person
        .post(
            &format!("/tasks/{}/verdict", packet["task"]["id"].as_str().unwrap()),
            &verdict,
        )
        .is(200)
}

#[test]
fn records_come_out_to_the_letter() {
    let steps = [
        "terms by = 'ai'",
        TRANSLATE,
        "listing by = 'ai'",
        &format!("{QA}; of = 'strings'"),
    ];
    let copy = [
        "copy by = 'ai'",
        "extend review = 'affirmative'; lenses = ['benefits', 'objections']",
    ];
    let services = [
        service_text("name = 'localize'; price = 49", &steps),
        service_text("name = 'copy'", &copy),
    ];
    let (_server, shop) = serve(&services, &["--sandbox"]);

    let job = simulate(&shop, "localize", "flag_once");
    assert_eq!(
        job["record"],
        "terms · ai | strings · ai | listing · ai | qa · ai · adversarial · 3 lenses · flagged | strings · ai · redo \
         | qa · ai · adversarial · 3 lenses · pass"
    );
    assert_eq!(job["state"], json!("done"));
    assert_eq!(job["spent_usd"], json!(0.1));
    assert_eq!(job["charged_usd"], json!(49.0));
    assert_eq!(
        job["reviews"][0]["signals"],
        json!({"placeholders": true, "length": false, "tone": false})
    );
    let export = shop
        .get(&format!(
            "/owner/jobs/{}/export",
            job["id"].as_str().unwrap()
        ))
        .is(200);
    let file = |name: &str| {
        &export["files"]
            .as_array()
            .unwrap()
            .iter()
            .find(|file| file["name"] == name)
            .unwrap()["text"]
    };
    assert!(
        file("review/qa.json") == file("review/qa.1.json")
            && file("review/qa.json") != file("review/qa.0.json")
    );

    let job = simulate(&shop, "copy", "flag_once");
    assert_eq!(
        job["record"],
        "copy · ai | extend · ai · affirmative · 2 lenses · pass · 1 folded"
    );
    let offers = &job["reviews"][0]["offers"];
    assert_eq!(offers[0]["merged"], json!(false));
    assert_eq!(offers[1]["merged"], json!(true));
}

#[test]
fn work_that_is_always_flagged_is_reviewed_three_times() {
    let services = [
        service_text(
            "name = 'escalates'; price = 49",
            &[TRANSLATE, &format!("{QA}; exhausted = 'fix'"), FIX],
        ),
        service_text("name = 'stops'; price = 49", &[TRANSLATE, QA]),
    ];
    let (server, shop) = serve(&services, &["--sandbox"]);
    let rounds = |reviews: &Value| -> Value {
        reviews
            .as_array()
            .unwrap()
            .iter()
            .map(|review| review["round"].clone())
            .collect()
    };

    let stopped = simulate(&shop, "stops", "flag_always");
    assert_eq!(stopped["state"], json!("stopped"));
    assert_eq!(stopped["charged_usd"], json!(0.0));
    assert_eq!(rounds(&stopped["reviews"]), json!([0, 1, 2]));

    assert_eq!(
        simulate(&shop, "escalates", "flag_always")["state"],
        "waiting"
    );
    let linguist = server.person("lin", &["linguist"]);
    let packet = linguist.post("/tasks/claim", &json!({})).is(200);
    assert_eq!(rounds(&packet["reviews"]), json!([0, 1, 2]));
    assert_eq!(packet["task"]["why"], json!("the rounds ran out"));
    assert_eq!(packet["current"], json!([2]));
    assert_eq!(packet["previous"].as_array().unwrap().len(), 1);
    let job = decide(&linguist, &packet, json!({"verdict": "pass"}));
    assert_eq!(job["state"], json!("done"));
    assert_eq!(job["charged_usd"], json!(49.0));
}

#[test]
fn a_real_server_refuses_an_order_for_a_sandbox() {
    let (_server, shop) = serve(&[service_text("name = 'draft'", &[TRANSLATE])], &[]);
    let refusal = shop
        .post(
            "/draft",
            &json!({"metadata": {"sandbox": {"review": "pass"}}}),
        )
        .is(422);
    assert_eq!(refusal["code"], "no_sandbox");
    assert_eq!(shop.get("/jobs").is(200)["jobs"], json!([]));
    let job = shop.order(&json!({"service": "draft"}));
    assert!(
        job["state"] == "stopped" && job["why"].as_str().unwrap().contains("no model is set"),
        "{job}"
    );
}

#[test]
fn the_examples_run_in_the_sandbox() {
    let server = Server::start(&[
        "--sandbox",
        "--services",
        in_project("assets/examples").to_str().unwrap(),
    ]);
    let shop = server.person("shop", &["submitter"]);
    assert_eq!(simulate(&shop, "store-copy", "pass")["state"], "done");
    for (service, file, text) in [
        ("localization", "en.json", r#"{"hi": "Hello"}"#),
        ("contract", "deal.md", "We agree."),
    ] {
        let files = json!([{"name": file, "text": text}]);
        let job = shop.order(&json!({"service": service, "files": files, "input": {"to": "de"}}));
        assert_eq!(job["state"], "waiting", "{job}");
    }
}

#[test]
fn spending_never_passes_the_budget() {
    let rng = &mut Rng::with_seed(3);
    let mut services = Vec::new();
    while services.len() < 60 {
        let head = format!(
            "name = 's{}'; self_review = true; budget = 0.{:02}",
            services.len(),
            rng.u8(0..12)
        );
        let service = Service::parse(&random_service(rng, &head)).ok();
        services.extend(service.filter(|service| {
            service
                .steps
                .iter()
                .any(|step| step.actor() == signoff::flow::Actor::Ai)
        }));
    }
    let (server, shop) = serve(
        &services
            .iter()
            .map(|service| service.text.clone())
            .collect::<Vec<_>>(),
        &["--sandbox"],
    );
    let person = server.person("pat", &["person"]);
    let mut at_the_limit = 0;
    for service in &services {
        let budget = service.budget.unwrap();
        let review = ["pass", "flag_once", "flag_always"][rng.usize(0..3)];
        let files = |round| json!([{"name": "a.txt", "text": format!("round {round}")}]);
        let metadata = json!({"sandbox": {"review": review}});
        let order = json!({"service": service.name, "files": files(0), "metadata": metadata});
        let mut job = shop.order(&order);
        for round in 1..12 {
            if job["state"] == "returned" {
                let work =
                    json!({"id": new_id("round"), "digest": job["digest"], "files": files(round)});
                shop.post(
                    &format!("/jobs/{}/work", job["id"].as_str().unwrap()),
                    &work,
                )
                .is(200);
            } else if job["state"] == "waiting" {
                let packet = person
                    .post("/tasks/claim", &json!({"task": job["task"]}))
                    .is(200);
                let sends_back = packet["verdicts"]
                    .as_array()
                    .unwrap()
                    .contains(&json!("flagged"))
                    && rng.bool();
                let verdict = if sends_back {
                    "flagged"
                } else if packet["attest"].is_null() {
                    "pass"
                } else {
                    "rejected"
                };
                let edit = json!({"file": "a.txt", "start": 0, "end": 0, "text": "+"});
                let is_work = packet["files"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|file| file["source"] != "a.txt");
                let edits = Vec::from_iter((packet["editable"] == true && is_work).then_some(edit));
                decide(
                    &person,
                    &packet,
                    json!({"verdict": verdict, "note": "n", "checklist": ["Item"], "edits": edits}),
                );
            }
            job = at_rest(&shop, &job);
        }
        let spent = job["spent_usd"].as_f64().unwrap();
        assert!(
            spent <= budget && job["state"] != "working",
            "{}\n{job}",
            service.text
        );
        at_the_limit += usize::from(spent == budget && spent > 0.0);
    }
    assert!(
        at_the_limit >= 10,
        "only {at_the_limit} jobs reached their budget"
    );
}

#[cfg(unix)]
#[test]
fn a_server_killed_in_a_step_loses_no_job_and_commits_no_step_twice() {
    let scratch = Home::new();
    let started = scratch.path("started");
    let go = scratch.path("go");
    // The first try outlives its server, so it also ends once the test's folder is gone.
    let script =
        r#"echo >> "$1"; until [ -e "$2" ] || [ ! -e "$1" ]; do sleep 0.05; done; echo made"#;
    let compute = format!(
        "compute run = {}",
        json!(["sh", "-c", script.replace("; ", "\n"), "sh", started, go])
    );
    let service = service_text(
        "name = 'slow'",
        &["first by = 'ai'", &compute, "qa review = 'adversarial'"],
    );
    let (mut server, shop) = serve(&[service], &["--sandbox", "--lease-seconds", "0.5"]);
    let job = shop.post("/slow", &json!({})).is(201);
    let tries = || std::fs::read(&started).map_or(0, |lines| lines.len());
    for kills in 1..=2 {
        wait_until("the step to start", || tries() >= kills);
        server.restart();
    }
    scratch.write("go", "");
    let job = at_rest(&shop, &job);
    assert_eq!(
        job["record"],
        "first · ai | compute · code | qa · ai · adversarial · pass"
    );
    assert_eq!(job["state"], json!("done"));
    assert_eq!(job["spent_usd"], json!(0.02));
    assert_eq!(job["reviews"].as_array().unwrap().len(), 1);
    assert!(tries() >= 3);
}

#[test]
fn a_job_keeps_the_version_of_its_service() {
    let review = |role: &str| {
        service_text(
            "name = 's'",
            &[
                "work by = 'submitter'",
                &format!("look review = 'adversarial'; by = '{role}'"),
            ],
        )
    };
    let (mut server, shop) = serve(&[review("old")], &[]);
    let order = json!({"service": "s", "files": [{"name": "a.txt", "text": "a"}]});
    shop.order(&order);
    server.home.write("services/0.toml", review("new"));
    server.restart();
    shop.order(&order);
    for role in ["old", "new"] {
        let person = server.person(role, &[role]);
        let job = decide(
            &person,
            &person.post("/tasks/claim", &json!({})).is(200),
            json!({"verdict": "pass"}),
        );
        assert_eq!(
            job["record"],
            format!("work · submitter | look · {role} · adversarial · pass")
        );
    }
}
