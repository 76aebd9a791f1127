//! Keys, pastes and the mouse, sent to whatever is on top.

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};

use super::{App, Hit};
use crate::tui::command::{Command, Scope};
use crate::tui::key::Key;
use crate::tui::overlay::Overlay;

const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn terminal(&mut self, event: Event) {
        match event {
            Event::Key(event) if let Some(key) = Key::pressed(event) => self.key(key),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(event) => self.mouse(event),
            _ => {}
        }
    }

    pub(in crate::tui) fn scope(&self) -> Scope {
        match self.reading() {
            Some(reading) if reading.is_selecting() => Scope::Selection,
            _ if self.open.is_some() => Scope::Packet,
            _ => Scope::Queue,
        }
    }

    fn key(&mut self, key: Key) {
        self.pace.record(key, self.now.instant);
        self.message = None;
        self.queue.refresh();
        if self.settle_unsure_enter(key) {
            return;
        }
        let anywhere = self
            .keymap
            .command(Scope::Anywhere, key)
            .filter(|_| key.typed().is_none());
        match (self.overlays.last(), anywhere) {
            (Some(_), Some(command @ (Command::Quit | Command::Suspend | Command::Repaint))) => {
                self.run(command, Some(key))
            }
            (Some(Overlay::Sheet(_)), _) => self.sheet_key(key),
            (Some(Overlay::Prompt(_)), _) => self.prompt_key(key),
            (Some(Overlay::Picker(_)), _) => self.picker_key(key),
            (Some(Overlay::Page(_)), _) => self.page_key(key),
            (None, _) => {
                let command = self.keymap.command(self.scope(), key);
                // A letter that is no command here may be the start of a comment typed in the wrong place.
                if key.typed().is_some()
                    && command.is_none_or(|command| command == Command::PageDown)
                {
                    self.pace.note_stray();
                }
                if let Some(command) = command {
                    self.run(command, Some(key));
                }
            }
        }
    }

    fn paste(&mut self, text: &str) {
        self.message = None;
        match self.overlays.last_mut() {
            Some(Overlay::Sheet(sheet)) if sheet.busy.is_none() => {
                sheet.note.paste(text);
                self.keep_note();
            }
            Some(Overlay::Prompt(prompt)) => {
                prompt.field.paste(if prompt.takes_lines() {
                    text
                } else {
                    text.trim_end_matches(['\r', '\n'])
                });
                self.prompt_changed();
            }
            Some(Overlay::Picker(picker)) => {
                picker
                    .filter
                    .iter_mut()
                    .for_each(|field| field.paste(text.trim_end()));
                picker.refilter();
            }
            _ => self.tell(Err(
                "A paste is text, and no text field is open, so it was ignored".into(),
            )),
        }
    }

    fn mouse(&mut self, event: MouseEvent) {
        let under = self
            .hits
            .iter()
            .rev()
            .find(|(area, _)| area.contains((event.column, event.row).into()));
        match (event.kind, under.map(|(_, hit)| *hit)) {
            (MouseEventKind::ScrollDown, hit) => self.wheel(WHEEL_ROWS, hit),
            (MouseEventKind::ScrollUp, hit) => self.wheel(-WHEEL_ROWS, hit),
            (MouseEventKind::ScrollLeft, _) if self.overlays.is_empty() => {
                self.run(Command::Left, None)
            }
            (MouseEventKind::ScrollRight, _) if self.overlays.is_empty() => {
                self.run(Command::Right, None)
            }
            (MouseEventKind::Down(MouseButton::Left), Some(hit)) => self.click(hit),
            _ => {}
        }
    }

    fn wheel(&mut self, rows: isize, over: Option<Hit>) {
        match (self.overlays.last_mut(), over) {
            (Some(Overlay::Page(page)), _) => page.scroll(rows),
            (Some(Overlay::Picker(picker)), _) => picker.step(rows.signum()),
            (Some(_), _) => {}
            (None, _) => match self.reading_mut() {
                Some(reading) => reading.wheel(rows, over),
                None => self.run(if rows > 0 { Command::Down } else { Command::Up }, None),
            },
        }
    }

    fn click(&mut self, hit: Hit) {
        self.message = None;
        match hit {
            Hit::Item(row) if self.sheet().is_some() => self.toggle_item(row),
            Hit::Item(row) => self.pick(row),
            _ if !self.overlays.is_empty() => {}
            Hit::Command(command) => self.run(command, None),
            Hit::Task(index) if index == self.queue.cursor => self.run(Command::Open, None),
            Hit::Task(index) => self.queue.select(index),
            Hit::Segment(_) | Hit::Finding(_) | Hit::Lens(_) | Hit::File(_) => {
                self.with_reading(|reading| reading.click(hit))
            }
        }
    }
}
