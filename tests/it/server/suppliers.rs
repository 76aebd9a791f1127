//! Nobody judges work that they supplied.

use super::*;

const WRITTEN: &str = r#"
name = "written"
step = [
    { name = "write", by = "writer", prompt = "Write it.", output = "a.txt" },
    { name = "read", review = "adversarial", by = "reviewer", hand_off = ["counsel"] },
]
"#;

fn bring_round(person: &Api, job: &Value, words: &str) -> Value {
    let round =
        json!({"id": words, "digest": job["digest"], "files": [{"name": "a.txt", "text": words}]});
    person.post(&job_path(job, "/work"), &round).is(200)
}

fn send_back(team: &Team, job: &Value) -> Value {
    decide(&team.reviewer, job, "flagged", json!({"note": "Again"}))
}

#[track_caller]
fn assert_barred(person: &Api, job: &Value) {
    let nothing = json!({"tasks": [], "total": 0, "next": null});
    assert_eq!(person.get("/tasks").is(200), nothing);
    person.post("/tasks/claim", &json!({})).is(204);
    let verdict = person.post(&task_path(job, "/verdict"), &decision(job, "pass"));
    refused(verdict, 403, "self_review");
}

#[test]
fn whoever_brought_a_round_neither_reviews_nor_signs_that_round_or_a_later_one() {
    let team = Team::new();
    let roles = ["owner", "reviewer", "signer"];
    let [ann, anna] = ["ann", "anna"].map(|name| team.server.person(name, &roles));
    let job = team.submitter.order(&order(json!({"service": "attest"})));
    let job = bring_round(&anna, &send_back(&team, &job), "anna's");
    assert_barred(&anna, &job);
    let job = bring_round(&team.submitter, &send_back(&team, &job), "sam's");
    assert_barred(&anna, &job);

    // A name that is part of a barred one is not barred.
    assert_eq!(
        ann.post("/tasks/claim", &json!({})).is(200)["task"]["id"],
        job["task"]
    );
    let to_sign = decide(&ann, &job, "pass", json!({}));
    assert_barred(&anna, &to_sign);
    assert_eq!(
        each(&ann.get("/tasks").is(200)["tasks"], "id"),
        [to_sign["task"].clone()]
    );

    // Her queue skips the task, though it is ahead of one that she may take.
    let other = team.submitter.order(&flagged("low"));
    assert_eq!(
        each(&anna.get("/tasks").is(200)["tasks"], "id"),
        [other["task"].clone()]
    );
}

#[test]
fn whoever_made_the_work_at_a_step_does_not_review_it_even_after_a_hand_off() {
    let team = Team::with(&[WRITTEN], &[]);
    let wanda = team
        .server
        .person("wanda", &["writer", "reviewer", "counsel"]);
    let job = team.submitter.order(&order(json!({"service": "written"})));
    let edits = json!([{"file": "a.txt", "start": 0, "end": 3, "text": "1"}]);
    let job = decide(&wanda, &job, "pass", json!({"edits": edits}));
    assert_barred(&wanda, &job);

    let hand_off = json!({"role": "counsel", "note": "Yours"});
    let job = team
        .reviewer
        .post(&task_path(&job, "/hand-off"), &hand_off)
        .is(200);
    assert_barred(&wanda, &job);
}

#[test]
fn a_service_may_allow_it() {
    let team = Team::with(&[&format!("self_review = true{WRITTEN}")], &[]);
    let wanda = team.server.person("wanda", &["writer", "reviewer"]);
    let job = team.submitter.order(&order(json!({"service": "written"})));
    let edits = json!([{"file": "a.txt", "start": 0, "end": 3, "text": "1"}]);
    let job = decide(&wanda, &job, "pass", json!({"edits": edits}));
    assert_eq!(decide(&wanda, &job, "pass", json!({}))["state"], "done");
}
