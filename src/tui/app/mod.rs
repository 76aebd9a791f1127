//! The UI's state, and how events change it. Nothing here waits, reads a clock or touches a file.

mod commands;
mod dialogs;
mod input;
mod packets;
mod unsent;
mod verdict;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use super::Remark;
use super::canvas::Hit;
use super::command::Keymap;
use super::event::{Effect, Event, Now, Outcome};
use super::overlay::{Overlay, Page, quality};
use super::pace::Pace;
use super::queue::Queue;
use super::reading::Reading;
use super::screen::packet::{Applied, Unsaved};
use super::text::{Text, Tone};
use super::theme::Theme;
use crate::attest::Signer;
use crate::client::{Notice, Unsent};
use crate::config::Settings;
use crate::packet::{LensReport, Me, Task, VerdictId};

/// The packet on screen.
pub struct Open {
    pub task: Task,
    /// Why a verdict on it may be refused.
    pub warning: Option<String>,
    /// It came up by itself, so it may give way to the next if another person has it.
    unasked: bool,
    /// Another window has it, so this one only reads.
    elsewhere: bool,
}

impl Open {
    fn new(task: Task) -> Self {
        Self {
            task,
            warning: None,
            unasked: false,
            elsewhere: false,
        }
    }
}

/// A verdict that has been given here, and is not known to have left.
pub struct Given {
    pub task: Task,
    pub id: VerdictId,
    pub says: Text,
    pub until: Instant,
}

pub struct App {
    pub(super) keymap: Keymap,
    pub(super) theme: Theme,
    pub(super) now: Now,
    pub(super) me: Option<Me>,
    pub(super) online: bool,
    /// There is one packet and no queue, as in `review`.
    pub(super) single: bool,
    pub(super) queue: Queue,
    pub(super) open: Option<Open>,
    pub(super) readings: HashMap<String, Reading>,
    /// Why a packet could not be fetched.
    pub(super) failed: HashMap<String, String>,
    pub(super) overlays: Vec<Overlay>,
    /// Said until the next key.
    pub(super) message: Option<Text>,
    /// The lenses' latest word on `review`'s first packet.
    pub(super) progress: Option<String>,
    pub(super) outbox: Vec<Unsent>,
    pub(super) given: Vec<Given>,
    pub(super) quality: Option<LensReport>,
    pub(super) signer: Option<Signer>,
    pub(super) hits: Vec<(Rect, Hit)>,
    /// The rows that the queue had when it was last drawn.
    pub(super) queue_rows: usize,
    /// The screen shows a time that passes.
    pub(super) shows_time: bool,
    loading: HashSet<String>,
    /// Tasks that are kept out of the queue while their verdict is unsent.
    parked: HashMap<String, Task>,
    undone: HashSet<String>,
    pace: Pace,
    save_at: Option<Instant>,
    undo_time: Duration,
    rings: bool,
    /// The person's choice, which holds from one packet to the next.
    in_reading_order: bool,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(
        settings: &Settings,
        theme: Theme,
        first: Option<Reading>,
        now: Now,
    ) -> Result<Self, String> {
        Ok(Self {
            keymap: Keymap::new(&settings.keys)?,
            theme,
            now,
            me: None,
            online: true,
            single: first.is_some(),
            queue: Queue::default(),
            open: first
                .as_ref()
                .map(|first| Open::new(first.packet().task.clone())),
            readings: first
                .into_iter()
                .map(|first| (first.packet().task.id.to_string(), first))
                .collect(),
            failed: HashMap::new(),
            overlays: Vec::new(),
            message: None,
            progress: None,
            outbox: Vec::new(),
            given: Vec::new(),
            quality: None,
            signer: None,
            hits: Vec::new(),
            queue_rows: 1,
            shows_time: false,
            loading: HashSet::new(),
            parked: HashMap::new(),
            undone: HashSet::new(),
            pace: Pace::default(),
            save_at: None,
            undo_time: settings.undo_time(),
            rings: settings.bell.unwrap_or(true),
            in_reading_order: false,
            effects: Vec::new(),
        })
    }

    pub fn update(&mut self, event: Event, now: Now) -> Vec<Effect> {
        self.now = now;
        match event {
            Event::Terminal(event) => self.terminal(event),
            Event::Background(colour) => self.theme.set_background(colour),
            Event::Tick => self.tick(),
            Event::Quit => self.quit(),
            Event::Connected(me) => {
                self.me = Some(me);
                self.effects.push(Effect::LoadQuality);
            }
            Event::Notice(notice) => self.notice(*notice),
            Event::Remark(Remark::Warning(why)) => self.tell(Err(why)),
            Event::Remark(Remark::Progress(line)) => self.progress = Some(line),
            Event::Loaded(task, reading) => self.loaded(task, reading),
            Event::Reloaded(reading) => self.reloaded(reading),
            Event::NotHeld(task, why) => self.not_held(&task, why),
            Event::InAnotherWindow(task) => self.in_another_window(&task),
            Event::DraftedElsewhere { task, stamp } => self.drafted_elsewhere(&task, &stamp),
            Event::Posted(outcome) => self.posted(outcome),
            Event::Undone(verdict, outcome) => self.undone(verdict, outcome),
            Event::HandedOff(task, outcome) => self.handed_off(&task, outcome),
            Event::Replaced(task, outcome) => self.replaced(&task, outcome),
            Event::Computed(task, computed) => {
                match self
                    .readings
                    .get_mut(task.as_str())
                    .map(|reading| reading.apply(computed))
                {
                    Some(Applied::Changes(lines)) => self.fill_page(dialogs::CHANGES, lines),
                    _ => self.restate_sheet(),
                }
            }
            Event::SignerFound(signer) => self.signer_found(signer),
            Event::SignerMade(signer) => self.signer_made(signer),
            Event::Signed(outcome) => self.signed(outcome),
            Event::Quality(report) => {
                self.fill_page(
                    dialogs::QUALITY,
                    report
                        .as_ref()
                        .map_or_else(|why| vec![Text::new(why, Tone::Warn)], quality),
                );
                self.quality = report.ok();
            }
            Event::History(page) => self.history(page),
            Event::Reopened(reading) => self.reopened(reading),
            Event::Said(outcome) => self.tell(outcome.map(Some)),
        }
        if let Some(reading) = self
            .reading()
            .filter(|reading| reading.unsaved() != Unsaved::Nothing && self.can_save())
        {
            let at = now.instant
                + if reading.unsaved() == Unsaved::Draft {
                    packets::SAVE_AFTER
                } else {
                    packets::SAVE_PLACE_AFTER
                };
            self.save_at = Some(self.save_at.map_or(at, |earlier| earlier.min(at)));
        }
        std::mem::take(&mut self.effects)
    }

    /// When `Event::Tick` is next due. An idle screen with no time on it never wakes.
    pub fn next_wake(&self) -> Option<Instant> {
        let enter = self.overlays.iter().find_map(|overlay| {
            if let Overlay::Sheet(sheet) = overlay {
                sheet.enter_at
            } else {
                None
            }
        });
        let countdown = self.undoable().map(|given| {
            let whole_seconds = (given.until - self.now.instant)
                .saturating_sub(Duration::from_millis(1))
                .as_secs();
            given.until - Duration::from_secs(whole_seconds)
        });
        let clock = self
            .shows_time
            .then(|| self.now.instant + Duration::from_secs(20));
        [enter, countdown, clock, self.save_at]
            .into_iter()
            .flatten()
            .min()
    }

    fn tick(&mut self) {
        let now = self.now.instant;
        if self
            .sheet()
            .is_some_and(|sheet| sheet.enter_at.take_if(|at| *at <= now).is_some())
        {
            self.decide();
        }
        if self.save_at.is_some_and(|at| at <= now) {
            self.save();
        }
    }

    fn quit(&mut self) {
        self.save();
        self.effects.push(Effect::Quit);
    }

    fn notice(&mut self, notice: Notice) {
        match notice {
            Notice::Queue { tasks, first, last } => {
                if first {
                    self.queue.clear();
                }
                tasks.into_iter().for_each(|task| self.enqueue(task));
                self.queue.listed = last;
            }
            Notice::Task(task) => {
                let was_idle = self.queue.listed && self.queue.total() == 0 && self.open.is_none();
                self.enqueue(task);
                if was_idle && self.rings && self.queue.total() > 0 {
                    self.effects.push(Effect::Ring);
                }
            }
            Notice::Closed(task) => {
                self.forget(&task);
                self.not_held(&task, "This task has been closed elsewhere".into());
            }
            Notice::Online(online) => {
                self.online = online;
                self.failed.retain(|_, _| !online);
            }
            Notice::Outbox(outbox) => self.outbox_changed(outbox),
            Notice::Accepted { verdict, task } => {
                self.given.retain(|given| given.id != verdict.as_str());
                self.forget(&task);
            }
            Notice::LeaseLost { task, why } => self.not_held(&task, why),
        }
    }

    pub(super) fn reading(&self) -> Option<&Reading> {
        self.readings.get(self.open.as_ref()?.task.id.as_str())
    }

    fn reading_mut(&mut self) -> Option<&mut Reading> {
        self.readings.get_mut(self.open.as_ref()?.task.id.as_str())
    }

    fn with_reading(&mut self, change: impl FnOnce(&mut Reading)) {
        if let Some(reading) = self.reading_mut() {
            change(reading);
        }
    }

    pub(super) fn name(&self) -> &str {
        self.me.as_ref().map_or("", |me| &me.name)
    }

    fn tell(&mut self, answer: Outcome<Option<String>>) {
        match answer {
            Ok(None) => {}
            Ok(Some(news)) => self.message = Some(Text::new(news, Tone::Strong)),
            Err(why) => self.message = Some(Text::new(format!("! {why}"), Tone::Warn)),
        }
    }

    fn show_page(&mut self, title: &'static str, lines: Vec<Text>) {
        self.overlays.push(Overlay::Page(Page::new(title, lines)));
    }

    /// Gives a page what it was waiting for, if it is still open.
    fn fill_page(&mut self, title: &str, lines: Vec<Text>) {
        if let Some(Overlay::Page(page)) = self.overlays.last_mut()
            && page.title == title
        {
            *page = Page::new(page.title, lines);
        }
    }
}
