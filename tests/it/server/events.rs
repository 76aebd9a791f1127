//! Streams: who is told what, and resuming.

use super::*;

#[test]
fn each_caller_is_told_only_what_they_may_read() {
    let team = Team::new();
    let sue = team.server.person("sue", &["submitter"]);
    let cy = team.server.person("cy", &["counsel", "submitter"]);
    let [mut sam, mut rita, mut olga, mut counsel] =
        [&team.submitter, &team.reviewer, &team.owner, &cy].map(|who| Events::open(who, None));
    let other = sue.order(&order(json!({})));
    let job = team.submitter.order(&flagged("high"));
    team.reviewer.post("/tasks/claim", &json!({})).is(200);
    let done = decide(&team.reviewer, &job, "pass", json!({}));
    let own = cy.order(&order(json!({})));

    let is_done = |event: &Event| event.name == "job.done";
    let told = sam.until(is_done);
    assert_eq!(
        names(&told),
        ["review.done", "job.waiting", "review.done", "job.done"]
    );
    assert_eq!(
        told[2].data,
        json!({"type": "review.done", "job": job["id"], "state": "done", "review": done["reviews"][1]})
    );
    let told = rita.until(is_done);
    assert_eq!(
        names(&told),
        [
            "task.opened",
            "task.opened",
            "task.claimed",
            "task.closed",
            "review.done",
            "job.done"
        ]
    );
    assert_eq!(
        (&told[0].data["job"], &told[2].data["task"]["held_by"]),
        (&other["id"], &json!("rita"))
    );
    assert_eq!(olga.until(is_done).len(), 9);
    assert_eq!(counsel.next().unwrap().data["job"], own["id"]);
}

#[test]
fn a_stream_resumes_with_no_gap_or_repeat_across_servers_and_restarts() {
    let mut team = Team::new();
    let twin = team.server.twin();
    let at_twin = |api: &Api| Api::new(&twin.url, &api.token);
    let submitters = [
        team.submitter.clone(),
        at_twin(&team.submitter),
        team.submitter.clone(),
        at_twin(&team.submitter),
    ];
    let mut seen = Vec::new();
    let mut position = 0;
    let mut ordered: Vec<String> = std::thread::scope(|threads| {
        let submit = |api: &Api| {
            (0..25)
                .map(|_| text(&api.post("/jobs", &order(json!({}))).is(201)["task"]).to_owned())
                .collect::<Vec<_>>()
        };
        let submitting: Vec<_> = submitters
            .iter()
            .map(|api| threads.spawn(move || submit(api)))
            .collect();
        for reviewer in [team.reviewer.clone(), at_twin(&team.reviewer)]
            .iter()
            .cycle()
            .take(9)
        {
            seen.extend(Events::open(reviewer, Some(position)).take(10));
            position = seen.last().unwrap().id;
        }
        submitting
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    team.server.restart();
    let mut live = Events::open(&team.reviewer, Some(position));
    seen.extend(live.by_ref().take(10));
    ordered.push(text(&submitters[1].order(&order(json!({})))["task"]).into());
    seen.extend(live.next());

    assert!(seen.is_sorted_by(|a, b| a.id < b.id));
    let mut told: Vec<_> = seen
        .iter()
        .map(|event| text(&event.data["task"]["id"]).to_owned())
        .collect();
    told.sort();
    ordered.sort();
    assert_eq!(told, ordered);
    assert_eq!(
        Events::open(&team.reviewer, Some(0))
            .take(seen.len())
            .collect::<Vec<_>>(),
        seen
    );
}

#[test]
fn revoking_a_token_ends_its_streams_and_waits_and_tells_them_nothing_more() {
    let team = Team::new();
    let job = team.submitter.order(&order(json!({})));
    let mut stream = Events::open(&team.reviewer, None);
    std::thread::scope(|threads| {
        let waiting = threads.spawn(|| {
            team.submitter
                .get(&job_path(&job, "?wait=80&until=settled"))
        });
        team.server.home.ok(&["token", "revoke", "sam"]);
        refused(waiting.join().unwrap(), 401, "unauthorized");
    });
    team.server.home.ok(&["token", "revoke", "rita"]);
    team.owner.order(&order(json!({})));
    assert_eq!(stream.next(), None);
}

#[test]
fn one_person_may_open_only_so_many_streams() {
    let team = Team::new();
    let mut streams: Vec<_> = (0..64)
        .map(|_| Events::open(&team.reviewer, None))
        .collect();
    refused(team.reviewer.get("/events"), 429, "too_many_streams");
    Events::open(&team.owner, None);
    streams.pop();
    let opens = || {
        block_on(async { team.reviewer.request("GET", "/events").send().await })
            .unwrap()
            .status()
            == 200
    };
    crate::support::wait_until("the closed stream's place", opens);
}
