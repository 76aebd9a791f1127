//! The backslash escapes that JSON, C, gettext, Android and git share.

use std::ops::Range;

use super::escapes::OnPiece;

/// What follows a backslash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Escape {
    /// In bytes, without the backslash.
    pub length: usize,
    pub means: char,
}

/// Scans the bytes `within` of `raw`, in which a backslash starts an escape. `escape` is given
/// what follows each backslash. Returns whether it knew them all.
pub fn scan(
    raw: &str,
    within: Range<usize>,
    piece: &mut OnPiece,
    escape: impl Fn(&str) -> Option<Escape>,
) -> bool {
    const LONE_BACKSLASH: Escape = Escape {
        length: 0,
        means: '\\',
    };
    let mut at = within.start;
    let mut valid = true;
    while at < within.end {
        let backslash = memchr::memchr(b'\\', &raw.as_bytes()[at..within.end]);
        let plain_end = backslash.map_or(within.end, |found| at + found);
        if plain_end > at {
            piece(at..plain_end, &raw[at..plain_end]);
            at = plain_end;
            continue;
        }
        let known = escape(&raw[at + 1..within.end]);
        valid &= known.is_some();
        let Escape { length, means } = known.unwrap_or(LONE_BACKSLASH);
        let end = at + 1 + length;
        piece(at..end, means.encode_utf8(&mut [0; 4]));
        at = end;
    }
    valid
}

/// Reads `uXXXX`, with the second half of a surrogate pair if one follows.
pub fn utf16_escape(rest: &str) -> Option<Escape> {
    let first = utf16_unit(rest)?;
    let second = rest[5..].strip_prefix('\\').and_then(utf16_unit);
    let decoded = char::decode_utf16(std::iter::once(first).chain(second)).next()?;
    let means = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some(Escape {
        length: means.len_utf16() * r"\uXXXX".len() - 1,
        means,
    })
}

fn utf16_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix('u')?.get(..4)?;
    // The parser below would also take a sign.
    if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    u16::from_str_radix(digits, 16).ok()
}

/// Writes `\uXXXX`, twice for a character beyond 16 bits.
pub fn as_utf16_escape(c: char) -> String {
    c.encode_utf16(&mut [0; 2])
        .iter()
        .map(|unit| format!("\\u{unit:04x}"))
        .collect()
}

/// Reads an escape of one character that C and JSON both have.
pub fn letter_escape(letter: u8) -> Option<Escape> {
    let means = match letter {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'"' | b'\\' => letter.into(),
        _ => return None,
    };
    Some(Escape { length: 1, means })
}

/// Reads an escape of C's. An octal or hexadecimal one gives its byte as a character.
pub fn c_escape(rest: &str) -> Option<Escape> {
    let number = |prefix: usize, most_digits: usize, radix: u32| {
        let digits = rest[prefix..]
            .chars()
            .take(most_digits)
            .take_while(|digit| digit.is_digit(radix));
        let length = prefix + digits.count();
        let byte = u8::from_str_radix(&rest[prefix..length], radix).ok()?;
        Some(Escape {
            length,
            means: byte.into(),
        })
    };
    match rest.bytes().next()? {
        b'0'..=b'7' => number(0, 3, 8),
        b'x' => number(1, 2, 16),
        b'a' => Some(Escape {
            length: 1,
            means: '\x07',
        }),
        b'v' => Some(Escape {
            length: 1,
            means: '\x0b',
        }),
        letter => letter_escape(letter),
    }
}

/// The byte after the double-quoted string that opens at `start`. None if it is not closed.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surrogate_pair_is_one_character() {
        assert_eq!(as_utf16_escape('😀'), r"\ud83d\ude00");
        assert_eq!(
            utf16_escape(r"ud83d\ude00!"),
            Some(Escape {
                length: 11,
                means: '😀'
            })
        );
        assert_eq!(
            utf16_escape(r"u0041\u0042"),
            Some(Escape {
                length: 5,
                means: 'A'
            })
        );
        assert_eq!(utf16_escape("u+041"), None);
    }

    #[test]
    fn a_number_in_c_takes_only_so_many_digits() {
        assert_eq!(
            c_escape("1011"),
            Some(Escape {
                length: 3,
                means: 'A'
            })
        );
        assert_eq!(
            c_escape("x41F"),
            Some(Escape {
                length: 3,
                means: 'A'
            })
        );
        assert_eq!(c_escape("q"), None);
    }

    #[test]
    fn an_escaped_quote_does_not_end_a_string() {
        assert_eq!(string_end(br#""a\"b" c"#, 0), Some(6));
        assert_eq!(string_end(br#""a\"#, 0), None);
    }
}
