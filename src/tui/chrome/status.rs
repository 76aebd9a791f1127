//! What is set into the bottom rule: a message or the undo time, and the modes that are on.

use ratatui::layout::Rect;

use crate::tui::canvas::{Canvas, inset};
use crate::tui::text::Text;

const MOST_ROWS: usize = 4;

/// `modes` is left out if `message` leaves no room for it.
pub fn draw(canvas: &mut Canvas, rule: Rect, message: Option<&Text>, modes: Option<&Text>) {
    let mut area = inset(rule, 0, 1);
    if let Some(message) = message {
        let width = usize::from(area.width).saturating_sub(2);
        let rows = message.rows(width).len().min(MOST_ROWS) as u16;
        if rows > 1 {
            return draw_over_work(canvas, rule, message, rows);
        }
        area = canvas.caption(area, message);
    }
    if let Some(modes) = modes
        && modes.width() + 3 <= area.width.into()
    {
        canvas.caption_right(area, modes);
    }
}

/// A long message rises over the work, so that its next step is not cut off.
fn draw_over_work(canvas: &mut Canvas, rule: Rect, message: &Text, rows: u16) {
    let area = Rect {
        y: rule.y + 1 - rows,
        height: rows,
        ..rule
    };
    canvas.clear(area);
    canvas.rule(Rect {
        y: area.y - 1,
        ..rule
    });
    canvas.paragraph(inset(area, 1, 2), message, 0);
}
