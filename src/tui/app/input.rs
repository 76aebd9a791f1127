//! Keys, pastes and the mouse, sent to whatever is on top.

use crossterm::event::{Event, KeyCode, MouseButton, MouseEvent, MouseEventKind};

use super::state::App;
use crate::tui::canvas::Hit;
use crate::tui::command::{AppCommand, Command, Look, Motion, QueueCommand, Scope};
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::overlay::Overlay;
use crate::tui::overlay::page::PageReply;
use crate::tui::overlay::sheet::SheetReply;

const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn terminal_event(&mut self, event: Event) {
        match event {
            Event::Key(event) => {
                if let Some(key) = Key::pressed(event) {
                    self.key(key);
                }
            }
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(event) => self.mouse(event),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn key(&mut self, key: Key) {
        // A terminal sends Alt as Esc before the key, so Esc and a key in one burst read as Alt.
        if key.alt && !self.has_meaning(key) {
            self.key(Key::plain(KeyCode::Esc));
            return self.key(Key { alt: false, ..key });
        }
        self.typing.record(key, self.now.instant);
        self.message = None;
        self.queue.refresh();
        match self.overriding_command(key) {
            Some(command) => self.run(command, Some(key)),
            None if self.overlays.is_empty() => self.screen_key(key),
            None => self.overlay_key(key),
        }
    }

    fn has_meaning(&self, key: Key) -> bool {
        if self.overlays.top().is_some_and(Overlay::has_field) {
            return Field::default().key(key) || self.overriding_command(key).is_some();
        }
        self.preferences.keymap.command(self.scope(), key).is_some()
    }

    /// The few commands that work under any overlay, unless they have been given to a letter.
    fn overriding_command(&self, key: Key) -> Option<Command> {
        use AppCommand::{Quit, Repaint, Suspend};
        let command = self.preferences.keymap.command(Scope::Anywhere, key)?;
        let overrides = matches!(command, Command::App(Quit | Suspend | Repaint));
        (overrides && key.typed().is_none()).then_some(command)
    }

    fn screen_key(&mut self, key: Key) {
        let Some(command) = self.preferences.keymap.command(self.scope(), key) else {
            return self.typing.note_unused();
        };
        let is_way_out = matches!(command, Command::App(AppCommand::Back | AppCommand::Quit));
        // Nothing is done to work that cannot be seen.
        if self.last_frame.was_too_small && !is_way_out {
            return self.typing.note_unused();
        }
        self.run(command, Some(key));
    }

    fn overlay_key(&mut self, key: Key) {
        let keymap = &self.preferences.keymap;
        match self.overlays.top_mut() {
            Some(Overlay::Page(page)) => match page.key(key, keymap, &mut self.typing) {
                PageReply::Stay => {}
                PageReply::Close => self.overlays.close_top(),
            },
            Some(Overlay::Picker(picker)) => {
                let reply = picker.key(key, keymap, &mut self.typing);
                self.picker_replied(reply);
            }
            Some(Overlay::Prompt(prompt)) => {
                let reply = prompt.key(key, &self.typing);
                self.prompt_replied(reply);
            }
            Some(Overlay::Sheet(sheet)) => {
                let Some(screen) = self.tasks.screen_mut() else {
                    return;
                };
                match sheet.key(
                    key,
                    screen.reading_mut(),
                    &mut self.typing,
                    self.now.instant,
                ) {
                    SheetReply::Stay => {}
                    SheetReply::Close => self.overlays.close_top(),
                    SheetReply::Confirm => self.confirm_sheet(),
                }
            }
            None => {}
        }
    }

    fn paste(&mut self, text: &str) {
        self.message = None;
        match (self.overlays.top_mut(), self.tasks.screen_mut()) {
            (Some(Overlay::Sheet(sheet)), Some(screen)) => sheet.paste(text, screen.reading_mut()),
            (Some(Overlay::Picker(picker)), _) => picker.paste(text),
            (Some(Overlay::Prompt(prompt)), _) => {
                prompt.paste(text);
                self.follow_prompt();
            }
            (Some(Overlay::Page(_) | Overlay::Sheet(_)) | None, _) => {
                self.warn("A paste is text, and no text field is open, so it was ignored");
            }
        }
    }

    fn mouse(&mut self, event: MouseEvent) {
        // What was drawn last lies on top.
        let mut hits = self.last_frame.hits.iter().rev();
        let under = hits.find(|(area, _)| area.contains((event.column, event.row).into()));
        let hit = under.map(|(_, hit)| *hit);
        let is_uncovered = self.overlays.is_empty();
        match (event.kind, hit) {
            (MouseEventKind::ScrollDown, _) => self.wheel(WHEEL_ROWS, hit),
            (MouseEventKind::ScrollUp, _) => self.wheel(-WHEEL_ROWS, hit),
            (MouseEventKind::ScrollLeft, _) if is_uncovered => self.run(Look::Left.into(), None),
            (MouseEventKind::ScrollRight, _) if is_uncovered => self.run(Look::Right.into(), None),
            (MouseEventKind::Down(MouseButton::Left), Some(hit)) => self.click(hit),
            _ => {}
        }
    }

    fn wheel(&mut self, rows: isize, over: Option<Hit>) {
        match (self.overlays.top_mut(), self.tasks.screen_mut()) {
            (Some(Overlay::Page(page)), _) => page.scroll(rows),
            (Some(Overlay::Picker(picker)), _) => picker.step(rows.signum()),
            (Some(Overlay::Prompt(_) | Overlay::Sheet(_)), _) => {}
            (None, Some(screen)) => screen.wheel(rows, over),
            (None, None) if rows > 0 => self.run(Motion::Down.into(), None),
            (None, None) => self.run(Motion::Up.into(), None),
        }
    }

    fn click(&mut self, hit: Hit) {
        self.message = None;
        if let Hit::Item(row) = hit {
            return self.click_in_overlay(row);
        }
        if !self.overlays.is_empty() {
            return;
        }
        match (hit, self.tasks.screen_mut()) {
            (Hit::Command(command), _) => self.run(command, None),
            (Hit::Task(index), _) if index == self.queue.cursor() => {
                self.run(QueueCommand::Open.into(), None);
            }
            (Hit::Task(index), _) => self.queue.select(index),
            (Hit::Segment(_) | Hit::Finding(_) | Hit::Lens(_) | Hit::File(_), Some(screen)) => {
                screen.click(hit);
            }
            (Hit::Item(_), _) | (_, None) => {}
        }
    }

    fn click_in_overlay(&mut self, row: usize) {
        match (self.overlays.top_mut(), self.tasks.screen_mut()) {
            (Some(Overlay::Sheet(sheet)), Some(screen)) => sheet.tick(row, screen.reading_mut()),
            (Some(Overlay::Picker(picker)), _) => {
                let reply = picker.pick(row);
                self.picker_replied(reply);
            }
            (Some(Overlay::Page(_) | Overlay::Prompt(_) | Overlay::Sheet(_)) | None, _) => {}
        }
    }
}
