//! Syntax colours and the words that a diff or a revision changes, worked out off the UI thread, a chunk of segments at a time.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::text::Tone;
use super::words;
use crate::work::{Document, Kind, Layout, Position, Work};

pub const CHUNK: usize = 64;
/// How far above a chunk parsing starts, to learn whether it opens inside a string or a comment.
const RUN_UP: usize = 256;
/// Longer lines stay plain: some grammars take seconds over them.
const LONGEST_LINE: usize = 2_000;
const CACHE_BYTES: usize = 2 << 20;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first prefix that matches a scope gives its tone.
static TONES: LazyLock<Vec<(Scope, Tone)>> = LazyLock::new(|| {
    let tones = [
        ("comment", Tone::Comment),
        ("string", Tone::String),
        ("constant", Tone::Constant),
        ("keyword.operator", Tone::Plain),
        ("keyword", Tone::Keyword),
        ("storage", Tone::Keyword),
        ("entity.name.function", Tone::Function),
        ("support.function", Tone::Function),
        ("entity.name", Tone::Type),
        ("support.type", Tone::Type),
        ("markup.heading", Tone::Key),
        ("markup.bold", Tone::Strong),
        ("markup.raw", Tone::Type),
        ("markup.underline.link", Tone::Function),
    ];
    tones
        .into_iter()
        .filter_map(|(name, tone)| Some((Scope::new(name).ok()?, tone)))
        .collect()
});

/// Ranges are bytes of the segment's text.
#[derive(Default)]
pub struct Inks {
    pub syntax: Vec<(Range<usize>, Tone)>,
    pub changed: Vec<Range<usize>>,
    /// In a revision: bytes of the source's text that are gone.
    pub dropped: Vec<Range<usize>>,
}

pub struct Chunk {
    document: usize,
    number: usize,
    segments: Vec<Inks>,
}

/// The chunks that are ready. One that has been asked for is there, and empty.
#[derive(Default)]
pub struct Colours {
    chunks: HashMap<(usize, usize), Vec<Inks>>,
    bytes: usize,
    /// One chunk is asked for at a time, so that a long jump never waits behind chunks that have scrolled away.
    pub waiting: bool,
}

impl Colours {
    pub fn get(&self, document: usize, segment: usize) -> Option<&Inks> {
        self.chunks
            .get(&(document, segment / CHUNK))?
            .get(segment % CHUNK)
    }

    pub fn has(&self, document: usize, chunk: usize) -> bool {
        self.chunks.contains_key(&(document, chunk))
    }

    pub fn insert(&mut self, chunk: Chunk) {
        let size = |segments: &[Inks]| {
            segments
                .iter()
                .map(|inks| 72 + 24 * (inks.syntax.len() + inks.changed.len() + inks.dropped.len()))
                .sum::<usize>()
        };
        if self.bytes > CACHE_BYTES {
            self.chunks.retain(|&(document, number), _| {
                document == chunk.document && number.abs_diff(chunk.number) < 4
            });
            self.bytes = self.chunks.values().map(|segments| size(segments)).sum();
        }
        self.bytes += size(&chunk.segments);
        self.chunks
            .insert((chunk.document, chunk.number), chunk.segments);
        self.waiting = false;
    }
}

pub fn suits(document: &Document) -> bool {
    let is_markdown = || {
        [".md", ".markdown"]
            .iter()
            .any(|ending| document.name.to_lowercase().ends_with(ending))
    };
    document.revised
        || matches!(document.layout, Layout::Code | Layout::Diff)
        || document.layout == Layout::Prose && is_markdown()
}

pub fn colour(work: &Work, index: usize, number: usize) -> Chunk {
    let document = &work.documents[index];
    let range = number * CHUNK..document.len().min((number + 1) * CHUNK);
    let restarts = |segment: &usize| {
        document.layout == Layout::Diff && document.segments[*segment].kind == Kind::Hunk
    };
    let earliest = range.start.saturating_sub(RUN_UP);
    let start = (earliest..=range.start)
        .rev()
        .find(restarts)
        .unwrap_or(earliest);
    // A diff interleaves two texts, and each is parsed by itself.
    let mut sides: Option<[Parser; 2]> = None;
    let mut segments = Vec::with_capacity(range.len());
    for segment in start..range.end {
        let (kind, text) = (document.segments[segment].kind, document.text(segment));
        let mut inks = Inks::default();
        if document.layout == Layout::Diff
            && matches!(kind, Kind::Hunk | Kind::Heading | Kind::Meta)
        {
            sides = None;
        } else if text.len() <= LONGEST_LINE {
            let [old, new] = sides
                .get_or_insert_with(|| [(); 2].map(|()| Parser::new(syntax(document, segment))));
            if kind != Kind::Added && document.layout == Layout::Diff {
                inks.syntax = old.line(text);
            }
            if kind != Kind::Removed {
                inks.syntax = new.line(text);
            }
        }
        if range.contains(&segment) {
            if document.revised {
                let source = work
                    .source_text(Position {
                        document: index,
                        segment,
                    })
                    .unwrap_or_default();
                (inks.dropped, inks.changed) = words::differences(source, text).into_iter().unzip();
            } else {
                inks.changed = changed_words(document, segment).unwrap_or_default();
            }
            segments.push(inks);
        }
    }
    Chunk {
        document: index,
        number,
        segments,
    }
}

fn syntax(document: &Document, segment: usize) -> &'static SyntaxReference {
    let section = document
        .sections
        .partition_point(|section| section.segments.end <= segment);
    let path = document
        .sections
        .get(section)
        .map_or(&document.name, |section| &section.name);
    let name = path.rsplit('/').next().unwrap_or(path);
    let extension = name.rsplit('.').next().unwrap_or(name);
    let known = SYNTAXES
        .find_syntax_by_extension(name)
        .or_else(|| SYNTAXES.find_syntax_by_extension(extension));
    known.unwrap_or_else(|| SYNTAXES.find_syntax_plain_text())
}

struct Parser(ParseState, ScopeStack);

impl Parser {
    fn new(syntax: &SyntaxReference) -> Self {
        Self(ParseState::new(syntax), ScopeStack::new())
    }

    fn line(&mut self, text: &str) -> Vec<(Range<usize>, Tone)> {
        let line = format!("{text}\n");
        let steps = self.0.parse_line(&line, &SYNTAXES).unwrap_or_default();
        let tone_of = |scope: &Scope| {
            TONES
                .iter()
                .find(|(prefix, _)| prefix.is_prefix_of(*scope))
                .map(|known| known.1)
        };
        let mut spans = Vec::new();
        for (range, step) in ScopeRangeIterator::new(&steps, &line) {
            let tone = self
                .1
                .apply(step)
                .ok()
                .and_then(|()| self.1.as_slice().iter().rev().find_map(tone_of));
            spans.extend(tone.filter(|_| !range.is_empty()).map(|tone| (range, tone)));
        }
        spans
    }
}

/// Pairs the nth removed line of a change with its nth added one, if they are more alike than not.
fn changed_words(document: &Document, segment: usize) -> Option<Vec<Range<usize>>> {
    let is = |kind| move |at: &usize| document.segments[*at].kind == kind;
    let first_added = match document.segments[segment].kind {
        Kind::Removed => {
            segment
                + (segment..document.len())
                    .take(RUN_UP)
                    .take_while(is(Kind::Removed))
                    .count()
        }
        Kind::Added => {
            segment
                - (0..segment)
                    .rev()
                    .take(RUN_UP)
                    .take_while(is(Kind::Added))
                    .count()
        }
        _ => return None,
    };
    let removed = (0..first_added)
        .rev()
        .take(RUN_UP)
        .take_while(is(Kind::Removed))
        .count();
    let is_added = segment >= first_added;
    let (old, new) = if is_added {
        (segment - removed, segment)
    } else {
        (segment, segment + removed)
    };
    let run = first_added..new + 1;
    if old >= first_added
        || run.end > document.len()
        || !run.into_iter().all(|at| is(Kind::Added)(&at))
    {
        return None;
    }
    let (old, new) = (document.text(old), document.text(new));
    let differences = words::differences(old, new);
    let differing: usize = differences
        .iter()
        .map(|(before, after)| before.len() + after.len())
        .sum();
    let alike = differing * 5 <= (old.trim().len() + new.trim().len()) * 3;
    alike.then(|| {
        differences
            .into_iter()
            .map(|(before, after)| if is_added { after } else { before })
            .collect()
    })
}
