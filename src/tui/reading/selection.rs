//! Selecting the words or segments that a new finding is about.

use std::ops::Range;

use super::{Reading, Reveal};
use crate::tui::words;
use crate::work::{Position, Spot};

#[derive(Clone)]
pub struct Selection {
    /// Where it began. With the cursor elsewhere, it is whole segments from there to here.
    pub at: Position,
    pub in_source: bool,
    pub bytes: Range<usize>,
}

impl Reading {
    /// Starts on the current finding's words if they are here, else on the first word.
    pub fn select(&mut self, in_source: bool) {
        let Some(at) = self.position() else { return };
        let in_source = in_source && self.work().source_of(at).is_some() && self.sheet().is_none();
        let selection = Selection {
            at,
            in_source,
            bytes: 0..0,
        };
        let target = self.target(&selection);
        let from = self
            .current_at(at)
            .and_then(|entry| self.quoted(entry, target))
            .map_or(0, |quote| quote.start);
        let word = self
            .words(&selection)
            .into_iter()
            .find(|word| word.end > from);
        self.selection = Some(Selection {
            bytes: word.unwrap_or_default(),
            ..selection
        });
    }

    fn target(&self, selection: &Selection) -> Position {
        self.work()
            .source_of(selection.at)
            .filter(|_| selection.in_source)
            .unwrap_or(selection.at)
    }

    /// A finding's place is in the work as it was sent, so a segment that has been fixed is taken whole.
    fn words(&self, selection: &Selection) -> Vec<Range<usize>> {
        let target = self.target(selection);
        match self.draft.fix(target) {
            Some(fix) => std::iter::once(0..fix.text().len()).collect(),
            None => words::selectable(self.work().text(target)),
        }
    }

    /// Moves the selection by a word, or with `resize` only its end.
    pub fn step_word(&mut self, forward: bool, resize: bool) {
        let Some(mut selection) = self.selection.clone() else {
            return;
        };
        let (words, Range { start, end }) = (self.words(&selection), selection.bytes.clone());
        let word = match forward {
            true => words.iter().find(|word| word.start >= end),
            false if resize => words
                .iter()
                .rfind(|word| word.end < end && word.start >= start),
            false => words.iter().rfind(|word| word.end <= start),
        };
        selection.bytes = word.map_or(start..end, |word| {
            if resize {
                start..word.end
            } else {
                word.clone()
            }
        });
        self.go_to(
            selection.at,
            Reveal::near(selection.bytes.end, selection.in_source),
        );
        self.selection = Some(selection);
    }

    /// The selected bytes of the work segment `at`, or of its source.
    pub fn selected(&self, at: Position, in_source: bool) -> Option<Range<usize>> {
        let selection = self
            .selection
            .as_ref()
            .filter(|selection| selection.at.document == at.document)?;
        let (first, last) = (
            selection.at.segment.min(self.cursor.segment),
            selection.at.segment.max(self.cursor.segment),
        );
        match first == last {
            true => (at.segment == first && in_source == selection.in_source)
                .then(|| selection.bytes.clone()),
            false => ((first..=last).contains(&at.segment) && !in_source).then_some(0..usize::MAX),
        }
    }

    /// What a new finding would be about: the selection, or else the cursor's segment.
    pub fn selected_spot(&self) -> Option<Spot> {
        let here = self.position()?;
        Some(
            match self
                .selection
                .as_ref()
                .filter(|selection| selection.at.document == here.document)
            {
                Some(selection) if selection.at != here => Spot {
                    first: selection.at.min(here).segment,
                    ..self.whole(selection.at.max(here))
                },
                Some(selection) if self.draft.fix(self.target(selection)).is_none() => Spot {
                    start: selection.bytes.start,
                    end: selection.bytes.end,
                    ..self.whole(self.target(selection))
                },
                _ => self.whole(here),
            },
        )
    }
}
