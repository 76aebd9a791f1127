//! The words of a text that a translator would translate.

use std::sync::LazyLock;

use foldhash::HashSet;

/// English words that other languages do not borrow, and that are seldom part of a name.
const COMMON_ENGLISH: &str = "about add again already and any are back been but cancel cannot \
    choose close confirm continue could create delete does done edit failed from goodbye has have \
    hello help hide how loading more must new next not please previous remove retry save search \
    select send settings should show sign that the there this thank thanks try unknown warning \
    welcome what when which will with would yes you your";

/// What may stand around a word. Any other mark makes it an address, a placeholder or code.
const PUNCTUATION: &str = ".,;:!?¡¿…()\"'“”„‘’«»*。、，！？：";

/// The runs between spaces that are nothing but two or more letters.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| c.is_whitespace() || "。、，".contains(c));
    let bare = runs.map(|run| run.trim_matches(|c| PUNCTUATION.contains(c)));
    bare.filter(|run| run.chars().nth(1).is_some() && run.chars().all(is_part_of_word))
}

/// Scripts such as Devanagari and Thai have marks that are no letters.
fn is_part_of_word(c: char) -> bool {
    c.is_alphabetic() || unicode_normalization::char::is_combining_mark(c)
}

pub fn is_common_english(word: &str) -> bool {
    static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON_ENGLISH.split(' ').collect());
    word.is_ascii() && COMMON.contains(word.to_ascii_lowercase().as_str())
}

/// About how many Latin letters a text is worth, so that lengths compare across scripts.
pub fn weight(text: &str) -> f64 {
    if text.is_ascii() {
        return text.len() as f64;
    }
    let of_character = |c| match c {
        '\u{3400}'..='\u{9fff}' => 3.2,
        '\u{ac00}'..='\u{d7af}' => 2.3,
        '\u{3040}'..='\u{30ff}' | '\u{1200}'..='\u{139f}' => 1.5,
        '\u{590}'..='\u{6ff}' => 1.25,
        _ => 1.0,
    };
    text.chars().map(of_character).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_placeholders_and_code_are_no_words() {
        let text = "See (https://a.example/help), {name}, %s or me@a.example: a user_id, “नमस्ते”.";
        assert_eq!(words(text).collect::<Vec<_>>(), ["See", "or", "नमस्ते"]);
    }
}
