//! The work as a model is shown it: numbered passages, in windows that each fit one request and
//! together cover all of it.

mod cover;
mod excerpt;
mod passage;

pub use cover::{Limits, Window, cover};
pub use excerpt::Excerpt;
pub use passage::{Passage, passages};
