//! Carrying out what is typed in a prompt or chosen in a picker.

use super::state::App;
use crate::client::Unsent;
use crate::packet::HandOff;
use crate::tui::command::Act;
use crate::tui::effect::{DeskEffect, LocalEffect};
use crate::tui::overlay::menus;
use crate::tui::overlay::picker::{Choice, PickerReply};
use crate::tui::overlay::prompt::{Prompt, PromptReply, Purpose};
use crate::tui::screen::packet::Answer;

impl App {
    pub(super) fn picker_replied(&mut self, reply: PickerReply) {
        match reply {
            PickerReply::Stay => {}
            PickerReply::Close => self.overlays.close_top(),
            PickerReply::Chosen(choice) => {
                self.overlays.close_top();
                self.carry_out(choice);
            }
        }
    }

    fn carry_out(&mut self, choice: Choice) {
        match choice {
            Choice::Run(command) => self.run(command, None),
            Choice::File(index) => {
                if let Some(screen) = self.tasks.screen_mut() {
                    screen.go_to_listed(index);
                }
            }
            Choice::Move { finding, to } => {
                if let Some(screen) = self.tasks.screen_mut() {
                    screen.move_finding(finding, to);
                }
            }
            Choice::Lens(lens) => {
                if let Some(comment) = self.overlays.top_prompt() {
                    comment.choose_lens(lens);
                }
            }
            Choice::HandOff(role) => self.overlays.open(Prompt::new(Purpose::HandOff(role), "")),
            Choice::MakeKey(confirmation) => self.make_key(*confirmation),
            Choice::Reopen(task) => self.ask(DeskEffect::Reopen(task)),
            Choice::Older(after) => self.ask(DeskEffect::LoadHistory(Some(after))),
            Choice::Inspect(unsent) => self.inspect(&unsent),
            Choice::Retry(unsent) => self.retry(&unsent),
            Choice::Recover(unsent) => self.ask(DeskEffect::Recover(unsent)),
            Choice::Discard(verdict) => self.ask(DeskEffect::Discard(verdict)),
        }
    }

    pub(super) fn list_unsent(&mut self) {
        match self.outbox.all() {
            [] => self.say("The service has every verdict of yours"),
            [only] => self.inspect(&only.clone()),
            all => self.overlays.open(menus::unsent_verdicts(all)),
        }
    }

    fn inspect(&mut self, unsent: &Unsent) {
        let is_closed = self.has_queue() && !self.queue.has(&unsent.task.id);
        self.overlays.open(menus::unsent_verdict(unsent, is_closed));
    }

    fn retry(&mut self, unsent: &Unsent) {
        self.ask(DeskEffect::Retry(unsent.decision.id.clone()));
        // A task takes one verdict, so it must not stay on screen for another.
        if self.tasks.is_open(&unsent.task.id) {
            self.queue.skip(unsent.task.id.clone());
            self.advance();
        }
    }

    pub(super) fn prompt_replied(&mut self, reply: PromptReply) {
        match reply {
            PromptReply::Stay => {}
            PromptReply::TextChanged => self.follow_prompt(),
            PromptReply::Submit => self.submit_prompt(),
            PromptReply::Close => self.close_prompt(),
            PromptReply::MoveInQueue(motion) => self.queue.go(motion),
            PromptReply::ChooseLens => {
                if let Some(screen) = self.tasks.screen() {
                    self.overlays.open(menus::lenses(screen.reading()));
                }
            }
        }
    }

    /// Filters and searches follow the typing, and half-written text is kept in the draft.
    pub(super) fn follow_prompt(&mut self) {
        let Some(prompt) = self.overlays.top_prompt() else {
            return;
        };
        let text = prompt.text();
        match (prompt.purpose(), self.tasks.screen_mut()) {
            (Purpose::Filter, _) => self.queue.set_filter(text),
            (Purpose::Search, Some(screen)) => screen.search(text),
            (Purpose::Comment { .. }, Some(screen)) => screen.reading_mut().set_half_comment(text),
            (Purpose::Edit(at), Some(screen)) => screen.keep_half_edit(Some(*at), text),
            (Purpose::Write, Some(screen)) => screen.keep_half_edit(None, text),
            (Purpose::Replace | Purpose::HandOff(_) | Purpose::Passphrase(_), _) | (_, None) => {}
        }
    }

    fn close_prompt(&mut self) {
        let Some(prompt) = self.overlays.top_prompt() else {
            return;
        };
        let reopened_by = match (prompt.purpose(), self.tasks.screen_mut()) {
            (Purpose::Filter, _) => {
                self.queue.set_filter("");
                None
            }
            (Purpose::Search, Some(screen)) => {
                screen.end_search();
                None
            }
            (Purpose::Comment { .. }, _) => (!prompt.text().is_empty()).then_some(Act::Comment),
            (Purpose::Edit(_) | Purpose::Write, Some(screen)) => {
                screen.half_edit().map(|_| Act::Edit)
            }
            (Purpose::Replace | Purpose::HandOff(_) | Purpose::Passphrase(_), _) | (_, None) => {
                None
            }
        };
        self.overlays.close_top();
        if let Some(command) = reopened_by {
            let key = self.preferences.keymap.hint(command);
            self.say(format!("Your text is kept: {key} brings it back"));
        }
    }

    fn submit_prompt(&mut self) {
        let Some(prompt) = self.overlays.top_prompt() else {
            return;
        };
        let purpose = prompt.purpose().clone();
        let text = prompt.text().to_owned();
        match self.accept(purpose, &text) {
            Err(why) => {
                if let Some(prompt) = self.overlays.top_prompt() {
                    prompt.complain(why);
                }
            }
            answer => {
                self.overlays.close_top();
                self.tell(answer);
            }
        }
    }

    /// An error keeps the prompt open.
    fn accept(&mut self, purpose: Purpose, text: &str) -> Answer {
        let Some(open) = &mut self.tasks.open else {
            return Ok(None);
        };
        let packet = open.id();
        let task = open.task.id.clone();
        let Some(screen) = open.content.screen_mut() else {
            return Ok(None);
        };
        let trimmed = text.trim();
        match purpose {
            Purpose::Filter | Purpose::Search => {}
            Purpose::Comment { .. } if trimmed.is_empty() => {
                return Err("Say what is wrong, or press Esc".into());
            }
            Purpose::Comment {
                spot,
                severity,
                lens,
            } => {
                return screen.comment(spot, severity, lens, trimmed);
            }
            Purpose::Edit(at) => return screen.edit(at, text),
            Purpose::Write => return screen.write(text),
            Purpose::Replace if trimmed.is_empty() => {
                return Err("Type the path of the amended file".into());
            }
            Purpose::Replace => {
                let swap = self.begin_swap()?;
                self.ask(LocalEffect::Replace(packet, swap, trimmed.into()));
            }
            Purpose::HandOff(role) => {
                let note = trimmed.into();
                self.ask(DeskEffect::HandOff(task, HandOff { role, note }));
            }
            Purpose::Passphrase(confirmation) => self.sign(*confirmation, Some(text.into())),
        }
        Ok(None)
    }
}
