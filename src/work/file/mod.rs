//! One file, whatever its format: recognising it, reading it and writing changes into it.

mod child;
mod contain;
mod known;
mod limits;
mod read;
mod recognise;
mod replacement;
mod weight;
mod write;

pub use contain::contain_parsers;
pub use limits::{check_contents, json_values};
pub use read::{read, unread};
pub use replacement::check_replacements;
pub use weight::weight_unread;
