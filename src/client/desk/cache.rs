//! The packets at hand: in memory for speed, and on disk for when the service is gone. Both are
//! capped in bytes.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::threads::lock;
use crate::client::disk::{self, Keep};
use crate::packet::limits::MIB;
use crate::packet::{Packet, Task, TaskId};

const MEMORY_BYTES: usize = 128 * MIB;
const DISK_BYTES: u64 = 512 * MIB as u64;
/// No more are kept however small they are, so that looking through them stays cheap.
const MOST_PACKETS: usize = 256;

struct Cached {
    packet: Arc<Packet>,
    bytes: usize,
}

impl Cached {
    fn is_for(&self, task: &TaskId) -> bool {
        self.packet.task.id == *task
    }
}

pub struct PacketCache {
    /// The most recently used is first.
    recent: Mutex<VecDeque<Cached>>,
    /// There is none for the embedded service, which is never out of reach.
    folder: Option<PathBuf>,
}

impl PacketCache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            recent: Mutex::default(),
            folder,
        }
    }

    pub fn forget(&self, task: &TaskId) {
        lock(&self.recent).retain(|cached| !cached.is_for(task));
        if let Some(path) = self.path(task) {
            disk::remove(&path).ok();
        }
    }

    pub fn forget_all(&self) {
        lock(&self.recent).clear();
        for path in self.files() {
            disk::remove(&path).ok();
        }
    }

    /// For a task whose first look was given in another window, after which its packet has more.
    pub fn forget_if_blind(&self, task: &TaskId) {
        lock(&self.recent).retain(|cached| !(cached.is_for(task) && cached.packet.task.blind));
    }

    /// Gives the packet if it is in memory, and makes it the most recently used.
    pub fn in_memory(&self, task: &TaskId) -> Option<Arc<Packet>> {
        let mut recent = lock(&self.recent);
        let index = recent.iter().position(|cached| cached.is_for(task))?;
        let cached = recent.remove(index)?;
        let packet = cached.packet.clone();
        recent.push_front(cached);
        Some(packet)
    }

    /// Drops the least recently used packets to make room. The new one stays, however large.
    pub fn keep_in_memory(&self, packet: &Arc<Packet>) {
        let new = Cached {
            packet: packet.clone(),
            bytes: approximate_bytes(packet),
        };
        let mut recent = lock(&self.recent);
        recent.retain(|cached| !cached.is_for(&packet.task.id));
        recent.push_front(new);
        recent.truncate(MOST_PACKETS);
        while recent.len() > 1 && total_bytes(&recent) > MEMORY_BYTES {
            recent.pop_back();
        }
    }

    pub fn uses_disk(&self) -> bool {
        self.folder.is_some()
    }

    /// A packet that cannot be stored can still be decided, so a failure here is not reported.
    pub fn keep_on_disk(&self, packet: &Packet) {
        let Some(path) = self.path(&packet.task.id) else {
            return;
        };
        disk::save(&path, packet, Keep::AsCache).ok();
        if self.in_memory(&packet.task.id).is_none() {
            // Its task closed while it was being written.
            disk::remove(&path).ok();
        }
        self.remove_oldest_files();
    }

    pub fn load_from_disk(&self, task: &TaskId) -> Option<Arc<Packet>> {
        let packet = disk::load(&self.path(task)?).unwrap_or_default()?;
        let packet = Arc::new(packet);
        self.keep_in_memory(&packet);
        Some(packet)
    }

    /// The tasks whose packets are on disk, in rank order.
    pub fn tasks_on_disk(&self) -> Vec<Task> {
        #[derive(Deserialize)]
        struct TaskOnly {
            task: Task,
        }
        let mut tasks = Vec::new();
        for path in self.files() {
            if let Ok(Some(TaskOnly { task })) = disk::load(&path) {
                tasks.push(task);
            }
        }
        tasks.sort_by(|a, b| a.rank.cmp(&b.rank));
        tasks
    }

    pub fn files(&self) -> HashSet<PathBuf> {
        match &self.folder {
            Some(folder) => HashSet::from_iter(disk::list(folder).unwrap_or_default()),
            None => HashSet::new(),
        }
    }

    /// Where the task's packet is or would be on disk.
    pub fn path(&self, task: &TaskId) -> Option<PathBuf> {
        Some(disk::json_path(self.folder.as_ref()?, task))
    }

    fn remove_oldest_files(&self) {
        let mut files = Vec::new();
        for path in self.files() {
            if let Ok(metadata) = path.metadata() {
                files.push((path, metadata));
            }
        }
        files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut total_bytes = 0;
        for (index, (path, metadata)) in files.iter().enumerate() {
            total_bytes += metadata.len();
            if total_bytes > DISK_BYTES || index >= MOST_PACKETS {
                disk::remove(path).ok();
            }
        }
    }
}

fn total_bytes(packets: &VecDeque<Cached>) -> usize {
    packets.iter().map(|cached| cached.bytes).sum()
}

/// Counts the files and the findings, which are all that can be large.
fn approximate_bytes(packet: &Packet) -> usize {
    let files = packet.files.iter().chain(&packet.previous);
    let file_bytes: usize = files.map(|file| file.bytes.len()).sum();
    let findings = packet.reviews.iter().flat_map(|review| &review.findings);
    let finding_bytes: usize = findings
        .map(|finding| size_of_val(finding) + finding.says.len())
        .sum();
    file_bytes + finding_bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::File;

    fn packet(task: &str, bytes: usize) -> Arc<Packet> {
        let mut packet = Packet::default();
        packet.task.id = task.into();
        packet.files.push(File::new("a.bin", vec![0; bytes]));
        Arc::new(packet)
    }

    fn has(cache: &PacketCache, task: &str) -> bool {
        cache.in_memory(&task.into()).is_some()
    }

    #[test]
    fn the_least_recently_used_packet_makes_room() {
        let cache = PacketCache::new(None);
        cache.keep_in_memory(&packet("first", MEMORY_BYTES / 2));
        cache.keep_in_memory(&packet("second", MEMORY_BYTES / 2));
        assert!(has(&cache, "first"));
        cache.keep_in_memory(&packet("third", 1));
        assert!(!has(&cache, "second"));
        assert!(has(&cache, "first") && has(&cache, "third"));
    }

    #[test]
    fn a_packet_larger_than_the_cap_is_kept_alone() {
        let cache = PacketCache::new(None);
        cache.keep_in_memory(&packet("small", 1));
        cache.keep_in_memory(&packet("huge", MEMORY_BYTES + 1));
        assert!(has(&cache, "huge") && !has(&cache, "small"));
    }
}
