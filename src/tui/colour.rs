//! Syntax colours, and the words that a diff or a revision changes.
//! They are worked out off the UI thread, a chunk of segments at a time.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::text::Tone;
use crate::reading::{Receipt, Ticket, words};
use crate::work::{Document, Kind, Layout, Position, Work};

/// How many segments a chunk has.
pub const CHUNK: usize = 64;
/// How many segments above a chunk parsing starts, to learn whether it opens inside a string or a
/// comment.
const RUN_UP: usize = 256;
/// A line of more bytes stays plain, since some grammars take seconds over it.
const LONGEST_LINE: usize = 2_000;
const CACHE_BYTES: usize = 2 << 20;
/// When the cache is full, it keeps the chunks that are nearer than this to the newest.
const CHUNKS_KEPT_NEARBY: usize = 4;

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

/// The colours of one segment. Ranges are bytes of its text.
#[derive(Default)]
pub struct Inks {
    pub syntax: Vec<(Range<usize>, Tone)>,
    /// The words that differ from the line that it replaces, or that replaces it.
    pub changed: Vec<Range<usize>>,
    /// In a revision, the bytes of the source's text that are gone.
    pub dropped: Vec<Range<usize>>,
}

impl Inks {
    /// Roughly how much memory it takes.
    fn bytes(&self) -> usize {
        let ranges = self.syntax.len() + self.changed.len() + self.dropped.len();
        size_of::<Self>() + ranges * size_of::<(Range<usize>, Tone)>()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChunkId {
    document: usize,
    number: usize,
}

impl ChunkId {
    pub fn holding(document: usize, segment: usize) -> Self {
        Self {
            document,
            number: segment / CHUNK,
        }
    }
}

/// The chunks that are ready.
#[derive(Default)]
pub struct Colours {
    chunks: HashMap<ChunkId, Vec<Inks>>,
    bytes: usize,
    /// One chunk is asked for at a time, so that a long jump never waits behind chunks that have
    /// scrolled away.
    awaited: Option<Ticket>,
}

impl Colours {
    pub fn get(&self, at: Position) -> Option<&Inks> {
        self.chunks
            .get(&ChunkId::holding(at.document, at.segment))?
            .get(at.segment % CHUNK)
    }

    pub fn has(&self, chunk: ChunkId) -> bool {
        self.chunks.contains_key(&chunk)
    }

    /// Begins to wait for a chunk, which must come with this receipt.
    pub fn wait(&mut self) -> Receipt {
        self.awaited.insert(Ticket::default()).receipt()
    }

    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }

    pub fn awaits(&self, receipt: &Receipt) -> bool {
        self.awaited
            .as_ref()
            .is_some_and(|ticket| ticket.matches(receipt))
    }

    pub fn stop_waiting(&mut self) {
        self.awaited = None;
    }

    pub fn insert(&mut self, chunk: ChunkId, inks: Vec<Inks>) {
        if self.bytes > CACHE_BYTES {
            self.chunks.retain(|other, _| {
                other.document == chunk.document
                    && other.number.abs_diff(chunk.number) < CHUNKS_KEPT_NEARBY
            });
            self.bytes = self.chunks.values().flatten().map(Inks::bytes).sum();
        }
        self.bytes += inks.iter().map(Inks::bytes).sum::<usize>();
        self.chunks.insert(chunk, inks);
        self.stop_waiting();
    }
}

/// Whether a document has anything to colour.
pub fn suits(document: &Document) -> bool {
    match document.layout {
        _ if document.revised => true,
        Layout::Code | Layout::Diff => true,
        Layout::Prose => {
            let name = document.name.to_lowercase();
            name.ends_with(".md") || name.ends_with(".markdown")
        }
        Layout::Strings | Layout::Grid => false,
    }
}

/// The colours of each segment in a chunk.
pub fn colour(work: &Work, chunk: ChunkId) -> Vec<Inks> {
    let document = &work.documents[chunk.document];
    let segments = chunk.number * CHUNK..document.len().min((chunk.number + 1) * CHUNK);
    let mut highlighter = Highlighter {
        document,
        sides: None,
    };
    for segment in run_up(document, segments.start) {
        highlighter.line(segment);
    }
    let inks_of = |segment| {
        let mut inks = Inks {
            syntax: highlighter.line(segment),
            ..Inks::default()
        };
        if document.revised {
            let source = work.source_text(Position {
                document: chunk.document,
                segment,
            });
            for difference in words::differences(source.unwrap_or_default(), document.text(segment))
            {
                inks.dropped.push(difference.old);
                inks.changed.push(difference.new);
            }
        } else {
            inks.changed = changed_words(document, segment);
        }
        inks
    };
    segments.map(inks_of).collect()
}

/// The segments to parse before `first`. Each hunk of a diff starts afresh.
fn run_up(document: &Document, first: usize) -> Range<usize> {
    let earliest = first.saturating_sub(RUN_UP);
    let hunk = (earliest..=first).rfind(|&segment| document.segments[segment].kind == Kind::Hunk);
    hunk.unwrap_or(earliest)..first
}

/// Colours a document's lines, one after another.
struct Highlighter<'a> {
    document: &'a Document,
    sides: Option<Sides>,
}

/// A diff interleaves two texts, and each is parsed by itself. Any other document has only the new
/// one.
struct Sides {
    old: Parser,
    new: Parser,
}

impl Highlighter<'_> {
    fn line(&mut self, segment: usize) -> Vec<(Range<usize>, Tone)> {
        let document = self.document;
        let kind = document.segments[segment].kind;
        let text = document.text(segment);
        let is_diff = document.layout == Layout::Diff;
        if is_diff && matches!(kind, Kind::Hunk | Kind::Heading | Kind::Meta) {
            self.sides = None;
            return Vec::new();
        }
        if text.len() > LONGEST_LINE {
            return Vec::new();
        }
        let sides = self.sides.get_or_insert_with(|| {
            let syntax = syntax(document, segment);
            Sides {
                old: Parser::new(syntax),
                new: Parser::new(syntax),
            }
        });
        if kind == Kind::Removed {
            return sides.old.line(text);
        }
        if is_diff && kind != Kind::Added {
            sides.old.line(text);
        }
        sides.new.line(text)
    }
}

/// The grammar that the name of the segment's file suggests.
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
    SYNTAXES
        .find_syntax_by_extension(name)
        .or_else(|| SYNTAXES.find_syntax_by_extension(extension))
        .unwrap_or_else(|| SYNTAXES.find_syntax_plain_text())
}

struct Parser {
    state: ParseState,
    scopes: ScopeStack,
}

impl Parser {
    fn new(syntax: &SyntaxReference) -> Self {
        Self {
            state: ParseState::new(syntax),
            scopes: ScopeStack::new(),
        }
    }

    fn line(&mut self, text: &str) -> Vec<(Range<usize>, Tone)> {
        let line = format!("{text}\n");
        let steps = self.state.parse_line(&line, &SYNTAXES).unwrap_or_default();
        let mut spans = Vec::new();
        for (bytes, step) in ScopeRangeIterator::new(&steps, &line) {
            let applied = self.scopes.apply(step);
            if applied.is_err() || bytes.is_empty() {
                continue;
            }
            let mut innermost_first = self.scopes.as_slice().iter().rev();
            if let Some(tone) = innermost_first.find_map(|&scope| tone_of(scope)) {
                spans.push((bytes, tone));
            }
        }
        spans
    }
}

fn tone_of(scope: Scope) -> Option<Tone> {
    let (_, tone) = TONES
        .iter()
        .find(|(prefix, _)| prefix.is_prefix_of(scope))?;
    Some(*tone)
}

/// A line that a diff removes, and the one that it adds in its place.
struct Replacement {
    removed: usize,
    added: usize,
}

/// In a diff, the words of a line that differ from its counterpart's, if the two are more alike
/// than not.
fn changed_words(document: &Document, segment: usize) -> Vec<Range<usize>> {
    let Some(Replacement { removed, added }) = replacement(document, segment) else {
        return Vec::new();
    };
    let old = document.text(removed);
    let new = document.text(added);
    let differences = words::differences(old, new);
    let differing: usize = differences
        .iter()
        .map(|difference| difference.old.len() + difference.new.len())
        .sum();
    let all = old.trim().len() + new.trim().len();
    if differing * 5 > all * 3 {
        return Vec::new();
    }
    let own_side = |difference: words::Difference| {
        if segment == added {
            difference.new
        } else {
            difference.old
        }
    };
    differences.into_iter().map(own_side).collect()
}

/// Pairs the nth removed line of a change with its nth added one.
fn replacement(document: &Document, segment: usize) -> Option<Replacement> {
    let kind = document.segments[segment].kind;
    let run_from = |start: usize, kind: Kind| {
        let onward = document.segments[start..].iter().take(RUN_UP);
        onward.take_while(|line| line.kind == kind).count()
    };
    let run_before = |end: usize, kind: Kind| {
        let backward = document.segments[..end].iter().rev().take(RUN_UP);
        backward.take_while(|line| line.kind == kind).count()
    };
    let first_added = if kind == Kind::Removed {
        segment + run_from(segment, Kind::Removed)
    } else if kind == Kind::Added {
        segment - run_before(segment, Kind::Added)
    } else {
        return None;
    };
    let removed_lines = run_before(first_added, Kind::Removed);
    let first_removed = first_added - removed_lines;
    let nth = segment
        - if kind == Kind::Added {
            first_added
        } else {
            first_removed
        };
    let has_pair = nth < removed_lines && nth < run_from(first_added, Kind::Added);
    has_pair.then_some(Replacement {
        removed: first_removed + nth,
        added: first_added + nth,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::File;

    #[test]
    fn a_diffs_lines_pair_in_order_and_only_if_they_are_alike() {
        let diff = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,3 @@\n\
            -due in ten days\n-one thing\n+due in two days\n+quite another\n+and more\n";
        let work = Work::read(&[File::new("change.diff", diff)]);
        let document = &work.documents[0];
        let mut changed = Vec::new();
        for segment in 0..document.len() {
            let words = changed_words(document, segment).into_iter();
            changed.extend(words.map(|bytes| &document.text(segment)[bytes]));
        }
        assert_eq!(changed, ["ten", "two"]);
    }
}
