//! A reference file read as a glossary: a table, a file of strings, or lines such as `cart = Warenkorb`.

use std::borrow::Cow;

use crate::work::{Document, Layout};

const SOURCE_HEADS: [&str; 5] = ["source", "term", "source term", "original", "begriff"];
const TARGET_HEADS: [&str; 7] = [
    "target",
    "translation",
    "target term",
    "approved",
    "preferred",
    "use",
    "übersetzung",
];
const FORBIDDEN_HEADS: [&str; 6] = [
    "forbidden",
    "avoid",
    "do not use",
    "not",
    "banned",
    "deprecated",
];
const NOTE_HEADS: [&str; 9] = [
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

#[derive(Default)]
pub struct Entry<'a> {
    /// Empty where the entry only forbids a word.
    pub term: &'a str,
    pub approved: Vec<&'a str>,
    pub forbidden: Vec<&'a str>,
}

#[derive(PartialEq)]
enum Head {
    Source,
    Target,
    Forbidden,
    Language(String),
    Note,
    Unknown,
}

fn head(text: &str) -> Head {
    let text = text.trim().to_lowercase();
    let name = text.split(['(', '[']).next().unwrap_or_default().trim();
    let code = name.split(['-', '_']).next().unwrap_or_default();
    let is = |heads: &[&str]| heads.contains(&name);
    match LANGUAGES.iter().find(|(language, _)| *language == name) {
        _ if is(&SOURCE_HEADS) => Head::Source,
        _ if is(&TARGET_HEADS) => Head::Target,
        _ if is(&FORBIDDEN_HEADS) => Head::Forbidden,
        _ if is(&NOTE_HEADS) => Head::Note,
        Some((_, code)) => Head::Language((*code).into()),
        None if code.len() == 2
            && name.len() <= 7
            && code.bytes().all(|byte| byte.is_ascii_lowercase()) =>
        {
            Head::Language(name.replace('_', "-"))
        }
        None => Head::Unknown,
    }
}

/// Where the header is among the first rows, which may hold a title, and what it says.
fn header(rows: &[Vec<Cow<str>>]) -> Option<(usize, Vec<Head>)> {
    let heads = rows
        .iter()
        .take(10)
        .map(|row| row.iter().map(|cell| head(cell)).collect::<Vec<_>>());
    heads.enumerate().find(|(_, heads)| {
        heads
            .iter()
            .filter(|head| !matches!(head, Head::Note | Head::Unknown))
            .count()
            >= 2
    })
}

/// Whether it says that it is a glossary, by its name or its header.
pub fn is_declared(document: &Document) -> bool {
    let name = document
        .name
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let by_name =
        name.contains("gloss") || name.contains("term") && document.layout != Layout::Prose;
    let rows = rows(document, 200);
    // Any two letters could be a language, but a ledger's `Dr` and `Cr` are not.
    let is_term = |head: &Head| match head {
        Head::Language(code) => code.starts_with("en"),
        head => matches!(head, Head::Source | Head::Forbidden),
    };
    let by_header = header(&rows).is_some_and(|(_, heads)| heads.iter().any(is_term));
    (by_name || by_header) && rows.iter().any(|row| row.len() >= 2)
}

pub struct Table<'a> {
    name: &'a str,
    heads: Vec<Head>,
    rows: Vec<Vec<Cow<'a, str>>>,
}

impl<'a> Table<'a> {
    pub fn read(document: &'a Document) -> Self {
        let mut rows = rows(document, usize::MAX);
        let (first, heads) = header(&rows)
            .map_or((0, vec![Head::Source, Head::Target]), |(at, heads)| {
                (at + 1, heads)
            });
        Self {
            name: &document.name,
            heads,
            rows: rows.split_off(first),
        }
    }

    fn column(&self, wanted: &Head) -> Option<usize> {
        self.heads.iter().position(|head| head == wanted)
    }

    fn languages(&self) -> impl Iterator<Item = (usize, &str)> {
        self.heads
            .iter()
            .enumerate()
            .filter_map(|(at, head)| match head {
                Head::Language(code) => Some((at, code.as_str())),
                _ => None,
            })
    }

    fn source(&self) -> Option<usize> {
        let english = self.languages().find(|(_, code)| code.starts_with("en"));
        self.column(&Head::Source)
            .or(english.or(self.languages().next()).map(|(at, _)| at))
    }

    /// The column for the language that `work` states, or else has in its name. The error says why none can be chosen.
    pub fn target(&self, work: &Document) -> Result<Option<usize>, String> {
        let others: Vec<_> = self
            .languages()
            .filter(|&(at, _)| Some(at) != self.source())
            .collect();
        let (tag, work) = (work.language.as_ref().unwrap_or(&work.name), &work.name);
        let name = format!(
            "-{}-",
            tag.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "-")
        );
        let named = |part: fn(&str) -> &str| {
            others
                .iter()
                .find(|(_, code)| name.contains(&format!("-{}-", part(code))))
        };
        let language = named(|code| code)
            .or_else(|| named(|code| &code[..2]))
            .or(others.first().filter(|_| others.len() == 1));
        match self.column(&Head::Target).or(language.map(|&(at, _)| at)) {
            None if others.len() > 1 => Err(format!(
                "{} has several languages, and {work} names none of them: put its code in the file's name",
                self.name
            )),
            target => Ok(target),
        }
    }

    pub fn entries(&self, target: Option<usize>) -> impl Iterator<Item = Entry<'_>> {
        // In a list of words to use and to avoid, there is no source.
        let (source, target) = if target.is_none() {
            (None, self.source())
        } else {
            (self.source(), target)
        };
        let forbidden = self.column(&Head::Forbidden);
        self.rows.iter().filter_map(move |row| {
            let cell = |column: Option<usize>| {
                column
                    .and_then(|column| row.get(column))
                    .map_or("", |cell| &**cell)
            };
            let choices = |column| {
                cell(column)
                    .split(['|', ';'])
                    .map(str::trim)
                    .filter(|choice| !choice.is_empty())
                    .collect()
            };
            let entry = Entry {
                term: cell(source),
                approved: choices(target),
                forbidden: choices(forbidden),
            };
            let is_words = |text: &&str| text.chars().any(char::is_alphabetic);
            (is_words(&entry.term) && entry.approved.iter().any(is_words)
                || !entry.forbidden.is_empty())
            .then_some(entry)
        })
    }
}

/// The rows that the first `segments` segments make.
fn rows(document: &Document, segments: usize) -> Vec<Vec<Cow<'_, str>>> {
    let mut rows: Vec<Vec<Cow<str>>> = Vec::new();
    for (index, segment) in document.segments.iter().enumerate().take(segments) {
        let text = document.text(index).trim();
        match (document.layout, document.key(index)) {
            (Layout::Grid, _) => {
                if index == 0 || document.segments[index - 1].row != segment.row {
                    rows.push(Vec::new());
                }
                let row = rows.last_mut().expect("a row was begun");
                row.resize(segment.column as usize, "".into());
                row.push(text.into());
            }
            (Layout::Strings, Some(key)) => rows.push(vec![key, text.into()]),
            _ if text.starts_with('#') => {}
            _ => {
                let line = text.trim_start_matches(['-', '*', ' ']);
                let line = line
                    .strip_prefix('|')
                    .map_or(line, |line| line.trim_end_matches('|'));
                let divider = ["\t", "→", "->", "=>", "=", "|", ": ", " – ", " - "]
                    .into_iter()
                    .find(|mark| line.contains(mark));
                let cells = divider.into_iter().flat_map(|divider| line.split(divider));
                rows.push(
                    cells
                        .map(|cell| cell.trim_matches([' ', '"', '`', '*']).into())
                        .collect(),
                );
            }
        }
    }
    rows
}
