//! Saving drafts, and keeping two windows from writing over each other's.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use anyhow::Result;

use super::Events;
use crate::client::{Desk, DraftLock};
use crate::packet::new_id;
use crate::reading::Saved;
use crate::tui::Event;

/// A task and a digest, and their draft. It keeps the lock until it is written.
type Waiting = ((String, String), (Saved, Option<Arc<DraftLock>>));

pub struct Drafts {
    desk: Desk,
    /// Every stamp that this process gives starts with it.
    pub window: String,
    saves: u64,
    /// Of the packet on screen.
    held: Option<Arc<DraftLock>>,
    locks: HashMap<String, Weak<DraftLock>>,
    waiting: mpsc::Sender<Waiting>,
    writer: JoinHandle<()>,
}

impl Drafts {
    pub fn start(desk: Desk, events: Events) -> Result<Self> {
        let ((waiting, inbox), writing) = (mpsc::channel(), desk.clone());
        let writer = std::thread::Builder::new()
            .name("drafts".into())
            .spawn(move || write(&writing, &inbox, &events))?;
        Ok(Self {
            desk,
            window: new_id("window"),
            saves: 0,
            held: None,
            locks: HashMap::new(),
            waiting,
            writer,
        })
    }

    /// False if another window has the task open.
    pub fn take(&mut self, task: &str) -> bool {
        self.locks.retain(|_, lock| lock.strong_count() > 0);
        self.held = match self.locks.get(task).and_then(Weak::upgrade) {
            Some(lock) => Some(lock),
            None => match self.desk.lock_draft(task) {
                Ok(None) => return false,
                // A disk that takes no lock takes no draft either, and saving says so.
                lock => lock.ok().flatten().map(Arc::new),
            },
        };
        self.locks.extend(
            self.held
                .as_ref()
                .map(|lock| (task.into(), Arc::downgrade(lock))),
        );
        true
    }

    pub fn leave(&mut self) {
        self.held = None;
    }

    pub fn save(&mut self, task: String, digest: String, saved: Saved) {
        self.saves += 1;
        let saved = Saved {
            stamp: format!("{}.{}", self.window, self.saves),
            ..saved
        };
        _ = self
            .waiting
            .send(((task, digest), (saved, self.held.clone())));
    }

    pub fn finish(self) {
        drop(self.waiting);
        _ = self.writer.join();
    }
}

pub fn load(desk: &Desk, task: &str, digest: &str) -> Option<Saved> {
    serde_json::from_value(desk.load_draft(task, digest)?).ok()
}

/// One thread writes them, so that an older one never lands on a newer.
fn write(desk: &Desk, inbox: &Receiver<Waiting>, events: &Events) {
    while let Ok(first) = inbox.recv() {
        let newest: HashMap<_, _> = std::iter::once(first).chain(inbox.try_iter()).collect();
        for ((task, digest), (saved, _lock)) in newest {
            let write = || -> Result<()> {
                Ok(desk.save_draft(&task, &digest, &serde_json::to_value(saved)?)?)
            };
            if let Err(why) = write() {
                events.send(Event::Said(Err(format!(
                    "Your draft could not be saved: {why:#}"
                ))));
            }
        }
    }
}
