//! The lenses that need no key and no network, and give exact places.
//!
//! Each is a module that declares one [`BuiltIn`], and a row in [`ALL`]. They share the readers in
//! `message`, `glossary` and `select`, and do not import each other.

mod complete;
mod declaration;
mod glossary;
mod hidden;
mod length;
pub mod message;
mod notes;
mod placeholders;
mod select;
mod terms;
mod tie_out;

pub use declaration::BuiltIn;

/// In the order in which they run when they are chosen for the work.
pub const ALL: &[&BuiltIn] = &[
    &placeholders::LENS,
    &complete::LENS,
    &length::LENS,
    &terms::LENS,
    &tie_out::LENS,
    &hidden::LENS,
];

/// The built-in lens that has this name or alias.
pub fn named(name: &str) -> Option<&'static BuiltIn> {
    ALL.iter()
        .copied()
        .find(|lens| lens.names().any(|own| own == name))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Service files are checked in `flow`, which cannot import this table.
    #[test]
    fn service_files_know_every_name() {
        let names: Vec<_> = ALL.iter().flat_map(|lens| lens.names()).collect();
        assert_eq!(names, crate::flow::BUILT_IN_LENSES);
    }

    #[test]
    fn an_alias_names_the_same_lens() {
        assert_eq!(named("numeric tie-out").unwrap().name, "tie-out");
        assert!(named("tone").is_none());
    }
}
