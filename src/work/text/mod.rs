//! Text before it has a format: its encoding, its lines, and its file's name.

mod encoding;
mod lines;
mod name;

pub use encoding::{Charset, decode, is_binary};
pub use lines::{LineCounter, indent_at, line_end, lines, numbered};
pub use name::{extension, starts_with_drive};
