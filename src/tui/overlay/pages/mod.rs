//! What each page says.

mod details;
mod help;
mod quality;

pub use details::details;
pub use help::help;
pub use quality::quality;
