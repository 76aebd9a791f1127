//! The source's own words in a text that is not the same as its source.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::subject::Subject;
use super::untranslated::{is_plain, without_code};
use super::words::{is_common_english, words};

/// This many of the source's words in a row are more than a name or a borrowed term.
const RUN_WORDS: usize = 5;
/// Other languages have these too, but not amid a run of their source's words.
const SHORT_ENGLISH: [&str; 5] = ["be", "is", "it", "of", "or"];

/// A quotation, such as a title or a program's message, may stay in its own language.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""[^"]*"|„[^“”]*[“”]|“[^”]*”|«[^»]*»|「[^」]*」|『[^』]*』|《[^》]*》"#;
    Regex::new(pattern).expect("the pattern is valid")
});
/// Such as `[RU]`, `(de-AT)`, `FR:` or `TODO:`.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:\[[A-Za-z_ -]{2,20}\]:?|\([a-z]{2}(?:[-_][A-Z]{2})?\)|[A-Z]{2}:|[a-z]{2}:|(?:TODO|TBD|FIXME):?)$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Says how much of `text` is still its source's, if any is that should not be.
pub fn find(subject: &Subject, text: &str, source: &str) -> Option<&'static str> {
    if is_tagged_copy(text, source) && (subject.is_translation || subject.language.is_none()) {
        return Some("this is its source with a tag, not a translation");
    }
    // Work in no stated language may be an answer, which is right to repeat its question.
    let is_foreign_letter = |c: char| c.is_alphabetic() && !c.is_ascii();
    let has_language = subject.language.is_some() || text.contains(is_foreign_letter);
    if !subject.is_translation || !has_language {
        return None;
    }
    let is_into_english = subject
        .language
        .as_ref()
        .is_some_and(|language| language.code() == "en");
    // Parsing is dear, so only a text that shares a run as it stands is read without its code.
    let is_left = shares_run(text, source, is_into_english)
        && shares_run(
            &unquoted(&without_code(text)),
            &without_code(source),
            is_into_english,
        );
    is_left.then_some("part of this is not translated")
}

fn is_tagged_copy(text: &str, source: &str) -> bool {
    let added = text.strip_suffix(source).or(text.strip_prefix(source));
    added.is_some_and(|added| TAG.is_match(added.trim()))
}

fn unquoted(text: &str) -> Cow<'_, str> {
    QUOTED.replace_all(text, " ")
}

/// Close languages, such as Danish and Norwegian, share runs of words. So a run counts only if it
/// is English, or is in a text that should be.
fn shares_run(text: &str, source: &str, is_into_english: bool) -> bool {
    let is_english = |word: &str| is_common_english(word) || SHORT_ENGLISH.contains(&word);
    if !is_into_english && !words(text).any(is_english) {
        return false;
    }
    let written: Vec<_> = words(text).collect();
    let given: Vec<_> = words(source).collect();
    let given_runs: HashSet<_> = given.windows(RUN_WORDS).collect();
    let mut shared = written
        .windows(RUN_WORDS)
        .filter(|run| given_runs.contains(run));
    shared.any(|run| {
        let plain = run.iter().filter(|word| is_plain(word)).count();
        // A title has capitals on all but its small words.
        let is_sentence = plain + 1 >= RUN_WORDS;
        is_sentence && (is_into_english || run.iter().any(|word| is_english(word)))
    })
}
