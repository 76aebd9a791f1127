//! Taking over the screen and the keyboard, and giving them back whatever happens.

use std::io;

use super::inbox::Sender;
use super::input::Input;
use super::{signals, tty};

const ASK_BACKGROUND: &[u8] = b"\x1b]11;?\x1b\\";
const BELL: &[u8] = b"\x07";

pub struct Terminal {
    /// Columns and rows.
    pub size: (u16, u16),
    with_mouse: bool,
    input: Option<Input>,
}

impl Terminal {
    pub fn take(with_mouse: bool, sender: Sender) -> io::Result<Self> {
        give_back_on_panic();
        signals::watch(sender)?;
        let mut terminal = Self {
            size: (0, 0),
            with_mouse,
            input: None,
        };
        terminal.resume()?;
        Ok(terminal)
    }

    pub fn resume(&mut self) -> io::Result<()> {
        tty::take(self.with_mouse)?;
        self.size = crossterm::terminal::size()?;
        Ok(())
    }

    /// The answer about the background comes with the keys, so nothing waits for it and no key is
    /// lost to it.
    pub fn listen(&mut self, sender: Sender, asks_background: bool) -> io::Result<()> {
        self.input = Some(Input::start(sender, asks_background)?);
        if asks_background {
            self.write(ASK_BACKGROUND)?;
        }
        Ok(())
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        tty::write(bytes)
    }

    pub fn ring(&mut self) {
        _ = self.write(BELL);
    }

    /// Lets another program have the terminal and the keyboard.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> T {
        let pause = self.input.as_ref().map(Input::pause);
        tty::give_back();
        let result = borrower();
        _ = self.resume();
        drop(pause);
        result
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // Keys typed from here on belong to the shell, so the pause never ends.
        std::mem::forget(self.input.as_ref().map(Input::pause));
        tty::give_back();
        signals::release();
    }
}

/// Another thread's panic is caught where it happens, and must not write over the screen.
fn give_back_on_panic() {
    let report = std::panic::take_hook();
    let ui_thread = std::thread::current().id();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().id() == ui_thread {
            tty::give_back();
        }
        if !tty::is_taken() {
            report(panic);
        }
    }));
}
