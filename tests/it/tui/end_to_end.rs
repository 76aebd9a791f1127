//! The real binary, by keyboard, against the real service.

use serde_json::{Value, json};

use super::driven::Driven;
use super::pty::Terminal;
use super::samples::{packet, strings, text};
use crate::support::{Api, Home, Server, corpus, wait_for};

fn jobs(home: &Home) -> Vec<Value> {
    home.run(&["jobs", "--json"])
        .exits(0)
        .json()
        .as_array()
        .unwrap()
        .clone()
}

pub fn job_in(api: &Api, job: &Value, state: &str) -> Value {
    let path = format!("/jobs/{}", job["id"].as_str().unwrap());
    wait_for(state, || {
        Some(api.get(&path).is(200)).filter(|job| job["state"] == state)
    })
}

fn people(job: &Value) -> Vec<&Value> {
    job["reviews"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|review| review["by"].is_string())
        .collect()
}

#[test]
fn from_the_queue_to_a_verdict_in_the_service() {
    let server = Server::start(&[]);
    let (submitter, reviewer) = (
        server.person("pipeline", &["submitter"]),
        server.person("linguist", &["reviewer"]),
    );
    let home = reviewer.home();
    let mut terminal = Terminal::start(&home, &[]);
    terminal.sees("Nothing is waiting");
    let (first, second) = (
        submitter.order(&strings()),
        submitter.order(&text("next.txt", "The next packet\n", &[])),
    );
    terminal
        .sees("2 waiting")
        .enter()
        .sees("0 of 5 ruled")
        .send("tx")
        .sees("2 of 5 ruled");
    terminal
        .decide("r", "see the rulings")
        .sees("The next packet")
        .decide("R", "")
        .sees("Nothing is waiting");
    assert!(
        terminal.bytes().contains(&7),
        "no bell rang for the first job"
    );
    assert_eq!(terminal.send("q").exit_code(), 0);

    let review = people(&job_in(&submitter, &first, "returned"))[0].clone();
    assert_eq!(
        (&review["by"], &review["note"]),
        (&json!("linguist"), &json!("see the rulings"))
    );
    assert_eq!(
        review["rulings"],
        json!({"f1": "confirmed", "f2": "dismissed"})
    );
    job_in(&submitter, &second, "stopped");

    let mut terminal = Terminal::start(&home, &[]);
    terminal
        .sees("● live")
        .send("H")
        .sees("sent back Checkout")
        .send("check")
        .sees("check")
        .enter();
    terminal
        .sees("sent back by linguist · read only")
        .sees("see the rulings")
        .send("a")
        .sees("can only be read");
}

#[test]
fn held_keys_and_pastes_decide_nothing() {
    let home = Home::new();
    home.write("order.json", strings().to_string());
    home.ok(&["submit", "--order", "order.json"]);
    let mut terminal = Terminal::start(&home, &[]);
    terminal.sees("1 waiting");
    for key in ["\r", "a"] {
        for _ in 0..25 {
            terminal.send(key);
            std::thread::sleep(std::time::Duration::from_millis(30));
        }
        terminal.sees("0 of 5 ruled");
    }
    terminal
        .sees("Esc not yet")
        .send("\x1b")
        .no_longer_sees("Esc not yet");
    terminal
        .send("\x1b[200~a\r\x1b[201~")
        .sees("ignored")
        .send("a\r")
        .sees("decides nothing");
    assert_eq!(terminal.send("\x03").exit_code(), 0);
    assert_eq!(jobs(&home)[0]["state"], "waiting");
}

#[test]
fn a_verdict_just_before_a_kill_arrives_once_after_the_next_start() {
    let server = Server::start(&[]);
    let (submitter, home) = (
        server.person("pipeline", &["submitter"]),
        server.person("linguist", &["reviewer"]).home(),
    );
    let job = submitter.order(&strings());
    home.configure("undo_seconds = 600\n");
    // Dropping it kills the program.
    Terminal::start(&home, &[])
        .sees("1 waiting")
        .enter()
        .sees("0 of 5")
        .decide("a", "")
        .sees("You passed");
    job_in(&submitter, &job, "waiting");
    for _ in 0..2 {
        assert_eq!(
            Terminal::start(&home, &[])
                .sees("Nothing is waiting")
                .send("q")
                .exit_code(),
            0
        );
    }
    assert_eq!(people(&job_in(&submitter, &job, "done")).len(), 1);
}

#[test]
fn rulings_survive_a_kill() {
    let home = Home::new();
    home.write("order.json", strings().to_string());
    home.ok(&["submit", "--order", "order.json"]);
    let mut terminal = Terminal::start(&home, &[]);
    terminal
        .sees("1 waiting")
        .enter()
        .sees("0 of 5")
        .send("yx")
        .sees("2 of 5");
    let has_both = |path: &std::path::Path| {
        std::fs::read_to_string(path).is_ok_and(|text| text.contains("\"dismissed\""))
    };
    fn any_file(folder: &std::path::Path, holds: &dyn Fn(&std::path::Path) -> bool) -> bool {
        let is_kept = |path: &std::path::Path| {
            path.extension().is_some_and(|ending| ending == "json") && holds(path)
        };
        std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| is_kept(&entry.path()) || any_file(&entry.path(), holds))
    }
    crate::support::wait_until("the draft", || any_file(&home.data(), &has_both));
    drop(terminal);
    Terminal::start(&home, &[])
        .sees("1 waiting")
        .enter()
        .sees("2 of 5");
}

#[test]
fn two_windows_take_turns_with_one_draft() {
    let home = Home::new();
    home.write("order.json", strings().to_string());
    home.ok(&["submit", "--order", "order.json"]);
    let [mut first, mut second] = [(); 2].map(|()| Terminal::start(&home, &[]));
    second.sees("became");
    first
        .sees("1 waiting")
        .enter()
        .sees("0 of 5")
        .send("y")
        .sees("1 of 5");
    second
        .enter()
        .sees("open in another window")
        .send("x")
        .sees("Go on in the other window")
        .send("q")
        .sees("Preview");
    assert_eq!(first.send("qq").exit_code(), 0);
    second
        .enter()
        .sees("1 of 5")
        .send("x")
        .sees("2 of 5")
        .decide("r", "")
        .sees("Nothing is waiting");
    assert_eq!(second.send("q").exit_code(), 0);
    assert_eq!(
        people(&jobs(&home)[0])[0]["rulings"],
        json!({"f1": "confirmed", "f2": "dismissed"})
    );
}

#[test]
fn packets_at_hand_are_decided_offline_and_sent_later() {
    let mut server = Server::start(&[]);
    let (submitter, home) = (
        server.person("pipeline", &["submitter"]),
        server.person("linguist", &["reviewer"]).home(),
    );
    home.configure("undo_seconds = 0\n");
    let job = submitter.order(&strings());
    let mut terminal = Terminal::start(&home, &[]);
    terminal.sees("became");
    server.kill();
    terminal
        .sees("offline")
        .enter()
        .sees("0 of 5")
        .decide("a", "")
        .sees("1 unsent");
    server.restart();
    terminal.sees("● live").no_longer_sees("unsent");
    job_in(&submitter, &job, "done");
}

#[test]
fn a_verdict_that_lost_a_race_is_shown_with_the_winners_and_can_be_recovered() {
    let server = Server::start(&[]);
    let (submitter, rival) = (
        server.person("pipeline", &["submitter"]),
        server.person("rival", &["reviewer"]),
    );
    let home = server.person("linguist", &["reviewer"]).home();
    home.configure("undo_seconds = 0\n");
    submitter.order(&strings());
    let packet = rival.post("/tasks/claim", &json!({})).is(200);
    let mut terminal = Terminal::start(&home, &[]);
    terminal
        .sees("held by rival")
        .enter()
        .sees("0 of 5")
        .send("t")
        .sees("1 of 5");
    let verdict = json!({"id": "first", "digest": packet["digest"], "verdict": "rejected", "note": "out of date"});
    rival
        .post(
            &format!("/tasks/{}/verdict", packet["task"]["id"].as_str().unwrap()),
            &verdict,
        )
        .is(200);
    terminal
        .sees("closed elsewhere")
        .decide("a", "my own note")
        .sees("1 refused");
    terminal
        .send("U")
        .sees("my own note")
        .send("1")
        .sees("Saved in");
    let saved = std::fs::read_dir(home.data().join("recovered"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    assert!(
        home.read(saved.join("work/de.json"))
            .contains("{count} Artikel")
    );
    terminal
        .send("U")
        .sees("See the verdict")
        .send("2")
        .sees("rejected by rival")
        .sees("out of date");
    terminal
        .send("U")
        .sees("Discard")
        .send("3")
        .no_longer_sees("1 refused");
}

#[test]
fn a_blind_packet_shows_the_findings_only_after_a_first_look_and_can_be_handed_off() {
    let home = Home::new();
    let service = "name = \"blind\"\n[[step]]\nname = \"work\"\nby = \"submitter\"\n\
        [[step]]\nname = \"look\"\nreview = \"adversarial\"\nby = \"linguist\"\nblind = true\nhand_off = [\"lead\"]\n";
    home.write(home.data().join("services/blind.toml"), service);
    home.write("order.json", strings().to_string());
    home.ok(&["submit", "--order", "order.json", "--service", "blind"]);
    let mut terminal = Terminal::start(&home, &[]);
    assert!(
        !terminal
            .sees("◐ blind")
            .enter()
            .sees("Blind first look")
            .text()
            .contains("became")
    );
    terminal
        .send("jc")
        .sees("Your finding")
        .send("Wrong name")
        .sees("Wrong name")
        .enter()
        .no_longer_sees("Your finding");
    terminal
        .decide("r", "")
        .sees("Your first look is kept")
        .sees("became")
        .sees("you marked this too");
    terminal
        .send("h")
        .sees("Hand off to")
        .send("1")
        .sees("Hand off to lead")
        .send("yours now")
        .sees("yours now")
        .enter();
    terminal.sees("handed it off");
}

#[test]
fn a_document_amended_elsewhere_is_swapped_in() {
    let home = Home::new();
    home.write("terms.txt", "twelve months\n");
    home.write("my copy.txt", "three months\n");
    let mut terminal = Terminal::start(&home, &["review", "terms.txt"]);
    terminal
        .sees("● live")
        .send(":replace gone.txt")
        .sees("gone.txt")
        .enter()
        .sees("cannot read gone.txt");
    terminal
        .send(":replace my copy.txt")
        .sees("my copy.txt")
        .enter()
        .sees("three months");
    terminal
        .send("u")
        .sees("twelve months")
        .send(":replace my\\ copy.txt")
        .sees("copy.txt")
        .enter()
        .sees("three months");
    assert_eq!(terminal.decide("a", "").exit_code(), 0);
    assert_eq!(home.read("terms.txt"), "three months\n");
}

#[test]
fn the_work_is_read_while_a_slow_lens_looks_and_a_pass_waits_for_its_findings() {
    let home = Home::new();
    home.configure("[lens.slow]\nrun = [\"sh\", \"./slow.sh\"]\n");
    let found = r#"{"findings": [{"says": "Too vague", "at": {"line": 1}}]}"#;
    home.write(
        "slow.sh",
        format!(
            "until [ -e '{}' ]; do sleep 0.05; done; echo '{found}'",
            home.path("go").display()
        ),
    );
    home.write("a.txt", "Some words\n");
    let mut terminal = Terminal::start(&home, &["review", "a.txt", "--lens", "slow"]);
    terminal
        .sees("Some words")
        .sees("still looking: running")
        .decide("a", "")
        .sees("Waiting for the lenses");
    home.write("go", "");
    terminal
        .sees("just finished, with 1 finding")
        .no_longer_sees("still looking")
        .send("\x1b")
        .sees("Too vague");
    assert_eq!(
        terminal.no_longer_sees("Esc not yet").send("q").exit_code(),
        3
    );
}

fn orders(name: &str) -> Vec<Value> {
    std::fs::read_to_string(corpus(name))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_real_finding_is_marked_on_its_words() {
    let squeezed = |words: &str| words.split_whitespace().collect::<String>();
    let mut seen = 0;
    for order in orders("orders/ted-en-de.jsonl") {
        let packet = packet(order, 1);
        let findings = &packet.reviews[0].findings;
        let mut wanted: Vec<_> = findings
            .iter()
            .filter_map(|finding| finding.quote())
            .map(squeezed)
            .collect();
        let mut ui = Driven::open(packet.clone(), (120, 30));
        for _ in findings {
            let marked = squeezed(&ui.keys("n").marked());
            wanted
                .iter()
                .position(|quote| *quote == marked)
                .map(|found| wanted.swap_remove(found));
        }
        assert!(wanted.is_empty(), "{}: {wanted:?}", packet.task.title);
        seen += findings.len();
    }
    assert_eq!(seen, 3_824);
}

#[test]
#[ignore = "needs the corpus"]
fn real_translations_are_worked_through_here_and_on_a_server() {
    let server = Server::start(&[]);
    let shared = (
        server.person("pipeline", &["submitter"]).home(),
        server.person("linguist", &["reviewer"]).home(),
    );
    let alone = Home::new();
    for (submitter, reviewer) in [(&alone, &alone), (&shared.0, &shared.1)] {
        let ids = submitter.ok(&[
            "submit",
            "--order",
            corpus("orders/ted-en-de.jsonl").to_str().unwrap(),
        ]);
        let mut terminal = Terminal::start(reviewer, &[]);
        terminal.sees("65 waiting").enter();
        for left in (0..65).rev() {
            terminal
                .sees(&format!(" {left} more waiting"))
                .sees("Findings")
                .send("xYYYYYY")
                .decide("r", "ruled");
        }
        assert_eq!(terminal.sees("Nothing is waiting").send("q").exit_code(), 0);
        let jobs = jobs(submitter);
        assert!(jobs.iter().all(|job| job["state"] == "returned"));
        let rulings = jobs.iter().map(|job| {
            people(job)[0]["rulings"]
                .as_object()
                .map_or(0, |rulings| rulings.len())
        });
        assert_eq!(rulings.sum::<usize>(), 3_824);
        submitter.ok(&["export", ids.lines().next().unwrap(), "out"]);
        let exported: Value =
            serde_json::from_str(&submitter.read("out/review/review.json")).unwrap();
        assert_eq!(exported["verdict"], "flagged");
        assert_eq!(
            exported["rulings"]
                .as_object()
                .unwrap()
                .values()
                .filter(|ruling| *ruling == "dismissed")
                .count(),
            1
        );
    }
}
