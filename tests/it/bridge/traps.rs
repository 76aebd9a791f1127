//! The ways in which a resume runs a tool twice, runs one that nobody saw, or ruins its thread.

use std::sync::Arc;

use super::dev::{Dev, inbox, paid, pay};
use super::relay::{Fate, KEY, Relay};
use super::*;

fn through_a_relay(mut team: Team) -> (Dev, Arc<Relay>, Team) {
    let dev = Dev::start();
    team.home = team.home.with("LANGGRAPH_API_KEY", KEY);
    let relay = Relay::to(&dev.api);
    (dev, relay, team)
}

fn two_in_one_node(dev: &Dev) -> String {
    dev.ask(
        ["first", "second"]
            .map(|action| inbox(action, json!({}), &["accept", "ignore"]))
            .into(),
    )
}

/// Rejects the second of `two_in_one_node`, which a repeat of the first's answer would have
/// accepted.
#[track_caller]
fn second_is_still_open(dev: &Dev, team: &Team, thread: &str) {
    team.decide(&team.asked("second"), Verdict::Rejected, json!({}), &[]);
    let answers = &dev.ended(thread)["answers"];
    assert_eq!(
        [&answers[0][0]["type"], &answers[1][0]["type"]],
        ["accept", "ignore"]
    );
    assert_eq!(dev.ran(thread), json!([answers]));
    assert_eq!(dev.runs(thread).len(), 3);
}

/// Without this, the tests below could pass against a server that forgives a repeat.
#[test]
#[ignore = "needs LangGraph"]
fn a_careless_client_springs_each_trap_on_this_server() {
    let dev = Dev::start();
    let approve = json!({"decisions": [{"type": "approve"}]});
    let state = |thread: &str| dev.api.get(&format!("/threads/{thread}/state")).is(200);
    let by_id = |thread: &str, answer: &Value| json!({state(thread)["interrupts"][0]["id"].as_str().unwrap(): answer});
    let twice = |thread: &str, run: Value| {
        (0..2).for_each(|_| {
            _ = dev
                .api
                .post(&format!("/threads/{thread}/runs/wait"), &run)
                .is(200)
        });
        dev.ran(thread)
    };
    let agent = || dev.agent("batched", json!([[pay("ann", 5)], [pay("bob", 5000)]]));

    let no_id = json!({"assistant_id": "batched", "command": {"resume": approve}});
    assert_eq!(
        twice(&agent(), no_id),
        json!([paid("ann", 5), paid("bob", 5000)])
    );
    let thread = agent();
    let resume = by_id(&thread, &approve);
    let checkpoint = &state(&thread)["checkpoint_id"];
    let forks = json!({"assistant_id": "batched", "command": {"resume": resume}, "checkpoint_id": checkpoint});
    assert_eq!(
        twice(&thread, forks),
        json!([paid("ann", 5), paid("ann", 5)])
    );
    let thread = two_in_one_node(&dev);
    let first_id =
        json!({"assistant_id": "asker", "command": {"resume": by_id(&thread, &json!("yes"))}});
    assert_eq!(twice(&thread, first_id), json!([["yes", "yes"]]));
    let thread = agent();
    dev.answer(&thread, "batched", by_id(&thread, &json!("yes")));
    assert_eq!(
        dev.api.get(&format!("/threads/{thread}")).is(200)["status"],
        "error"
    );
}

#[test]
#[ignore = "needs LangGraph"]
fn a_repeat_of_the_post_neither_approves_the_next_call_nor_forks_the_thread() {
    let (dev, relay, team) = through_a_relay(Team::new());
    for graph in ["batched", "per_call"] {
        let mut bridge = team.bridge(&relay.url);
        let thread = dev.agent(graph, json!([[pay("ann", 5)], [pay("bob", 5000)]]));
        let (path, post) = relay.catch(Fate::HeldAfter, || team.pass(&team.asked("ann")));
        bridge.kill();
        wait_until("the run to end", || {
            dev.runs(&thread)[0]["status"] == "success"
        });
        dev.api.post(&format!("{path}/wait"), &post).is(200);

        let _bridge = team.bridge(&relay.url);
        team.decide(&team.asked("bob"), Verdict::Rejected, json!({}), &[]);
        dev.ended(&thread);
        assert_eq!(dev.ran(&thread), json!([paid("ann", 5)]));
    }
}

#[test]
#[ignore = "needs LangGraph"]
fn a_post_that_arrived_is_not_repeated_whatever_the_bridge_heard_or_remembers() {
    let (dev, relay, team) = through_a_relay(Team::new());
    for (fate, forgets) in [
        (Fate::ReplyLost, false),
        (Fate::HeldAfter, false),
        (Fate::HeldAfter, true),
    ] {
        let mut bridge = team.bridge(&relay.url);
        let thread = two_in_one_node(&dev);
        relay.catch(fate, || team.pass(&team.asked("first")));
        let _next = matches!(fate, Fate::HeldAfter).then(|| {
            bridge.kill();
            if forgets {
                std::fs::remove_dir_all(team.home.data()).unwrap();
            }
            team.bridge(&relay.url)
        });
        second_is_still_open(&dev, &team, &thread);
    }
}

#[test]
#[ignore = "needs LangGraph"]
fn killed_as_it_posts_the_bridge_cannot_tell_and_asks_a_person_again() {
    let (dev, relay, team) = through_a_relay(Team::new());
    for arrives_late in [false, true] {
        let mut bridge = team.bridge(&relay.url);
        let thread = two_in_one_node(&dev);
        let first = team.asked("first");
        let (path, post) = relay.catch(Fate::HeldBefore, || team.pass(&first));
        bridge.kill();

        let _bridge = team.bridge(&relay.url);
        let again = team.asked("first");
        assert!(
            findings(&again).contains(&format!("The verdict on {} was posted", first.task.job))
        );
        assert_eq!(dev.runs(&thread).len(), 1);
        if arrives_late {
            dev.api.post(&path, &post).is(200);
        } else {
            team.pass(&again);
        }
        second_is_still_open(&dev, &team, &thread);
        assert!(team.tasks().is_empty());
    }
}

#[test]
#[ignore = "needs LangGraph"]
fn a_verdict_that_is_known_not_to_have_arrived_is_posted_once_by_one_of_two_bridges() {
    let (dev, relay, team) = through_a_relay(Team::new());
    let mut bridge = team.bridge(&relay.url);
    let thread = two_in_one_node(&dev);
    let first = team.asked("first");
    bridge.kill();
    team.pass(&first);
    let mut bridges = Vec::new();
    relay.catch(Fate::TurnedDown, || {
        bridges.extend([team.bridge(&relay.url), team.bridge(&relay.url)])
    });
    second_is_still_open(&dev, &team, &thread);
    assert_eq!(
        bridges
            .iter()
            .filter(|bridge| bridge.stdout().contains("standing by"))
            .count(),
        1
    );
}

#[test]
#[ignore = "needs LangGraph"]
fn stopping_with_a_verdict_that_langgraph_is_not_there_to_take_exits_3() {
    let dev = Dev::start();
    let team = Team::new();
    let mut bridge = team.bridge(&dev.api.url);
    two_in_one_node(&dev);
    let first = team.asked("first");
    drop(dev);
    team.pass(&first);
    bridge.signal(rustix::process::Signal::TERM);
    bridge
        .finish()
        .exits(3)
        .says("cannot reach LangGraph")
        .says("when the bridge next runs");
}

#[test]
#[ignore = "needs LangGraph"]
fn a_pass_is_not_posted_once_the_interrupt_has_other_bytes_or_another_answer() {
    let dev = Dev::start();
    let team = Team::new();
    let question = |usd| inbox("pay", paid("ann", usd), &["accept", "ignore"]);
    // The second question has the first's checkpoint, and in one case its very value.
    for usd in [5000, 5] {
        let mut bridge = team.bridge(&dev.api.url);
        let thread = dev.ask(json!([question(5), question(usd)]));
        let first = team.asked("usd: 5)");
        bridge.kill();
        team.pass(&first);
        dev.answer(&thread, "asker", json!([{"type": "ignore"}]));

        let _bridge = team.bridge(&dev.api.url);
        team.decide(
            &team.asked(&format!("usd: {usd})")),
            Verdict::Rejected,
            json!({"note": "No"}),
            &[],
        );
        assert_eq!(
            dev.ended(&thread)["answers"],
            json!([[{"type": "ignore"}], [{"type": "ignore", "args": "No"}]])
        );
    }
}

#[test]
#[ignore = "needs LangGraph"]
fn a_service_with_no_person_does_not_answer_where_the_bridge_cannot_tell() {
    let home = Home::new();
    let steps = r#"[{name = "work", by = "submitter"}, {name = "qa", review = "adversarial", lenses = ["hidden"]}]"#;
    home.write(
        home.data().join("services/auto.toml"),
        format!("name = 'auto'\nstep = {steps}"),
    );
    let (dev, relay, team) = through_a_relay(Team::at(Server::start_in(home, &[])));
    let thread = two_in_one_node(&dev);
    let other_graph = dev.agent("batched", json!([[pay("bob", 6)]]));
    let start = || {
        team.home.spawn(&[
            "bridge",
            "langgraph",
            &relay.url,
            "--service",
            "auto",
            "--graph",
            "asker",
        ])
    };
    let mut killed = None;
    relay.catch(Fate::HeldBefore, || killed = Some(start()));
    drop(killed);
    let bridge = start();
    wait_until("the bridge to give up", || {
        bridge.stdout().contains("it needs a person")
    });
    assert_eq!(dev.runs(&thread).len(), 1);
    assert_eq!(dev.runs(&other_graph).len(), 1);
    assert_eq!(
        team.home
            .run(&["jobs", "--json"])
            .json()
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
#[ignore = "needs LangGraph"]
fn an_edit_that_would_be_an_answer_of_the_wrong_shape_goes_back_to_a_person() {
    let dev = Dev::start();
    let team = Team::new();
    let _bridge = team.bridge(&dev.api.url);
    let thread = dev.agent("per_call", json!([[pay("ann", 50)]]));
    let whole = "{\n  \"to\": \"ann\",\n  \"usd\": 50\n}";
    let slips = [
        ("50", "\"5O\"", "another type", 1),
        (whole, "[]", "not a JSON object", 1),
        ("50", "0.5", "refused", 2),
    ];
    for (old, new, why, runs) in slips {
        team.decide(
            &team.asked("ann"),
            Verdict::Pass,
            json!({}),
            &[("1-pay.json", old, new)],
        );
        let says = findings(&team.asked("ann"));
        assert!(says.contains(why), "{says}");
        assert_eq!(dev.runs(&thread).len(), runs);
    }
    team.pass(&team.asked("ann"));
    dev.ended(&thread);
    assert_eq!(dev.ran(&thread), json!([paid("ann", 50)]));
}

#[test]
#[ignore = "needs LangGraph"]
fn a_job_that_an_owner_cancels_is_not_posted_as_a_rejection() {
    let dev = Dev::start();
    let team = Team::new();
    let bridge = team.bridge(&dev.api.url);
    let thread = dev.agent("batched", json!([[pay("ann", 5)]]));
    let job = team.asked("ann").task.job;
    let owner = team.server.person("olga", &["owner"]);
    block_on(owner.client().cancel(&job)).unwrap();
    wait_until("the bridge to leave it alone", || {
        bridge.stdout().contains(&format!("olga cancelled {job}"))
    });
    assert_eq!(dev.runs(&thread).len(), 1);
}
