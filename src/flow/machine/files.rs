//! How new files join those that a job has.

use std::collections::{HashMap, HashSet};

use crate::packet::{File, FileRole, file_roles};

pub fn has_work(files: &[File]) -> bool {
    file_roles(files).contains(&FileRole::Work)
}

/// `old`, with each of `new` added or in the place of its namesake.
/// A replaced file stays a reference if it was one, and keeps its source unless it names another.
pub fn overlay(old: &[File], new: Vec<File>) -> Vec<File> {
    let names = old.iter().map(|file| file.name.as_str());
    let mut indexes: HashMap<&str, usize> = names.zip(0..).collect();
    let mut files = old.to_vec();
    for file in new {
        // A name that is given twice is added again, for the check of the files to refuse.
        let Some(index) = indexes.remove(file.name.as_str()) else {
            files.push(file);
            continue;
        };
        files[index] = File {
            source: file.source.or_else(|| old[index].source.clone()),
            reference: old[index].reference,
            ..file
        };
    }
    files
}

/// The files of a submitter's next round. What they `sent` replaces all of their own work.
/// They cannot be expected to send sources, references or what other steps made, so those stay.
pub fn next_round(old: &[File], sent: Vec<File>, made_by_steps: &HashSet<&str>) -> Vec<File> {
    let sent_names: HashSet<_> = sent.iter().map(|file| file.name.as_str()).collect();
    let mut kept = Vec::new();
    let mut old_sources = HashSet::new();
    for (file, role) in old.iter().zip(file_roles(old)) {
        let name = file.name.as_str();
        if role == FileRole::Source {
            old_sources.insert(name);
        }
        if role != FileRole::Work || sent_names.contains(name) || made_by_steps.contains(name) {
            kept.push(file.clone());
        }
    }
    let mut files = overlay(&kept, sent);
    // A source whose work is gone must not turn into work.
    for (role, file) in file_roles(&files).into_iter().zip(&mut files) {
        if role == FileRole::Work && old_sources.contains(file.name.as_str()) {
            file.reference = true;
        }
    }
    files
}

/// The names of the files in `after` that are new, or have other bytes than `before`.
pub fn changed_names(before: &[File], after: &[File]) -> Vec<String> {
    let old_bytes: HashMap<_, _> = before
        .iter()
        .map(|file| (&file.name, &file.bytes))
        .collect();
    after
        .iter()
        .filter(|file| old_bytes.get(&file.name) != Some(&&file.bytes))
        .map(|file| file.name.clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translation(name: &str, text: &'static str) -> File {
        File {
            source: Some("en".into()),
            ..File::new(name, text)
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_place_and_its_source() {
        let old = [translation("de", "alt"), File::new("en", "old")];
        let files = overlay(&old, vec![File::new("notes", ""), File::new("de", "neu")]);
        assert_eq!(files[0], translation("de", "neu"));
        assert_eq!(changed_names(&old, &files), ["de", "notes"]);
    }

    #[test]
    fn a_next_round_drops_only_the_submitters_own_work() {
        let old = [
            translation("de", "alt"),
            File::new("en", ""),
            File::new("cover", ""),
        ];
        let files = next_round(&old, vec![File::new("fr", "")], &HashSet::from(["cover"]));
        let names: Vec<_> = files.iter().map(|file| &file.name).collect();
        assert_eq!(names, ["en", "cover", "fr"]);
        assert_eq!(file_roles(&files)[0], FileRole::Reference);
    }
}
