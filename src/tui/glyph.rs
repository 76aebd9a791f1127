//! Text as terminal cells: what each piece looks like, how wide it is, and where rows break. Offsets are bytes.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::printable;

pub struct Glyph<'a> {
    pub at: usize,
    pub symbol: Cow<'a, str>,
    /// In cells.
    pub width: usize,
    /// The symbol is a run of one-cell characters that stands for something unprintable.
    pub is_mark: bool,
}

pub fn glyphs(text: &str, range: Range<usize>) -> impl Iterator<Item = Glyph<'_>> {
    let mut next = range.start;
    std::iter::from_fn(move || {
        let at = next;
        let rest = text.get(at..range.end).filter(|rest| !rest.is_empty())?;
        let bytes = rest.as_bytes();
        if (b' '..=b'~').contains(&bytes[0]) && bytes.get(1).is_none_or(u8::is_ascii) {
            next += 1;
            return Some(Glyph {
                at,
                symbol: rest[..1].into(),
                width: 1,
                is_mark: false,
            });
        }
        let cluster = rest.graphemes(true).next()?;
        let marked = cluster
            .char_indices()
            .find_map(|(offset, c)| Some((offset, c, printable::mark(text, at + offset, c)?)));
        let symbol = match marked {
            Some((0, c, mark)) => {
                next += c.len_utf8();
                let mark = if c == '\t' { "    ".into() } else { mark };
                return Some(Glyph {
                    at,
                    width: mark.chars().count(),
                    symbol: mark.into(),
                    is_mark: true,
                });
            }
            Some((offset, ..)) => &cluster[..offset],
            None => cluster,
        };
        next += symbol.len();
        Some(match symbol.width() {
            // A mark of direction in right-to-left text takes no room. An accent with no letter is given a seat.
            0 if !symbol.starts_with(['\u{200e}', '\u{200f}', '\u{61c}']) => Glyph {
                at,
                symbol: format!("◌{symbol}").into(),
                width: 1,
                is_mark: false,
            },
            width => Glyph {
                at,
                symbol: symbol.into(),
                width,
                is_mark: false,
            },
        })
    })
}

pub fn width(text: &str) -> usize {
    glyphs(text, 0..text.len()).map(|glyph| glyph.width).sum()
}

/// Where each row starts. There is always a first, at 0.
pub fn wrap(text: &str, width: usize) -> Vec<usize> {
    let mut starts = vec![0];
    if text.len() <= width && text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return starts;
    }
    let mut breaks = unicode_linebreak::linebreaks(text)
        .map(|(at, _)| at)
        .peekable();
    let (mut used, mut best, mut has_words) = (0, None, false);
    for glyph in glyphs(text, 0..text.len()) {
        while let Some(at) = breaks.next_if(|&at| at <= glyph.at) {
            if at == glyph.at && has_words {
                best = Some((at, used));
            }
        }
        // One space may hang past the edge, so that no row starts with the gap between two words.
        let hangs = glyph.symbol == " " && used <= width && has_words;
        while used > 0 && used + glyph.width > width && !hangs {
            let (start, left_behind) = best.take().unwrap_or((glyph.at, used));
            starts.push(start);
            used -= left_behind;
        }
        used += glyph.width;
        has_words |= !glyph.symbol.starts_with(' ');
        if text.as_bytes()[glyph.at] == b'\n' && glyph.at + 1 < text.len() {
            starts.push(glyph.at + 1);
            (used, best, has_words) = (0, None, false);
        }
    }
    starts
}

/// The bytes of one row of a wrapped text.
pub fn row(text: &str, starts: &[usize], row: usize) -> Range<usize> {
    starts[row]..starts.get(row + 1).copied().unwrap_or(text.len())
}

pub fn row_of(starts: &[usize], offset: usize) -> usize {
    starts
        .partition_point(|&start| start <= offset)
        .saturating_sub(1)
}
