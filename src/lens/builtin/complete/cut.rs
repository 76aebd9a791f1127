//! Whether a text stops before its source does.

use super::plurals::general_form;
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
/// Prose is translated more closely than a product's strings, so a smaller loss tells.
const LOST_SENTENCE: f64 = 0.76;
/// A full stop after less than this ends an abbreviation or a number, and no sentence.
const SHORTEST_SENTENCE: f64 = 15.0;
/// A word before a full stop that is this short, and has a capital, may be one such as "Mrs".
const LONGEST_TITLE: usize = 3;
const BRACKETS: [(char, char); 2] = [('[', ']'), ('(', ')')];
/// How many pairs it takes to learn how long this file's translations are, and how many are read.
const TELLING_PAIRS: std::ops::Range<usize> = 20..500;

/// What one document's texts should measure.
pub struct Lengths {
    /// The usual weight of a text, as a share of its source's.
    usual: f64,
    /// The last line of prose, which is where a model that runs out of tokens stops.
    last_line: Option<usize>,
    /// In translated prose, the usual share in the lines that have all of their sentences.
    usual_in_prose: Option<f64>,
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
            usual_in_prose: (is_prose && subject.is_translation).then(|| usual_when_whole(subject)),
        }
    }

    /// Says how a segment's text falls short of its source, if it does.
    pub fn shortfall(&self, segment: usize, text: &str, source: &str) -> Option<&'static str> {
        let (text, source) = comparable_forms(text, source);
        if is_elided(text, source) {
            return Some("a remark in brackets stands for part of the source");
        }
        if self.lacks_sentence(text, source) {
            return Some("this has fewer sentences than its source, and is much shorter");
        }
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

    fn lacks_sentence(&self, text: &str, source: &str) -> bool {
        let Some(usual) = self.usual_in_prose else {
            return false;
        };
        let source_weight = weight(source);
        source_weight >= PARAGRAPH
            && weight(text) < source_weight * usual * LOST_SENTENCE
            && text.trim_end_matches(CLOSERS).ends_with(SENTENCE_ENDS)
            && count_sentences(text) < count_full_sentences(source)
    }
}

fn usual_when_whole(subject: &Subject) -> f64 {
    let pairs = pairs(subject.work, subject.index).take(TELLING_PAIRS.end);
    let whole = pairs.filter(|pair| {
        pair.text != pair.source && count_sentences(pair.text) >= count_full_sentences(pair.source)
    });
    // The weights start level, so that a heading or two do not set the standard.
    let mut written = PARAGRAPH;
    let mut given = PARAGRAPH;
    for pair in whole {
        written += weight(pair.text);
        given += weight(pair.source);
    }
    (written / given).min(1.2)
}

/// Languages differ in how many plural forms they have, so only the general ones are compared.
fn comparable_forms<'a>(text: &'a str, source: &'a str) -> (&'a str, &'a str) {
    let Some(general) = general_form(source) else {
        return (text, source);
    };
    let last = text.rsplit('|').next().unwrap_or(text);
    (last.trim(), general)
}

/// Whether brackets that the source lacks stand where sentences are gone, as "[The rest is
/// unchanged.]" does in any language.
fn is_elided(text: &str, source: &str) -> bool {
    BRACKETS.into_iter().any(|(open, close)| {
        let Some((before, rest)) = text.split_once(open) else {
            return false;
        };
        let Some((_, after)) = rest.split_once(close) else {
            return false;
        };
        let before = before.trim_end();
        let stands_alone = before.is_empty() || before.ends_with(SENTENCE_ENDS);
        stands_alone
            && !source.contains([open, '（', '【'])
            && weight(before) + weight(after) < weight(source) * BROKEN_OFF
            && count_sentences(before) + count_sentences(after) < count_full_sentences(source)
    })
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

/// Counts only what is surely a sentence, where `count_sentences` counts all that may be one.
fn count_full_sentences(text: &str) -> usize {
    let is_title = |word: &str| word.len() <= LONGEST_TITLE && word.starts_with(char::is_uppercase);
    let mut count = 0;
    let mut start = 0;
    for (at, mark) in text.match_indices(SENTENCE_ENDS) {
        let after = text[at + mark.len()..].trim_start_matches(CLOSERS);
        let is_set_off = !mark.is_ascii() || after.is_empty() || after.starts_with(' ');
        let goes_on = after.trim_start().starts_with(char::is_lowercase);
        if !is_set_off || goes_on {
            continue;
        }
        let sentence = &text[start..at];
        start = at + mark.len();
        let last_word = sentence.rsplit([' ', '.']).next().unwrap_or_default();
        let is_abbreviated = !after.is_empty() && (is_title(last_word) || last_word.len() == 1);
        count += usize::from(weight(sentence) >= SHORTEST_SENTENCE && !is_abbreviated);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_full_stop_or_a_dense_script_is_not_a_cut() {
        let lengths = Lengths {
            usual: 1.0,
            last_line: None,
            usual_in_prose: None,
        };
        let source = "Your order has been sent and will arrive on Monday.";
        let is_cut = |text| lengths.shortfall(0, text, source).is_some();
        assert!(!is_cut("Die Bestellung ist unterwegs und kommt am Montag"));
        assert!(!is_cut("订单已发出，周一送达。"));
        assert!(is_cut("Die Bestellung ist"));
        assert!(is_cut("Ja."));
    }
}
