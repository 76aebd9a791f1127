//! `placeholders`: what a program fills in or acts on must survive translation.

mod choices;
mod compare;
mod directives;
mod known;
mod mangled;
mod missing;
mod plural;

use super::declaration::BuiltIn;
use super::message::{self, Context, may_hold_tokens};
use super::notes::Notes;
use super::select::{Pair, has_paired_strings, pairs, work_documents};
use crate::flow::LensDef;
use crate::work::{PlaceholderDialect, Position, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "placeholders",
    aliases: &[],
    revision: 1,
    suits: has_paired_strings,
    check,
};

fn check(work: &Work, _: &LensDef, notes: &mut Notes) {
    notes.doubt_unpaired();
    for (index, document) in work_documents(work).filter(|(_, document)| document.paired) {
        let context = Context {
            apostrophe_quotes: apostrophe_quotes(work, index),
            source: None,
        };
        for Pair { at, text, source } in pairs(work, index) {
            if text == source || !(may_hold_tokens(text) || may_hold_tokens(source)) {
                continue;
            }
            let source = message::parse(source, context);
            let text = message::parse(
                text,
                Context {
                    source: Some(&source),
                    ..context
                },
            );
            let general = plural::general_form(document, at.segment)
                .and_then(|segment| work.source_text(Position { segment, ..at }))
                .map(|general| message::parse(general, context));
            notes.add_all(at, compare::faults(&source, &text, general.as_ref()));
        }
    }
}

/// Only ICU reads an apostrophe as a quote. Where the format does not say, a choice shows that a file is ICU.
fn apostrophe_quotes(work: &Work, document: usize) -> bool {
    let has_choice =
        |pair: Pair| pair.source.contains(", plural,") || pair.source.contains(", select,");
    match work.documents[document].format().placeholders() {
        PlaceholderDialect::Inferred
        | PlaceholderDialect::Gettext
        | PlaceholderDialect::Android
        | PlaceholderDialect::Xliff => pairs(work, document).any(has_choice),
        PlaceholderDialect::Flutter => false,
    }
}
