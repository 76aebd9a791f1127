//! The one way that text reaches the screen, so that nothing unprintable gets there as itself.

use std::ops::Range;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use super::command::Command;
use super::glyph;
use super::text::{Text, Tone};
use super::theme::Theme;
use crate::work;

/// What a click lands on.
#[derive(Clone, Copy)]
pub enum Hit {
    /// A row of the queue.
    Task(usize),
    Segment(work::Position),
    Finding(usize),
    Lens(usize),
    /// A row of the file list.
    File(usize),
    Command(Command),
    /// A row of the top overlay.
    Item(usize),
}

/// What the painter needs besides the cells.
#[derive(Default)]
pub struct Frame {
    pub cursor: Option<Position>,
    /// A pane that may have scrolled since the last frame.
    pub scrolls: Option<Rect>,
}

/// Bytes of a text, and a style laid over them. Later layers lie on top.
pub type Layer = (Range<usize>, Style);

/// One frame, while it is being drawn.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
    /// Later ones lie on top.
    pub hits: Vec<(Rect, Hit)>,
    pub frame: Frame,
}

/// One row of `area`, or nothing if it has too few.
pub fn row(area: Rect, index: u16) -> Rect {
    Rect {
        y: area.y.saturating_add(index),
        height: u16::from(index < area.height),
        ..area
    }
}

/// `area` without its first rows.
pub fn below(area: Rect, rows: u16) -> Rect {
    Rect {
        y: area.y + rows.min(area.height),
        height: area.height.saturating_sub(rows),
        ..area
    }
}

/// `area` without some columns on each side.
pub fn inset(area: Rect, left: u16, right: u16) -> Rect {
    Rect {
        x: area.x + left.min(area.width),
        width: area.width.saturating_sub(left).saturating_sub(right),
        ..area
    }
}

/// Some columns of `area`, counted from its left edge.
pub fn columns(area: Rect, span: &Range<usize>) -> Rect {
    let wanted = Rect {
        x: area.x + span.start as u16,
        width: span.len() as u16,
        ..area
    };
    wanted.intersection(area)
}

impl Canvas<'_> {
    /// Writes as much of `text[bytes]` as fits in the row. Returns the cells used, and the byte
    /// that it got to.
    pub fn write(
        &mut self,
        area: Rect,
        text: &str,
        bytes: Range<usize>,
        layers: &[Layer],
    ) -> (u16, usize) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return (0, bytes.start);
        }
        let start = self.buffer.index_of(area.x, area.y);
        let cells = &mut self.buffer.content[start..start + usize::from(area.width)];

        // Most rows are plain, and there a byte is a cell. One byte more is tested, since it could
        // be an accent.
        let seen = bytes.start..bytes.end.min(bytes.start + cells.len());
        let tested = seen.start..bytes.end.min(seen.end + 1);
        if glyph::is_plain(&text.as_bytes()[tested]) {
            write_plain(cells, text, seen, layers)
        } else {
            write_glyphs(cells, text, bytes, layers, self.theme.mark())
        }
    }

    /// As much of `text` as fits in the row, in one style. Returns the cells used.
    pub fn plain(&mut self, area: Rect, text: &str, style: Style) -> u16 {
        let all = 0..text.len();
        let (used, _) = self.write(area, text, all.clone(), &[(all, style)]);
        used
    }

    /// A text's tones, as styles.
    pub fn layers(&self, text: &Text) -> Vec<Layer> {
        let toned = text.tones.iter().filter(|(_, tone)| *tone != Tone::Plain);
        toned
            .map(|(range, tone)| (range.clone(), self.theme.tone(*tone)))
            .collect()
    }

    /// One row, ending in an ellipsis if there is more. Returns the cells used.
    pub fn line(&mut self, area: Rect, text: &Text) -> u16 {
        let layers = self.layers(text);
        let (used, reached) = self.write(area, &text.text, 0..text.text.len(), &layers);
        if reached == text.text.len() || area.is_empty() {
            return used;
        }
        self.plain(area, &" ".repeat(area.width.into()), Style::new());
        let (used, _) = self.write(inset(area, 0, 1), &text.text, 0..text.text.len(), &layers);
        used + self.plain(inset(area, used, 0), "…", self.theme.tone(Tone::Muted))
    }

    /// At the row's right end. Returns what is left of the row.
    pub fn right(&mut self, area: Rect, text: &Text) -> Rect {
        let width = text.width().min(area.width.into()) as u16;
        self.line(inset(area, area.width - width, 0), text);
        inset(area, 0, if width > 0 { width + 2 } else { 0 })
    }

    /// Wrapped, less its first `skip` rows. Returns the rows used.
    pub fn paragraph(&mut self, area: Rect, text: &Text, skip: usize) -> u16 {
        let width = usize::from(area.width);
        let starts = text.rows(width);
        let layers = self.layers(text);
        let (_, indent) = text.indent(width);
        let mut used = 0;
        for index in (skip..starts.len()).take(area.height.into()) {
            let mut bytes = glyph::row(&text.text, &starts, index);
            // In a paragraph a line end is a break, and needs no mark.
            if text.text[bytes.clone()].ends_with('\n') {
                bytes.end -= 1;
            }
            let indent = if index > 0 { indent as u16 } else { 0 };
            self.write(
                inset(row(area, used), indent, 0),
                &text.text,
                bytes,
                &layers,
            );
            used += 1;
        }
        used
    }

    /// Paragraphs, one under another. Returns the rows used.
    pub fn paragraphs<'t>(&mut self, area: Rect, texts: impl IntoIterator<Item = &'t Text>) -> u16 {
        let mut used = 0;
        for text in texts {
            if used < area.height {
                used += self.paragraph(below(area, used), text, 0);
            }
        }
        used
    }

    /// Lays a style over an area, and leaves its text.
    pub fn fill(&mut self, area: Rect, style: Style) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return;
        }
        for y in area.top()..area.bottom() {
            let start = self.buffer.index_of(area.x, y);
            paint(
                &mut self.buffer.content,
                start..start + usize::from(area.width),
                style,
            );
        }
    }

    /// Puts `symbol` in every cell of the area.
    pub fn repeat(&mut self, area: Rect, symbol: &str, style: Style) {
        for at in area.intersection(self.buffer.area).positions() {
            self.buffer[at].set_symbol(symbol).set_style(style);
        }
    }

    pub fn rule(&mut self, area: Rect) {
        self.repeat(area, "─", self.theme.tone(Tone::Faint));
    }

    /// Cuts a panel of `width` off the right of an area, and draws the line between them. Returns
    /// the rest and the panel. The line joins a rule in the area's first row, and another just
    /// below the area.
    pub fn split(&mut self, area: Rect, width: u16) -> (Rect, Rect) {
        let x = area.right() - width - 1;
        let faint = self.theme.tone(Tone::Faint);
        self.repeat(
            Rect {
                x,
                width: 1,
                ..area
            },
            "│",
            faint,
        );
        self.repeat(Rect::new(x, area.y, 1, 1), "┬", faint);
        self.repeat(Rect::new(x, area.bottom(), 1, 1), "┴", faint);
        (
            inset(area, 0, width + 1),
            inset(area, area.width - width, 0),
        )
    }

    /// Words set into a rule, at its left. Returns what is left of the row.
    pub fn caption(&mut self, area: Rect, text: &Text) -> Rect {
        let width = (text.width() + 2).min(area.width.into()) as u16;
        self.clear(Rect { width, ..area });
        self.line(inset(area, 1, 1), text);
        inset(area, width, 0)
    }

    /// Words set into a rule, at its right. Returns what is left of the row.
    pub fn caption_right(&mut self, area: Rect, text: &Text) -> Rect {
        let width = if text.text.is_empty() {
            0
        } else {
            (text.width() + 2).min(area.width.into()) as u16
        };
        self.caption(inset(area, area.width - width, 0), text);
        inset(area, 0, width)
    }

    /// Half of a wide character cannot be left behind, so this may clear a little beyond the area.
    pub fn clear(&mut self, area: Rect) {
        let area = area.intersection(self.buffer.area);
        for y in area.top()..area.bottom() {
            let mut x = area.left();
            while x > 0 && self.is_second_half(x, y) {
                x -= 1;
            }
            while x < area.right() || self.is_second_half(x, y) {
                self.buffer[(x, y)].reset();
                x += 1;
            }
        }
    }

    /// Whether a cell is covered by the wide character to its left.
    fn is_second_half(&self, x: u16, y: u16) -> bool {
        x < self.buffer.area.width && self.buffer[(x, y)].symbol().is_empty()
    }

    /// Marks the rows under a cursor.
    pub fn cursor_bar(&mut self, area: Rect, tinted: bool) {
        if tinted {
            self.fill(area, self.theme.cursor_row());
        }
        self.repeat(
            Rect { width: 1, ..area },
            "▌",
            self.theme.tone(Tone::Accent),
        );
    }

    /// Says what a click in the area lands on.
    pub fn hit(&mut self, area: Rect, hit: Hit) {
        self.hits.push((area, hit));
    }
}

/// Writes printable ASCII that fits the cells. Returns as `Canvas::write` does.
fn write_plain(
    cells: &mut [Cell],
    text: &str,
    bytes: Range<usize>,
    layers: &[Layer],
) -> (u16, usize) {
    for (cell, character) in cells.iter_mut().zip(text[bytes.clone()].chars()) {
        // A blank cell is left alone, which is cheaper.
        if character != ' ' || cell.symbol() != " " {
            cell.set_char(character);
        }
    }
    let cell_of = |byte: usize| byte.clamp(bytes.start, bytes.end) - bytes.start;
    for (range, style) in layers {
        paint(cells, cell_of(range.start)..cell_of(range.end), *style);
    }
    (bytes.len() as u16, bytes.end)
}

/// Writes any text, with a mark for each unprintable character. Returns as `Canvas::write` does.
fn write_glyphs(
    cells: &mut [Cell],
    text: &str,
    bytes: Range<usize>,
    layers: &[Layer],
    mark: Style,
) -> (u16, usize) {
    let mut byte_of_cell = Vec::with_capacity(cells.len());
    let mut reached = bytes.end;
    let mut marks = Vec::new();
    for glyph in glyph::glyphs(text, bytes.clone()).filter(|glyph| glyph.width > 0) {
        let used = byte_of_cell.len();
        let Some(room) = cells.get_mut(used..used + glyph.width) else {
            reached = glyph.at;
            break;
        };
        if glyph.is_mark {
            for (cell, character) in room.iter_mut().zip(glyph.symbol.chars()) {
                cell.set_char(character);
            }
            marks.push((glyph.at..glyph.at + 1, mark));
        } else {
            room[0].set_symbol(&glyph.symbol);
            for covered in &mut room[1..] {
                covered.set_symbol("");
            }
        }
        byte_of_cell.resize(used + glyph.width, glyph.at);
    }
    let cell_of = |byte: usize| byte_of_cell.partition_point(|&at| at < byte);
    for (range, style) in marks.iter().chain(layers) {
        if range.start < reached && bytes.start < range.end {
            paint(cells, cell_of(range.start)..cell_of(range.end), *style);
        }
    }
    (byte_of_cell.len() as u16, reached)
}

fn paint(cells: &mut [Cell], range: Range<usize>, style: Style) {
    for cell in &mut cells[range.start..range.end.max(range.start)] {
        cell.set_style(style);
    }
}
