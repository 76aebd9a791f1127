//! Searching the work, its source and its keys.

use regex::{Regex, RegexBuilder};

use super::{Answer, Draft, Loaded, Reading, Reveal};
use crate::packet::FileRole;
use crate::work::{Layout, Position};

/// Past this many, a search is not one that anybody steps through.
pub const MOST_MATCHES: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub at: Position,
    pub in_work: bool,
    pub offset: usize,
}

pub struct Search {
    pub query: String,
    pub pattern: Regex,
    /// In order; none until they have been found.
    pub matches: Option<Vec<Match>>,
    pub current: usize,
    /// Where the search began, so that typing more does not drift away from it.
    pub origin: Option<Position>,
}

impl Search {
    /// The query is plain text. Its case matters only if it has a capital.
    pub fn new(query: &str, origin: Option<Position>) -> Option<Self> {
        let any_case = !query.chars().any(char::is_uppercase);
        let pattern = RegexBuilder::new(&regex::escape(query))
            .case_insensitive(any_case)
            .build()
            .ok()?;
        (!query.is_empty()).then(|| Self {
            query: query.into(),
            pattern,
            matches: None,
            current: 0,
            origin,
        })
    }

    pub fn status(&self) -> String {
        match self.matches.as_ref().map(Vec::len) {
            None => "searching".into(),
            Some(0) => "no match".into(),
            Some(all) => format!(
                "{} of {all}{}",
                self.current + 1,
                if all >= MOST_MATCHES { " or more" } else { "" }
            ),
        }
    }
}

/// Runs off the UI thread, and gives up once a newer search has made it `stale`.
pub fn search(
    loaded: &Loaded,
    draft: &Draft,
    pattern: &Regex,
    stale: impl Fn() -> bool,
) -> Option<Vec<Match>> {
    let (work, mut matches) = (&loaded.work, Vec::new());
    for (index, document) in work.documents.iter().enumerate() {
        let (mut may_hold, has_more) = (
            document.sieve(pattern),
            document.paired || document.layout == Layout::Strings,
        );
        let every = (0..document.len()).map(|segment| Position {
            document: index,
            segment,
        });
        for at in every.filter(|&at| has_more || may_hold(at.segment) || draft.fix(at).is_some()) {
            if matches.len() >= MOST_MATCHES || stale() {
                return (!stale()).then_some(matches);
            }
            if document.role == FileRole::Source && loaded.shown_at(at) != at {
                continue;
            }
            let before = matches.len();
            let source = if document.paired {
                work.source_text(at)
            } else {
                None
            };
            for (in_work, text) in [
                (false, source.unwrap_or_default()),
                (true, &draft.text(work, at)),
            ] {
                let found = pattern.find_iter(text).take(MOST_MATCHES);
                matches.extend(found.map(|found| Match {
                    at,
                    in_work,
                    offset: found.start(),
                }));
            }
            let has_keys = document.layout == Layout::Strings && matches.len() == before;
            if has_keys
                && document
                    .key(at.segment)
                    .is_some_and(|key| pattern.is_match(&key))
            {
                matches.push(Match {
                    at,
                    in_work: false,
                    offset: 0,
                });
            }
        }
    }
    Some(matches)
}

impl Reading {
    pub fn found(&mut self, query: &str, matches: Vec<Match>) {
        let Some(search) = self.search.as_mut().filter(|search| search.query == query) else {
            return;
        };
        search.current =
            matches.partition_point(|found| Some(found.at) < search.origin) % matches.len().max(1);
        search.matches = Some(matches);
        self.go_to_match();
    }

    pub fn step_match(&mut self, forward: bool) -> Answer {
        let Some(Search {
            matches: Some(matches),
            current,
            query,
            ..
        }) = &mut self.search
        else {
            return Ok(None);
        };
        let all = Some(matches.len())
            .filter(|&all| all > 0)
            .ok_or_else(|| format!("No match for {query}"))?;
        *current = (*current + if forward { 1 } else { all - 1 }) % all;
        self.go_to_match();
        Ok(None)
    }

    fn go_to_match(&mut self) {
        if let Some(&found) = self
            .search
            .as_ref()
            .and_then(|search| search.matches.as_ref()?.get(search.current))
        {
            self.go_to(found.at, Reveal::at(found.offset, !found.in_work));
            self.follow_cursor();
        }
    }
}
