//! Carrying out the effects that need neither the terminal nor the service.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use tempfile::TempDir;

use super::background::{Background, blocking, explain};
use super::files::{self, Edited};
use crate::attest::Signer;
use crate::packet::{File, VerdictId};
use crate::reading::FileSwap;
use crate::tui::event::{Event, KeyStep};
use crate::tui::screen::packet::Computation;
use crate::tui::tasks::PacketId;

pub struct LocalEffects {
    background: Background,
    config_dir: PathBuf,
    /// Copies that a viewer may still be reading.
    viewed: Vec<TempDir>,
}

impl LocalEffects {
    pub fn new(background: Background, config_dir: PathBuf) -> Self {
        Self {
            background,
            config_dir,
            viewed: Vec::new(),
        }
    }

    pub fn compute(&self, packet: PacketId, computation: Computation) {
        self.background
            .ask(blocking(|| computation.run()), |computed| match computed {
                Ok(computed) => Event::Computed(packet, computed),
                Err(why) => Event::Said(Err(why)),
            });
    }

    /// Reads the work again, with the file at the `typed` path in place of the swapped one.
    pub fn replace(&self, packet: PacketId, swap: FileSwap, typed: PathBuf) {
        let read = move || {
            let bytes = files::read_typed(&typed)?;
            swap.read(bytes).map_err(|problem| anyhow!(problem.detail))
        };
        self.background
            .compute(read, |swapped| Event::Replaced(packet, swapped));
    }

    /// Reads the work again, with what the editor left. If that is refused, it stays on disk.
    pub fn take_edit(&self, packet: PacketId, swap: FileSwap, edited: Result<Edited>) {
        let read = move || {
            let edited = edited?;
            swap.read(edited.read()?).map_err(|problem| {
                let path = edited.keep();
                anyhow!(
                    "{}. Your version is kept: mend it, then :replace {}",
                    problem.detail,
                    path.display()
                )
            })
        };
        self.background
            .compute(read, |swapped| Event::Replaced(packet, swapped));
    }

    pub fn view(&mut self, file: &File) -> Event {
        let opened = files::view(file).map(|folder| {
            self.viewed.push(folder);
            format!("Opened a copy of {}", file.name)
        });
        Event::Said(explain(opened))
    }

    pub fn make_key(&self, verdict: VerdictId) {
        let folder = self.config_dir.clone();
        let make = move || Ok(KeyStep::Found(Signer::create(&folder)?));
        self.background
            .compute(make, |step| Event::Signing(verdict, step));
    }
}
