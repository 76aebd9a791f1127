//! The names that files have in an order: relative, with forward slashes, and each unlike the
//! others.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

/// A name for each of `paths`, which are absolute. A file under `here` is named by its path from
/// there. The others are named from the deepest folder that holds them all, or from a higher one
/// where that would take a name twice.
pub fn wire_names(paths: &[PathBuf], here: &Path) -> Vec<String> {
    let paths: Vec<_> = paths.iter().map(|path| tidy(path)).collect();
    let outside_root = root_of_those_outside(&paths, here);
    let mut taken = HashSet::new();
    let mut names = Vec::new();
    for path in &paths {
        let name = name_from(here, path)
            .or_else(|| name_from(outside_root?, path))
            .unwrap_or_else(|| spell(path));
        let name = unlike_any(&taken, &name);
        taken.insert(name.clone());
        names.push(name);
    }
    names
}

fn root_of_those_outside<'a>(paths: &'a [PathBuf], here: &Path) -> Option<&'a Path> {
    let inside_names: HashSet<_> = paths
        .iter()
        .filter_map(|path| name_from(here, path))
        .collect();
    let outside: Vec<_> = paths
        .iter()
        .filter(|path| !path.starts_with(here))
        .collect();
    let gives_all_a_free_name = |folder: &&Path| {
        let is_free = |name: String| !inside_names.contains(&name);
        outside
            .iter()
            .all(|path| name_from(folder, path).is_some_and(is_free))
    };
    let mut folders = outside.first()?.ancestors().skip(1);
    folders.find(gives_all_a_free_name)
}

fn name_from(folder: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(folder).ok().map(spell)
}

/// The number goes in front, as a folder, so that the extension still tells the format.
fn unlike_any(taken: &HashSet<String>, name: &str) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while taken.contains(&candidate) {
        number += 1;
        candidate = format!("{number}/{name}");
    }
    candidate
}

/// Removes `.` and `..`. This is only for naming, as a link in the path makes it another file.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                tidied.pop();
            }
            part => tidied.push(part),
        }
    }
    tidied
}

fn spell(path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components() {
        if let Component::Normal(part) = part {
            let is_forbidden = |c: char| c == '\\' || c.is_control();
            parts.push(part.to_string_lossy().replace(is_forbidden, "_"));
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(paths: &[&str]) -> Vec<String> {
        let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
        wire_names(&paths, Path::new("/home/app"))
    }

    #[test]
    fn files_outside_are_named_from_the_folder_that_they_share() {
        let paths = ["/home/app/./a.txt", "/srv/x/de/b.txt", "/srv/x/fr/b.txt"];
        assert_eq!(names(&paths), ["a.txt", "de/b.txt", "fr/b.txt"]);
    }

    #[test]
    fn a_file_outside_never_takes_the_name_of_one_inside() {
        let paths = ["/home/app/../old/a.txt", "/home/app/a.txt"];
        assert_eq!(names(&paths), ["old/a.txt", "a.txt"]);
    }

    #[test]
    fn names_that_would_be_spelled_alike_keep_their_extension() {
        let paths = ["/home/app/a\n.txt", "/home/app/a_.txt"];
        assert_eq!(names(&paths), ["a_.txt", "2/a_.txt"]);
    }
}
