//! Each kind of interrupt, as a job and as an answer.

use super::dev::{Dev, inbox, paid, pay};
use super::relay::{KEY, Relay};
use super::*;

#[test]
#[ignore = "needs LangGraph"]
fn several_calls_in_one_interrupt_are_one_job_and_each_gets_its_own_answer() {
    let dev = Dev::start();
    let team = Team::new();
    let command =
        from_page("signoff bridge langgraph").replace("http://127.0.0.1:2024", &dev.api.url);
    let mut shell = team.home.program("sh");
    shell.args(["-c", &format!("exec {command}")]);
    let mut bridge = Process::start(shell, b"");
    let script = json!([[pay("ann", 5), pay("bob", 6), ["wipe", {"path": "old"}]], [pay("cy", 7), pay("dee", 8)]]);
    let thread = dev.agent("batched", script);

    let packet = team.asked("3 calls");
    let files: Vec<_> = packet
        .files
        .iter()
        .map(|file| (file.name.as_str(), file.read_only, file.reference))
        .collect();
    let calls = [
        ("1-pay.json", false, false),
        ("2-pay.json", false, false),
        ("3-wipe.json", true, false),
    ];
    assert_eq!(
        files,
        [&calls[..], &[("conversation.md", false, true)]].concat()
    );
    team.decide(
        &packet,
        Verdict::Pass,
        json!({}),
        &[("2-pay.json", "6", "60")],
    );

    let packet = team.asked("2 calls");
    let conversation = file(&packet, "conversation.md");
    assert!(
        conversation.contains("paid bob $60") && !conversation.contains("requires approval"),
        "{conversation}"
    );
    let finding =
        json!({"lens": "amount", "says": "Too much", "at": {"file": "2-pay.json", "key": "usd"}});
    team.decide(
        &packet,
        Verdict::Flagged,
        json!({"note": "Check the invoices", "findings": [finding]}),
        &[],
    );

    let told = dev.told(&thread);
    assert!(
        told[3].ends_with("Check the invoices")
            && told[4].contains("Check the invoices\n- usd: Too much"),
        "{told:?}"
    );
    let mut ran = dev.ran(&thread).as_array().unwrap().clone();
    ran.sort_by_key(Value::to_string);
    assert_eq!(
        ran,
        [json!({"path": "old"}), paid("ann", 5), paid("bob", 60)]
    );
    wait_until("the job that was sent back to close", || {
        team.home.ok(&["jobs", "--json", "--state", "returned"]) == "[]"
    });
    bridge.signal(rustix::process::Signal::TERM);
    assert_eq!(
        bridge
            .finish()
            .exits(0)
            .stdout
            .matches("resumed with")
            .count(),
        2
    );
}

#[test]
#[ignore = "needs LangGraph"]
fn calls_that_pause_one_by_one_are_decided_in_any_order() {
    let dev = Dev::start();
    let team = Team::new();
    let bridge = team.bridge(&dev.api.url);
    let thread = dev.agent(
        "per_call",
        json!([[pay("ann", 5), pay("bob", 6), ["wipe", {"path": "old"}]]]),
    );
    let [ann, bob, wipe] = ["ann", "bob", "wipe"].map(|words| team.asked(words));
    assert!(wipe.files[0].read_only && !bob.files[0].read_only);
    let hold = dev.home.write("hold-bob", "");
    team.decide(&bob, Verdict::Pass, json!({}), &[("1-pay.json", "6", "60")]);
    wait_until("bob to be paid", || {
        dev.ran(&thread) == json!([paid("bob", 60)])
    });
    team.decide(&wipe, Verdict::Rejected, json!({}), &[]);
    team.pass(&ann);
    // The bridge gets on with another thread while this one is busy.
    dev.agent("per_call", json!([[pay("cy", 7)]]));
    team.asked("cy");
    std::fs::remove_file(hold).unwrap();
    assert!(
        dev.told(&thread)
            .iter()
            .any(|told| told.contains("Do not try it again"))
    );
    assert_eq!(dev.ran(&thread), json!([paid("bob", 60), paid("ann", 5)]));
    assert_eq!(
        bridge.stdout().matches("asks about").count(),
        4,
        "{}",
        bridge.stdout()
    );
}

#[test]
#[ignore = "needs LangGraph"]
fn the_older_shape_gets_its_four_answers_and_offers_only_those_that_it_allows() {
    let dev = Dev::start();
    let team = Team::new();
    let _bridge = team.bridge(&dev.api.url);
    let ask = |action, allowed| inbox(action, json!({"text": "Hallo"}), allowed);
    let all = &["accept", "edit", "respond", "ignore"][..];
    let values = json!([
        ask("one", &["accept"][..]),
        ask("two", all),
        ask("three", all),
        ask("four", all)
    ]);
    let thread = dev.run(json!({"assistant_id": "nested", "input": {"values": values}}));

    let one = team.asked("one");
    assert_eq!(one.verdicts[..], [Verdict::Pass][..]);
    assert!(one.files[0].read_only);
    assert_eq!(one.task.title, r#"one(text: "Hallo") · Check the wording"#);
    assert!(file(&one, "conversation.md").contains("Check the wording"));
    team.pass(&one);
    team.decide(
        &team.asked("two"),
        Verdict::Pass,
        json!({}),
        &[("1-two.json", "Hallo", "Grüß dich")],
    );
    team.decide(
        &team.asked("three"),
        Verdict::Flagged,
        json!({"note": "Too curt"}),
        &[],
    );
    team.decide(
        &team.asked("four"),
        Verdict::Rejected,
        json!({"note": "No"}),
        &[],
    );
    let answers = json!([
        [{"type": "accept", "args": {"action": "one", "args": {"text": "Hallo"}}}],
        [{"type": "edit", "args": {"action": "two", "args": {"text": "Grüß dich"}}}],
        [{"type": "response", "args": "Too curt"}],
        [{"type": "ignore", "args": "No"}],
    ]);
    assert_eq!(dev.ended(&thread)["answers"], answers);
    assert_eq!(dev.ran(&thread), json!([answers]));
}

#[test]
#[ignore = "needs LangGraph"]
fn a_long_text_is_a_file_of_its_own_unless_that_would_hide_or_change_it() {
    let dev = Dev::start();
    let team = Team::new();
    let _bridge = team.bridge(&dev.api.url);
    let code = "a = 1\r\n\tb = 2\r\n\r\n\r\n\r\nc = eval(d)";
    let write = |path, content| {
        inbox(
            "write",
            json!({"path": path, "content": content}),
            &["accept", "edit", "respond"],
        )
    };
    let marked = format!("\u{feff}{code}");
    let like_a_pdf = format!("%PDF-{code}");
    let odd = [
        write("b.docx", code),
        write("c.py", &marked),
        write("d.py", &like_a_pdf),
    ]
    .map(|each| each[0].clone());
    let thread = dev.ask(json!([
        write("first/a.py", code),
        write("second/a.py", code),
        odd
    ]));

    team.decide(
        &team.asked("first"),
        Verdict::Pass,
        json!({}),
        &[("1-write.content.py", "eval", "int")],
    );
    let finding = json!({"lens": "safety", "says": "Runs its input", "at": {"file": "1-write.content.py", "line": 6}});
    team.decide(
        &team.asked("second"),
        Verdict::Flagged,
        json!({"findings": [finding]}),
        &[],
    );
    let packet = team.asked("3 calls");
    let names: Vec<_> = packet.files.iter().map(|file| file.name.as_str()).collect();
    assert_eq!(
        names,
        [
            "1-write.json",
            "1-write.content.txt",
            "2-write.json",
            "3-write.json",
            "conversation.md"
        ]
    );
    team.pass(&packet);

    let answers = &dev.ended(&thread)["answers"];
    assert_eq!(
        answers[0][0]["args"]["args"],
        json!({"path": "first/a.py", "content": code.replace("eval", "int")})
    );
    assert_eq!(answers[1][0]["args"], "- content, line 6: Runs its input");
    assert!(
        (0..3).all(|call| answers[2][call]
            == json!({"type": "accept", "args": odd[call]["action_request"]}))
    );
}

#[test]
#[ignore = "needs LangGraph"]
fn an_order_is_taken_as_it_is_and_an_unknown_shape_is_listed_and_left_alone() {
    let dev = Dev::start();
    let team = Team::new();
    let unknown = [
        json!("Which colour?"),
        json!({"files": [{"name": "a.txt", "text": "a"}], "question": "Delete?"}),
    ];
    let unknown = unknown.map(|value| dev.ask(json!([value])));
    let bridge = team.bridge(&dev.api.url);
    let settings = json!({"configurable": {"customer": "acme"}, "recursion_limit": 77});
    let thread =
        dev.run(json!({"assistant_id": "announce", "input": {"draft": "We lunch today.\n"}, "config": settings}));
    team.decide(
        &team.asked("Announcement"),
        Verdict::Pass,
        json!({}),
        &[("post.md", "lunch", "launch")],
    );
    assert_eq!(
        dev.ended(&thread),
        json!({"draft": "We launch today.\n", "passed": true})
    );

    let resumed = &dev.runs(&thread)[0]["kwargs"]["config"];
    assert_eq!(resumed["configurable"]["customer"], json!("acme"));
    assert_eq!(resumed["recursion_limit"], json!(77));
    for thread in unknown {
        assert_eq!(
            bridge
                .stdout()
                .matches(&format!("{thread}: an interrupt is left alone"))
                .count(),
            1
        );
        assert_eq!(dev.runs(&thread).len(), 1);
    }
    assert!(team.tasks().is_empty());
}

#[test]
#[ignore = "needs LangGraph"]
fn every_page_is_read_with_the_key_and_runs_that_end_elsewhere_leave_the_queue() {
    let dev = Dev::start();
    let mut team = Team::new();
    let relay = Relay::to(&dev.api);
    team.home
        .run(&["bridge", "langgraph", &relay.url])
        .exits(2)
        .says("set LANGGRAPH_API_KEY");
    team.home = team.home.with("LANGSMITH_API_KEY", KEY);
    let threads: Vec<_> = (0..5)
        .map(|usd| dev.agent("batched", json!([[pay("ann", usd)]])))
        .collect();
    let mut bridge = team.bridge(&relay.url);
    wait_until("five tasks", || team.tasks().len() == 5);

    let approve = json!({"decisions": [{"type": "approve"}]});
    dev.answer(&threads[0], "batched", approve.clone());
    http::send(
        dev.api
            .request("DELETE", &format!("/threads/{}", threads[1])),
    )
    .unwrap()
    .is(204);
    wait_until("three tasks", || team.tasks().len() == 3);
    bridge.kill();
    dev.answer(&threads[2], "batched", approve);
    let _bridge = team.bridge(&relay.url);
    wait_until("two tasks", || team.tasks().len() == 2);

    team.server.restart();
    team.pass(&team.asked("usd: 4"));
    dev.ended(&threads[4]);
    assert_eq!(dev.ran(&threads[4]), json!([paid("ann", 4)]));
    assert_eq!(dev.ran(&threads[3]), json!([]));
}
