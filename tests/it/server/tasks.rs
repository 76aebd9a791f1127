//! The queue, leases, and verdicts that race or repeat.

use std::collections::HashSet;

use super::*;
use crate::support::wait_until;

const HANDED: &str = r#"
name = "handed"
[[step]]
name = "work"
by = "submitter"
[[step]]
name = "read"
review = "adversarial"
by = "reviewer"
hand_off = ["counsel"]
"#;

#[test]
fn the_queue_is_by_due_then_severity_then_age_across_roles_and_pages() {
    let team = Team::with(&[HANDED], &[]);
    let titled =
        |title: &str, order: Value| team.submitter.order(&and(order, json!({"title": title})));
    titled("clean", order(json!({})));
    titled("low", flagged("low"));
    let handed = titled(
        "high, older",
        and(flagged("high"), json!({"service": "handed"})),
    );
    titled("high", flagged("high"));
    titled("due later", order(json!({"due": "2031-01-01T00:00:00Z"})));
    titled("due soon", order(json!({"due": "1969-01-01T00:00:00Z"})));
    team.reviewer
        .post(
            &task_path(&handed, "/hand-off"),
            &json!({"role": "counsel"}),
        )
        .is(200);

    let both = team.server.person("bo", &["counsel", "reviewer"]);
    let first = both.get("/tasks?limit=4").is(200);
    let rest = both
        .get(&format!("/tasks?limit=2&after={}", text(&first["next"])))
        .is(200);
    let expected = [
        "due soon",
        "due later",
        "high, older",
        "high",
        "low",
        "clean",
    ];
    assert_eq!(
        [
            each(&first["tasks"], "title"),
            each(&rest["tasks"], "title")
        ]
        .concat(),
        expected
    );
    assert_eq!((&rest["total"], &rest["next"]), (&json!(6), &Value::Null));
    assert_eq!(team.reviewer.get("/tasks").is(200)["total"], 5);
    assert_eq!(
        each(&team.owner.get("/tasks").is(200)["tasks"], "title"),
        expected
    );
    assert_eq!(
        expected.map(|_| both.post("/tasks/claim", &json!({})).is(200)["task"]["title"].clone()),
        expected
    );
    both.post("/tasks/claim", &json!({})).is(204);
}

#[test]
fn people_on_two_servers_never_get_the_same_task() {
    let team = Team::new();
    let twin = team.server.twin();
    let ordered: HashSet<_> = (0..40)
        .map(|_| team.submitter.post("/jobs", &order(json!({}))).is(201)["task"].clone())
        .collect();
    let people: Vec<_> = (0..6)
        .map(|n| [&team.server, &twin][n % 2].person(&format!("p{n}"), &["reviewer"]))
        .collect();
    let claimed: Vec<_> = std::thread::scope(|threads| {
        let claim = |person: &Api| {
            Some(person.post("/tasks/claim", &json!({}))).filter(|reply| reply.status != 204)
        };
        let all = move |person| {
            std::iter::from_fn(|| Some(claim(person)?.is(200)["task"]["id"].clone()))
                .collect::<Vec<_>>()
        };
        let claiming: Vec<_> = people
            .iter()
            .map(|person| threads.spawn(move || all(person)))
            .collect();
        claiming
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    assert_eq!(claimed.len(), 40);
    assert_eq!(HashSet::from_iter(claimed), ordered);
}

#[test]
fn of_verdicts_that_race_one_wins_and_the_others_can_read_it() {
    let team = Team::new();
    let twin = team.server.twin();
    let people: Vec<_> = (0..4)
        .map(|n| [&team.server, &twin][n % 2].person(&format!("p{n}"), &["reviewer"]))
        .collect();
    for _ in 0..8 {
        let job = &team.submitter.order(&order(json!({})));
        let replies: Vec<_> = std::thread::scope(|threads| {
            let post =
                |person: &Api| person.post(&task_path(job, "/verdict"), &decision(job, "pass"));
            let posting: Vec<_> = people
                .iter()
                .map(|person| threads.spawn(move || post(person)))
                .collect();
            posting
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .collect()
        });
        let winner = replies
            .iter()
            .position(|reply| reply.status == 200)
            .unwrap();
        for (_, (reply, loser)) in replies
            .into_iter()
            .zip(&people)
            .enumerate()
            .filter(|(n, _)| *n != winner)
        {
            refused(reply, 409, "task_closed");
            assert_eq!(
                loser
                    .get(&format!("/decided/{}", text(&job["task"])))
                    .is(200)["by"],
                format!("p{winner}")
            );
        }
        assert_eq!(
            each(&team.owner.get(&job_path(job, "")).is(200)["reviews"], "by"),
            [format!("p{winner}")]
        );
    }
    let newest = team.owner.get("/decided?all=true&limit=5").is(200);
    let rest = team
        .owner
        .get(&format!(
            "/decided?all=true&after={}",
            text(&newest["next"])
        ))
        .is(200);
    assert_eq!(
        [&newest, &rest].map(|page| page["decided"].as_array().unwrap().len()),
        [5, 3]
    );
}

#[test]
fn a_repeated_verdict_gets_the_same_answer_whatever_has_happened_since() {
    let mut team = Team::new();
    let [job, other] = [(); 2].map(|()| team.submitter.order(&flagged("high")));
    let path = task_path(&job, "/verdict");
    let verdict = decision(&job, "flagged");
    refused(
        team.reviewer
            .post(&path, &and(verdict.clone(), json!({"digest": "sha256:0"}))),
        409,
        "stale_digest",
    );
    let answer = team.reviewer.post(&path, &verdict).text;
    team.submitter
        .post(&job_path(&job, "/cancel"), &json!({}))
        .is(200);
    team.server.restart();
    assert_eq!(team.reviewer.post(&path, &verdict).text, answer);
    assert_eq!(answer.parse::<Value>().unwrap()["state"], "returned");
    refused(
        team.reviewer
            .post(&path, &and(verdict.clone(), json!({"note": "more"}))),
        409,
        "id_reused",
    );
    refused(
        team.reviewer.post(&task_path(&other, "/verdict"), &verdict),
        409,
        "id_reused",
    );
    refused(
        team.reviewer.post(&path, &decision(&job, "pass")),
        409,
        "task_closed",
    );
    assert_eq!(
        each(&team.reviewer.get("/decided").is(200)["decided"], "verdict"),
        ["flagged"]
    );
}

#[test]
fn a_lease_keeps_others_out_until_it_is_released() {
    let team = Team::new();
    let job = team.submitter.order(&order(json!({})));
    let rival = team.server.person("rob", &["reviewer"]);
    assert_eq!(
        team.reviewer
            .post(&task_path(&job, "/renew"), &json!({}))
            .is(200)["held_by"],
        "rita"
    );
    assert_eq!(
        each(&rival.get("/tasks").is(200)["tasks"], "held_by"),
        ["rita"]
    );
    rival.post("/tasks/claim", &json!({})).is(204);
    assert!(
        refused(
            rival.post("/tasks/claim", &json!({"task": job["task"]})),
            409,
            "held"
        )
        .contains("rita")
    );
    refused(
        rival.post(&task_path(&job, "/verdict"), &decision(&job, "pass")),
        409,
        "held",
    );
    refused(
        rival.post(&task_path(&job, "/release"), &json!({})),
        409,
        "held",
    );
    rival.get(&task_path(&job, "")).is(200);
    team.reviewer
        .post(&task_path(&job, "/release"), &json!({}))
        .is(204);
    rival
        .post("/tasks/claim", &json!({"task": job["task"]}))
        .is(200);
    team.server.home.ok(&["token", "revoke", "rob"]);
    decide(&team.reviewer, &job, "pass", json!({}));
}

#[test]
fn a_verdict_that_was_refused_as_held_is_taken_once_the_lease_is_free() {
    let team = Team::new();
    let rival = team.server.person("rob", &["reviewer"]);
    let job = team.submitter.order(&order(json!({})));
    let path = task_path(&job, "/verdict");
    let verdict = decision(&job, "pass");
    rival.post("/tasks/claim", &json!({})).is(200);
    refused(team.reviewer.post(&path, &verdict), 409, "held");
    refused(team.reviewer.post(&path, &verdict), 409, "held");

    rival.post(&task_path(&job, "/release"), &json!({})).is(204);
    let answer = team.reviewer.post(&path, &verdict).is(200);
    assert_eq!(answer["state"], "done");
    assert_eq!(team.reviewer.post(&path, &verdict).is(200), answer);
    let decided = team.owner.get("/decided?all=true").is(200);
    assert_eq!(each(&decided["decided"], "by"), ["rita"]);
}

#[test]
fn a_job_lists_its_open_task_and_then_says_who_cancelled_it() {
    let team = Team::new();
    let job = team.submitter.order(&order(json!({})));
    assert_eq!(job["tasks"], json!([job["task"]]));
    team.owner
        .post(&job_path(&job, "/cancel"), &json!({}))
        .is(200);
    let again = team
        .submitter
        .post(&job_path(&job, "/cancel"), &json!({}))
        .is(200);
    assert_eq!(again["cancelled_by"], "olga");
    assert_eq!(again.get("tasks"), None);

    let other = team.submitter.order(&order(json!({})));
    let rejected = decide(&team.reviewer, &other, "rejected", json!({}));
    assert_eq!(rejected.get("cancelled_by"), None);
}

#[test]
fn a_lease_lapses_and_that_alone_refuses_nothing() {
    let team = Team::with(&[], &["--lease-seconds", "0.2"]);
    let job = team.submitter.order(&order(json!({})));
    let rival = team.server.person("rob", &["reviewer"]);
    team.reviewer.post("/tasks/claim", &json!({})).is(200);
    wait_until("the lease to lapse", || {
        rival.post("/tasks/claim", &json!({})).status == 200
    });
    wait_until("the rival's to lapse", || {
        rival.get("/tasks").is(200)["tasks"][0]["held_by"].is_null()
    });
    decide(&team.reviewer, &job, "pass", json!({}));
}

#[test]
fn a_hand_off_makes_a_new_task_for_the_other_role_once() {
    let team = Team::with(&[HANDED], &[]);
    let job = team.submitter.order(&order(json!({"service": "handed"})));
    refused(
        team.reviewer
            .post(&task_path(&job, "/hand-off"), &json!({"role": "owner"})),
        422,
        "bad_hand_off",
    );
    let hand_off = || {
        team.reviewer
            .post(
                &task_path(&job, "/hand-off"),
                &json!({"role": "counsel", "note": "clause 4"}),
            )
            .is(200)
    };
    let handed = hand_off();
    assert_eq!(hand_off(), handed);
    refused(team.reviewer.get(&task_path(&job, "")), 409, "task_closed");
    refused(team.reviewer.get(&task_path(&handed, "")), 403, "forbidden");
    let packet = team
        .server
        .person("cy", &["counsel"])
        .post("/tasks/claim", &json!({}))
        .is(200);
    assert_eq!(
        (&packet["task"]["id"], &packet["handed_note"]),
        (&handed["task"], &json!("rita: clause 4"))
    );
}

#[test]
fn nobody_decides_their_own_job_unless_the_service_allows_it() {
    let team = Team::with(&[&HANDED.replacen('\n', "self_review = true\n", 1)], &[]);
    let both = team.server.person("bo", &["submitter", "reviewer"]);
    let own = both.order(&order(json!({})));
    assert_eq!(
        both.get("/tasks").is(200),
        json!({"tasks": [], "total": 0, "next": null})
    );
    both.post("/tasks/claim", &json!({})).is(204);
    refused(
        both.post("/tasks/claim", &json!({"task": own["task"]})),
        403,
        "self_review",
    );
    refused(
        both.post(&task_path(&own, "/verdict"), &decision(&own, "pass")),
        403,
        "self_review",
    );
    let allowed = both.order(&order(json!({"service": "handed"})));
    assert_eq!(
        each(&both.get("/tasks").is(200)["tasks"], "id"),
        [allowed["task"].clone()]
    );
    decide(&both, &allowed, "pass", json!({}));
}

#[test]
fn an_owner_claims_the_tasks_of_a_step_that_names_owners_and_no_others() {
    let team = Team::with(&[&HANDED.replace("reviewer", "owner")], &[]);
    team.submitter.order(&order(json!({})));
    team.owner.order(&order(json!({"service": "handed"})));
    let job = team.submitter.order(&order(json!({"service": "handed"})));
    assert_eq!(
        team.owner.post("/tasks/claim", &json!({})).is(200)["task"]["id"],
        job["task"]
    );
    team.owner.post("/tasks/claim", &json!({})).is(204);
}
