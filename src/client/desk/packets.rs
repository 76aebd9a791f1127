//! Getting a task's packet: from memory, from the service or, with the service gone, from disk.

use std::sync::Arc;

use tokio::runtime::Handle;

use super::cache::PacketCache;
use super::link::Link;
use super::threads::on_disk_thread;
use crate::client::error::Result;
use crate::packet::{FirstLook, Packet, TaskId};

pub struct Packets {
    pub link: Arc<Link>,
    pub cache: Arc<PacketCache>,
    pub runtime: Handle,
}

impl Packets {
    pub async fn get(&self, task: &TaskId) -> Result<Arc<Packet>> {
        if let Some(packet) = self.cache.in_memory(task) {
            return Ok(packet);
        }
        if !self.link.is_online()
            && let Some(packet) = self.load_from_disk(task).await
        {
            return Ok(packet);
        }
        let answer = self.link.client.packet(task).await;
        match self.link.observe(answer) {
            Ok(packet) => Ok(self.remember(packet)),
            Err(why) if why.is_transient() => self.load_from_disk(task).await.ok_or(why),
            Err(why) => Err(why),
        }
    }

    pub async fn after_first_look(&self, task: &TaskId, look: &FirstLook) -> Result<Arc<Packet>> {
        let answer = self.link.client.first_look(task, look).await;
        let why = match self.link.observe(answer) {
            Ok(packet) => return Ok(self.remember(packet)),
            Err(why) => why,
        };
        // An earlier try may have arrived, with only its answer lost.
        match self.link.client.packet(task).await {
            Ok(packet) if packet.first_look.is_some() => Ok(self.remember(packet)),
            _ => Err(why),
        }
    }

    /// Nobody waits for the copy on disk.
    fn remember(&self, packet: Packet) -> Arc<Packet> {
        let packet = Arc::new(packet);
        self.cache.keep_in_memory(&packet);
        if self.cache.uses_disk() {
            let cache = self.cache.clone();
            let packet = packet.clone();
            self.runtime
                .spawn_blocking(move || cache.keep_on_disk(&packet));
        }
        packet
    }

    async fn load_from_disk(&self, task: &TaskId) -> Option<Arc<Packet>> {
        let cache = self.cache.clone();
        let task = task.clone();
        on_disk_thread(move || cache.load_from_disk(&task)).await
    }
}
