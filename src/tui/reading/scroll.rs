//! Moving the cursor, and keeping it in view. The scroll position is a segment and a row within it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::layout::{Columns, Content};
use super::{Loaded, Reading};
use crate::packet::FileRole;
use crate::tui::glyph;
use crate::work::Position;

/// Rows kept between the cursor and the pane's edge.
const MARGIN: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub part: usize,
    pub segment: usize,
    /// The block at the top of the pane, and how many of its rows are above that.
    pub top: usize,
    pub top_row: usize,
    /// In a grid, the first column that scrolls.
    pub left: usize,
}

/// The place in the cursor's segment that must be seen.
#[derive(Clone, Copy)]
pub struct Reveal {
    /// A byte of its text.
    offset: usize,
    in_source: bool,
    /// After a jump, it goes where the eye rests and not at the edge.
    jumped: bool,
}

impl Reveal {
    pub fn at(offset: usize, in_source: bool) -> Self {
        Self {
            offset,
            in_source,
            jumped: true,
        }
    }

    pub fn near(offset: usize, in_source: bool) -> Self {
        Self {
            offset,
            in_source,
            jumped: false,
        }
    }
}

impl Cursor {
    pub fn start(loaded: &Loaded, part: usize) -> Self {
        let segment = loaded.parts[part].segments.start;
        Self {
            part,
            segment,
            top: segment,
            top_row: 0,
            left: 0,
        }
    }

    pub fn fits(&self, loaded: &Loaded) -> bool {
        loaded.parts.get(self.part).is_some_and(|part| {
            [self.segment, self.top]
                .iter()
                .all(|at| part.segments.contains(at))
        })
    }

    /// The same place, in work that has been read again.
    pub fn nearest(self, loaded: &Loaded) -> Self {
        if self.fits(loaded) {
            self
        } else {
            Self::start(loaded, self.part.min(loaded.parts.len() - 1))
        }
    }
}

impl Reading {
    pub fn go_to(&mut self, at: Position, reveal: Reveal) {
        let Some(part) = self.loaded.part_of(at) else {
            return;
        };
        self.turn_to(part);
        self.cursor.segment = at.segment;
        self.viewport.reveal = Some(reveal);
    }

    /// A look at a reference must not cost the person their place in the work.
    fn turn_to(&mut self, part: usize) {
        let was_drawn = self.viewport.height > 0;
        self.left_at
            .extend(was_drawn.then_some((self.cursor.part, self.cursor)));
        let known = self
            .left_at
            .get(&part)
            .filter(|cursor| cursor.fits(&self.loaded));
        self.cursor = known
            .copied()
            .unwrap_or_else(|| Cursor::start(&self.loaded, part));
    }

    /// The names of the work's files and sheets that have never been on screen.
    pub fn unopened(&self) -> Vec<Cow<'_, str>> {
        let is_unopened = |index: &usize| {
            let (part, section) = self.loaded.listed[*index];
            let is_work =
                self.work().documents[self.loaded.parts[part].document].role == FileRole::Work;
            is_work
                && section.unwrap_or(0) == 0
                && part != self.cursor.part
                && !self.left_at.contains_key(&part)
        };
        (0..self.loaded.listed.len())
            .filter(is_unopened)
            .map(|index| self.loaded.listing(index).name)
            .collect()
    }

    /// Turns to one of the file list's files. One of a diff's goes to the top of the pane.
    pub fn go_to_listed(&mut self, index: usize) {
        let Some(&(part, section)) = self.loaded.listed.get(index) else {
            return;
        };
        self.turn_to(part);
        if let Some(start) = section.map(|section| self.document().sections[section].segments.start)
        {
            self.cursor = Cursor {
                part,
                segment: start,
                top: start,
                ..Cursor::default()
            };
        }
        self.viewport.reveal = None;
        self.follow_cursor();
    }

    /// The row of the file list that the cursor is in.
    pub fn listed_index(&self) -> usize {
        let section = self
            .document()
            .sections
            .partition_point(|section| section.segments.end <= self.cursor.segment);
        self.loaded
            .listed
            .partition_point(|&listed| listed <= (self.cursor.part, Some(section)))
            - 1
    }

    pub fn step_file(&mut self, forward: bool) {
        let all = self.loaded.listed.len();
        self.go_to_listed((self.listed_index() + if forward { 1 } else { all - 1 }) % all);
    }

    /// One block on, or one row on while the cursor's block runs past the pane's edge.
    pub fn step(&mut self, forward: bool) {
        if self.position().is_none() {
            return;
        }
        self.settle();
        let columns = self.columns();
        let block = self.block(&columns, self.cursor.segment);
        let (start, height) = (block.segments.start, block.height);
        let runs_past = match forward {
            true if height == 1 => false,
            true => self
                .rows_down_to(&columns, start)
                .is_some_and(|above| above + height as isize > self.rows()),
            false => self.cursor.top == start && self.cursor.top_row > 0,
        };
        if runs_past {
            self.shift(&columns, if forward { 1 } else { -1 });
        } else if let Some(next) = self.neighbour(start, forward) {
            self.enter(next);
            self.viewport.reveal = Some(Reveal::near(if forward { 0 } else { usize::MAX }, false));
        }
    }

    /// Puts the cursor in a block, keeping to its column.
    fn enter(&mut self, block: usize) {
        let (cells, block) = (&self.document().segments, self.block_of(block));
        let column = cells[self.cursor.segment].column;
        self.cursor.segment = block
            .clone()
            .min_by_key(|&cell| cells[cell].column.abs_diff(column))
            .unwrap_or(block.start);
        self.follow_cursor();
    }

    pub fn step_column(&mut self, forward: bool) {
        let Some(at) = self.position() else { return };
        let next = at.segment.checked_add_signed(if forward { 1 } else { -1 });
        if let Some(segment) = next.filter(|next| self.block_of(at.segment).contains(next)) {
            self.go_to(Position { segment, ..at }, Reveal::near(0, false));
            self.follow_cursor();
        }
    }

    pub fn go_to_end(&mut self, last: bool) {
        if let Some(block) = self.edge(self.part().segments.clone(), !last) {
            self.enter(block);
            self.viewport.reveal = Some(Reveal::near(if last { usize::MAX } else { 0 }, false));
        }
    }

    pub fn toggle_fold(&mut self) {
        self.folded ^= true;
        (self.cursor.top, self.cursor.top_row) = (self.part().segments.start, 0);
        self.viewport.reveal = Some(Reveal::at(0, false));
    }

    pub fn page(&mut self, forward: bool) {
        self.scroll((self.rows() - 2).max(1) * if forward { 1 } else { -1 });
    }

    /// Moves the pane, and the cursor only as far as keeps it in view.
    pub fn scroll(&mut self, rows: isize) {
        if self.position().is_none() {
            return;
        }
        self.settle();
        let (columns, before) = (self.columns(), self.cursor);
        self.shift(&columns, rows);
        if self.cursor == before {
            return self.go_to_end(rows > 0);
        }
        let start = self.block_of(self.cursor.segment).start;
        if self.rows_down_to(&columns, start).is_none() {
            let last = self
                .walk(
                    &columns,
                    (self.cursor.top, self.cursor.top_row),
                    self.rows() - 1,
                )
                .0;
            self.enter(if rows > 0 { self.cursor.top } else { last.0 });
        }
    }

    fn rows(&self) -> isize {
        self.viewport.height as isize
    }

    /// The place `rows` from another, and how many rows were left over at the part's end.
    fn walk(
        &self,
        columns: &Columns,
        (mut block, row): (usize, usize),
        rows: isize,
    ) -> ((usize, usize), isize) {
        let height = |block| self.block(columns, block).height as isize;
        let mut row = row as isize + rows;
        while row < 0 {
            let Some(before) = self.neighbour(block, false) else {
                return ((block, 0), -row);
            };
            (block, row) = (before, row + height(before));
        }
        loop {
            let height = height(block);
            match self.neighbour(block, true) {
                _ if row < height => return ((block, row as usize), 0),
                Some(next) => (block, row) = (next, row - height),
                None => return ((block, height as usize - 1), row + 1 - height),
            }
        }
    }

    /// Scrolls, and never so far that the pane ends in empty rows.
    fn shift(&mut self, columns: &Columns, rows: isize) {
        let before = (self.cursor.top, self.cursor.top_row);
        let top = self.filled(columns, self.walk(columns, before, rows).0);
        (self.cursor.top, self.cursor.top_row) = if rows > 0 { top.max(before) } else { top };
    }

    fn filled(&self, columns: &Columns, top: (usize, usize)) -> (usize, usize) {
        let (_, empty) = self.walk(columns, top, self.rows() - 1);
        self.walk(columns, top, -empty).0
    }

    /// The pane's row at which a block starts, if any of it is on screen.
    fn rows_down_to(&self, columns: &Columns, target: usize) -> Option<isize> {
        let (mut block, mut row) = (self.cursor.top, -(self.cursor.top_row as isize));
        while block < target && row < self.rows() {
            row += self.block(columns, block).height as isize;
            block = self.neighbour(block, true)?;
        }
        (block == target && row < self.rows()).then_some(row)
    }

    pub fn resize(&mut self, width: usize, height: usize) {
        if (width, height) != (self.viewport.width, self.viewport.height) {
            (self.viewport.width, self.viewport.height) = (width, height);
            let within_block = self.cursor.top_row > 0 && self.cursor.top == self.cursor.segment;
            self.viewport.reveal = self
                .viewport
                .reveal
                .or((!within_block).then_some(Reveal::near(0, false)));
        }
    }

    /// Makes the scroll position valid, and scrolls to what must be revealed.
    pub fn settle(&mut self) {
        if self.position().is_none() || self.viewport.height == 0 {
            return;
        }
        let reveal = self.viewport.reveal.take();
        if reveal.is_some() {
            self.reveal_column();
        }
        let (columns, part) = (self.columns(), self.part().segments.clone());
        // Folding, or a fix, may have taken the top row away.
        let top = self
            .edge(self.block_of(self.cursor.top).start..part.end, true)
            .or_else(|| self.edge(part, false));
        self.cursor.top = top.unwrap_or(self.cursor.top);
        self.cursor.top_row = self
            .cursor
            .top_row
            .min(self.block(&columns, self.cursor.top).height - 1);
        let Some(reveal) = reveal else { return };
        let (block, wanted) = self.wanted_rows(&columns, reveal);
        let (first, length) = (wanted.start as isize, wanted.len() as isize);
        let margin = (MARGIN as isize).min((self.rows() - length) / 2).max(0);
        let row = self.rows_down_to(&columns, block).map(|row| row + first);
        let above = match row {
            Some(row) if row >= margin && row + length + margin <= self.rows() => return,
            _ if reveal.jumped => (self.rows() - length).max(0) / 3,
            Some(row) if row < margin => margin,
            None if block < self.cursor.top => margin,
            _ => (self.rows() - length - margin).max(0),
        };
        // The rows that follow the wanted ones say whether the pane would end in empty rows.
        let above = above
            + self
                .walk(&columns, (block, wanted.start), self.rows() - 1 - above)
                .1;
        (self.cursor.top, self.cursor.top_row) = match row {
            Some(row) => {
                self.walk(
                    &columns,
                    (self.cursor.top, self.cursor.top_row),
                    row - above,
                )
                .0
            }
            None => self.walk(&columns, (block, wanted.start), -above).0,
        };
    }

    /// The cursor's block, and its rows that must be seen: all of them if they fit.
    fn wanted_rows(&self, columns: &Columns, reveal: Reveal) -> (usize, std::ops::Range<usize>) {
        let block = self.block(columns, self.cursor.segment);
        let at = Position {
            document: self.part().document,
            segment: self.cursor.segment,
        };
        let content = if reveal.in_source {
            Content::Source(at)
        } else {
            Content::Work(at)
        };
        let row = match block.panes.iter().find(|pane| pane.content == content) {
            _ if block.height <= self.viewport.height => {
                return (block.segments.start, 0..block.height);
            }
            _ if reveal.offset == usize::MAX => block.height - 1,
            Some(pane) => pane.top + glyph::row_of(&pane.starts, reveal.offset),
            None => 0,
        };
        (block.segments.start, row..row + 1)
    }

    fn reveal_column(&mut self) {
        if self.sheet().is_none() {
            return;
        }
        let column = self.document().segments[self.cursor.segment].column as usize;
        let is_shown = |reading: &Self| {
            reading
                .columns()
                .cells
                .iter()
                .any(|(shown, _)| *shown == column)
        };
        // No pane holds more columns than it has cells, so a far jump need not try each one.
        self.cursor.left = self
            .cursor
            .left
            .min(column)
            .max(column.saturating_sub(self.viewport.width));
        while self.cursor.left < column && !is_shown(self) {
            self.cursor.left += 1;
        }
    }
}
