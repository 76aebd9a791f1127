//! What the keys and the mouse do to move through the work and its files.

use super::direction::Direction;
use super::layout::{Scene, Side};
use super::state::PacketScreen;
use super::viewport::{Moved, Reveal, Viewport};
use crate::reading::{Cursor, ListRow};
use crate::tui::canvas::Hit;
use crate::work::Position;

impl PacketScreen {
    pub(super) fn go_to(&mut self, at: Position, reveal: Reveal) {
        if let Some(part) = self.reading.loaded().part_of(at) {
            let cursor = self.leave_for(part);
            self.set_cursor(
                Cursor {
                    segment: at.segment,
                    ..cursor
                },
                Some(reveal),
            );
        }
    }

    /// Remembers the cursor's place, and gives the place that it had in `part`.
    fn leave_for(&mut self, part: usize) -> Cursor {
        if self.viewport.was_drawn() {
            let cursor = self.viewport.cursor();
            self.viewport.remember(cursor);
            self.reading.mark_opened(cursor.part);
        }
        self.viewport.place_in(self.reading.loaded(), part)
    }

    /// Makes a finding the current one, and shows its words.
    pub(super) fn go_to_finding(&mut self, finding: usize) {
        let findings = self.reading.findings();
        if finding >= findings.len() {
            return;
        }
        self.list.uncover(finding, findings);
        self.list.set_current(Some(finding));

        let placed = findings.get(finding);
        let Some((spot, anchor)) = placed.spot.zip(placed.anchor) else {
            return;
        };
        let start = match self.reading.draft().fix(spot.position()) {
            Some(fix) => fix.follow(&(spot.start..spot.start)).start,
            None => spot.start,
        };
        let side = if anchor == spot.position() {
            Side::Work
        } else {
            Side::Source
        };
        self.go_to(anchor, Reveal::jump_to(side, start));
    }

    /// The current finding, if it is on the row of `at`.
    pub fn current_at(&self, at: Position) -> Option<usize> {
        let current = self.list.current()?;
        self.reading
            .findings()
            .at(at)
            .find(|&finding| finding == current)
    }

    /// Makes a finding under the cursor the current one, an unruled one for choice.
    pub(super) fn follow_cursor(&mut self) {
        let Some(at) = self.position() else { return };
        if self.current_at(at).is_some() {
            return;
        }
        let here = self.list.shown_at(self.reading.findings(), at);
        let best = here.min_by_key(|&finding| {
            (
                self.reading.ruling(finding).is_some(),
                self.list.row_of(finding),
            )
        });
        if best.is_some() {
            self.list.set_current(best);
        }
    }

    fn move_by(&mut self, movement: impl FnOnce(&mut Viewport, Scene) -> Moved) {
        if self.with_viewport(movement) == Some(Moved::Cursor) {
            self.follow_cursor();
        }
    }

    pub fn step(&mut self, direction: Direction) {
        self.move_by(|viewport, scene| viewport.step(scene, direction));
    }

    pub fn page(&mut self, direction: Direction) {
        self.scroll(self.viewport.page_rows() * direction.sign());
    }

    /// Scrolls down by `rows`, or up if that is negative.
    pub fn scroll(&mut self, rows: isize) {
        self.move_by(|viewport, scene| viewport.scroll(scene, rows));
    }

    pub fn go_to_end(&mut self, direction: Direction) {
        self.move_by(|viewport, scene| viewport.go_to_end(scene, direction));
    }

    /// Goes to the next cell in a worksheet's row.
    pub fn step_column(&mut self, direction: Direction) {
        let Some(at) = self.position() else { return };
        let row = self.layout().block_of(at.segment);
        if let Some(segment) = at.segment.checked_add_signed(direction.sign())
            && row.contains(&segment)
        {
            self.step_to(Position { segment, ..at });
        }
    }

    fn step_to(&mut self, at: Position) {
        self.go_to(at, Reveal::START);
        self.follow_cursor();
    }

    /// Hides or shows the segments that have no finding and no fix.
    pub fn toggle_fold(&mut self) {
        self.viewport.set_folded(!self.viewport.is_folded());
        let cursor = Cursor {
            top: self.part().segments.start,
            top_row: 0,
            ..self.viewport.cursor()
        };
        self.set_cursor(cursor, Some(Reveal::JUMP_TO_START));
    }

    /// The row of the file list that the cursor is in.
    pub fn listed_index(&self) -> usize {
        let cursor = self.viewport.cursor();
        let section = self
            .document()
            .sections
            .partition_point(|section| section.segments.end <= cursor.segment);
        let here = ListRow {
            part: cursor.part,
            changed_file: Some(section),
        };
        self.reading
            .loaded()
            .list_rows
            .partition_point(|&row| row <= here)
            - 1
    }

    /// Turns to a row of the file list. One of a diff's files goes to the top of the pane.
    pub fn go_to_listed(&mut self, index: usize) {
        let Some(&row) = self.reading.loaded().list_rows.get(index) else {
            return;
        };
        let mut cursor = self.leave_for(row.part);
        if row.changed_file.is_some() {
            cursor = Cursor::on(
                row.part,
                self.reading.loaded().listing(index).segments.start,
            );
        }
        self.set_cursor(cursor, None);
        self.follow_cursor();
    }

    pub fn step_file(&mut self, direction: Direction) {
        let rows = self.reading.loaded().listed_count();
        self.go_to_listed(direction.cycle(self.listed_index(), rows));
    }

    pub fn click(&mut self, hit: Hit) {
        match hit {
            Hit::Segment(at) if self.position() == Some(at) => {}
            Hit::Segment(at) => self.step_to(at),
            Hit::Finding(finding) => self.go_to_finding(finding),
            Hit::Lens(lens) if self.list.filter().lens == Some(lens) => self.filter_by_lens(None),
            Hit::Lens(lens) => self.filter_by_lens(Some(lens)),
            Hit::File(index) => self.go_to_listed(index),
            Hit::Task(_) | Hit::Command(_) | Hit::Item(_) => {}
        }
    }

    /// Over the list of findings the wheel walks them, and elsewhere it scrolls the work.
    pub fn wheel(&mut self, rows: isize, over: Option<Hit>) {
        if !matches!(over, Some(Hit::Finding(_) | Hit::Lens(_))) {
            self.scroll(rows);
        } else if let Some(finding) = self.neighbouring_finding(Direction::of(rows)) {
            self.go_to_finding(finding);
        }
    }
}
