//! The terminal device, while we have it. It is global, so that a panic or a signal can give it back.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};

/// The alternate screen, no wrapping at the edge, no cursor, and pastes that are marked as such.
const TAKE: &str = "\x1b[?1049h\x1b[?7l\x1b[?25l\x1b[?2004h";
/// Has a terminal with kitty's keyboard protocol tell Shift-Enter from Enter, and Esc from Alt.
const EXACT_KEYS: &str = "\x1b[>1u";
/// Clicks and the wheel. Motion is left out, since it would wake us for nothing.
const MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
/// Undoes all of the above.
const GIVE_BACK: &str =
    "\x1b[?1006l\x1b[?1000l\x1b[<u\x1b[?2004l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

static TAKEN: Mutex<Option<File>> = Mutex::new(None);

fn taken() -> MutexGuard<'static, Option<File>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_taken() -> bool {
    taken().is_some()
}

/// Does nothing if we have the terminal already.
pub fn take(with_mouse: bool) -> io::Result<()> {
    let mut taken = taken();
    if taken.is_some() {
        return Ok(());
    }
    let device = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
    let mut terminal = OpenOptions::new().write(true).open(device)?;
    enable_raw_mode()?;
    let mouse = if with_mouse { MOUSE } else { "" };
    terminal.write_all([TAKE, EXACT_KEYS, mouse].concat().as_bytes())?;
    *taken = Some(terminal);
    Ok(())
}

pub fn give_back() {
    if let Some(mut terminal) = taken().take() {
        _ = terminal.write_all(GIVE_BACK.as_bytes());
        _ = disable_raw_mode();
    }
}

/// Writes nothing while another program has the terminal.
pub fn write(bytes: &[u8]) -> io::Result<()> {
    match taken().as_mut() {
        Some(terminal) => terminal.write_all(bytes),
        None => Ok(()),
    }
}
