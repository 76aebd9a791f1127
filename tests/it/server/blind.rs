//! Before their first look, a reviewer can tell nothing of what the lenses found.

use super::*;

const AUDITED: &str = r#"
name = "audited"
[[step]]
name = "work"
by = "submitter"
[[step]]
name = "qa"
review = "adversarial"
lenses = ["tone"]
rounds = 0
exhausted = "look"
audit = 1.0
[[step]]
name = "look"
review = "adversarial"
by = "reviewer"
when = "exhausted"
blind = true
"#;

/// All that `person` can learn of `job`, with what is only a name or a time taken out.
fn all_seen(person: &Api, job: &Value, events: &[Event]) -> String {
    let mine = |list: &Value, field| {
        list.as_array()
            .into_iter()
            .flatten()
            .filter(|item| item[field] == job["id"])
            .cloned()
            .collect::<Value>()
    };
    let mut seen = vec![
        mine(&person.get("/tasks").json["tasks"], "job"),
        mine(&person.get("/decided?all=true").json["decided"], "job"),
    ];
    for query in ["", "?state=working", "?state=waiting", "?state=returned"] {
        seen.push(mine(
            &person.get(&format!("/jobs{query}")).json["jobs"],
            "id",
        ));
    }
    seen.push(mine(
        &events.iter().map(|event| event.data.clone()).collect(),
        "job",
    ));
    seen.extend(
        [job_path(job, ""), task_path(job, ""), export_path(job)]
            .map(|path| person.get(&path).json),
    );
    let probes = [
        ("/tasks/claim".to_owned(), json!({"task": job["task"]})),
        (task_path(job, "/renew"), json!({})),
        (task_path(job, "/verdict"), decision(job, "flagged")),
        (
            task_path(job, "/verdict"),
            and(
                decision(job, "pass"),
                json!({"rulings": {"f1": "confirmed"}}),
            ),
        ),
        (task_path(job, "/hand-off"), json!({"role": "nobody"})),
        (
            job_path(job, "/work"),
            and(decision(job, "pass"), json!({"files": []})),
        ),
        (task_path(job, "/release"), json!({})),
    ];
    seen.extend(probes.map(|(path, body)| person.post(&path, &body).json));
    let seen = serde_json::to_string_pretty(&seen)
        .unwrap()
        .replace(text(&job["id"]), "JOB")
        .replace(text(&job["task"]), "TASK");
    // The rank's order is checked by itself.
    let arbitrary =
        regex::Regex::new(r#""(opened|held_until)": ".*"|("rank": ".{11}).*""#).unwrap();
    arbitrary.replace_all(&seen, "$1$2").into()
}

/// `orders` are a clean one and a flagged one.
fn cannot_be_told_apart(team: &Team, orders: [Value; 2]) -> Vec<Value> {
    let boss = team.server.person("bo", &["owner", "reviewer"]);
    let statistics = || {
        [
            boss.get("/owner/lenses").is(200),
            team.reviewer.get("/lenses").is(200),
        ]
    };
    let before = statistics();
    let jobs: Vec<_> = [0, 1, 0, 1]
        .map(|which| team.submitter.order(&orders[which]))
        .into();
    let [clean, flagged] = [0, 1].map(|which| team.owner.get(&task_path(&jobs[which], "")).is(200));
    assert_eq!(
        (&clean["task"]["findings"], &flagged["task"]["findings"]),
        (&json!(0), &json!(1)),
        "an owner who cannot review sees"
    );

    let marker = team.submitter.order(&order(json!({})));
    team.submitter
        .post(&job_path(&marker, "/cancel"), &json!({}))
        .is(200);
    for person in [&team.reviewer, &boss] {
        let events = Events::open(person, Some(0)).until(|event| event.data["job"] == marker["id"]);
        assert_eq!(names(&events), ["task.opened"; 5]);
        let seen = all_seen(person, &jobs[1], &events);
        assert_eq!(all_seen(person, &jobs[0], &events), seen);
        assert!(
            seen.contains("first_look_needed") && seen.contains("three") && !seen.contains("tone"),
            "{seen}"
        );
        assert_eq!(
            each(&person.get("/tasks").is(200)["tasks"], "job"),
            each(&json!(jobs), "id")
        );
    }
    assert_eq!(statistics(), before);

    // One person's first look is theirs alone.
    let mut own = Events::open(&team.reviewer, None);
    let mut others = Events::open(&boss, None);
    let look = and(
        decision(&jobs[1], "flagged"),
        json!({"findings": [finding("mine", "low", 1)]}),
    );
    let whole = team
        .reviewer
        .post(&task_path(&jobs[1], "/first-look"), &look)
        .is(200);
    assert_eq!(
        (&whole["reviews"], &whole["task"]),
        (
            &flagged["reviews"],
            &team.reviewer.get("/tasks").is(200)["tasks"][1]
        )
    );
    assert_eq!(
        (&whole["task"]["blind"], &whole["first_look"]["findings"]),
        (&json!(false), &look["findings"])
    );
    assert_eq!(own.next().unwrap().data["task"], whole["task"]);
    assert_eq!(
        team.reviewer
            .post(&task_path(&jobs[1], "/first-look"), &look)
            .is(200),
        whole
    );
    refused(
        team.reviewer.post(
            &task_path(&jobs[1], "/first-look"),
            &decision(&jobs[1], "pass"),
        ),
        409,
        "already_looked",
    );
    assert_eq!(
        team.reviewer.get(&task_path(&jobs[3], "")).is(200)["reviews"],
        json!([])
    );
    let marker = team.submitter.order(&order(json!({})));
    let events = others.until(|event| event.data["job"] == marker["id"]);
    assert_eq!(events.len(), 1);
    assert_eq!(
        all_seen(&boss, &jobs[1], &events),
        all_seen(&boss, &jobs[0], &events)
    );
    assert_eq!(statistics(), before);
    jobs
}

#[test]
fn audited_and_flagged_work_look_alike() {
    let simulated =
        |review| order(json!({"service": "audited", "metadata": {"sandbox": {"review": review}}}));
    cannot_be_told_apart(
        &Team::with(&[AUDITED], &["--sandbox"]),
        ["pass", "flag_always"].map(simulated),
    );
}

#[test]
fn reviews_that_came_with_the_order_are_withheld_too_and_both_answers_are_kept() {
    let team = Team::with(&[BLIND], &[]);
    let reviewed = |findings| {
        order(json!({"service": "blind", "reviews": [{"lenses": ["tone"], "findings": findings}]}))
    };
    let jobs = cannot_be_told_apart(
        &team,
        [json!([]), json!([finding("tone", "high", 2)])].map(reviewed),
    );
    decide(
        &team.reviewer,
        &jobs[1],
        "pass",
        json!({"rulings": {"f1": "dismissed"}}),
    );
    let reopened = team
        .owner
        .get(&format!("/decided/{}", text(&jobs[1]["task"])))
        .is(200);
    assert_eq!(
        (
            &reopened["packet"]["first_look"]["verdict"],
            &reopened["decision"]["verdict"]
        ),
        (&json!("flagged"), &json!("pass"))
    );
    assert!(
        each(
            &team.owner.get(&export_path(&jobs[1])).is(200)["files"],
            "name"
        )
        .contains(&json!("first-look/1.json"))
    );
    assert_eq!(
        team.owner.get("/owner/lenses").is(200)["lenses"][0]["find_rate"]["of"],
        1,
        "only the job that has ended counts"
    );
}

#[test]
fn a_new_round_is_blind_again_and_the_last_one_is_withheld_from_those_who_did_not_see_it() {
    let team = Team::with(&[BLIND], &[]);
    let boss = team.server.person("bo", &["owner", "reviewer"]);
    let job = team
        .submitter
        .order(&and(flagged("high"), json!({"service": "blind"})));
    team.reviewer
        .post(&task_path(&job, "/first-look"), &decision(&job, "pass"))
        .is(200);
    assert_eq!(
        decide(&team.reviewer, &job, "flagged", json!({}))["state"],
        "returned"
    );
    assert_eq!(boss.get(&job_path(&job, "")).is(200)["state"], "working");
    assert_eq!(boss.get("/jobs?state=returned").is(200)["jobs"], json!([]));
    assert_eq!(
        team.submitter.get("/jobs?state=returned").is(200)["jobs"][0]["id"],
        job["id"]
    );

    let round =
        json!({"id": "r", "digest": job["digest"], "files": [{"name": "a.txt", "text": "new"}]});
    let again = team
        .submitter
        .post(&job_path(&job, "/work"), &round)
        .is(200);
    let packet = team.reviewer.get(&task_path(&again, "")).is(200);
    assert_eq!(
        [
            &packet["task"]["blind"],
            &packet["history"],
            &packet["previous"]
        ],
        [&json!(true), &json!([]), &Value::Null]
    );
    let decided = format!("/decided/{}", text(&job["task"]));
    refused(boss.get(&decided), 403, "forbidden");
    assert_eq!(boss.get("/decided?all=true").is(200)["decided"], json!([]));
    team.reviewer.get(&decided).is(200);
}
