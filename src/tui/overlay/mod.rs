//! What lies over the screen. Overlays are a stack, each with its own state, and the top one gets the key.

mod page;
pub mod pages;
mod picker;
mod quality;
mod sheet;

pub use page::Page;
pub use picker::{Choice, Item, Picker};
pub use quality::quality;
pub use sheet::Sheet;

use super::field::Field;
use crate::packet::Severity;
use crate::work::{Position, Spot};

pub enum Overlay {
    Page(Page),
    Picker(Picker),
    Prompt(Prompt),
    Sheet(Sheet),
}

/// A text field, and what its text is for.
pub struct Prompt {
    pub purpose: Purpose,
    pub field: Field,
    /// Why the last Enter was refused.
    pub complaint: Option<String>,
}

#[derive(Clone)]
pub enum Purpose {
    Filter,
    Search,
    Comment {
        spot: Option<Spot>,
        severity: Severity,
        lens: String,
    },
    Edit(Position),
    /// The whole of a file that is still empty.
    Write,
    Replace,
    HandOff(String),
    Passphrase,
}

impl Prompt {
    pub fn open(purpose: Purpose, field: Field) -> Overlay {
        Overlay::Prompt(Self {
            purpose,
            field,
            complaint: None,
        })
    }

    pub fn takes_lines(&self) -> bool {
        matches!(
            self.purpose,
            Purpose::Comment { .. } | Purpose::Edit(_) | Purpose::Write | Purpose::HandOff(_)
        )
    }

    /// Whether it is typed in the bottom row, with the screen left as it is.
    pub fn is_inline(&self) -> bool {
        matches!(self.purpose, Purpose::Filter | Purpose::Search)
    }
}
