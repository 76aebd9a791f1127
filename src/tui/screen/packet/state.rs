//! The packet screen's state: how it is made, saved, and kept in step with its reading.

use std::sync::Arc;

use super::layout::{PartLayout, Scene, Wraps};
use super::list::FindingList;
use super::search::Search;
use super::selection::Selection;
use super::viewport::{Reveal, Viewport};
use crate::packet::{Packet, Reopened};
use crate::reading::{Cursor, Dropped, Loaded, Part, Reading, Saved, Ticket};
use crate::tui::colour::Colours;
use crate::work::{Document, Position};

/// A command's answer: something to tell the person, or why it did nothing.
pub type Answer = Result<Option<String>, String>;

/// What has changed since the last saving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsaved {
    Nothing,
    /// Only where the person is, which costs little to lose.
    Place,
    Draft,
}

pub struct PacketScreen {
    pub(super) reading: Reading,
    pub(super) list: FindingList,
    pub(super) viewport: Viewport,
    pub(super) search: Option<Search>,
    pub(super) selection: Option<Selection>,
    pub(super) colours: Colours,
    /// Stands for the comparison that is awaited.
    pub(super) comparison: Option<Ticket>,
    wraps: Wraps,
    /// For each step that can be undone, the finding that was current before it.
    current_before_step: Vec<Option<usize>>,
    /// The stamp of the saved draft that it started from.
    stamp: Option<String>,
    has_moved: bool,
}

impl PacketScreen {
    pub fn new(loaded: Loaded, saved: Option<Saved>) -> Self {
        let saved = saved.unwrap_or_default();
        let mut screen = Self::of(Reading::new(Arc::new(loaded), saved.draft));
        screen.stamp = Some(saved.stamp).filter(|stamp| !stamp.is_empty());
        for cursor in saved.left_at.into_values() {
            screen.viewport.remember(cursor);
            screen.reading.mark_opened(cursor.part);
        }
        match saved.cursor {
            Some(cursor) if cursor.fits(screen.reading.loaded()) => {
                screen.set_cursor(cursor, None);
                screen.list.set_current(saved.current);
            }
            _ => screen.open_first_finding(),
        }
        screen
    }

    /// Reads the packet's files, which can be slow.
    pub fn load(packet: Arc<Packet>, saved: Option<Saved>) -> Self {
        let saved = saved.unwrap_or_default();
        Self::new(Loaded::read(packet, &saved.draft.replaced), Some(saved))
    }

    /// A closed task, with its decision in place of a draft. It reads the files too.
    pub fn reopen(reopened: Reopened) -> Self {
        let mut screen = Self::of(Reading::reopen(reopened));
        screen.open_first_finding();
        screen
    }

    fn of(reading: Reading) -> Self {
        Self {
            list: FindingList::new(reading.findings()),
            viewport: Viewport::new(Cursor::start(reading.loaded(), 0)),
            reading,
            search: None,
            selection: None,
            colours: Colours::default(),
            comparison: None,
            wraps: Wraps::default(),
            current_before_step: Vec::new(),
            stamp: None,
            has_moved: false,
        }
    }

    /// Takes the place of `older`, and keeps what the person did there as far as it fits this
    /// packet. The bytes on screen are always this packet's.
    pub fn carry_over_from(&mut self, older: Self) -> Dropped {
        let revision = self.reading.revision();
        let dropped = self.change(|reading| reading.carry_over_from(&older.reading));
        self.set_reading_order(older.list.filter().in_reading_order);
        if self.reading.revision() != revision {
            self.open_first_finding();
        }
        self.carry_place_from(&older);

        if self.reading.loaded().files == older.reading.loaded().files {
            // Answers that `older` waits for may never come here, so they are asked for again.
            self.colours = older.colours;
            self.colours.stop_waiting();
            self.search = older.search;
            if let Some(search) = &mut self.search {
                search.restart_if_running();
            }
            self.selection = older.selection;
        }
        dropped
    }

    fn carry_place_from(&mut self, older: &Self) {
        let loaded = self.reading.loaded().clone();
        for &cursor in older.viewport.left_at().values() {
            if let Some(part) = older.reading.loaded().same_part_in(&loaded, cursor.part) {
                self.viewport.remember(Cursor { part, ..cursor });
            }
        }
        self.viewport.set_folded(older.viewport.is_folded());

        let cursor = older.viewport.cursor();
        let has_begun = older.unsaved() != Unsaved::Nothing || cursor.top > 0;
        // After a blind first look, the person starts again from the lenses' first finding.
        if has_begun && !older.packet().task.blind && cursor.fits(&loaded) {
            self.set_cursor(cursor, None);
            self.follow_cursor();
        }
    }

    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// For the note, the ticks and half-written text. Other changes go through the screen, which
    /// must follow them.
    pub fn reading_mut(&mut self) -> &mut Reading {
        &mut self.reading
    }

    /// Changes the reading, and brings the screen's other states up to date with it.
    pub(super) fn change<T>(&mut self, change: impl FnOnce(&mut Reading) -> T) -> T {
        let before = self.reading.revision();
        let work = self.reading.loaded().work.clone();
        let outcome = change(&mut self.reading);
        let after = self.reading.revision();

        self.current_before_step
            .resize(self.reading.steps(), self.list.current());
        if after.findings != before.findings {
            self.list.rebuild(self.reading.findings());
        }
        if after.text != before.text {
            self.wraps = Wraps::default();
            self.comparison = None;
            if let Some(search) = &mut self.search {
                search.restart_if_running();
            }
        }
        if !Arc::ptr_eq(&work, &self.reading.loaded().work) {
            self.colours = Colours::default();
            self.search = None;
            self.selection = None;
            let cursor = self.viewport.cursor().nearest(self.reading.loaded());
            self.set_cursor(cursor, Some(Reveal::JUMP_TO_START));
        }
        outcome
    }

    /// Takes back the last step, and shows where it was made. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let was_current = self.current_before_step.last().copied().flatten();
        let Some(undone) = self.change(Reading::undo) else {
            return false;
        };
        match (was_current, undone.fixed) {
            (Some(finding), _) if undone.has_ruling => self.go_to_finding(finding),
            (_, Some(at)) => self.go_to(at, Reveal::JUMP_TO_START),
            (_, None) => {}
        }
        true
    }

    /// What to keep on disk. Whoever writes it gives it a stamp.
    pub fn saved(&self) -> Saved {
        Saved {
            draft: self.reading.draft_snapshot(),
            cursor: Some(self.viewport.cursor()),
            left_at: self.viewport.left_at().clone(),
            current: self.list.current(),
            ..Saved::default()
        }
    }

    /// The stamp of the saved draft that it started from. It is empty if there was none.
    pub fn stamp(&self) -> &str {
        self.stamp.as_deref().unwrap_or_default()
    }

    /// Whether the person has yet to see it, in this run or in an earlier one.
    pub(super) fn is_fresh(&self) -> bool {
        self.stamp.is_none() && !self.viewport.was_drawn()
    }

    pub fn unsaved(&self) -> Unsaved {
        if self.reading.is_unsaved() {
            Unsaved::Draft
        } else if self.has_moved {
            Unsaved::Place
        } else {
            Unsaved::Nothing
        }
    }

    /// Says that the person's place is worth saving.
    pub fn mark_moved(&mut self) {
        self.has_moved = true;
    }

    pub fn mark_saved(&mut self) {
        self.has_moved = false;
        self.reading.mark_saved();
    }

    pub fn packet(&self) -> &Packet {
        self.reading.packet()
    }

    pub(super) fn part(&self) -> &Part {
        &self.reading.loaded().parts[self.viewport.cursor().part]
    }

    pub fn document_index(&self) -> usize {
        self.part().document
    }

    /// The document on screen.
    pub fn document(&self) -> &Document {
        &self.reading.work().documents[self.document_index()]
    }

    /// The segment under the cursor. An empty file has none.
    pub fn position(&self) -> Option<Position> {
        let part = self.part();
        let at = Position {
            document: part.document,
            segment: self.viewport.cursor().segment,
        };
        (!part.segments.is_empty()).then_some(at)
    }

    pub(super) fn set_cursor(&mut self, cursor: Cursor, reveal: Option<Reveal>) {
        self.viewport.set_cursor(cursor, reveal);
        self.reading.set_open_part(cursor.part);
    }

    pub(super) fn layout(&self) -> PartLayout<'_> {
        self.viewport.layout(Scene {
            reading: &self.reading,
            list: &self.list,
            wraps: &self.wraps,
        })
    }

    /// Lends the viewport what it needs to measure the work. In an empty part there is nothing to
    /// do.
    pub(super) fn with_viewport<T>(
        &mut self,
        act: impl FnOnce(&mut Viewport, Scene) -> T,
    ) -> Option<T> {
        if self.part().segments.is_empty() {
            return None;
        }
        let scene = Scene {
            reading: &self.reading,
            list: &self.list,
            wraps: &self.wraps,
        };
        Some(act(&mut self.viewport, scene))
    }
}
