//! Loading and saving drafts, and keeping two windows from writing over each other's.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use anyhow::Result;

use super::background::blocking;
use super::inbox::Sender;
use crate::client::{Desk, DraftLock};
use crate::packet::{Digest, Packet, TaskId, new_id};
use crate::reading::{Loaded, Saved};
use crate::tui::event::Event;
use crate::tui::screen::packet::PacketScreen;

/// A draft on its way to the disk.
struct Unwritten {
    task: TaskId,
    digest: Digest,
    saved: Saved,
    /// No other window may open the task until this is written.
    _lock: Option<Arc<DraftLock>>,
}

pub struct Drafts {
    desk: Desk,
    /// Every stamp that this process gives starts with it.
    window: String,
    saves: u64,
    /// The lock of the packet on screen.
    held: Option<Arc<DraftLock>>,
    /// A lock outlives its packet's time on screen while a draft is unwritten, and can be taken again.
    locks: HashMap<TaskId, Weak<DraftLock>>,
    unwritten: mpsc::Sender<Unwritten>,
    writer: JoinHandle<()>,
}

impl Drafts {
    pub fn start(desk: Desk, sender: Sender) -> Result<Self> {
        let (unwritten, to_write) = mpsc::channel();
        let writers_desk = desk.clone();
        let writer = std::thread::Builder::new()
            .name("drafts".into())
            .spawn(move || keep_writing(&writers_desk, &to_write, &sender))?;
        Ok(Self {
            desk,
            window: new_id("window"),
            saves: 0,
            held: None,
            locks: HashMap::new(),
            unwritten,
            writer,
        })
    }

    pub fn window(&self) -> &str {
        &self.window
    }

    /// False if another window has the task open.
    pub fn lock(&mut self, task: &TaskId) -> bool {
        self.locks.retain(|_, lock| lock.strong_count() > 0);
        self.held = self.locks.get(task).and_then(Weak::upgrade);
        if self.held.is_some() {
            return true;
        }
        match self.desk.lock_draft(task) {
            Ok(Some(lock)) => {
                let lock = Arc::new(lock);
                self.locks.insert(task.clone(), Arc::downgrade(&lock));
                self.held = Some(lock);
                true
            }
            Ok(None) => false,
            // A disk that takes no lock takes no draft either, and saving says so.
            Err(_) => true,
        }
    }

    pub fn unlock(&mut self) {
        self.held = None;
    }

    pub fn save(&mut self, task: TaskId, digest: Digest, mut saved: Saved) {
        self.saves += 1;
        saved.stamp = format!("{}.{}", self.window, self.saves);
        _ = self.unwritten.send(Unwritten {
            task,
            digest,
            saved,
            _lock: self.held.clone(),
        });
    }

    /// Waits until every draft is written.
    pub fn finish(self) {
        drop(self.unwritten);
        _ = self.writer.join();
    }
}

pub fn load(desk: &Desk, packet: &Packet) -> Option<Saved> {
    let json = desk.load_draft(&packet.task.id, &packet.digest)?;
    serde_json::from_value(json).ok()
}

/// Work that is `in_hand` is not read a second time.
pub async fn screen_with_draft(
    desk: &Desk,
    packet: Arc<Packet>,
    in_hand: Option<Arc<Loaded>>,
) -> Result<Box<PacketScreen>> {
    let desk = desk.clone();
    blocking(move || {
        let saved = load(&desk, &packet);
        let swaps_files = saved
            .as_ref()
            .is_some_and(|saved| !saved.draft.replaced.is_empty());
        Box::new(match in_hand {
            Some(known) if !swaps_files && known.files == packet.files => {
                let loaded = Loaded::new(packet, known.files.clone(), known.work.clone());
                PacketScreen::new(loaded, saved)
            }
            Some(_) | None => PacketScreen::load(packet, saved),
        })
    })
    .await
}

/// One thread writes them all, so that an older draft never lands on a newer.
fn keep_writing(desk: &Desk, to_write: &Receiver<Unwritten>, sender: &Sender) {
    while let Ok(first) = to_write.recv() {
        let mut newest = HashMap::new();
        for draft in std::iter::once(first).chain(to_write.try_iter()) {
            newest.insert(draft.task.clone(), draft);
        }
        for draft in newest.into_values() {
            if let Err(why) = write(desk, &draft) {
                let failure = format!("Your draft could not be saved: {why:#}");
                sender.event(Event::Said(Err(failure)));
            }
        }
    }
}

fn write(desk: &Desk, draft: &Unwritten) -> Result<()> {
    let json = serde_json::to_value(&draft.saved)?;
    Ok(desk.save_draft(&draft.task, &draft.digest, &json)?)
}
