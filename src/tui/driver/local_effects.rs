//! Carrying out the effects that need neither the terminal nor the service.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use super::background::{Background, blocking, explain};
use super::files;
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

    /// Reads the work again, with what `bytes` gives in place of the swapped file.
    pub fn replace(
        &self,
        packet: PacketId,
        swap: FileSwap,
        bytes: impl FnOnce() -> Result<Vec<u8>> + Send + 'static,
    ) {
        let read = move || Ok(swap.read(bytes()?));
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
