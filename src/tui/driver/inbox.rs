//! The one channel by which everything reaches the UI thread.

use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use crate::client::Desk;
use crate::packet::TaskId;
use crate::tui::event::Event;
use crate::tui::launch::Pending;

#[expect(
    clippy::large_enum_variant,
    reason = "the large one is also the commonest"
)]
pub enum Message {
    Event(Event),
    Connected(Desk),
    /// The early packet's job passed with no task. This gets one, if the app asks for it.
    Passed(Pending<TaskId>),
    /// The UI cannot go on.
    Failed(anyhow::Error),
    /// The process was stopped, and has been continued.
    Resumed,
}

/// Each message comes with its time, which for a key may be well before it is handled.
pub type Inbox = Receiver<(Message, Instant)>;

#[derive(Clone)]
pub struct Sender(mpsc::Sender<(Message, Instant)>);

pub fn channel() -> (Sender, Inbox) {
    let (sender, inbox) = mpsc::channel();
    (Sender(sender), inbox)
}

impl Sender {
    pub fn event(&self, event: Event) {
        self.send(Message::Event(event));
    }

    pub fn send(&self, message: Message) {
        self.send_at(message, Instant::now());
    }

    /// Once the UI has ended nobody is listening, and nothing is lost by that.
    pub fn send_at(&self, message: Message, at: Instant) {
        _ = self.0.send((message, at));
    }
}
