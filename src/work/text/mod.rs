//! Text before it has a format: its encoding, its lines, and its file's name.

mod declaration;
mod encoding;
mod lines;
mod name;
mod repertoire;

pub use encoding::{Charset, Decoded, decode, is_binary};
pub use lines::{LineCounter, indent_at, line_count, line_end, lines, numbered};
pub use name::{extension, starts_with_drive};
