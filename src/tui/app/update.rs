//! The app's way in: an event and the time go in, and effects come out.

use std::time::{Duration, Instant};

use super::state::App;
use crate::tui::effect::{DeskEffect, Effect};
use crate::tui::event::{Event, Now, Remark};
use crate::tui::overlay::sheet::Sheet;
use crate::tui::tasks::Access;

/// How often a due time on screen is brought up to date.
const CLOCK: Duration = Duration::from_secs(20);

impl App {
    pub fn update(&mut self, event: Event, now: Now) -> Vec<Effect> {
        self.now = now;
        match event {
            Event::Terminal(event) => self.terminal_event(event),
            Event::Background(colour) => self.preferences.theme.set_background(colour),
            Event::Tick => self.tick(),
            Event::Quit => self.quit(),
            Event::Connected(me) => {
                self.account.me = Some(me);
                self.ask(DeskEffect::LoadQuality);
            }
            Event::Notice(notice) => self.notice(*notice),
            Event::Remark(Remark::Warning(why)) => self.warn(why),
            Event::Remark(Remark::Progress(line)) => self.lenses_progressed(line),
            Event::Submitted(screen) => self.submitted(screen),
            Event::PassedUnasked => self.passed_unasked(),
            Event::NoTask => self.no_task(),
            Event::Loaded(task, screen) => self.loaded(task, screen),
            Event::Revealed(task, screen) => self.revealed(task, screen),
            Event::NotHeld(task, why) => self.not_held(&task, why),
            Event::InAnotherWindow(task) => self.in_another_window(&task),
            Event::DraftedElsewhere { task, stamp } => self.drafted_elsewhere(&task, &stamp),
            Event::Posted(posting, outcome) => self.posted(&posting, outcome),
            Event::Undone(verdict, outcome) => self.undone(verdict, outcome),
            Event::HandedOff(task, outcome) => self.handed_off(&task, outcome),
            Event::Replaced(packet, outcome) => self.replaced(&packet, outcome),
            Event::Computed(packet, computed) => self.computed(&packet, computed),
            Event::Signing(verdict, step) => self.signing_progressed(&verdict, step),
            Event::Quality(report) => self.quality_loaded(report),
            Event::History(page) => self.history_loaded(page),
            Event::Reopened(reopened) => self.reopened(reopened),
            Event::Said(outcome) => self.tell(outcome.map(Some)),
        }
        self.plan_saving();
        std::mem::take(&mut self.effects)
    }

    /// When `Event::Tick` is next due. An idle screen with no time on it never wakes.
    pub fn next_wake(&self) -> Option<Instant> {
        let now = self.now.instant;
        let enter = self.overlays.sheet().and_then(Sheet::enter_due);
        let countdown = self
            .tasks
            .undoable(now)
            .map(|(_, undo)| next_second(now, undo.until));
        let clock = self.last_frame.shows_time.then(|| now + CLOCK);
        [enter, countdown, clock, self.save_at]
            .into_iter()
            .flatten()
            .min()
    }

    fn tick(&mut self) {
        let now = self.now.instant;
        let enter_due = self.overlays.sheet().and_then(Sheet::enter_due);
        if enter_due.is_some_and(|at| at <= now) {
            self.confirm_sheet();
        }
        if self.save_at.is_some_and(|at| at <= now) {
            self.save();
        }
    }

    fn lenses_progressed(&mut self, line: String) {
        if let Some(open) = &mut self.tasks.open
            && let Access::Early { progress, .. } = &mut open.access
        {
            *progress = Some(line);
        }
    }
}

/// When a countdown to `end` next shows another number.
fn next_second(now: Instant, end: Instant) -> Instant {
    let left = (end - now).saturating_sub(Duration::from_millis(1));
    end - Duration::from_secs(left.as_secs())
}
