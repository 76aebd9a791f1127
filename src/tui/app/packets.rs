//! Opening packets and leaving them, keeping their drafts, and having the next ones at hand.

use std::time::Duration;

use super::state::App;
use crate::packet::{Task, TaskId};
use crate::reading::{FileSwap, SwappedFile};
use crate::tui::effect::{DeskEffect, Effect, LocalEffect};
use crate::tui::event::Outcome;
use crate::tui::overlay::page::Topic;
use crate::tui::screen::packet::{Applied, Computed, PacketScreen, Unsaved};
use crate::tui::screen::queue::holder;
use crate::tui::tasks::{AHEAD, Access, Content, OpenPacket, PacketId};

/// Changes to a draft are gathered for this long, so that a held key does not write a file each time.
const SAVE_DRAFT_AFTER: Duration = Duration::from_millis(40);
/// A lost place costs little, and syncing the disk as one scrolls would slow the keys.
const SAVE_PLACE_AFTER: Duration = Duration::from_secs(2);

impl App {
    pub(super) fn open_task(&mut self, task: Task, came_unasked: bool) {
        self.leave();
        self.queue.select_task(&task.id);
        self.ask(DeskEffect::Hold(task.id.clone()));
        self.tasks.open_task(task, came_unasked);
    }

    pub(super) fn leave(&mut self) {
        self.save();
        self.overlays.close_all();
        if let Some(task) = self.tasks.leave() {
            self.ask(DeskEffect::LetGo(task));
        }
    }

    /// Opens the next packet, or with none goes back to the queue.
    pub(super) fn advance(&mut self) {
        if !self.has_queue() {
            return self.quit();
        }
        self.queue.refresh();
        let next = self.upcoming().next().cloned();
        match next {
            Some(task) => self.open_task(task, true),
            None => self.leave(),
        }
    }

    pub(super) fn skip(&mut self) {
        if let Some(task) = self.tasks.open.as_ref().and_then(OpenPacket::task_id) {
            self.queue.skip(task.clone());
        }
        self.advance();
    }

    /// The tasks that would come up by themselves, in that order.
    fn upcoming(&self) -> impl Iterator<Item = &Task> {
        self.queue.onward().filter(|task| {
            let is_free = holder(task, self.account.name(), self.now.wall).is_none();
            is_free && !self.queue.is_skipped(&task.id) && !self.tasks.is_open(&task.id)
        })
    }

    /// What the frame just drawn calls for: the packets that come next, and the open one's colours,
    /// search and recheck.
    pub fn wants(&mut self) -> Vec<Effect> {
        let previewed = match self.tasks.open {
            Some(_) => None,
            None => self.queue.current(),
        };
        let tasks = previewed.into_iter().chain(self.upcoming().take(AHEAD + 1));
        let wanted: Vec<_> = tasks.map(|task| task.id.clone()).collect();
        self.tasks.trim(&wanted, self.now.instant);
        let fetches = self.tasks.start_fetching(&wanted).into_iter();
        let mut effects: Vec<Effect> = fetches.map(|task| DeskEffect::Load(task).into()).collect();
        if let Some(open) = &mut self.tasks.open {
            let packet = open.id();
            for computation in open
                .content
                .screen_mut()
                .map(PacketScreen::wanted)
                .unwrap_or_default()
            {
                effects.push(LocalEffect::Compute(packet.clone(), computation).into());
            }
        }
        effects
    }

    pub(super) fn loaded(&mut self, task: TaskId, screen: Outcome<Box<PacketScreen>>) {
        // Any other content is newer than this answer.
        let Some(content @ Content::Fetching) = self.tasks.content_mut(&PacketId::Task(task))
        else {
            return;
        };
        *content = match screen {
            Ok(mut screen) => {
                screen.set_reading_order(self.preferences.in_reading_order);
                Content::ready(screen)
            }
            Err(why) => Content::Unreadable(why),
        };
    }

    pub(super) fn computed(&mut self, packet: &PacketId, computed: Computed) {
        let Some(screen) = self.tasks.content_mut(packet).and_then(Content::screen_mut) else {
            return;
        };
        let applied = screen.apply(computed);
        if !self.tasks.is_on_screen(packet) {
            return;
        }
        match applied {
            Applied::Late => {}
            Applied::Screen => self.recheck_may_have_ended(),
            Applied::Changes(lines) => self.overlays.fill_page(Topic::Changes, lines),
        }
    }

    /// The open packet's screen, if this window keeps its draft.
    fn screen_to_save(&mut self) -> Option<&mut PacketScreen> {
        let open = self.tasks.open.as_mut()?;
        match open.access {
            Access::Held => open.content.screen_mut(),
            Access::Early { .. } | Access::InAnotherWindow | Access::Closed(_) => None,
        }
    }

    pub(super) fn plan_saving(&mut self) {
        let delay = match self.screen_to_save().map(|screen| screen.unsaved()) {
            Some(Unsaved::Draft) => SAVE_DRAFT_AFTER,
            Some(Unsaved::Place) => SAVE_PLACE_AFTER,
            Some(Unsaved::Nothing) | None => return,
        };
        let at = self.now.instant + delay;
        self.save_at = Some(self.save_at.map_or(at, |earlier| earlier.min(at)));
    }

    pub(super) fn save(&mut self) {
        self.save_at = None;
        let Some(screen) = self.screen_to_save() else {
            return;
        };
        if matches!(screen.unsaved(), Unsaved::Nothing) {
            return;
        }
        screen.mark_saved();
        let save = DeskEffect::Save {
            task: screen.packet().task.id.clone(),
            digest: screen.packet().digest.clone(),
            saved: screen.saved(),
        };
        self.ask(save);
    }

    /// Whether the packet on screen is still the early one.
    pub fn is_early(&self) -> bool {
        let open = self.tasks.open.as_ref();
        open.is_some_and(|open| matches!(open.access, Access::Early { .. }))
    }

    /// Whether there is a draft on the early packet, which can be kept only under a task.
    pub fn has_unkept_draft(&self) -> bool {
        let is_touched = |screen: &PacketScreen| !screen.reading().draft().is_untouched();
        self.is_early() && self.tasks.screen().is_some_and(is_touched)
    }

    /// The file on screen, on its way to being swapped for another.
    pub(super) fn begin_swap(&mut self) -> Result<FileSwap, String> {
        let content = &mut self.tasks.open.as_mut().ok_or("No packet is open")?.content;
        if content.is_swapping() {
            return Err("The last file is still being read".into());
        }
        let swap = content
            .screen()
            .ok_or("The packet is not here yet")?
            .begin_swap()?;
        content.set_swapping(true);
        Ok(swap)
    }

    pub(super) fn replaced(&mut self, packet: &PacketId, outcome: Outcome<Option<SwappedFile>>) {
        let Some(content) = self.tasks.content_mut(packet) else {
            return;
        };
        content.set_swapping(false);
        let Some(screen) = content.screen_mut() else {
            return;
        };
        let answer = match outcome {
            Ok(Some(file)) => screen.swap_file(file),
            Ok(None) => return self.say("Nothing was changed"),
            Err(why) => Err(why),
        };
        if answer.is_ok() && self.tasks.is_on_screen(packet) {
            self.tell_overlays_of_change(true);
        }
        self.tell(answer);
    }

    pub(super) fn tell_overlays_of_change(&mut self, has_other_bytes: bool) {
        let draft = self.tasks.screen().map(|screen| screen.reading().draft());
        self.overlays
            .packet_changed(if has_other_bytes { draft } else { None });
        self.follow_prompt();
    }

    pub(super) fn not_held(&mut self, task: &TaskId, why: String) {
        let Some(open) = self.tasks.opened(task) else {
            return;
        };
        let screen = open.content.screen();
        let is_untouched = screen.is_none_or(|screen| screen.reading().draft().is_untouched());
        if open.came_unasked && is_untouched && self.overlays.is_empty() {
            let skipped = format!("“{}” was skipped. {why}", open.task.title);
            self.skip();
            self.typing.note_surprise(self.now.instant);
            self.warn(skipped);
        } else {
            open.warning = Some(why);
        }
    }

    pub(super) fn in_another_window(&mut self, task: &TaskId) {
        if let Some(open) = self.tasks.opened(task) {
            open.access = Access::InAnotherWindow;
            // A sheet or a field that was opened on the early packet could still act on this one.
            self.overlays.close_all();
        }
        let why = "It is open in another window, so this one can only read it";
        self.not_held(task, why.into());
    }

    /// What was fetched ahead may be older than the draft that another window has left since.
    pub(super) fn drafted_elsewhere(&mut self, task: &TaskId, stamp: &str) {
        if let Some(open) = self.tasks.opened(task)
            && open
                .content
                .screen()
                .is_some_and(|screen| screen.stamp() != stamp)
        {
            open.content = Content::Wanted;
            self.overlays.close_all();
            self.typing.note_surprise(self.now.instant);
        }
    }

    pub(super) fn handed_off(&mut self, task: &TaskId, outcome: Outcome<()>) {
        if let Err(why) = outcome {
            return self.warn(why);
        }
        self.queue.remove(task);
        if self.tasks.is_open(task) {
            self.advance();
            self.typing.note_surprise(self.now.instant);
        }
        self.say("Handed off");
    }

    pub(super) fn reopened(&mut self, reopened: Outcome<(Box<PacketScreen>, String)>) {
        match reopened {
            // It must not take the place of something else that the person has begun.
            Ok(_) if !self.overlays.is_empty() => {}
            Ok((screen, how)) => {
                self.leave();
                self.tasks.open = Some(OpenPacket::new(screen, Access::Closed(how)));
            }
            Err(why) => self.warn(why),
        }
    }
}
