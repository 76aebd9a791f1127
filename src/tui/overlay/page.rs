//! Paragraphs to read and scroll.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::dialog::{Dialog, EDGE, EDGE_ROWS, Placement, inner_width, row_count};
use crate::tui::canvas::{Canvas, below};
use crate::tui::command::{AppCommand, Command, Look, Motion, Scope};
use crate::tui::key::Key;
use crate::tui::keymap::Keymap;
use crate::tui::text::{Text, Tone};
use crate::tui::typing::Typing;

const NARROWEST: usize = 60;
const WIDEST: usize = 106;
/// A page's width is taken from this many paragraphs, however long it is.
const SAMPLE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Help,
    Details,
    Changes,
    Quality,
    SigningKey,
}

impl Topic {
    fn title(self) -> &'static str {
        match self {
            Self::Help => "Keys",
            Self::Details => "Details",
            Self::Changes => "What changed",
            Self::Quality => "Lenses",
            Self::SigningKey => "Your signing key",
        }
    }
}

pub enum PageReply {
    Stay,
    Close,
}

/// A row of the wrapped text.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct TextRow {
    paragraph: usize,
    row: usize,
}

pub struct Page {
    topic: Topic,
    lines: Vec<Text>,
    top: TextRow,
    wanted_width: u16,
    /// The area of the text, as it was last drawn.
    area: Rect,
}

impl Page {
    pub fn new(topic: Topic, lines: Vec<Text>) -> Self {
        // A paragraph of this many bytes is wider than any page, and need not be measured.
        let width = |line: &Text| match line.text.len() {
            bytes if bytes > 4 * WIDEST => WIDEST,
            _ => line.width(),
        };
        let widest = lines.iter().take(SAMPLE).map(width).max().unwrap_or(0);
        Self {
            topic,
            lines,
            top: TextRow::default(),
            wanted_width: widest.clamp(NARROWEST, WIDEST) as u16,
            area: Rect::default(),
        }
    }

    /// A page whose text is still being worked out.
    pub fn waiting(topic: Topic) -> Self {
        Self::new(topic, vec![Text::new("One moment…", Tone::Muted)])
    }

    pub fn topic(&self) -> Topic {
        self.topic
    }

    pub fn key(&mut self, key: Key, keymap: &Keymap, typing: &mut Typing) -> PageReply {
        let command = keymap.command(Scope::Packet, key);
        if let Some(Command::Motion(motion)) = command {
            self.go(motion);
            return PageReply::Stay;
        }
        let is_enter = key.is(KeyCode::Enter) && !typing.is_repeat();
        if is_enter || command.is_some_and(closes_a_page) {
            return PageReply::Close;
        }
        typing.note_unused();
        PageReply::Stay
    }

    fn go(&mut self, motion: Motion) {
        let page = self.area.height.saturating_sub(1).max(1) as isize;
        match motion {
            Motion::Down => self.scroll(1),
            Motion::Up => self.scroll(-1),
            Motion::PageDown => self.scroll(page),
            Motion::PageUp => self.scroll(-page),
            Motion::Top => self.top = TextRow::default(),
            Motion::Bottom => self.top = self.last_top(),
        }
    }

    pub fn scroll(&mut self, rows: isize) {
        self.top = self.walk(self.top, rows).min(self.last_top());
    }

    fn last_top(&self) -> TextRow {
        let end = TextRow {
            paragraph: self.lines.len(),
            row: 0,
        };
        self.walk(end, -(self.area.height as isize))
    }

    /// The row that is `rows` below `from`. Only the paragraphs on the way are wrapped.
    fn walk(&self, from: TextRow, rows: isize) -> TextRow {
        let width = usize::from(self.area.width);
        let height = |paragraph: usize| self.lines[paragraph].rows(width).len() as isize;
        let mut paragraph = from.paragraph;
        let mut row = from.row as isize + rows;
        while row < 0 && paragraph > 0 {
            paragraph -= 1;
            row += height(paragraph);
        }
        while paragraph < self.lines.len() && row >= height(paragraph) {
            row -= height(paragraph);
            paragraph += 1;
        }
        TextRow {
            paragraph,
            row: row.max(0) as usize,
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        let width = inner_width(screen, self.wanted_width + 2 * EDGE);
        let most_rows = usize::from(screen.height);
        let height = row_count(&self.lines[..self.lines.len().min(most_rows)], width);
        let keys: &[_] = if height + EDGE_ROWS <= most_rows {
            &[("Esc", "close")]
        } else {
            &[("↑↓", "scroll"), ("Esc", "close")]
        };
        let dialog = Dialog {
            title: self.topic.title(),
            tone: Tone::Accent,
            keys,
            inner_width: width,
            inner_height: height,
            placement: Placement::Centred,
        };
        self.area = dialog.draw(canvas, screen);
        canvas.frame.scrolls = Some(self.area);
        let mut lines = self.lines.iter().skip(self.top.paragraph);
        let Some(first) = lines.next() else { return };
        let used = canvas.paragraph(self.area, first, self.top.row);
        canvas.paragraphs(below(self.area, used), lines.take(most_rows));
    }
}

/// The key that opens a page also closes it.
fn closes_a_page(command: Command) -> bool {
    use AppCommand::{Back, Cancel, Help, Quality};
    matches!(
        command,
        Command::App(Back | Cancel | Help | Quality) | Command::Look(Look::Changes | Look::Details)
    )
}
