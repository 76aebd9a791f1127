//! Finds a placeholder that was typed with full-width marks, stray spaces or other capitals.

use std::ops::Range;

/// How many starts are tried, which keeps the time linear.
const MOST_STARTS: usize = 256;
/// How far the full-width forms lie above their ASCII characters.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// The bytes of `text` that are nearly `wanted`, but not exactly.
pub fn find(text: &str, wanted: &str) -> Option<Range<usize>> {
    if wanted.len() < 2 {
        return None;
    }
    let first = wanted.chars().next()?;
    let starts = text.char_indices().filter(|&(_, c)| fold(c) == first);
    starts.take(MOST_STARTS).find_map(|(start, _)| {
        let end = start + loose_match(&text[start..], wanted)?;
        // In "50 % sind", the s belongs to a word.
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let ends_in_word = text[..end].ends_with(is_letter) && text[end..].starts_with(is_letter);
        (!ends_in_word && &text[start..end] != wanted).then_some(start..end)
    })
}

/// How many bytes at the start of `text` spell `wanted`, if spaces, width and case are ignored.
fn loose_match(text: &str, wanted: &str) -> Option<usize> {
    let mut characters = text.char_indices().filter(|(_, c)| !c.is_whitespace());
    let mut length = 0;
    for expected in wanted.chars().filter(|c| !c.is_whitespace()) {
        let (at, c) = characters.next()?;
        if fold(c) != fold(expected) {
            return None;
        }
        length = at + c.len_utf8();
    }
    Some(length)
}

fn fold(c: char) -> char {
    match c {
        '！'..='～' => char::from((u32::from(c) - FULL_WIDTH_OFFSET) as u8).to_ascii_lowercase(),
        '٪' => '%',
        _ => c.to_ascii_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_spaces_and_case_are_seen_through() {
        assert_eq!(find("a ％s b", "%s"), Some(2..6));
        assert_eq!(find("{ Name }", "{name}"), Some(0..8));
        assert_eq!(find("{name}", "{name}"), None);
        assert_eq!(find("50 % sind", "%s"), None);
    }
}
