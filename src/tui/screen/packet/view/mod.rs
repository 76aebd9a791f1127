//! Drawing the packet's screen. A frame costs what is on screen, however large the packet is.

mod banners;
mod body;
mod context;
mod files;
mod finding;
mod findings;
mod gutter;
mod inks;
mod panel;
mod summaries;
mod work;

pub use context::Context;
