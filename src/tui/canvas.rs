//! The one way that text reaches the screen, so that nothing unprintable gets there as itself.

use std::ops::Range;

use ratatui::buffer::Buffer;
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

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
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
    /// Writes as much of `text[bytes]` as fits in the row. Returns the cells used, and the byte that it got to.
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
        // Most rows are plain, and there a byte is a cell.
        let seen = bytes.start..bytes.end.min(bytes.start + cells.len());
        let is_plain = |bytes: &[u8]| bytes.iter().all(|byte| (b' '..=b'~').contains(byte));
        if is_plain(&text.as_bytes()[seen.start..bytes.end.min(seen.end + 1)]) {
            for (cell, c) in cells.iter_mut().zip(text[seen.clone()].chars()) {
                if c != ' ' || cell.symbol() != " " {
                    cell.set_char(c);
                }
            }
            for (range, style) in layers {
                let [from, to] = [range.start, range.end]
                    .map(|byte| byte.clamp(seen.start, seen.end) - seen.start);
                cells[from..to.max(from)]
                    .iter_mut()
                    .for_each(|cell| _ = cell.set_style(*style));
            }
            return (seen.len() as u16, seen.end);
        }
        // For each cell, the byte that it shows.
        let mut shown = Vec::with_capacity(cells.len());
        let (mut reached, mut marks) = (bytes.end, Vec::new());
        for glyph in glyph::glyphs(text, bytes.clone()).filter(|glyph| glyph.width > 0) {
            let Some(room) = cells.get_mut(shown.len()..shown.len() + glyph.width) else {
                reached = glyph.at;
                break;
            };
            if glyph.is_mark {
                room.iter_mut()
                    .zip(glyph.symbol.chars())
                    .for_each(|(cell, c)| _ = cell.set_char(c));
                marks.push((glyph.at..glyph.at + 1, self.theme.mark()));
            } else {
                room[0].set_symbol(&glyph.symbol);
                room[1..]
                    .iter_mut()
                    .for_each(|cell| _ = cell.set_symbol(""));
            }
            shown.resize(shown.len() + glyph.width, glyph.at);
        }
        for (range, style) in marks
            .iter()
            .chain(layers)
            .filter(|(range, _)| range.start < reached && bytes.start < range.end)
        {
            let [from, to] =
                [range.start, range.end].map(|byte| shown.partition_point(|&at| at < byte));
            cells[from..to.max(from)]
                .iter_mut()
                .for_each(|cell| _ = cell.set_style(*style));
        }
        (shown.len() as u16, reached)
    }

    pub fn plain(&mut self, area: Rect, text: &str, style: Style) -> u16 {
        self.write(area, text, 0..text.len(), &[(0..text.len(), style)])
            .0
    }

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
        let (starts, layers) = (text.rows(area.width.into()), self.layers(text));
        let indent = text.indent(area.width.into()).1 as u16;
        let rows = (skip..starts.len()).zip(0..area.height);
        for (index, y) in rows.clone() {
            let bytes = glyph::row(&text.text, &starts, index);
            // In a paragraph a line end is a break, and needs no mark.
            let end = bytes.end - usize::from(text.text[bytes.clone()].ends_with('\n'));
            self.write(
                inset(row(area, y), if index > 0 { indent } else { 0 }, 0),
                &text.text,
                bytes.start..end,
                &layers,
            );
        }
        rows.count() as u16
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

    pub fn fill(&mut self, area: Rect, style: Style) {
        let (area, width) = (
            area.intersection(self.buffer.area),
            usize::from(self.buffer.area.width),
        );
        if area.is_empty() {
            return;
        }
        for row in self
            .buffer
            .content
            .chunks_mut(width)
            .take(area.bottom().into())
            .skip(area.top().into())
        {
            row[area.left().into()..area.right().into()]
                .iter_mut()
                .for_each(|cell| _ = cell.set_style(style));
        }
    }

    pub fn repeat(&mut self, area: Rect, symbol: &str, style: Style) {
        for at in area.intersection(self.buffer.area).positions() {
            self.buffer[at].set_symbol(symbol).set_style(style);
        }
    }

    pub fn rule(&mut self, area: Rect) {
        self.repeat(area, "─", self.theme.tone(Tone::Faint));
    }

    /// Cuts a panel of `width` off the right of an area, and draws the line between them. Returns the rest and the
    /// panel. The line joins a rule in the area's first row, and another just below the area.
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

    /// The same, at its right.
    pub fn caption_right(&mut self, area: Rect, text: &Text) -> Rect {
        let width = if text.text.is_empty() {
            0
        } else {
            (text.width() + 2).min(area.width.into()) as u16
        };
        self.caption(inset(area, area.width - width, 0), text);
        inset(area, 0, width)
    }

    pub fn clear(&mut self, area: Rect) {
        let area = area.intersection(self.buffer.area);
        for y in area.top()..area.bottom() {
            // Half of a wide character cannot be left behind.
            let mut x = area.left();
            while x > 0 && x < self.buffer.area.width && self.buffer[(x, y)].symbol().is_empty() {
                x -= 1;
            }
            while x < area.right()
                || x < self.buffer.area.width && self.buffer[(x, y)].symbol().is_empty()
            {
                self.buffer[(x, y)].reset();
                x += 1;
            }
        }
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

    pub fn hit(&mut self, area: Rect, hit: Hit) {
        self.hits.push((area, hit));
    }
}
