//! What signals do while the screen is up.

#[cfg(not(unix))]
pub use elsewhere::*;
#[cfg(unix)]
pub use unix::*;

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rustix::process::{Signal, kill_current_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    use crate::tui::driver::inbox::{Message, Sender};
    use crate::tui::driver::tty;
    use crate::tui::event::Event;

    static RELEASED: AtomicBool = AtomicBool::new(false);

    pub fn watch(sender: Sender) -> std::io::Result<()> {
        let mut signals = Signals::new([SIGTERM, SIGHUP, SIGINT, SIGTSTP])?;
        std::thread::Builder::new()
            .name("signals".into())
            .spawn(move || {
                for signal in &mut signals {
                    answer(signal, &sender);
                }
            })?;
        Ok(())
    }

    fn answer(signal: c_int, sender: &Sender) {
        let is_released = RELEASED.load(Ordering::Relaxed);
        match signal {
            // A closed terminal may hang up twice, and the outbox should still be sent.
            SIGHUP if is_released => {}
            _ if is_released => _ = emulate_default_handler(signal),
            SIGTSTP => {
                tty::give_back();
                _ = emulate_default_handler(signal);
                sender.send(Message::Resumed);
            }
            // Ctrl-C in the person's editor is the editor's.
            SIGINT if !tty::is_taken() => {}
            _ => sender.event(Event::Quit),
        }
    }

    /// From now on signals do what they usually do.
    pub fn release() {
        RELEASED.store(true, Ordering::Relaxed);
    }

    /// Stops the whole pipeline, as the terminal would on Ctrl-Z were it not in raw mode.
    pub fn suspend() {
        _ = kill_current_process_group(Signal::TSTP);
    }
}

#[cfg(not(unix))]
mod elsewhere {
    pub fn watch(_: crate::tui::driver::inbox::Sender) -> std::io::Result<()> {
        Ok(())
    }

    pub fn release() {}

    pub fn suspend() {}
}
