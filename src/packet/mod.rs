//! The product's words as types, and their wire format.

pub mod content;
pub mod digest;
pub mod edit;
pub mod event;
pub mod file;
pub mod finding;
pub mod id;
pub mod job;
pub mod limits;
pub mod order;
pub mod problem;
pub mod quality;
pub mod review;
pub mod rules;
pub mod task;
pub mod verdict;

pub use self::{digest::*, edit::*, event::*, file::*, finding::*, id::*, job::*, order::*};
pub use self::{problem::*, quality::*, review::*, rules::*, task::*, verdict::*};

/// Fields that we do not know, kept as they came.
pub type Extra = serde_json::Map<String, serde_json::Value>;

fn is_false(flag: &bool) -> bool {
    !flag
}
