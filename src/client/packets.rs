//! The packets at hand: in memory for speed, and on disk for when the service is gone. Both are capped in bytes.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::disk::{self, Keep, aside};
use super::{Desk, Result, lock};
use crate::packet::limits::MIB;
use crate::packet::{FirstLook, Packet, Task};

const MEMORY_BYTES: usize = 128 * MIB;
const DISK_BYTES: u64 = 512 * MIB as u64;
/// However small they are, so that looking through them stays cheap.
const MOST: usize = 256;

pub struct Packets {
    /// The most recently used is first. Each has its size.
    recent: Mutex<VecDeque<(Arc<Packet>, usize)>>,
    /// None at the embedded service, which is never out of reach.
    folder: Option<PathBuf>,
}

impl Packets {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            recent: Mutex::default(),
            folder,
        }
    }

    pub fn forget(&self, task: &str) {
        lock(&self.recent).retain(|(packet, _)| packet.task.id != task);
        if let Some(path) = self.path(task) {
            disk::remove(&path).ok();
        }
    }

    /// For when its first look was given elsewhere.
    pub fn forget_if_blind(&self, task: &str) {
        lock(&self.recent).retain(|(packet, _)| !packet.task.blind || packet.task.id != task);
    }

    /// The tasks whose packets are on disk, in rank order.
    pub fn stored_tasks(&self) -> Vec<Task> {
        #[derive(Deserialize)]
        struct Head {
            task: Task,
        }
        let heads = self
            .stored()
            .into_iter()
            .filter_map(|path| disk::load::<Head>(&path).ok()?);
        let mut tasks: Vec<_> = heads.map(|head| head.task).collect();
        tasks.sort_by(|a, b| a.rank.cmp(&b.rank));
        tasks
    }

    pub fn stored(&self) -> HashSet<PathBuf> {
        self.folder
            .iter()
            .flat_map(|folder| disk::list(folder).unwrap_or_default())
            .collect()
    }

    pub fn path(&self, task: &str) -> Option<PathBuf> {
        Some(disk::json_path(self.folder.as_ref()?, task))
    }

    fn in_memory(&self, task: &str) -> Option<Arc<Packet>> {
        let mut recent = lock(&self.recent);
        let at = recent
            .iter()
            .position(|(packet, _)| packet.task.id == task)?;
        recent.make_contiguous()[..=at].rotate_right(1);
        Some(recent[0].0.clone())
    }

    fn keep_in_memory(&self, packet: &Arc<Packet>) {
        let files: usize = packet
            .files
            .iter()
            .chain(&packet.previous)
            .map(|file| file.bytes.len())
            .sum();
        let findings = packet.reviews.iter().flat_map(|review| &review.findings);
        let size = files
            + findings
                .map(|finding| size_of_val(finding) + finding.says.len())
                .sum::<usize>();
        let mut recent = lock(&self.recent);
        recent.retain(|(other, _)| other.task.id != packet.task.id);
        recent.push_front((packet.clone(), size));
        let totals = recent.iter().scan(0, |total, (_, size)| {
            *total += size;
            Some(*total)
        });
        let fitting = totals.take_while(|&total| total <= MEMORY_BYTES).count();
        recent.truncate(fitting.clamp(1, MOST));
    }

    /// A packet that cannot be stored can still be decided, so a failure here is not the person's concern.
    fn store(&self, path: &Path, packet: &Packet) {
        disk::save(path, packet, Keep::AsCache).ok();
        if self.in_memory(&packet.task.id).is_none() {
            // Its task closed while it was being written.
            disk::remove(path).ok();
        }
        let mut files: Vec<_> = self
            .stored()
            .into_iter()
            .filter_map(|path| Some((path.metadata().ok()?, path)))
            .collect();
        files.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (index, (metadata, path)) in files.iter().enumerate() {
            total += metadata.len();
            if total > DISK_BYTES || index >= MOST {
                disk::remove(path).ok();
            }
        }
    }
}

impl Desk {
    /// Takes no lease, so fetching ahead starves nobody.
    pub async fn packet(&self, task: &str) -> Result<Arc<Packet>> {
        if let Some(packet) = self.0.packets.in_memory(task) {
            return Ok(packet);
        }
        if !self.is_online()
            && let Some(packet) = self.stored_packet(task).await
        {
            return Ok(packet);
        }
        match self.observe(self.client().packet(task).await) {
            Ok(packet) => Ok(self.remember(packet)),
            Err(why) if why.is_transient() => self.stored_packet(task).await.ok_or(why),
            Err(why) => Err(why),
        }
    }

    pub async fn first_look(&self, task: &str, look: &FirstLook) -> Result<Arc<Packet>> {
        match self.observe(self.client().first_look(task, look).await) {
            Ok(packet) => Ok(self.remember(packet)),
            // An earlier try may have arrived, with only its answer lost.
            Err(why) => match self.client().packet(task).await {
                Ok(packet) if packet.first_look.is_some() => Ok(self.remember(packet)),
                _ => Err(why),
            },
        }
    }

    fn remember(&self, packet: Packet) -> Arc<Packet> {
        let packet = Arc::new(packet);
        self.0.packets.keep_in_memory(&packet);
        if let Some(path) = self.0.packets.path(&packet.task.id) {
            let (desk, packet) = (self.clone(), packet.clone());
            self.0
                .runtime
                .spawn_blocking(move || desk.0.packets.store(&path, &packet));
        }
        packet
    }

    async fn stored_packet(&self, task: &str) -> Option<Arc<Packet>> {
        let path = self.0.packets.path(task)?;
        let packet = Arc::new(aside(move || disk::load(&path)).await.ok()??);
        self.0.packets.keep_in_memory(&packet);
        Some(packet)
    }
}
