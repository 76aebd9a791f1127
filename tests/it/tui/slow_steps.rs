//! `review` in a real terminal, with a step that is still running when the person decides.

use serde_json::Value;

use super::pty::Terminal;
use crate::support::Home;

const PERSON: &str = r#"{ name = "review", review = "adversarial", by = "reviewer" }"#;

/// A program that waits for the test's word, and then runs `script`.
fn once_released(home: &Home, script: &str) -> String {
    let folder = home.dir();
    let folder = folder.display();
    // It must not outlive a test that fails, whose folder is then gone.
    let wait = format!("while [ -d {folder} ] && [ ! -e {folder}/released ]; do sleep 0.02; done");
    format!(r#"["sh", "-c", "{wait}; {script}"]"#)
}

fn review(home: &Home, steps: &[&str], lenses: &str) -> Terminal {
    let steps = steps.join(", ");
    let service =
        format!("name = 'slow'\nstep = [{{ name = 'work', by = 'submitter' }}, {steps}]\n{lenses}");
    let folder = home.settings().config_dir.join("services");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("slow.toml"), service).unwrap();
    home.write("a.txt", "You owe 400.\n");
    let mut terminal = Terminal::start(home, &["review", "a.txt", "--service", "slow"]);
    terminal.sees("You owe 400");
    terminal
}

fn review_before_a_slow_pass(home: &Home) -> Terminal {
    let lens = format!(
        "[lens.slow]\nrun = {}",
        once_released(home, r#"echo '{\"findings\": []}'"#)
    );
    review(
        home,
        &["{ name = 'check', review = 'adversarial', lenses = ['slow'] }"],
        &lens,
    )
}

#[test]
fn a_pass_given_while_a_step_changes_the_work_is_asked_again() {
    let home = Home::new();
    let raise = once_released(&home, "sed -i s/400/900/ a.txt");
    let mut terminal = review(
        &home,
        &[&format!("{{ name = 'raise', run = {raise} }}"), PERSON],
        "",
    );
    terminal.decide("a", "").sees("Waiting for the lenses");
    home.write("released", "");
    terminal.sees("You owe 900").sees("Nothing was decided");
    terminal
        .send("d")
        .sees("[-400-]{+900+}")
        .send("q")
        .no_longer_sees("[-400-]");
    assert_eq!(terminal.send("q").exit_code(), 3);
    assert_eq!(home.read("a.txt"), "You owe 400.\n");
}

#[test]
fn a_reject_counts_though_a_slow_lens_passes_the_job_first() {
    let home = Home::new();
    let mut terminal = review_before_a_slow_pass(&home);
    terminal
        .decide("R", "too much")
        .sees("Waiting for the lenses");
    home.write("released", "");
    assert_eq!(terminal.exit_code(), 1);
    let review: Value = serde_json::from_str(&terminal.stdout()).unwrap();
    assert_eq!(review["verdict"], "rejected");
    assert_eq!(review["note"], "too much");
}

#[test]
fn quitting_while_a_slow_lens_runs_does_not_wait_for_it() {
    let home = Home::new();
    assert_eq!(review_before_a_slow_pass(&home).send("q").exit_code(), 3);
}

#[test]
fn a_comment_made_before_a_slow_pass_is_kept_for_the_next_run() {
    let home = Home::new();
    let mut terminal = review_before_a_slow_pass(&home);
    terminal
        .send("c")
        .sees("Your finding")
        .send("too much")
        .sees("too much");
    terminal
        .enter()
        .no_longer_sees("Your finding")
        .send("q")
        .sees("Ctrl-C leaves");
    home.write("released", "");
    assert_eq!(terminal.exit_code(), 3);
    review_before_a_slow_pass(&home).sees("too much");
}
