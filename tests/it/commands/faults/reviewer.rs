//! A reviewer who works through the queue with a `Desk` until killed, and writes down what it was
//! told.

use std::collections::HashMap;
use std::io::Write;
use std::time::Duration;

use jiff::Timestamp;
use signoff::client::{Desk, Notice};
use signoff::packet::{Decision, Task, TaskId, Verdict};
use tokio::time::sleep;

/// A line is a word, or a refusal's code, and a verdict's id.
pub const JOURNAL: &str = "journal";
const PAUSE: Duration = Duration::from_millis(20);

fn note(word: &str, verdict: &str) {
    let mut journal = std::fs::File::options()
        .create(true)
        .append(true)
        .open(JOURNAL)
        .unwrap();
    journal
        .write_all(format!("{word} {verdict}\n").as_bytes())
        .unwrap();
}

pub async fn work(seed: u64) {
    let desk = loop {
        match super::super::desk_from_environment(0).await {
            Ok(desk) => break desk,
            Err(why) => assert!(why.is_transient(), "{why}"),
        }
        sleep(PAUSE).await;
    };
    let mut notices = desk.notices();
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut queue = HashMap::<TaskId, Task>::new();
    desk.watch_queue();
    // It ends with the test that started it, even if that is killed.
    let parent = std::os::unix::process::parent_id();
    while parent == std::os::unix::process::parent_id() {
        while let Ok(notice) = notices.try_recv() {
            hear(notice, &mut queue);
        }
        let mut unsent = desk.outbox();
        for refused in unsent.extract_if(.., |unsent| unsent.refused.is_some()) {
            note(refused.refused.unwrap().code.as_str(), &refused.decision.id);
            desk.discard(&refused.decision.id).ok();
        }
        let now = Timestamp::now();
        let free = queue
            .values()
            .filter(|task| task.held_until.is_none_or(|until| until < now));
        let free: Vec<_> = free
            .filter(|task| unsent.iter().all(|unsent| unsent.task.id != task.id))
            .take(16)
            .collect();
        let Some(task) = dice.choice(free).filter(|_| unsent.len() < 3).cloned() else {
            sleep(PAUSE).await;
            continue;
        };
        if decide(&desk, &task, &mut dice).await.is_none() {
            desk.let_go(&task.id);
            queue.insert(
                task.id.clone(),
                Task {
                    held_until: Some(now + PAUSE * 10),
                    ..task
                },
            );
        }
    }
}

fn hear(notice: Notice, queue: &mut HashMap<TaskId, Task>) {
    match notice {
        Notice::Queue { tasks, first, .. } => {
            queue.retain(|_, _| !first);
            queue.extend(tasks.into_iter().map(|task| (task.id.clone(), task)));
        }
        Notice::Task(task) => drop(queue.insert(task.id.clone(), task)),
        Notice::Closed(task) => drop(queue.remove(&task)),
        Notice::Accepted { verdict, task } => {
            note("accepted", &verdict);
            queue.remove(&task);
        }
        Notice::Restored | Notice::Online(_) | Notice::Outbox(_) | Notice::LeaseLost { .. } => {}
    }
}

/// None if the task could not be had, or was skipped, or its verdict was undone.
async fn decide(desk: &Desk, task: &Task, dice: &mut fastrand::Rng) -> Option<()> {
    let packet = desk.packet(&task.id).await.ok()?;
    desk.hold(&task.id)
        .await
        .ok()
        .filter(|()| dice.u8(..20) > 0)?;
    let mut decision = Decision::new(
        &packet.digest,
        if dice.bool() {
            Verdict::Pass
        } else {
            Verdict::Rejected
        },
    );
    decision.note = Some(decision.id.to_string());
    // A kill between these lines leaves a verdict that may or may not count, so each doubt is
    // written down first.
    note("posting", &decision.id);
    desk.post(task, &decision).unwrap();
    if dice.u8(..20) == 0 && desk.undo(&decision.id).unwrap() {
        note("undone", &decision.id);
        return None;
    }
    note("posted", &decision.id);
    Some(())
}
