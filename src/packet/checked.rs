//! What the lenses of a review vouch for, and how much they found to be missing.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A work file that a lens checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Checked {
    pub file: String,
    /// The files that a built-in lens compared it with. A file that holds its own source or its
    /// own totals is compared with itself. It is empty for a model or a program.
    pub with: Vec<String>,
}

/// How much of a string table has not been written: its strings that are absent, empty, or still
/// the source's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Shortfall {
    pub file: String,
    pub missing: usize,
    /// How many strings the file should have.
    pub of: usize,
}

impl Shortfall {
    /// All of them as one, which names no file. None if nothing is missing.
    pub fn total<'a>(shortfalls: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut total = Self::default();
        // Several reviews of one version say the same of a file.
        let mut seen = HashSet::new();
        for shortfall in shortfalls {
            if seen.insert(&shortfall.file) {
                total.missing = total.missing.saturating_add(shortfall.missing);
                total.of = total.of.saturating_add(shortfall.of);
            }
        }
        (total.missing > 0).then_some(total)
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let strings = if self.of == 1 { "string" } else { "strings" };
        write!(out, "{} of {} {strings} missing", self.missing, self.of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_counts_each_file_once() {
        let shortfall = |file: &str, missing| Shortfall {
            file: file.into(),
            missing,
            of: 450,
        };
        let all = [
            shortfall("de", 300),
            shortfall("fr", 12),
            shortfall("de", 300),
        ];
        let total = Shortfall::total(&all).unwrap();
        assert_eq!(total.to_string(), "312 of 900 strings missing");
        assert_eq!(Shortfall::total(&[]), None);
    }
}
