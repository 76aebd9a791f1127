//! Reaching the service behind the first frame, and getting the early packet's task.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::mpsc::UnboundedReceiver;

use super::background::Background;
use super::drafts;
use super::inbox::{Message, Sender};
use crate::client::Desk;
use crate::packet::{File, Packet, TaskId};
use crate::reading::Loaded;
use crate::tui::event::Event;
use crate::tui::launch::{Connected, Opening, Pending};

/// `early` is the work in hand, which is not read a second time if the service has the same.
pub fn connect(background: &Background, connect: Pending<Connected>, early: Option<Arc<Loaded>>) {
    let later = background.clone();
    background.run(connect, move |connected, sender| {
        let Connected { desk, opening } = match connected {
            Ok(connected) => connected,
            Err(error) => return sender.send(Message::Failed(error)),
        };
        sender.send(Message::Connected(desk.clone()));
        relay(&later, desk.notices(), |notice| {
            Event::Notice(Box::new(notice))
        });
        match opening {
            Opening::Queue => desk.watch_queue(),
            Opening::Task(task) => open_task(&later, desk, Box::pin(async { Ok(task) }), early),
            Opening::Passed { ask_anyway } => sender.send(Message::Passed(ask_anyway)),
            Opening::Nothing => sender.event(Event::NoTask),
        }
    });
}

/// Has the task's packet take the early one's place.
pub fn open_task(
    background: &Background,
    desk: Desk,
    task: Pending<TaskId>,
    early: Option<Arc<Loaded>>,
) {
    let screen = async move {
        let mut packet = desk.packet(&task.await?).await?;
        if let Some(early) = &early {
            remember_earlier_files(&mut packet, &early.packet);
        }
        drafts::screen_with_draft(&desk, packet, early).await
    };
    background.run(screen, |screen: Result<_>, sender: &Sender| match screen {
        Ok(screen) => sender.event(Event::Submitted(screen)),
        Err(error) => sender.send(Message::Failed(error)),
    });
}

/// Where a step has changed the files that were painted early, "what changed" then shows how.
fn remember_earlier_files(packet: &mut Arc<Packet>, early: &Packet) {
    if packet.digest == early.digest || !packet.previous.is_empty() {
        return;
    }
    let now: HashMap<_, _> = packet
        .files
        .iter()
        .map(|file| (&file.name, &file.bytes))
        .collect();
    let has_changed = |file: &&File| now.get(&file.name) != Some(&&file.bytes);
    let changed = early.files.iter().filter(has_changed).cloned().collect();
    Arc::make_mut(packet).previous = changed;
}

/// Passes on all that comes, as events.
pub fn relay<T: Send + 'static>(
    background: &Background,
    mut news: UnboundedReceiver<T>,
    as_event: fn(T) -> Event,
) {
    let sender = background.sender.clone();
    background.runtime.spawn(async move {
        while let Some(item) = news.recv().await {
            sender.event(as_event(item));
        }
    });
}
