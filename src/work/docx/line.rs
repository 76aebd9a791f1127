//! A paragraph's text, with signs around the words that are not simply there.

use crate::work::{Document, Kind, Tracked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Inserted,
    Deleted,
    Hidden,
    Struck,
}

impl Mark {
    fn signs(self) -> (&'static str, &'static str) {
        match self {
            Self::Inserted => ("{+", "+}"),
            Self::Deleted => ("[-", "-]"),
            Self::Hidden => ("[hidden: ", "]"),
            Self::Struck => ("[struck out: ", "]"),
        }
    }
}

#[derive(Default)]
pub struct Line {
    runs: Vec<(String, Option<Mark>)>,
    length: usize,
    /// Goes before the next words, if any come.
    separator: Option<&'static str>,
    pub notes: Vec<String>,
}

impl Line {
    pub fn push(&mut self, text: &str, mark: Option<Mark>) {
        if text.is_empty() {
            return;
        }
        if let Some(separator) = self.separator.take() {
            self.push(separator, mark.filter(|_| mark == self.last_mark()));
        }
        self.length += text.len();
        match self.runs.last_mut() {
            Some((run, last)) if *last == mark => run.push_str(text),
            _ => self.runs.push((text.into(), mark)),
        }
    }

    pub fn separate(&mut self, separator: Option<&'static str>) {
        self.separator = separator;
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn last_mark(&self) -> Option<Mark> {
        self.runs.last()?.1
    }

    pub fn has_words(&self) -> bool {
        self.runs
            .iter()
            .any(|(run, _)| run.contains(|c: char| !c.is_whitespace() && c != '│'))
    }

    pub fn write(self, document: &mut Document, kind: Kind) {
        let (mut text, mut tracked) = (String::new(), Vec::new());
        for (run, mark) in self.runs {
            let (start, (open, close)) = (text.len(), mark.map_or(("", ""), Mark::signs));
            text.extend([open, &run, close]);
            if let Some(mark @ (Mark::Inserted | Mark::Deleted)) = mark {
                tracked.push(Tracked {
                    range: start..text.len(),
                    inserted: mark == Mark::Inserted,
                });
            }
        }
        let (segment, mut seen) = (
            document.push_paragraph(&text, kind),
            foldhash::HashSet::default(),
        );
        let notes: Vec<_> = self
            .notes
            .iter()
            .map(String::as_str)
            .filter(|note| seen.insert(*note))
            .collect();
        document
            .remarks
            .tracked
            .extend((!tracked.is_empty()).then_some((segment, tracked)));
        document
            .remarks
            .notes
            .extend((!notes.is_empty()).then(|| (segment, notes.join("\n"))));
    }
}
