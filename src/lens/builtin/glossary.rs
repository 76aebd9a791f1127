//! A reference file read as a glossary: a table, a file of strings, or lines such as `cart = Warenkorb`.

use std::borrow::Cow;

use super::select::{texts, why_unread};
use crate::work::{Document, Layout, PlaceholderDialect};

/// A file with one of these in its name is meant as a glossary, whatever it holds.
const GLOSSARY_NAMES: [&str; 4] = ["gloss", "termbase", "terminolog", ".tbx"];
const SOURCE_HEADINGS: [&str; 5] = ["source", "term", "source term", "original", "begriff"];
const TARGET_HEADINGS: [&str; 7] = [
    "target",
    "translation",
    "target term",
    "approved",
    "preferred",
    "use",
    "übersetzung",
];
const FORBIDDEN_HEADINGS: [&str; 6] = [
    "forbidden",
    "avoid",
    "do not use",
    "not",
    "banned",
    "deprecated",
];
const NOTE_HEADINGS: [&str; 9] = [
    "note",
    "notes",
    "comment",
    "comments",
    "definition",
    "description",
    "context",
    "pos",
    "id",
];
/// The names that a heading may give in place of a language's code.
const LANGUAGES: [(&str, &str); 16] = [
    ("english", "en"),
    ("german", "de"),
    ("deutsch", "de"),
    ("french", "fr"),
    ("spanish", "es"),
    ("italian", "it"),
    ("portuguese", "pt"),
    ("dutch", "nl"),
    ("polish", "pl"),
    ("russian", "ru"),
    ("japanese", "ja"),
    ("chinese", "zh"),
    ("korean", "ko"),
    ("arabic", "ar"),
    ("swedish", "sv"),
    ("turkish", "tr"),
];
/// What may divide the cells of a line of text. The first of these that a line holds is used.
const DIVIDERS: [&str; 9] = ["\t", "→", "->", "=>", "=", "|", ": ", " – ", " - "];
/// The header is among this many rows, since a title may stand above it.
const HEADER_ROWS: usize = 10;
/// How many segments are read to tell whether a file is a glossary.
const SAMPLED_SEGMENTS: usize = 200;

type Row<'a> = Vec<Cow<'a, str>>;

/// What a glossary says about one term.
#[derive(Debug, PartialEq)]
pub struct TermRule<'a> {
    /// The term in the source's language. It is empty where the rule holds whatever the source says.
    pub term: &'a str,
    pub approved: Vec<&'a str>,
    pub forbidden: Vec<&'a str>,
}

/// What a column holds, going by its heading.
#[derive(Debug, PartialEq)]
enum Column {
    Source,
    Target,
    Forbidden,
    /// The code is in lower case, such as `de` or `pt-br`.
    Language(String),
    /// Notes, or anything else.
    Ignored,
}

impl Column {
    fn headed(heading: &str) -> Self {
        let heading = heading.trim().to_lowercase();
        let name = heading.split(['(', '[']).next().unwrap_or_default().trim();
        if SOURCE_HEADINGS.contains(&name) {
            Self::Source
        } else if TARGET_HEADINGS.contains(&name) {
            Self::Target
        } else if FORBIDDEN_HEADINGS.contains(&name) {
            Self::Forbidden
        } else if NOTE_HEADINGS.contains(&name) {
            Self::Ignored
        } else if let Some((_, code)) = LANGUAGES.iter().find(|(language, _)| *language == name) {
            Self::Language(code.to_string())
        } else if is_language_code(name) {
            Self::Language(name.replace('_', "-"))
        } else {
            Self::Ignored
        }
    }

    /// Any two letters could be a language, as could a ledger's `Dr` and `Cr`, so only English counts.
    fn marks_a_glossary(&self) -> bool {
        match self {
            Self::Source | Self::Forbidden => true,
            Self::Language(code) => is_english(code),
            Self::Target | Self::Ignored => false,
        }
    }
}

fn is_language_code(name: &str) -> bool {
    let language = name.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2
        && name.len() <= "zh-hant".len()
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn is_english(code: &str) -> bool {
    code.starts_with("en")
}

struct Header {
    row: usize,
    columns: Vec<Column>,
}

/// The first row that names at least two columns that matter.
fn header(rows: &[Row]) -> Option<Header> {
    rows.iter()
        .take(HEADER_ROWS)
        .enumerate()
        .find_map(|(row, cells)| {
            let columns: Vec<_> = cells.iter().map(|cell| Column::headed(cell)).collect();
            let named = columns
                .iter()
                .filter(|column| **column != Column::Ignored)
                .count();
            (named >= 2).then_some(Header { row, columns })
        })
}

fn file_name(document: &Document) -> String {
    let name = document.name.rsplit('/').next().unwrap_or_default();
    name.to_lowercase()
}

/// Whether its name leaves no doubt that it is meant as a glossary.
pub fn is_named_glossary(document: &Document) -> bool {
    let name = file_name(document);
    GLOSSARY_NAMES.iter().any(|part| name.contains(part))
}

/// Whether a document says that it is a glossary, by its name or its header.
pub fn is_glossary(document: &Document) -> bool {
    if is_named_glossary(document) {
        return true;
    }
    // Prose that is named "terms" is likelier to be a contract.
    let by_name = file_name(document).contains("term") && document.layout != Layout::Prose;
    let rows = rows(document, SAMPLED_SEGMENTS);
    let by_header =
        header(&rows).is_some_and(|header| header.columns.iter().any(Column::marks_a_glossary));
    (by_name || by_header) && rows.iter().any(|row| row.len() >= 2)
}

/// Whether its rows are terms. The rows of markup and of nested data would make rules that no work
/// breaks, and the glossary would seem to have been checked.
fn has_terms_in_rows(document: &Document) -> bool {
    let lines = || texts(document).filter(|text| !text.trim().is_empty() && !text.starts_with('#'));
    match document.layout {
        Layout::Grid => true,
        Layout::Strings => {
            let keys = (0..document.len()).filter_map(|segment| document.key(segment));
            let nested = keys.filter(|key| key.contains('.')).count();
            let has_ids_as_keys = matches!(
                document.format().placeholders(),
                PlaceholderDialect::Xliff | PlaceholderDialect::Android
            );
            nested * 2 <= document.len() && !has_ids_as_keys
        }
        _ if document.is_in_known_format() => true,
        _ => !lines().any(|line| line.starts_with(['<', '{', '[', ' ', '\t'])),
    }
}

/// One glossary file, which may hold several languages.
pub struct Glossary<'a> {
    pub document: &'a Document,
    columns: Vec<Column>,
    /// The rows below the header.
    rows: Vec<Row<'a>>,
}

impl<'a> Glossary<'a> {
    /// The error says why no terms could be read.
    pub fn read(document: &'a Document) -> Result<Self, String> {
        if let Some(why) = why_unread(document) {
            return Err(format!("the glossary {why}"));
        }
        let mut rows = rows(document, usize::MAX);
        let columns = match header(&rows) {
            Some(header) => {
                rows.drain(..=header.row);
                header.columns
            }
            None => vec![Column::Source, Column::Target],
        };
        if !has_terms_in_rows(document) || rows.iter().all(|row| row.len() < 2) {
            return Err(format!(
                "no terms could be read in {}; give --ref a table with a term and its translation on each row",
                document.name
            ));
        }
        Ok(Self {
            document,
            columns,
            rows,
        })
    }

    fn column(&self, wanted: &Column) -> Option<usize> {
        self.columns.iter().position(|column| column == wanted)
    }

    /// The index and code of each language's column.
    fn languages(&self) -> impl Iterator<Item = (usize, &str)> {
        self.columns
            .iter()
            .enumerate()
            .filter_map(|(index, column)| {
                let Column::Language(code) = column else {
                    return None;
                };
                Some((index, code.as_str()))
            })
    }

    /// The column that is headed as the source, or else English, or else the first language.
    fn source_column(&self) -> Option<usize> {
        let english = self.languages().find(|(_, code)| is_english(code));
        let language = english.or(self.languages().next());
        self.column(&Column::Source)
            .or(language.map(|(index, _)| index))
    }

    /// The column for the language that `work` states, or else has in its name. There is none in a
    /// glossary of one language. The error says why none of several can be chosen.
    pub fn target_column(&self, work: &Document) -> Result<Option<usize>, String> {
        if let Some(target) = self.column(&Column::Target) {
            return Ok(Some(target));
        }
        let source = self.source_column();
        let targets: Vec<_> = self
            .languages()
            .filter(|&(index, _)| Some(index) != source)
            .collect();
        if targets.len() <= 1 {
            return Ok(targets.first().map(|&(index, _)| index));
        }
        let label = work.language.as_ref().unwrap_or(&work.name).to_lowercase();
        let dashed = format!("-{}-", label.replace(|c: char| !c.is_alphanumeric(), "-"));
        let is_named = |code: &str| dashed.contains(&format!("-{code}-"));
        let with_region = targets.iter().find(|(_, code)| is_named(code));
        match with_region.or_else(|| targets.iter().find(|(_, code)| is_named(&code[..2]))) {
            Some(&(index, _)) => Ok(Some(index)),
            None => Err(format!(
                "{} has several languages, and {} names none of them: put its code in the file's name",
                self.document.name, work.name
            )),
        }
    }

    /// The rules for the language in the column `target`.
    pub fn rules(&self, target: Option<usize>) -> impl Iterator<Item = TermRule<'_>> {
        let (term_column, approved_column) = match target {
            Some(_) => (self.source_column(), target),
            // A glossary of one language lists words to use and words to avoid.
            None => (None, self.source_column()),
        };
        let forbidden_column = self.column(&Column::Forbidden);
        let rules = self.rows.iter().map(move |row| TermRule {
            term: cell(row, term_column),
            approved: alternatives(cell(row, approved_column)),
            forbidden: alternatives(cell(row, forbidden_column)),
        });
        rules.filter(|rule| {
            let translates =
                has_letters(rule.term) && rule.approved.iter().any(|word| has_letters(word));
            translates || !rule.forbidden.is_empty()
        })
    }
}

fn cell<'a>(row: &'a Row, column: Option<usize>) -> &'a str {
    column
        .and_then(|column| row.get(column))
        .map_or("", |cell| cell)
}

fn alternatives(cell: &str) -> Vec<&str> {
    cell.split(['|', ';'])
        .map(str::trim)
        .filter(|word| !word.is_empty())
        .collect()
}

fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphabetic)
}

/// The rows that a document's first `most_segments` segments make.
fn rows(document: &Document, most_segments: usize) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    for (index, segment) in document.segments.iter().enumerate().take(most_segments) {
        let text = document.text(index).trim();
        if document.layout == Layout::Grid {
            if index == 0 || document.segments[index - 1].row != segment.row {
                rows.push(Vec::new());
            }
            let row = rows.last_mut().expect("a row was begun");
            row.resize(segment.column as usize, "".into());
            row.push(text.into());
        } else if document.layout == Layout::Strings
            && let Some(key) = document.key(index)
        {
            rows.push(vec![key, text.into()]);
        } else if !text.starts_with('#') {
            rows.push(split_line(text));
        }
    }
    rows
}

/// The cells of a line of text, which may be an item of a list or a row of a Markdown table.
fn split_line(line: &str) -> Row<'_> {
    let mut line = line.trim_start_matches(['-', '*', ' ']);
    if let Some(row) = line.strip_prefix('|') {
        line = row.trim_end_matches('|');
    }
    let Some(divider) = DIVIDERS.into_iter().find(|divider| line.contains(divider)) else {
        return Vec::new();
    };
    line.split(divider)
        .map(|cell| cell.trim_matches([' ', '"', '`', '*']).into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::File;
    use crate::work::Work;

    fn document(name: &str, text: &'static str) -> Document {
        Work::read(&[File::new(name, text)]).documents.remove(0)
    }

    #[test]
    fn a_heading_names_a_role_or_a_language() {
        assert_eq!(Column::headed(" Do not use "), Column::Forbidden);
        assert_eq!(
            Column::headed("German (Austria)"),
            Column::Language("de".into())
        );
        assert_eq!(Column::headed("pt_BR"), Column::Language("pt-br".into()));
        assert_eq!(Column::headed("ID"), Column::Ignored);
    }

    #[test]
    fn a_line_is_split_at_one_kind_of_divider() {
        assert_eq!(
            split_line("- `cart` => Waren - korb"),
            ["cart", "Waren - korb"]
        );
        assert_eq!(split_line("| cart | Korb |"), ["cart", "Korb"]);
        assert!(split_line("A title").is_empty());
    }

    #[test]
    fn a_ledger_is_no_glossary() {
        assert!(!is_glossary(&document("a.csv", "Dr,Cr\n1,2\n")));
        assert!(is_glossary(&document("a.csv", "en,de\ncart,Korb\n")));
    }

    #[test]
    fn the_name_of_the_work_chooses_among_languages() {
        let file = document(
            "a.csv",
            "en,de,fr,avoid\ncart,Korb,panier; chariot,caddie\n",
        );
        let glossary = Glossary::read(&file).unwrap();
        assert!(glossary.target_column(&document("app.txt", "a")).is_err());
        let target = glossary
            .target_column(&document("app.fr_CA.txt", "a"))
            .unwrap();
        let expected = TermRule {
            term: "cart",
            approved: vec!["panier", "chariot"],
            forbidden: vec!["caddie"],
        };
        assert_eq!(glossary.rules(target).collect::<Vec<_>>(), [expected]);
    }
}
