//! Turning a frame into as few bytes as will change the last one into it.

use std::io::Write;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::cells::{PackedCell, Pen, Symbols, write_colour};
use crate::tui::canvas::Frame;

const MODIFIERS: [(Modifier, &str); 4] = [
    (Modifier::BOLD, "1;"),
    (Modifier::DIM, "2;"),
    (Modifier::UNDERLINED, "4;"),
    (Modifier::REVERSED, "7;"),
];
/// Rewriting this many unchanged cells costs less than jumping over them.
const LONGEST_REWRITE: usize = 4;
/// Resets the pen, clears the screen and hides the cursor.
const CLEAR: &[u8] = b"\x1b[0m\x1b[2J\x1b[?25l";
const HIDE_CURSOR: &[u8] = b"\x1b[?25l";
/// A row is recognised in another frame by this many of its first cells.
const ROW_SAMPLE: usize = 40;

#[derive(Default)]
pub struct Painter {
    buffer: Buffer,
    symbols: Symbols,
    /// What the terminal shows. Empty if that is not known.
    shown: Vec<PackedCell>,
    /// Room for the next frame, kept so that no frame allocates.
    spare: Vec<PackedCell>,
    cursor: Option<Position>,
    pen: Pen,
    bytes: Vec<u8>,
}

impl Painter {
    /// Has the next frame painted whole.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    /// The buffer to draw the next frame in.
    pub fn blank(&mut self, (width, height): (u16, u16)) -> &mut Buffer {
        let area = Rect::new(0, 0, width, height);
        if area != self.buffer.area {
            self.buffer = Buffer::empty(area);
            self.forget();
        }
        &mut self.buffer
    }

    /// Must follow each frame. It is a step of its own, so that the terminal need not wait for it.
    pub fn wipe(&mut self) {
        self.buffer.reset();
    }

    /// The bytes to send. There are none if the frame is the same as the last.
    pub fn changes(&mut self, frame: &Frame) -> &[u8] {
        self.bytes.clear();
        let mut shown = std::mem::take(&mut self.shown);
        let mut next = std::mem::take(&mut self.spare);
        let width = usize::from(self.buffer.area.width).max(1);
        if shown.is_empty() {
            self.clear_terminal();
            shown.resize(self.buffer.content.len(), PackedCell::BLANK);
        }
        self.symbols.pack(&self.buffer, &mut next);
        if let Some(pane) = frame.scrolls {
            let cells = usize::from(pane.top()) * width..usize::from(pane.bottom()) * width;
            if let Some(rows) =
                best_scroll(&shown[cells.clone()], &next[cells.clone()], width, pane)
            {
                self.scroll(&mut shown[cells], width, pane, rows);
            }
        }
        for (y, (old, new)) in shown.chunks(width).zip(next.chunks(width)).enumerate() {
            self.paint_row(y, old, new);
        }
        self.place_cursor(frame.cursor);
        self.shown = next;
        self.spare = shown;
        &self.bytes
    }

    fn clear_terminal(&mut self) {
        self.bytes.extend(CLEAR);
        self.pen = Pen::default();
        self.cursor = None;
        self.symbols = Symbols::default();
    }

    fn place_cursor(&mut self, cursor: Option<Position>) {
        // Painting anything moves the terminal's cursor.
        let has_moved = cursor != self.cursor || !self.bytes.is_empty();
        match cursor {
            Some(at) if has_moved => {
                _ = write!(self.bytes, "\x1b[{};{}H\x1b[?25h", at.y + 1, at.x + 1)
            }
            None if self.cursor.is_some() => self.bytes.extend(HIDE_CURSOR),
            Some(_) | None => {}
        }
        self.cursor = cursor;
    }

    /// Has the terminal move the pane's text up by `rows`, with the line feeds that all terminals know.
    fn scroll(&mut self, shown: &mut [PackedCell], width: usize, pane: Rect, rows: isize) {
        self.set_pen(Pen::default());
        let first_row = pane.top() + 1;
        let last_row = pane.bottom();
        let moved = rows.unsigned_abs() * width;
        let kept = shown.len() - moved;
        let (edge, step) = if rows > 0 {
            shown.copy_within(moved.., 0);
            shown[kept..].fill(PackedCell::BLANK);
            (last_row, "\n")
        } else {
            shown.copy_within(..kept, moved);
            shown[..moved].fill(PackedCell::BLANK);
            (first_row, "\x1bM")
        };
        let steps = step.repeat(rows.unsigned_abs());
        _ = write!(
            self.bytes,
            "\x1b[{first_row};{last_row}r\x1b[{edge}H{steps}\x1b[r"
        );
    }

    fn paint_row(&mut self, y: usize, old: &[PackedCell], new: &[PackedCell]) {
        // The column of the terminal's cursor, while that is certain.
        let mut column = None;
        for (x, (&cell, &was)) in new.iter().zip(old).enumerate() {
            if cell == was || cell.is_right_half() {
                continue;
            }
            match column.and_then(|column| new.get(column..x)) {
                Some(between) if self.can_rewrite(between) => {
                    self.bytes
                        .extend(between.iter().map(|cell| cell.symbol as u8));
                }
                Some(_) | None => _ = write!(self.bytes, "\x1b[{};{}H", y + 1, x + 1),
            }
            if !self.pen_suits(cell) {
                self.set_pen(cell.pen);
            }
            let halves = new[x + 1..].iter().take_while(|cell| cell.is_right_half());
            let width = 1 + halves.count();
            // Terminals disagree on how wide an emoji or a cluster is. Its cells are blanked first and
            // the cursor is placed afresh after it, so that no border moves whichever way they count.
            let is_disputed = cell.symbol > 0xffff;
            if is_disputed {
                _ = write!(self.bytes, "{:width$}\x1b[{}G", "", x + 1);
            }
            self.symbols.write(cell.symbol, &mut self.bytes);
            column = (!is_disputed).then_some(x + width);
        }
    }

    fn can_rewrite(&self, cells: &[PackedCell]) -> bool {
        let is_one_byte =
            |cell: &PackedCell| (1..128).contains(&cell.symbol) && self.pen_suits(*cell);
        cells.len() <= LONGEST_REWRITE && cells.iter().all(is_one_byte)
    }

    fn pen_suits(&self, cell: PackedCell) -> bool {
        let mut wanted = cell.pen;
        if cell.has_no_ink() {
            wanted.fg = self.pen.fg;
        }
        self.pen == wanted
    }

    fn set_pen(&mut self, pen: Pen) {
        if pen == self.pen {
            return;
        }
        self.bytes.extend(b"\x1b[");
        let drops_a_modifier = !pen.modifier.contains(self.pen.modifier);
        if drops_a_modifier || pen == Pen::default() {
            self.bytes.extend(b"0;");
            self.pen = Pen::default();
        }
        let added = pen.modifier - self.pen.modifier;
        for (modifier, code) in MODIFIERS {
            if added.contains(modifier) {
                self.bytes.extend(code.as_bytes());
            }
        }
        for (layer, old, new) in [(b'3', self.pen.fg, pen.fg), (b'4', self.pen.bg, pen.bg)] {
            if new != old {
                self.bytes.push(layer);
                write_colour(new, &mut self.bytes);
            }
        }
        // The last code's semicolon gives way to the sequence's end.
        self.bytes.pop();
        self.bytes.push(b'm');
        self.pen = pen;
    }
}

/// By how many rows the pane's text has moved up, if scrolling the terminal would save bytes.
///
/// `old` and `new` are the pane's rows across the whole screen. The terminal moves whole rows, so
/// what lies beside the pane counts against scrolling.
fn best_scroll(old: &[PackedCell], new: &[PackedCell], width: usize, pane: Rect) -> Option<isize> {
    let rows = isize::try_from(pane.height).ok()?;
    let before = row_hashes(old, width, pane);
    let after = row_hashes(new, width, pane);
    let rows_alike = |by: isize| {
        let is_alike = |y: &isize| before.get((y + by) as usize) == Some(&after[*y as usize]);
        (0..rows).filter(is_alike).count()
    };
    let best = (1 - rows..rows).max_by_key(|&by| (rows_alike(by), -by.abs()))?;
    if best == 0 {
        return None;
    }
    let fills_the_width = usize::from(pane.width) == width;
    let is_plain_gain =
        fills_the_width && 2 * rows_alike(best) > rows_alike(0) + usize::from(pane.height);
    (is_plain_gain || saves_cells(old, new, best, width)).then_some(best)
}

fn row_hashes(cells: &[PackedCell], width: usize, pane: Rect) -> Vec<u64> {
    let hash = |row: &[PackedCell]| {
        let in_pane = &row[usize::from(pane.left())..usize::from(pane.right())];
        // The first cell holds the cursor's bar, which does not move with the text.
        let sample = in_pane.iter().skip(1).take(ROW_SAMPLE);
        sample.fold(0_u64, |sum, cell| {
            sum.rotate_left(7).wrapping_add(cell.symbol.into())
        })
    };
    cells.chunks(width).map(hash).collect()
}

/// Whether fewer cells are left to paint after scrolling by `rows` than with no scrolling.
fn saves_cells(old: &[PackedCell], new: &[PackedCell], rows: isize, width: usize) -> bool {
    let moved = rows.unsigned_abs() * width;
    let kept = old.len() - moved;
    let (still_wrong, blanked) = if rows > 0 {
        (differing(&old[moved..], &new[..kept]), &new[kept..])
    } else {
        (differing(&old[..kept], &new[moved..]), &new[..moved])
    };
    let to_fill = blanked.iter().filter(|&&cell| cell != PackedCell::BLANK);
    let cost = still_wrong.count() + to_fill.count();
    differing(old, new).nth(cost).is_some()
}

fn differing<'a>(
    old: &'a [PackedCell],
    new: &'a [PackedCell],
) -> impl Iterator<Item = &'a PackedCell> {
    old.iter()
        .zip(new)
        .filter(|(old, new)| old != new)
        .map(|(_, new)| new)
}
