//! Running a command.

use super::packet_commands::{self, Next};
use super::state::{App, Mode};
use crate::tui::command::{Act, AppCommand, Command, Look, Motion, QueueCommand};
use crate::tui::effect::{DeskEffect, LocalEffect, TerminalEffect};
use crate::tui::key::Key;
use crate::tui::overlay::page::{Page, Topic};
use crate::tui::overlay::prompt::{Prompt, Purpose};
use crate::tui::overlay::{menus, pages};
use crate::tui::screen::packet::PacketScreen;

impl App {
    /// `key` is the one that was pressed, if one was.
    pub(super) fn run(&mut self, command: Command, key: Option<Key>) {
        match command {
            Command::App(command) => self.run_in_app(command),
            Command::Motion(motion) => self.go(motion),
            Command::Queue(command) => self.run_in_queue(command),
            Command::Look(command) => self.look(command, key),
            Command::Act(command) => self.act(command, key),
        }
    }

    fn run_in_app(&mut self, command: AppCommand) {
        let keymap = &self.preferences.keymap;
        match command {
            AppCommand::Quit => self.quit(),
            AppCommand::Back => self.back(),
            AppCommand::Cancel => self.cancel(),
            AppCommand::Skip => self.skip(),
            AppCommand::Suspend => self.ask(TerminalEffect::Suspend),
            AppCommand::Repaint => self.ask(TerminalEffect::Repaint),
            AppCommand::Undo => self.undo(),
            AppCommand::Outbox => self.list_unsent(),
            AppCommand::Find => self.overlays.open(menus::finder(keymap, self.scope())),
            AppCommand::Help => {
                let lines = pages::help(keymap, self.scope());
                self.overlays.open(Page::new(Topic::Help, lines));
            }
            AppCommand::History | AppCommand::Quality if self.account.me.is_none() => {
                self.warn("The service has not answered yet");
            }
            AppCommand::History if !self.has_queue() => {
                self.warn("Your history is in the queue: run signoff with no command");
            }
            AppCommand::History => self.ask(DeskEffect::LoadHistory(None)),
            AppCommand::Quality => {
                let page = match &self.account.quality {
                    Some(report) => Page::new(Topic::Quality, pages::quality(report)),
                    None => Page::waiting(Topic::Quality),
                };
                self.overlays.open(page);
                self.ask(DeskEffect::LoadQuality);
            }
        }
    }

    pub(super) fn quit(&mut self) {
        self.save();
        self.overlays.close_all();
        self.mode = Mode::Leaving;
        self.ask(TerminalEffect::Quit);
    }

    /// Takes off one layer, and from the last one quits.
    fn back(&mut self) {
        if self
            .tasks
            .screen_mut()
            .is_some_and(PacketScreen::end_selection)
        {
            return;
        }
        if self.tasks.open.is_some() && self.has_queue() {
            self.leave();
        } else {
            self.quit();
        }
    }

    /// Takes off one layer, but never the last.
    fn cancel(&mut self) {
        if let Some(screen) = self.tasks.screen_mut()
            && (screen.end_selection() || screen.end_search() || screen.clear_filters())
        {
            return;
        }
        if self.tasks.open.is_none() {
            self.queue.set_filter("");
        } else if self.has_queue() {
            self.leave();
        }
    }

    fn go(&mut self, motion: Motion) {
        if self.tasks.open.is_none() {
            self.queue.go(motion);
        } else if let Some(screen) = self.tasks.screen_mut() {
            packet_commands::go(screen, motion);
        }
    }

    fn run_in_queue(&mut self, command: QueueCommand) {
        match command {
            QueueCommand::Sort => self.queue.next_sort(),
            QueueCommand::Filter => {
                self.overlays
                    .open(Prompt::new(Purpose::Filter, self.queue.filter()));
            }
            QueueCommand::Open => {
                if let Some(task) = self.queue.current() {
                    self.typing.forget_doubt();
                    self.open_task(task.clone(), false);
                }
            }
        }
    }

    fn look(&mut self, command: Look, key: Option<Key>) {
        let keys = self.preferences.keymap.keys(command);
        let nth_key = keys.iter().position(|known| Some(*known) == key);
        let Some(screen) = self.tasks.screen_mut() else {
            return self.typing.note_unused();
        };
        let next = packet_commands::look(screen, command, nth_key.unwrap_or(0));
        self.follow_up(next, key);
    }

    fn act(&mut self, command: Act, key: Option<Key>) {
        let Some(open) = &mut self.tasks.open else {
            return;
        };
        let next = match open.begin_acting() {
            Ok(Some(screen)) => packet_commands::act(screen, command),
            Ok(None) => return self.typing.note_unused(),
            Err(why) => Err(why),
        };
        self.follow_up(next, key);
    }

    fn follow_up(&mut self, next: Result<Next, String>, key: Option<Key>) {
        let Some(open) = &self.tasks.open else { return };
        let packet = open.id();
        match next {
            Ok(Next::Nothing) => {}
            Ok(Next::Say(news)) => self.say(news),
            Ok(Next::Open(overlay)) => self.overlays.open(overlay),
            Ok(Next::AskFor(verdict)) => self.open_sheet(verdict, key),
            Ok(Next::View(file)) => self.ask(LocalEffect::View(file)),
            Ok(Next::Compare(computation)) => {
                self.overlays.open(Page::waiting(Topic::Changes));
                self.ask(LocalEffect::Compute(packet, computation));
            }
            Ok(Next::EditFile) => match self.begin_swap() {
                Ok(swap) => self.ask(TerminalEffect::Edit(packet, swap)),
                Err(why) => self.warn(why),
            },
            Ok(Next::ToggleOrder) => self.toggle_order(),
            Err(why) => self.warn(why),
        }
    }

    fn toggle_order(&mut self) {
        let in_reading_order = !self.preferences.in_reading_order;
        self.preferences.in_reading_order = in_reading_order;
        for screen in self.tasks.screens_mut() {
            screen.set_reading_order(in_reading_order);
        }
        self.say(if in_reading_order {
            "In reading order"
        } else {
            "Lens by lens"
        });
    }
}
