//! What every built-in lens declares, and what is done for all of them alike.

use super::notes::Notes;
use super::select::{source_of, work_documents};
use crate::flow::LensDef;
use crate::lens::report::Report;
use crate::packet::Checked;
use crate::work::{Document, Work};

/// One built-in lens. No field has a default, so a lens that leaves one out does not compile.
pub struct BuiltIn {
    pub name: &'static str,
    /// Other names that a service file may use for it.
    pub aliases: &'static [&'static str],
    /// Raise this when the lens's rules change, so that its statistics start afresh.
    pub revision: u32,
    /// Whether the work gives the lens something to check.
    pub suits: fn(&Work) -> bool,
    /// Checks the work, and writes down its faults and whatever could not be checked. It returns
    /// the documents that it vouches for having compared, which may pass with no person.
    pub(super) check: for<'a> fn(&'a Work, &LensDef, &mut Notes) -> Vec<Compared<'a>>,
}

/// A work document, and what a lens compared it with.
pub struct Compared<'a> {
    pub document: &'a Document,
    pub with: Vec<&'a Document>,
}

impl<'a> Compared<'a> {
    /// A document that holds its own source is compared with itself.
    pub fn with_source(work: &'a Work, document: &'a Document) -> Self {
        Self {
            document,
            with: vec![source_of(work, document).unwrap_or(document)],
        }
    }

    fn into_checked(self) -> Checked {
        let names = self.with.iter().map(|document| document.name.clone());
        Checked {
            file: self.document.name.clone(),
            with: names.collect(),
        }
    }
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
        let mut compared = (self.check)(work, options, &mut notes);
        compared.retain(|compared| compared.document.is_in_known_format());
        Report {
            checked: Some(compared.into_iter().map(Compared::into_checked).collect()),
            ..notes.into_report()
        }
    }
}
