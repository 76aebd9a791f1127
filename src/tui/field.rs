//! A text field. It holds any character, the unprintable too, so that editing a segment changes
//! only what was typed.

use crossterm::event::KeyCode;
use unicode_segmentation::UnicodeSegmentation;

use super::glyph;
use super::key::Key;

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub text: String,
    /// The byte of `text` that the cursor stands before.
    pub cursor: usize,
    /// Its width in cells when it was last drawn, which moving by rows needs.
    pub width: usize,
}

/// How far a key moves or deletes.
#[derive(Clone, Copy)]
enum Reach {
    Character,
    Word,
}

impl Field {
    /// The cursor starts at the end.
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

    /// Acts on a key as a shell's line editor would. Returns whether the key means anything in a
    /// field.
    pub fn key(&mut self, key: Key) -> bool {
        let reach = if key.ctrl || key.alt {
            Reach::Word
        } else {
            Reach::Character
        };
        match key.code {
            KeyCode::Char(letter) if key.ctrl || key.alt => return self.shortcut(letter, key),
            KeyCode::Char(character) => self.insert(character.encode_utf8(&mut [0; 4])),
            KeyCode::Enter if key.alt => self.insert("\n"),
            KeyCode::Left => self.cursor = self.behind(reach),
            KeyCode::Right => self.cursor = self.ahead(reach),
            KeyCode::Up => self.move_rows(-1),
            KeyCode::Down => self.move_rows(1),
            KeyCode::Home => self.cursor = 0,
            KeyCode::End => self.cursor = self.text.len(),
            KeyCode::Backspace => self.delete_to(self.behind(reach)),
            KeyCode::Delete => self.delete_to(self.ahead(reach)),
            _ => return false,
        }
        true
    }

    /// A letter with Ctrl or Alt. Where both mean something, Ctrl reaches a character and Alt a
    /// word.
    fn shortcut(&mut self, letter: char, key: Key) -> bool {
        let reach = if key.alt {
            Reach::Word
        } else {
            Reach::Character
        };
        match letter {
            'b' => self.cursor = self.behind(reach),
            'f' => self.cursor = self.ahead(reach),
            'd' => self.delete_to(self.ahead(reach)),
            _ if !key.ctrl => return false,
            'a' => self.cursor = 0,
            'e' => self.cursor = self.text.len(),
            'j' => self.insert("\n"),
            'h' => self.delete_to(self.behind(Reach::Character)),
            'w' => self.delete_to(self.behind(Reach::Word)),
            'u' => self.delete_to(0),
            'k' => self.delete_to(self.text.len()),
            _ => return false,
        }
        true
    }

    /// The start of the character or word before the cursor.
    fn behind(&self, reach: Reach) -> usize {
        let before = &self.text[..self.cursor];
        let piece = match reach {
            Reach::Word => before.trim_end().split_word_bound_indices().next_back(),
            Reach::Character => before.grapheme_indices(true).next_back(),
        };
        piece.map_or(0, |(start, _)| start)
    }

    /// The end of the character or word after the cursor.
    fn ahead(&self, reach: Reach) -> usize {
        let after = &self.text[self.cursor..];
        let piece = match reach {
            Reach::Word => after
                .split_word_bound_indices()
                .find(|(_, word)| !word.trim().is_empty()),
            Reach::Character => after.grapheme_indices(true).next(),
        };
        self.cursor + piece.map_or(after.len(), |(start, piece)| start + piece.len())
    }

    /// Deletes what lies between the cursor and the byte `other`.
    fn delete_to(&mut self, other: usize) {
        let range = self.cursor.min(other)..self.cursor.max(other);
        self.cursor = range.start;
        self.text.replace_range(range, "");
    }

    /// Moves to the same column of another row, or as near to it as that row reaches.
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
        // The end of any other row is the start of the next.
        let end = (target + 1 == starts.len()).then_some(range.end);
        let stops = glyph::glyphs(&self.text, range)
            .map(|glyph| glyph.at)
            .chain(end);
        self.cursor = stops.take(column + 1).last().unwrap_or(self.cursor);
    }
}
