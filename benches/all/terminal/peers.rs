//! One uncommitted change to one file, in signoff and in each other viewer that is on the `PATH`.

use std::time::Duration;

use super::pty::Pty;
use super::{code, ms};
use crate::home::Home;
use crate::times::median;

const FIRST: &str = "FIRSTCHANGEDLINE";
/// A whole cycle of the peers' own refreshing.
const IDLE: Duration = Duration::from_secs(10);

struct Viewer {
    name: &'static str,
    line: &'static str,
    /// Gives the diff the keyboard.
    focus: &'static str,
    down: &'static str,
    /// Without one, every key scrolls from the start.
    has_cursor: bool,
}

const VIEWERS: [Viewer; 5] = [
    Viewer {
        name: "signoff",
        line: "git diff | signoff review -",
        focus: "",
        down: "j",
        has_cursor: true,
    },
    Viewer {
        name: "tuicr",
        line: "tuicr -w --no-update-check",
        focus: "",
        down: "j",
        has_cursor: true,
    },
    Viewer {
        name: "gitui",
        line: "gitui",
        focus: "\x1b[C",
        down: "\x1b[B",
        has_cursor: true,
    },
    Viewer {
        name: "lazygit",
        line: "lazygit",
        focus: "0",
        down: "j",
        has_cursor: false,
    },
    Viewer {
        name: "tig",
        line: "git diff | tig",
        focus: "",
        down: "j",
        has_cursor: true,
    },
];

pub fn run() {
    println!(
        "| Changed lines | Viewer | First paint, ms | Key p50, ms | Key p99, ms | Bytes a key | MiB | Idle CPU, ms in 10 s |"
    );
    println!("|--:|---|--:|--:|--:|--:|--:|--:|");
    for lines in [200, 10_000, 100_000] {
        let home = repository(lines);
        let is_installed =
            |viewer: &&Viewer| home.program(viewer.name).arg("--version").output().is_ok();
        for viewer in VIEWERS[..1]
            .iter()
            .chain(VIEWERS[1..].iter().filter(is_installed))
        {
            measure(&home, viewer, lines);
        }
    }
}

fn measure(home: &Home, viewer: &Viewer, lines: usize) {
    let start = || {
        // Otherwise signoff would go on where the last run left off.
        std::fs::remove_dir_all(home.path("home")).ok();
        Pty::start(home, &format!("cd repository; {}", viewer.line))
    };
    let first_paint = median(|_| start().until(FIRST));
    let mut pty = start();
    pty.sees(FIRST)
        .rest(Duration::from_secs(3))
        .send(viewer.focus)
        .rest(Duration::from_millis(500));
    let before = pty.cpu();
    let after = pty.rest(IDLE).cpu();
    let idle = after
        .iter()
        .map(|(thread, spent)| *spent - before.get(thread).copied().unwrap_or_default())
        .sum();
    // Past the bottom row, so that every timed key scrolls.
    pty.send(&viewer.down.repeat(if viewer.has_cursor { 50 } else { 0 }))
        .rest(Duration::from_secs(3));
    let keys = pty.keys(viewer.down);
    let [first_paint, p50, p99, idle] = [first_paint, keys.p50, keys.p99, idle].map(ms);
    let (name, bytes, mib) = (viewer.name, keys.bytes, pty.peak_mib());
    println!("| {lines} | {name} | {first_paint} | {p50} | {p99} | {bytes} | {mib:.0} | {idle} |");
}

/// Hunks of ten lines removed and ten added, in which each added line has a word changed.
fn repository(changed: usize) -> Home {
    let home = Home::new();
    home.write(
        ".gitconfig",
        "[user]\nname = bench\nemail = bench@example.invalid\n",
    );
    home.write(".config/tuicr/config.toml", "no_update_check = true\n");
    home.write(
        ".config/lazygit/config.yml",
        "disableStartupPopups: true\nupdate:\n  method: never\ngit:\n  autoFetch: false\n",
    );
    let old: Vec<_> = code().take(changed).collect();
    let edited = |(at, line): (usize, &String)| {
        if at % 20 < 10 {
            format!("{line} // {at}\n")
        } else {
            format!("{line}\n")
        }
    };
    let new: String = old.iter().enumerate().map(edited).collect();
    home.write("repository/work.rs", old.join("\n") + "\n");
    for line in ["init -q", "add .", "commit -qm base"] {
        assert!(
            home.program("git")
                .args(["-C", "repository"])
                .args(line.split(' '))
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    home.write("repository/work.rs", format!("// {FIRST}\n{new}"));
    home
}
