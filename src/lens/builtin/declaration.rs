//! What every built-in lens declares, and what is done for all of them alike.

use super::notes::Notes;
use super::select::work_documents;
use crate::flow::LensDef;
use crate::lens::report::Report;
use crate::work::Work;

/// One built-in lens. No field has a default, so a lens that leaves one out does not compile.
pub struct BuiltIn {
    pub name: &'static str,
    /// Other names that a service file may use for it.
    pub aliases: &'static [&'static str],
    /// Raise this when the lens's rules change, so that its statistics start afresh.
    pub revision: u32,
    /// Whether the work gives the lens something to check.
    pub suits: fn(&Work) -> bool,
    /// Checks the work, and writes down its faults and whatever could not be checked.
    pub(super) check: fn(&Work, &LensDef, &mut Notes),
}

impl BuiltIn {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    pub fn look(&self, work: &Work, options: &LensDef) -> Report {
        let mut notes = Notes::new(work);
        // A malformed file has no strings or cells to fault, and must not pass for that reason.
        for (_, document) in work_documents(work) {
            if let Some(why) = &document.malformed {
                notes.doubt(format!("{} {why}", document.name));
            }
        }
        (self.check)(work, options, &mut notes);
        notes.into_report()
    }
}
