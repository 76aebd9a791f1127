//! What the keys for selecting and searching do.

use super::direction::Direction;
use super::layout::Side;
use super::search::Search;
use super::selection::Selection;
use super::state::{Answer, PacketScreen};
use super::viewport::Reveal;
use crate::work::Spot;

impl PacketScreen {
    pub fn is_selecting(&self) -> bool {
        self.selection.is_some()
    }

    /// Starts a selection in the work, on the current finding's words if they are here.
    pub fn select(&mut self) {
        self.select_on(Side::Work);
    }

    pub fn select_other_side(&mut self) {
        match self.selection.as_ref().map(Selection::side) {
            Some(Side::Work) => self.select_on(Side::Source),
            Some(Side::Source) | None => self.select_on(Side::Work),
        }
    }

    fn select_on(&mut self, side: Side) {
        let Some(at) = self.position() else { return };
        let shows_source =
            self.reading.work().source_of(at).is_some() && self.part().worksheet.is_none();
        let side = if shows_source { side } else { Side::Work };
        self.selection = Some(Selection::new(&self.reading, at, side, self.current_at(at)));
    }

    pub fn move_selection(&mut self, direction: Direction) {
        if let Some(selection) = &mut self.selection {
            selection.move_by_word(&self.reading, direction);
        }
        self.go_to_selection();
    }

    pub fn resize_selection(&mut self, direction: Direction) {
        if let Some(selection) = &mut self.selection {
            selection.resize_by_word(&self.reading, direction);
        }
        self.go_to_selection();
    }

    fn go_to_selection(&mut self) {
        if let Some(selection) = &self.selection {
            self.go_to(
                selection.at(),
                Reveal::step_to(selection.side(), selection.end()),
            );
        }
    }

    /// Returns whether there was one.
    pub fn end_selection(&mut self) -> bool {
        self.selection.take().is_some()
    }

    /// What a new finding would be about: the selection, or else the cursor's segment.
    pub fn selected_spot(&self) -> Option<Spot> {
        let cursor = self.position()?;
        match &self.selection {
            Some(selection) => Some(selection.spot(&self.reading, cursor)),
            None => Some(Spot::whole(self.reading.work(), cursor)),
        }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Starts a search, or changes its query. The cursor moves when the matches have been found.
    pub fn search(&mut self, query: &str) {
        let origin = self.search.as_ref().map_or(self.position(), Search::origin);
        self.search = Search::new(query, origin);
    }

    pub fn step_match(&mut self, direction: Direction) -> Answer {
        if let Some(search) = &mut self.search {
            search.step(direction)?;
        }
        self.go_to_match();
        Ok(None)
    }

    pub(super) fn go_to_match(&mut self) {
        if let Some(found) = self.search.as_ref().and_then(Search::current) {
            self.go_to(found.at, Reveal::jump_to(found.side, found.byte));
            self.follow_cursor();
        }
    }

    /// Returns whether there was one.
    pub fn end_search(&mut self) -> bool {
        self.search.take().is_some()
    }
}
