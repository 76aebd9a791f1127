//! What the keys do to take fixes, edit a segment, and swap a file.

use super::state::{Answer, PacketScreen};
use crate::packet::File;
use crate::reading::{FileSwap, HalfEdit, Made, SwappedFile};
use crate::tui::text::count;
use crate::work::Position;

const AS_SUGGESTION: &str =
    "This work is read-only here, so the fix goes with your verdict as a suggestion";

impl PacketScreen {
    /// Takes the current finding's fix, and goes on.
    pub fn take(&mut self) -> Answer {
        let finding = self.require_current()?;
        let made = self.change(|reading| reading.take(finding))?;
        let next = self.go_on();
        match made {
            Made::InTheWork => Ok(next),
            Made::AsSuggestion => Ok(Some(AS_SUGGESTION.into())),
        }
    }

    pub fn take_lens(&mut self) -> Answer {
        self.take_each(&self.findings_of_current_lens()?)
    }

    /// The narrowest go first, or a fix that sorts lines would shut out each fix within them.
    pub fn take_all(&mut self) -> Answer {
        let mut findings: Vec<_> = self.list.onward().collect();
        findings.sort_by_cached_key(|&finding| {
            let spot = self.reading.suggested_spot(finding)?;
            Some((spot.last - spot.first, spot.end.saturating_sub(spot.start)))
        });
        self.take_each(&findings)
    }

    fn take_each(&mut self, findings: &[usize]) -> Answer {
        let taken = self.change(|reading| reading.take_each(findings))?;
        self.go_on();
        let mut said = format!("Took {}", count(taken.count, "fix"));
        if taken.has_suggestions {
            said += ", as suggestions";
        }
        if taken.left > 0 {
            said += &format!("; {} could not be made, and are left for you", taken.left);
        }
        Ok(Some(said))
    }

    /// Gives a segment a new text. If that confirms the current finding, it goes on: to that
    /// finding's next row if it has many, or else to the next finding.
    pub fn edit(&mut self, at: Position, text: &str) -> Answer {
        if text == self.reading.text(at) {
            self.reading.set_half_edit(None);
            return Ok(Some("Nothing was changed".into()));
        }
        let prompted_by = self.current_at(at);
        let confirms =
            prompted_by.is_some_and(|finding| self.reading.is_confirmed_by_edit(finding));
        let lens = self.own_lens();
        let made = self.change(|reading| reading.edit(at, text, prompted_by, lens))?;
        self.reading.set_half_edit(None);

        if made == Made::AsSuggestion {
            self.show_added_finding();
            self.list.set_current(prompted_by.or(self.list.current()));
        }
        let is_walking_rows = made == Made::InTheWork
            && prompted_by.is_some_and(|finding| confirms && self.go_to_unfixed_row(finding, at));
        let next = if confirms && !is_walking_rows {
            self.go_on()
        } else {
            None
        };
        match made {
            Made::InTheWork => Ok(next),
            Made::AsSuggestion => Ok(Some(AS_SUGGESTION.into())),
        }
    }

    /// Gives the empty file on screen its first text.
    pub fn write(&mut self, text: &str) -> Answer {
        let document = self.document_index();
        self.change(|reading| reading.write(document, text))?;
        self.reading.set_half_edit(None);
        Ok(None)
    }

    /// Keeps what has been typed so far for the segment `at`, or with `None` for the empty file on
    /// screen.
    pub fn keep_half_edit(&mut self, at: Option<Position>, text: &str) {
        if at.is_some_and(|at| text == self.reading.text(at)) {
            return self.reading.set_half_edit(None);
        }
        let Position { document, segment } = at.unwrap_or(Position {
            document: self.document_index(),
            segment: 0,
        });
        self.reading.set_half_edit(Some(HalfEdit {
            document,
            segment,
            text: text.into(),
        }));
    }

    /// What was typed for the cursor's segment and not saved.
    pub fn half_edit(&self) -> Option<&str> {
        let edit = self.reading.draft().half_edit.as_ref()?;
        let is_here = edit.document == self.document_index()
            && edit.segment == self.viewport.cursor().segment;
        is_here.then_some(&edit.text)
    }

    /// The file on screen, with the person's fixes.
    pub fn file(&self) -> Result<File, String> {
        self.reading.file(self.document_index())
    }

    /// Begins to replace the file on screen, or says why it cannot be replaced.
    pub fn begin_swap(&self) -> Result<FileSwap, String> {
        self.reading.begin_swap(self.document_index())
    }

    pub fn swap_file(&mut self, swapped: SwappedFile) -> Answer {
        let said = format!("{} now has your changes", swapped.name());
        self.change(|reading| reading.finish_swap(swapped))?;
        Ok(Some(said))
    }
}
