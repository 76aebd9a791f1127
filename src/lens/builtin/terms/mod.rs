//! `terms`: where the source has a glossary's term, the work has its approved translation, and it
//! has a forbidden one nowhere.

mod phrases;
mod rulebook;

use std::collections::HashMap;

use rulebook::Rulebook;

use super::declaration::{BuiltIn, Compared};
use super::glossary::{Glossary, is_glossary, is_named_glossary};
use super::notes::Notes;
use super::select::{is_content, pairs, references, work_documents};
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
    let any_lines_up = work_documents(work).any(|(_, document)| document.lines_up());
    references(work).any(is_named_glossary) || (any_lines_up && references(work).any(is_glossary))
}

fn check<'a>(work: &'a Work, _: &LensDef, notes: &mut Notes) -> Vec<Compared<'a>> {
    let glossaries = glossaries(work, notes);
    let mut compared = Vec::new();
    // The key is the column that is used of each glossary, so files in one language share a rulebook.
    let mut rulebooks: HashMap<Vec<Option<usize>>, Rulebook> = HashMap::new();
    for (index, document) in work_documents(work) {
        let columns = glossaries
            .iter()
            .map(|glossary| glossary.target_column(document));
        let columns: Vec<_> = match columns.collect() {
            Ok(columns) => columns,
            Err(why) => {
                notes.doubt(why);
                continue;
            }
        };
        let chosen = || glossaries.iter().zip(&columns);
        if let Some((empty, _)) =
            chosen().find(|(glossary, column)| glossary.rules(**column).next().is_none())
            && is_glossary(empty.document)
        {
            notes.doubt(format!(
                "{} has no terms for {}",
                empty.document.name, document.name
            ));
        }
        let rulebook = rulebooks.entry(columns).or_insert_with_key(|columns| {
            let chosen = glossaries.iter().zip(columns);
            Rulebook::new(chosen.flat_map(|(glossary, &column)| glossary.rules(column)))
        });
        if rulebook.is_empty() {
            notes.doubt("there is no glossary; give one with --ref, with a term and its translation on each row");
            return compared;
        }
        if document.lines_up() && pairs(work, index).next().is_some() {
            let mut one = Compared::with_source(work, document);
            one.with
                .extend(glossaries.iter().map(|glossary| glossary.document));
            compared.push(one);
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
    compared
}

/// The references that say that they are glossaries, or if none does, those that read as one.
fn glossaries<'a>(work: &'a Work, notes: &mut Notes) -> Vec<Glossary<'a>> {
    let declared: Vec<_> = references(work)
        .filter(|document| is_glossary(document))
        .collect();
    if declared.is_empty() {
        return references(work).flat_map(Glossary::read).collect();
    }
    let read = declared.into_iter().map(Glossary::read);
    read.filter_map(|glossary| glossary.map_err(|why| notes.doubt(why)).ok())
        .collect()
}
