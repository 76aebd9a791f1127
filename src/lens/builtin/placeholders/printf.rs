//! What a percent sign starts: printf in its C, Python, Java and Apple forms, `%x%`, `%{x}`, `%1`, or plain text.

use super::message::{Family, Message, name_at};

pub enum Percent<'a> {
    /// An empty name is a position given by order.
    Token {
        family: Family,
        length: usize,
        name: &'a str,
        takes: Option<char>,
    },
    /// So many bytes that mean nothing to us.
    Text(usize),
    Stray,
}

/// `text` starts with the sign, and `before` ends just ahead of it.
pub fn read<'a>(before: &str, text: &'a str, source: Option<&Message>) -> Percent<'a> {
    let rest = &text[1..];
    let expected = |family| source.is_none_or(|source| source.uses(family));
    let token = |family, length, name| Percent::Token {
        family,
        length,
        name,
        takes: None,
    };
    if rest.starts_with('%')
        || rest.starts_with('n') && !rest[1..].starts_with(|c: char| c.is_ascii_lowercase())
    {
        return Percent::Text(2);
    }
    if let Some(name) = rest.strip_prefix('{').map(name_at) {
        let ruby =
            expected(Family::Ruby) && rest[1 + name.len()..].starts_with('}') && !name.is_empty();
        return if ruby {
            token(Family::Ruby, name.len() + 3, name)
        } else {
            Percent::Text(1)
        };
    }
    if is_url_escape(before, rest) {
        return Percent::Text(3);
    }
    if let Some(name) = between_percents(rest, source) {
        return token(Family::Percents, name.len() + 2, name);
    }
    let after_number = before.ends_with(|c: char| c.is_ascii_digit());
    if let Some((length, name, takes)) = directive(rest) {
        // "100%ig" and "%50si" are words; "%ds" is a count of seconds.
        let in_word = rest[length..].starts_with(|c: char| c.is_ascii_lowercase())
            && !matches!(takes, 's' | 'd');
        let plain =
            name.is_empty() && (after_number || in_word || !expected(Family::Printf) && length > 1);
        if !plain || source.is_some_and(|source| source.uses(Family::Printf)) {
            return Percent::Token {
                family: Family::Printf,
                length: length + 1,
                name,
                takes: Some(takes),
            };
        }
    }
    match rest.as_bytes() {
        [b'1'..=b'9', next @ ..]
            if expected(Family::Qt)
                && !next
                    .first()
                    .is_some_and(|next| next.is_ascii_digit() || *next == b'$') =>
        {
            token(Family::Qt, 2, &rest[..1])
        }
        [
            b'Y' | b'y' | b'm' | b'B' | b'b' | b'H' | b'I' | b'M',
            next @ ..,
        ] if expected(Family::Date) && !next.first().is_some_and(u8::is_ascii_alphabetic) => {
            token(Family::Date, 2, &rest[..1])
        }
        _ => Percent::Stray,
    }
}

/// Whether what follows a sign is a directive that takes the next value.
pub fn is_ordered(rest: &str) -> bool {
    directive(rest).is_some_and(|(_, name, _)| name.is_empty())
}

/// The length after the sign, the name or position if it has one, and the kind of value that it takes.
fn directive(rest: &str) -> Option<(usize, &str, char)> {
    if let Some((name, _)) = rest
        .strip_prefix("#@")
        .and_then(|rest| rest.split_once('@'))
    {
        return Some((name.len() + 3, name, '@'));
    }
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let (name, after_name) = match rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((name, after)) if name == name_at(name) && !name.is_empty() => (name, after),
        _ if digits > 0 && rest[digits..].starts_with('$') => {
            (&rest[..digits], &rest[digits + 1..])
        }
        _ => ("", rest),
    };
    // The space flag is left out: "50% done" is far more common than "% d".
    let sized = after_name.trim_start_matches(['-', '+', '#', '0', ',', '\'']);
    let sized = sized.trim_start_matches(|c: char| c.is_ascii_digit() || c == '*');
    let precision = sized
        .strip_prefix('.')
        .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '*'));
    let sized = precision.unwrap_or(sized);
    let conversion = ["ll", "hh", "l", "h", "z", "q", "j", "L"]
        .iter()
        .find_map(|size| sized.strip_prefix(size))
        .unwrap_or(sized);
    let takes = match conversion.bytes().next()? {
        b's' | b'S' => 's',
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'D' | b'U' => 'd',
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => 'f',
        other @ (b'r' | b'@' | b'c' | b'p') => char::from(other),
        // Java's truth values and dates.
        other @ (b'b' | b't' | b'T') if !name.is_empty() => char::from(other),
        _ => return None,
    };
    Some((rest.len() - conversion.len() + 1, name, takes))
}

/// The name in `%name%`, unless those are two directives, as in `%s_%s` or `%dx%d`.
fn between_percents<'a>(rest: &'a str, source: Option<&Message>) -> Option<&'a str> {
    let (name, after) = rest.split_once('%')?;
    let expected = source.is_some_and(|source| source.uses(Family::Percents));
    let is_name =
        name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name == name_at(name);
    let could_be_printf = match directive(rest) {
        Some(_) if name.len() == 1 => name != "x" || after.starts_with(['%', 's', 'd']),
        Some((length, ..)) => {
            directive(after).is_some() || after.starts_with('%') && name.len() <= length + 1
        }
        None => false,
    };
    let in_printf = source.is_some_and(|source| source.uses(Family::Printf));
    (is_name && (expected || name.is_ascii() && !could_be_printf && !in_printf)).then_some(name)
}

fn is_url_escape(before: &str, rest: &str) -> bool {
    let hex = rest.len() >= 2
        && rest.as_bytes()[..2]
            .iter()
            .all(|byte| byte.is_ascii_digit() || (b'A'..=b'F').contains(byte));
    let recent = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
    hex && recent
        .rsplit(char::is_whitespace)
        .next()
        .is_some_and(|word| word.contains("://") || word.contains("mailto:"))
}

/// In a date format, such as `%b %d, %Y`, each language picks its own fields.
pub fn drop_dates(message: &mut Message, source: Option<&Message>) {
    if source.unwrap_or(message).uses(Family::Date) {
        message
            .tokens
            .iter_mut()
            .filter(|token| token.family == Family::Printf)
            .for_each(|token| token.family = Family::Date);
    }
}
