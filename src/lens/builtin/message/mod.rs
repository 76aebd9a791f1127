//! Reads one translatable string as its placeholders, tags and ICU choices.
//!
//! A string does not say which syntax it is in, so one parser reads them all. Where a mark could
//! be plain text, a translation is read in the way that its source was.

mod parser;
mod printf;
mod syntax;
mod tags;

pub use parser::{Context, may_hold_tokens, parse};
pub use syntax::{Branch, Choice, Family, Flaw, Message, Token, ValueKind};
