//! The queue's screen: the tasks that wait, beside a preview of the selected one.

mod list;
mod preview;
mod view;

pub use list::{Queue, holder};
pub use view::{Context, Preview, draw, due};
