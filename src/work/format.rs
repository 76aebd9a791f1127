//! Which format a file is in, and what happens when it turns out not to be.

use serde::{Deserialize, Serialize};

use super::encoding::{self, Charset};
use super::package::Package;
use super::{Document, android, contain, csv, diff, grid, json, po, text, xliff, xml};
use crate::packet::{File, FileRole};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Markdown,
    Code,
    Diff,
    Json,
    Arb,
    Po,
    Xliff,
    Android,
    Csv,
    Xlsx,
    Docx,
    Pdf,
    /// Of no kind that we can show.
    Binary,
}

const CODE: &str = "asm bash bat c cc cfg cjs clj cmake conf cpp cs css cts cxx dart dockerfile el erl ex exs fish fs \
    go gradle graphql groovy h hcl hh hpp hs htm html ini ipynb java jl js json5 jsonc jsonl jsx kt kts less lisp lua m \
    makefile mjs mk ml mm mts ndjson nim nix php pl pm properties proto ps1 py pyi r rb rs sarif sass scala scss sh sol \
    sql svelte svg swift tf toml ts tsx v vb vue xml yaml yml zig zsh";

impl Format {
    /// What the name promises, if anything.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match extension(name).as_str() {
            "txt" | "text" | "rst" | "adoc" => Self::Text,
            "md" | "markdown" | "mdx" => Self::Markdown,
            "diff" | "patch" => Self::Diff,
            "json" => Self::Json,
            "arb" => Self::Arb,
            "po" | "pot" => Self::Po,
            "xlf" | "xliff" => Self::Xliff,
            "csv" | "tsv" => Self::Csv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "docx" | "docm" | "dotx" => Self::Docx,
            "pdf" => Self::Pdf,
            other if CODE.split(' ').any(|code| code == other) => Self::Code,
            _ => return None,
        })
    }

    /// What a text seems to be, where its name says nothing.
    fn sniffed(text: &str) -> Self {
        match text.trim_start().as_bytes().first() {
            _ if diff::looks_like(text) => Self::Diff,
            Some(b'{') => Self::Json,
            Some(b'<') => Self::of_xml(text).unwrap_or(Self::Text),
            _ if text
                .lines()
                .take(50)
                .any(|line| line.starts_with("msgid \"")) =>
            {
                Self::Po
            }
            _ => Self::Text,
        }
    }

    fn of_xml(text: &str) -> Option<Self> {
        match xml::root_name(text)?.as_str() {
            "xliff" => Some(Self::Xliff),
            "resources"
                if text.contains("<string")
                    || text.contains("<plurals")
                    || !text.contains(" name=") =>
            {
                Some(Self::Android)
            }
            _ => None,
        }
    }

    /// As a person would name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Markdown => "Markdown",
            Self::Code => "code",
            Self::Diff => "a diff",
            Self::Json => "JSON",
            Self::Arb => "ARB",
            Self::Po => "gettext PO",
            Self::Xliff => "XLIFF",
            Self::Android => "Android strings",
            Self::Csv => "CSV",
            Self::Xlsx => "XLSX",
            Self::Docx => "DOCX",
            Self::Pdf => "PDF",
            Self::Binary => "binary",
        }
    }
}

/// In lower case. A name with no dot, such as `Makefile`, is its own.
pub fn extension(name: &str) -> String {
    name.rsplit(['.', '/'])
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// Why a text is not in its format.
#[derive(Debug)]
pub struct Fault {
    pub line: usize,
    pub why: String,
}

impl Fault {
    /// At byte `at` of `text`.
    pub fn at(text: &str, at: usize, why: impl Into<String>) -> Self {
        Self {
            line: text::LineCounter::new(text).line_of(at) as usize,
            why: why.into(),
        }
    }
}

pub const ZIP: &[u8] = b"PK\x03\x04";

/// The kind of document that the bytes are, whatever their name.
pub fn binary(name: &str, bytes: &[u8]) -> Option<Format> {
    let named = Format::named(name);
    let start = &bytes[..bytes
        .len()
        .min(if named == Some(Format::Pdf) { 1024 } else { 5 })];
    if memchr::memmem::find(start, b"%PDF-").is_some() {
        return Some(Format::Pdf);
    }
    let package = bytes.starts_with(ZIP).then(|| Package::open(bytes).ok())?;
    let has = |part| package.as_ref().is_some_and(|package| package.has(part));
    let found = has("word/document.xml")
        .then_some(Format::Docx)
        .or(has("xl/workbook.xml").then_some(Format::Xlsx));
    found.or(named.filter(|named| matches!(named, Format::Docx | Format::Xlsx)))
}

pub fn read(file: &File, role: FileRole) -> Document {
    let unreadable = |why: String| Document {
        format: Format::Binary,
        not_shown: vec![why],
        ..Document::empty(&file.name, role)
    };
    match binary(&file.name, &file.bytes) {
        Some(format) => {
            let mut document = Document {
                format,
                ..Document::empty(&file.name, role)
            };
            match contain::read(&file.bytes, &mut document) {
                Ok(()) => document,
                Err(why) => unreadable(format!(
                    "all of it, because it does not read as {}: {why:#}",
                    format.name()
                )),
            }
        }
        None if file.bytes.starts_with(b"\xd0\xcf\x11\xe0") => unreadable(
            "all of it: it has a password or is in Office's old format, so save it as DOCX or XLSX"
                .into(),
        ),
        None if encoding::is_binary(&file.bytes) => unreadable(format!(
            "all of it: {} bytes that are not text",
            file.bytes.len()
        )),
        None => read_text(file, role),
    }
}

fn read_text(file: &File, role: FileRole) -> Document {
    let mut document = Document::empty(&file.name, role);
    let (text, charset) = Charset::decode(&file.bytes);
    let named = (extension(&file.name) == "xml")
        .then(|| Format::of_xml(&text))
        .flatten()
        .or(Format::named(&file.name));
    let format = named.unwrap_or_else(|| Format::sniffed(&text));
    if let Err(Fault { line, why }) = parse(format, &text, &mut document) {
        document = Document::empty(&file.name, role);
        text::read(&text, &mut document);
        if named.is_some() {
            let why = format!("does not read as {}: line {line}: {why}", format.name());
            document
                .notices
                .push(format!("Shown as text, because it {why}"));
            document.malformed = Some(why);
        }
    }
    if diff::is_coloured(&text) {
        document
            .notices
            .push("This diff has colour codes in it: make it with `git diff --no-color`".into());
    }
    if charset.damaged {
        document.notices.push(
            "Some bytes are not valid in its encoding. They show as �, and it is read-only".into(),
        );
    }
    document.editable = role == FileRole::Work
        && !file.read_only
        && document.format != Format::Diff
        && charset.restores(&text, &file.bytes);
    document.charset = charset;
    document.buffer.file = text.into_owned();
    if document.format == Format::Csv {
        grid::add_sheet(&mut document, file.name.clone(), None, 0);
    }
    document
}

fn parse(format: Format, text: &str, document: &mut Document) -> Result<(), Fault> {
    document.format = format;
    match format {
        Format::Diff => diff::read(text, document),
        Format::Json | Format::Arb => json::read(text, document),
        Format::Po => po::read(text, document),
        Format::Xliff => xliff::read(text, document),
        Format::Android => android::read(text, document),
        Format::Csv => csv::read(text, document),
        Format::Xlsx | Format::Docx | Format::Pdf => Err(Fault {
            line: 1,
            why: "it does not start as such a file does".into(),
        }),
        Format::Text | Format::Markdown | Format::Code | Format::Binary => {
            text::read(text, document);
            Ok(())
        }
    }
}

/// The rules by which a format's strings spell what a program fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceholderDialect {
    /// The format sets none, so only the strings themselves can tell.
    Inferred,
    /// ICU messages, in which an apostrophe is not a quote.
    Flutter,
}

impl Format {
    pub fn id(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn label(self) -> &'static str {
        self.name().trim_start_matches("a ")
    }

    pub fn placeholders(self) -> PlaceholderDialect {
        if self == Self::Arb {
            PlaceholderDialect::Flutter
        } else {
            PlaceholderDialect::Inferred
        }
    }

    pub fn is_lines(self) -> bool {
        matches!(self, Self::Text | Self::Markdown | Self::Code)
    }

    pub fn has_printed_lines(self) -> bool {
        self == Self::Pdf
    }

    pub fn opens_in_viewer(self) -> bool {
        matches!(self, Self::Docx | Self::Pdf | Self::Xlsx)
    }
}
