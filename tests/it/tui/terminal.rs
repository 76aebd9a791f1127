//! The real terminal: what reaches it, and that it is always given back.

use rustix::process::Signal;

use super::pty::Terminal;
use crate::support::{Home, wait_until};

fn home() -> Home {
    let home = Home::new();
    home.write(
        "a.txt",
        (1..=300)
            .map(|line| format!("line {line} 語 ❤️ {}\n", "x".repeat(line % 7 * 20)))
            .collect::<String>(),
    );
    home
}

fn is_taken(terminal: &Terminal) -> bool {
    let screen = terminal.screen();
    let modes = rustix::termios::tcgetattr(
        std::fs::File::open(terminal.master.tty_name().unwrap()).unwrap(),
    )
    .unwrap();
    let is_raw = !modes
        .local_modes
        .contains(rustix::termios::LocalModes::ICANON);
    is_raw || screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste()
}

/// Runs `review` from a shell that outlives it, and gives its process id.
fn review_under_a_shell(home: &Home) -> (Terminal, rustix::process::Pid) {
    let script =
        r#"sh -c 'echo $$ >pid; exec "$SIGNOFF" review a.txt'; echo "ended with $?"; read -r _"#;
    let mut terminal = Terminal::shell(home, script, &[]);
    assert!(is_taken(terminal.sees("● live")));
    (
        terminal,
        rustix::process::Pid::from_raw(home.read("pid").trim().parse().unwrap()).unwrap(),
    )
}

#[test]
fn it_is_restored_after_a_signal() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let home = home();
        let (mut terminal, pid) = review_under_a_shell(&home);
        rustix::process::kill_process(pid, signal).unwrap();
        assert!(!is_taken(terminal.sees("ended with 3")));
    }
}

#[test]
fn ctrl_z_gives_it_back_until_the_program_continues() {
    let home = home();
    let script = r#"set -m; "$SIGNOFF" review a.txt; echo "stopped"; read -r _; fg >/dev/null"#;
    let mut terminal = Terminal::shell(&home, script, &[]);
    assert!(!is_taken(
        terminal.sees("● live").send("\x1a").sees("stopped")
    ));
    assert!(is_taken(
        terminal
            .send("\n")
            .sees("line 1 ")
            .send("G")
            .sees("line 300")
    ));
    assert_eq!(terminal.send("q").exit_code(), 3);
}

#[test]
fn it_is_restored_after_a_panic() {
    let script = r#""$1" --exact tui::terminal::panics_with_the_terminal_taken --ignored --nocapture; echo ended; read -r _"#;
    let home = Home::new().with("SIGNOFF_TEST_PANIC", "1");
    let mut terminal = Terminal::shell(
        &home,
        script,
        &[std::env::current_exe().unwrap().to_str().unwrap()],
    );
    assert!(!is_taken(terminal.sees("ended").sees("panicked")));
    assert!(
        String::from_utf8_lossy(&terminal.bytes()).contains("\x1b[?1049h"),
        "it never took the terminal"
    );
}

/// A packet whose segments are not its file's makes the first frame panic.
#[test]
#[ignore = "is the program of it_is_restored_after_a_panic"]
fn panics_with_the_terminal_taken() {
    let packet = super::samples::packet(super::samples::table(3, 3), 1);
    let mut work = signoff::work::Work::read(&packet.files);
    assert!(!work.documents[0].sections.is_empty());
    if std::env::var_os("SIGNOFF_TEST_PANIC").is_some() {
        work.documents[0].sections[0].segments.end += 100;
        let connect = Box::pin(std::future::pending());
        let launch = signoff::tui::Launch {
            settings: Default::default(),
            early: Some((packet, work)),
            connect,
            remarks: None,
            abandoned: Default::default(),
        };
        signoff::tui::run(launch, tokio::runtime::Runtime::new().unwrap().handle()).ok();
    }
}

#[test]
fn the_program_ends_when_its_terminal_closes() {
    use std::io::Read;
    let home = home();
    let pty = portable_pty::native_pty_system()
        .openpty(Default::default())
        .unwrap();
    let mut command = portable_pty::CommandBuilder::new(crate::support::BINARY);
    command.env_clear();
    home.env
        .iter()
        .for_each(|(name, value)| command.env(name, value));
    let mut child = pty.slave.spawn_command(command).unwrap();
    let (mut reader, mut seen) = (pty.master.try_clone_reader().unwrap(), Vec::new());
    while !String::from_utf8_lossy(&seen).contains("Nothing") {
        let mut chunk = [0; 4096];
        let length = reader.read(&mut chunk).unwrap();
        seen.extend(&chunk[..length]);
    }
    drop((reader, pty));
    wait_until("it to end", || child.try_wait().unwrap().is_some());
}

#[test]
fn scrolling_leaves_the_same_screen_as_painting_afresh() {
    let home = home();
    let mut terminal = Terminal::start(&home, &["review", "a.txt"]);
    terminal.sees("● live");
    for line in 2..=60 {
        terminal
            .send("j")
            .sees(&format!("▌  {line:>3}  line {line} "));
    }
    for line in (20..60).rev() {
        terminal
            .send("k")
            .sees(&format!("▌  {line:>3}  line {line} "));
    }
    assert!(
        String::from_utf8_lossy(&terminal.bytes()).contains("\x1bM"),
        "the terminal was never asked to scroll"
    );
    let (scrolled, painted) = (terminal.text(), terminal.bytes().len());
    terminal.send("\x0c");
    wait_until("a repaint", || terminal.bytes().len() > painted + 2_000);
    let words = |screen: &str| screen.split_whitespace().collect::<Vec<_>>().join(" ");
    terminal.until("the same screen", |screen| {
        words(screen) == words(&scrolled)
    });
}

#[test]
fn a_resize_paints_the_new_size_around_the_cursor() {
    let home = home();
    let mut terminal = Terminal::start(&home, &["review", "a.txt"]);
    terminal
        .sees("● live")
        .send("G")
        .sees("line 300")
        .resize(30, 8)
        .sees("signoff needs 40 by 12");
    terminal.resize(60, 14).sees("line 300").sees("? help");
}

#[test]
fn the_answer_about_the_background_changes_the_colours_and_costs_no_key() {
    let home = home().with("COLORTERM", "truecolor");
    let mut terminal = Terminal::start(&home, &["review", "a.txt"]);
    terminal
        .sees("● live")
        .send("j\x1b]11;rgb:ffff/ffff/ffff\x1b\\j")
        .sees("▌    3");
    wait_until("light colours", || {
        terminal.screen().cell(0, 1).unwrap().fgcolor() == vt100::Color::Rgb(255, 255, 255)
    });
    assert!(
        !terminal.text().contains("Esc not yet"),
        "the answer's letters ran as commands"
    );
}

#[test]
fn escape_codes_in_work_never_reach_it() {
    let home = Home::new();
    home.write("a.txt", "before \x1b]0;owned\x07\x1b[31m\u{9b}2J after\n");
    let bytes = Terminal::start(&home, &["review", "a.txt"])
        .sees("␛]0;owned␇")
        .sees("● live")
        .bytes();
    assert!(
        !String::from_utf8_lossy(&bytes).contains("\x1b]0;")
            && !String::from_utf8_lossy(&bytes).contains('\u{9b}')
    );
}

#[test]
fn the_editor_gets_the_keyboard_and_its_changes_are_passed() {
    let home = Home::new().with("EDITOR", "sh edit.sh");
    home.write(
        "edit.sh",
        r#"echo "type a line"; read -r line; printf '%s\n' "$line" | cat - "$1" >new; cp new "$1""#,
    );
    home.write("a.txt", "old wrods\n");
    home.write("findings.json", r#"{"findings": [{"lens": "typos", "says": "A typo", "suggest": "words", "at": {"line": 1, "quote": "wrods"}}]}"#);
    let mut terminal = Terminal::start(&home, &["review", "a.txt", "--findings", "findings.json"]);
    terminal
        .sees("● live")
        .send("E")
        .sees("type a line")
        .send("a new first line\r")
        .sees("now has your changes");
    assert_eq!(
        terminal
            .send("t")
            .sees("old words")
            .decide("a", "")
            .exit_code(),
        0
    );
    assert_eq!(home.read("a.txt"), "a new first line\nold words\n");
}
