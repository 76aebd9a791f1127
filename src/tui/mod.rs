//! The terminal UI. `App` turns events into effects and draws itself; the driver does all of the I/O.

mod app;
mod canvas;
mod colour;
mod command;
mod describe;
mod driver;
mod event;
mod field;
mod glyph;
mod key;
mod overlay;
mod pace;
mod queue;
mod reading;
mod screen;
mod text;
mod theme;
mod view;
mod words;

use std::pin::Pin;

pub use crate::reading::Saved;
pub use app::App;
pub use command::key_table;
pub use driver::run;
pub use event::{Effect, Event, Now};
pub use reading::Reading;
pub use text::count;
pub use theme::Theme;

use crate::client::Desk;
use crate::config::Settings;
use crate::packet::{Packet, TaskId};
use crate::work::Work;

pub struct Launch {
    pub settings: Settings,
    /// For `review`: a packet made from the bytes in hand, painted before `connect` is polled.
    pub first: Option<(Packet, Work)>,
    pub connect: Pin<Box<dyn Future<Output = anyhow::Result<Connected>> + Send>>,
    pub remarks: Option<tokio::sync::mpsc::UnboundedReceiver<Remark>>,
}

/// From whatever runs beside the screen.
pub enum Remark {
    Warning(String),
    /// For `review`: how far the lenses are with the first packet.
    Progress(String),
}

pub struct Connected {
    pub desk: Desk,
    /// For `review`: the real task, which takes the first packet's place.
    pub task: Option<TaskId>,
}
