//! The sheet that stands between a verdict key and the verdict.

mod state;
mod view;
mod wording;

pub use state::{Sheet, SheetReply, Wait};
pub use wording::Wording;
