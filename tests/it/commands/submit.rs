use serde_json::{Value, json};
use signoff::packet::Verdict;

use super::Team;
use crate::support::{Home, corpus};

fn names(team: &Team, job: &str) -> Vec<String> {
    let mut names: Vec<_> = team
        .packet(job)
        .files
        .into_iter()
        .map(|file| file.name)
        .collect();
    names.sort();
    names
}

fn all_jobs(home: &Home) -> Vec<Value> {
    home.run(&["jobs", "--json"])
        .exits(0)
        .json()
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_job_carries_its_work_source_reference_and_findings() {
    let team = Team::new();
    team.home.write("de.txt", "Hallo\nWelt\n");
    team.home.write("en.txt", "Hello\nworld\n");
    team.home.write("terms.txt", "world = Erde\n");
    team.home.write(
        "f.json",
        r#"{"findings": [{"lens": "terms", "says": "Use Erde", "at": {"quote": "Welt"}}]}"#,
    );
    let line = "submit de.txt --source en.txt --ref terms.txt --findings f.json --title Greeting --due 2099-03-01T12:00:00Z";
    let packet = team.packet(&team.home.ok(&line.split(' ').collect::<Vec<_>>()));
    let file = |name: &str| packet.files.iter().find(|file| file.name == name).unwrap();
    assert_eq!(file("de.txt").source.as_deref(), Some("en.txt"));
    assert!(file("terms.txt").reference);
    assert_eq!(packet.reviews[0].findings[0].says, "Use Erde");
    assert_eq!(&*packet.task.title, "Greeting");
    assert_eq!(packet.task.due.unwrap().to_string(), "2099-03-01T12:00:00Z");
}

#[test]
fn due_takes_lengths_days_and_local_times() {
    let mut team = Team::new();
    team.home = team.submitter.home().with("TZ", "EST5");
    team.home.write("a.txt", "a");
    let due = |text| {
        team.packet(&team.home.ok(&["submit", "a.txt", "--due", text]))
            .task
            .due
            .unwrap()
    };
    assert_eq!(due("2099-03-01").to_string(), "2099-03-02T04:59:59Z");
    assert_eq!(due("2099-03-01 09:30").to_string(), "2099-03-01T14:30:00Z");
    for (text, hours) in [("2h", 2), ("3d", 72), ("1 week", 168)] {
        let ahead = due(text).duration_since(jiff::Timestamp::now()).as_secs();
        assert!(
            (hours * 3600 - 600..=hours * 3600 + 1).contains(&ahead),
            "{text} is {ahead} s ahead"
        );
    }
    for text in ["soon", "3", "01/03/2099"] {
        team.home
            .run(&["submit", "a.txt", "--due", text])
            .exits(2)
            .says("2027-03-01");
    }
}

#[test]
fn any_path_gets_a_relative_name_of_its_own() {
    let team = Team::new();
    let outside = team.home.write("../res/values/s.txt", "1");
    for path in ["../res/values-pl/s.txt", "../s.txt", "s.txt", "sub/t.txt"] {
        team.home.write(path, path);
    }
    let submit = |paths: &[&str]| names(&team, &team.home.ok(&[&["submit"], paths].concat()));
    assert_eq!(
        submit(&["./sub/../s.txt", "sub/t.txt", "s.txt"]),
        ["s.txt", "sub/t.txt"]
    );
    assert_eq!(submit(&[outside.to_str().unwrap()]), ["s.txt"]);
    assert_eq!(
        submit(&["../res/values-pl/s.txt", "../res/values/s.txt"]),
        ["values-pl/s.txt", "values/s.txt"]
    );
    assert_eq!(
        submit(&["../res/values/s.txt", "s.txt"]),
        ["s.txt", "values/s.txt"]
    );
    if cfg!(unix) {
        team.home.write("a\\b.txt", "1");
        team.home.write("a\x1bb.txt", "2");
        assert_eq!(
            submit(&["a\\b.txt", "a\x1bb.txt"]),
            ["2/a_b.txt", "a_b.txt"]
        );
    }
}

#[test]
fn standard_input_is_read_only_work() {
    let team = Team::new();
    let ran = team
        .home
        .run_with_input(&["submit", "-", "--stdin-name", "note.md"], "# Hi\n")
        .exits(0);
    let file = &team.packet(ran.stdout.trim()).files[0];
    assert_eq!(&*file.name, "note.md");
    assert_eq!(file.bytes[..], b"# Hi\n"[..]);
    assert!(file.read_only);
}

#[test]
fn each_gives_every_file_a_job_and_its_own_findings() {
    let team = Team::new();
    for name in ["de.txt", "fr.txt", "en.txt"] {
        team.home.write(name, name);
    }
    let findings = json!({"signals": {"l": true}, "verdict": "flagged", "findings": [
        {"lens": "l", "says": "French", "at": {"file": "fr.txt", "line": 1}},
        {"lens": "m", "severity": "low", "says": "everywhere"},
        {"lens": "m", "severity": "low", "says": "Spanish", "at": {"file": "es.txt"}}]});
    team.home.write("f.json", findings.to_string());
    let line = "submit de.txt en.txt fr.txt --source en.txt --findings f.json --each --key v2";
    let ids = team.home.ok(&line.split(' ').collect::<Vec<_>>());
    let [de, fr] = ids.lines().collect::<Vec<_>>()[..] else {
        panic!("{ids}")
    };
    assert_eq!(names(&team, de), ["de.txt", "en.txt"]);
    assert_eq!(team.job(fr)["key"], "v2/fr.txt");
    let review = |job| team.packet(job).reviews.remove(0);
    let says = |job| {
        review(job)
            .findings
            .into_iter()
            .map(|finding| finding.says)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (says(de), review(de).signals["l"]),
        (vec!["everywhere".into(), "Spanish".into()], Some(false))
    );
    assert_eq!(
        (says(fr), review(fr).signals["l"]),
        (vec!["French".into(), "everywhere".into()], Some(true))
    );
}

#[test]
fn a_key_makes_a_repeat_safe_and_replace_stops_the_older_job() {
    let team = Team::new();
    team.home.write("a.txt", "one");
    let first = team.home.ok(&["submit", "a.txt", "--key", "k"]);
    assert_eq!(
        team.home
            .run(&["submit", "a.txt", "--key", "k", "--json"])
            .exits(0)
            .json()["id"],
        first
    );
    team.home.write("a.txt", "two");
    team.home
        .run(&["submit", "a.txt", "--key", "k"])
        .exits(2)
        .says("replace");
    let second = team
        .home
        .ok(&["submit", "a.txt", "--key", "k", "--replace"]);
    assert_eq!(team.job(&first)["state"], json!("stopped"));
    assert_eq!(team.job(&second)["state"], json!("waiting"));
}

#[test]
fn an_orders_unknown_fields_are_its_input_as_they_are_over_http() {
    let team = Team::new();
    let order =
        json!({"to": "de", "input": {"from": "en"}, "files": [{"name": "a.txt", "text": "a"}]});
    let job = team
        .home
        .run_with_input(&["submit", "--order", "-"], order.to_string())
        .exits(0)
        .stdout;
    assert_eq!(
        json!(team.packet(job.trim()).input),
        json!({"from": "en", "to": "de"})
    );
}

#[test]
fn one_bad_order_keeps_the_whole_batch_out() {
    let team = Team::new();
    let good = json!({"key": "good", "files": [{"name": "a.txt", "text": "a"}]});
    team.submitter
        .order(&json!({"key": "taken", "files": [{"name": "a.txt", "text": "a"}]}));
    let other = json!([{"name": "b.txt", "text": "b"}]);
    for (bad, cause) in [
        (
            json!({"files": [{"name": "../b.txt", "text": "b"}]}).to_string(),
            "order 2 of 2",
        ),
        (
            json!({"service": "nonesuch", "files": other}).to_string(),
            "nonesuch",
        ),
        (
            json!({"key": "taken", "files": other}).to_string(),
            "order 2 of 2",
        ),
        (
            json!({"key": "good", "files": other}).to_string(),
            "an earlier order has the key",
        ),
        (
            json!({"metadata": {"sandbox": {"review": "pass"}}, "files": other}).to_string(),
            "sandbox",
        ),
        (
            r#"{"files": [{"name": "b.txt", "text": }]}"#.into(),
            "line 2",
        ),
    ] {
        team.home
            .run_with_input(&["submit", "--order", "-"], format!("{good}\n{bad}\n"))
            .exits(2)
            .says(cause);
        assert_eq!(all_jobs(&team.home).len(), 1, "{bad}");
    }
}

#[test]
fn bad_input_names_its_cause_and_stores_nothing() {
    let home = Home::new();
    home.write("a.txt", "a");
    home.write("folder/b.txt", "b");
    home.write("broken.json", "{\"findings\": [");
    std::fs::File::create(home.path("huge.txt"))
        .unwrap()
        .set_len((32 << 20) + 1)
        .unwrap();
    for (line, cause) in [
        ("submit a.txt missing.txt", "cannot read missing.txt"),
        ("submit folder", "folder is a folder"),
        ("submit huge.txt", "32 MiB"),
        ("submit a.txt --findings broken.json", "broken.json"),
        ("submit --order broken.json", "broken.json"),
        ("submit a.txt --source a.txt", "no work"),
        ("submit - --findings -", "twice"),
        ("submit -", "standard input is empty"),
        ("submit a.txt --token t", "no address"),
        ("submit a.txt --replace", "--key"),
        ("submit a.txt --service nonesuch", "nonesuch"),
        ("submit a.txt --job job_none", "no job with that id"),
        ("submit a.txt --timeout 5", "--wait"),
        ("submit a.txt --wait --timeout never", "length of time"),
        ("submit", "FILE"),
    ] {
        assert_eq!(
            home.run(&line.split(' ').collect::<Vec<_>>())
                .exits(2)
                .says(cause)
                .stdout,
            ""
        );
    }
    assert_eq!(all_jobs(&home), [] as [Value; 0]);
}

#[test]
fn a_named_lens_runs_before_the_job_is_queued() {
    let home = Home::new();
    home.write("en.json", r#"{"n": "{count} items"}"#);
    home.write("de.json", r#"{"n": "{anzahl} Artikel"}"#);
    let job = home
        .run(&[
            "submit",
            "de.json",
            "--source",
            "en.json",
            "--lens",
            "placeholders",
            "--json",
        ])
        .exits(0)
        .json();
    assert_eq!(job["reviews"][0]["signals"], json!({"placeholders": true}));
}

#[test]
fn with_no_service_configured_the_automatic_steps_finish_before_submit_ends() {
    let home = Home::new();
    home.write("en.json", r#"{"n": "{count} items"}"#);
    home.write("de.json", r#"{"n": "{count} Artikel"}"#);
    home.ok(&[
        "submit",
        "de.json",
        "--source",
        "en.json",
        "--service",
        "gate",
    ]);
    assert_eq!(all_jobs(&home)[0]["state"], "done");
}

#[test]
fn a_next_round_keeps_its_file_names_from_another_folder() {
    let team = Team::new();
    team.home.write("l10n/de.txt", "eins");
    team.home.write("l10n/en.txt", "two");
    let job = team
        .home
        .ok(&["submit", "l10n/de.txt", "--source", "l10n/en.txt"]);
    team.home
        .run(&["submit", "l10n/de.txt", "--job", &job])
        .exits(2);
    for (round, flags) in [("zwo", &[][..]), ("zwei", &["--source", "en.txt"])] {
        team.decide(&job, Verdict::Flagged, &[]);
        team.home.write("l10n/de.txt", round);
        let mut command = team.home.command(&["submit", "de.txt", "--job", &job]);
        command.args(flags).current_dir(team.home.path("l10n"));
        assert_eq!(
            crate::support::Process::start(command, b"")
                .finish()
                .exits(0)
                .stdout
                .trim(),
            job
        );
        assert_eq!(names(&team, &job), ["l10n/de.txt", "l10n/en.txt"]);
        let work = team
            .packet(&job)
            .files
            .into_iter()
            .find(|file| file.name == "l10n/de.txt")
            .unwrap();
        assert_eq!(
            (work.bytes, work.source),
            (round.into(), Some("l10n/en.txt".into()))
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_ted_translations_are_queued_with_all_of_their_findings() {
    let home = Home::new();
    let ids = home.ok(&[
        "submit",
        "--order",
        corpus("orders/ted-en-de.jsonl").to_str().unwrap(),
    ]);
    let jobs = all_jobs(&home);
    let findings = |job: &Value| job["reviews"][0]["findings"].as_array().unwrap().len();
    assert_eq!(ids.lines().count(), 65);
    assert_eq!(jobs.len(), 65);
    assert_eq!(jobs.iter().map(findings).sum::<usize>(), 3824);
}
