//! Showing what differs between two texts, word by word.

use super::text::{Text, Tone};
use crate::reading::words::differences;

/// Both texts in one. What is gone reads `[-so-]` and what is new `{+so+}`, which needs no colour.
pub fn merged(old: &str, new: &str) -> Text {
    let mut text = Text::default();
    let mut copied = 0;
    for difference in differences(old, new) {
        text.push(&old[copied..difference.old.start], Tone::Plain);
        copied = difference.old.end;
        push_marked(&mut text, ["[-", "-]"], &old[difference.old], Tone::Deleted);
        push_marked(
            &mut text,
            ["{+", "+}"],
            &new[difference.new],
            Tone::Inserted,
        );
    }
    text.and(&old[copied..], Tone::Plain)
}

fn push_marked(text: &mut Text, [open, close]: [&str; 2], words: &str, tone: Tone) {
    if !words.is_empty() {
        text.push(open, Tone::Muted);
        text.push(words, tone);
        text.push(close, Tone::Muted);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_reads_without_colour() {
        assert_eq!(
            merged("in ten days", "in two days!").text,
            "in [-ten-]{+two+} days{+!+}"
        );
    }
}
