//! Lens statistics, against a history that was worked out on paper.

use super::*;

fn reviewed(findings: &[Value]) -> Value {
    order(json!({"reviews": [{"lenses": ["tone", "terms"], "findings": findings}]}))
}

#[track_caller]
fn assert_share(share: &Value, count: u64, of: u64, interval: [f64; 2]) {
    assert_eq!((&share["count"], &share["of"]), (&json!(count), &json!(of)));
    assert_eq!(share["rate"], count as f64 / of as f64);
    for (bound, expected) in interval.into_iter().enumerate() {
        assert!(
            (share["interval"][bound].as_f64().unwrap() - expected).abs() < 5e-5,
            "{share}"
        );
    }
}

#[test]
fn every_figure_matches_the_paper() {
    let team = Team::with(&[BLIND], &[]);
    let Team {
        submitter,
        reviewer,
        owner,
        ..
    } = &team;
    let tone = |line| finding("tone", "high", line);
    let terms = |line| finding("terms", "high", line);

    // 1. Both flag. tone: one confirmed, one dismissed, one unruled. terms: confirmed.
    let job = submitter.order(&reviewed(&[tone(1), tone(2), tone(3), terms(4)]));
    decide(
        reviewer,
        &job,
        "pass",
        json!({"rulings": {"f1": "confirmed", "f2": "dismissed", "f4": "confirmed"}}),
    );
    // 2. tone stays under the bar, and is confirmed. The person adds: tone where it had one, tone elsewhere (a miss),
    //    terms (a miss), and one under a lens that did not run.
    let job = submitter.order(&reviewed(&[finding("tone", "low", 1)]));
    let own = [tone(1), tone(3), terms(1), finding("other", "low", 1)];
    decide(
        reviewer,
        &job,
        "rejected",
        json!({"rulings": {"f1": "confirmed"}, "findings": own}),
    );
    // 3. tone is clean. terms could not tell, so it completed nothing and missed nothing.
    let job = submitter.order(&order(
        json!({"reviews": [{"findings": [], "signals": {"tone": false, "terms": null}}]}),
    ));
    decide(reviewer, &job, "rejected", json!({"findings": [terms(2)]}));
    // 4. tone flags and is dismissed. In the next round it says the same of the same line, which is carried over.
    let job = submitter.order(&reviewed(&[tone(1)]));
    decide(
        reviewer,
        &job,
        "flagged",
        json!({"rulings": {"f1": "dismissed"}, "note": "add a line"}),
    );
    let files = json!([{"name": "a.txt", "text": "one\ntwo\nthree\nfour\nfive\n"}]);
    let round = and(
        reviewed(&[tone(1)]),
        json!({"id": "r", "digest": job["digest"], "files": files}),
    );
    let job = submitter.post(&job_path(&job, "/work"), &round).is(200);
    let carried = &job["reviews"][2]["findings"][0];
    assert_eq!(carried["dismissed_earlier"], true);
    decide(
        reviewer,
        &job,
        "pass",
        json!({"rulings": {text(&carried["id"]): "dismissed"}}),
    );
    // 5. Blind. tone flags two lines. The first look marks one of them, and under terms a line that it missed.
    let job = submitter.order(&and(
        reviewed(&[tone(1), tone(2)]),
        json!({"service": "blind"}),
    ));
    let look = and(
        decision(&job, "flagged"),
        json!({"findings": [finding("mine", "low", 2), terms(4)]}),
    );
    reviewer
        .post(&task_path(&job, "/first-look"), &look)
        .is(200);
    decide(
        reviewer,
        &job,
        "rejected",
        json!({"rulings": {"f2": "confirmed"}}),
    );
    // 6. tone flags and is confirmed; the signer rules on it again, which counts for nothing.
    let job = submitter.order(&and(reviewed(&[tone(1)]), json!({"service": "attest"})));
    let job = decide(
        reviewer,
        &job,
        "pass",
        json!({"rulings": {"f1": "confirmed"}}),
    );
    decide(
        &team.server.person("sid", &["signer"]),
        &job,
        "rejected",
        json!({"rulings": {"f1": "confirmed"}}),
    );

    let report = owner.get("/owner/lenses").is(200);
    assert_eq!(each(&report["lenses"], "lens"), ["terms", "tone"]);
    let terms = &report["lenses"][0];
    let tone = &report["lenses"][1];
    // Wilson's interval: (p + z²/2n ± z·√(p(1−p)/n + z²/4n²)) / (1 + z²/n), with z = 1.96.
    assert_share(&tone["find_rate"], 4, 7, [0.2505, 0.8418]);
    assert_share(&tone["precision"], 4, 6, [0.3000, 0.9032]);
    assert_share(&tone["blind_agreement"], 1, 2, [0.0945, 0.9055]);
    assert_share(&terms["find_rate"], 1, 6, [0.0301, 0.5635]);
    assert_share(&terms["precision"], 1, 1, [0.2065, 1.0]);
    assert_eq!(
        [
            &tone["misses"],
            &tone["blind_misses"],
            &terms["misses"],
            &terms["blind_misses"]
        ],
        [1, 0, 1, 1]
    );
    let weekly = each(&tone["trend"], "precision")
        .into_iter()
        .map(|share| share["of"].as_u64().unwrap());
    assert_eq!(weekly.sum::<u64>(), 6);

    // Neither a sandbox job, nor a finding that nobody rules on, moves a figure.
    let mut sandbox = team.server.twin();
    sandbox.flags.push("--sandbox".into());
    sandbox.restart();
    let job =
        Api::new(&sandbox.url, &submitter.token).order(&reviewed(&[finding("tone", "high", 1)]));
    decide(
        reviewer,
        &job,
        "rejected",
        json!({"rulings": {"f1": "confirmed"}, "findings": [finding("terms", "high", 1)]}),
    );
    assert_eq!(owner.get("/owner/lenses").is(200), report);
}

#[test]
fn a_submitters_word_on_a_lenss_version_and_cost_is_not_believed() {
    let team = Team::new();
    let files = json!([{"name": "en.json", "text": r#"{"a": "{n} items"}"#}, {"name": "de.json", "text": r#"{"a": "Dinge"}"#, "source": "en.json"}]);
    let job = team
        .submitter
        .order(&json!({"service": "gate", "files": files}));
    let versions = &job["reviews"][0]["versions"];
    let review = json!({"findings": [], "lenses": ["placeholders"], "versions": versions, "costs": {"placeholders": 5}});
    team.submitter.order(&order(json!({"reviews": [review]})));
    let report = team.owner.get("/owner/lenses").is(200);
    let rows = report["lenses"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["lens"] == "placeholders");
    let rows: Vec<_> = rows
        .map(|row| json!([row["version"], row["find_rate"]["rate"], row["cost_usd"]]))
        .collect();
    assert_eq!(
        rows,
        [
            json!(["", 0.0, 0.0]),
            json!([versions["placeholders"], 1.0, 0.0])
        ]
    );
}
