//! Turning a frame into as few bytes as will change the last one into it.

use std::hash::{BuildHasher, Hasher};
use std::io::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

use crate::tui::view::Frame;

const MODIFIERS: [(Modifier, &str); 4] =
    [(Modifier::BOLD, "1;"), (Modifier::DIM, "2;"), (Modifier::UNDERLINED, "4;"), (Modifier::REVERSED, "7;")];
/// Rewriting this many unchanged cells costs less than jumping over them.
const BRIDGE: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
struct Pen {
    fg: Color,
    bg: Color,
    modifier: Modifier,
}

#[derive(Default)]
pub struct Painter {
    /// What the terminal shows, if that is known.
    shown: Option<Buffer>,
    next: Buffer,
    cursor: Option<ratatui::layout::Position>,
    pen: Pen,
    bytes: Vec<u8>,
}

impl Painter {
    pub fn forget(&mut self) {
        self.shown = None;
    }

    pub fn blank(&mut self, (width, height): (u16, u16)) -> &mut Buffer {
        self.next.resize(Rect::new(0, 0, width, height));
        self.next.reset();
        &mut self.next
    }

    /// Nothing, if the frame is the same as the last.
    pub fn changes(&mut self, frame: &Frame) -> &[u8] {
        self.bytes.clear();
        let next = std::mem::take(&mut self.next);
        let mut shown = self.shown.take().filter(|shown| shown.area == next.area).unwrap_or_else(|| {
            self.bytes.extend(b"\x1b[0m\x1b[2J\x1b[?25l");
            (self.pen, self.cursor) = Default::default();
            Buffer::empty(next.area)
        });
        if let Some((area, rows)) = frame.scrolls.and_then(|area| Some((area, scrolled(&shown, &next, area)?))) {
            self.scroll(&mut shown, area, rows);
        }
        let width = usize::from(next.area.width).max(1);
        for (y, (old, new)) in shown.content.chunks(width).zip(next.content.chunks(width)).enumerate() {
            self.row(y, old, new);
        }
        match frame.cursor {
            Some(at) if frame.cursor != self.cursor || !self.bytes.is_empty() => {
                _ = write!(self.bytes, "\x1b[{};{}H\x1b[?25h", at.y + 1, at.x + 1)
            }
            None if self.cursor.is_some() => self.bytes.extend(b"\x1b[?25l"),
            _ => {}
        }
        (self.shown, self.next, self.cursor) = (Some(next), shown, frame.cursor);
        &self.bytes
    }

    /// Has the terminal move the rows itself, by the line feeds that every terminal knows.
    fn scroll(&mut self, shown: &mut Buffer, area: Rect, rows: isize) {
        self.set_pen(Pen::default());
        let (edge, step) = if rows > 0 { (area.bottom(), "\n") } else { (area.top() + 1, "\x1bM") };
        let steps = step.repeat(rows.unsigned_abs());
        _ = write!(self.bytes, "\x1b[{};{}r\x1b[{edge}H{steps}\x1b[r", area.top() + 1, area.bottom());
        let width = usize::from(shown.area.width);
        let cells = &mut shown.content[usize::from(area.top()) * width..usize::from(area.bottom()) * width];
        let (moved, all) = (rows.unsigned_abs() * width, cells.len());
        if rows > 0 {
            cells.rotate_left(moved)
        } else {
            cells.rotate_right(moved)
        }
        cells[if rows > 0 { all - moved..all } else { 0..moved }].iter_mut().for_each(Cell::reset);
    }

    fn row(&mut self, y: usize, old: &[Cell], new: &[Cell]) {
        // Where the terminal's cursor is, while that is certain.
        let mut at = None;
        for (x, cell) in new.iter().enumerate() {
            if same(cell, &old[x]) || cell.symbol().is_empty() {
                continue;
            }
            let is_bridged = |cell: &Cell| cell.symbol().len() == 1 && self.suits(cell);
            match at.filter(|&at: &usize| at <= x && x - at <= BRIDGE && new[at..x].iter().all(is_bridged)) {
                Some(at) => new[at..x].iter().for_each(|cell| self.bytes.extend(cell.symbol().as_bytes())),
                None => _ = write!(self.bytes, "\x1b[{};{}H", y + 1, x + 1),
            }
            if !self.suits(cell) {
                self.set_pen(Pen { fg: cell.fg, bg: cell.bg, modifier: cell.modifier });
            }
            // Terminals disagree on how wide such a symbol is. Its cells are blanked first and the cursor is
            // placed afresh after it, so that no border moves whichever way they count.
            let width = 1 + new[x + 1..].iter().take_while(|cell| cell.symbol().is_empty()).count();
            let is_disputed = cell.symbol().chars().nth(1).is_some() || cell.symbol().len() == 4;
            if is_disputed {
                _ = write!(self.bytes, "{:width$}\x1b[{}G", "", x + 1);
            }
            self.bytes.extend(cell.symbol().as_bytes());
            at = (!is_disputed).then_some(x + width);
        }
    }

    fn suits(&self, cell: &Cell) -> bool {
        self.pen.bg == cell.bg && self.pen.modifier == cell.modifier && (self.pen.fg == cell.fg || is_blank(cell))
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
        let added = MODIFIERS.iter().filter(|(modifier, _)| (pen.modifier - self.pen.modifier).contains(*modifier));
        added.for_each(|(_, code)| self.bytes.extend(code.as_bytes()));
        for (layer, old, new) in [(3, self.pen.fg, pen.fg), (4, self.pen.bg, pen.bg)] {
            _ = match new {
                _ if new == old => Ok(()),
                Color::Rgb(red, green, blue) => write!(self.bytes, "{layer}8;2;{red};{green};{blue};"),
                Color::Indexed(index) => write!(self.bytes, "{layer}8;5;{index};"),
                _ => write!(self.bytes, "{layer}9;"),
            };
        }
        self.bytes.pop();
        self.bytes.push(b'm');
        self.pen = pen;
    }
}

/// A space's ink cannot be seen.
fn is_blank(cell: &Cell) -> bool {
    cell.symbol() == " " && !cell.modifier.intersects(Modifier::UNDERLINED | Modifier::REVERSED)
}

fn same(a: &Cell, b: &Cell) -> bool {
    a.bg == b.bg && a.modifier == b.modifier && a.symbol() == b.symbol() && (a.fg == b.fg || is_blank(a))
}

/// By how many rows the pane's text has moved up, if scrolling the terminal would save bytes.
/// The terminal moves whole rows, so what lies beside the pane counts against it.
fn scrolled(old: &Buffer, new: &Buffer, pane: Rect) -> Option<isize> {
    let (width, rows) = (usize::from(new.area.width), isize::try_from(pane.height).ok()?);
    let start = |y: isize| (usize::from(pane.y) + y as usize) * width;
    let fingerprints = |buffer: &Buffer| -> Vec<u64> {
        let fingerprint = |y| {
            let mut hasher = foldhash::fast::FixedState::default().build_hasher();
            // The first cell holds the cursor's bar.
            let cells = buffer.content[start(y)..][usize::from(pane.left()) + 1..pane.right().into()].iter();
            cells.take(40).for_each(|cell| hasher.write(cell.symbol().as_bytes()));
            hasher.finish()
        };
        (0..rows).map(fingerprint).collect()
    };
    let (before, after) = (fingerprints(old), fingerprints(new));
    let alike = |by: isize| (0..rows).filter(|&y| before.get((y + by) as usize) == Some(&after[y as usize])).count();
    let best = (1 - rows..rows).max_by_key(|&by| (alike(by), -by.abs())).filter(|&by| by != 0)?;
    let cost = |by: isize| -> usize {
        let differing = |y: isize| {
            let is_kept = (0..rows).contains(&(y + by));
            let was = |x: usize| if is_kept { &old.content[start(y + by) + x] } else { &Cell::EMPTY };
            new.content[start(y)..][..width].iter().enumerate().filter(|(x, cell)| !same(cell, was(*x))).count()
        };
        (0..rows).map(differing).sum()
    };
    (cost(best) < cost(0)).then_some(best)
}
