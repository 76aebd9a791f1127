//! Source code and settings: a segment for each line.

use super::common::contract::{Extensions, FileFormat, Reader, Writer};
use super::common::lines;
use crate::work::model::{Format, Layout, PlaceholderDialect, Unit};

const EXTENSIONS: &[&str] = &[
    "asm",
    "bash",
    "bat",
    "c",
    "cc",
    "cfg",
    "cjs",
    "clj",
    "cmake",
    "conf",
    "cpp",
    "cs",
    "css",
    "cts",
    "cxx",
    "dart",
    "dockerfile",
    "el",
    "erl",
    "ex",
    "exs",
    "fish",
    "fs",
    "go",
    "gradle",
    "graphql",
    "groovy",
    "h",
    "hcl",
    "hh",
    "hpp",
    "hs",
    "htm",
    "html",
    "ini",
    "ipynb",
    "java",
    "jl",
    "js",
    "json5",
    "jsonc",
    "jsonl",
    "jsx",
    "kt",
    "kts",
    "less",
    "lisp",
    "lua",
    "m",
    "makefile",
    "mjs",
    "mk",
    "ml",
    "mm",
    "mts",
    "ndjson",
    "nim",
    "nix",
    "php",
    "pl",
    "pm",
    "properties",
    "proto",
    "ps1",
    "py",
    "pyi",
    "r",
    "rb",
    "rs",
    "sarif",
    "sass",
    "scala",
    "scss",
    "sh",
    "sol",
    "sql",
    "svelte",
    "svg",
    "swift",
    "tf",
    "toml",
    "ts",
    "tsx",
    "v",
    "vb",
    "vue",
    "xml",
    "yaml",
    "yml",
    "zig",
    "zsh",
];

pub struct Code;

impl FileFormat for Code {
    fn format(&self) -> Format {
        Format {
            id: "code",
            name: "code",
            layout: Layout::Code,
            unit: Unit::Line,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(EXTENSIONS)
    }

    fn reader(&self) -> Reader {
        lines::READER
    }

    fn writer(&self) -> Writer {
        Writer::Text(lines::write)
    }
}
