//! A person's work on one packet, with no terminal: their rulings, findings and fixes, and what
//! they have opened.
//!
//! [`Loaded`] is the packet as it was read, and never changes. [`Draft`] is what the person has
//! done to it. [`Reading`] holds both, and is the only way to change a draft.

mod carry;
mod change;
pub mod compare;
mod confirmation;
mod coverage;
mod draft;
mod findings;
mod fix;
mod fixing;
mod given;
mod loaded;
mod parts;
mod recheck;
mod rows;
mod ruling;
#[cfg(test)]
pub(crate) mod samples;
mod saved;
mod spots;
mod state;
mod summary;
mod swap;
mod ticket;
pub mod words;

pub use carry::Dropped;
pub use confirmation::{Confirmation, Posting, Refusal, Route, SigningRequest, Subject};
pub use coverage::Coverage;
pub use draft::{Draft, HalfEdit};
pub use findings::{Findings, Mark, OWN_LENS, PlacedFinding};
pub use fix::Fix;
pub use fixing::{Made, Taken};
pub use given::Lens;
pub use loaded::{Listed, Loaded, Measures};
pub use parts::{ListRow, Part};
pub use recheck::{RecheckAnswer, RecheckRequest, RecheckStatus};
pub use ruling::Tally;
pub use saved::{Cursor, Saved};
pub use state::{Reading, Revision, Undone};
pub use summary::Summary;
pub use swap::{FileSwap, SwappedFile};
pub use ticket::{Receipt, Ticket};
