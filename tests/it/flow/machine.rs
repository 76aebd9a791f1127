//! The step machine's rules, one by one.

use serde_json::{Value, json};
use signoff::flow::{Action, Outcome, Service, Services};
use signoff::packet::Verdict::{Flagged, Pass, Rejected};
use signoff::packet::{File, JobState, TaskKind, When};

use super::job::{Job, finding, order};

const WORK: &str = "work by = 'submitter'";
const DRAFT: &str = "draft by = 'ai'";
const REVIEW: &str = "review review = 'adversarial'; by = 'reviewer'";
const QA: &str = "qa review = 'adversarial'; exhausted = 'fix'";
const FIX: &str = "fix review = 'adversarial'; by = 'linguist'; when = 'exhausted'";
const SIGN: &str = "sign by = 'lead'; attest = 'Fit.'; checklist = ['One', 'Two']";

fn built_in(name: &str, order: Value) -> Job {
    Job::of((**Services::built_in().get(name).unwrap()).clone(), order).unwrap()
}

fn drafted(steps: &[&str]) -> Job {
    let mut job = Job::start(steps, json!({}));
    job.makes("bad 0");
    job
}

fn bad() -> [Value; 1] {
    [finding("l", "bad")]
}

fn current_ids(job: &Job) -> Vec<String> {
    job.packet()
        .current_reviews()
        .flat_map(|review| &review.findings)
        .map(|finding| finding.id.to_string())
        .collect()
}

#[test]
fn a_persons_review_has_their_own_findings_and_those_not_dismissed() {
    let findings = [
        finding("a", "one"),
        finding("a", "two"),
        finding("b", "three"),
    ];
    let mut job = built_in("review", order("one two\nthree four\n", &findings));
    let task = job.packet().task;
    assert_eq!(task.findings, 3);
    assert_eq!(task.lenses, ["a", "b"]);
    assert_eq!(task.why.as_str(), "the work was flagged");
    job.decides(
        Flagged,
        json!({
            "rulings": {"f1": "dismissed", "f2": "confirmed"},
            "findings": [{
                "id": "f1", "says": "mine", "suggest": "2", "at": {"file": "a.txt", "quote": "two"},
            }],
            "moved": {"f3": {"file": "a.txt", "quote": "four"}},
        }),
    );
    let review = job.reviews.last().unwrap();
    let read: Vec<_> = review
        .findings
        .iter()
        .map(|f| (&*f.id, &*f.lens, f.quote().unwrap(), f.suggest.as_deref()))
        .collect();
    assert_eq!(
        read,
        [
            ("f2", "a", "two", None),
            ("f3", "b", "four", None),
            ("f4", "reviewer", "two", Some("2"))
        ]
    );
    assert_eq!(
        review.findings[1]
            .placed
            .as_ref()
            .map(|placed| (placed.segment, placed.start)),
        Some((2, 6))
    );
    assert_eq!(review.by.as_deref(), Some("pat"));
    assert_eq!(review.verdict, Some(Flagged));
    assert_eq!(review.of.as_str(), "work");
    assert_eq!(job.state.job_state, JobState::Returned);
}

#[test]
fn invalid_verdicts_are_refused_with_their_cause() {
    let mut job = Job::start(&[WORK, REVIEW, SIGN], order("bad", &bad()));
    let edits = job.prepending("x");
    for (verdict, more, code) in [
        (Pass, json!({"digest": "sha256:0"}), "stale_digest"),
        (
            Pass,
            json!({"rulings": {"f9": "confirmed"}}),
            "unknown_finding",
        ),
        (Pass, json!({"findings": [{"says": " "}]}), "empty_finding"),
        (
            Pass,
            json!({"edits": edits, "result_digest": job.state.digest}),
            "wrong_result_digest",
        ),
        (
            Pass,
            json!({"edits": [{"file": "a.txt", "start": 0, "end": 9, "text": ""}]}),
            "bad_edit",
        ),
        (
            Flagged,
            json!({"rulings": {"f1": "dismissed"}, "note": " "}),
            "nothing_to_send_back",
        ),
    ] {
        assert_eq!(job.refuses(verdict, more), code);
    }
    job.decides(Pass, json!({}));
    let signed = job.signature()["attestation"].clone();
    for (more, code) in [
        (
            json!({"attestation": signed, "checklist": ["One", "Two"], "edits": edits}),
            "not_editable",
        ),
        (
            json!({"attestation": signed, "checklist": ["One"]}),
            "checklist_unticked",
        ),
        (
            json!({"attestation": signed, "checklist": [true, false]}),
            "checklist_unticked",
        ),
        (
            json!({"attestation": signed, "checklist": {"One": true, "Two": false}}),
            "checklist_unticked",
        ),
        (json!({"checklist": [true, true]}), "attestation_missing"),
    ] {
        assert_eq!(job.refuses(Pass, more), code);
    }
    job.decides(
        Pass,
        json!({"attestation": signed, "checklist": [true, true]}),
    );
    assert_eq!(job.state.job_state, JobState::Done);
    assert_eq!(job.state.charged_usd, 5.0);
}

#[test]
fn a_pass_covers_the_persons_own_edits() {
    let mut job = Job::start(&[WORK, REVIEW, SIGN], order("text", &[]));
    let before = job.state.digest.clone();
    job.decides(Pass, json!({"edits": job.prepending("good ")}));
    assert_eq!(job.files[0].bytes, "good text");
    let review = &job.reviews[0];
    let packet = job.packet();
    assert_eq!(review.digest.clone(), Some(before));
    assert_eq!(review.result_digest.clone(), Some(packet.digest));
    assert_eq!(packet.task.kind, TaskKind::Attest);
    assert!(!packet.editable);
}

#[test]
fn an_order_narrows_the_verdicts() {
    let mut narrowed = order("text", &[]);
    narrowed["verdicts"] = json!(["pass", "rejected"]);
    let mut job = built_in("review", narrowed);
    assert_eq!(job.packet().verdicts, [Pass, Rejected]);
    assert_eq!(
        job.refuses(Flagged, json!({"note": "no"})),
        "verdict_not_allowed"
    );
    job.decides(Rejected, json!({}));
    assert_eq!(job.state.why.as_deref(), Some("at review, pat rejected it"));
}

#[test]
fn brought_reviews_flag_work_and_pass_nothing() {
    let forged = json!({"step": "review", "by": "pat", "verdict": "pass", "findings": []});
    let stray = json!({"step": "../x", "findings": []});
    let job = built_in(
        "attest",
        json!({"files": [{"name": "a.txt", "text": "x"}], "reviews": [forged, stray]}),
    );
    assert_eq!(job.packet().task.step.as_str(), "review");
    assert_eq!(job.reviews[0].by.as_ref(), None);
    assert_eq!(
        job.state.review_paths(),
        ["review/order.0.json", "review/order-2.0.json"]
    );

    let brought = [
        json!({"findings": bad()}),
        json!({"findings": [], "signals": {"tool": null}}),
        json!({"findings": [], "verdict": "flagged"}),
    ];
    for review in brought {
        let mut job = built_in(
            "gate",
            json!({"files": [{"name": "a.txt", "text": "bad"}], "reviews": [review]}),
        );
        job.finds(&[]);
        assert_eq!(job.packet().current, [0, 1]);
    }
    let mut clean = built_in("gate", order("good", &[]));
    clean.finds(&[]);
    assert_eq!(clean.state.job_state, JobState::Done);
}

#[test]
fn a_dismissal_lasts_while_its_text_does() {
    let findings = [
        finding("a", "one"),
        finding("a", "two"),
        finding("a", "three"),
    ];
    let mut job = built_in("review", order("one\ntwo\nthree\n", &findings));
    job.decides(
        Flagged,
        json!({"rulings": {"f1": "dismissed", "f2": "dismissed"}}),
    );
    let carried = |job: &Job| -> Vec<_> {
        job.packet()
            .current_reviews()
            .flat_map(|review| &review.findings)
            .map(|f| f.dismissed_earlier)
            .collect()
    };
    job.resubmits(order("new line\none\ntwo, reworded\nthree\n", &findings))
        .unwrap();
    assert_eq!(carried(&job), vec![true, false, false]);
    assert_eq!(job.packet().task.findings, 2);
    assert_eq!(current_ids(&job), ["f4", "f5", "f6"]);

    job.decides(Flagged, json!({}));
    assert_eq!(job.reviews.last().unwrap().findings.len(), 2);
    job.resubmits(order("one\ntwo\nthree\n", &findings))
        .unwrap();
    assert_eq!(carried(&job), [true, true, false]);

    job.decides(Flagged, json!({"rulings": {"f7": "confirmed"}}));
    job.resubmits(order("one\ntwo\nthree!\n", &findings))
        .unwrap();
    assert_eq!(carried(&job), [false, true, false]);
}

#[test]
fn a_submitter_cannot_say_that_a_finding_was_dismissed() {
    let mut claimed = finding("a", "bad");
    claimed["dismissed_earlier"] = true.into();
    let job = built_in("review", order("bad", &[claimed]));
    assert_eq!(job.packet().task.findings, 1);
    assert_eq!(job.reviews[0].verdict, Some(Flagged));
}

#[test]
fn who_sent_work_back_sees_it_again_though_the_lenses_pass_it() {
    let mut job = built_in("gate", order("bad\nother", &[]));
    job.finds(&bad());
    job.decides(
        Flagged,
        json!({"rulings": {"f1": "dismissed"}, "note": "the other line"}),
    );
    job.resubmits(order("bad\nbetter", &[])).unwrap();
    job.finds(&bad());
    assert_eq!(
        job.path(),
        "work, check flagged, review flagged, work redo, check pass"
    );
    assert_eq!(job.packet().task.why, "it came back from a redo");
}

#[test]
fn a_next_round_replaces_the_work_and_keeps_the_rest() {
    let files = json!([
        {"name": "a.txt", "text": "a", "source": "a.en"}, {"name": "a.en", "text": "s"},
        {"name": "b.txt", "text": "b", "source": "b.en"}, {"name": "b.en", "text": "s"},
    ]);
    let mut job = built_in("review", json!({"files": files}));
    assert_eq!(
        job.resubmits(order("early", &[]))
            .unwrap_err()
            .code
            .as_str(),
        "not_returned"
    );
    job.decides(Flagged, json!({"note": "again"}));
    assert_eq!(
        job.resubmits(json!({"files": []}))
            .unwrap_err()
            .code
            .as_str(),
        "no_work"
    );
    job.resubmits(order("new", &[])).unwrap();
    let read: Vec<_> = job
        .files
        .iter()
        .map(|file| (&*file.name, file.source.as_deref(), file.reference))
        .collect();
    assert_eq!(
        read,
        [
            ("a.txt", Some("a.en"), false),
            ("a.en", None, false),
            ("b.en", None, true)
        ]
    );
}

#[test]
fn a_next_round_leaves_what_other_steps_made() {
    let mut job = Job::start(
        &[WORK, DRAFT, &format!("{REVIEW}; of = 'work'")],
        order("brief", &[]),
    );
    let made = File {
        source: Some("a.txt".into()),
        ..File::new("draft.md", "draft")
    };
    job.ends(Outcome::Made {
        files: vec![made.clone()],
    });
    job.decides(Flagged, json!({"note": "the brief is wrong"}));
    job.resubmits(order("new brief", &[])).unwrap();
    assert_eq!(job.files, [File::new("a.txt", "new brief"), made]);
}

#[test]
fn a_redo_runs_its_maker_alone_and_then_every_review_of_it() {
    let first = "first review = 'adversarial'";
    let other = "other review = 'adversarial'";
    let mut job = drafted(&[
        DRAFT,
        first,
        "more by = 'ai'",
        other,
        "last review = 'adversarial'; of = 'draft'",
    ]);
    job.finds(&[]);
    job.makes("bad 1");
    job.finds(&[]);
    job.finds(&bad());
    let Action::Make { answer, made } = &job.effect().action else {
        panic!()
    };
    assert!(answer.contains(&2) && made == &["a.txt"]);
    job.makes("good");
    job.finds(&[]);
    job.finds(&[]);
    assert_eq!(
        job.path(),
        "draft, first pass, more, other pass, last flagged, draft redo, first pass, last pass"
    );
    assert_eq!(
        job.reviews
            .iter()
            .map(|review| review.round)
            .collect::<Vec<_>>(),
        [0, 0, 0, 1, 1]
    );
}

#[test]
fn a_stand_in_jumps_no_other_step_and_is_not_asked_twice() {
    let qa = "qa review = 'adversarial'; rounds = 0; exhausted = 'review'";
    let mut job = drafted(&[
        DRAFT,
        qa,
        "legal review = 'adversarial'; by = 'attorney'",
        REVIEW,
    ]);
    job.finds(&bad());
    assert_eq!(current_ids(&job), ["f1"]);
    assert_eq!(job.packet().task.step, "review");
    job.decides(Pass, json!({}));
    job.decides(Pass, json!({}));
    assert_eq!(
        job.path().as_str(),
        "draft, qa flagged, review pass, legal pass"
    );
    assert_eq!(job.state.job_state, JobState::Done);
}

#[test]
fn each_way_to_be_exhausted_says_why() {
    let why = |steps: &dyn Fn(&mut Job)| {
        let mut job = drafted(&[DRAFT, &format!("{QA}; rounds = 2; audit = 0.1"), FIX]);
        steps(&mut job);
        let packet = job.packet();
        assert!(!packet.current.is_empty());
        (packet.task.why, packet.verdicts.contains(&Flagged))
    };
    let redone = |job: &mut Job, stalled| {
        for text in ["bad 1", "bad 2"] {
            job.finds(&bad());
            job.makes(text);
        }
        assert_eq!(job.effect().action, Action::Compare);
        job.ends(Outcome::Compared {
            stalled: Some(stalled),
        });
    };
    let flagged_then = |job: &mut Job, then: &dyn Fn(&mut Job)| {
        job.finds(&bad());
        then(job);
    };
    let rounds_out = |job: &mut Job| {
        redone(job, 0.79);
        job.finds(&bad());
    };
    let audited = |job: &mut Job| {
        job.dice = 0.09;
        job.finds(&[]);
    };
    let unplaced = json!({"lens": "l", "says": "somewhere", "probability": 0.9});
    assert_eq!(why(&rounds_out), ("the rounds ran out".into(), true));
    assert_eq!(why(&|job| redone(job, 0.8)).0, "the redo made no progress");
    assert_eq!(
        why(&|job| flagged_then(job, &|job| job.makes("bad 0"))).0,
        "the redo changed nothing"
    );
    assert_eq!(
        why(&|job| flagged_then(job, &|job| job.fails(false))),
        ("the redo failed: it broke".into(), true)
    );
    assert_eq!(
        why(&|job| flagged_then(job, &|job| job.fails(true))),
        ("the budget ran out".into(), false)
    );
    assert_eq!(why(&|job| job.fails(false)).0, "a lens could not tell");
    assert_eq!(
        why(&|job| job.reviewed(json!({"findings": []}), Vec::new())).0,
        "a lens could not tell"
    );
    assert_eq!(
        why(&|job| job.finds(std::slice::from_ref(&unplaced))).0,
        "a lens saw a problem that it could not place"
    );
    assert_eq!(why(&audited).0, "it was picked for an audit");
}

#[test]
fn delivered_work_is_charged_and_stopped_work_is_not() {
    for (exhausted, state, charged) in [
        ("deliver", JobState::Done, 5.0),
        ("stop", JobState::Stopped, 0.0),
    ] {
        let mut job = drafted(&[
            DRAFT,
            &format!("qa review = 'adversarial'; rounds = 0; exhausted = '{exhausted}'"),
        ]);
        job.finds(&bad());
        assert_eq!(job.state.job_state, state);
        assert_eq!(job.state.charged_usd, charged);
        assert!(
            job.state
                .why
                .unwrap()
                .contains("at qa, the work was flagged")
        );
    }
    let priced = Service::parse(&super::service_text("name = 't'; price = 5", &[DRAFT])).unwrap();
    assert_eq!(
        Job::of(priced.clone(), json!({"max_usd": 4.99}))
            .err()
            .unwrap()
            .code
            .as_str(),
        "over_max_usd"
    );
    assert!(Job::of(priced, json!({"max_usd": 5})).is_ok());
}

#[test]
fn a_signer_who_sends_back_gets_only_work_that_passed_again() {
    let mut job = drafted(&[DRAFT, QA, FIX, SIGN]);
    job.finds(&[]);
    job.decides(Flagged, json!({"note": "shorter"}));
    job.makes("short");
    job.finds(&[]);
    let history: Vec<_> = job
        .packet()
        .history
        .into_iter()
        .map(|visit| (visit.step, visit.when))
        .collect();
    assert_eq!(
        history[4..],
        [("qa".into(), When::Past), ("sign".into(), When::Now)]
    );
    job.decides(Pass, job.signature());
    assert_eq!(
        job.path(),
        "draft, qa pass, sign flagged, draft redo, qa pass, sign pass"
    );
}

#[test]
fn a_person_makes_the_work_in_an_empty_file() {
    let write = "write by = 'writer'; prompt = 'Write about {topic}, keeping {count}.'";
    let mut job = Job::start(&[write, REVIEW], json!({"input": {"topic": "tea"}}));
    let packet = job.packet();
    assert_eq!(
        packet.prompt.unwrap().as_str(),
        "Write about tea, keeping {count}."
    );
    assert_eq!(&*packet.files[0].name, "write.md");
    assert_eq!(packet.verdicts, [Pass, Rejected]);
    assert_eq!(job.refuses(Pass, json!({})), "nothing_made");
    job.decides(Pass, json!({"edits": job.prepending("Tea.")}));
    job.decides(Flagged, json!({"findings": [{"says": "more"}]}));
    assert_eq!(job.packet().task.why.as_str(), "it was sent back");
    assert_eq!(current_ids(&job), ["f1"]);
    job.decides(Pass, json!({"edits": job.prepending("Green ")}));
    assert_eq!(job.files[0].bytes.as_ref(), &b"Green Tea."[..]);
    assert_eq!(job.packet().task.step.as_str(), "review");
}

#[test]
fn a_person_rules_on_offers_and_only_the_confirmed_are_merged() {
    let mut job = drafted(&[
        DRAFT,
        "extend review = 'affirmative'; by = 'editor'; lenses = ['a', 'b', 'c']",
    ]);
    assert_eq!(job.effect().action, Action::Offer);
    let offer =
        |lens| json!({"id": "", "lens": lens, "says": "why", "file": "a.txt", "text": "more"});
    job.reviewed(
        json!({"findings": [], "offers": (["a", "b", "c"].map(offer))}),
        Vec::new(),
    );
    let rulings = json!({"rulings": {"o1": "confirmed", "o2": "dismissed"}});
    job.decides(Pass, rulings.clone());
    job.fails(false);
    assert_eq!(job.packet().task.findings, 3);
    assert!(job.packet().task.why.contains("could not be merged"));
    job.decides(Pass, rulings);
    assert_eq!(job.effect().action, Action::Merge { review: 2 });
    assert_eq!(
        job.reviews[2]
            .offers
            .iter()
            .map(|offer| offer.merged.unwrap())
            .collect::<Vec<_>>(),
        [true, false, false]
    );
    job.makes("bad 0 more");
    assert!(
        job.record()
            .ends_with("extend · editor · affirmative · 3 lenses · pass · 1 folded")
    );
    assert_eq!(job.state.job_state, JobState::Done);
}

#[test]
fn a_hand_off_goes_to_a_listed_role_for_one_round() {
    let mut job = Job::start(
        &[WORK, &format!("{REVIEW}; hand_off = ['counsel']")],
        order("bad", &bad()),
    );
    assert_eq!(
        job.hands_off("owner").unwrap_err().code.as_str(),
        "bad_hand_off"
    );
    job.hands_off("counsel").unwrap();
    let packet = job.packet();
    assert_eq!(&*packet.task.role, "counsel");
    assert_eq!(packet.handed_note.as_deref(), Some("pat: yours"));
    assert_eq!(packet.task.findings, 1);
    job.decides(Flagged, json!({}));
    job.resubmits(order("good", &[])).unwrap();
    assert!(
        job.record()
            .contains("review · counsel · adversarial · flagged")
    );
    assert_eq!(job.packet().task.role, "reviewer");
}

#[test]
fn the_state_does_not_grow_with_the_findings() {
    let text: String = (0..5_000).map(|line| format!("line {line}\n")).collect();
    let at = |line| json!({"says": "x", "at": {"file": "a.txt", "line": line}});
    let findings: Vec<_> = (1..=5_000).map(at).collect();
    let mut job = built_in("review", order(&text, &findings));
    let rulings: serde_json::Map<_, _> = (2..=5_000)
        .map(|id| (format!("f{id}"), "dismissed".into()))
        .collect();
    job.decides(Flagged, json!({"rulings": rulings}));
    job.resubmits(order(&(text + "more"), &findings)).unwrap();
    assert_eq!(job.packet().task.findings, 1);
    assert!(serde_json::to_string(&job.state).unwrap().len() < 1_000);
}
