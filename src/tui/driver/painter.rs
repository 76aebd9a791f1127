//! Turning a frame into as few bytes as will change the last one into it.

use std::io::Write;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::dots::{Dot, Pen, Symbols, write_colour};
use crate::tui::view::Frame;

const MODIFIERS: [(Modifier, &str); 4] = [
    (Modifier::BOLD, "1;"),
    (Modifier::DIM, "2;"),
    (Modifier::UNDERLINED, "4;"),
    (Modifier::REVERSED, "7;"),
];
/// Rewriting this many unchanged cells costs less than jumping over them.
const BRIDGE: usize = 4;

#[derive(Default)]
pub struct Painter {
    buffer: Buffer,
    symbols: Symbols,
    /// What the terminal shows. Empty if that is not known.
    shown: Vec<Dot>,
    next: Vec<Dot>,
    cursor: Option<Position>,
    pen: Pen,
    bytes: Vec<u8>,
}

impl Painter {
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn blank(&mut self, (width, height): (u16, u16)) -> &mut Buffer {
        if (width, height) != (self.buffer.area.width, self.buffer.area.height) {
            self.buffer = Buffer::empty(Rect::new(0, 0, width, height));
            self.forget();
        }
        &mut self.buffer
    }

    /// Must follow each frame. It is apart, so that the terminal need not wait for it.
    pub fn wipe(&mut self) {
        self.buffer.reset();
    }

    /// Nothing, if the frame is the same as the last.
    pub fn changes(&mut self, frame: &Frame) -> &[u8] {
        self.bytes.clear();
        let (mut shown, mut next) = (
            std::mem::take(&mut self.shown),
            std::mem::take(&mut self.next),
        );
        let width = usize::from(self.buffer.area.width).max(1);
        if shown.is_empty() {
            self.bytes.extend(b"\x1b[0m\x1b[2J\x1b[?25l");
            (self.pen, self.cursor, self.symbols) = Default::default();
            shown.resize(self.buffer.content.len(), Dot::BLANK);
        }
        self.symbols.read(&self.buffer, &mut next);
        if let Some(pane) = frame.scrolls {
            let dots = usize::from(pane.top()) * width..usize::from(pane.bottom()) * width;
            if let Some(rows) = scrolled(&shown[dots.clone()], &next[dots.clone()], width, pane) {
                self.scroll(&mut shown[dots], width, pane, rows);
            }
        }
        for (y, (old, new)) in shown.chunks(width).zip(next.chunks(width)).enumerate() {
            self.row(y, old, new);
        }
        match frame.cursor {
            Some(at) if frame.cursor != self.cursor || !self.bytes.is_empty() => {
                _ = write!(self.bytes, "\x1b[{};{}H\x1b[?25h", at.y + 1, at.x + 1)
            }
            None if self.cursor.is_some() => self.bytes.extend(b"\x1b[?25l"),
            _ => {}
        }
        (self.shown, self.next, self.cursor) = (next, shown, frame.cursor);
        &self.bytes
    }

    /// Has the terminal move the rows itself, by the line feeds that every terminal knows.
    fn scroll(&mut self, shown: &mut [Dot], width: usize, pane: Rect, rows: isize) {
        self.set_pen(Pen::default());
        let (edge, step) = if rows > 0 {
            (pane.bottom(), "\n")
        } else {
            (pane.top() + 1, "\x1bM")
        };
        let steps = step.repeat(rows.unsigned_abs());
        _ = write!(
            self.bytes,
            "\x1b[{};{}r\x1b[{edge}H{steps}\x1b[r",
            pane.top() + 1,
            pane.bottom()
        );
        let (moved, all) = (rows.unsigned_abs() * width, shown.len());
        let (kept, to, freed) = if rows > 0 {
            (moved..all, 0, all - moved..all)
        } else {
            (0..all - moved, moved, 0..moved)
        };
        shown.copy_within(kept, to);
        shown[freed].fill(Dot::BLANK);
    }

    fn row(&mut self, y: usize, old: &[Dot], new: &[Dot]) {
        // Where the terminal's cursor is, while that is certain.
        let mut at = None;
        for (x, &dot) in new
            .iter()
            .enumerate()
            .filter(|&(x, dot)| *dot != old[x] && dot.symbol != 0)
        {
            let is_bridged = |dot: &Dot| (1..128).contains(&dot.symbol) && self.suits(*dot);
            match at.filter(|&at: &usize| {
                at <= x && x - at <= BRIDGE && new[at..x].iter().all(is_bridged)
            }) {
                Some(at) => self
                    .bytes
                    .extend(new[at..x].iter().map(|dot| dot.symbol as u8)),
                None => _ = write!(self.bytes, "\x1b[{};{}H", y + 1, x + 1),
            }
            if !self.suits(dot) {
                self.set_pen(dot.pen);
            }
            // Terminals disagree on how wide an emoji or a cluster is. Its cells are blanked first and the cursor is
            // placed afresh after it, so that no border moves whichever way they count.
            let width = 1 + new[x + 1..]
                .iter()
                .take_while(|dot| dot.symbol == 0)
                .count();
            let is_disputed = dot.symbol > 0xffff;
            if is_disputed {
                _ = write!(self.bytes, "{:width$}\x1b[{}G", "", x + 1);
            }
            self.symbols.write(dot.symbol, &mut self.bytes);
            at = (!is_disputed).then_some(x + width);
        }
    }

    fn suits(&self, dot: Dot) -> bool {
        self.pen
            == Pen {
                fg: if dot.has_no_ink() {
                    self.pen.fg
                } else {
                    dot.pen.fg
                },
                ..dot.pen
            }
    }

    fn set_pen(&mut self, pen: Pen) {
        if pen == self.pen {
            return;
        }
        self.bytes.extend(b"\x1b[");
        if !pen.modifier.contains(self.pen.modifier) || pen == Pen::default() {
            self.bytes.extend(b"0;");
            self.pen = Pen::default();
        }
        let added = MODIFIERS
            .iter()
            .filter(|(modifier, _)| (pen.modifier - self.pen.modifier).contains(*modifier));
        added.for_each(|(_, code)| self.bytes.extend(code.as_bytes()));
        for (layer, old, new) in [(b'3', self.pen.fg, pen.fg), (b'4', self.pen.bg, pen.bg)] {
            if new != old {
                self.bytes.push(layer);
                write_colour(new, &mut self.bytes);
            }
        }
        self.bytes.pop();
        self.bytes.push(b'm');
        self.pen = pen;
    }
}

/// By how many rows the pane's text has moved up, if scrolling the terminal would save bytes. `old` and `new` are
/// the pane's rows, whole: the terminal moves whole rows, so what lies beside the pane counts against it.
fn scrolled(old: &[Dot], new: &[Dot], width: usize, pane: Rect) -> Option<isize> {
    let rows = isize::try_from(pane.height).ok()?;
    // The first cell holds the cursor's bar.
    let start = |row: &[Dot]| {
        let dots = row[usize::from(pane.left())..pane.right().into()]
            .iter()
            .skip(1)
            .take(40);
        dots.fold(0_u64, |sum, dot| {
            sum.rotate_left(7).wrapping_add(dot.symbol.into())
        })
    };
    let [before, after] = [old, new].map(|dots| Vec::from_iter(dots.chunks(width).map(start)));
    let alike = |by: isize| {
        (0..rows)
            .filter(|&y| before.get((y + by) as usize) == Some(&after[y as usize]))
            .count()
    };
    let best = (1 - rows..rows)
        .max_by_key(|&by| (alike(by), -by.abs()))
        .filter(|&by| by != 0)?;
    if usize::from(pane.width) == width && 2 * alike(best) > alike(0) + pane.height as usize {
        return Some(best);
    }
    let moved = best.unsigned_abs() * width;
    let (kept, (landed, freed)) = match best > 0 {
        true => (&old[moved..], new.split_at(new.len() - moved)),
        false => (&old[..old.len() - moved], (&new[moved..], &new[..moved])),
    };
    let cost =
        differing(kept, landed).count() + freed.iter().filter(|&&dot| dot != Dot::BLANK).count();
    differing(old, new).nth(cost).map(|_| best)
}

fn differing<'a>(old: &'a [Dot], new: &'a [Dot]) -> impl Iterator<Item = (&'a Dot, &'a Dot)> {
    old.iter().zip(new).filter(|(old, new)| old != new)
}
