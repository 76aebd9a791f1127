//! Searching the work, its source and its keys. The matches are found on another thread.

use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use super::direction::Direction;
use super::layout::Side;
use crate::packet::FileRole;
use crate::reading::{Draft, Loaded, Reading, Receipt, Ticket};
use crate::work::{Layout, Position};

/// Past this many, a search is not one that anybody steps through.
const MOST_MATCHES: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    pub at: Position,
    pub side: Side,
    pub byte: usize,
}

pub struct Search {
    query: String,
    pattern: Regex,
    /// Where the search began, so that typing more does not drift away from it.
    origin: Option<Position>,
    progress: Progress,
}

enum Progress {
    Due,
    Running(Ticket),
    Failed,
    /// The matches are in order.
    Found {
        matches: Vec<Match>,
        current: usize,
    },
}

/// A search to run on another thread.
pub struct SearchRequest {
    loaded: Arc<Loaded>,
    draft: Arc<Draft>,
    pattern: Regex,
    receipt: Receipt,
}

impl Search {
    /// The query is plain text, and an empty one is no search. Its case matters only if it has a
    /// capital.
    pub fn new(query: &str, origin: Option<Position>) -> Option<Self> {
        if query.is_empty() {
            return None;
        }
        let any_case = !query.chars().any(char::is_uppercase);
        let pattern = RegexBuilder::new(&regex::escape(query))
            .case_insensitive(any_case)
            .build()
            .ok()?;
        Some(Self {
            query: query.into(),
            pattern,
            origin,
            progress: Progress::Due,
        })
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn pattern(&self) -> &Regex {
        &self.pattern
    }

    pub fn origin(&self) -> Option<Position> {
        self.origin
    }

    pub fn status(&self) -> String {
        match &self.progress {
            Progress::Due | Progress::Running(_) => "searching".into(),
            Progress::Failed => "the search failed".into(),
            Progress::Found { matches, current } => match matches.len() {
                0 => "no match".into(),
                all @ MOST_MATCHES.. => format!("{} of {all} or more", current + 1),
                all => format!("{} of {all}", current + 1),
            },
        }
    }

    /// The request to run, if it has not been handed out yet.
    pub fn start(&mut self, reading: &Reading) -> Option<SearchRequest> {
        if !matches!(self.progress, Progress::Due) {
            return None;
        }
        let ticket = Ticket::default();
        let receipt = ticket.receipt();
        self.progress = Progress::Running(ticket);
        Some(SearchRequest {
            loaded: reading.loaded().clone(),
            draft: reading.draft_snapshot(),
            pattern: self.pattern.clone(),
            receipt,
        })
    }

    /// Withdraws a request that is under way, so that it is made again.
    pub fn restart_if_running(&mut self) {
        if matches!(self.progress, Progress::Running(_)) {
            self.progress = Progress::Due;
        }
    }

    pub fn awaits(&self, receipt: &Receipt) -> bool {
        matches!(&self.progress, Progress::Running(ticket) if ticket.matches(receipt))
    }

    /// The first match at or after the origin becomes the current one.
    pub fn finish(&mut self, outcome: Result<Vec<Match>, String>) {
        let Ok(matches) = outcome else {
            self.progress = Progress::Failed;
            return;
        };
        let after_origin = matches.partition_point(|found| Some(found.at) < self.origin);
        let current = if after_origin < matches.len() {
            after_origin
        } else {
            0
        };
        self.progress = Progress::Found { matches, current };
    }

    pub fn current(&self) -> Option<Match> {
        let Progress::Found { matches, current } = &self.progress else {
            return None;
        };
        matches.get(*current).copied()
    }

    pub fn step(&mut self, direction: Direction) -> Result<(), String> {
        if let Progress::Found { matches, current } = &mut self.progress {
            if matches.is_empty() {
                return Err(format!("No match for {}", self.query));
            }
            *current = direction.cycle(*current, matches.len());
        }
        Ok(())
    }
}

impl SearchRequest {
    pub fn receipt(&self) -> Receipt {
        self.receipt.clone()
    }

    /// It stops early once the request is withdrawn, since nobody will take its answer.
    pub fn run(&self) -> Vec<Match> {
        let mut matches = Vec::new();
        for (index, document) in self.loaded.work.documents.iter().enumerate() {
            // The sieve knows only the document's own text, without its source, keys and fixes.
            let mut may_hold = document.sieve(&self.pattern);
            let shows_more_than_text = document.paired || document.layout == Layout::Strings;
            for segment in 0..document.len() {
                let at = Position {
                    document: index,
                    segment,
                };
                if !shows_more_than_text && !may_hold(segment) && self.draft.fix(at).is_none() {
                    continue;
                }
                if matches.len() >= MOST_MATCHES || self.receipt.is_withdrawn() {
                    return matches;
                }
                let is_beside_work =
                    document.role == FileRole::Source && self.loaded.shown_at(at) != at;
                if !is_beside_work {
                    self.search_row(at, &mut matches);
                }
            }
        }
        matches
    }

    fn search_row(&self, at: Position, matches: &mut Vec<Match>) {
        let work = &self.loaded.work;
        let document = &work.documents[at.document];
        let known = matches.len();
        let mut search = |side, text: &str| {
            let found = self.pattern.find_iter(text).take(MOST_MATCHES);
            matches.extend(found.map(|found| Match {
                at,
                side,
                byte: found.start(),
            }));
        };
        if document.paired {
            search(Side::Source, work.source_text(at).unwrap_or_default());
        }
        search(Side::Work, &self.draft.text(work, at));

        // A key counts only where the text has no match.
        let key_counts = document.layout == Layout::Strings && matches.len() == known;
        if key_counts
            && document
                .key(at.segment)
                .is_some_and(|key| self.pattern.is_match(&key))
        {
            matches.push(Match {
                at,
                side: Side::Source,
                byte: 0,
            });
        }
    }
}
