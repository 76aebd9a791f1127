//! The source's tokens that a translation lacks, in all of its ICU cases or in one.

use std::collections::HashSet;

use super::known::{Identity, MOST_EXAMINED};
use super::plural::is_exact;
use crate::lens::builtin::message::{Family, Message, Token, ValueKind};

/// A placeholder with one of these in its name is taken to print a number.
const COUNTING_WORDS: [&str; 5] = ["count", "num", "total", "amount", "quantity"];

pub struct Missing<'a> {
    /// The token as the source has it.
    pub token: &'a Token<'a>,
    /// The key of the case that lacks it. `None` if all of the translation does.
    pub case: Option<&'a str>,
}

/// One value of one choice's variable. A list of these, innermost first, is a case of a message.
struct Condition<'a> {
    variable: &'a str,
    key: &'a str,
}

/// How well a branch serves a case, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Unrelated,
    Other,
    /// The source's singular stands in for the exact forms that its language lacks.
    Singular,
    Exact,
}

/// `general` is given if the whole string is an exact plural form, and may spell its number out.
pub fn find<'a>(
    source: &'a Message,
    text: &'a Message,
    general: Option<&Message>,
) -> Vec<Missing<'a>> {
    let anywhere: HashSet<_> = text.tokens.iter().map(Identity::of).collect();
    let mut missing = Vec::new();
    let mut reported = HashSet::new();
    let branches = (0..text.branches.len().min(MOST_EXAMINED)).map(Some);
    for branch in std::iter::once(None).chain(branches) {
        let case = case_of(text, branch);
        let printed: HashSet<_> = printed_in(text, &case).map(Identity::of).collect();
        for token in printed_in(source, &case) {
            let identity = Identity::of(token);
            if token.family == Family::Date || printed.contains(&identity) {
                continue;
            }
            let in_exact_case = case
                .iter()
                .any(|condition| condition.variable == token.name && is_exact(condition.key));
            if in_exact_case || (general.is_some() && is_number(token, source)) {
                continue;
            }
            if missing.len() == MOST_EXAMINED {
                return missing;
            }
            if reported.insert(identity) {
                let key = case.first().map_or("other", |innermost| innermost.key);
                missing.push(Missing {
                    token,
                    case: anywhere.contains(&identity).then_some(key),
                });
            }
        }
    }
    missing
}

/// Whether `token` is likely to print the number that chose the plural form.
fn is_number(token: &Token, source: &Message) -> bool {
    let takes_integer = |token: &Token| token.takes == Some(ValueKind::Integer);
    if token.is_tag() {
        return false;
    }
    if takes_integer(token) {
        return true;
    }
    if source.tokens.iter().any(takes_integer) {
        return false;
    }
    let name = token.name.to_lowercase();
    let placeholders = source.tokens.iter().filter(|other| !other.is_tag());
    let is_alone = placeholders.take(2).count() == 1;
    is_alone || name == "n" || COUNTING_WORDS.iter().any(|word| name.contains(word))
}

/// The conditions under which `branch` is printed, innermost first.
fn case_of<'a>(message: &Message<'a>, mut branch: Option<usize>) -> Vec<Condition<'a>> {
    let mut case = Vec::new();
    while let Some(index) = branch {
        let inner = &message.branches[index];
        case.push(Condition {
            variable: message.variable_of(inner),
            key: message.written(&inner.key),
        });
        branch = message.choices[inner.choice].branch;
    }
    case
}

/// The tokens that `message` prints in `case`. Every choice that the case leaves open takes `other`.
fn printed_in<'a>(
    message: &'a Message,
    case: &[Condition],
) -> impl Iterator<Item = &'a Token<'a>> + use<'a> {
    // For each choice, the last of the branches that fit best.
    let mut taken: Vec<Option<(Fit, usize)>> = vec![None; message.choices.len()];
    for (index, branch) in message.branches.iter().enumerate() {
        let variable = message.variable_of(branch);
        let condition = case.iter().find(|condition| condition.variable == variable);
        let wanted = condition.map_or("other", |condition| condition.key);
        let fit = match message.written(&branch.key) {
            key if key == wanted => Fit::Exact,
            "one" | "=1" if is_exact(wanted) => Fit::Singular,
            "other" => Fit::Other,
            _ => Fit::Unrelated,
        };
        taken[branch.choice] = taken[branch.choice].max(Some((fit, index)));
    }
    let mut is_printed: Vec<bool> = Vec::with_capacity(message.branches.len());
    for (index, branch) in message.branches.iter().enumerate() {
        let is_taken = taken[branch.choice].is_some_and(|(_, best)| best == index);
        let holder = message.choices[branch.choice].branch;
        is_printed.push(is_taken && holder.is_none_or(|holder| is_printed[holder]));
    }
    message
        .tokens
        .iter()
        .filter(move |token| token.branch.is_none_or(|branch| is_printed[branch]))
}
