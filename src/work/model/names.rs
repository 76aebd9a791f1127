//! Which document, or which file of a diff, a path means.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

use super::document::Document;
use super::format::Layout;
use crate::packet::FileRole;
use crate::work::text::starts_with_drive;

/// No real path has more parts than this, and a made-up one must not fill the index.
const MOST_ENDINGS: usize = 64;

/// All of a document, or one file of a diff.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub document: usize,
    pub segments: Range<usize>,
}

/// The names of a job's files, and of the files inside its diffs.
#[derive(Debug, Default)]
pub struct Names {
    exact: HashMap<String, Vec<Part>>,
    /// Each way that a name ends after a slash, with that name. None if several names end so.
    endings: HashMap<String, Option<String>>,
    /// The work files, which a finding that names no file may be about.
    pub work: Vec<Part>,
}

impl Names {
    pub fn of(documents: &[Document]) -> Self {
        let mut names = Self::default();
        for (index, document) in documents.iter().enumerate() {
            let part = |segments| Part {
                document: index,
                segments,
            };
            if document.role == FileRole::Work {
                names.work.push(part(0..document.len()));
            }
            names.add(&document.name, part(0..document.len()));
            if document.layout != Layout::Diff {
                continue;
            }
            for section in &document.sections {
                if section.name != document.name {
                    names.add(&section.name, part(section.segments.clone()));
                }
            }
        }
        names
    }

    fn add(&mut self, name: &str, part: Part) {
        self.exact.entry(name.into()).or_default().push(part);
        for ending in endings(name).skip(1) {
            match self.endings.entry(ending.into()) {
                Entry::Vacant(unknown) => {
                    unknown.insert(Some(name.into()));
                }
                Entry::Occupied(mut known) => {
                    if known.get().as_deref() != Some(name) {
                        known.insert(None);
                    }
                }
            }
        }
    }

    /// The parts that have exactly this name. There is one, unless diffs change a file twice.
    pub fn parts(&self, name: &str) -> &[Part] {
        self.exact.get(name).map_or(&[], Vec::as_slice)
    }

    /// Our name for `path`: the path itself, or the only name that ends with it. For a path that
    /// leads in from outside, such as an absolute one, it is the longest name that the path ends with.
    pub fn resolve(&self, path: &str) -> Option<&str> {
        if let Some(name) = self.known(path) {
            return Some(name);
        }
        let path = path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        if path.starts_with('/') || path.starts_with("../") || starts_with_drive(path) {
            return endings(path).find_map(|ending| self.known(ending));
        }
        self.known(path)
            .or_else(|| self.endings.get(path)?.as_deref())
    }

    fn known(&self, name: &str) -> Option<&str> {
        let (name, _) = self.exact.get_key_value(name)?;
        Some(name)
    }
}

/// For `a/b/c`, these are `a/b/c`, `b/c` and `c`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    let after_slashes = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    std::iter::once(path)
        .chain(after_slashes)
        .take(MOST_ENDINGS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_resolves_only_where_one_file_can_be_meant() {
        let mut names = Names::default();
        for name in ["src/lib.rs", "src/a/mod.rs", "src/b/mod.rs"] {
            names.add(
                name,
                Part {
                    document: 0,
                    segments: 0..0,
                },
            );
        }
        assert_eq!(names.resolve("lib.rs"), Some("src/lib.rs"));
        assert_eq!(names.resolve(r".\a\mod.rs"), Some("src/a/mod.rs"));
        assert_eq!(names.resolve("C:/repo/src/b/mod.rs"), Some("src/b/mod.rs"));
        assert_eq!(names.resolve("mod.rs"), None);
        assert_eq!(names.resolve("other/src/lib.rs"), None);
    }
}
