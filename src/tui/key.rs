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

/// Each key's code, its name in settings, and its name on screen.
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

/// The letters of a US keyboard.
const LATIN: &str = "qwertyuiopasdfghjklzxcvbnm";
/// What the Russian, Ukrainian, Greek, Hebrew and Arabic layouts type on the same keys. A space is
/// a key that types no letter, or the same one as in the row above.
const LAYOUTS: [&str; 5] = [
    "йцукенгшщзфывапролдячсмить",
    "           і              ",
    " ςερτυθιοπασδφγηξκλζχψωβνμ",
    "  קראטוןםפשדגכעיחלךזסבהנמצ",
    "ضصثقفغعهخحشسيبلاتنمئءؤر ىة",
];

impl Key {
    pub fn plain(code: KeyCode) -> Self {
        Self {
            code,
            ctrl: false,
            alt: false,
            shift: false,
        }
    }

    /// None for a release, which Windows reports as well as the press.
    pub fn pressed(event: KeyEvent) -> Option<Self> {
        if event.kind == KeyEventKind::Release {
            return None;
        }
        let mut key = Self {
            code: event.code,
            ctrl: event.modifiers.contains(KeyModifiers::CONTROL),
            alt: event.modifiers.contains(KeyModifiers::ALT),
            shift: event.modifiers.contains(KeyModifiers::SHIFT),
        };
        match event.code {
            // AltGr arrives as Ctrl and Alt together.
            KeyCode::Char(_) if key.ctrl && key.alt => key = Self::plain(event.code),
            KeyCode::Char(_) => key.shift = false,
            KeyCode::BackTab => {
                key.code = KeyCode::Tab;
                key.shift = true;
            }
            _ => {}
        }
        Some(key)
    }

    pub fn is(self, code: KeyCode) -> bool {
        self == Self::plain(code)
    }

    /// The character that it puts in a text field.
    pub fn typed(self) -> Option<char> {
        if self.ctrl || self.alt {
            None
        } else {
            self.code.as_char()
        }
    }

    /// The key in the same place on a US keyboard, so that commands work under any layout.
    pub fn latin(self) -> Self {
        match self.code.as_char().and_then(latin_letter) {
            Some(letter) => Self {
                code: KeyCode::Char(letter),
                ..self
            },
            None => self,
        }
    }
}

fn latin_letter(typed: char) -> Option<char> {
    if typed.is_ascii() {
        return None;
    }
    let lower = typed.to_lowercase().next()?;
    let place_in = |layout: &&str| layout.chars().position(|letter| letter == lower);
    let letter = LATIN.chars().nth(LAYOUTS.iter().find_map(place_in)?)?;
    Some(if typed == lower {
        letter
    } else {
        letter.to_ascii_uppercase()
    })
}

fn code_named(name: &str) -> Option<KeyCode> {
    if let Some((code, ..)) = NAMED
        .iter()
        .find(|(_, known, _)| known.eq_ignore_ascii_case(name))
    {
        return Some(*code);
    }
    if let Some(Ok(number)) = name.strip_prefix('f').map(str::parse) {
        return Some(KeyCode::F(number));
    }
    name.parse().ok().map(KeyCode::Char)
}

/// Takes `prefix` off `name`, and says whether it was there.
fn strip(name: &mut &str, prefix: &str) -> bool {
    let Some(rest) = name.strip_prefix(prefix) else {
        return false;
    };
    *name = rest;
    true
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut rest = name;
        let ctrl = strip(&mut rest, "ctrl-");
        let alt = strip(&mut rest, "alt-");
        let mut shift = strip(&mut rest, "shift-");
        let Some(mut code) = code_named(rest) else {
            return Err(format!(
                "`{name}` is not a key; write one such as \"J\", \"ctrl-d\", \"shift-tab\" or \"f2\""
            ));
        };
        if let KeyCode::Char(c) = &mut code
            && shift
        {
            c.make_ascii_uppercase();
            shift = false;
        }
        Ok(Self {
            code,
            ctrl,
            alt,
            shift,
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (is_held, prefix) in [
            (self.ctrl, "Ctrl-"),
            (self.alt, "Alt-"),
            (self.shift, "Shift-"),
        ] {
            if is_held {
                out.write_str(prefix)?;
            }
        }
        match NAMED.iter().find(|(code, ..)| *code == self.code) {
            Some((_, _, label)) => out.write_str(label),
            None => write!(out, "{}", self.code),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> Key {
        name.parse().unwrap()
    }

    #[test]
    fn a_name_in_settings_is_the_key_that_the_screen_names() {
        let names = ["ctrl-d", "shift-tab", "shift-j", "f", "f2", "SPACE"];
        let labels = names.map(|name| key(name).to_string());
        assert_eq!(labels, ["Ctrl-d", "Shift-Tab", "J", "f", "F2", "Space"]);
        assert!("ctrl-".parse::<Key>().is_err());
    }

    #[test]
    fn a_letter_of_another_layout_is_the_key_in_its_place() {
        assert_eq!(
            ["ф", "К", "ü"].map(|name| key(name).latin()),
            [key("a"), key("R"), key("ü")]
        );
    }
}
