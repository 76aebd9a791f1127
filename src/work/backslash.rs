//! The backslash escapes that JSON, C, gettext, Android and git share.

use std::ops::Range;

/// Scans text in which a backslash starts an escape. `escape` gets what follows one, and gives the bytes that it
/// takes and the character that they mean.
pub fn scan(
    raw: &str,
    within: Range<usize>,
    piece: &mut dyn FnMut(Range<usize>, &str),
    escape: impl Fn(&str) -> Option<(usize, char)>,
) -> bool {
    let (mut at, mut valid) = (within.start, true);
    while at < within.end {
        let end = memchr::memchr(b'\\', &raw.as_bytes()[at..within.end])
            .map_or(within.end, |found| at + found);
        if end > at {
            piece(at..end, &raw[at..end]);
            at = end;
            continue;
        }
        let known = escape(&raw[at + 1..within.end]);
        valid &= known.is_some();
        let (length, c) = known.unwrap_or((0, '\\'));
        piece(at..at + 1 + length, c.encode_utf8(&mut [0; 4]));
        at += 1 + length;
    }
    valid
}

/// `uXXXX` after a backslash, with the second half of a surrogate pair.
pub fn utf16_escape(rest: &str) -> Option<(usize, char)> {
    let unit = |text: &str| {
        let digits = text
            .strip_prefix('u')?
            .get(..4)
            .filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (first, second) = (
        unit(rest)?,
        rest.get(5..)
            .and_then(|rest| unit(rest.strip_prefix('\\')?)),
    );
    let c = char::decode_utf16([first].into_iter().chain(second))
        .next()?
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((c.len_utf16() * 6 - 1, c))
}

/// `\uXXXX`, twice for a character beyond 16 bits.
pub fn as_utf16_escape(c: char) -> String {
    c.encode_utf16(&mut [0; 2])
        .iter()
        .map(|unit| format!("\\u{unit:04x}"))
        .collect()
}

/// What follows a backslash in C. An octal or hex escape gives its byte as a character.
pub fn c_escape(rest: &str) -> Option<(usize, char)> {
    let number = |skip: usize, most: usize, radix: u32| {
        let digits = rest[skip..]
            .chars()
            .take(most)
            .take_while(|digit| digit.is_digit(radix))
            .count();
        u8::from_str_radix(&rest[skip..skip + digits], radix)
            .ok()
            .map(|byte| (skip + digits, byte.into()))
    };
    match rest.bytes().next()? {
        b'0'..=b'7' => number(0, 3, 8),
        b'x' => number(1, 2, 16),
        letter => b"ntrabfv\"\\"
            .iter()
            .position(|&known| known == letter)
            .map(|at| (1, b"\n\t\r\x07\x08\x0c\x0b\"\\"[at].into())),
    }
}

/// The byte after the double-quoted string that opens at `start`.
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
