//! Which document, or which file of a diff, a finding's `file` means.

use std::ops::Range;

use foldhash::HashMap;

use super::{Layout, Work};
use crate::packet::FileRole;

/// All of a document, or one file of a diff.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub document: usize,
    pub segments: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Names {
    exact: HashMap<String, Vec<Part>>,
    /// Each way that a name ends after a slash, with that name. None if several end so.
    endings: HashMap<String, Option<String>>,
    /// What a finding that names no file may be about.
    pub work: Vec<Part>,
}

impl Work {
    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            for (index, document) in self.documents.iter().enumerate() {
                let whole = Part {
                    document: index,
                    segments: 0..document.len(),
                };
                if document.role == FileRole::Work {
                    names.work.push(whole.clone());
                }
                names.add(&document.name, whole);
                let changed = document
                    .sections
                    .iter()
                    .filter(|section| section.name != document.name);
                for section in changed.filter(|_| document.layout == Layout::Diff) {
                    names.add(
                        &section.name,
                        Part {
                            document: index,
                            segments: section.segments.clone(),
                        },
                    );
                }
            }
            names
        })
    }
}

impl Names {
    fn add(&mut self, name: &str, part: Part) {
        self.exact.entry(name.into()).or_default().push(part);
        for ending in endings(name).skip(1) {
            self.endings
                .entry(ending.into())
                .or_insert(Some(name.into()))
                .take_if(|known| known != name);
        }
    }

    /// The parts that have exactly this name: one, unless diffs change a file twice.
    pub fn parts(&self, name: &str) -> &[Part] {
        self.exact.get(name).map_or(&[], Vec::as_slice)
    }

    /// Our name for `path`: itself, the only name that ends with it, or, if it leads in from outside, the longest
    /// name that it ends with.
    pub fn resolve(&self, path: &str) -> Option<&str> {
        let known = |name: &str| {
            self.exact
                .get_key_value(name)
                .map(|(name, _)| name.as_str())
        };
        known(path).or_else(|| {
            let path = path.replace('\\', "/");
            let path = path.trim_start_matches("./");
            if path.starts_with('/') || path.starts_with("../") || path.get(1..3) == Some(":/") {
                endings(path).find_map(known)
            } else {
                known(path).or_else(|| self.endings.get(path)?.as_deref())
            }
        })
    }
}

/// `a/b/c`, `b/c` and `c`, but no more than a real path has.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    [path]
        .into_iter()
        .chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
        .take(64)
}
