//! Judges each segment by its source.

use super::cut::Lengths;
use super::subject::Subject;
use super::tally::{Gap, Tally};
use super::untranslated::Untranslated;
use super::{debris, leftover, refusal};
use crate::work::{Document, Kind, LITERAL, Layout, UNTRANSLATABLE};

/// What is written where a translation is still to come.
const STAND_INS: [&str; 3] = ["TODO", "TBD", "FIXME"];

/// Gives the number of segments that the source calls for.
pub fn check(subject: &Subject, tally: &mut Tally) -> usize {
    let document = subject.document;
    let untranslated = Untranslated::of(subject);
    let lengths = Lengths::of(subject);
    let mut code = CodeBlocks::default();
    let mut expected = 0;
    for segment in 0..document.len() {
        let at = subject.at(segment);
        let text = document.text(segment).trim();
        let source = subject.work.source_text(at).unwrap_or_default().trim();
        let is_code = document.layout == Layout::Prose && code.holds(text);
        if source.is_empty() || !is_called_for(subject, segment) {
            continue;
        }
        expected += 1;
        if document.segments[segment].kind == Kind::Missing {
            tally.add(Gap::Missing, at, "this string is missing");
        } else if is_empty(subject, segment, text, source) {
            tally.add(Gap::Empty, at, "this is empty, and its source is not");
        } else if document.has_flag(segment, "fuzzy") {
            tally.add(
                Gap::Fuzzy,
                at,
                "this is marked fuzzy, so programs ignore it",
            );
        } else if is_code {
            continue;
        } else if text == source {
            if untranslated.includes(text) {
                tally.add(Gap::Untranslated, at, "this is not translated");
            }
        } else if let Some(says) = refusal::in_place_of(text, source, subject.language.as_ref()) {
            tally.add(Gap::NotWork, at, says);
        } else if let Some(says) = debris::in_place_of(subject, segment, text, source) {
            tally.add(Gap::Debris, at, says);
        } else if refusal::has_chatter(text, source) {
            tally.add(Gap::Chatter, at, "this has a model's remark to its user");
        } else if let Some(says) = leftover::find(subject, text, source) {
            tally.add(Gap::Untranslated, at, says);
        } else if let Some(says) = lengths.shortfall(segment, text, source) {
            tally.add(Gap::CutShort, at, says);
        }
    }
    expected
}

fn is_called_for(subject: &Subject, segment: usize) -> bool {
    let document = subject.document;
    document.segments[segment].kind != Kind::Meta
        && !document.has_flag(segment, UNTRANSLATABLE)
        && !is_extension_note(document, segment)
        && !is_translators_note(document, segment)
}

/// JSON has no comments, so a note for translators goes under a key such as `@info`.
fn is_translators_note(document: &Document, segment: usize) -> bool {
    if document.layout != Layout::Strings || !document.name.ends_with(".json") {
        return false;
    }
    let key = document.key(segment).unwrap_or_default();
    let name = key.rsplit('.').next().unwrap_or_default();
    // A key that is its own text, such as "@mention", is a message.
    name.starts_with('@') && !name.contains(' ') && name != document.text(segment)
}

/// In a browser extension's `messages.json`, only each `message` is shown to people.
fn is_extension_note(document: &Document, segment: usize) -> bool {
    if document.name.rsplit('/').next() != Some("messages.json") {
        return false;
    }
    let key = document.key(segment).unwrap_or_default();
    let Some((name, field)) = key.split_once('.') else {
        return false;
    };
    let is_note = field == "description" || field.starts_with("placeholders.");
    is_note && !document.with_key(&format!("{name}.message")).is_empty()
}

fn is_empty(subject: &Subject, segment: usize, text: &str, source: &str) -> bool {
    let is_stand_in = STAND_INS.contains(&text) && source.contains(char::is_lowercase);
    text.is_empty() || is_stand_in || (text != source && is_no_string(subject, segment))
}

/// Whether JSON has a value such as `null` or `{}` where its source has a string.
fn is_no_string(subject: &Subject, segment: usize) -> bool {
    let Some(source) = subject.work.source_of(subject.at(segment)) else {
        return false;
    };
    subject.document.has_flag(segment, LITERAL)
        && !subject.work.documents[source.document].has_flag(source.segment, LITERAL)
}

/// Follows Markdown's fences from line to line.
#[derive(Default)]
struct CodeBlocks {
    is_open: bool,
}

impl CodeBlocks {
    fn holds(&mut self, line: &str) -> bool {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        self.is_open ^= is_fence;
        self.is_open || is_fence
    }
}
