//! Whether a text stops before its source does.

use super::subject::Subject;
use super::words::weight;
use crate::lens::builtin::select::{last_written, pairs};
use crate::work::Layout;

const SENTENCE_ENDS: [char; 13] = [
    '.', '!', '?', '…', '。', '！', '？', '．', '؟', '۔', '।', '։', '።',
];
/// What may follow the end of a sentence.
const CLOSERS: [char; 11] = ['"', '\'', '”', '“', '’', '»', '«', ')', '」', '*', '_'];
/// Short texts differ too much in length between languages to be judged by it.
const SHORTEST_JUDGED: f64 = 30.0;
/// From this weight on, a source has more than one thing to say.
const PARAGRAPH: f64 = 80.0;
/// The shares of its expected length below which a text is cut short: if it stops in the middle
/// of a sentence, if it has fewer sentences than its source, and in any case.
const BROKEN_OFF: f64 = 0.65;
const FEWER_SENTENCES: f64 = 0.55;
const STUMP: f64 = 0.25;
/// How many pairs it takes to learn how long this file's translations are, and how many are read.
const TELLING_PAIRS: std::ops::Range<usize> = 20..500;

/// What one document's texts should measure.
pub struct Lengths {
    /// The usual weight of a text, as a share of its source's.
    usual: f64,
    /// The last line of prose, which is where a model that runs out of tokens stops.
    last_line: Option<usize>,
}

impl Lengths {
    pub fn of(subject: &Subject) -> Self {
        let pairs = pairs(subject.work, subject.index);
        let long = pairs.filter(|pair| pair.source.len() as f64 >= SHORTEST_JUDGED);
        let shares = long.map(|pair| weight(pair.text) / weight(pair.source));
        let mut shares: Vec<_> = shares.take(TELLING_PAIRS.end).collect();
        shares.sort_by(f64::total_cmp);
        let is_telling = shares.len() >= TELLING_PAIRS.start;
        let median = is_telling.then(|| shares[shares.len() / 2]);
        let is_prose = subject.document.layout == Layout::Prose;
        Self {
            // A file in which every text is cut must not set the standard.
            usual: median.map_or(1.0, |median| median.clamp(0.8, 1.2)),
            last_line: last_written(subject.document).filter(|_| is_prose),
        }
    }

    /// Says how a segment's text falls short of its source, if it does.
    pub fn shortfall(&self, segment: usize, text: &str, source: &str) -> Option<&'static str> {
        let is_broken_off = breaks_off(text, source);
        if is_broken_off && self.last_line == Some(segment) {
            return Some(STOPS_MIDWAY);
        }
        let source_weight = weight(source);
        let share = weight(text) / (source_weight * self.usual);
        // A language with no plurals may write one case where its source has several.
        if source_weight < SHORTEST_JUDGED || share >= BROKEN_OFF || source.contains("plural,") {
            return None;
        }
        if is_broken_off {
            return Some(STOPS_MIDWAY);
        }
        let lost_sentences = source_weight >= PARAGRAPH
            && share < FEWER_SENTENCES
            && count_sentences(text) < count_sentences(source);
        (lost_sentences || share < STUMP).then_some("this is much shorter than its source")
    }
}

pub const STOPS_MIDWAY: &str = "this stops in the middle of a sentence";

/// Whether the source ends a sentence, and the text does not.
pub fn breaks_off(text: &str, source: &str) -> bool {
    // Thai and Lao end a sentence with no mark.
    let is_open =
        |c: char| (c.is_alphanumeric() && !('\u{e00}'..='\u{eff}').contains(&c)) || c == ',';
    let source = source.trim_end().trim_end_matches(CLOSERS);
    source.ends_with(SENTENCE_ENDS) && text.trim_end().ends_with(is_open)
}

fn count_sentences(text: &str) -> usize {
    let pieces = text.split(SENTENCE_ENDS);
    pieces
        .filter(|piece| piece.contains(char::is_alphabetic))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_full_stop_or_a_dense_script_is_not_a_cut() {
        let lengths = Lengths {
            usual: 1.0,
            last_line: None,
        };
        let source = "Your order has been sent and will arrive on Monday.";
        let is_cut = |text| lengths.shortfall(0, text, source).is_some();
        assert!(!is_cut("Die Bestellung ist unterwegs und kommt am Montag"));
        assert!(!is_cut("订单已发出，周一送达。"));
        assert!(is_cut("Die Bestellung ist"));
        assert!(is_cut("Ja."));
    }
}
