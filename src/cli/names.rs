//! Wire names from any path: relative, with forward slashes, and each unlike the others.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

/// A name for each of `paths`, which are absolute. A file under `here` is named by its path from there. The others
/// are named from the deepest folder that holds them all, or from a higher one where that would take a name twice.
pub fn wire_names(paths: &[PathBuf], here: &Path) -> Vec<String> {
    let paths: Vec<_> = paths.iter().map(|path| tidy(path)).collect();
    let inside = |path: &Path| path.strip_prefix(here).ok().map(spell);
    let inside_names: HashSet<_> = paths.iter().filter_map(|path| inside(path)).collect();
    let outside: Vec<_> = paths
        .iter()
        .filter(|path| !path.starts_with(here))
        .collect();
    let suits = |folder: &&Path| {
        outside.iter().all(|path| {
            path.strip_prefix(folder)
                .is_ok_and(|rest| !inside_names.contains(&spell(rest)))
        })
    };
    let folder = outside
        .first()
        .and_then(|path| path.ancestors().skip(1).find(suits));
    let mut taken = HashSet::new();
    let name = |path: &PathBuf| {
        let below = folder.and_then(|folder| path.strip_prefix(folder).ok());
        let name = inside(path).unwrap_or_else(|| spell(below.unwrap_or(path)));
        // A folder in front keeps the extension, which tells the format.
        let others = (2..).map(|n| format!("{n}/{name}"));
        std::iter::once(name.clone())
            .chain(others)
            .find(|name| taken.insert(name.clone()))
            .expect("numbers go on")
    };
    paths.iter().map(name).collect()
}

/// Without `.` and `..`. Only for naming: a link in the path makes it another file.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(tidied.pop()),
            part => tidied.push(part),
        }
    }
    tidied
}

fn spell(path: &Path) -> String {
    let parts = path
        .components()
        .filter(|part| matches!(part, Component::Normal(_)));
    let parts = parts.map(|part| {
        part.as_os_str()
            .to_string_lossy()
            .replace(|c: char| c == '\\' || c.is_control(), "_")
    });
    parts.collect::<Vec<_>>().join("/")
}
