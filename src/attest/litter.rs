//! The files that a system or an office program leaves in a folder which someone has opened.

/// In lower case. macOS leaves the first three, Windows the next four, and KDE the last.
const NAMES: [&str; 8] = [
    ".ds_store",
    ".localized",
    "icon\r",
    "thumbs.db",
    "ehthumbs.db",
    "ehthumbs_vista.db",
    "desktop.ini",
    ".directory",
];

/// macOS keeps a file's attributes beside it under the first. Office and LibreOffice mark an open
/// document with the others.
const PREFIXES: [&str; 3] = ["._", "~$", ".~lock."];

/// Windows' note of where a file was downloaded from, as other systems show it.
const ORIGIN_SUFFIX: &str = ":zone.identifier";

/// `path` has `/` between its folders.
pub fn is_litter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    NAMES.contains(&name.as_str())
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with(ORIGIN_SUFFIX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_files_own_name_makes_it_litter() {
        assert!(is_litter("work/docs/Thumbs.db"));
        assert!(is_litter("work/~$greement.docx"));
        assert!(!is_litter("work/._docs/rider.md"));
        assert!(!is_litter("work/.DS_Store.md"));
    }
}
