//! A paragraph's text, with signs around the words that are not simply there.

use foldhash::HashSet;

use crate::work::model::{Document, Kind, Tracked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Inserted,
    Deleted,
    Hidden,
    Struck,
}

impl Mark {
    /// What is written before and after the marked words.
    fn signs(self) -> [&'static str; 2] {
        match self {
            Self::Inserted => ["{+", "+}"],
            Self::Deleted => ["[-", "-]"],
            Self::Hidden => ["[hidden: ", "]"],
            Self::Struck => ["[struck out: ", "]"],
        }
    }
}

/// Words that are all marked in one way.
struct Run {
    text: String,
    mark: Option<Mark>,
}

/// A segment that is being put together.
#[derive(Default)]
pub struct Line {
    runs: Vec<Run>,
    /// The bytes of all runs, without signs.
    length: usize,
    /// Goes before the next words, if any come.
    pub separator: Option<&'static str>,
    pub notes: Vec<String>,
}

impl Line {
    pub fn push(&mut self, text: &str, mark: Option<Mark>) {
        if text.is_empty() {
            return;
        }
        if let Some(separator) = self.separator.take() {
            // A separator is marked only if the words on both sides of it are.
            let shared_mark = if mark == self.last_mark() { mark } else { None };
            self.push(separator, shared_mark);
        }
        self.length += text.len();
        match self.runs.last_mut() {
            Some(last) if last.mark == mark => last.text.push_str(text),
            _ => self.runs.push(Run {
                text: text.into(),
                mark,
            }),
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn last_mark(&self) -> Option<Mark> {
        self.runs.last()?.mark
    }

    /// Whether it holds more than blanks and the bars between cells.
    pub fn has_words(&self) -> bool {
        let is_content = |c: char| !c.is_whitespace() && c != '│';
        self.runs.iter().any(|run| run.text.contains(is_content))
    }

    /// Adds it to the document, with its tracked changes and its notes.
    pub fn write(mut self, document: &mut Document, kind: Kind) {
        let mut text = String::new();
        let mut tracked = Vec::new();
        for run in &self.runs {
            let start = text.len();
            let [open, close] = run.mark.map_or(["", ""], Mark::signs);
            text.extend([open, &run.text, close]);
            if matches!(run.mark, Some(Mark::Inserted | Mark::Deleted)) {
                tracked.push(Tracked {
                    range: start..text.len(),
                    inserted: run.mark == Some(Mark::Inserted),
                });
            }
        }
        let segment = document.push_paragraph(&text, kind);
        if !tracked.is_empty() {
            document.remarks.tracked.insert(segment, tracked);
        }
        if !self.notes.is_empty() {
            let mut seen = HashSet::default();
            self.notes.retain(|note| seen.insert(note.clone()));
            document
                .remarks
                .notes
                .insert(segment, self.notes.join("\n"));
        }
    }
}
