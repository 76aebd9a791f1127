//! Taking over the terminal, and giving it back whatever happens.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};

use super::Events;
use super::input::Input;

/// The alternate screen, no wrapping at the edge, no cursor, and pastes that are marked as such.
const TAKE: &str = "\x1b[?1049h\x1b[?7l\x1b[?25l\x1b[?2004h";
/// Clicks and the wheel. Motion is left out, since it would wake us for nothing.
const MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const GIVE_BACK: &str = "\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
const ASK_BACKGROUND: &str = "\x1b]11;?\x1b\\";

/// The terminal, while we have it. It is here so that a panic or a signal can give it back.
static TAKEN: Mutex<Option<File>> = Mutex::new(None);

fn taken() -> std::sync::MutexGuard<'static, Option<File>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn give_back() {
    if let Some(mut terminal) = taken().take() {
        _ = terminal.write_all(GIVE_BACK.as_bytes());
        _ = disable_raw_mode();
    }
}

pub struct Screen {
    pub size: (u16, u16),
    mouse: bool,
    input: Option<Input>,
}

impl Screen {
    pub fn enter(mouse: bool, events: Events) -> io::Result<Self> {
        let (report, ui) = (std::panic::take_hook(), std::thread::current().id());
        // Another thread's panic is caught where it happens, and must not write over the screen.
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == ui {
                give_back();
            }
            if taken().is_none() {
                report(panic);
            }
        }));
        signals::watch(events)?;
        let mut screen = Self {
            size: (0, 0),
            mouse,
            input: None,
        };
        screen.resume()?;
        Ok(screen)
    }

    pub fn resume(&mut self) -> io::Result<()> {
        let mut taken = taken();
        if taken.is_none() {
            let mut terminal = OpenOptions::new().write(true).open(if cfg!(windows) {
                "CONOUT$"
            } else {
                "/dev/tty"
            })?;
            enable_raw_mode()?;
            terminal.write_all(
                [TAKE, if self.mouse { MOUSE } else { "" }]
                    .concat()
                    .as_bytes(),
            )?;
            *taken = Some(terminal);
        }
        self.size = crossterm::terminal::size()?;
        Ok(())
    }

    /// The answer about the background comes with the keys, so nothing waits for it and no key is lost to it.
    pub fn listen(&mut self, events: Events, asks_background: bool) -> io::Result<()> {
        self.input = Some(Input::start(events, asks_background)?);
        self.write(if asks_background {
            ASK_BACKGROUND.as_bytes()
        } else {
            &[]
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        taken()
            .as_mut()
            .map_or(Ok(()), |terminal| terminal.write_all(bytes))
    }

    pub fn ring(&mut self) {
        _ = self.write(b"\x07");
    }

    /// Lets another program have the terminal and the keyboard.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> T {
        let pause = self.input.as_ref().map(Input::pause);
        give_back();
        let result = borrower();
        _ = self.resume();
        drop(pause);
        result
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Keys typed from here on belong to the shell.
        std::mem::forget(self.input.as_ref().map(Input::pause));
        give_back();
        signals::release();
    }
}

pub use signals::suspend;

#[cfg(unix)]
mod signals {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Instant;

    use rustix::process::{Signal, kill_current_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP};
    use signal_hook::low_level::emulate_default_handler;

    use crate::tui::Event;
    use crate::tui::driver::{Events, Message};

    static RELEASED: AtomicBool = AtomicBool::new(false);

    pub fn watch(events: Events) -> std::io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGTSTP])?;
        std::thread::Builder::new()
            .name("signals".into())
            .spawn(move || {
                for signal in &mut signals {
                    let is_lent = super::taken().is_none();
                    match signal {
                        // A closed terminal may hang up twice, and the outbox should still be sent.
                        SIGHUP if RELEASED.load(Ordering::Relaxed) => {}
                        _ if RELEASED.load(Ordering::Relaxed) => {
                            _ = emulate_default_handler(signal)
                        }
                        SIGTSTP => {
                            super::give_back();
                            _ = emulate_default_handler(signal);
                            events.post(Message::Resumed, Instant::now());
                        }
                        // Ctrl-C in the person's editor is the editor's.
                        SIGINT if is_lent => {}
                        _ => events.send(Event::Quit),
                    }
                }
            })?;
        Ok(())
    }

    /// From now on signals do what they usually do.
    pub fn release() {
        RELEASED.store(true, Ordering::Relaxed);
    }

    /// As the terminal would on Ctrl-Z, were it not in raw mode: the whole pipeline stops.
    pub fn suspend() {
        _ = kill_current_process_group(Signal::TSTP);
    }
}

#[cfg(not(unix))]
mod signals {
    pub fn watch(_: crate::tui::driver::Events) -> std::io::Result<()> {
        Ok(())
    }

    pub fn release() {}

    pub fn suspend() {}
}
