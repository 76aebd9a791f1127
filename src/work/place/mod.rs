//! Where a finding is: from a place to its words, and from words to a place.

mod describe;
mod find;
mod key;

pub use key::*;
