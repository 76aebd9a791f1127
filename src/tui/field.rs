//! A text field. It holds any character, the unprintable too, so that editing a segment changes only what was typed.

use crossterm::event::KeyCode;
use unicode_segmentation::UnicodeSegmentation;

use super::glyph;
use super::key::Key;

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub text: String,
    /// A byte offset.
    pub cursor: usize,
    /// As last drawn, for moving by rows.
    pub width: usize,
}

impl Field {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            cursor: text.len(),
            text,
            width: 0,
        }
    }

    pub fn insert(&mut self, text: &str) {
        self.text.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    /// Terminals send a paste's line ends as carriage returns.
    pub fn paste(&mut self, text: &str) {
        self.insert(&text.replace("\r\n", "\n").replace('\r', "\n"));
    }

    /// Whether the key was one of a field's.
    pub fn key(&mut self, key: Key) -> bool {
        let by_word = key.ctrl || key.alt;
        match (key.code, key.ctrl, key.alt) {
            (KeyCode::Char(c), false, false) => self.insert(c.encode_utf8(&mut [0; 4])),
            (KeyCode::Enter, _, true) | (KeyCode::Char('j'), true, _) => self.insert("\n"),
            (KeyCode::Left, ..) | (KeyCode::Char('b'), ..) => {
                self.cursor = self.back(key.alt || key.ctrl && key.code == KeyCode::Left)
            }
            (KeyCode::Right, ..) | (KeyCode::Char('f'), ..) => {
                self.cursor = self.ahead(key.alt || key.ctrl && key.code == KeyCode::Right)
            }
            (KeyCode::Up, ..) => self.move_rows(-1),
            (KeyCode::Down, ..) => self.move_rows(1),
            (KeyCode::Home, ..) | (KeyCode::Char('a'), true, _) => self.cursor = 0,
            (KeyCode::End, ..) | (KeyCode::Char('e'), true, _) => self.cursor = self.text.len(),
            (KeyCode::Backspace, ..) => self.delete_to(self.back(by_word)),
            (KeyCode::Char('h'), true, _) => self.delete_to(self.back(false)),
            (KeyCode::Char('w'), true, _) => self.delete_to(self.back(true)),
            (KeyCode::Delete, ..) => self.delete_to(self.ahead(by_word)),
            (KeyCode::Char('d'), ..) => self.delete_to(self.ahead(key.alt)),
            (KeyCode::Char('u'), true, _) => self.delete_to(0),
            (KeyCode::Char('k'), true, _) => self.delete_to(self.text.len()),
            _ => return false,
        }
        true
    }

    fn back(&self, by_word: bool) -> usize {
        let before = &self.text[..self.cursor];
        let piece = match by_word {
            true => before.trim_end().split_word_bound_indices().next_back(),
            false => before.grapheme_indices(true).next_back(),
        };
        piece.map_or(0, |(at, _)| at)
    }

    fn ahead(&self, by_word: bool) -> usize {
        let after = &self.text[self.cursor..];
        let piece = match by_word {
            true => after
                .split_word_bound_indices()
                .find(|(_, word)| !word.trim().is_empty()),
            false => after.grapheme_indices(true).next(),
        };
        self.cursor + piece.map_or(after.len(), |(at, piece)| at + piece.len())
    }

    fn delete_to(&mut self, other: usize) {
        let range = self.cursor.min(other)..self.cursor.max(other);
        self.cursor = range.start;
        self.text.replace_range(range, "");
    }

    fn move_rows(&mut self, step: isize) {
        let starts = glyph::wrap(&self.text, self.width.max(1));
        let row = glyph::row_of(&starts, self.cursor);
        let Some(target) = row
            .checked_add_signed(step)
            .filter(|&target| target < starts.len())
        else {
            return;
        };
        let column = glyph::glyphs(&self.text, starts[row]..self.cursor).count();
        let range = glyph::row(&self.text, &starts, target);
        let end = (target + 1 == starts.len()).then_some(range.end);
        let stops = glyph::glyphs(&self.text, range)
            .map(|glyph| glyph.at)
            .chain(end);
        self.cursor = stops.take(column + 1).last().unwrap_or(self.cursor);
    }
}
