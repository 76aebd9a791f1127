//! Help, completions, manual pages and docs/commands.md.

use crate::support::{Home, blocks};

const PAGE: &str = include_str!("../../../docs/commands.md");

/// Each command's name and its line of help.
fn commands(home: &Home) -> Vec<(String, String)> {
    let help = home.ok(&["-h"]);
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let split = |line: &str| {
        line.trim()
            .split_once(' ')
            .map(|(name, about)| (name.into(), about.trim().into()))
    };
    lines
        .map(|line| split(line).unwrap_or_else(|| panic!("{line} has no help")))
        .collect()
}

#[test]
fn every_command_has_help_completions_a_manual_page_and_a_line_in_the_docs() {
    let home = Home::new();
    home.ok(&["man", "pages"]);
    let commands = commands(&home);
    let bash = home.ok(&["completions", "bash"]);
    let page = home.ok(&["man"]);
    assert!(commands.len() > 15);
    for (name, _) in commands.iter().filter(|(name, _)| name != "help") {
        assert!(
            home.ok(&[name, "--help"])
                .contains(&format!("Usage: signoff {name}"))
        );
        assert!(
            bash.contains(&format!("signoff,{name})"))
                && page.contains(&format!("signoff\\-{name}")),
            "{name}"
        );
        assert!(home.path(format!("pages/signoff-{name}.1")).exists());
        assert!(
            PAGE.contains(&format!("`signoff {name}")),
            "docs/commands.md lacks {name}"
        );
    }
}

#[test]
fn the_docs_name_every_flag_of_the_commands_that_they_explain() {
    let home = Home::new();
    for command in ["review", "submit", "apply", "jobs", "export", "login"] {
        let help = home.ok(&[command, "-h"]);
        let flags = help
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.starts_with("--"));
        flags.for_each(|flag| {
            assert!(
                PAGE.contains(flag),
                "docs/commands.md lacks {command} {flag}"
            )
        });
    }
}

#[cfg(unix)]
#[test]
fn the_examples_in_the_docs_run() {
    let home = Home::new();
    assert!(
        home.shell(&blocks(PAGE, "sh").concat())
            .stdout
            .contains("Checkout strings")
    );
    assert!(home.path("out/work/de.json").exists());
    for settings in blocks(PAGE, "toml") {
        home.configure(settings);
        home.ok(&["show", "de.json"]);
    }
}
