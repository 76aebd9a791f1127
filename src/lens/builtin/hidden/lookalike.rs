//! Words that mix alphabets so as to pass for other words.

use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::{High, Medium};

/// Letters that scientists and others write among Latin ones on purpose.
const HONEST_LETTERS: &str = "αγσρνιυг";
/// The Cyrillic letters that look like a Latin one.
const CYRILLIC_TWINS: &str = "аеорсухіАВЕКМНОРСТХІ";
/// The Cyrillic and Greek letters that look like a zero.
const ZERO_TWINS: &str = "ОоΟο";
const DOMAIN_ENDINGS: [&str; 4] = ["com", "org", "net", "io"];

#[derive(Debug, PartialEq)]
struct Disguise {
    /// The first character that does not belong in the word.
    intruder: char,
    /// The word that a reader sees.
    appears_as: String,
}

/// Gives one fault for each word in `text` that is disguised.
pub fn find(text: &str, mut add: impl FnMut(Fault)) {
    if !text.chars().any(is_foreign) {
        return;
    }
    let is_in_word =
        |c: char| c.is_ascii_alphanumeric() || is_foreign(c) || ('À'..='ɏ').contains(&c);
    for mut word in text.split(|c| !is_in_word(c)) {
        let mut start = word.as_ptr().addr() - text.as_ptr().addr();
        let end = start + word.len();
        // The letter of an escape or a directive, as in "\nПривет", is not part of the word.
        if text[..start].ends_with(['\\', '%', '$', '&']) {
            word = word.trim_start_matches(|c: char| c.is_ascii());
            start = end - word.len();
        }
        let Some(Disguise {
            intruder,
            appears_as,
        }) = disguise(word, &text[end..])
        else {
            continue;
        };
        let code_point = u32::from(intruder);
        let says = format!(
            "\"{word}\" looks like \"{appears_as}\", but has U+{code_point:04X} from another alphabet"
        );
        let severity = if appears_as.is_ascii() { High } else { Medium };
        add(Fault::new(severity, says)
            .on(start..end)
            .suggesting(Some(appears_as)));
    }
}

/// How `word` is disguised, if it is. `after` is the text that follows it.
fn disguise(word: &str, after: &str) -> Option<Disguise> {
    let first_foreign = word.chars().find(|&c| is_foreign(c))?;
    let foreign = word.chars().filter(|&c| is_foreign(c)).count();
    let latin = word
        .chars()
        .filter(|&c| c.is_alphabetic() && !is_foreign(c))
        .count();
    if latin == 0 {
        let is_digit = |c: char| c.is_ascii_digit();
        let among_digits = word.starts_with(is_digit) && word.ends_with(is_digit);
        if foreign == 1 && among_digits && ZERO_TWINS.contains(first_foreign) {
            return Some(Disguise {
                intruder: first_foreign,
                appears_as: word.replace(first_foreign, "0"),
            });
        }
        // A word in one alphabet is honest, except as the name in an address.
        if !continues_an_address(after) {
            return None;
        }
    }
    let mostly_cyrillic = foreign > latin && ('Ѐ'..='ӿ').contains(&first_foreign);
    if mostly_cyrillic && let Some(disguise) = as_cyrillic(word) {
        return Some(disguise);
    }
    let in_latin = |c| {
        if is_foreign(c) {
            passes_for(c)
        } else {
            Some(c)
        }
    };
    let appears_as = word.chars().map(in_latin).collect::<Option<_>>()?;
    Some(Disguise {
        intruder: first_foreign,
        appears_as,
    })
}

/// A Cyrillic word with Latin letters in it, if each of those has a Cyrillic twin.
fn as_cyrillic(word: &str) -> Option<Disguise> {
    let intruder = word.chars().find(char::is_ascii_alphabetic)?;
    let in_cyrillic = |c: char| {
        if !c.is_ascii_alphabetic() {
            return Some(c);
        }
        CYRILLIC_TWINS
            .chars()
            .find(|&twin| passes_for(twin) == Some(c))
    };
    let appears_as = word.chars().map(in_cyrillic).collect::<Option<_>>()?;
    Some(Disguise {
        intruder,
        appears_as,
    })
}

fn continues_an_address(after: &str) -> bool {
    let Some(rest) = after.strip_prefix(['.', '@']) else {
        return false;
    };
    DOMAIN_ENDINGS.iter().any(|ending| rest.starts_with(ending))
}

/// Whether `c` is a Greek, Cyrillic, Armenian, Cherokee or mathematical letter.
fn is_foreign(c: char) -> bool {
    matches!(c, '\u{370}'..='\u{58f}' | '\u{13a0}'..='\u{13ff}' | '\u{1d400}'..='\u{1d7ff}')
        && c.is_alphanumeric()
}

/// The ASCII letter that `c` can be mistaken for.
fn passes_for(c: char) -> Option<char> {
    let mut buffer = [0; 4];
    let mut skeleton = unicode_security::skeleton(c.encode_utf8(&mut buffer));
    let plain = skeleton.next()?;
    if !plain.is_ascii_alphabetic() || skeleton.next().is_some() || HONEST_LETTERS.contains(c) {
        return None;
    }
    // Unicode gives a capital I the same skeleton as a small l.
    if plain == 'l' && c.is_uppercase() {
        Some('I')
    } else {
        Some(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn appears_as(word: &str, after: &str) -> Option<String> {
        disguise(word, after).map(|disguise| disguise.appears_as)
    }

    #[test]
    fn a_mixed_word_appears_in_the_alphabet_of_most_of_its_letters() {
        assert_eq!(appears_as("p\u{430}ypal", "").unwrap(), "paypal");
        assert_eq!(appears_as("дoм", "").unwrap(), "д\u{43e}м");
        assert_eq!(appears_as("1\u{41e}0", "").unwrap(), "100");
    }

    #[test]
    fn a_word_in_one_alphabet_is_honest_outside_an_address() {
        assert_eq!(appears_as("сор", " "), None);
        assert_eq!(appears_as("сор", ".com").unwrap(), "cop");
        assert_eq!(appears_as("TNFα", ""), None);
    }
}
