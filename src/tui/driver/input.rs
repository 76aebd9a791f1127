//! Reading the keyboard on a thread of its own, so that each key's time is known however busy the UI is.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};

use super::{Events, Message};
use crate::tui::Event;

/// On Unix a signal wakes the reader when it must pause. Elsewhere it looks up now and then.
const WAIT: Duration = if cfg!(unix) {
    Duration::from_secs(3600)
} else {
    Duration::from_millis(100)
};
/// Long enough to see what has arrived already.
const GLANCE: Duration = Duration::from_micros(20);

/// The reader says that it has stopped on the first, and stays stopped until the second hangs up.
type Request = (Sender<()>, Receiver<()>);

pub struct Input(Sender<Request>);

impl Input {
    pub fn start(events: Events, expects_background: bool) -> io::Result<Self> {
        let (requests, pauses) = mpsc::channel();
        std::thread::Builder::new()
            .name("input".into())
            .spawn(move || {
                // Reading fails when the terminal has gone.
                _ = read(&events, &pauses, expects_background);
                events.send(Event::Quit);
            })?;
        Ok(Self(requests))
    }

    /// Nothing is read until the result is dropped.
    pub fn pause(&self) -> Sender<()> {
        let ((stopped, has_stopped), (pause, resumed)) = (mpsc::channel(), mpsc::channel());
        _ = self.0.send((stopped, resumed));
        #[cfg(unix)]
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGWINCH);
        _ = has_stopped.recv_timeout(Duration::from_millis(200));
        pause
    }
}

fn read(events: &Events, pauses: &Receiver<Request>, expects_background: bool) -> io::Result<()> {
    let mut reply = Reply {
        expected: expects_background,
        text: None,
    };
    loop {
        if let Ok((stopped, resumed)) = pauses.try_recv() {
            _ = stopped.send(());
            _ = resumed.recv();
        }
        let mut ready = event::poll(WAIT)?;
        // Keys that arrived together share a time, which is how a paste is known.
        let at = Instant::now();
        while ready {
            if let Some(event) = reply.filter(event::read()?) {
                events.post(Message::Event(event), at);
            }
            ready = event::poll(GLANCE)?;
        }
    }
}

/// The terminal's answer about its background, which crossterm reads as Alt-] and then as typed text.
struct Reply {
    expected: bool,
    text: Option<String>,
}

impl Reply {
    fn filter(&mut self, event: event::Event) -> Option<Event> {
        let event::Event::Key(KeyEvent {
            code: KeyCode::Char(c),
            modifiers,
            ..
        }) = event
        else {
            return Some(Event::Terminal(event));
        };
        let is_chord = modifiers.intersects(KeyModifiers::ALT | KeyModifiers::CONTROL);
        match &mut self.text {
            None if self.expected && c == ']' && is_chord => self.text = Some(String::new()),
            None => return Some(Event::Terminal(event)),
            Some(text) if !is_chord && text.len() < 40 => text.push(c),
            Some(_) => {
                self.expected = false;
                return self
                    .text
                    .take()
                    .as_deref()
                    .and_then(colour)
                    .map(Event::Background);
            }
        }
        None
    }
}

/// From `11;rgb:ffff/ffff/ffff`.
fn colour(reply: &str) -> Option<[u8; 3]> {
    let mut channels = reply
        .split_once(':')?
        .1
        .split('/')
        .map(|hex| u8::from_str_radix(hex.repeat(2).get(..2)?, 16).ok());
    Some([channels.next()??, channels.next()??, channels.next()??])
}
