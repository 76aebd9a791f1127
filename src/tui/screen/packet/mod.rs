//! The screen of one packet: a [`Reading`](crate::reading::Reading), and how it is being looked at.
//!
//! `state` holds the screen's few states, each of which has a file: `list`, `viewport`, `search`
//! and `selection`. `moving`, `ruling`, `fixing` and `selecting` are what the keys do, and `view`
//! draws.

mod background;
mod changes;
mod columns;
mod direction;
mod fixing;
mod layout;
mod list;
mod moving;
mod rows;
mod ruling;
mod search;
mod selecting;
mod selection;
mod state;
mod view;
mod viewport;

pub use background::{Applied, Computation, Computed};
pub use direction::Direction;
pub use state::{Answer, PacketScreen, Unsaved};
pub use view::Context;
