//! A tick means that it was checked: what passes with no person, and what a later person is told.

use serde_json::{Value, json};
use signoff::flow::{Action, Services};
use signoff::packet::{JobState, TaskKind, Verdict};

use super::job::{Job, finding, order};

fn gate(order: Value) -> Job {
    let service = Services::built_in().get("gate").unwrap().as_ref().clone();
    Job::of(service, order).unwrap()
}

fn bringing(review: Value) -> Value {
    json!({"files": [{"name": "a.txt", "text": "bad"}], "reviews": [review]})
}

fn checking(file: &str, findings: &[Value]) -> Value {
    let checked = json!({"l": [{"file": file, "with": []}]});
    json!({"lenses": ["l"], "findings": findings, "checked": checked})
}

fn two_files() -> Value {
    json!({"files": [{"name": "a.txt", "text": "bad"}, {"name": "b.txt", "text": "b"}]})
}

#[test]
fn a_file_that_no_lens_checked_goes_to_the_person_whatever_its_order_claims() {
    let mut order = two_files();
    order["reviews"] = json!([checking("b.txt", &[])]);
    let mut job = gate(order);
    job.reviewed(checking("a.txt", &[]), Vec::new());
    assert_eq!(job.packet().task.why, "no lens checked b.txt");
}

#[test]
fn an_unchecked_file_is_never_sent_for_a_redo() {
    let steps = [
        "work by = 'submitter'",
        "qa review = 'adversarial'; builtin = true; rounds = 3",
    ];
    let mut job = Job::start(&steps, two_files());
    job.reviewed(checking("a.txt", &[finding("l", "bad")]), Vec::new());
    assert_eq!(job.state.job_state, JobState::Stopped);
    assert_eq!(job.state.why.unwrap(), "at qa, no lens checked b.txt");
}

#[test]
fn an_order_that_its_own_review_does_not_pass_needs_a_person() {
    let low = json!({"says": "small", "severity": "low"});
    let offer = json!({"id": "o", "lens": "l", "says": "why", "file": "a.txt", "text": "x"});
    for review in [
        json!({"findings": [low], "verdict": "rejected"}),
        json!({"findings": [low], "verdict": "flagged"}),
        json!({"findings": [], "kind": "affirmative", "verdict": "rejected"}),
        json!({"findings": [], "offers": [offer], "verdict": "rejected"}),
        json!({"findings": [], "kind": "affirmative", "signals": {"tool": null}}),
    ] {
        let mut job = gate(bringing(review.clone()));
        job.finds(&[]);
        assert_eq!(job.state.job_state, JobState::Waiting, "{review}");
    }
}

#[test]
fn an_objection_is_not_lost_in_a_service_that_only_adds_to_the_work() {
    let steps = ["work by = 'submitter'", "more review = 'affirmative'"];
    let mut job = Job::start(
        &steps,
        bringing(json!({"findings": [], "verdict": "rejected"})),
    );
    job.reviewed(json!({"lenses": ["l"], "findings": []}), Vec::new());
    let why = "at more, a review that came with it did not pass it";
    assert_eq!(job.state.why.unwrap(), why);
}

#[test]
fn a_persons_review_passes_no_lens_that_did_not_look() {
    let steps = [
        "work by = 'submitter'",
        "read review = 'adversarial'; by = 'lead'; lenses = ['tone', 'facts']",
    ];
    let signals = json!({"looked": false, "failed": null});
    let mut job = Job::start(
        &steps,
        bringing(json!({"findings": [], "signals": signals})),
    );
    let small = json!({"lens": "tone", "severity": "low", "says": "a little stiff"});
    job.decides(Verdict::Pass, json!({"findings": [small]}));
    let review = job.reviews.last().unwrap();
    assert_eq!(json!(review.signals), json!({"looked": false}));
    assert_eq!(review.lenses, ["looked", "tone"]);
}

/// A job in which a preparer stood in for the lenses, and passed the work with a new beginning.
fn amended(replaced: &[&str]) -> Job {
    let steps = [
        "work by = 'submitter'",
        "qa review = 'adversarial'; lenses = ['l']; rounds = 0; exhausted = 'fix'",
        "fix review = 'adversarial'; by = 'preparer'; when = 'exhausted'",
        "sign by = 'signer'; attest = 'True.'",
    ];
    let mut job = Job::start(&steps, order("bad", &[]));
    job.finds(&[finding("l", "bad")]);
    let edits = job.prepending("worse ");
    job.decides(Verdict::Pass, json!({"edits": edits, "replaced": replaced}));
    job
}

#[test]
fn a_replaced_file_is_checked_again_before_its_signer() {
    assert_eq!(amended(&[]).packet().task.kind, TaskKind::Attest);

    let mut job = amended(&["a.txt"]);
    assert_eq!(job.effect().action, Action::Review);
    job.finds(&[]);
    assert_eq!(job.path(), "work, qa flagged, fix pass, qa pass");
    assert_eq!(job.packet().task.kind, TaskKind::Attest);
}

#[test]
fn a_fault_in_a_replaced_file_goes_back_to_whoever_replaced_it() {
    let mut job = amended(&["a.txt"]);
    job.finds(&[finding("l", "worse")]);
    let task = job.packet().task;
    assert_eq!(task.why, "the lenses flagged a file that was replaced");
    assert_eq!((task.step.as_str(), task.findings), ("fix", 1));

    job.decides(Verdict::Pass, json!({}));
    job.decides(Verdict::Pass, job.signature());
    assert_eq!(job.state.job_state, JobState::Done);
}
