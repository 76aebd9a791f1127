//! The values that the program gives a string, as far as its source shows them.

use std::collections::HashMap;

use crate::lens::builtin::message::{Family, Message, Token};

/// How many cases or faults of one kind are examined in a message. A real one has a handful, and
/// the cap keeps the time for any other linear.
pub const MOST_EXAMINED: usize = 64;

/// Two tokens with the same identity stand for the same value or tag.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    family: Family,
    name: &'a str,
}

impl<'a> Identity<'a> {
    pub fn of(token: &'a Token) -> Self {
        // `#` prints the same number as `{count}` does.
        if token.family == Family::Hash {
            return Self::variable(&token.name);
        }
        Self {
            family: token.family,
            name: &token.name,
        }
    }

    pub fn variable(name: &'a str) -> Self {
        Self {
            family: Family::Brace,
            name,
        }
    }
}

/// Each identity with its last token. A variable that only decides a choice has no token.
pub struct Known<'a>(HashMap<Identity<'a>, Option<&'a Token<'a>>>);

impl<'a> Known<'a> {
    /// An exact plural form is also given the values of its `general` form.
    pub fn new(source: &'a Message, general: Option<&'a Message>) -> Self {
        let mut known = HashMap::new();
        for choice in &source.choices {
            known.insert(Identity::variable(source.written(&choice.variable)), None);
        }
        let general_tokens = general.into_iter().flat_map(|general| &general.tokens);
        let tokens = general_tokens.chain(&source.tokens);
        known.extend(tokens.map(|token| (Identity::of(token), Some(token))));
        Self(known)
    }

    pub fn has(&self, identity: Identity) -> bool {
        self.0.contains_key(&identity)
    }

    /// The token that `token` is the translation's copy of.
    pub fn original_of(&self, token: &'a Token) -> Option<&'a Token<'a>> {
        *self.0.get(&Identity::of(token))?
    }
}
