//! Reading the keyboard on a thread of its own, so that each key's time is known however busy the UI is.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};

use super::inbox::{Message, Sender};
use crate::tui::event::Event;

/// On Unix a signal wakes the reader when it must pause. Elsewhere it looks up now and then.
const WAIT: Duration = if cfg!(unix) {
    Duration::from_secs(3600)
} else {
    Duration::from_millis(100)
};
/// Long enough to see what has arrived already.
const GLANCE: Duration = Duration::from_micros(20);
const LONGEST_STOP: Duration = Duration::from_millis(200);
/// No answer about the background is longer than this many bytes.
const LONGEST_ANSWER: usize = 40;

struct PauseRequest {
    /// The reader says here that it has stopped.
    stopped: mpsc::Sender<()>,
    /// It stays stopped until this hangs up.
    resumed: Receiver<()>,
}

/// Nothing is read until this is dropped.
pub struct Pause {
    _hang_up: mpsc::Sender<()>,
}

pub struct Input(mpsc::Sender<PauseRequest>);

impl Input {
    pub fn start(sender: Sender, expects_background: bool) -> io::Result<Self> {
        let (requests, pauses) = mpsc::channel();
        std::thread::Builder::new()
            .name("input".into())
            .spawn(move || {
                // Reading fails when the terminal has gone.
                _ = keep_reading(&sender, &pauses, expects_background);
                sender.event(Event::Quit);
            })?;
        Ok(Self(requests))
    }

    pub fn pause(&self) -> Pause {
        let (stopped, has_stopped) = mpsc::channel();
        let (hang_up, resumed) = mpsc::channel();
        _ = self.0.send(PauseRequest { stopped, resumed });
        #[cfg(unix)]
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGWINCH);
        _ = has_stopped.recv_timeout(LONGEST_STOP);
        Pause { _hang_up: hang_up }
    }
}

fn keep_reading(
    sender: &Sender,
    pauses: &Receiver<PauseRequest>,
    expects_background: bool,
) -> io::Result<()> {
    let mut answer = if expects_background {
        BackgroundAnswer::Expected
    } else {
        BackgroundAnswer::Over
    };
    loop {
        if let Ok(request) = pauses.try_recv() {
            _ = request.stopped.send(());
            _ = request.resumed.recv();
        }
        let mut is_ready = event::poll(WAIT)?;
        // Keys that arrived together share a time, which is how a paste is known.
        let at = Instant::now();
        while is_ready {
            if let Some(event) = answer.filter(event::read()?) {
                sender.send_at(Message::Event(event), at);
            }
            is_ready = event::poll(GLANCE)?;
        }
    }
}

/// The terminal's answer about its background, which crossterm reads as Alt-] and then as typed text.
enum BackgroundAnswer {
    Expected,
    Reading(String),
    Over,
}

impl BackgroundAnswer {
    /// Keeps back the keys that are part of the answer.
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
        match self {
            Self::Expected if c == ']' && is_chord => *self = Self::Reading(String::new()),
            Self::Expected | Self::Over => return Some(Event::Terminal(event)),
            Self::Reading(text) if !is_chord && text.len() < LONGEST_ANSWER => text.push(c),
            Self::Reading(text) => {
                let colour = parse_colour(text);
                *self = Self::Over;
                return colour.map(Event::Background);
            }
        }
        None
    }
}

/// Reads an answer such as `11;rgb:ffff/ffff/ffff`, whose channels have one to four digits each.
fn parse_colour(answer: &str) -> Option<[u8; 3]> {
    let (_, channels) = answer.split_once(':')?;
    let mut channels = channels.split('/').map(|hex| {
        let doubled = hex.repeat(2);
        u8::from_str_radix(doubled.get(..2)?, 16).ok()
    });
    Some([channels.next()??, channels.next()??, channels.next()??])
}

#[cfg(test)]
mod tests {
    use super::parse_colour;

    #[test]
    fn a_colour_is_read_at_any_depth() {
        assert_eq!(parse_colour("11;rgb:ffff/8000/0000"), Some([255, 128, 0]));
        assert_eq!(parse_colour("11;rgb:f/8/0"), Some([255, 136, 0]));
        assert_eq!(parse_colour("11;rgb:ff/80"), None);
    }
}
