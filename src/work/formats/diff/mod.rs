//! Unified diffs, git's too. Signs are trusted over a hunk's counts, which models get wrong.

mod header;
mod hunk;
mod read;

use super::common::contract::{Extensions, FileFormat, Reader, TextReader, Writer};
use crate::work::model::{Format, Layout, PlaceholderDialect, Unit};

/// How a text starts that may have many lines before its first changed file.
const INTRODUCTIONS: [&str; 6] = ["commit ", "From ", "Index: ", "diff ", "Only in ", "```"];

pub struct Diff;

impl FileFormat for Diff {
    fn format(&self) -> Format {
        Format {
            id: "diff",
            name: "a diff",
            layout: Layout::Diff,
            unit: Unit::DiffLine,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["diff", "patch"])
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: Some(looks_like_a_diff),
            too_deep: None,
            read: read::read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::ReadOnly
    }
}

/// A diff may follow a commit message, or the counts of `--stat`.
fn looks_like_a_diff(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(64 << 10)];
    let starts_with_stat = start.starts_with(' ')
        && start
            .lines()
            .next()
            .is_some_and(|first| first.contains(" | "));
    let is_introduced =
        starts_with_stat || INTRODUCTIONS.iter().any(|words| start.starts_with(words));
    let most_lines = if is_introduced { 2000 } else { 3 };
    let lines: Vec<_> = start.trim_start().lines().take(most_lines).collect();
    lines.iter().any(|line| line.starts_with("diff --git "))
        || lines
            .windows(3)
            .any(|three| header::names_a_file(three[0], [three[1], three[2]]))
}

/// Whether a text is a diff in a terminal's colours, whose codes stand before its signs.
pub fn is_coloured(text: &str) -> bool {
    text.starts_with("\x1b[") && text.contains("mdiff --git ")
}
