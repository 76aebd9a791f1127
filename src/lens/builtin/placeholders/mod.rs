//! `placeholders`: what a program fills in or acts on must survive translation.

mod choices;
mod compare;
mod directives;
mod known;
mod mangled;
mod missing;
mod plural;

use std::sync::LazyLock;

use regex::Regex;

use super::declaration::{BuiltIn, Compared};
use super::message::{self, Context, may_hold_tokens};
use super::notes::Notes;
use super::select::{Pair, has_strings_with_source, pairs, work_documents};
use crate::flow::LensDef;
use crate::work::{Layout, PlaceholderDialect, Position, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "placeholders",
    aliases: &[],
    revision: 1,
    suits,
    check,
};

/// A placeholder that prose would not hold by chance: `{name}`, `{{name}}`, `%s` or `%1$d`.
static PLAIN_PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?:^|[^0-9A-Za-z}])(?:\{\{? ?[0-9A-Za-z_]+ ?\}|%(?:[0-9]\$|\([a-z_]+\))?[sd](?-u:\b))";
    Regex::new(pattern).expect("the pattern is valid")
});

fn suits(work: &Work) -> bool {
    has_strings_with_source(work) || work_documents(work).any(|(index, _)| is_template(work, index))
}

/// Whether a letter or a sheet lines up with a source that has placeholders.
fn is_template(work: &Work, index: usize) -> bool {
    let document = &work.documents[index];
    let has_placeholder =
        |pair: Pair| may_hold_tokens(pair.source) && PLAIN_PLACEHOLDER.is_match(pair.source);
    document.lines_up() && document.is_in_known_format() && pairs(work, index).any(has_placeholder)
}

fn check<'a>(work: &'a Work, _: &LensDef, notes: &mut Notes) -> Vec<Compared<'a>> {
    notes.doubt_unpaired();
    let mut compared = Vec::new();
    for (index, document) in work_documents(work).filter(|(_, document)| document.paired) {
        let has_strings = document.layout == Layout::Strings && pairs(work, index).next().is_some();
        if has_strings || is_template(work, index) {
            compared.push(Compared::with_source(work, document));
        }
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
    compared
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
