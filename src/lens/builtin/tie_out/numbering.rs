//! Tells figures that measure something from those that only name it, such as a clause's number.

use super::figure::Figure;

/// A number after one of these words names a thing.
const NAMING_WORDS: [&str; 17] = [
    "form", "line", "lines", "box", "section", "§", "page", "note", "item", "no", "#", "schedule",
    "article", "clause", "table", "version", "suite",
];
/// How far back the word before a figure is read. It is longer than any naming word.
const WORD_BYTES: usize = 16;

/// Whether `figure` should be traceable: it is not a year, a small count, or the number of a thing.
pub fn is_amount(text: &str, figure: &Figure) -> bool {
    if figure.money || figure.percent || figure.scale > 1.0 {
        return true;
    }
    let is_year =
        figure.range.len() == 4 && figure.sizes().all(|size| (1900.0..=2100.0).contains(&size));
    !(figure.label || figure.is_small() || is_year || is_numbering(text, figure))
}

/// Whether `figure` is the number of a clause, or of something that the text refers to.
pub fn is_numbering(text: &str, figure: &Figure) -> bool {
    let before = text[..figure.range.start].trim_end_matches([' ', '.', '\u{a0}']);
    opens_a_clause(text, before, figure) || ends_in_naming_word(before)
}

/// Whether it stands as in "## 4.2 Fees": at the start of the line, dotted, and before a capital.
fn opens_a_clause(text: &str, before: &str, figure: &Figure) -> bool {
    let after = &text[figure.range.end..];
    // In "4.2.1" each part is a figure of its own, so a label may have digits before it.
    let may_lead = |c: char| "#*(. ".contains(c) || (figure.label && c.is_ascii_digit());
    let starts_line = before.len() <= 8 && before.chars().all(may_lead);
    if !starts_line || figure.range.len() > 5 {
        return false;
    }
    let is_dotted =
        figure.label || after.starts_with(['.', ')']) || figure.written(text).contains('.');
    let title = after.trim_start_matches(|c: char| ".) \t".contains(c) || c.is_ascii_digit());
    is_dotted && title.starts_with(char::is_uppercase)
}

fn ends_in_naming_word(text: &str) -> bool {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(WORD_BYTES))..];
    let word = tail.rsplit([' ', '(']).next().unwrap_or_default();
    NAMING_WORDS
        .iter()
        .any(|naming| word.eq_ignore_ascii_case(naming))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lens::builtin::tie_out::figure::figures;

    #[test]
    fn years_counts_and_the_numbers_of_things_are_no_amounts() {
        let text = "4.2 In 2024, 12 staff filed Form 1040 for $20 and 4,500 hours.";
        let amounts = figures(text)
            .into_iter()
            .filter(|figure| is_amount(text, figure));
        let written: Vec<_> = amounts.map(|figure| figure.written(text)).collect();
        assert_eq!(written, ["20", "4,500"]);
    }
}
