//! The clients for models: Jev, which answers questions, and chat models in the OpenAI format.
//!
//! `choose` turns a name into a [`Model`]. `ask` puts a lens's question to either kind, through
//! `jev` or `chat`, and `call` makes each request that those send. `prompt` fits a chat request to
//! the `habits` of its server; `content`, `usage` and `refusal` read what comes back.

mod ask;
mod call;
mod chat;
mod choose;
mod connections;
mod content;
mod habits;
mod handle;
mod jev;
mod prompt;
mod refusal;
mod reply;
pub mod schema;
mod usage;

pub use choose::Models;
pub use handle::Model;
pub use reply::{Pick, on_menu, probability, text_field};
