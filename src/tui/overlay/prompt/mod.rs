//! A text field, and what its text is for.

mod state;
mod view;

pub use state::{Prompt, PromptReply, Purpose};
