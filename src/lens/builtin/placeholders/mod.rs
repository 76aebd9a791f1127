//! `placeholders`: what a program fills in or acts on must survive translation.

mod compare;
mod message;
mod printf;
mod tags;

pub use message::{Dialect, Message};

use super::{Report, documents, pairs};
use crate::work::{Document, Format, PLURAL_FORMS, Position, Work};

/// A language has at most six plural forms, and they stand together.
const FORMS: usize = 6;

pub fn look(work: &Work, report: &mut Report) {
    report.doubt_unpaired();
    for (index, document) in documents(work).filter(|(_, document)| document.paired) {
        // Only ICU reads an apostrophe as a quote. Flutter's dialect of it does not, unless it is told to.
        let icu = document.format() != Format::Arb
            && pairs(work, index)
                .any(|(_, _, source)| source.contains(", plural,") || source.contains(", select,"));
        for (at, text, source) in pairs(work, index) {
            if text == source
                || !(Message::may_hold_tokens(text) || Message::may_hold_tokens(source))
            {
                continue;
            }
            let source = Message::parse(source, Dialect { icu, like: None });
            let text = Message::parse(
                text,
                Dialect {
                    icu,
                    like: Some(&source),
                },
            );
            let general = general_form(document, at.segment)
                .and_then(|segment| work.source_text(Position { segment, ..at }));
            let general =
                general.map(|general| Message::parse(general, Dialect { icu, like: None }));
            for fault in compare::faults(&source, &text, general.as_ref()) {
                report.add(at, fault);
            }
        }
    }
}

/// For a plural form that can spell its number out, such as `one`, the form of the same message that cannot.
fn general_form(document: &Document, segment: usize) -> Option<usize> {
    let key = document.key(segment)?;
    let (stem, form) = plural_form(&key)?;
    let nearby = segment.saturating_sub(FORMS)..document.len().min(segment + FORMS);
    let general = nearby.rev().find(|&other| {
        let is_general = |(other, form): (&str, &str)| {
            other == stem && (form == "other" || form.parse::<u8>().is_ok())
        };
        document
            .key(other)
            .is_some_and(|key| plural_form(&key).is_some_and(is_general))
    });
    let spelled_out = match form.parse::<u8>() {
        // Gettext numbers its forms. Only languages with five or six have a form for two.
        Ok(form) => {
            form == 0
                || form <= 2 && general.is_some_and(|last| last + usize::from(form) >= segment + 4)
        }
        Err(_) => compare::is_exact(form),
    };
    general.filter(|&general| spelled_out && general != segment)
}

/// `apples[one]`, `apples_one` and `apples.one` as `apples` and `one`.
fn plural_form(key: &str) -> Option<(&str, &str)> {
    match key.strip_suffix(']') {
        Some(key) => key.rsplit_once('['),
        None => key
            .rsplit_once(['_', '.'])
            .filter(|(_, form)| PLURAL_FORMS.contains(form)),
    }
}
