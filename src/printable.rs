//! Outside text made safe for a terminal: what would act on the terminal, or mislead the eye, becomes a visible mark.

use std::borrow::Cow;

/// `text` as one line: line ends and tabs are marks too.
pub fn line(text: &str) -> Cow<'_, str> {
    replace_marked(text, &[])
}

/// `text` with its line feeds and tabs kept.
pub fn block(text: &str) -> Cow<'_, str> {
    replace_marked(text, &['\n', '\t'])
}

/// JSON with every marked character written as an escape, which reads back as the same value.
pub fn json(text: &str) -> Cow<'_, str> {
    replace(text, |at, c| {
        // JSON has already escaped the controls in its strings, so any that are left are its layout.
        if c <= '~' || mark(text, at, c).is_none() {
            return None;
        }
        let mut buffer = [0; 2];
        let units = c.encode_utf16(&mut buffer).iter();
        Some(units.map(|unit| format!("\\u{unit:04x}")).collect())
    })
}

/// What stands for `c`, which is at byte `at` of `text`, if it cannot be shown as itself.
/// The neighbours matter: a joiner is part of a Persian word or an emoji, and a trick between Latin letters.
pub fn mark(text: &str, at: usize, c: char) -> Option<String> {
    if (' '..='~').contains(&c) {
        return None;
    }
    let mut before = text[..at].chars().rev();
    let mut after = text[at + c.len_utf8()..].chars();
    let name = match c {
        '\n' => return Some("↵".into()),
        '\t' => return Some("→".into()),
        '\0'..='\x1f' => return char::from_u32(0x2400 + u32::from(c)).map(String::from),
        '\x7f' => return Some("␡".into()),
        '\u{200c}' | '\u{200d}' => {
            let previous = before.next();
            let next = after.next();
            let in_emoji =
                c == '\u{200d}' && previous.is_some_and(is_emoji) && next.is_some_and(is_emoji);
            if in_emoji || previous.is_some_and(is_spelled_with_joiners) {
                return None;
            }
            if c == '\u{200c}' { "ZWNJ" } else { "ZWJ" }
        }
        '\u{200e}' | '\u{200f}' | '\u{61c}' if is_near_rtl(text, at, c) => return None,
        '\u{fe0e}' | '\u{fe0f}' => {
            let in_keycap = after.next() == Some('\u{20e3}');
            if in_keycap
                || before
                    .next()
                    .is_some_and(|base| is_emoji(base) && !is_selector(base))
            {
                return None;
            }
            if c == '\u{fe0e}' { "VS15" } else { "VS16" }
        }
        c if is_selector(c) && before.next().is_some_and(is_ideograph) => return None,
        '\u{e0020}'..='\u{e007f}' if in_subdivision_flag(text, at) => return None,
        '\u{ad}' => "SHY",
        '\u{61c}' => "ALM",
        '\u{200b}' => "ZWSP",
        '\u{200e}' => "LRM",
        '\u{200f}' => "RLM",
        '\u{202a}' => "LRE",
        '\u{202b}' => "RLE",
        '\u{202c}' => "PDF",
        '\u{202d}' => "LRO",
        '\u{202e}' => "RLO",
        '\u{2060}' => "WJ",
        '\u{2066}' => "LRI",
        '\u{2067}' => "RLI",
        '\u{2068}' => "FSI",
        '\u{2069}' => "PDI",
        '\u{feff}' => "BOM",
        c if c.is_control() || is_selector(c) || is_invisible(c) => {
            return Some(format!("‹U+{:04X}›", u32::from(c)));
        }
        _ => return None,
    };
    Some(format!("‹{name}›"))
}

fn replace_marked<'a>(text: &'a str, keep: &[char]) -> Cow<'a, str> {
    replace(text, |at, c| {
        if keep.contains(&c) {
            None
        } else {
            mark(text, at, c)
        }
    })
}

/// Replaces each character that has a stand-in. Printable ASCII is never asked about.
fn replace(text: &str, stand_in: impl Fn(usize, char) -> Option<String>) -> Cow<'_, str> {
    let mut safe = String::new();
    let mut copied = 0;
    for (at, c) in text
        .char_indices()
        .filter(|(_, c)| !(' '..='~').contains(c))
    {
        if let Some(mark) = stand_in(at, c) {
            safe.push_str(&text[copied..at]);
            safe.push_str(&mark);
            copied = at + c.len_utf8();
        }
    }
    if copied == 0 {
        text.into()
    } else {
        (safe + &text[copied..]).into()
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180e}' | '\u{2028}' | '\u{2029}'
        | '\u{2061}'..='\u{206f}' | '\u{3164}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

fn is_emoji(c: char) -> bool {
    matches!(c, '©' | '®' | '\u{203c}' | '\u{2049}' | '\u{2122}'..='\u{2bff}' | '\u{3030}' | '\u{303d}' | '\u{3297}'
        | '\u{3299}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}')
}

/// Scripts that are spelled with joiners: Arabic and its relatives, and those of South Asia.
fn is_spelled_with_joiners(c: char) -> bool {
    matches!(c, '\u{620}'..='\u{dff}' | '\u{1780}'..='\u{18af}' | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// A direction mark has an honest use within a few words of right-to-left text.
fn is_near_rtl(text: &str, at: usize, c: char) -> bool {
    const NEAR: usize = 16;
    let before = text[..at].chars().rev().take(NEAR);
    let after = text[at + c.len_utf8()..].chars().take(NEAR);
    before.chain(after).any(is_rtl)
}

fn is_rtl(c: char) -> bool {
    c != '\u{61c}'
        && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Tag characters spell the flags of England, Scotland and Wales. Anywhere else they smuggle text.
fn in_subdivision_flag(text: &str, at: usize) -> bool {
    let is_tag = |c: &char| ('\u{e0020}'..='\u{e007f}').contains(c);
    // A flag is five letters and an end mark, and each tag takes four bytes.
    let start = at - 4 * text[..at].chars().rev().take(6).take_while(is_tag).count();
    let code: String = text[start..]
        .chars()
        .take(7)
        .take_while(is_tag)
        .map(|tag| char::from(tag as u8))
        .collect();
    text[..start].ends_with('🏴')
        && matches!(code.as_str(), "gbeng\x7f" | "gbsct\x7f" | "gbwls\x7f")
}
