//! Telling a person's Enter from a paste, a held key, or the end of a sentence typed in the wrong place.
//! A terminal reports none of these, so they are told by their timing.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use super::key::Key;

/// No two fingers are this quick.
const PASTE: Duration = Duration::from_millis(12);
const QUICK: Duration = Duration::from_millis(60);
/// Longer than the gap between any keyboard's repeats.
pub const REPEAT: Duration = Duration::from_millis(110);
/// A longer gap ends a run of typing.
const PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Meant,
    /// It was meant, unless the same key follows within `REPEAT`.
    Unsure,
    Accident,
}

#[derive(Default)]
pub struct Pace {
    last: Option<(Key, Instant)>,
    /// The key before the last one, and the gap between them.
    before: Option<(Key, Duration)>,
    /// This run of keys held a letter that is no command, so it is probably prose.
    stray: bool,
}

impl Pace {
    pub fn record(&mut self, key: Key, at: Instant) {
        self.before = self
            .last
            .map(|(key, then)| (key, at.saturating_duration_since(then)));
        self.last = Some((key, at));
        self.stray &= self.before.is_some_and(|(_, gap)| gap < PAUSE);
    }

    pub fn note_stray(&mut self) {
        self.stray = true;
    }

    pub fn is_prose(&self) -> bool {
        self.stray
    }

    pub fn is_repeat(&self) -> bool {
        self.before
            .zip(self.last)
            .is_some_and(|((before, gap), (key, _))| before == key && gap < REPEAT)
    }

    pub fn is_pasted(&self) -> bool {
        self.before.is_some_and(|(_, gap)| gap < PASTE)
    }

    /// Judges the key last recorded, which is Enter.
    pub fn enter(&self) -> Press {
        match self.before {
            _ if self.is_pasted() || self.is_repeat() => Press::Accident,
            // A held key's first repeat comes after a pause, and only the second gives it away.
            Some((key, gap)) if key.is(KeyCode::Enter) || gap < QUICK => Press::Unsure,
            _ => Press::Meant,
        }
    }
}
