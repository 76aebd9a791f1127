//! The cursor, and the scrolling that keeps it in view.
//!
//! The scroll position is a block and a row within it, so nothing above the screen is ever
//! measured.

use std::collections::BTreeMap;
use std::ops::Range;

use super::direction::Direction;
use super::layout::{Content, PartLayout, Scene, Side};
use crate::reading::{Cursor, Loaded};
use crate::tui::glyph;

/// The rows that are kept between the cursor and the pane's edge.
const MARGIN: isize = 2;

/// The place in the cursor's segment that must be scrolled into view.
#[derive(Clone, Copy)]
pub struct Reveal {
    target: Target,
    /// After a jump it goes where the eye rests. Otherwise the pane moves as little as it can.
    is_jump: bool,
}

#[derive(Clone, Copy)]
enum Target {
    Byte(Side, usize),
    LastRow,
}

impl Reveal {
    pub const START: Self = Self::step_to(Side::Work, 0);
    pub const JUMP_TO_START: Self = Self::jump_to(Side::Work, 0);
    const END: Self = Self {
        target: Target::LastRow,
        is_jump: false,
    };

    pub const fn jump_to(side: Side, byte: usize) -> Self {
        Self {
            target: Target::Byte(side, byte),
            is_jump: true,
        }
    }

    pub const fn step_to(side: Side, byte: usize) -> Self {
        Self {
            target: Target::Byte(side, byte),
            is_jump: false,
        }
    }

    /// The end of a block that one meets first, going in this direction.
    fn entering(direction: Direction) -> Self {
        match direction {
            Direction::Forward => Self::START,
            Direction::Back => Self::END,
        }
    }
}

/// One row of one block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    block: usize,
    row: usize,
}

/// Where a walk over some rows ended.
struct Walked {
    line: Line,
    /// How many rows were left to go when the part ended.
    rows_left: isize,
}

/// What a movement did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moved {
    /// The cursor was put on a segment.
    Cursor,
    PaneOrNothing,
}

pub struct Viewport {
    cursor: Cursor,
    /// Where the cursor was in each part that it has left.
    left_at: BTreeMap<usize, Cursor>,
    is_folded: bool,
    /// The size of the pane in cells, as it was last drawn.
    width: usize,
    height: usize,
    reveal: Option<Reveal>,
}

impl Viewport {
    pub fn new(cursor: Cursor) -> Self {
        Self {
            cursor,
            left_at: BTreeMap::new(),
            is_folded: false,
            width: 0,
            height: 0,
            reveal: None,
        }
    }

    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    pub fn left_at(&self) -> &BTreeMap<usize, Cursor> {
        &self.left_at
    }

    pub fn is_folded(&self) -> bool {
        self.is_folded
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn was_drawn(&self) -> bool {
        self.height > 0
    }

    pub fn layout<'a>(&self, scene: Scene<'a>) -> PartLayout<'a> {
        PartLayout::new(scene, self.cursor, self.width, self.is_folded)
    }

    pub fn set_cursor(&mut self, cursor: Cursor, reveal: Option<Reveal>) {
        self.cursor = cursor;
        self.reveal = reveal;
    }

    /// Remembers the cursor, so that a look at another part does not cost the person their place in
    /// this one.
    pub fn remember(&mut self, cursor: Cursor) {
        self.left_at.insert(cursor.part, cursor);
    }

    /// Where the cursor was left in a part, or else its start.
    pub fn place_in(&self, loaded: &Loaded, part: usize) -> Cursor {
        match self.left_at.get(&part) {
            Some(cursor) if cursor.fits(loaded) => *cursor,
            _ => Cursor::start(loaded, part),
        }
    }

    pub fn set_folded(&mut self, is_folded: bool) {
        self.is_folded = is_folded;
    }

    pub fn resize(&mut self, width: usize, height: usize) {
        if width == self.width && height == self.height {
            return;
        }
        self.width = width;
        self.height = height;
        // Someone who has scrolled into a tall block stays where they are reading.
        let is_within_block = self.cursor.top_row > 0 && self.cursor.top == self.cursor.segment;
        if !is_within_block {
            self.reveal.get_or_insert(Reveal::START);
        }
    }

    /// One block on, or one row on while the cursor's block runs past the pane's edge. The part
    /// must not be empty.
    pub fn step(&mut self, scene: Scene, direction: Direction) -> Moved {
        self.settle(scene);
        let layout = self.layout(scene);
        if self.runs_past_edge(&layout, direction) {
            self.shift(&layout, direction.sign());
        } else if let Some(next) = layout.neighbour(self.cursor.segment, direction) {
            self.enter(&layout, next);
            self.reveal = Some(Reveal::entering(direction));
            return Moved::Cursor;
        }
        Moved::PaneOrNothing
    }

    fn runs_past_edge(&self, layout: &PartLayout, direction: Direction) -> bool {
        let start = layout.block_of(self.cursor.segment).start;
        if direction == Direction::Back {
            return self.cursor.top == start && self.cursor.top_row > 0;
        }
        let height = layout.block(start).height as isize;
        height > 1
            && self
                .row_of_block(layout, start)
                .is_some_and(|row| row + height > self.rows())
    }

    pub fn go_to_end(&mut self, scene: Scene, direction: Direction) -> Moved {
        let layout = self.layout(scene);
        let inward = direction.reversed();
        let Some(block) = layout.first_shown(layout.part.segments.clone(), inward) else {
            return Moved::PaneOrNothing;
        };
        self.enter(&layout, block);
        self.reveal = Some(Reveal::entering(inward));
        Moved::Cursor
    }

    /// How far a page key scrolls. Two rows stay in view, for the eye to find its place by.
    pub fn page_rows(&self) -> isize {
        (self.rows() - 2).max(1)
    }

    /// Moves the pane, and the cursor only as far as keeps it in view. The part must not be empty.
    pub fn scroll(&mut self, scene: Scene, rows: isize) -> Moved {
        self.settle(scene);
        let layout = self.layout(scene);
        let before = self.top();
        self.shift(&layout, rows);
        if self.top() == before {
            return self.go_to_end(scene, Direction::of(rows));
        }
        let cursor_block = layout.block_of(self.cursor.segment).start;
        if self.row_of_block(&layout, cursor_block).is_some() {
            return Moved::PaneOrNothing;
        }
        let nearest = match Direction::of(rows) {
            Direction::Forward => self.top(),
            Direction::Back => walk(&layout, self.top(), self.rows() - 1).line,
        };
        self.enter(&layout, nearest.block);
        Moved::Cursor
    }

    /// Puts the cursor in a block, as near as can be to the column that it is in.
    fn enter(&mut self, layout: &PartLayout, block: usize) {
        let cells = &layout.document.segments;
        let column = cells[self.cursor.segment].column;
        let nearest = layout
            .block_of(block)
            .min_by_key(|&cell| cells[cell].column.abs_diff(column));
        self.cursor.segment = nearest.unwrap_or(block);
    }

    fn rows(&self) -> isize {
        self.height as isize
    }

    fn top(&self) -> Line {
        Line {
            block: self.cursor.top,
            row: self.cursor.top_row,
        }
    }

    fn set_top(&mut self, top: Line) {
        self.cursor.top = top.block;
        self.cursor.top_row = top.row;
    }

    /// Scrolls, and never so far that the pane ends in empty rows.
    fn shift(&mut self, layout: &PartLayout, rows: isize) {
        let wanted = walk(layout, self.top(), rows).line;
        let empty_rows = walk(layout, wanted, self.rows() - 1).rows_left;
        let top = walk(layout, wanted, -empty_rows).line;
        // A pane that ends in empty rows already must not go up when asked to go down.
        if rows <= 0 || top > self.top() {
            self.set_top(top);
        }
    }

    /// The pane's row at which a block starts, if any of the block is on screen.
    fn row_of_block(&self, layout: &PartLayout, target: usize) -> Option<isize> {
        let mut block = self.cursor.top;
        let mut row = -(self.cursor.top_row as isize);
        while block < target && row < self.rows() {
            row += layout.block(block).height as isize;
            block = layout.neighbour(block, Direction::Forward)?;
        }
        (block == target && row < self.rows()).then_some(row)
    }

    /// Makes the scroll position valid, and scrolls to what must be revealed. The part must not be
    /// empty.
    pub fn settle(&mut self, scene: Scene) {
        if !self.was_drawn() {
            return;
        }
        let reveal = self.reveal.take();
        if reveal.is_some() {
            self.reveal_column(scene);
        }
        let layout = self.layout(scene);
        self.mend_top(&layout);
        if let Some(reveal) = reveal {
            self.reveal_rows(&layout, reveal);
        }
    }

    /// Folding, or a fix, may have taken the top row away.
    fn mend_top(&mut self, layout: &PartLayout) {
        let part = layout.part.segments.clone();
        let from_top = layout.block_of(self.cursor.top).start..part.end;
        let block = layout
            .first_shown(from_top, Direction::Forward)
            .or_else(|| layout.first_shown(part, Direction::Back))
            .unwrap_or(self.cursor.top);
        let row = self.cursor.top_row.min(layout.block(block).height - 1);
        self.set_top(Line { block, row });
    }

    fn reveal_rows(&mut self, layout: &PartLayout, reveal: Reveal) {
        let block = layout.block_of(self.cursor.segment).start;
        let wanted = self.wanted_rows(layout, reveal.target);
        let first = Line {
            block,
            row: wanted.start,
        };
        let spare = self.rows() - wanted.len() as isize;
        let margin = MARGIN.min(spare / 2).max(0);
        let on_screen = self
            .row_of_block(layout, block)
            .map(|row| row + wanted.start as isize);

        let mut rows_above = match on_screen {
            Some(row) if row >= margin && row + margin <= spare => return,
            _ if reveal.is_jump => spare.max(0) / 3,
            Some(row) if row < margin => margin,
            None if block < self.cursor.top => margin,
            _ => (spare - margin).max(0),
        };
        // Rows that would be empty below the part's end are used above instead.
        rows_above += walk(layout, first, self.rows() - 1 - rows_above).rows_left;
        let top = match on_screen {
            Some(row) => walk(layout, self.top(), row - rows_above),
            None => walk(layout, first, -rows_above),
        };
        self.set_top(top.line);
    }

    /// The rows of the cursor's block that must be seen: all of them if they fit, or else the
    /// target's.
    fn wanted_rows(&self, layout: &PartLayout, target: Target) -> Range<usize> {
        let block = layout.block(self.cursor.segment);
        if block.height <= self.height {
            return 0..block.height;
        }
        let row = match target {
            Target::LastRow => block.height - 1,
            Target::Byte(side, byte) => {
                let content = Content::Segment(layout.position(self.cursor.segment), side);
                let text_box = block
                    .boxes
                    .iter()
                    .find(|text_box| text_box.content == content);
                text_box.map_or(0, |text_box| {
                    text_box.top + glyph::row_of(&text_box.starts, byte)
                })
            }
        };
        row..row + 1
    }

    /// In a worksheet, scrolls sideways to the cursor's column.
    fn reveal_column(&mut self, scene: Scene) {
        let loaded = scene.reading.loaded();
        let part = &loaded.parts[self.cursor.part];
        if part.worksheet.is_none() {
            return;
        }
        let column =
            loaded.work.documents[part.document].segments[self.cursor.segment].column as usize;
        // No pane holds more columns than it has cells, so a far jump need not try each one.
        self.cursor.left = self
            .cursor
            .left
            .clamp(column.saturating_sub(self.width), column);
        while self.cursor.left < column {
            if self
                .layout(scene)
                .columns
                .grid
                .iter()
                .any(|shown| shown.index == column)
            {
                break;
            }
            self.cursor.left += 1;
        }
    }
}

/// Goes down from a line by `rows`, or up if that is negative, as far as the part reaches.
fn walk(layout: &PartLayout, from: Line, rows: isize) -> Walked {
    let height_of = |block| layout.block(block).height as isize;
    let ended = |block, row: isize, rows_left| Walked {
        line: Line {
            block,
            row: row as usize,
        },
        rows_left,
    };
    let mut block = from.block;
    let mut row = from.row as isize + rows;
    while row < 0 {
        let Some(before) = layout.neighbour(block, Direction::Back) else {
            return ended(block, 0, -row);
        };
        block = before;
        row += height_of(before);
    }
    loop {
        let height = height_of(block);
        if row < height {
            return ended(block, row, 0);
        }
        let Some(next) = layout.neighbour(block, Direction::Forward) else {
            return ended(block, height - 1, row + 1 - height);
        };
        block = next;
        row -= height;
    }
}
