//! The terminal UI. `App` turns events into effects and draws itself; the driver does all of the I/O.
//!
//! Imports point from `driver` to `app`, then to `tasks`, `chrome`, `overlay` and `screen`, and
//! from those to the small files that know keys, text and cells.

mod app;
mod canvas;
mod chrome;
mod colour;
mod command;
mod describe;
mod driver;
mod effect;
mod event;
mod field;
mod fuzzy;
mod glyph;
mod key;
mod keymap;
mod launch;
mod outbox;
mod overlay;
mod screen;
mod tasks;
mod text;
mod theme;
mod typing;
mod words;

pub use app::App;
pub use driver::run;
pub use effect::{DeskEffect, Effect, LocalEffect, TerminalEffect};
pub use event::{Event, KeyStep, Now, Remark};
pub use keymap::key_table;
pub use launch::{Connected, Launch, Opening};
pub use screen::packet::PacketScreen;
pub use tasks::PacketId;
pub use text::count;
pub use theme::Theme;
