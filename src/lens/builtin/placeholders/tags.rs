//! Markup in a string: HTML, rich-text tags such as `<link>` or `<0>`, and XLIFF's inline codes.

use std::borrow::Cow;
use std::collections::HashSet;

use super::message::{Family, Flaw, Message, Token};

const VOID: [&str; 4] = ["br", "hr", "img", "wbr"];
const HTML: [&str; 12] = [
    "a", "b", "i", "u", "p", "em", "strong", "span", "div", "li", "ul", "code",
];
/// XLIFF's inline codes, which differ by their `id`.
const CODES: [&str; 6] = ["x", "ph", "bx", "ex", "sc", "ec"];

/// The length and name of the tag that `text` starts with. A closing tag's name starts with `/`.
pub fn read(text: &str) -> Option<(usize, Cow<'_, str>)> {
    let end = text[1..]
        .find(['<', '>'])
        .map(|end| end + 1)
        .filter(|&end| text[end..].starts_with('>'))?;
    let inside = &text[1..end];
    let name = inside.strip_prefix('/').unwrap_or(inside);
    let length = name
        .find(|c: char| !(c.is_alphanumeric() || "_-:.".contains(c)))
        .unwrap_or(name.len());
    let attributes = &name[length..];
    let well_formed = attributes.trim_matches([' ', '/']).is_empty()
        || attributes.starts_with(' ') && attributes.contains('=');
    if length == 0 || !well_formed || &name[..length] == "xliff:g" {
        return None;
    }
    let name = &inside[..inside.len() - attributes.len()];
    let id = attributes
        .split_once(" id=")
        .and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    Some(
        match id.filter(|_| CODES.contains(&name) && inside.ends_with('/')) {
            Some(id) => (end + 1, format!("{name} {id}").into()),
            None => (end + 1, name.into()),
        },
    )
}

fn stands_alone(message: &Message, tag: &Token) -> bool {
    message.written(&tag.range).ends_with("/>")
        || VOID
            .iter()
            .any(|void| tag.name.trim_start_matches('/').eq_ignore_ascii_case(void))
}

/// Leaves only opening tags, and drops words in angle brackets, such as `<unknown>`, which are there to be translated.
pub fn drop_lookalikes(message: &mut Message, source: Option<&Message>) {
    if !message.uses(Family::Tag) {
        return;
    }
    let tags = |message: &Message<'_>| {
        message
            .tokens
            .iter()
            .filter(|token| token.family == Family::Tag)
            .map(|tag| tag.name.to_string())
            .collect()
    };
    let (here, in_source): (HashSet<String>, HashSet<String>) =
        (tags(message), source.map(tags).unwrap_or_default());
    let mut tokens = std::mem::take(&mut message.tokens);
    tokens.retain(|token| {
        token.family != Family::Tag
            || token.name.starts_with('/')
            || stands_alone(message, token)
            || HTML.contains(&&*token.name)
            || in_source.contains(&*token.name)
            || here.contains(&format!("/{}", token.name))
    });
    let mut open: Vec<&Token> = Vec::new();
    let mut unmatched = None;
    for tag in tokens
        .iter()
        .filter(|token| token.family == Family::Tag && !stands_alone(message, token))
    {
        match tag.name.strip_prefix('/') {
            None => open.push(tag),
            Some(name) if open.last().is_some_and(|last| last.name == name) => drop(open.pop()),
            Some(_) => {
                unmatched = Some((
                    tag,
                    open.last().map_or("closes nothing".into(), |last| {
                        format!("does not close <{}>", last.name)
                    }),
                ));
                break;
            }
        }
    }
    if let Some((tag, what)) = unmatched.or(open.last().map(|tag| (*tag, "is never closed".into())))
    {
        let says = format!("{} {what}", message.written(&tag.range));
        message.flaws.push(Flaw {
            range: tag.range.clone(),
            says,
            fix: None,
            stray: true,
        });
    }
    (message.closing_tags, message.tokens) = tokens
        .into_iter()
        .partition(|token| token.family == Family::Tag && token.name.starts_with('/'));
}
