//! Printf directives that take another kind of value than the program gives them.

use super::known::{Known, MOST_EXAMINED};
use crate::lens::builtin::message::{Family, Message, Token, ValueKind};
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::{High, Low};

/// A directive of the translation, and the one that has its name or position in the source.
struct Retyped<'a> {
    token: &'a Token<'a>,
    original: &'a Token<'a>,
}

pub fn retyped<'a>(source: &Message, text: &'a Message, known: &Known<'a>) -> Vec<Fault> {
    let directives = text
        .tokens
        .iter()
        .filter(|token| token.family == Family::Printf);
    let retyped: Vec<_> = directives
        .filter_map(|token| {
            Some(Retyped {
                token,
                original: known.original_of(token)?,
            })
        })
        .filter(|pair| pair.token.takes != pair.original.takes)
        .take(MOST_EXAMINED)
        .collect();
    // The same directives in another order are one mistake.
    if let [first, .., last] = &retyped[..]
        && first.token.by_order
        && sorted_kinds(source) == sorted_kinds(text)
    {
        let says = format!(
            "{} became {}: with no positions, the values go to the wrong places",
            listed(source),
            listed(text)
        );
        return vec![Fault::new(High, says).on(first.token.range.start..last.token.range.end)];
    }
    retyped
        .iter()
        .map(|pair| fault(pair, source, text))
        .collect()
}

fn fault(&Retyped { token, original }: &Retyped, source: &Message, text: &Message) -> Fault {
    // The original may be in the general plural form, whose text is not at hand.
    let is_in_source = source.tokens.element_offset(original).is_some();
    let was = is_in_source.then(|| source.written(&original.range));
    let says = format!(
        "{} became {}",
        was.unwrap_or("a number"),
        text.written(&token.range)
    );
    let takes_anything =
        |token: &Token| matches!(token.takes, Some(ValueKind::Text | ValueKind::Repr));
    let severity = if takes_anything(token) && takes_anything(original) {
        Low
    } else {
        High
    };
    // Where a directive has come or gone, this one may only have been shifted.
    let same_count = kinds(source).count() == kinds(text).count();
    let fix = if same_count {
        was.map(Into::into)
    } else {
        None
    };
    Fault::new(severity, says)
        .on(token.range.clone())
        .suggesting(fix)
}

fn kinds(message: &Message) -> impl Iterator<Item = ValueKind> {
    message.tokens.iter().filter_map(|token| token.takes)
}

fn sorted_kinds(message: &Message) -> Vec<ValueKind> {
    let mut kinds: Vec<_> = kinds(message).collect();
    kinds.sort_unstable();
    kinds
}

/// The directives as they are written, with a space between them.
fn listed(message: &Message) -> String {
    let directives = message.tokens.iter().filter(|token| token.takes.is_some());
    let written: Vec<_> = directives
        .map(|token| message.written(&token.range))
        .collect();
    written.join(" ")
}
