//! Saying where words are, in the forms that findings carry.

use crate::packet::{Place, Placed};
use crate::work::model::{Document, Layout, Spot, Work};

impl Work {
    /// The place that [`Work::place`] finds at exactly `spot`. It says no more than it must.
    pub fn describe(&self, spot: Spot) -> Place {
        let document = &self.documents[spot.document];
        let mut at = by_key_or_line(document, spot);
        let words = self.words(spot);
        if !words.is_empty() {
            let earlier = earlier_matches(document, spot, &words);
            at.quote = Some(words);
            match earlier {
                Some(0) => {}
                Some(earlier) => at.occurrence = Some(earlier + 1),
                // Words that overlap an earlier match of themselves have no number, so the quote grows to the left.
                None if spot.start > 0 => {
                    let start = document
                        .text(spot.first)
                        .floor_char_boundary(spot.start - 1);
                    return self.describe(Spot { start, ..spot });
                }
                None => return at,
            }
        }
        let names_a_segment = at.key.is_some() || at.line.is_some();
        if names_a_segment && self.place(&at) == Some(spot) {
            return at;
        }
        at.segment = Some(spot.first + 1);
        if self.place(&at) != Some(spot) {
            at.file = Some(document.name.clone());
        }
        at
    }

    /// The text at `spot`, with a line feed between segments.
    pub fn words(&self, spot: Spot) -> String {
        let document = &self.documents[spot.document];
        if spot.first == spot.last {
            let words = document.text(spot.first).get(spot.start..spot.end);
            return words.unwrap_or_default().into();
        }
        let joined = document.join(spot.first..spot.last + 1);
        let end = joined.start_of(spot.last - spot.first) + spot.end;
        joined.text.get(spot.start..end).unwrap_or_default().into()
    }

    /// `spot` as the wire format gives it: in characters from the start of its first segment.
    pub fn placed(&self, spot: Spot) -> Placed {
        let document = &self.documents[spot.document];
        let characters = |segment, bytes| document.characters_before(segment, bytes);
        let before_last: usize = (spot.first..spot.last)
            .map(|segment| characters(segment, document.text(segment).len()) + 1)
            .sum();
        Placed {
            file: document.name.clone(),
            segment: spot.first + 1,
            start: characters(spot.first, spot.start),
            end: before_last + characters(spot.last, spot.end),
        }
    }
}

/// The file of `spot`, with its key if it has one, and otherwise its lines.
fn by_key_or_line(document: &Document, spot: Spot) -> Place {
    let file = match document.section_of(spot.first) {
        Some(changed_file) if document.layout == Layout::Diff => &changed_file.name,
        _ => &document.name,
    };
    let mut at = Place {
        file: Some(file.clone()),
        key: document.key(spot.first).map(Into::into),
        ..Place::default()
    };
    let first_line = document.segments[spot.first].line as usize;
    let last_line = document.segments[spot.last].line as usize;
    if at.key.is_none() && first_line > 0 {
        at.line = Some(first_line);
        at.end_line = (last_line > first_line).then_some(last_line);
    }
    at
}

/// How many matches of `words` come before `spot` in its segments. None if one overlaps it.
fn earlier_matches(document: &Document, spot: Spot, words: &str) -> Option<usize> {
    if document.is_long(spot.first) {
        let joined = document.joined();
        let start = joined.start_of(spot.first) + spot.start;
        return joined.count_before(words, &(spot.first..spot.last + 1), start);
    }
    let joined = document.join(spot.first..spot.last + 1);
    joined
        .text
        .match_indices(words)
        .position(|(start, _)| start == spot.start)
}
