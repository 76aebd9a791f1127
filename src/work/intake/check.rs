//! What an order's files must be like before anything reads or stores them.

use foldhash::HashSet;

use crate::packet::limits::{FILE_BYTES, FILES, MIB, ORDER_BYTES};
use crate::packet::{File, FileRole, Problem, ProblemCode, file_roles};
use crate::work::file::check_contents;
use crate::work::model::Work;
use crate::work::text::starts_with_drive;

/// Refuses files that are past a limit, badly named, or made from a source that is not among them.
pub fn check_files(files: &[File]) -> Result<(), Problem> {
    check_sizes(files)?;
    let names = check_names(files)?;
    for file in files {
        check_folders(&file.name, &names)?;
        check_source(file, &names)?;
    }
    let has_sources = files.iter().any(|file| file.source.is_some());
    if has_sources && !file_roles(files).contains(&FileRole::Work) {
        let detail = "every file is a source or a reference, so none is the work";
        return Err(Problem::new(ProblemCode::BadSource, detail));
    }
    files.iter().try_for_each(check_contents)
}

/// Refuses work that could not all be read within the limit on segments.
pub fn check_segments(work: &Work) -> Result<(), Problem> {
    let Some(first) = work.documents.iter().find(|document| document.is_left_out) else {
        return Ok(());
    };
    let detail = format!(
        "with {}, the order is over the limit of 6,000,000 segments (lines and cells, or at most 1,000,000 strings, \
         missing ones included): split it",
        first.name
    );
    Err(Problem::new(ProblemCode::TooLarge, detail))
}

fn check_sizes(files: &[File]) -> Result<(), Problem> {
    let too_large = |detail: String| Err(Problem::new(ProblemCode::TooLarge, detail));
    let count = files.len();
    if count > FILES {
        return too_large(format!(
            "{count} files are over the limit of 5,000: split the order"
        ));
    }
    if let Some(File { name, .. }) = files.iter().find(|file| file.bytes.len() > FILE_BYTES) {
        let limit = FILE_BYTES / MIB;
        return too_large(format!(
            "{name} is over the limit of {limit} MiB for a file: split it"
        ));
    }
    let total: usize = files.iter().map(|file| file.bytes.len()).sum();
    if total > ORDER_BYTES {
        let limit = ORDER_BYTES / MIB;
        return too_large(format!(
            "the files are over the limit of {limit} MiB for an order: split it"
        ));
    }
    Ok(())
}

/// Gives the names, if each is safe and is used once.
fn check_names(files: &[File]) -> Result<HashSet<&str>, Problem> {
    let mut names = HashSet::default();
    for File { name, .. } in files {
        let bad_name = |why: &str| {
            Problem::new(
                ProblemCode::BadName,
                format!("the file name {name:?} {why}"),
            )
        };
        if let Some(why) = name_fault(name) {
            return Err(bad_name(why));
        }
        let is_new = names.insert(name.as_str());
        if !is_new {
            return Err(bad_name("is given twice: give each file a name of its own"));
        }
    }
    Ok(names)
}

/// Why a name could not safely be written under a folder on every system.
fn name_fault(name: &str) -> Option<&'static str> {
    if name.len() > 1024 {
        Some("is longer than 1,024 bytes")
    } else if name.contains(|c: char| c.is_control() || c == '\\') {
        Some("has a backslash or a control character: use letters, and / between folders")
    } else if name.split('/').any(|part| matches!(part, "" | "." | "..")) || starts_with_drive(name)
    {
        Some("must be a relative path with no empty, `.` or `..` part")
    } else {
        None
    }
}

fn check_folders(name: &str, names: &HashSet<&str>) -> Result<(), Problem> {
    let mut folders = name.match_indices('/').map(|(at, _)| &name[..at]);
    let Some(folder) = folders.find(|folder| names.contains(folder)) else {
        return Ok(());
    };
    let detail = format!("{folder} is both a file and the folder of {name}");
    Err(Problem::new(ProblemCode::BadName, detail))
}

fn check_source(File { name, source, .. }: &File, names: &HashSet<&str>) -> Result<(), Problem> {
    if let Some(source) = source
        && (source == name || !names.contains(source.as_str()))
    {
        let detail = format!(
            "the source of {name}, {source:?}, is not another of the order's files: add it"
        );
        return Err(Problem::new(ProblemCode::BadSource, detail));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_out_of_its_folder() {
        for name in ["../a", "/a", "a//b", "a/./b", "C:/a", "a\\b", "a\n", ""] {
            assert!(name_fault(name).is_some(), "{name:?}");
        }
        assert_eq!(name_fault("src/..a/.b"), None);
    }
}
