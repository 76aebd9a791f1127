//! The examples in the pages on formats and lenses.
#![cfg(unix)]

use std::path::Path;

use crate::support::{BINARY, Home, Process};

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect()
}

#[test]
fn the_commands_print_what_the_pages_show_and_the_settings_load() {
    for page in [
        include_str!("../../../docs/formats.md"),
        include_str!("../../../docs/lenses.md"),
    ] {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let home = Home::new().with(
            "PATH",
            format!("{folder}:{}", std::env::var("PATH").unwrap()),
        );
        home.configure(&blocks(page, "toml").concat());
        let mut shell = home.program("sh");
        shell.args(["-ec", &blocks(page, "sh").concat()]);
        let printed = Process::start(shell, b"").finish().exits(0).stdout;
        assert!(
            blocks(page, "text")
                .iter()
                .all(|shown| printed.contains(shown)),
            "{printed}"
        );
    }
}
