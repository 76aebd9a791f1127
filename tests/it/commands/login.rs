//! `login`, and where settings come from.

use super::{Team, files_in};
use crate::support::Home;

#[test]
fn login_keeps_the_token_and_the_persons_own_settings() {
    let team = Team::new();
    let home = Home::new();
    let job = team.queue("one").task.job;
    home.configure("\u{feff}# mine\r\ntoken = 'old' # from March\r\n\r\n[keys]\r\n");
    let login = || {
        home.run_with_input(
            &["login", &team.server.url],
            format!(" {}\r\n", team.submitter.token),
        )
    };
    let key = login().exits(0).says("as sam").stdout;
    assert!(
        key.starts_with("ssh-ed25519 ") && key.lines().count() == 1,
        "{key}"
    );
    assert_eq!(login().exits(0).stdout, key);
    let url = &team.server.url;
    let token = &team.submitter.token;
    let kept =
        format!("url = \"{url}\"\n# mine\r\ntoken = \"{token}\" # from March\r\n\r\n[keys]\r\n");
    assert_eq!(home.read(home.data().join("config.toml")), kept);
    assert!(home.ok(&["jobs"]).contains(job.as_str()));
    #[cfg(unix)]
    for path in files_in(&home.data())
        .iter()
        .filter(|path| path.extension().is_none_or(|end| end != "pub"))
    {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077,
            0,
            "{path:?}"
        );
    }
}

#[test]
fn login_names_a_role_that_no_step_has() {
    let team = Team::new();
    let home = Home::new();
    let token = team
        .server
        .token("bo", &["reviewer", "submitter", "Signer"]);
    let said = home
        .run_with_input(&["login", &team.server.url], token)
        .exits(0)
        .says("a step for `Signer`")
        .stderr;
    assert_eq!(said.matches("a step for").count(), 1);
}

#[test]
fn settings_saved_as_utf_16_are_read() {
    let team = Team::new();
    let home = Home::new();
    let job = team.queue("one").task.job;
    let text = format!(
        "\u{feff}url = '{}'\r\ntoken = '{}'\r\n",
        team.server.url, team.submitter.token
    );
    home.write(
        home.data().join("config.toml"),
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert!(home.ok(&["jobs"]).contains(job.as_str()));
}

#[test]
fn a_failed_login_changes_nothing() {
    let mut team = Team::new();
    let home = Home::new();
    home.run_with_input(&["login", &team.server.url], "wrong")
        .exits(2)
        .says("token");
    home.run(&["login", &team.server.url])
        .exits(2)
        .says("no token");
    home.run_with_input(&["login", "localhost:8787"], "t")
        .exits(2)
        .says("https://");
    team.server.kill();
    home.run(&["login", &team.server.url, "--token", &team.submitter.token])
        .exits(2)
        .says("cannot reach");
    assert!(files_in(&home.data()).is_empty());
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let team = Team::new();
    let url = &team.server.url;
    let token = &team.submitter.token;
    let home = Home::new();
    home.configure(&format!("url = '{url}'\ntoken = 'wrong'"));
    home.run(&["jobs"]).exits(2).says("token");
    let home = home.with("SIGNOFF_TOKEN", token);
    home.ok(&["jobs"]);
    let home = home
        .with("SIGNOFF_URL", format!("{url}/elsewhere"))
        .with("SIGNOFF_TOKEN", "wrong");
    home.run(&["jobs", "--token", token]).exits(2);
    home.ok(&["--url", url, "jobs", "--token", token]);
}

#[test]
fn the_kept_token_is_not_offered_to_another_host() {
    let team = Team::new();
    let home = Home::new();
    let kept_for = team.server.url.replace("127.0.0.1", "localhost");
    home.configure(&format!(
        "url = '{kept_for}'\ntoken = '{}'",
        team.submitter.token
    ));
    home.ok(&["jobs"]);
    home.run(&["jobs", "--url", &team.server.url])
        .exits(2)
        .says("there is no token for");
}

#[test]
fn a_mistake_in_the_settings_names_its_line_and_shows_no_secret() {
    let home = Home::new();
    home.configure("# mine\ntokn = 'secret'\n");
    let ran = home.run(&["jobs"]).exits(2).says("line 2").says("tokn");
    assert!(!ran.stderr.contains("secret"));
}
