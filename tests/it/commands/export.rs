use axum::{Json, Router};
use serde_json::{Value, json};
use signoff::packet::Verdict;

use super::{Team, files_in, mock};
use crate::support::Api;

#[test]
fn an_export_holds_the_exact_work_and_the_verdict() {
    let team = Team::new();
    team.home.write("sub/a.txt", "one");
    team.home.write("b.bin", [0xff, 0, 1]);
    let job = team.home.ok(&["submit", "sub/a.txt", "b.bin"]);
    team.decide(&job, Verdict::Pass, &[("sub/a.txt", "uno")]);
    team.home.ok(&["export", &job, "new/out"]);
    assert_eq!(team.home.read("new/out/work/sub/a.txt"), "uno");
    assert_eq!(
        std::fs::read(team.home.path("new/out/work/b.bin")).unwrap(),
        [0xff, 0, 1]
    );
    let read = |name| serde_json::from_str::<Value>(&team.home.read(name)).unwrap();
    assert_eq!(read("new/out/review/review.json")["by"], "rae");
    assert_eq!(read("new/out/job.json")["state"], "done");

    team.home.write("new/out/work/sub/a.txt", "mine");
    team.home
        .run(&["export", &job, "new/out"])
        .exits(2)
        .says("already there");
    assert_eq!(team.home.read("new/out/work/sub/a.txt"), "mine");
    team.home
        .run(&["export", &job, "b.bin"])
        .exits(2)
        .says("b.bin");
    for id in ["job_none", "../../tasks", ".."] {
        team.home.run(&["export", id, "none"]).exits(2);
    }
    assert!(!team.home.path("none").exists());
}

#[test]
fn a_name_that_leads_out_of_the_folder_writes_nothing() {
    for name in [
        "../escaped",
        "work/../../escaped",
        "work\\..\\..\\escaped",
        ".bashrc",
        "",
    ] {
        let export = json!({"job": {"id": "job_1"}, "files": [{"name": "work/a", "text": ""}, {"name": name, "text": ""}]});
        let home = Api::new(
            &mock(Router::new().fallback(async || Json(export))),
            "token",
        )
        .home();
        home.run(&["export", "job_1", "out"])
            .exits(2)
            .says("no place in an export");
        assert_eq!(
            files_in(home.dir().parent().unwrap()),
            [] as [&std::path::Path; 0]
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_the_folder_is_not_followed() {
    let team = Team::new();
    let job = team.queue("one").task.job;
    std::fs::create_dir(team.home.path("out")).unwrap();
    std::os::unix::fs::symlink("..", team.home.path("out/work")).unwrap();
    team.home
        .run(&["export", &job, "out"])
        .exits(2)
        .says("already there");
    assert!(!team.home.path("a.txt").exists());
}
