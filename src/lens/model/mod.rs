//! The clients for models: Jev, which answers questions, and chat models in the OpenAI format.
//!
//! `choose` turns a name into a [`Model`]. `ask` puts a lens's question to either kind, through
//! `jev` or `chat`, and `call` makes each request that those send.

mod ask;
mod call;
mod chat;
mod choose;
mod connections;
mod handle;
mod jev;
mod reply;
pub mod schema;

pub use choose::Models;
pub use handle::Model;
pub use reply::{Pick, on_menu, probability, text_field};
