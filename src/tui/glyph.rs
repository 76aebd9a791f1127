//! Text as terminal cells: what each piece looks like, how wide it is, and where rows break.
//! Offsets are bytes.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::printable;

/// The marks of direction in right-to-left text. They take no room, and need no stand-in.
const DIRECTION_MARKS: [char; 3] = ['\u{200e}', '\u{200f}', '\u{61c}'];

/// What is drawn for one character, with its accents.
pub struct Glyph<'a> {
    /// The byte of the text at which it starts.
    pub at: usize,
    pub symbol: Cow<'a, str>,
    /// In cells.
    pub width: usize,
    /// The symbol is a run of one-cell characters that stands for something unprintable.
    pub is_mark: bool,
}

impl<'a> Glyph<'a> {
    fn printable(at: usize, symbol: impl Into<Cow<'a, str>>, width: usize) -> Self {
        Self {
            at,
            symbol: symbol.into(),
            width,
            is_mark: false,
        }
    }

    fn mark(at: usize, symbol: String) -> Self {
        Self {
            at,
            width: symbol.chars().count(),
            symbol: symbol.into(),
            is_mark: true,
        }
    }
}

/// Whether these bytes are all printable ASCII, in which each byte is one cell.
pub fn is_plain(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| (b' '..=b'~').contains(byte))
}

pub fn glyphs(text: &str, range: Range<usize>) -> impl Iterator<Item = Glyph<'_>> {
    let mut next = range.start;
    std::iter::from_fn(move || {
        let at = next;
        let rest = text.get(at..range.end)?;
        let bytes = rest.as_bytes();
        // An accent may follow any letter, but none is ASCII.
        if is_plain(bytes.get(..1)?) && bytes.get(1).is_none_or(u8::is_ascii) {
            next += 1;
            return Some(Glyph::printable(at, &rest[..1], 1));
        }
        let (glyph, length) = cluster_glyph(text, at, rest.graphemes(true).next()?);
        next += length;
        Some(glyph)
    })
}

/// The glyph that starts the cluster at byte `at` of `text`, and how many bytes it stands for.
/// An unprintable character is a glyph by itself, even inside a cluster.
fn cluster_glyph<'a>(text: &str, at: usize, cluster: &'a str) -> (Glyph<'a>, usize) {
    let mut symbol = cluster;
    for (offset, character) in cluster.char_indices() {
        let Some(mark) = printable::mark(text, at + offset, character) else {
            continue;
        };
        if offset == 0 {
            let mark = if character == '\t' {
                "    ".into()
            } else {
                mark
            };
            return (Glyph::mark(at, mark), character.len_utf8());
        }
        symbol = &cluster[..offset];
        break;
    }
    let glyph = match symbol.width() {
        // An accent with no letter is shown on a dotted circle.
        0 if !symbol.starts_with(DIRECTION_MARKS) => Glyph::printable(at, format!("◌{symbol}"), 1),
        width => Glyph::printable(at, symbol, width),
    };
    (glyph, symbol.len())
}

/// In cells.
pub fn width(text: &str) -> usize {
    glyphs(text, 0..text.len()).map(|glyph| glyph.width).sum()
}

/// A place where a row may end.
struct Break {
    /// The byte that the next row would start at.
    at: usize,
    /// The cells of the row before it.
    cells: usize,
}

/// The row that is being filled.
#[derive(Default)]
struct OpenRow {
    cells: usize,
    last_break: Option<Break>,
    /// Whether its line has more than indentation so far.
    has_words: bool,
}

/// The byte at which each row starts. There is always a first, at 0.
pub fn wrap(text: &str, width: usize) -> Vec<usize> {
    let mut starts = vec![0];
    if text.len() <= width && is_plain(text.as_bytes()) {
        return starts;
    }
    let mut breaks = unicode_linebreak::linebreaks(text)
        .map(|(at, _)| at)
        .peekable();
    let mut row = OpenRow::default();
    for glyph in glyphs(text, 0..text.len()) {
        let here = |row: &OpenRow| Break {
            at: glyph.at,
            cells: row.cells,
        };
        while let Some(at) = breaks.next_if(|&at| at <= glyph.at) {
            if at == glyph.at && row.has_words {
                row.last_break = Some(here(&row));
            }
        }
        // One space may hang past the edge, so that no row starts with the gap between two words.
        let hangs = glyph.symbol == " " && row.cells <= width && row.has_words;
        while row.cells > 0 && row.cells + glyph.width > width && !hangs {
            let end = row.last_break.take().unwrap_or(here(&row));
            starts.push(end.at);
            row.cells -= end.cells;
        }
        row.cells += glyph.width;
        row.has_words |= !glyph.symbol.starts_with(' ');
        if text.as_bytes()[glyph.at] == b'\n' && glyph.at + 1 < text.len() {
            starts.push(glyph.at + 1);
            row = OpenRow::default();
        }
    }
    starts
}

/// The bytes of one row of a wrapped text.
pub fn row(text: &str, starts: &[usize], row: usize) -> Range<usize> {
    starts[row]..starts.get(row + 1).copied().unwrap_or(text.len())
}

/// The row of a wrapped text that holds a byte.
pub fn row_of(starts: &[usize], offset: usize) -> usize {
    starts
        .partition_point(|&start| start <= offset)
        .saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_break_between_words_and_within_a_word_that_is_too_long() {
        assert_eq!(wrap("one two three", 7), [0, 8]);
        assert_eq!(wrap("abcdefgh", 3), [0, 3, 6]);
        assert_eq!(wrap("a\nb", 10), [0, 2]);
    }

    #[test]
    fn widths_are_in_cells() {
        assert_eq!(width("e\u{301}"), 1);
        assert_eq!(width("日本"), 4);
        assert_eq!(width("a\tb"), 6);
        assert_eq!(width("\u{301}"), 1);
    }
}
