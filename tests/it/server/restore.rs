//! Restoring a backup under callers who stay open.

use signoff::client::{Desk, Notice};
use sqlx::{Connection, SqliteConnection};

use super::*;
use crate::support::DEADLINE;

pub(super) fn on_sqlite(home: Home) -> Team {
    Team::at(Server::start_on(None, home, &[]))
}

/// As docs/server.md says.
pub fn back_up(server: &Server) {
    let data = server.home.data();
    block_on(async {
        let url = format!("sqlite:{}", data.join("signoff.db").display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        let backup = data.join("backup.db");
        let vacuum = sqlx::query("VACUUM INTO $1").bind(backup.to_str());
        vacuum.execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    });
}

/// As docs/server.md says.
pub fn restore(server: &mut Server) {
    server.kill();
    let data = server.home.data();
    std::fs::rename(data.join("backup.db"), data.join("signoff.db")).unwrap();
    for name in ["signoff.db-wal", "signoff.db-shm"] {
        std::fs::remove_file(data.join(name)).ok();
    }
    server.restart();
}

#[test]
fn a_stream_that_resumes_after_a_restore_is_reset_and_then_told_all_that_is_new() {
    let mut team = on_sqlite(Home::new());
    let mut events = Events::open(&team.reviewer, None);
    team.submitter.order(&order(json!({})));
    let kept = events.next().unwrap();
    back_up(&team.server);
    team.submitter.order(&order(json!({})));
    let lost = events.next().unwrap();
    restore(&mut team.server);
    let new = team.submitter.order(&order(json!({})));

    let told: Vec<_> = Events::open(&team.reviewer, Some(lost.id))
        .take(2)
        .collect();
    assert_eq!(names(&told), ["stream.reset", "task.opened"]);
    assert_eq!(told[1].data["job"], new["id"]);
    // Neither the reset's own id, nor one that the backup has, is reset.
    for id in [told[0].id, kept.id] {
        assert_eq!(
            Events::open(&team.reviewer, Some(id)).next().unwrap(),
            told[1]
        );
    }
}

#[test]
fn a_desk_lists_afresh_and_drops_the_packets_and_leases_that_the_backup_lacks() {
    let mut team = on_sqlite(Home::new());
    let decided = team.submitter.order(&order(json!({})));
    back_up(&team.server);
    decide(&team.reviewer, &decided, "pass", json!({}));
    let lost = team.submitter.order(&order(json!({})));
    let lost = text(&lost["task"]).into();

    let home = Home::new();
    let desk = block_on(Desk::open(team.reviewer.client(), &home.settings())).unwrap();
    let mut notices = desk.notices();
    let mut next = || {
        let notice = block_on(async { tokio::time::timeout(DEADLINE, notices.recv()).await });
        notice.unwrap().unwrap()
    };
    desk.watch_queue();
    while !matches!(next(), Notice::Queue { .. }) {}
    block_on(desk.packet(&lost)).unwrap();
    block_on(desk.hold(&lost)).unwrap();

    restore(&mut team.server);
    while !matches!(next(), Notice::Restored) {}
    let mut listed = None;
    let mut no_longer_held = None;
    while listed.is_none() || no_longer_held.is_none() {
        match next() {
            Notice::Queue { tasks, .. } => listed = Some(tasks),
            Notice::LeaseLost { task, .. } => no_longer_held = Some(task),
            _ => {}
        }
    }
    assert_eq!(each(&json!(listed), "id"), [decided["task"].clone()]);
    assert!(block_on(desk.packet(&lost)).is_err());
    assert_eq!(no_longer_held, Some(lost));

    let new = team.submitter.order(&order(json!({})));
    while !matches!(next(), Notice::Task(task) if task.id == text(&new["task"])) {}
}
