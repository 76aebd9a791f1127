//! What the lines above a file's hunks say of it.

use std::ops::Range;

use crate::work::formats::common::backslash;
use crate::work::text::decode;

/// Whether `line` and the two that follow are `---`, `+++` and `@@`.
pub fn names_a_file(line: &str, [second, third]: [&str; 2]) -> bool {
    line.starts_with("--- ") && second.starts_with("+++ ") && third.starts_with("@@")
}

/// The header of one changed file.
#[derive(Default)]
pub struct Header {
    pub name: Option<String>,
    /// The name on its `---` line, until the `+++` line is read.
    old_name: Option<String>,
    /// Such as "new" or "renamed from a.rs".
    pub remarks: Vec<String>,
    /// Git wrote it, so its `diff` line has the name and its hunks' counts are right.
    pub is_from_git: bool,
}

impl Header {
    pub fn take_in(&mut self, line: &str) {
        const NAMING: [&str; 4] = ["diff --cc ", "Index: ", "rename to ", "copy to "];
        if let Some(paths) = line.strip_prefix("diff --git ") {
            self.name = Some(git_path(paths));
            self.is_from_git = true;
        } else if let Some(name) = NAMING.iter().find_map(|words| line.strip_prefix(words)) {
            self.name = Some(unquote(name));
        } else if let Some(name) = line.strip_prefix("--- ") {
            self.old_name = Some(unquote(name));
        } else if let Some(name) = line.strip_prefix("+++ ") {
            self.take_names(unquote(name));
        } else if let Some(remark) = remark(line) {
            self.remarks.push(remark);
        }
    }

    /// Names a file of a plain diff from its `---` and `+++` lines.
    fn take_names(&mut self, new: String) {
        let old = self.old_name.take().unwrap_or_default();
        if self.is_from_git {
            return;
        }
        let is_created = old == "/dev/null";
        let is_deleted = new == "/dev/null";
        if is_created {
            self.remarks.push("new".into());
        } else if is_deleted {
            self.remarks.push("deleted".into());
        }
        let has_prefixes =
            (is_created || old.starts_with("a/")) && (is_deleted || new.starts_with("b/"));
        let name = if is_deleted { &old } else { &new };
        let prefix = if has_prefixes { "a/".len() } else { 0 };
        self.name = Some(name[prefix..].into());
    }
}

fn remark(line: &str) -> Option<String> {
    if let Some(name) = line.strip_prefix("rename from ") {
        Some(format!("renamed from {}", unquote(name)))
    } else if let Some(name) = line.strip_prefix("copy from ") {
        Some(format!("copied from {}", unquote(name)))
    } else if let Some(mode) = line.strip_prefix("new mode ") {
        Some(format!("mode {mode}"))
    } else if line.starts_with("new file") {
        Some("new".into())
    } else if line.starts_with("deleted file") {
        Some("deleted".into())
    } else {
        None
    }
}

/// The new path in `a/old b/new`. The two are the same except in a rename, whose own lines name them again.
fn git_path(paths: &str) -> String {
    let middle = paths.len() / 2;
    let gap = if paths.as_bytes().get(middle) == Some(&b' ') {
        middle
    } else {
        paths.rfind(" b/").or(paths.rfind(' ')).unwrap_or(0)
    };
    let old = unquote(&paths[..gap]);
    let new = unquote(paths[gap..].trim_start());
    // Paths that are exactly the same were written with no prefixes.
    match new.split_once('/') {
        Some((_, path)) if old != new => path.into(),
        _ => new,
    }
}

/// A path without the time that may follow it, or the quotes and escapes that git puts on unusual ones.
fn unquote(path: &str) -> String {
    let path = path.split('\t').next().unwrap_or(path);
    let Some(inner) = path
        .strip_prefix('"')
        .and_then(|path| path.strip_suffix('"'))
    else {
        return path.into();
    };
    // Each escape is one byte of the name, not one character.
    let mut bytes = Vec::new();
    let mut keep = |range: Range<usize>, reads: &str| match reads.chars().next() {
        Some(byte) if inner[range].starts_with('\\') => bytes.push(byte as u8),
        _ => bytes.extend(reads.bytes()),
    };
    backslash::scan(inner, 0..inner.len(), &mut keep, backslash::c_escape);
    decode(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_paths_may_have_spaces_escapes_or_no_prefix() {
        assert_eq!(git_path("a/x b/y.txt b/x b/y.txt"), "x b/y.txt");
        assert_eq!(git_path("src/a.rs src/a.rs"), "src/a.rs");
        assert_eq!(git_path(r#""a/\303\244.txt" "b/\303\244.txt""#), "ä.txt");
    }
}
