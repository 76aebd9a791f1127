//! `terms`: where the source has a glossary's term, the work has its approved translation, and nowhere a forbidden one.

mod glossary;

use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use glossary::Entry;
pub use glossary::is_declared as is_glossary;
use unicode_normalization::UnicodeNormalization;

use super::{Fault, Report, documents};
use crate::packet::{FileRole, Severity};
use crate::work::{Document, Kind, Position, Work};

fn references(work: &Work) -> impl Iterator<Item = &Document> {
    work.documents
        .iter()
        .filter(|document| document.role == FileRole::Reference)
}

pub fn suits(work: &Work) -> bool {
    documents(work).any(|(_, document)| document.lines_up()) && references(work).any(is_glossary)
}

pub fn look(work: &Work, report: &mut Report) {
    let declared: Vec<_> = references(work)
        .filter(|document| is_glossary(document))
        .collect();
    let glossaries = if declared.is_empty() {
        references(work).collect()
    } else {
        declared
    };
    let tables: Vec<_> = glossaries.into_iter().map(glossary::Table::read).collect();
    // Files in one language share a glossary, which is built once.
    let mut built: HashMap<Vec<Option<usize>>, Glossary> = HashMap::new();
    for (index, document) in documents(work) {
        let columns = match tables
            .iter()
            .map(|table| table.target(document))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(columns) => columns,
            Err(why) => {
                report.doubt(why);
                continue;
            }
        };
        let glossary = built.entry(columns).or_insert_with_key(|columns| {
            Glossary::new(
                tables
                    .iter()
                    .zip(columns)
                    .flat_map(|(table, &column)| table.entries(column))
                    .collect(),
            )
        });
        if glossary.entries.is_empty() {
            return report
                .doubt("there is no glossary; give one with --ref, with a term and its translation on each row");
        }
        for (segment, about) in document.segments.iter().enumerate() {
            let at = Position {
                document: index,
                segment,
            };
            if !work.text(at).trim().is_empty()
                && !matches!(about.kind, Kind::Meta | Kind::Hunk | Kind::Removed)
            {
                let faults =
                    glossary.faults(work.text(at), work.source_text(at).unwrap_or_default());
                faults.into_iter().for_each(|fault| report.add(at, fault));
            }
        }
    }
    if built
        .values()
        .any(|glossary| glossary.entries.iter().any(|entry| !entry.term.is_empty()))
    {
        report.doubt_unpaired();
    }
}

struct Glossary<'a> {
    entries: Vec<Entry<'a>>,
    terms: Finder,
    forbidden: Finder,
}

impl<'a> Glossary<'a> {
    fn new(rows: Vec<Entry<'a>>) -> Self {
        // A term that is listed twice has two approved translations.
        let (mut entries, mut seen) = (Vec::<Entry>::new(), HashMap::new());
        for row in rows {
            match *seen.entry(lower(row.term)).or_insert(entries.len()) {
                first if first < entries.len() && !row.term.is_empty() => {
                    entries[first].approved.extend(row.approved);
                    entries[first].forbidden.extend(row.forbidden);
                }
                _ => entries.push(row),
            }
        }
        let terms = Finder::new(entries.iter().map(|entry| entry.term).zip(0..));
        let forbidden = entries
            .iter()
            .zip(0..)
            .flat_map(|(entry, index)| entry.forbidden.iter().map(move |word| (*word, index)));
        Self {
            terms,
            forbidden: Finder::new(forbidden),
            entries,
        }
    }

    fn faults(&self, text: &str, source: &str) -> Vec<Fault> {
        let mut wanted = self.terms.find(source);
        if wanted.is_empty() && self.forbidden.owners.is_empty() {
            return Vec::new();
        }
        wanted.sort_by_key(|&(entry, _)| entry);
        wanted.dedup_by_key(|&mut (entry, _)| entry);
        let (folded, mut faults) = (lower(text), Vec::new());
        let fix = |entry: &Entry| (entry.approved.len() == 1).then(|| entry.approved[0].to_owned());
        let choices = |entry: &Entry| {
            entry
                .approved
                .iter()
                .map(|word| format!("\"{word}\""))
                .collect::<Vec<_>>()
                .join(" or ")
        };
        let banned = self.forbidden.find(text);
        for (index, range) in &banned {
            let entry = &self.entries[*index];
            // A word that is forbidden for one term may be right for another.
            let applies = entry.term.is_empty()
                || source.is_empty()
                || wanted.iter().any(|(other, _)| other == index);
            let within_approved = entry.approved.iter().map(|word| lower(word)).any(|word| {
                let from = folded.floor_char_boundary(range.end.saturating_sub(word.len()));
                folded[from..]
                    .find(&word)
                    .is_some_and(|at| from + at <= range.start)
            });
            if applies && !within_approved {
                let instead = if entry.approved.is_empty() {
                    String::new()
                } else {
                    format!("; use {}", choices(entry))
                };
                let says = format!("the glossary forbids \"{}\"{instead}", &text[range.clone()]);
                faults.push(
                    Fault::new(Severity::High, says)
                        .on(range.clone())
                        .suggesting(fix(entry)),
                );
            }
        }
        for (index, _) in wanted {
            let entry = &self.entries[index];
            let used = entry.approved.is_empty()
                || entry
                    .approved
                    .iter()
                    .any(|word| is_inflected_in(&folded, &lower(word)));
            if !used && banned.iter().all(|(other, _)| *other != index) {
                let fault = Fault::new(
                    Severity::Medium,
                    format!("the glossary has {} for \"{}\"", choices(entry), entry.term),
                );
                faults.push(
                    match self
                        .terms
                        .find(text)
                        .into_iter()
                        .find(|(other, _)| *other == index)
                    {
                        Some((_, untranslated)) => fault.on(untranslated).suggesting(fix(entry)),
                        None => fault,
                    },
                );
            }
        }
        faults
    }
}

/// Finds many phrases at once, as whole words in any case.
struct Finder {
    phrases: AhoCorasick,
    /// Each phrase's entry.
    owners: Vec<usize>,
}

impl Finder {
    fn new<'a>(phrases: impl Iterator<Item = (&'a str, usize)>) -> Self {
        // An accent may be a character of its own, on either side.
        let spellings = |(phrase, owner): (&str, usize)| {
            let mut both = vec![
                lower(&String::from_iter(phrase.nfc())),
                lower(&String::from_iter(phrase.nfd())),
            ];
            both.dedup();
            both.into_iter().map(move |phrase| (phrase, owner))
        };
        let (phrases, owners): (Vec<_>, _) = phrases
            .filter(|(phrase, _)| !phrase.is_empty())
            .flat_map(spellings)
            .unzip();
        Self {
            phrases: AhoCorasick::new(phrases)
                .expect("a file within the limits fits the automaton"),
            owners,
        }
    }

    /// Entries and where they are. A phrase inside a longer one, or inside a placeholder, does not count.
    fn find(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        if self.owners.is_empty() {
            return Vec::new();
        }
        let text = lower(text);
        let in_word = |c: char| c == '_' || c.is_alphanumeric() && c < '\u{e00}';
        let whole = |found: aho_corasick::Match| {
            let (before, phrase, after) = (
                &text[..found.start()],
                &text[found.range()],
                &text[found.end()..],
            );
            let ending = ["", "s", "es"].into_iter().find(|ending| {
                after
                    .strip_prefix(ending)
                    .is_some_and(|rest| !rest.starts_with(in_word))
            });
            let ending = if phrase.ends_with(in_word) {
                ending?
            } else {
                ""
            };
            let is_code = before.ends_with(['{', '<', '/', '$', '%'])
                || before.ends_with("%(")
                || before.ends_with("{{ ");
            let joined = before.ends_with(in_word) && phrase.starts_with(in_word);
            (!is_code && !joined).then(|| {
                (
                    self.owners[found.pattern()],
                    found.start()..found.end() + ending.len(),
                )
            })
        };
        let mut found: Vec<_> = self
            .phrases
            .find_overlapping_iter(&text)
            .filter_map(whole)
            .collect();
        found.sort_by_key(|(_, range)| (range.start, std::cmp::Reverse(range.end)));
        let mut reached = 0;
        found.retain(|(_, range)| {
            let further = range.end > reached;
            reached = reached.max(range.end);
            further
        });
        found
    }
}

/// Lower case with every character where it was, so that places in it are places in `text`.
fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| {
            c.to_lowercase()
                .next()
                .filter(|lower| lower.len_utf8() == c.len_utf8())
                .unwrap_or(c)
        })
        .collect()
}

/// Whether each word of `phrase` is in `text`, allowing for another ending, a compound, or a vowel with an accent.
fn is_inflected_in(text: &str, phrase: &str) -> bool {
    let [text, phrase] = &[text, phrase].map(|words| String::from_iter(words.nfc()));
    let has_stem = |word: &str| {
        let letters: Vec<_> = word.chars().collect();
        let ending = match letters.len() {
            _ if letters.iter().any(|&c| c >= '\u{e00}') => 0,
            ..=3 => 0,
            4..=6 => 1,
            _ => 2,
        };
        let stem = &letters[..letters.len() - ending];
        let is_vowel = |c: char| "aeiouäöüáéíóúàèìòùâêîôûąę".contains(c);
        let alike = |(a, b): (&char, char)| {
            *a == b || is_vowel(*a) && is_vowel(b) && !(a.is_ascii() && b.is_ascii())
        };
        text.char_indices().any(|(at, _)| {
            stem.iter()
                .zip(text[at..].chars())
                .take_while(|&pair| alike(pair))
                .count()
                == stem.len()
        })
    };
    text.contains(phrase)
        || phrase
            .split([' ', '-'])
            .filter(|word| !word.is_empty())
            .all(has_stem)
}
