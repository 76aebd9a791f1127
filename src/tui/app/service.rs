//! News from the service: the queue, the outbox, and a packet that takes another's place.

use super::state::{App, Mode};
use crate::client::{Notice, Unsent};
use crate::packet::{DecidedPage, LensReport, ProblemCode, Task, TaskId};
use crate::reading::Subject;
use crate::tui::command::AppCommand;
use crate::tui::describe;
use crate::tui::effect::{DeskEffect, LocalEffect, TerminalEffect};
use crate::tui::event::Outcome;
use crate::tui::overlay::page::Topic;
use crate::tui::overlay::{menus, pages};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::tasks::{Access, Content, OpenPacket, PacketId};
use crate::tui::text::{Text, Tone, count, head};

/// How the packet that has taken the screen differs from the one before.
struct Difference {
    /// A draft from an earlier run can bring swapped files, so this may hold under one digest.
    has_other_bytes: bool,
    has_other_subject: bool,
    /// What could not be kept of the person's work.
    lost: Option<String>,
}

impl Difference {
    fn warning(&self) -> Option<String> {
        let changed = "The work changed after it was first shown, and this is the new version.";
        match (self.has_other_bytes, &self.lost) {
            (true, Some(lost)) => Some(format!("{changed} {lost}")),
            (true, None) => Some(changed.into()),
            (false, lost) => lost.clone(),
        }
    }
}

impl App {
    pub(super) fn notice(&mut self, notice: Notice) {
        match notice {
            Notice::Queue { tasks, first, last } => {
                if first {
                    self.queue.clear();
                }
                for task in tasks {
                    self.enqueue(task);
                }
                self.queue.set_complete(last);
            }
            Notice::Task(task) => {
                let was_empty = self.queue.is_complete() && self.queue.total() == 0;
                self.enqueue(task);
                let wakes_the_person =
                    was_empty && self.tasks.open.is_none() && self.queue.total() > 0;
                if wakes_the_person && self.preferences.rings {
                    self.ask(TerminalEffect::Ring);
                }
            }
            Notice::Closed(task) => {
                self.not_held(&task, "This task has been closed elsewhere".into());
                self.forget(&task);
            }
            Notice::Restored => self.store_restored(),
            Notice::Online(is_online) => {
                self.account.is_online = is_online;
                if is_online {
                    self.tasks.retry_unreadable();
                }
            }
            Notice::Outbox(listing) => self.outbox_changed(listing),
            Notice::Accepted { task, .. } => self.forget(&task),
            Notice::LeaseLost { task, why } => self.not_held(&task, why),
        }
    }

    fn store_restored(&mut self) {
        // A first look is all that changes a task's packet, and the backup may be from before it.
        let shown = self.tasks.screen().map(PacketScreen::packet);
        if shown.is_some_and(|packet| packet.first_look.is_some()) {
            self.leave();
            self.typing.note_surprise(self.now.instant);
        }
        self.tasks.drop_kept_packets();
        self.warn(
            "The service was restored from a backup. Work that you decided since may be back",
        );
    }

    fn enqueue(&mut self, task: Task) {
        if let Some(task) = self.tasks.hear_of(task) {
            self.queue.put(task);
        }
    }

    fn forget(&mut self, task: &TaskId) {
        self.queue.remove(task);
        self.tasks.forget(task);
    }

    fn outbox_changed(&mut self, listing: Vec<Unsent>) {
        for refused in self.outbox.update(listing) {
            self.verdict_refused(&refused);
        }
        for unsent in self.outbox.all() {
            if unsent.refused.is_none() {
                // The queue's row is newer than the one that was kept with the verdict.
                let task = self.queue.get(&unsent.task.id).unwrap_or(&unsent.task);
                self.tasks.decide(task, &unsent.decision.id, None);
                self.queue.remove(&unsent.task.id);
            }
        }
    }

    fn verdict_refused(&mut self, unsent: &Unsent) {
        let Some(problem) = &unsent.refused else {
            return;
        };
        if problem.code == ProblemCode::TaskClosed {
            self.forget(&unsent.task.id);
        } else if let Some(task) = self.tasks.take_back(&unsent.decision.id) {
            self.queue.put(task);
        }
        let title = head(&unsent.task.title, 30);
        let key = self.preferences.keymap.hint(AppCommand::Outbox);
        self.warn(format!(
            "“{title}” was refused, and is kept ({key}): {problem}"
        ));
    }

    pub(super) fn quality_loaded(&mut self, report: Outcome<LensReport>) {
        let lines = match &report {
            Ok(report) => pages::quality(report),
            Err(why) => vec![Text::new(why, Tone::Warn)],
        };
        self.overlays.fill_page(Topic::Quality, lines);
        self.account.quality = report.ok();
    }

    pub(super) fn history_loaded(&mut self, page: Outcome<DecidedPage>) {
        match page {
            // It must not spring up over something else that the person has begun.
            Ok(_) if !self.overlays.is_empty() => {}
            Ok(page) if page.decided.is_empty() => {
                self.say("The service has no verdict of yours yet")
            }
            Ok(page) => self.overlays.open(menus::history(page, self.now.wall)),
            Err(why) => self.warn(why),
        }
    }

    /// A person who has only read is not kept. One who has begun is owed a task.
    pub(super) fn passed_unasked(&mut self) {
        let access = self.tasks.open.as_ref().map(|open| &open.access);
        match access {
            Some(Access::Early {
                has_begun: true, ..
            }) => self.ask(LocalEffect::AskForTask),
            Some(_) | None => self.no_task(),
        }
    }

    pub(super) fn no_task(&mut self) {
        self.tasks.leave();
        self.quit();
    }

    /// The service's packet takes the early one's place.
    pub(super) fn submitted(&mut self, screen: Box<PacketScreen>) {
        let task = screen.packet().task.id.clone();
        let difference = self.take_the_screen(screen);
        if self.mode == Mode::Leaving {
            return self.save();
        }
        self.ask(DeskEffect::Hold(task));
        if let Some(open) = &mut self.tasks.open {
            open.warning = difference.warning();
        }
        if !difference.has_other_subject && !difference.has_other_bytes {
            return self.service_agreed();
        }
        if self.overlays.sheet().is_some() {
            self.warn(
                "Nothing was decided: this is not what you were shown. Look, and decide again",
            );
        }
        self.tell_overlays_of_change(difference.has_other_bytes);
        self.typing.note_surprise(self.now.instant);
    }

    /// A blind task's packet comes again, with the lenses' findings.
    pub(super) fn revealed(&mut self, task: TaskId, screen: Outcome<Box<PacketScreen>>) {
        let mut screen = match screen {
            Ok(screen) => screen,
            Err(why) if self.tasks.is_open(&task) => return self.ask_again(why),
            Err(why) => return self.warn(why),
        };
        if self.queue.has(&task) {
            self.queue.put(screen.packet().task.clone());
        }
        if !self.tasks.is_open(&task) {
            if let Some(content) = self.tasks.content_mut(&PacketId::Task(task)) {
                carry_over(&mut screen, content);
                *content = Content::ready(screen);
            }
            return;
        }
        // A repeated first look is answered twice, and the second answer has nothing to reveal.
        if self
            .tasks
            .screen()
            .is_some_and(|shown| !shown.packet().task.blind)
        {
            return;
        }
        let found = count(screen.reading().loaded().given.len(), "finding");
        let difference = self.take_the_screen(screen);
        self.tell_overlays_of_change(difference.has_other_bytes);
        self.say(format!(
            "Your first look is kept. The lenses made {found}; now decide"
        ));
    }

    /// Shows `screen` in place of the open packet, with what can be kept of the person's work.
    fn take_the_screen(&mut self, mut screen: Box<PacketScreen>) -> Difference {
        let mut older = self
            .tasks
            .open
            .take()
            .map(|open| open.content)
            .unwrap_or_default();
        let was_swapping = older.is_swapping();
        let shown = older.screen().map(|older| older.reading().loaded().clone());
        let lost = carry_over(&mut screen, &mut older);
        let loaded = screen.reading().loaded();
        let difference = Difference {
            has_other_bytes: shown
                .as_ref()
                .is_none_or(|shown| shown.files != loaded.files),
            has_other_subject: shown
                .is_none_or(|shown| Subject::of(&shown.packet) != Subject::of(&loaded.packet)),
            lost,
        };
        let mut open = OpenPacket::new(screen, Access::Held);
        open.content.set_swapping(was_swapping);
        self.tasks.open = Some(open);
        self.overlays.findings_changed();
        difference
    }
}

/// Moves the person's work from `older` to `screen`, and says what could not go with it.
fn carry_over(screen: &mut PacketScreen, older: &mut Content) -> Option<String> {
    let Content::Ready { screen: older, .. } = std::mem::take(older) else {
        return None;
    };
    describe::dropped(&screen.carry_over_from(*older))
}
