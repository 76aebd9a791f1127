//! The formats. Each is one file or folder that implements [`FileFormat`], and one line in the list below.

mod common;

pub use self::common::contract::{
    BinaryReader, Fault, FileFormat, Reader, Shared, Sniffed, TextReader, Writer,
};
pub use self::common::package::Package;
pub use self::common::patch::{Change, Changes, Patch, common_ends};
pub use self::common::references::with_references;
pub use self::common::worksheet::add_worksheet;
pub use self::diff::is_coloured as is_coloured_diff;
pub use self::json::too_deep as json_too_deep;
use super::model::{Document, Format, Step};

/// Declares each format's module and lists its type, so that a module cannot be left out of the list.
/// `cargo fmt` does not see modules that a macro declares: `.ci/run` names their files to it.
macro_rules! formats {
    ($($module:ident::$format:ident,)*) => {
        $(mod $module;)*
        const ALL: &[&dyn FileFormat] = &[$(&$module::$format),*];
    };
}

// Where two formats would take one file, the earlier does. So `code` stays last, and any other
// format may take one of its extensions.
formats! {
    pdf::Pdf,
    docx::Docx,
    xlsx::Xlsx,
    diff::Diff,
    json::Json,
    arb::Arb,
    xliff::Xliff,
    android::Android,
    po::Po,
    csv::Csv,
    markdown::Markdown,
    plain::Plain,
    code::Code,
}

/// The format of any text that no other takes.
pub const PLAIN_TEXT: &dyn FileFormat = &plain::Plain;

pub fn all() -> impl Iterator<Item = &'static dyn FileFormat> {
    ALL.iter().copied()
}

pub fn by_id(id: &str) -> Option<&'static dyn FileFormat> {
    all().find(|format| format.format().id == id)
}

/// How a document of this format is written. A file in none of the formats is read-only.
pub fn writer_of(format: Format) -> Writer {
    by_id(format.id).map_or(Writer::ReadOnly, |format| format.writer())
}

/// The steps down to each of these strings of a table. The indexes must be in order.
pub fn key_paths(table: &Document, strings: &[usize]) -> Vec<Vec<Step>> {
    by_id(table.format.id).map_or(Vec::new(), |format| format.key_paths(table, strings))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_format_has_names_of_its_own() {
        let ids: HashSet<_> = all().map(|format| format.format().id).collect();
        let names: HashSet<_> = all().map(|format| format.format().name).collect();
        assert_eq!(ids.len(), ALL.len());
        assert_eq!(names.len(), ALL.len());
    }

    #[test]
    fn no_two_formats_claim_one_extension() {
        let (last, others) = ALL.split_last().unwrap();
        assert_eq!(
            last.format().id,
            "code",
            "code yields its extensions, so it stands last"
        );
        let mut claimed = HashSet::new();
        for extension in others.iter().flat_map(|format| format.extensions().own) {
            assert_eq!(*extension, extension.to_lowercase());
            assert!(claimed.insert(extension), "two formats claim .{extension}");
        }
    }

    #[test]
    fn the_manual_has_a_row_for_each_format() {
        let manual = include_str!("../../../docs/formats.md");
        for format in all() {
            let id = format.format().id;
            let row = manual
                .lines()
                .find(|line| line.contains(&format!("| `{id}` |")));
            let row = row.unwrap_or_else(|| panic!("docs/formats.md has no row for `{id}`"));
            let is_writable = matches!(format.writer(), Writer::Text(_));
            assert_eq!(row.ends_with("| yes |"), is_writable, "{row}");
            // Source code has too many extensions to list.
            if id != "code" {
                for extension in format.extensions().own {
                    assert!(
                        row.contains(&format!("`.{extension}`")),
                        "{row} lacks .{extension}"
                    );
                }
            }
        }
    }
}
