//! What a percent sign starts: printf in its C, Python, Java and Apple forms, `%x%`, `%{x}`, `%1`,
//! a field of a date, or plain text.

use super::syntax::{Family, Message, ValueKind, name_at};

/// C's modifiers for the size of a value. Where one starts another, the longer comes first.
const SIZES: [&str; 8] = ["ll", "hh", "l", "h", "z", "q", "j", "L"];
/// The space flag is left out, since "50% done" is far more common than "% d".
const FLAGS: [char; 6] = ['-', '+', '#', '0', ',', '\''];
/// How far back the start of an address is looked for.
const LONGEST_URL_BYTES: usize = 200;

/// Lengths are in bytes, with the sign.
#[derive(Debug, PartialEq)]
pub enum Percent<'a> {
    Token {
        family: Family,
        length: usize,
        /// Empty where the position is given by order.
        name: &'a str,
        takes: Option<ValueKind>,
    },
    Text {
        length: usize,
    },
    /// A sign that starts nothing.
    Stray,
}

#[derive(Debug, PartialEq)]
struct Directive<'a> {
    /// In bytes, without the sign.
    length: usize,
    /// Its name or position, or empty if it states neither.
    name: &'a str,
    takes: ValueKind,
}

/// Reads the sign that `text` starts with. `before` is all that comes ahead of it.
pub fn read<'a>(before: &str, text: &'a str, source: Option<&Message>) -> Percent<'a> {
    let rest = &text[1..];
    let is_expected = |family| source.is_none_or(|source| source.uses(family));
    let token = |family, length, name| Percent::Token {
        family,
        length,
        name,
        takes: None,
    };

    let is_line_break = rest
        .strip_prefix('n')
        .is_some_and(|after| !starts_in_lower_case(after));
    if rest.starts_with('%') || is_line_break {
        return Percent::Text { length: 2 };
    }
    if let Some(inside) = rest.strip_prefix('{') {
        let name = name_at(inside);
        if is_expected(Family::Ruby) && !name.is_empty() && inside[name.len()..].starts_with('}') {
            return token(Family::Ruby, "%{}".len() + name.len(), name);
        }
        return Percent::Text { length: 1 };
    }
    if is_url_escape(before, rest) {
        return Percent::Text { length: 3 };
    }
    if let Some(name) = name_between_percents(rest, source) {
        return token(Family::Percents, "%%".len() + name.len(), name);
    }
    if let Some(directive) = directive(rest)
        && is_meant(&directive, before, rest, source)
    {
        return Percent::Token {
            family: Family::Printf,
            length: 1 + directive.length,
            name: directive.name,
            takes: Some(directive.takes),
        };
    }
    match rest.as_bytes() {
        [b'1'..=b'9', b'0'..=b'9' | b'$', ..] => Percent::Stray,
        [b'1'..=b'9', ..] if is_expected(Family::Qt) => token(Family::Qt, 2, &rest[..1]),
        [_, next, ..] if next.is_ascii_alphabetic() => Percent::Stray,
        [b'Y' | b'y' | b'm' | b'B' | b'b' | b'H' | b'I' | b'M', ..]
            if is_expected(Family::Date) =>
        {
            token(Family::Date, 2, &rest[..1])
        }
        _ => Percent::Stray,
    }
}

/// Whether what follows a sign is a directive that states no name or position.
pub fn takes_next_value(rest: &str) -> bool {
    directive(rest).is_some_and(|directive| directive.name.is_empty())
}

/// In a date format, such as `%b %d, %Y`, what looks like printf is a field of the date, and each
/// language picks its own fields.
pub fn mark_date_fields(message: &mut Message, source: Option<&Message>) {
    if !source.unwrap_or(message).uses(Family::Date) {
        return;
    }
    for token in &mut message.tokens {
        if token.family == Family::Printf {
            token.family = Family::Date;
        }
    }
}

fn starts_in_lower_case(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
}

/// Whether what reads as a directive is meant as one. "100%ig" and "%50si" are words.
fn is_meant(directive: &Directive, before: &str, rest: &str, source: Option<&Message>) -> bool {
    if !directive.name.is_empty() || source.is_some_and(|source| source.uses(Family::Printf)) {
        return true;
    }
    let after_number = before.ends_with(|c: char| c.is_ascii_digit());
    // "%ds" and "%.3fs" are seconds, so letters may follow a precision and the commonest directives.
    let has_precision = directive.length > ".f".len() && rest[..directive.length].contains('.');
    let in_word = starts_in_lower_case(&rest[directive.length..])
        && !has_precision
        && !matches!(directive.takes, ValueKind::Text | ValueKind::Integer);
    // Where the source has no directive, only one as short as `%s` is believed.
    let unlike_source = source.is_some() && directive.length > 1;
    !(after_number || in_word || unlike_source)
}

/// The directive that follows a sign.
fn directive(rest: &str) -> Option<Directive<'_>> {
    // Apple's `%#@name@` refers to a plural rule.
    if let Some((name, _)) = rest
        .strip_prefix("#@")
        .and_then(|rest| rest.split_once('@'))
    {
        return Some(Directive {
            length: "#@@".len() + name.len(),
            name,
            takes: ValueKind::Object,
        });
    }
    let (name, after_name) = split_name(rest);
    let conversion = skip_modifiers(after_name);
    let is_named = !name.is_empty();
    let takes = match conversion.bytes().next()? {
        b's' | b'S' => ValueKind::Text,
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'D' | b'U' => ValueKind::Integer,
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => ValueKind::Float,
        b'r' => ValueKind::Repr,
        b'@' => ValueKind::Object,
        b'c' => ValueKind::Character,
        b'p' => ValueKind::Pointer,
        // With no position, these are likelier to be fields of a date than Java's directives.
        b'b' if is_named => ValueKind::Boolean,
        b't' if is_named => ValueKind::Time,
        b'T' if is_named => ValueKind::CapitalTime,
        _ => return None,
    };
    Some(Directive {
        length: rest.len() - conversion.len() + 1,
        name,
        takes,
    })
}

/// Splits off the `(name)` or `1$` that a directive may start with.
fn split_name(rest: &str) -> (&str, &str) {
    if let Some((name, after)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))
        && !name.is_empty()
        && name == name_at(name)
    {
        return (name, after);
    }
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    match rest[digits..].strip_prefix('$') {
        Some(after) if digits > 0 => (&rest[..digits], after),
        _ => ("", rest),
    }
}

/// Skips a directive's flags, width, precision and size.
fn skip_modifiers(text: &str) -> &str {
    let is_count = |c: char| c.is_ascii_digit() || c == '*';
    let mut rest = text.trim_start_matches(FLAGS).trim_start_matches(is_count);
    if let Some(precision) = rest.strip_prefix('.') {
        rest = precision.trim_start_matches(is_count);
    }
    SIZES
        .iter()
        .find_map(|size| rest.strip_prefix(size))
        .unwrap_or(rest)
}

/// The name in `%name%`, unless the two signs start two directives, as in `%s_%s` or `%dx%d`.
fn name_between_percents<'a>(rest: &'a str, source: Option<&Message>) -> Option<&'a str> {
    let (name, after) = rest.split_once('%')?;
    if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') || name != name_at(name) {
        return None;
    }
    let source_uses = |family| source.is_some_and(|source| source.uses(family));
    if source_uses(Family::Percents) {
        return Some(name);
    }
    let could_be_printf = match directive(rest) {
        // Of the names with one letter, only `x` is commoner than the directive.
        Some(_) if name.len() == 1 => name != "x" || after.starts_with(['%', 's', 'd']),
        Some(first) => {
            directive(after).is_some() || (after.starts_with('%') && name.len() <= first.length + 1)
        }
        None => false,
    };
    (name.is_ascii() && !could_be_printf && !source_uses(Family::Printf)).then_some(name)
}

/// Whether the sign is that of an escape such as `%20` in an address.
fn is_url_escape(before: &str, rest: &str) -> bool {
    if !matches!(
        rest.as_bytes(),
        [b'0'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..]
    ) {
        return false;
    }
    let from = before.ceil_char_boundary(before.len().saturating_sub(LONGEST_URL_BYTES));
    let word = before[from..]
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    word.contains("://") || word.contains("mailto:")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family(before: &str, text: &str) -> Option<Family> {
        match read(before, text, None) {
            Percent::Token { family, .. } => Some(family),
            Percent::Text { .. } | Percent::Stray => None,
        }
    }

    #[test]
    fn a_directive_has_a_length_a_name_and_a_kind_of_value() {
        for (rest, length, name, takes) in [
            ("s and", 1, "", ValueKind::Text),
            ("2$-08.3lf", 9, "2", ValueKind::Float),
            ("(count)d", 8, "count", ValueKind::Integer),
            ("#@files@", 8, "files", ValueKind::Object),
        ] {
            assert_eq!(
                directive(rest),
                Some(Directive {
                    length,
                    name,
                    takes
                })
            );
        }
        assert_eq!(directive(" done"), None);
    }

    #[test]
    fn each_syntax_is_told_from_the_others() {
        assert_eq!(family("", "%name% x"), Some(Family::Percents));
        assert_eq!(family("", "%s_%s"), Some(Family::Printf));
        assert_eq!(family("", "%{name}"), Some(Family::Ruby));
        assert_eq!(family("", "%1 of"), Some(Family::Qt));
        assert_eq!(family("", "%Y-"), Some(Family::Date));
    }

    #[test]
    fn percentages_and_addresses_are_text() {
        assert_eq!(family("100", "%ig"), None);
        assert_eq!(read("", "%%", None), Percent::Text { length: 2 });
        assert_eq!(
            read("see https://a.example/b", "%20d", None),
            Percent::Text { length: 3 }
        );
    }
}
