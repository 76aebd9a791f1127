//! `hidden`: invisible, bidi and look-alike characters that change what a reader believes.

use std::ops::Range;

use super::{Fault, Report, documents};
use crate::packet::Severity::{self, High, Low, Medium};
use crate::printable;
use crate::work::{Kind, Layout, Position, Work};

pub fn look(work: &Work, report: &mut Report) {
    for (index, document) in documents(work) {
        let code = matches!(document.layout, Layout::Code | Layout::Diff);
        for (segment, about) in document.segments.iter().enumerate() {
            let text = document.text(segment);
            // A diff answers for the lines that it adds, the files that it names and its commit message.
            let changed = document.layout != Layout::Diff
                || matches!(about.kind, Kind::Added | Kind::Heading | Kind::Meta);
            if !changed
                || text.bytes().fold(true, |plain, byte| {
                    plain & (matches!(byte, b' '..=b'~' | b'\t' | b'\n'))
                })
            {
                continue;
            }
            let at = Position {
                document: index,
                segment,
            };
            invisible(text, code, about.line <= 1, &mut |fault| {
                report.add(at, fault)
            });
            lookalikes(text, &mut |fault| report.add(at, fault));
        }
    }
}

/// One finding for each run of characters that the screen would have to mark.
fn invisible(text: &str, code: bool, first_line: bool, add: &mut impl FnMut(Fault)) {
    let mut bidi = None;
    let mut runs: Vec<(Range<usize>, Severity)> = Vec::new();
    for (at, c) in text
        .char_indices()
        .filter(|&(at, c)| printable::mark(text, at, c).is_some())
    {
        let end = at + c.len_utf8();
        let visible =
            |c: &char| !c.is_control() && unicode_width::UnicodeWidthChar::width(*c) != Some(0);
        let (before, after) = (
            text[..at].chars().rev().take(8).find(visible),
            text[end..].chars().take(8).find(visible),
        );
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let severity = match c {
            '\t' | '\n' | '\x0b' | '\x0c' => continue,
            '\r' if matches!(text[end..].chars().next(), None | Some('\n')) => continue,
            '\u{feff}' if at == 0 && first_line => continue,
            '\u{202d}' | '\u{202e}' | '\u{e0000}'..='\u{e007f}' | '\x1b' | '\x08' | '\u{9b}' => {
                High
            }
            '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}' => {
                match *bidi.get_or_insert_with(|| bidi_harm(text, code)) {
                    Some(severity) => severity,
                    None => continue,
                }
            }
            '\u{200b}' | '\u{2060}' if before.into_iter().chain(after).any(has_no_spaces) => {
                continue;
            }
            _ if code => High,
            // Hints on where to break a word or a line are ordinary typesetting.
            '\u{ad}' if between(char::is_alphabetic) => continue,
            '\u{2028}' | '\u{2029}' => continue,
            _ if between(char::is_alphanumeric) || c.is_control() => Medium,
            _ => Low,
        };
        match runs.last_mut().filter(|(run, _)| run.end == at) {
            Some((run, worst)) => (run.end, *worst) = (end, severity.max(*worst)),
            None => runs.push((at..end, severity)),
        }
    }
    for (run, severity) in runs {
        let (hidden, count) = (&text[run.clone()], text[run.clone()].chars().count());
        let first = hidden.chars().next().map_or(0, u32::from);
        let tag = |c: char| {
            char::from_u32(u32::from(c).checked_sub(0xe0000)?).filter(|c| (' '..='~').contains(c))
        };
        let spelled: String = hidden.chars().filter_map(tag).take(200).collect();
        let says = match first {
            _ if !spelled.is_empty() => format!("invisible characters here spell \"{spelled}\""),
            0x202a..=0x202e | 0x2066..=0x2069 => {
                format!("U+{first:04X} changes the order in which this text is shown")
            }
            ..0xa0 => format!("the control character U+{first:04X} is here"),
            _ if count > 1 => {
                format!("{count} invisible characters are here, starting with U+{first:04X}")
            }
            _ => format!("the invisible character U+{first:04X} is here"),
        };
        // A long run can carry a message.
        let severity = if count >= 8 { High } else { severity };
        add(Fault::new(severity, says)
            .on(run)
            .suggesting(Some(String::new())));
    }
}

/// Embeddings and isolates that are all closed are how right-to-left text is meant to be written.
fn bidi_harm(text: &str, code: bool) -> Option<Severity> {
    let count = |marks: &[char]| text.chars().filter(|c| marks.contains(c)).count();
    let balanced = count(&['\u{202a}', '\u{202b}', '\u{202d}', '\u{202e}']) == count(&['\u{202c}'])
        && count(&['\u{2066}', '\u{2067}', '\u{2068}']) == count(&['\u{2069}']);
    let right_to_left = text
        .chars()
        .any(|c| c.is_alphabetic() && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}'));
    let reverses = count(&['\u{202b}', '\u{202d}', '\u{202e}', '\u{2067}']) > 0;
    match (balanced, right_to_left) {
        (true, true) => None,
        _ if code || reverses && !right_to_left => Some(High),
        (true, false) => None,
        (false, _) => Some(Low),
    }
}

/// Scripts that mark the breaks between words with invisible characters.
fn has_no_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Greek, Cyrillic, Armenian, Cherokee, and the mathematical alphabets.
fn is_foreign(c: char) -> bool {
    matches!(c, '\u{370}'..='\u{58f}' | '\u{13a0}'..='\u{13ff}' | '\u{1d400}'..='\u{1d7ff}')
        && c.is_alphanumeric()
}

/// The ASCII letter that `c` passes for. Greek letters that scientists write among Latin ones pass for none.
fn passes_for(c: char) -> Option<char> {
    let mut buffer = [0; 4];
    let mut shape = unicode_security::skeleton(c.encode_utf8(&mut buffer));
    let plain = shape.next().filter(|plain| {
        plain.is_ascii_alphabetic() && shape.next().is_none() && !"αγσρνιυг".contains(c)
    })?;
    Some(if plain == 'l' && c.is_uppercase() {
        'I'
    } else {
        plain
    })
}

fn lookalikes(text: &str, add: &mut impl FnMut(Fault)) {
    if !text.chars().any(is_foreign) {
        return;
    }
    for word in text
        .split(|c: char| !(c.is_ascii_alphanumeric() || is_foreign(c) || ('À'..='ɏ').contains(&c)))
    {
        let mut start = word.as_ptr().addr() - text.as_ptr().addr();
        // The letter of an escape or a directive, as in "\nПривет", is not part of the word.
        let escaped = text[..start].ends_with(['\\', '%', '$', '&'])
            && word.starts_with(|c: char| c.is_ascii());
        let word = if escaped {
            word.trim_start_matches(|c: char| c.is_ascii())
        } else {
            word
        };
        start += if escaped {
            text[start..].find(word).unwrap_or(0)
        } else {
            0
        };
        if let Some((odd, fix)) = disguised(word, &text[start + word.len()..]) {
            let says = format!(
                "\"{word}\" looks like \"{fix}\", but has U+{:04X} from another alphabet",
                u32::from(odd)
            );
            add(Fault::new(if fix.is_ascii() { High } else { Medium }, says)
                .on(start..start + word.len())
                .suggesting(Some(fix)));
        }
    }
}

/// The first character that does not belong in `word`, and the word as it appears.
fn disguised(word: &str, after: &str) -> Option<(char, String)> {
    let odd = word.chars().find(|&c| is_foreign(c))?;
    let count = |test: fn(char) -> bool| word.chars().filter(|&c| test(c)).count();
    let (foreign, latin) = (
        count(is_foreign),
        count(|c| c.is_alphabetic() && !is_foreign(c)),
    );
    let in_address = || {
        after.strip_prefix(['.', '@']).is_some_and(|rest| {
            ["com", "org", "net", "io"]
                .iter()
                .any(|end| rest.starts_with(end))
        })
    };
    let among_digits = foreign == 1
        && "ОоΟο".contains(odd)
        && word.starts_with(|c: char| c.is_ascii_digit())
        && word.ends_with(|c: char| c.is_ascii_digit());
    if latin == 0 && among_digits {
        return Some((odd, word.replace(odd, "0")));
    }
    if latin == 0 && !in_address() {
        return None;
    }
    let as_latin = || {
        Some((
            odd,
            word.chars()
                .map(|c| {
                    if is_foreign(c) {
                        passes_for(c)
                    } else {
                        Some(c)
                    }
                })
                .collect::<Option<_>>()?,
        ))
    };
    let as_cyrillic = || {
        let twin = |c: char| {
            "аеорсухіАВЕКМНОРСТХІ"
                .chars()
                .find(|&twin| passes_for(twin) == Some(c))
        };
        let fix = word
            .chars()
            .map(|c| {
                if c.is_ascii_alphabetic() {
                    twin(c)
                } else {
                    Some(c)
                }
            })
            .collect::<Option<_>>()?;
        Some((
            word.chars()
                .find(char::is_ascii_alphabetic)
                .filter(|_| ('Ѐ'..='ӿ').contains(&odd))?,
            fix,
        ))
    };
    if foreign > latin {
        as_cyrillic().or_else(as_latin)
    } else {
        as_latin()
    }
}
