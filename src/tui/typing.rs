//! Telling a person's Enter from a paste, a held key, or the end of a sentence typed in the wrong
//! place.
//!
//! A terminal does not report a held key, and may not mark a paste, so those are told by their
//! timing. A misplaced sentence is told by its letters alone, at any speed.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use super::key::Key;

/// No two fingers are this quick.
const PASTE: Duration = Duration::from_millis(12);
/// An Enter this soon after another key may be the start of a bounce or a roll of the fingers.
const QUICK: Duration = Duration::from_millis(60);
/// Longer than the gap between any keyboard's repeats.
pub const REPEAT: Duration = Duration::from_millis(110);
/// A key that comes this soon after the screen changed was meant for the screen before.
const REACTION: Duration = Duration::from_millis(500);

/// What the timing of an Enter says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Meant,
    /// It was meant, unless the same key follows within `REPEAT`.
    Unsure,
    Accident,
}

/// A reason why the next Enter on a sheet only asks again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// A letter was typed that is no command.
    StrayLetter,
    /// The sheet was opened just as another packet took the screen.
    Surprised,
}

#[derive(Default)]
pub struct Typing {
    last: Option<(Key, Instant)>,
    /// The time between the last key and the one before it.
    gap: Option<Duration>,
    /// How many times in a row the last key has come.
    times: u32,
    doubt: Option<Doubt>,
    /// When the packet last changed with no key pressed.
    surprised_at: Option<Instant>,
}

impl Typing {
    pub fn record(&mut self, key: Key, at: Instant) {
        let is_same = self.last.is_some_and(|(last, _)| last == key);
        self.times = if is_same {
            self.times.saturating_add(1)
        } else {
            1
        };
        self.gap = self
            .last
            .map(|(_, then)| at.saturating_duration_since(then));
        self.last = Some((key, at));
        if key.is(KeyCode::Esc) {
            self.forget_doubt();
        }
    }

    /// The last key meant nothing where it landed. If it is a letter, it may be part of a sentence.
    pub fn note_unused(&mut self) {
        if self.last.is_some_and(|(key, _)| key.typed().is_some()) {
            self.doubt = Some(Doubt::StrayLetter);
        }
    }

    /// The packet has changed by itself.
    pub fn note_surprise(&mut self, at: Instant) {
        self.surprised_at = Some(at);
    }

    pub fn note_sheet_opened(&mut self, at: Instant) {
        let is_too_soon = |then: Instant| at.saturating_duration_since(then) < REACTION;
        if self.surprised_at.take().is_some_and(is_too_soon) {
            self.doubt = Some(Doubt::Surprised);
        }
    }

    pub fn take_doubt(&mut self) -> Option<Doubt> {
        self.doubt.take()
    }

    pub fn forget_doubt(&mut self) {
        self.doubt = None;
    }

    pub fn is_repeat(&self) -> bool {
        self.times > 1 && self.came_within(REPEAT)
    }

    pub fn is_pasted(&self) -> bool {
        self.came_within(PASTE)
    }

    fn came_within(&self, limit: Duration) -> bool {
        self.gap.is_some_and(|gap| gap < limit)
    }

    /// Judges the key last recorded, which is Enter.
    pub fn judge_enter(&self) -> Press {
        // Two presses may be a person's, however quick. Only the third gives a held key away.
        let is_held = self.times > 2 && self.is_repeat();
        if self.is_pasted() || is_held {
            Press::Accident
        } else if self.times > 1 || self.came_within(QUICK) {
            Press::Unsure
        } else {
            Press::Meant
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each key is given by its name, with the milliseconds since the one before.
    fn typed(keys: &[(&str, u64)]) -> Typing {
        let mut typing = Typing::default();
        let mut now = Instant::now();
        for (name, gap) in keys {
            now += Duration::from_millis(*gap);
            typing.record(name.parse().unwrap(), now);
        }
        typing
    }

    #[test]
    fn an_enter_is_judged_by_what_came_just_before_it() {
        let judged = |keys| typed(keys).judge_enter();
        assert_eq!(judged(&[("a", 0), ("enter", 200)]), Press::Meant);
        assert_eq!(judged(&[("a", 0), ("enter", 40)]), Press::Unsure);
        assert_eq!(judged(&[("a", 0), ("enter", 0)]), Press::Accident);
        assert_eq!(judged(&[("enter", 0), ("enter", 80)]), Press::Unsure);
        let held = [("enter", 0), ("enter", 500), ("enter", 33)];
        assert_eq!(judged(&held), Press::Accident);
    }

    #[test]
    fn a_stray_letter_is_remembered_until_escape_however_long_that_takes() {
        let mut typing = typed(&[("K", 0)]);
        typing.note_unused();
        let next_day = Instant::now() + Duration::from_secs(86_400);
        typing.record("a".parse().unwrap(), next_day);
        assert_eq!(typing.doubt, Some(Doubt::StrayLetter));
        typing.record("esc".parse().unwrap(), next_day);
        assert_eq!(typing.doubt, None);
    }

    #[test]
    fn an_unused_key_that_types_nothing_raises_no_doubt() {
        let mut typing = typed(&[("f5", 0)]);
        typing.note_unused();
        assert_eq!(typing.doubt, None);
    }
}
