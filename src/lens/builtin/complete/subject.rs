//! One work document beside its source, and whether the two should be in different languages.

use foldhash::HashSet;

use super::words::{is_common_english, words};
use crate::lens::builtin::select::{Pair, pairs};
use crate::work::{Document, Language, Layout, Position, Work};

/// How many pairs are read to tell a translation from a revision.
const SAMPLED_PAIRS: usize = 200;
/// A text with this many words, and no common English one, is in another language.
const TELLING_WORDS: usize = 12;

pub struct Subject<'a> {
    pub work: &'a Work,
    /// The document's index in the work.
    pub index: usize,
    pub document: &'a Document,
    /// None if the document holds its own source.
    pub source: Option<&'a Document>,
    pub language: Option<Language>,
    /// Its words should not be its source's.
    pub is_translation: bool,
}

impl<'a> Subject<'a> {
    pub fn new(work: &'a Work, index: usize) -> Self {
        let document = &work.documents[index];
        let language = work.language(index);
        let sample = || pairs(work, index).take(SAMPLED_PAIRS);
        let is_translation = match (&language, work.source_language(index)) {
            (Some(to), Some(from)) => to.code() != from.code(),
            // A source that names no language, as a gettext catalogue's, is most often English.
            (Some(to), None) => to.code() != "en" || is_foreign(sample()),
            // A table of figures is right to be the same as its source.
            (None, _) if document.layout == Layout::Grid => false,
            (None, _) if is_partly_rewritten(work, index) => false,
            (None, _) => !is_revision(pairs(work, index)),
        };
        Self {
            work,
            index,
            document,
            source: document.source.map(|source| &work.documents[source]),
            language,
            is_translation,
        }
    }

    pub fn at(&self, segment: usize) -> Position {
        Position {
            document: self.index,
            segment,
        }
    }

    /// A segment of the file that holds its source.
    pub fn in_source(&self, segment: usize) -> Position {
        Position {
            document: self.document.source.unwrap_or(self.index),
            segment,
        }
    }

    /// In a format that we do not know, a line may be code, which is right to be left as it is.
    pub fn is_in_known_formats(&self) -> bool {
        self.document.is_in_known_format() && self.source.is_none_or(Document::is_in_known_format)
    }

    /// Whether its segments can be judged by their sources.
    pub fn is_comparable(&self) -> bool {
        self.document.paired && self.is_in_known_formats()
    }
}

/// Whether the sources are in another language than English.
fn is_foreign<'a>(pairs: impl Iterator<Item = Pair<'a>>) -> bool {
    let words: Vec<_> = pairs.flat_map(|pair| words(pair.source)).collect();
    words.len() >= TELLING_WORDS && !words.iter().any(|word| is_common_english(word))
}

/// Whether prose keeps most of its source's lines, and has dropped, added or rewritten others.
fn is_partly_rewritten(work: &Work, index: usize) -> bool {
    let document = &work.documents[index];
    if document.layout != Layout::Prose {
        return false;
    }
    let all = pairs(work, index).count();
    let same = pairs(work, index).filter(|pair| pair.text == pair.source);
    let same = same.count();
    document.revised || (same < all && same * 2 > all)
}

/// Whether the segments that differ from their sources keep most of their words. A plain copy has
/// revised nothing.
fn is_revision<'a>(pairs: impl Iterator<Item = Pair<'a>>) -> bool {
    let mut all = 0;
    let mut kept = 0;
    let mut any_changed = false;
    for pair in pairs
        .filter(|pair| pair.text != pair.source)
        .take(SAMPLED_PAIRS)
    {
        any_changed = true;
        let written: HashSet<_> = words(pair.text).collect();
        for word in words(pair.source) {
            all += 1;
            kept += usize::from(written.contains(word));
        }
    }
    any_changed && kept * 2 >= all
}
