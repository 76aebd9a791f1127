//! A verdict is never lost, doubled or accidental.

use std::path::PathBuf;

use serde_json::json;
use signoff::client::{Client, Desk, Unsent};
use signoff::packet::{Packet, ProblemCode, Ruling, TaskId, Verdict};

use super::{Seat, Team, decision, desk_from_environment, files_in, this_test_again};
use crate::support::{Api, Home, block_on, wait_until};

/// An undo time that no test outlasts.
const LONG: u64 = 3600;

fn verdicts(team: &Team, packet: &Packet) -> usize {
    team.job(&packet.task.job)["reviews"]
        .as_array()
        .unwrap()
        .len()
}

fn outbox_files(home: &Home) -> Vec<PathBuf> {
    files_in(&home.data())
        .into_iter()
        .filter(|path| path.parent().unwrap().ends_with("outbox"))
        .collect()
}

#[test]
fn an_undone_verdict_never_leaves_and_closing_sends_the_rest_at_once() {
    let team = Team::new();
    let home = Home::new();
    let packets = ["undone", "kept"].map(|text| team.queue(text));
    let desk = Seat::open(&team.reviewer, &home, LONG).desk;
    let [undone, kept] = packets.each_ref().map(|packet| {
        let verdict = decision(packet, Verdict::Pass);
        desk.post(&packet.task, &verdict).unwrap();
        verdict.id
    });
    assert!(
        desk.discard(&kept).is_err(),
        "only a refused one can be discarded"
    );
    assert!(desk.undo(&undone).unwrap());
    assert_eq!(block_on(desk.close()), []);
    assert!(!desk.undo(&kept).unwrap());
    assert_eq!(packets.map(|packet| verdicts(&team, &packet)), [0, 1]);
    assert_eq!(outbox_files(&home), [] as [PathBuf; 0]);
}

#[test]
fn sending_and_undoing_never_both_take_a_verdict() {
    let team = Team::new();
    let home = Home::new();
    let desk = Seat::open(&team.reviewer, &home, 0).desk;
    let outcomes = (0..30).map(|n| {
        let packet = team.queue("one");
        let verdict = decision(&packet, Verdict::Pass);
        desk.post(&packet.task, &verdict).unwrap();
        // Spreads the undos across the moment when sending takes it.
        std::thread::sleep(std::time::Duration::from_micros(n * n * 3));
        (desk.undo(&verdict.id).unwrap(), packet)
    });
    let outcomes: Vec<_> = outcomes.collect();
    assert_eq!(block_on(desk.close()), []);
    for (undone, packet) in outcomes {
        assert_eq!(verdicts(&team, &packet), usize::from(!undone));
    }
}

#[test]
fn another_process_leaves_a_verdict_alone_until_its_maker_is_killed_and_then_sends_it_once() {
    if let Ok(task) = std::env::var("SIGNOFF_TEST_POST") {
        let desk = block_on(desk_from_environment(LONG)).unwrap();
        let packet = block_on(desk.packet(&TaskId::from(task))).unwrap();
        desk.post(&packet.task, &decision(&packet, Verdict::Pass))
            .unwrap();
        println!("posted");
        return std::thread::sleep(crate::support::DEADLINE * 2);
    }
    let team = Team::new();
    let packet = team.queue("one");
    let home = team.reviewer.home();
    let mut maker = this_test_again(&home, "SIGNOFF_TEST_POST", &packet.task.id);
    wait_until("the verdict", || maker.stdout().contains("posted"));
    home.run(&["jobs"]);
    assert_eq!(verdicts(&team, &packet), 0, "it is still in its undo time");
    maker.kill();
    for mut next in [(); 3].map(|()| home.spawn(&["jobs"])) {
        next.finish();
    }
    assert_eq!(verdicts(&team, &packet), 1);
    assert_eq!(outbox_files(&home), [] as [PathBuf; 0]);
}

#[test]
fn a_verdict_that_lost_a_race_is_kept_with_the_reason_until_it_is_discarded() {
    let team = Team::new();
    let packet = team.queue("one");
    let loser = team.server.person("lou", &["reviewer"]);
    let home = loser.home();
    let mut seat = Seat::open(&loser, &home, 0);
    team.decide(&packet.task.job, Verdict::Pass, &[]);
    let verdict = decision(&packet, Verdict::Rejected);
    seat.desk
        .save_draft(&packet.task.id, &packet.digest, &json!("notes"))
        .unwrap();
    seat.desk.post(&packet.task, &verdict).unwrap();
    let refusal = seat.until_refused().refused.unwrap();
    assert_eq!(refusal.code.as_str(), "task_closed");
    block_on(seat.desk.close());
    home.run(&["jobs"]).says("was refused");

    let desk = Seat::open(&loser, &home, 0).desk;
    assert_eq!(
        desk.outbox()
            .into_iter()
            .map(|kept| (kept.decision, kept.refused))
            .collect::<Vec<_>>(),
        [(verdict.clone(), Some(refusal))]
    );
    assert_eq!(
        desk.load_draft(&packet.task.id, &packet.digest),
        Some(json!("notes"))
    );
    assert_eq!(
        block_on(desk.client().reopen(&packet.task.id)).unwrap().by,
        "rae"
    );
    desk.discard(&verdict.id).unwrap();
    assert!(desk.outbox().is_empty() && outbox_files(&home).is_empty());
}

/// Posts a pass of a task that a colleague holds, and gives it once it has been refused.
fn refused_as_held(seat: &mut Seat, packet: &Packet) -> Unsent {
    let verdict = decision(packet, Verdict::Pass);
    seat.desk.post(&packet.task, &verdict).unwrap();
    let refused = seat.until_refused();
    assert_eq!(refused.refused.as_ref().unwrap().code, ProblemCode::Held);
    assert!(refused.can_be_retried());
    refused
}

/// A task, and the client of a colleague who holds it.
fn held_by_a_colleague(team: &Team) -> (Packet, Client) {
    let packet = team.queue("one");
    let colleague = team.server.person("lou", &["reviewer"]).client();
    block_on(colleague.renew(&packet.task.id)).unwrap();
    (packet, colleague)
}

#[test]
fn a_verdict_that_was_refused_as_held_can_be_sent_again_and_counts_once() {
    let team = Team::new();
    let (packet, colleague) = held_by_a_colleague(&team);
    let home = team.reviewer.home();
    let mut seat = Seat::open(&team.reviewer, &home, 0);
    let verdict = refused_as_held(&mut seat, &packet).decision.id;

    seat.desk.retry(&verdict).unwrap();
    assert!(seat.until_refused().can_be_retried(), "it is still held");
    block_on(seat.desk.close());

    block_on(colleague.release(&packet.task.id)).unwrap();
    home.run(&["jobs"])
        .says("To send it again or discard it, run `signoff` and press U");
    assert_eq!(verdicts(&team, &packet), 0, "nothing resends it unasked");

    let mut seat = Seat::open(&team.reviewer, &home, LONG);
    seat.desk.retry(&verdict).unwrap();
    seat.until_accepted(&verdict);
    assert_eq!(block_on(seat.desk.close()), []);
    assert_eq!(verdicts(&team, &packet), 1);
    assert!(seat.desk.retry(&verdict).is_err());
}

#[test]
fn a_later_verdict_is_never_overtaken_by_a_retry_and_replaces_the_refused_one() {
    let team = Team::new();
    let home = Home::new();
    let (packet, colleague) = held_by_a_colleague(&team);
    let mut seat = Seat::open(&team.reviewer, &home, 0);
    let pass = refused_as_held(&mut seat, &packet).decision.id;
    block_on(seat.desk.close());
    block_on(colleague.release(&packet.task.id)).unwrap();

    let desk = Seat::open(&team.reviewer, &home, LONG).desk;
    let rejection = decision(&packet, Verdict::Rejected);
    desk.post(&packet.task, &rejection).unwrap();
    let why = desk.retry(&pass).unwrap_err().to_string();
    assert!(why.contains("another verdict of yours"), "{why}");
    assert_eq!(block_on(desk.close()), []);
    assert_eq!(team.job(&packet.task.job)["state"], "stopped");
    assert_eq!(outbox_files(&home), [] as [PathBuf; 0]);
}

#[test]
fn a_verdict_outlasts_its_token() {
    let team = Team::new();
    let home = Home::new();
    let packet = team.queue("one");
    let desk = Seat::open(&team.reviewer, &home, LONG).desk;
    desk.post(&packet.task, &decision(&packet, Verdict::Pass))
        .unwrap();
    team.server.home.ok(&["token", "revoke", "rae"]);
    assert!(matches!(&block_on(desk.close())[..], [unsent] if unsent.refused.is_none()));
    assert!(desk.trouble().unwrap().contains("token"));
    home.ok(&[
        "login",
        &team.server.url,
        "--token",
        &team.server.token("rae", &["reviewer"]),
    ]);
    assert_eq!(verdicts(&team, &packet), 1);
}

/// Leaves a verdict in `home`'s outbox, with the service down, and gives its file.
fn strand(team: &mut Team, home: &Home) -> PathBuf {
    let packet = team.queue("one");
    let desk = Seat::open(&team.reviewer, home, LONG).desk;
    team.server.kill();
    desk.post(&packet.task, &decision(&packet, Verdict::Pass))
        .unwrap();
    assert_eq!(block_on(desk.close()).len(), 1);
    outbox_files(home)
        .into_iter()
        .find(|path| path.extension().unwrap() == "json")
        .unwrap()
}

#[test]
fn a_verdict_is_not_sent_to_another_store() {
    let mut team = Team::new();
    let other = Team::new();
    let home = Home::new();
    let file = strand(&mut team, &home);
    let before = home.read(&file);
    assert_eq!(
        block_on(Seat::open(&other.reviewer, &home, 0).desk.close()),
        []
    );
    assert_eq!(home.read(&file), before);
}

#[test]
fn the_first_format_opens_whole_and_a_newer_one_is_refused_untouched() {
    let mut team = Team::new();
    let home = Home::new();
    let file = strand(&mut team, &home);
    let open = |api: &Api| block_on(Desk::open(api.client(), &home.settings()));
    let first = include_str!("stored/outbox-1.json");
    home.write(&file, first);
    let [unsent] = &open(&team.reviewer).unwrap().outbox()[..] else {
        panic!("one verdict")
    };
    let mut stored = serde_json::from_str::<serde_json::Value>(first).unwrap()["value"].take();
    assert_eq!(
        serde_json::to_value(&unsent.decision).unwrap(),
        stored["decision"].take()
    );
    assert_eq!(unsent.decision.rulings["f1"], Ruling::Confirmed);
    assert_eq!(&*unsent.task.title, "Checkout strings");
    assert_eq!(
        unsent.refused.as_ref().unwrap().code.as_str(),
        "task_closed"
    );

    let newer = r#"{"version": 2, "verdicts": []}"#;
    home.write(&file, newer);
    assert!(
        open(&team.reviewer)
            .err()
            .unwrap()
            .to_string()
            .contains("newer signoff")
    );
    assert_eq!(home.read(&file), newer);
}

#[test]
fn a_verdict_that_cannot_be_stored_is_an_error_and_is_not_sent() {
    let team = Team::new();
    let home = Home::new();
    let packet = team.queue("one");
    let desk = Seat::open(&team.reviewer, &home, 0).desk;
    home.write(
        home.data().join("desks"),
        "a file, where a folder is needed",
    );
    assert!(
        desk.post(&packet.task, &decision(&packet, Verdict::Pass))
            .unwrap_err()
            .to_string()
            .contains("desks")
    );
    assert_eq!(block_on(desk.close()), []);
    assert_eq!(verdicts(&team, &packet), 0);
}
