//! What a broken pipeline leaves in a text's place: its key, bare marks, or the wrong encoding.

use super::subject::Subject;
use super::untranslated::without_code;
use super::words::{is_common_english, words};
use crate::work::Layout;

/// A word such as "and" or "of" may rightly become a mark.
const LONGEST_JOINING_WORD: usize = 3;
/// A source with this many words is not translated by the one word that names it.
const PHRASE_WORDS: usize = 3;

/// Says what is in a segment's place, if it is no writing at all. `text` differs from `source`.
pub fn in_place_of(
    subject: &Subject,
    segment: usize,
    text: &str,
    source: &str,
) -> Option<&'static str> {
    if has_lost_letters(text, source) || (is_misdecoded(text) && !is_misdecoded(source)) {
        return Some("this has letters that were lost to a wrong encoding");
    }
    if is_own_key(subject, segment, text, source) {
        return Some("this is the string's key, not its text");
    }
    let is_wordless = subject.is_translation && !text.contains(char::is_alphanumeric);
    (is_wordless && says_something(source)).then_some("this has no words, and its source has")
}

/// An encoder writes `?` or U+FFFD for each letter that it does not have.
fn has_lost_letters(text: &str, source: &str) -> bool {
    if text.contains('\u{fffd}') && !source.contains('\u{fffd}') {
        return true;
    }
    if !text.contains('?') || source.contains("??") {
        return false;
    }
    if source.contains(['?', '？', '؟']) {
        return text.contains("????");
    }
    let is_inside_word =
        |bytes: &[u8]| matches!(bytes, [b'A'..=b'Z' | b'a'..=b'z', b'?', b'a'..=b'z']);
    // An address has a question mark before its query.
    let mut runs = text.split(' ').filter(|run| !run.contains(['/', '=']));
    text.contains("??") || runs.any(|run| run.as_bytes().windows(3).any(is_inside_word))
}

/// Whether it has UTF-8 that was read as Latin-1, as in "GrÃ¼n".
fn is_misdecoded(text: &str) -> bool {
    let leads = text.match_indices(['Ã', 'Ð', 'Ñ', 'Ø', 'Ù', 'ã']);
    let mut followers = leads.filter_map(|(at, lead)| text[at + lead.len()..].chars().next());
    // A word may rightly end before a no-break space, a soft hyphen or a quotation mark.
    followers.any(|c| ('\u{80}'..='\u{bf}').contains(&c) && !"\u{a0}\u{ad}«»®".contains(c))
}

fn is_own_key(subject: &Subject, segment: usize, text: &str, source: &str) -> bool {
    if subject.document.layout != Layout::Strings {
        return false;
    }
    let key = subject.document.key(segment).unwrap_or_default();
    let is_key = key
        .strip_suffix(text)
        .is_some_and(|path| path.is_empty() || path.ends_with('.'));
    if !is_key || text.contains(' ') || !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    // A key may be a word that is also the right translation, as "status" is.
    let is_identifier = text.trim_end_matches('.').contains(['.', '_'])
        || (text.starts_with(char::is_lowercase) && text.contains(char::is_uppercase));
    let is_label = text.starts_with(char::is_lowercase) && words(source).count() >= PHRASE_WORDS;
    let is_english = subject.is_translation && is_common_english(text);
    (is_identifier || is_label || is_english) && !source.contains(text)
}

fn says_something(source: &str) -> bool {
    let is_joining =
        |word: &str| word.len() <= LONGEST_JOINING_WORD && !word.contains(char::is_uppercase);
    words(&without_code(source)).any(|word| !is_joining(word))
}
