//! The product's words as types, their wire format, and the one test of a valid decision.
//!
//! A submitter sends an [`Order`] of [`File`]s, which becomes a [`Job`]. Lenses and people give it
//! [`Review`]s, made of [`Finding`]s. When it needs a person it opens a [`Task`], whose [`Packet`]
//! holds all that they need, and they answer with a [`Decision`].
//!
//! The comments on these types are also the descriptions in `/openapi.json`.

mod checked;
pub mod content;
mod decided;
mod decision;
mod digest;
mod edit;
mod event;
mod file;
mod finding;
mod id;
mod job;
pub mod limits;
mod me;
mod order;
mod outline;
mod problem;
mod quality;
mod review;
mod rules;
mod signal;
mod task;
mod wire;
mod wording;

pub use self::checked::*;
pub use self::outline::JsonOutline;
pub use self::signal::*;
pub use self::task::*;
pub use self::wire::Extra;
pub use self::wording::first_and_more;
pub use self::{decided::*, decision::*, digest::*, edit::*, event::*, file::*, finding::*};
pub use self::{id::*, job::*, me::*, order::*, problem::*, quality::*, review::*, rules::*};
