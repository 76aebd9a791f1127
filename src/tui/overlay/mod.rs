//! What lies over the screen. Overlays are a stack, and the top one gets the key.
//!
//! Each overlay owns its state, its keys and its drawing. It answers a key with a reply of its own
//! type, which tells the app what is left to do.

mod dialog;
pub mod menus;
pub mod page;
pub mod pages;
pub mod picker;
pub mod prompt;
pub mod sheet;
mod stack;

pub use stack::{Overlay, Overlays};
