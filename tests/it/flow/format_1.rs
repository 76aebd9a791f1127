//! What the step machine left in a store of format 1 still means the same.
//! The literals here were written by the release that had that format.

use serde_json::{Value, json};
use signoff::flow::{Services, State};
use signoff::packet::Verdict::Flagged;

use super::job::Job;

/// A `review` job over `files()`, which a person sent back after dismissing its one finding.
const STATE: &str = concat!(
    r#"{"job_state":"returned","#,
    r#""digest":"sha256:903a7eebc53d41457cff57a2463a3fe53d0a3453310dd6387bb98f859a7fc5ee","#,
    r#""charged_usd":0.0,"plan":[{"step":0,"redo":true},{"step":1}],"#,
    r#""progress":[{"runs":1,"redos":0},{"runs":1,"redos":1}],"#,
    r#""past":[{"step":0},{"step":1,"verdict":"flagged"}],"#,
    r#""reviews":[{"name":"order","round":0,"origin":"order","kind":"adversarial"},"#,
    r#"{"name":"review","round":0,"origin":"person","kind":"adversarial"}],"#,
    r#""pending":[1],"sender":{"step":1},"dismissals":1,"next_finding":2,"next_offer":1}"#,
);

fn files() -> Value {
    json!([
        {"name": "a.txt", "text": "one\ntwo words\n"},
        {"name": "de.json", "text": r#"{"bye": "Weg"}"#, "source": "en.json"},
        {"name": "en.json", "text": r#"{"bye": "Away"}"#},
        {"name": "a.csv", "text": "item,cost\nrent,400\n"},
        {"name": "a.diff", "text": "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-old\n+new\n"},
    ])
}

/// The job of `STATE`, whose person's review lists `mark`.
fn returned_job(mark: &str) -> Job {
    let service = (**Services::built_in().get("review").unwrap()).clone();
    let mut job = Job::of(service, json!({"files": files()})).unwrap();
    job.state = serde_json::from_str(STATE).unwrap();
    let by_person = json!({"findings": [], "by": "pat", "job": "job_1", "dismissed": [mark]});
    job.reviews = serde_json::from_value(json!([{"findings": []}, by_person])).unwrap();
    job
}

#[test]
fn a_state_is_read_whole() {
    let state: State = serde_json::from_str(STATE).unwrap();
    assert_eq!(serde_json::to_string(&state).unwrap(), STATE);
}

#[test]
fn a_dismissal_carries_until_a_person_confirms_the_finding() {
    let quoted = json!({"at": {"file": "a.txt", "quote": "words"}});
    let picked = json!({"at": {"file": "a.txt", "line": 1}, "probability": 0.9});
    let string = json!({"at": {"file": "de.json", "key": "bye"}});
    let cell = json!({"at": {"file": "a.csv", "key": "B2"}});
    let in_diff = json!({"at": {"file": "a.diff", "quote": "new"}});
    for (mark, mut finding) in [
        ("6a3e91e27159601b5d0afd50", quoted),
        ("5aec4f3adb6b3fb3aa0b8224", picked),
        ("8e60c40d1ba045b63a22ab05", string),
        ("c0df8a93b0ade27935a2cc33", cell),
        ("d379456ca5d73619e84aaee4", in_diff),
        ("a093c9a125694f34d6a6191a", json!({})),
    ] {
        finding["lens"] = json!("tone");
        finding["says"] = json!("too blunt");
        let round = json!({"files": files(), "reviews": [{"findings": [finding]}]});
        let is_carried = |job: &Job| job.reviews.last().unwrap().findings[0].dismissed_earlier;

        let mut job = returned_job(mark);
        job.resubmits(round.clone()).unwrap();
        assert!(is_carried(&job), "{finding}");

        job.decides(Flagged, json!({"rulings": {"f2": "confirmed"}}));
        job.resubmits(round).unwrap();
        assert!(!is_carried(&job), "{finding}");
    }
}
