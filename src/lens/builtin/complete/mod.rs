//! `complete`: all that the source has is in the work, translated, and to its end.
//!
//! `rows` goes through the segments beside their sources, and `whole` looks at what no one segment
//! shows. Both write in a `tally`, which makes one finding of many that are alike.

mod cut;
mod debris;
mod leftover;
mod plurals;
mod refusal;
mod rows;
mod subject;
mod tally;
mod untranslated;
mod whole;
mod words;

use subject::Subject;
use tally::Tally;

use super::declaration::{BuiltIn, Compared};
use super::notes::Notes;
use super::select::{has_source, work_documents};
use crate::flow::LensDef;
use crate::work::{Layout, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "complete",
    aliases: &[],
    revision: 1,
    suits,
    check,
};

/// Two texts with fewer lines than this may line up by chance, as a question and its answer do.
const FEWEST_TELLING_LINES: usize = 3;

fn suits(work: &Work) -> bool {
    work_documents(work).any(|(_, document)| has_source(document))
}

fn check<'a>(work: &'a Work, _: &LensDef, notes: &mut Notes) -> Vec<Compared<'a>> {
    notes.doubt_unless_paired(|document| document.paired);
    let mut compared = Vec::new();
    for (index, document) in work_documents(work).filter(|(_, document)| has_source(document)) {
        let subject = Subject::new(work, index);
        let mut tally = Tally::new(index);
        let expected = find_gaps(&subject, &mut tally, notes);
        if document.layout == Layout::Strings {
            notes.fall_short(document, tally.count_unwritten(), expected);
        }
        tally.write(notes);
        if vouches_for(&subject, expected) {
            compared.push(Compared::with_source(work, document));
        }
    }
    compared
}

/// Gives the number of segments that the source calls for, of those that could be compared.
fn find_gaps(subject: &Subject, tally: &mut Tally, notes: &mut Notes) -> usize {
    let is_work = whole::check(subject, tally, notes);
    // The rows of a string table say how much is missing, whatever else its file holds.
    let has_rows = is_work || subject.document.layout == Layout::Strings;
    if !has_rows || !subject.is_comparable() {
        return 0;
    }
    plurals::check(subject, tally);
    rows::check(subject, tally)
}

/// Being all there says something only of work that answers its source piece for piece. It says
/// nothing of a revision, or of whether a ledger's figures are right.
fn vouches_for(subject: &Subject, expected: usize) -> bool {
    if expected == 0 || !subject.document.lines_up() {
        return false;
    }
    match subject.document.layout {
        Layout::Strings => true,
        Layout::Prose => {
            subject.is_translation
                && (subject.language.is_some() || expected >= FEWEST_TELLING_LINES)
        }
        Layout::Grid => subject.is_translation,
        Layout::Code | Layout::Diff => false,
    }
}
