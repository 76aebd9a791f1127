//! The README's commands, as they stand there, with a person at the keyboard.

use std::path::Path;

use super::pty::Terminal;
use crate::support::{BINARY, Home, blocks, required};

const README: &str = include_str!("../../../README.md");
const ENGLISH: &str = r#"{"items": "{count} items"}"#;

fn run(home: &Home, block: usize) -> Terminal {
    let script = format!("set -e; PATH=\"$1:$PATH\"\n{}", blocks(README, "sh")[block]);
    Terminal::shell(
        home,
        &script,
        &[Path::new(BINARY).parent().unwrap().to_str().unwrap()],
    )
}

#[test]
#[ignore = "needs ruff"]
fn a_translation_and_a_linted_diff_are_reviewed() {
    let folder = Path::new(&required("SIGNOFF_TEST_RUFF"))
        .parent()
        .unwrap()
        .display()
        .to_string();
    let home = Home::new().with(
        "PATH",
        format!("{folder}:{}", std::env::var("PATH").unwrap()),
    );
    home.write("en.json", ENGLISH);
    home.write("de.json", r#"{"items": "{anzahl} Artikel"}"#);
    home.shell(
        "git init -q; echo 'x = 1' >a.py; git add a.py; printf 'import os\\n\\nx = 1\\n' >a.py",
    );
    let mut terminal = run(&home, 0);
    terminal
        .sees("0 of 1 ruled")
        .send("t")
        .sees("1 of 1 ruled")
        .decide("a", "");
    terminal
        .sees("imported but unused")
        .sees("● live")
        .send("X")
        .decide("a", "");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(home.read("de.json"), r#"{"items": "{count} Artikel"}"#);
}

#[test]
fn a_folder_of_translations_is_queued_fixed_and_written_back() {
    let home = Home::new();
    home.write("locales/en.json", ENGLISH);
    home.write("locales/de.json", r#"{"items": "{anzahl} Artikel"}"#);
    home.write("locales/fr.json", r#"{"items": "{nombre} articles"}"#);
    let mut terminal = run(&home, 1);
    terminal.sees("2 waiting").enter();
    for left in [1, 0] {
        terminal
            .sees(&format!("{left} more waiting"))
            .sees("0 of 1 ruled")
            .send("t")
            .decide("a", "");
    }
    assert_eq!(terminal.sees("Nothing is waiting").send("q").exit_code(), 0);
    assert!(["de", "fr"].iter().all(|language| {
        home.read(format!("locales/{language}.json"))
            .contains("{count}")
    }));
}

#[test]
fn the_manuals_settings_for_the_screen_are_taken() {
    let home = Home::new();
    home.configure(blocks(include_str!("../../../docs/reviewing.md"), "toml")[0]);
    Terminal::start(&home, &[])
        .sees("Nothing is waiting")
        .send("?")
        .sees("y Ctrl-y");
}
