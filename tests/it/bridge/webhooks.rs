//! Deliveries, to the receiver in the docs and to one that misbehaves.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};

use super::*;
use crate::support::required;

const VARIABLE: &str = "RELEASE_WEBHOOK_SECRET";
const SECRET: &str = "whsec_YSBzZWNyZXQgdGhhdCBvbmx5IHRlc3RzIHVzZS4uLi4=";
const OTHER_SECRET: &str = "whsec_YW5vdGhlciBzZWNyZXQsIGZvciB0ZXN0cyBhbG9uZS4=";

/// With the service in the docs, and `more` keys in its last step.
fn service_home(port: u16, more: &str) -> Home {
    let home = Home::new();
    let service = from_page("# services/release.toml").replace("9000", &port.to_string());
    home.write(home.data().join("services/release.toml"), service + more);
    home
}

fn team(port: u16, secrets: &str) -> Team {
    Team::at(Server::start_in(
        service_home(port, "").with(VARIABLE, secrets),
        &[],
    ))
}

fn order(team: &Team, title: &str) -> Packet {
    team.pipeline.order(&json!({"service": "release", "title": title, "files": [{"name": "a.txt", "text": "Größe"}]}));
    team.asked(title)
}

/// The receiver in the docs, which prints what the reference library has verified.
fn referee(home: &Home, port: u16, secret: &str) -> Process {
    let mut python = home.program(required("SIGNOFF_TEST_WEBHOOKS_PYTHON"));
    python
        .args([
            "-c",
            &from_page("# receiver.py").replace("9000", &port.to_string()),
        ])
        .env(VARIABLE, secret);
    Process::start(python, b"")
}

fn verified(referee: &Process, count: usize) -> Vec<Value> {
    wait_until("the deliveries", || {
        referee.stdout().matches('\n').count() >= count
    });
    referee
        .stdout()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Each delivery's id and body.
type Received = Arc<Mutex<Vec<(String, Value)>>>;

/// A receiver that answers with each of `statuses`, and then 200.
fn receiver(statuses: &'static [u16]) -> (u16, Received) {
    let got = Received::default();
    let listener = block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    let kept = got.clone();
    let take = move |headers: HeaderMap, axum::Json(body): axum::Json<Value>| async move {
        let mut kept = kept.lock().unwrap();
        kept.push((headers["webhook-id"].to_str().unwrap().to_owned(), body));
        (
            StatusCode::from_u16(*statuses.get(kept.len() - 1).unwrap_or(&200)).unwrap(),
            [("location", "/elsewhere")],
        )
    };
    let router = axum::Router::new().route("/signoff", axum::routing::post(take));
    block_on(async { drop(tokio::spawn(axum::serve(listener, router).into_future())) });
    (port, got)
}

#[test]
#[ignore = "needs the Standard Webhooks library"]
fn the_reference_library_verifies_a_delivery_with_either_secret_and_no_other() {
    let port = free_port();
    let team = team(port, &format!("{OTHER_SECRET} {SECRET}"));
    let mut stranger = referee(
        &team.home,
        port,
        "whsec_bm90IHRoZSBzZWNyZXQgdGhhdCB3ZSBzaWduIHdpdGg=",
    );
    team.decide(
        &order(&team, "Größe 🙂"),
        Verdict::Pass,
        json!({"note": "schön"}),
        &[],
    );
    wait_until("a refusal", || {
        team.server.process.stderr().contains("answered 401")
    });
    stranger.kill();
    assert_eq!(stranger.stdout(), "");

    let events = verified(&referee(&team.home, port, SECRET), 2);
    let data = |name| &events.iter().find(|event| event["type"] == name).unwrap()["data"];
    let job = team
        .pipeline
        .get(&format!(
            "/jobs/{}",
            data("job.done")["job"].as_str().unwrap()
        ))
        .is(200);
    assert_eq!(data("review.done")["review"], job["reviews"][0]);
    assert_eq!(data("job.done")["title"], job["title"]);

    let other = referee(&team.home, port, OTHER_SECRET);
    team.pass(&order(&team, "next"));
    wait_until("the next job's end", || {
        other.stdout().contains(r#""title": "next""#)
    });
}

#[test]
#[ignore = "needs the Standard Webhooks library"]
fn a_receiver_that_was_down_gets_every_event_though_the_service_was_killed() {
    let port = free_port();
    let mut team = team(port, SECRET);
    let mut expected = Vec::new();
    // More deliveries than are sent at once.
    for (number, (verdict, end)) in [
        (Verdict::Pass, "job.done"),
        (Verdict::Rejected, "job.stopped"),
    ]
    .repeat(10)
    .into_iter()
    .enumerate()
    {
        let packet = order(&team, &format!("job {number}"));
        team.decide(&packet, verdict, json!({}), &[]);
        expected
            .extend(["review.done", end].map(|name| json!([packet.task.job, name]).to_string()));
    }
    wait_until("a failed delivery", || {
        team.server.process.stderr().contains("will be sent again")
    });
    team.server.restart();

    let events = verified(&referee(&team.home, port, SECRET), expected.len());
    let mut got: Vec<_> = events
        .iter()
        .map(|event| json!([event["data"]["job"], event["type"]]).to_string())
        .collect();
    got.sort();
    expected.sort();
    assert_eq!(got, expected);
}

#[test]
fn a_delivery_keeps_its_id_until_it_is_taken_and_one_that_is_gone_is_dropped() {
    let (port, got) = receiver(&[410, 307, 500]);
    let team = team(port, SECRET);
    team.pass(&order(&team, "notes"));
    wait_until("four attempts", || got.lock().unwrap().len() == 4);
    let got = got.lock().unwrap();
    assert_eq!(
        [&got[0].1["type"], &got[1].1["type"]],
        ["review.done", "job.done"]
    );
    assert!(got[0].0 != got[1].0 && got[1] == got[2] && got[2] == got[3]);
}

#[test]
fn an_order_cannot_name_a_receiver() {
    let (port, got) = receiver(&[]);
    let (own_port, own) = receiver(&[]);
    let team = team(port, SECRET);
    let hook =
        json!([{"url": format!("http://127.0.0.1:{own_port}/signoff"), "secret_env": VARIABLE}]);
    let files = json!([{"name": "a.txt", "text": "a"}]);
    team.pipeline.order(&json!({"service": "release", "files": files, "webhook": hook, "metadata": {"webhook": hook}}));
    team.pass(&team.asked("a.txt"));
    wait_until("the owner's deliveries", || got.lock().unwrap().len() == 2);
    assert!(own.lock().unwrap().is_empty());
}

#[test]
fn what_the_lenses_thought_is_held_back_until_the_blind_first_look() {
    let (port, got) = receiver(&[]);
    let blind = "when = 'exhausted'\nblind = true\n";
    let home = service_home(port, blind).with(VARIABLE, SECRET);
    let path = home.data().join("services/release.toml");
    let person = "name = \"review\"";
    let lens = "name = 'qa'\nreview = 'adversarial'\nlenses = ['hidden']\nrounds = 0\nexhausted = 'review'\naudit = 1.0";
    home.write(
        &path,
        home.read(&path)
            .replace(person, &format!("{lens}\n[[step]]\n{person}")),
    );
    let team = Team::at(Server::start_in(home, &[]));
    let held = order(&team, "held");
    let cancelled = order(&team, "cancelled");
    let about = |title: &str| {
        got.lock()
            .unwrap()
            .iter()
            .filter(|(_, body)| body["data"]["title"] == title)
            .count()
    };

    team.pipeline
        .post(&format!("/jobs/{}/cancel", cancelled.task.job), &json!({}))
        .is(200);
    wait_until("the later job's deliveries", || about("cancelled") == 2);
    assert_eq!(about("held"), 0);
    let look = json!({"digest": held.digest, "verdict": "pass"});
    team.reviewer
        .post(&format!("/tasks/{}/first-look", held.task.id), &look)
        .is(200);
    team.pass(&held);
    wait_until("the held deliveries", || about("held") == 3);
}

#[test]
fn a_service_that_could_not_sign_does_not_start() {
    for (secret, words) in [
        ("", "is not set"),
        ("whsec_c2hvcnQ=", "under 24 bytes"),
        ("not-base64!", "base64"),
    ] {
        let home = service_home(1, "").with(VARIABLE, secret);
        home.run(&["serve", "--listen", "127.0.0.1:0"])
            .exits(2)
            .says(VARIABLE)
            .says(words);
    }
}
