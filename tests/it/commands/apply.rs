use signoff::packet::Verdict;

use super::Team;

#[test]
fn only_passed_fixes_are_written_and_only_once() {
    let team = Team::new();
    let [passed, returned, waiting] = ["passed.txt", "returned.txt", "waiting.txt"].map(|name| {
        team.home.write(name, "one\r\n");
        team.home.ok(&["submit", name])
    });
    team.decide(&passed, Verdict::Pass, &[("passed.txt", "uno\r\n")]);
    team.decide(&returned, Verdict::Flagged, &[("returned.txt", "uno\r\n")]);
    team.home
        .run(&["apply"])
        .exits(0)
        .says("passed.txt")
        .says("1 job passed, 1 file written; 2 jobs not passed yet");
    assert_eq!(
        [team.home.read("passed.txt"), team.home.read("returned.txt")],
        ["uno\r\n", "one\r\n"]
    );
    team.home.run(&["apply", &passed]).exits(0);
    team.home
        .run(&["apply", &returned])
        .exits(1)
        .says("sent back");
    team.home.run(&["apply", &waiting]).exits(3);
    team.home
        .run(&["apply", "job_other"])
        .exits(2)
        .says("signoff export job_other");

    team.home.write("passed.txt", "one\r\n");
    team.home.ok(&["apply"]);
    assert_eq!(
        team.home.read("passed.txt"),
        "one\r\n",
        "the person took the fix out again"
    );
}

#[test]
fn one_changed_file_keeps_all_of_a_jobs_fixes_out() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    team.home.write("b.txt", "two");
    let job = team.home.ok(&["submit", "a.txt", "b.txt"]);
    team.decide(&job, Verdict::Pass, &[("a.txt", "uno"), ("b.txt", "dos")]);
    team.home.write("b.txt", "newer");
    team.home.run(&["apply"]).exits(1).says("b.txt has changed");
    assert_eq!(
        [team.home.read("a.txt"), team.home.read("b.txt")],
        ["one", "newer"]
    );
    std::fs::remove_file(team.home.path("b.txt")).unwrap();
    team.home
        .run(&["apply"])
        .exits(1)
        .says("b.txt is no longer there");
    assert_eq!(super::files_in(&team.home.dir()), [team.home.path("a.txt")]);

    team.home.ok(&["apply", "--forget", &job]);
    team.home.run(&["apply"]).exits(0).says("no job");
    team.home.write("b.txt", "two");
    team.home.ok(&["apply", &job]);
    assert_eq!(
        [team.home.read("a.txt"), team.home.read("b.txt")],
        ["uno", "dos"]
    );
}

#[cfg(unix)]
#[test]
fn a_fix_follows_a_link_keeps_the_mode_and_respects_a_read_only_file() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let team = Team::new();
    let real = team.home.write("../elsewhere/real.sh", "one");
    symlink(&real, team.home.path("link.sh")).unwrap();
    let job = team.home.ok(&["submit", "link.sh"]);
    team.decide(&job, Verdict::Pass, &[("link.sh", "uno")]);
    set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    team.home.run(&["apply", &job]).exits(1).says("read-only");

    set_permissions(&real, Permissions::from_mode(0o751)).unwrap();
    let mut from_elsewhere = team.home.command(&["apply"]);
    assert!(
        from_elsewhere
            .current_dir(team.home.data())
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(team.home.path("link.sh").is_symlink());
    assert_eq!(team.home.read(&real), "uno");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o751);
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_that_is_not_unicode_gets_its_fix() {
    let team = Team::new();
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.txt");
    team.home.write(name, "one");
    let job = String::from_utf8(
        team.home
            .command(&["submit"])
            .arg(name)
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    team.decide(job.trim(), Verdict::Pass, &[("caf\u{fffd}.txt", "uno")]);
    team.home.ok(&["apply"]);
    assert_eq!(team.home.read(name), "uno");
}
