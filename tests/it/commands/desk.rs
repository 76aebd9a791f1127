//! The queue's mirror, leases, drafts and offline work.

use serde_json::json;
use signoff::client::Notice;
use signoff::packet::{Digest, Task, TaskId, Verdict};

use super::{Seat, Team, decision, files_in};
use crate::support::{Api, Home, Server, block_on, wait_until};

impl Seat {
    /// A whole listing.
    fn listing(&mut self) -> Vec<Task> {
        let mut all = Vec::new();
        self.next(|notice| {
            let Notice::Queue { tasks, first, last } = notice else {
                return None;
            };
            assert_eq!(first, all.is_empty());
            all.extend(tasks);
            last.then_some(())
        });
        all
    }
}

fn holder(api: &Api, task: &str) -> Option<String> {
    block_on(api.client().packet(&task.into()))
        .unwrap()
        .task
        .held_by
}

#[test]
fn the_mirror_lists_every_page_in_order() {
    let team = Team::new();
    let home = Home::new();
    let order = format!("{}\n", json!({"files": [{"name": "a.txt", "text": "a"}]}));
    team.home
        .run_with_input(&["submit", "--order", "-"], order.repeat(210))
        .exits(0);
    let mut seat = Seat::open(&team.reviewer, &home, 0);
    seat.desk.watch_queue();
    let tasks = seat.listing();
    assert!(tasks.len() == 210 && tasks.is_sorted_by(|a, b| a.rank < b.rank));
}

#[test]
fn events_resume_after_a_restart_with_no_gap_repeat_or_new_listing() {
    let mut team = Team::new();
    let home = Home::new();
    let mut seat = Seat::open(&team.reviewer, &home, 0);
    seat.desk.watch_queue();
    assert_eq!(seat.listing(), []);
    let change = |notice| match notice {
        Notice::Task(task) => Some(format!("open {}", task.id)),
        Notice::Closed(task) => Some(format!("closed {task}")),
        Notice::Queue { .. } => Some("listing".into()),
        _ => None,
    };
    let before = team.queue("before").task;
    assert_eq!(seat.next(change), format!("open {}", before.id));

    let twin = team.server.twin();
    team.server.kill();
    seat.until_online(false);
    let meanwhile = Api::new(&twin.url, &team.submitter.token);
    let during = meanwhile.order(&json!({"files": [{"name": "a.txt", "text": "during"}]}));
    meanwhile
        .post(&format!("/jobs/{}/cancel", before.job), &json!({}))
        .is(200);
    team.server.restart();
    let after = team.queue("after").task;
    let during = during["task"].as_str().unwrap();
    let expected = [
        format!("open {during}"),
        format!("closed {}", before.id),
        format!("open {}", after.id),
    ];
    assert_eq!([(); 3].map(|()| seat.next(change)), expected);
}

#[test]
fn the_mirror_leaves_out_tasks_that_the_person_may_not_do() {
    let team = Team::new();
    let home = Home::new();
    let both = team.server.person("bo", &["submitter", "reviewer"]);
    let mut seat = Seat::open(&both, &home, 0);
    seat.desk.watch_queue();
    seat.listing();
    both.order(&json!({"files": [{"name": "own.txt", "text": "own"}]}));
    let others = team.queue("another's").task.id;
    assert_eq!(
        seat.next(|notice| if let Notice::Task(task) = notice {
            Some(task.id)
        } else {
            None
        }),
        others
    );
}

#[test]
fn a_lease_is_renewed_until_it_is_let_go() {
    let team = Team::at(Server::start(&["--lease-seconds", "3"]));
    let home = Home::new();
    let task = team.queue("one").task.id;
    let other = team.server.person("oli", &["reviewer"]);
    let seat = Seat::open(&team.reviewer, &home, 0);
    block_on(seat.desk.packet(&task)).unwrap();
    assert_eq!(holder(&other, &task), None, "reading ahead takes no lease");

    block_on(seat.desk.hold(&task)).unwrap();
    let until = || {
        block_on(other.client().packet(&task))
            .unwrap()
            .task
            .held_until
    };
    let first = until();
    wait_until("a renewal", || until() > first);
    let refusal = block_on(Seat::open(&other, &home, 0).desk.hold(&task)).unwrap_err();
    assert_eq!(refusal.problem().unwrap().code.as_str(), "held");
    seat.desk.let_go(&task);
    wait_until("the release", || holder(&other, &task).is_none());
}

#[test]
fn letting_go_and_holding_again_ends_held_and_closing_releases() {
    let team = Team::new();
    let home = Home::new();
    let task = team.queue("one").task.id;
    let seat = Seat::open(&team.reviewer, &home, 0);
    for _ in 0..10 {
        seat.desk.let_go(&task);
        block_on(seat.desk.hold(&task)).unwrap();
        assert_eq!(holder(&team.reviewer, &task).as_deref(), Some("rae"));
    }
    block_on(seat.desk.close());
    assert_eq!(holder(&team.reviewer, &task), None);
}

#[test]
fn a_task_that_closes_under_its_holder_is_reported() {
    let team = Team::at(Server::start(&["--lease-seconds", "1"]));
    let home = Home::new();
    let task = team.queue("one").task;
    let mut seat = Seat::open(&team.reviewer, &home, 0);
    block_on(seat.desk.hold(&task.id)).unwrap();
    team.submitter
        .post(&format!("/jobs/{}/cancel", task.job), &json!({}))
        .is(200);
    assert_eq!(
        seat.next(|notice| if let Notice::LeaseLost { task, .. } = notice {
            Some(task)
        } else {
            None
        }),
        task.id.as_str()
    );
}

#[test]
fn a_draft_belongs_to_its_bytes_its_person_and_its_store_at_any_address() {
    let team = Team::new();
    let home = Home::new();
    let draft = json!({"note": "half a thought"});
    Seat::open(&team.reviewer, &home, 0)
        .desk
        .save_draft(&TaskId::from("../task"), &Digest::from("sha256:1"), &draft)
        .unwrap();
    let load = |api: &Api, digest: &str| {
        let desk = Seat::open(api, &home, 0).desk;
        desk.load_draft(&TaskId::from("../task"), &Digest::from(digest))
    };
    let twin = team.server.twin();
    let other_store = Team::new();
    assert_eq!(
        load(&Api::new(&twin.url, &team.reviewer.token), "sha256:1"),
        Some(draft)
    );
    assert_eq!(load(&team.reviewer, "sha256:2"), None);
    assert_eq!(load(&team.submitter, "sha256:1"), None);
    assert_eq!(load(&other_store.reviewer, "sha256:1"), None);
}

#[test]
fn packets_at_hand_are_read_and_decided_offline_after_a_new_start() {
    let mut team = Team::new();
    let home = Home::new();
    let [read, unread] = ["read", "unread"].map(|text| team.queue(text));
    let earlier = Seat::open(&team.reviewer, &home, 0);
    block_on(earlier.desk.packet(&read.task.id)).unwrap();
    let stored = || {
        let is_packet = |path: &std::path::PathBuf| {
            path.parent().unwrap().ends_with("packets") && path.extension().is_some()
        };
        files_in(&home.data()).into_iter().filter(is_packet).count()
    };
    wait_until("the packet to be stored", || stored() == 1);
    block_on(earlier.desk.close());
    team.server.kill();

    let mut seat = Seat::open(&team.reviewer, &home, 0);
    seat.until_online(false);
    seat.desk.watch_queue();
    assert_eq!(seat.listing(), std::slice::from_ref(&read.task));
    assert_eq!(*block_on(seat.desk.packet(&read.task.id)).unwrap(), read);
    assert!(
        block_on(seat.desk.packet(&unread.task.id))
            .unwrap_err()
            .is_transient()
    );
    block_on(seat.desk.hold(&read.task.id)).unwrap();
    let verdict = decision(&read, Verdict::Pass);
    seat.desk
        .save_draft(&read.task.id, &read.digest, &json!("draft"))
        .unwrap();
    seat.desk.post(&read.task, &verdict).unwrap();
    #[cfg(unix)]
    for path in files_in(&home.data())
        .iter()
        .flat_map(|file| [file.as_path(), file.parent().unwrap()])
    {
        let mode = std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap());
        assert_eq!(mode & 0o077, 0, "{path:?}");
        assert!(
            !std::fs::read_to_string(path)
                .unwrap_or_default()
                .contains(&team.reviewer.token)
        );
    }

    team.server.restart();
    seat.until_accepted(&verdict.id);
    assert_eq!(team.job(&read.task.job)["state"], "done");
    assert_eq!(seat.desk.load_draft(&read.task.id, &read.digest), None);
    wait_until("the packet to be removed", || stored() == 0);
}
