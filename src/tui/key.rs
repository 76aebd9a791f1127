//! A key press, the same on every terminal and layout, and its name in settings and on screen.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub code: KeyCode,
    pub ctrl: bool,
    pub alt: bool,
    /// Never set for a character, whose case says it.
    pub shift: bool,
}

/// Its name in settings, and on screen.
const NAMED: [(KeyCode, &str, &str); 14] = [
    (KeyCode::Enter, "enter", "Enter"),
    (KeyCode::Esc, "esc", "Esc"),
    (KeyCode::Tab, "tab", "Tab"),
    (KeyCode::Char(' '), "space", "Space"),
    (KeyCode::Backspace, "backspace", "Backspace"),
    (KeyCode::Delete, "delete", "Delete"),
    (KeyCode::Up, "up", "↑"),
    (KeyCode::Down, "down", "↓"),
    (KeyCode::Left, "left", "←"),
    (KeyCode::Right, "right", "→"),
    (KeyCode::PageUp, "pageup", "PgUp"),
    (KeyCode::PageDown, "pagedown", "PgDn"),
    (KeyCode::Home, "home", "Home"),
    (KeyCode::End, "end", "End"),
];

/// The keys of a US keyboard, then what other layouts type on them. A space is a key that types no letter.
const LATIN: &str = "qwertyuiopasdfghjklzxcvbnm";
const LAYOUTS: [&str; 5] = [
    "йцукенгшщзфывапролдячсмить",
    "           і              ",
    " ςερτυθιοπασδφγηξκλζχψωβνμ",
    "  קראטוןםפשדגכעיחלךזסבהנמצ",
    "ضصثقفغعهخحشسيبلاتنمئءؤر ىة",
];

impl Key {
    /// None for a release, which Windows reports as well as the press.
    pub fn pressed(event: KeyEvent) -> Option<Self> {
        let held = |modifier| event.modifiers.contains(modifier);
        let (ctrl, alt) = (held(KeyModifiers::CONTROL), held(KeyModifiers::ALT));
        let key = match event.code {
            // AltGr arrives as Ctrl and Alt together.
            KeyCode::Char(_) => Self {
                code: event.code,
                ctrl: ctrl && !alt,
                alt: alt && !ctrl,
                shift: false,
            },
            KeyCode::BackTab => Self {
                code: KeyCode::Tab,
                ctrl,
                alt,
                shift: true,
            },
            code => Self {
                code,
                ctrl,
                alt,
                shift: held(KeyModifiers::SHIFT),
            },
        };
        (event.kind != KeyEventKind::Release).then_some(key)
    }

    pub fn is(self, code: KeyCode) -> bool {
        self == Self {
            code,
            ctrl: false,
            alt: false,
            shift: false,
        }
    }

    pub fn typed(self) -> Option<char> {
        self.code.as_char().filter(|_| !self.ctrl && !self.alt)
    }

    /// The key in the same place on a US keyboard, so that commands work under any layout.
    pub fn latin(self) -> Self {
        let Some(c) = self.code.as_char().filter(|c| !c.is_ascii()) else {
            return self;
        };
        let lower = c.to_lowercase().next().unwrap_or(c);
        let place = LAYOUTS
            .iter()
            .find_map(|layout| layout.chars().position(|letter| letter == lower));
        let latin = place.and_then(|place| LATIN.chars().nth(place));
        let code = latin.map(|latin| {
            KeyCode::Char(if c == lower {
                latin
            } else {
                latin.to_ascii_uppercase()
            })
        });
        Self {
            code: code.unwrap_or(self.code),
            ..self
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut rest = name;
        let mut strip = |prefix| {
            rest.strip_prefix(prefix)
                .map(|after| rest = after)
                .is_some()
        };
        let (ctrl, alt, shift) = (strip("ctrl-"), strip("alt-"), strip("shift-"));
        let named = NAMED
            .iter()
            .find(|named| named.1.eq_ignore_ascii_case(rest))
            .map(|named| named.0);
        let function = || rest.strip_prefix('f')?.parse().ok().map(KeyCode::F);
        match named
            .or_else(function)
            .or_else(|| rest.parse().ok().map(KeyCode::Char))
        {
            Some(KeyCode::Char(c)) if shift => Ok(Self {
                code: KeyCode::Char(c.to_ascii_uppercase()),
                ctrl,
                alt,
                shift: false,
            }),
            Some(code) => Ok(Self {
                code,
                ctrl,
                alt,
                shift,
            }),
            None => Err(format!(
                "`{name}` is not a key; write one such as \"J\", \"ctrl-d\", \"shift-tab\" or \"f2\""
            )),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (held, prefix) in [
            (self.ctrl, "Ctrl-"),
            (self.alt, "Alt-"),
            (self.shift, "Shift-"),
        ] {
            if held {
                out.write_str(prefix)?;
            }
        }
        match NAMED.iter().find(|named| named.0 == self.code) {
            Some(named) => out.write_str(named.2),
            None => write!(out, "{}", self.code),
        }
    }
}
