//! What models and their APIs write when they have not done the work.

use std::sync::LazyLock;

use regex::Regex;

use crate::work::Language;

/// How much of a text is read. A refusal or an error shows itself at once.
const OPENING_BYTES: usize = 300;

/// A refusal speaks in the first person of the task, which the texts of a product seldom do.
const ENGLISH_REFUSAL: &str = concat!(
    r"\bI(?:'m| am|’m)? (?:can(?:no|'|’)t|can not|won(?:'|’)t(?: be able to)?|will not|unable to|not able to|must decline to) ",
    r"(?:help|assist|translate|comply|fulfill?|provide|do that|continue|complete|process)",
    r"|\b[Aa]s an AI\b|\b[Aa]s a (?:large )?language model\b",
    r"|^Please provide the (?:text|content|document|file)",
);
const OTHER_REFUSAL: &str = concat!(
    r"(?:[Ii]ch kann|kann ich) [^.]{0,60}nicht (?:helfen|übersetzen|behilflich|erfüllen|nachkommen)|\bAls KI\b",
    r"|[Jj]e ne (?:peux|suis) pas [^.]{0,30}(?:aider|traduire|répondre à cette)",
    r"|[Nn]o puedo (?:ayudar|traducir|cumplir)|[Nn]on posso (?:aiutar|tradurre)",
    r"|[Nn]ão posso (?:ajudar|traduzir)|[Яя] не могу (?:помочь|перевести|выполнить)",
    r"|お手伝いできません|我(?:无法|不能)(?:协助|帮助|翻译|满足)",
);
/// A source that says something like this may rightly be translated by a refusal's words.
const REGRET: &str = concat!(
    r"(?i)sorry|can(?:no|'|’)t|unable|won(?:'|’)t|\bAI\b|\bKI\b|\bIA\b|language model|provide|leider|leid\b|nicht|bitte",
    r"|désolé|\bne\b|veuillez|siento|puedo|posso|извин|не могу|できません|无法|不能",
);
const ERROR: &str = concat!(
    r#"^\[?\s*\{\s*["'](?:errors?|detail|error_code|statusCode)["']\s*:"#,
    r#"|^\{\s*["'](?:type|object|status)["']\s*:\s*["']error["']"#,
    r"|^(?:API )?Error(?: code)?: [45][0-9][0-9]\b|^Traceback \(most recent call last\)",
    r"|^[a-z_.]*[A-Z][A-Za-z]+(?:Error|Exception): |^HTTP/[0-9.]+ [45][0-9][0-9]\b",
    r"|\b(?:429 Too Many Requests|500 Internal Server Error|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)",
);
/// How a model hands over a translation.
const CHATTER: &str = concat!(
    r"^(?:[^.!:]{1,20}[.!,] )?(?:",
    r"(?:[Hh]ere(?: is|'s|’s| are)|[Bb]elow is) (?:the|your|a|my) [^.:]{0,30}translat",
    r"|[Hh]ier ist (?:die|Ihre|deine) [^.:]{0,20}Übersetzung|[Vv]oici (?:la|votre) traduction",
    r"|[Aa]quí (?:está|tienes?) la traducción|[Ee]cco la traduzione|[Aa]qui está a tradução",
    r"|[Вв]от (?:ваш )?перевод|[Oo]to tłumaczenie)",
    r"|^(?:[A-Z][a-z]+ )?[Tt]ranslat(?:ion|ed text):|^以下[はが是][^。]{0,20}(?:翻訳|翻译)",
);
/// A source that speaks of translation may rightly be translated by such words.
const TRANSLATION: &str = r"(?i)transl|übersetz|tradu|перев|tłumacz|vertal|翻訳|翻译|翻譯|번역";

struct Patterns {
    english_refusal: Regex,
    other_refusal: Regex,
    error: Regex,
}

/// Words are told apart by ASCII alone, which keeps the search fast in every script.
fn compile(pattern: &str) -> Regex {
    Regex::new(&pattern.replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid")
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns {
    english_refusal: compile(ENGLISH_REFUSAL),
    other_refusal: compile(OTHER_REFUSAL),
    error: compile(ERROR),
});

fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

fn regrets(source: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| compile(REGRET));
    PATTERN.is_match(opening(source))
}

/// Says what `text` is, if it is a refusal or an error that `source` does not account for.
/// `language` is the one that the text should be in.
pub fn in_place_of(text: &str, source: &str, language: Option<&Language>) -> Option<&'static str> {
    let is_new = |pattern: &Regex| pattern.is_match(opening(text)) && !pattern.is_match(source);
    if is_new(&PATTERNS.error) && !shares_first_word(text, source) {
        return Some(AN_ERROR);
    }
    let may_be_english = language.is_none_or(|language| language.code() == "en");
    let in_english = is_new(&PATTERNS.english_refusal) && !(may_be_english && regrets(source));
    let in_another = is_new(&PATTERNS.other_refusal) && !regrets(source);
    (in_english || in_another).then_some("this is a model's refusal, not the work")
}

/// Whether `text` opens with a model's words to its user, which `source` does not account for.
pub fn has_chatter(text: &str, source: &str) -> bool {
    static HANDS_OVER: LazyLock<Regex> = LazyLock::new(|| compile(CHATTER));
    static TOPIC: LazyLock<Regex> = LazyLock::new(|| compile(TRANSLATION));
    HANDS_OVER.is_match(opening(text)) && !TOPIC.is_match(opening(source))
}

pub const AN_ERROR: &str = "this is an error message, not the work";

/// The name of an error, such as `TypeError`, is kept when the words around it are translated.
fn shares_first_word(text: &str, source: &str) -> bool {
    let first = text.split(':').next().unwrap_or_default();
    !first.contains(' ') && source.contains(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_caught(text: &str, source: &str, language: &str) -> bool {
        in_place_of(text, source, Language::parse(language).as_ref()).is_some()
    }

    #[test]
    fn refusals_and_errors_are_caught() {
        for text in [
            "I'm sorry, but I can’t assist with that request.",
            "I am unable to translate this.",
            "Dabei kann ich leider nicht helfen.",
            r#"{"type":"error","error":{"type":"overloaded_error"}}"#,
            "Error code: 429 - {'error': {}}",
            "openai.RateLimitError: slow down",
        ] {
            assert!(is_caught(text, "Welcome back.", "de"), "{text}");
        }
    }

    #[test]
    fn a_source_may_itself_refuse() {
        assert!(!is_caught(
            "Ich kann dir nicht helfen.",
            "I can't help you.",
            "de"
        ));
        assert!(!is_caught(
            "I can't help you.",
            "Ich kann dir nicht helfen.",
            "en"
        ));
        assert!(is_caught(
            "I can't help with that.",
            "Sorry, no match.",
            "de"
        ));
    }
}
