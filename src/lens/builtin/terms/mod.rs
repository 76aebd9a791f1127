//! `terms`: where the source has a glossary's term, the work has its approved translation, and it
//! has a forbidden one nowhere.

mod phrases;
mod rulebook;

use std::collections::HashMap;

use rulebook::Rulebook;

use super::declaration::BuiltIn;
use super::glossary::{Glossary, is_glossary};
use super::notes::Notes;
use super::select::{is_content, references, work_documents};
use crate::flow::LensDef;
use crate::work::{Position, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "terms",
    aliases: &[],
    revision: 1,
    suits,
    check,
};

fn suits(work: &Work) -> bool {
    work_documents(work).any(|(_, document)| document.lines_up())
        && references(work).any(is_glossary)
}

fn check(work: &Work, _: &LensDef, notes: &mut Notes) {
    let glossaries = glossaries(work);
    // The key is the column that is used of each glossary, so files in one language share a rulebook.
    let mut rulebooks: HashMap<Vec<Option<usize>>, Rulebook> = HashMap::new();
    for (index, document) in work_documents(work) {
        let columns = glossaries
            .iter()
            .map(|glossary| glossary.target_column(document));
        let columns = match columns.collect() {
            Ok(columns) => columns,
            Err(why) => {
                notes.doubt(why);
                continue;
            }
        };
        let rulebook = rulebooks.entry(columns).or_insert_with_key(|columns| {
            let chosen = glossaries.iter().zip(columns);
            Rulebook::new(chosen.flat_map(|(glossary, &column)| glossary.rules(column)))
        });
        if rulebook.is_empty() {
            notes.doubt("there is no glossary; give one with --ref, with a term and its translation on each row");
            return;
        }
        for (segment, about) in document.segments.iter().enumerate() {
            let at = Position {
                document: index,
                segment,
            };
            let text = work.text(at);
            if is_content(about.kind) && !text.trim().is_empty() {
                let source = work.source_text(at).unwrap_or_default();
                notes.add_all(at, rulebook.faults(text, source));
            }
        }
    }
    if rulebooks.values().any(Rulebook::needs_source) {
        notes.doubt_unpaired();
    }
}

/// The references that say that they are glossaries, or all of the references if none does.
fn glossaries(work: &Work) -> Vec<Glossary<'_>> {
    let declared: Vec<_> = references(work)
        .filter(|document| is_glossary(document))
        .map(Glossary::read)
        .collect();
    if declared.is_empty() {
        references(work).map(Glossary::read).collect()
    } else {
        declared
    }
}
