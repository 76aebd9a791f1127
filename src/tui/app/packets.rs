//! Opening packets and leaving them, and having the next ones at hand.

use std::time::Duration;

use super::{App, Open};
use crate::packet::Task;
use crate::reading::SwappedFile;
use crate::tui::event::{Effect, Outcome};
use crate::tui::queue::holder;
use crate::tui::reading::Reading;
use crate::tui::screen::packet::Unsaved;

/// Changes to a draft are gathered for this long, so that a held key does not write a file each time.
pub const SAVE_AFTER: Duration = Duration::from_millis(40);
/// A lost place costs little, and syncing the disk as one scrolls would slow the keys.
pub const SAVE_PLACE_AFTER: Duration = Duration::from_secs(2);
/// How many packets after this one are fetched ahead.
const AHEAD: usize = 3;
const KEPT_BYTES: usize = 48 << 20;
const KEPT_PACKETS: usize = 24;

impl App {
    pub(super) fn enqueue(&mut self, task: Task) {
        match self.parked.get_mut(task.id.as_str()) {
            Some(parked) => *parked = task,
            None => self.queue.put(task),
        }
    }

    pub(super) fn forget(&mut self, task: &str) {
        self.queue.remove(task);
        self.parked.remove(task);
        if !self.is_open(task) {
            self.readings.remove(task);
        }
    }

    fn is_open(&self, task: &str) -> bool {
        self.open.as_ref().is_some_and(|open| open.task.id == task)
    }

    pub(super) fn open_task(&mut self, task: Task, unasked: bool) {
        self.leave();
        self.queue.skipped.remove(task.id.as_str());
        self.queue.select_task(&task.id);
        self.failed.remove(task.id.as_str());
        self.effects.push(Effect::Hold(task.id.to_string()));
        self.open = Some(Open {
            unasked,
            ..Open::new(task)
        });
    }

    pub(super) fn leave(&mut self) {
        self.save();
        self.overlays.clear();
        let Some(Open {
            task, elsewhere, ..
        }) = self.open.take()
        else {
            return;
        };
        if elsewhere
            || self
                .readings
                .get(task.id.as_str())
                .is_some_and(|reading| reading.closed.is_some())
        {
            self.readings.remove(task.id.as_str());
        } else {
            self.effects.push(Effect::LetGo(task.id.into()));
        }
    }

    /// The tasks that would come up by themselves, in that order.
    fn upcoming(&self) -> impl Iterator<Item = &Task> {
        let is_free = |task: &&Task| holder(task, self.name(), self.now.wall).is_none();
        self.queue.onward().filter(is_free).filter(|task| {
            !self.queue.skipped.contains(task.id.as_str()) && !self.is_open(&task.id)
        })
    }

    /// Opens the next packet, or with none goes back to the queue.
    pub(super) fn advance(&mut self) {
        self.queue.refresh();
        let next = self.upcoming().next().cloned();
        match next {
            _ if self.single => self.quit(),
            Some(task) => self.open_task(task, true),
            None => self.leave(),
        }
    }

    /// Before the service has the work, there is no task to keep a draft under.
    pub(super) fn can_save(&self) -> bool {
        self.open
            .as_ref()
            .is_some_and(|open| !open.elsewhere && !open.task.id.is_empty())
            && self
                .reading()
                .is_some_and(|reading| reading.closed.is_none())
    }

    pub(super) fn save(&mut self) {
        let can_save = self.can_save();
        self.save_at = None;
        let Some(reading) = self
            .reading_mut()
            .filter(|reading| reading.unsaved() != Unsaved::Nothing && can_save)
        else {
            return;
        };
        let (task, digest) = (
            reading.packet().task.id.clone(),
            reading.packet().digest.clone(),
        );
        reading.mark_saved();
        let saved = reading.saved();
        self.effects.push(Effect::Save {
            task: task.into(),
            digest: digest.into(),
            saved,
        });
    }

    /// What the frame just drawn calls for: the packets that come next, and colours for the rows around those shown.
    pub fn wants(&mut self) -> Vec<Effect> {
        let shown = self
            .open
            .as_ref()
            .map(|open| &open.task)
            .or_else(|| self.queue.at(self.queue.cursor));
        let wanted: Vec<_> = shown
            .into_iter()
            .chain(self.upcoming().take(AHEAD + 1))
            .map(|task| task.id.to_string())
            .collect();
        for (rank, task) in wanted.iter().enumerate() {
            let has_room = self.loading.len() < AHEAD || rank == 0 && self.open.is_some();
            if has_room
                && !self.readings.contains_key(task)
                && !self.failed.contains_key(task)
                && self.loading.insert(task.clone())
            {
                self.effects.push(Effect::Load(task.clone()));
            }
        }
        let bytes: usize = self
            .readings
            .values()
            .map(|reading| reading.reading().loaded().bytes())
            .sum();
        if bytes > KEPT_BYTES || self.readings.len() > KEPT_PACKETS {
            self.readings.retain(|task, _| {
                wanted.contains(task)
                    || self
                        .given
                        .iter()
                        .any(|given| given.task.id == task.as_str())
            });
        }
        if let Some(reading) = self.reading_mut() {
            let task = reading.packet().task.id.to_string();
            let wanted = reading.wanted().into_iter();
            self.effects
                .extend(wanted.map(|computation| Effect::Compute(task.clone(), computation)));
        }
        std::mem::take(&mut self.effects)
    }

    pub(super) fn loaded(&mut self, task: String, reading: Outcome<Box<Reading>>) {
        self.loading.remove(&task);
        match reading {
            Ok(reading) => self
                .readings
                .entry(task)
                .or_insert(*reading)
                .set_reading_order(self.in_reading_order),
            Err(why) => drop(self.failed.insert(task, why)),
        }
    }

    pub(super) fn reloaded(&mut self, reading: Outcome<Box<Reading>>) {
        let mut reading = match reading {
            Ok(reading) => *reading,
            Err(why) => return self.refuse(why),
        };
        let task = reading.packet().task.clone();
        let older_id = if self.readings.contains_key("") {
            ""
        } else {
            task.id.as_str()
        };
        let was_on_screen = self.is_open(older_id);
        let older = self.readings.remove(older_id);
        let (was_blind, known) = older.as_ref().map_or((false, 0), |older| {
            (
                older.packet().task.blind,
                older.reading().loaded().given.len(),
            )
        });
        let is_as_seen = reading.reading().loaded().given.len() == known
            && reading
                .reading()
                .loaded()
                .lenses
                .iter()
                .all(|lens| lens.signal.is_some());
        if let Some(older) = older {
            let dropped = reading.carry_over_from(older.screen);
            self.tell(Ok(crate::tui::describe::dropped(&dropped)));
        }
        let found = reading.reading().loaded().given.len();
        self.readings.insert(task.id.to_string(), reading);
        if self.queue.get(&task.id).is_some() {
            self.queue.put(task.clone());
        }
        if was_on_screen {
            self.effects
                .extend((!was_blind || self.single).then(|| Effect::Hold(task.id.to_string())));
            self.open = Some(Open::new(task));
            self.packet_changed_under_sheet(was_blind, is_as_seen, found);
        }
    }

    pub(super) fn not_held(&mut self, task: &str, why: String) {
        let is_untouched = self
            .reading()
            .is_none_or(|reading| reading.reading().draft().is_untouched())
            && self.overlays.is_empty();
        let Some(open) = self.open.as_mut().filter(|open| open.task.id == task) else {
            return;
        };
        let skipped = format!("“{}” was skipped. {why}", open.task.title);
        open.warning = Some(why);
        if open.unasked && is_untouched {
            self.queue.skipped.insert(task.into());
            self.advance();
            self.tell(Err(skipped));
        }
    }

    pub(super) fn in_another_window(&mut self, task: &str) {
        self.open
            .iter_mut()
            .filter(|open| open.task.id == task)
            .for_each(|open| open.elsewhere = true);
        self.not_held(
            task,
            "It is open in another window, so this one can only read it".into(),
        );
    }

    /// What was fetched ahead may be older than the draft that another window has left since.
    pub(super) fn drafted_elsewhere(&mut self, task: &str, stamp: &str) {
        if self.is_open(task)
            && self
                .reading()
                .is_some_and(|reading| reading.stamp() != stamp)
        {
            self.readings.remove(task);
            self.overlays.clear();
        }
    }

    pub(super) fn skip(&mut self) {
        self.queue
            .skipped
            .extend(self.open.as_ref().map(|open| open.task.id.to_string()));
        self.advance();
    }

    pub(super) fn handed_off(&mut self, task: &str, outcome: Outcome<()>) {
        if outcome.is_ok() {
            self.queue.remove(task);
            if self.is_open(task) {
                self.advance();
            }
        }
        self.tell(outcome.map(|()| Some("Handed off".into())));
    }

    pub(super) fn replaced(&mut self, task: &str, outcome: Outcome<Option<Box<SwappedFile>>>) {
        // In `review`, the real task may have taken the first packet's place meanwhile.
        let reading = if self.single {
            self.reading_mut()
        } else {
            self.readings.get_mut(task)
        };
        let Some(reading) = reading else { return };
        reading.replacing = false;
        let answer = outcome.and_then(|swapped| match swapped {
            Some(swapped) => reading.swap_file(*swapped),
            None => Ok(Some("Nothing was changed".into())),
        });
        self.tell(answer);
    }

    pub(super) fn reopened(&mut self, reading: Outcome<Box<Reading>>) {
        match reading {
            Ok(reading) => {
                self.leave();
                let task = reading.packet().task.clone();
                self.readings.insert(task.id.to_string(), *reading);
                self.open = Some(Open::new(task));
            }
            Err(why) => self.tell(Err(why)),
        }
    }
}
