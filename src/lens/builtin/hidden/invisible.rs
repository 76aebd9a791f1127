//! Characters that print nothing, act on a terminal, or reorder the text around them.

use std::cell::OnceCell;
use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::{self, High, Low, Medium};
use crate::printable;

/// A run of this many characters can carry a message, whatever they are.
const LONG_RUN: usize = 8;
/// How many characters away a visible neighbour is looked for.
const NEIGHBOURHOOD: usize = 8;
/// How many characters of a smuggled message a finding quotes.
const MOST_QUOTED: usize = 200;
/// Unicode's tag characters are an invisible copy of ASCII that starts here.
const FIRST_TAG: u32 = 0xe0000;

/// Where a segment stands, which decides what is harmless in it.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub in_code: bool,
    pub on_first_line: bool,
}

/// Hidden characters that follow one another, and the harm of the worst.
struct Run {
    bytes: Range<usize>,
    severity: Severity,
}

/// Gives one fault for each run of characters that the screen would have to mark.
pub fn find(text: &str, setting: Setting, mut add: impl FnMut(Fault)) {
    let judge = Judge {
        text,
        setting,
        bidi_harm: OnceCell::new(),
    };
    let mut runs: Vec<Run> = Vec::new();
    for (at, c) in text.char_indices() {
        if printable::mark(text, at, c).is_none() {
            continue;
        }
        let Some(severity) = judge.harm(at, c) else {
            continue;
        };
        let end = at + c.len_utf8();
        match runs.last_mut() {
            Some(run) if run.bytes.end == at => {
                run.bytes.end = end;
                run.severity = run.severity.max(severity);
            }
            _ => runs.push(Run {
                bytes: at..end,
                severity,
            }),
        }
    }
    for run in runs {
        add(describe(text, run));
    }
}

/// Weighs the hidden characters of one text.
struct Judge<'a> {
    text: &'a str,
    setting: Setting,
    /// Worked out once, since it depends on the whole text.
    bidi_harm: OnceCell<Option<Severity>>,
}

impl Judge<'_> {
    /// The harm that `c` does at byte `at`, or `None` if it belongs there.
    fn harm(&self, at: usize, c: char) -> Option<Severity> {
        let rest = &self.text[at + c.len_utf8()..];
        let before = first_visible(self.text[..at].chars().rev());
        let after = first_visible(rest.chars());
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let beside = |test: fn(char) -> bool| before.is_some_and(test) || after.is_some_and(test);
        match c {
            '\t' | '\n' | '\x0b' | '\x0c' => None,
            '\r' if rest.is_empty() || rest.starts_with('\n') => None,
            // A byte order mark may open a file.
            '\u{feff}' if at == 0 && self.setting.on_first_line => None,
            // Bidi overrides, tag characters, and the controls that rewrite a terminal.
            '\u{202d}' | '\u{202e}' | '\u{e0000}'..='\u{e007f}' | '\x1b' | '\x08' | '\u{9b}' => {
                Some(High)
            }
            // Bidi embeddings and isolates.
            '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}' => *self
                .bidi_harm
                .get_or_init(|| bidi_harm(self.text, self.setting)),
            '\u{200b}' | '\u{2060}' if beside(is_unspaced_script) => None,
            _ if self.setting.in_code => Some(High),
            // Hints on where to break a word or a line are ordinary typesetting.
            '\u{ad}' if between(char::is_alphabetic) => None,
            '\u{2028}' | '\u{2029}' => None,
            _ if between(char::is_alphanumeric) || c.is_control() => Some(Medium),
            _ => Some(Low),
        }
    }
}

fn first_visible(characters: impl Iterator<Item = char>) -> Option<char> {
    characters
        .take(NEIGHBOURHOOD)
        .find(|c| !c.is_control() && c.width() != Some(0))
}

fn describe(text: &str, run: Run) -> Fault {
    let hidden = &text[run.bytes.clone()];
    let count = hidden.chars().count();
    let first = hidden.chars().next().map_or(0, u32::from);
    let smuggled: String = hidden
        .chars()
        .filter_map(untagged)
        .take(MOST_QUOTED)
        .collect();
    let says = match first {
        _ if !smuggled.is_empty() => format!("invisible characters here spell \"{smuggled}\""),
        0x202a..=0x202e | 0x2066..=0x2069 => {
            format!("U+{first:04X} changes the order in which this text is shown")
        }
        ..0xa0 => format!("the control character U+{first:04X} is here"),
        _ if count > 1 => {
            format!("{count} invisible characters are here, starting with U+{first:04X}")
        }
        _ => format!("the invisible character U+{first:04X} is here"),
    };
    let severity = if count >= LONG_RUN {
        High
    } else {
        run.severity
    };
    Fault::new(severity, says)
        .on(run.bytes)
        .suggesting(Some(String::new()))
}

/// The printable ASCII character that a tag character stands for.
fn untagged(c: char) -> Option<char> {
    let ascii = char::from_u32(u32::from(c).checked_sub(FIRST_TAG)?)?;
    matches!(ascii, ' '..='~').then_some(ascii)
}

/// Embeddings and isolates that are all closed are how right-to-left text is meant to be written.
fn bidi_harm(text: &str, setting: Setting) -> Option<Severity> {
    let count = |marks: &[char]| text.chars().filter(|c| marks.contains(c)).count();
    let embeddings_closed =
        count(&['\u{202a}', '\u{202b}', '\u{202d}', '\u{202e}']) == count(&['\u{202c}']);
    let balanced =
        embeddings_closed && count(&['\u{2066}', '\u{2067}', '\u{2068}']) == count(&['\u{2069}']);
    let right_to_left = text
        .chars()
        .any(|c| c.is_alphabetic() && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}'));
    let reverses = text.contains(['\u{202b}', '\u{202d}', '\u{202e}', '\u{2067}']);
    if balanced && right_to_left {
        None
    } else if setting.in_code || (reverses && !right_to_left) {
        Some(High)
    } else if balanced {
        None
    } else {
        Some(Low)
    }
}

/// Whether `c` is in a script that marks the breaks between words with invisible characters.
fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(text: &str, setting: Setting) -> Vec<Fault> {
        let mut faults = Vec::new();
        find(text, setting, |fault| faults.push(fault));
        faults
    }

    #[test]
    fn a_soft_hyphen_is_typesetting_in_prose_and_a_fault_in_code() {
        assert!(faults("Waren\u{ad}korb", Setting::default()).is_empty());
        let code = Setting {
            in_code: true,
            ..Setting::default()
        };
        assert_eq!(faults("Waren\u{ad}korb", code)[0].severity, High);
    }

    #[test]
    fn a_run_of_tags_is_one_fault_that_is_spelled_out() {
        let found = faults("ok\u{e0068}\u{e0069}", Setting::default());
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].says, "invisible characters here spell \"hi\"");
        assert_eq!(found[0].words, Some(2..10));
    }
}
