//! The box that an overlay is drawn in, and the text field inside it.

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};

use crate::tui::canvas::{Canvas, Layer, inset, row};
use crate::tui::chrome::hints::key_hint;
use crate::tui::field::Field;
use crate::tui::glyph;
use crate::tui::text::{Text, Tone};

/// The columns of border and space on each side.
pub const EDGE: u16 = 3;
/// The rows of border and space, above and below together.
pub const EDGE_ROWS: usize = 4;

/// The width inside a box that would like to be `wanted` wide.
pub fn inner_width(screen: Rect, wanted: u16) -> usize {
    usize::from(wanted.min(screen.width - 2) - 2 * EDGE)
}

/// The rows that paragraphs take, when they are wrapped.
pub fn row_count(texts: &[Text], width: usize) -> usize {
    texts.iter().map(|text| text.rows(width).len()).sum()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Over a dimmed screen.
    Centred,
    /// At the foot of the screen, which leaves the work above it readable.
    Docked,
}

pub struct Dialog<'a> {
    pub title: &'a str,
    pub tone: Tone,
    /// Each key, and what it does.
    pub keys: &'a [(&'a str, &'a str)],
    pub inner_width: usize,
    pub inner_height: usize,
    pub placement: Placement,
}

impl Dialog<'_> {
    /// Returns the area inside, which is lower than was asked for if the screen is.
    pub fn draw(&self, canvas: &mut Canvas, screen: Rect) -> Rect {
        let width = self.inner_width as u16 + 2 * EDGE;
        let height = (self.inner_height + EDGE_ROWS).min(screen.height.into()) as u16;
        let y = match self.placement {
            Placement::Docked => {
                canvas.clear(row(screen, screen.height - 1));
                screen.height - height
            }
            Placement::Centred => {
                canvas.fill(screen, Style::reset().patch(canvas.theme.backdrop()));
                (screen.height - height) * 2 / 5
            }
        };
        let area = Rect::new((screen.width - width) / 2, y, width, height);
        canvas.frame.scrolls = None;
        canvas.clear(Rect {
            x: area.x - 1,
            width: area.width + 2,
            ..area
        });
        self.draw_border(canvas, area);
        Rect {
            y: y + 2,
            height: height.saturating_sub(EDGE_ROWS as u16),
            ..inset(area, EDGE, EDGE)
        }
    }

    fn draw_border(&self, canvas: &mut Canvas, area: Rect) {
        // A verdict's box is told from the others by its shape too, and not by colour alone.
        let border = match self.tone {
            Tone::Accent => BorderType::Rounded,
            _ => BorderType::Thick,
        };
        Block::bordered()
            .border_type(border)
            .border_style(canvas.theme.tone(self.tone))
            .render(area, canvas.buffer);
        let title = format!(" {} ", self.title);
        canvas.plain(
            inset(row(area, 0), 2, 2),
            &title,
            canvas.theme.badge(self.tone),
        );
        let mut keys = Text::default();
        for (key, label) in self.keys {
            keys.append(&key_hint(key, label));
        }
        keys.text.truncate(keys.text.trim_end().len());
        canvas.caption(inset(row(area, area.height - 1), 2, 2), &keys);
    }
}

/// The byte at which each row of a field starts, in an area `width` cells wide.
pub fn field_rows(field: &Field, width: usize) -> Vec<usize> {
    let mut starts = glyph::wrap(&field.text, text_width(width));
    if field.text.ends_with('\n') {
        starts.push(field.text.len());
    }
    starts
}

/// The last cells are kept for the cursor.
fn text_width(width: usize) -> usize {
    width.saturating_sub(2).max(1)
}

/// Draws the rows of `field` around its cursor, and gives the cursor's place on the screen.
pub fn draw_field(
    field: &mut Field,
    canvas: &mut Canvas,
    area: Rect,
    layers: &[Layer],
) -> Option<Position> {
    field.width = text_width(area.width.into());
    let height = usize::from(area.height);
    let starts = field_rows(field, area.width.into());
    let cursor_row = glyph::row_of(&starts, field.cursor);
    let last_top = starts.len().saturating_sub(height);
    let top = cursor_row.saturating_sub(height / 2).min(last_top);
    for (index, y) in (top..starts.len()).zip(0..area.height) {
        let bytes = glyph::row(&field.text, &starts, index);
        canvas.write(row(area, y), &field.text, bytes, layers);
    }
    if area.is_empty() {
        return None;
    }
    let before_cursor = glyph::glyphs(&field.text, starts[cursor_row]..field.cursor);
    let column: usize = before_cursor.map(|glyph| glyph.width).sum();
    Some(Position {
        x: area.x + (column as u16).min(area.width - 1),
        y: area.y + (cursor_row - top) as u16,
    })
}

/// Draws a field on a tinted ground, behind a bar.
pub fn draw_boxed_field(
    field: &mut Field,
    canvas: &mut Canvas,
    area: Rect,
    layers: &[Layer],
    has_focus: bool,
) {
    canvas.fill(area, canvas.theme.cursor_row());
    let bar = if has_focus { Tone::Accent } else { Tone::Faint };
    canvas.repeat(Rect { width: 1, ..area }, "▏", canvas.theme.tone(bar));
    let cursor = draw_field(field, canvas, inset(area, 1, 0), layers);
    if has_focus {
        canvas.frame.cursor = cursor;
    }
}
