//! Markup in a string: HTML, rich-text tags such as `<link>` or `<0>`, and XLIFF's inline codes.

use std::borrow::Cow;
use std::collections::HashSet;

use super::syntax::{Family, Flaw, Message, Token};

/// HTML elements that have no closing tag.
const VOID: [&str; 4] = ["br", "hr", "img", "wbr"];
/// Elements that are taken for markup even where nothing closes them.
const HTML: [&str; 12] = [
    "a", "b", "i", "u", "p", "em", "strong", "span", "div", "li", "ul", "code",
];
/// XLIFF's inline codes, which differ by their `id`.
const XLIFF_CODES: [&str; 6] = ["x", "ph", "bx", "ex", "sc", "ec"];

pub struct Tag<'a> {
    /// In bytes, with the angle brackets.
    pub length: usize,
    /// A closing tag's name starts with `/`.
    pub name: Cow<'a, str>,
}

/// The tag that `text` starts with, if its `<` opens one.
pub fn read(text: &str) -> Option<Tag<'_>> {
    let end = 1 + text[1..].find(['<', '>'])?;
    if !text[end..].starts_with('>') {
        return None;
    }
    let inside = &text[1..end];
    let unslashed = inside.strip_prefix('/').unwrap_or(inside);
    let element_end = unslashed.find(|c: char| !(c.is_alphanumeric() || "_-:.".contains(c)));
    let (element, attributes) = unslashed.split_at(element_end.unwrap_or(unslashed.len()));
    let well_formed = attributes.trim_matches([' ', '/']).is_empty()
        || (attributes.starts_with(' ') && attributes.contains('='));
    // Android's `<xliff:g>` is a hint to translators, and is gone when the program runs.
    if element.is_empty() || !well_formed || element == "xliff:g" {
        return None;
    }
    let name = &inside[..inside.len() - attributes.len()];
    let is_code = XLIFF_CODES.contains(&name) && inside.ends_with('/');
    let name = match id_in(attributes) {
        Some(id) if is_code => format!("{name} {id}").into(),
        _ => name.into(),
    };
    Some(Tag {
        length: end + 1,
        name,
    })
}

fn id_in(attributes: &str) -> Option<&str> {
    let (_, value) = attributes.split_once(" id=")?;
    value.split(['"', '\'']).nth(1)
}

/// Does what needs the whole string: drops false tags, notes the first tag that has no partner,
/// and sets the closing tags apart.
pub fn settle(message: &mut Message, source: Option<&Message>) {
    if !message.uses(Family::Tag) {
        return;
    }
    drop_bracketed_words(message, source);
    if let Some(flaw) = first_unmatched(message) {
        message.flaws.push(flaw);
    }
    let is_closing = |token: &mut Token| token.is_tag() && token.name.starts_with('/');
    message.closing_tags = message.tokens.extract_if(.., is_closing).collect();
}

/// A word in angle brackets, such as `<unknown>`, is there to be translated.
fn drop_bracketed_words(message: &mut Message, source: Option<&Message>) {
    let here = tag_names(message);
    let in_source = source.map(tag_names).unwrap_or_default();
    let text = message.text;
    message.tokens.retain(|token| {
        !token.is_tag()
            || token.name.starts_with('/')
            || stands_alone(text, token)
            || HTML.contains(&&*token.name)
            || in_source.contains(&*token.name)
            || here.contains(&format!("/{}", token.name))
    });
}

fn tag_names(message: &Message) -> HashSet<String> {
    let tags = message.tokens.iter().filter(|token| token.is_tag());
    tags.map(|tag| tag.name.to_string()).collect()
}

/// Whether a tag in `text` needs no partner.
fn stands_alone(text: &str, tag: &Token) -> bool {
    let element = tag.name.trim_start_matches('/');
    text[tag.range.clone()].ends_with("/>")
        || VOID.iter().any(|void| element.eq_ignore_ascii_case(void))
}

fn first_unmatched(message: &Message) -> Option<Flaw> {
    let flaw = |tag: &Token, what: &str| Flaw {
        range: tag.range.clone(),
        says: format!("{} {what}", message.written(&tag.range)),
        fix: None,
        stray: true,
    };
    let mut open: Vec<&Token> = Vec::new();
    for tag in &message.tokens {
        if !tag.is_tag() || stands_alone(message.text, tag) {
            continue;
        }
        let Some(closed) = tag.name.strip_prefix('/') else {
            open.push(tag);
            continue;
        };
        let Some(innermost) = open.pop() else {
            return Some(flaw(tag, "closes nothing"));
        };
        if innermost.name != closed {
            return Some(flaw(tag, &format!("does not close <{}>", innermost.name)));
        }
    }
    open.last().map(|tag| flaw(tag, "is never closed"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lens::builtin::message::{Context, parse};

    fn name(text: &str) -> Option<String> {
        read(text).map(|tag| tag.name.into())
    }

    fn flaws(text: &str) -> Vec<String> {
        parse(text, Context::default())
            .flaws
            .into_iter()
            .map(|flaw| flaw.says)
            .collect()
    }

    #[test]
    fn a_tag_is_named_by_its_element_and_an_inline_code_by_its_id_too() {
        assert_eq!(name("<a href='x'>").unwrap(), "a");
        assert_eq!(name("</0>").unwrap(), "/0");
        assert_eq!(name("<x id=\"7\"/>").unwrap(), "x 7");
        assert_eq!(name("<no file chosen>"), None);
        assert_eq!(name("< 3 <b>"), None);
    }

    #[test]
    fn the_first_tag_with_no_partner_is_a_flaw() {
        assert_eq!(flaws("<b>a<i>b</b></i>"), ["</b> does not close <i>"]);
        assert_eq!(flaws("a</b>"), ["</b> closes nothing"]);
        assert_eq!(flaws("<b>a"), ["<b> is never closed"]);
        assert!(flaws("<unknown> a<br>b <link>c</link>").is_empty());
    }
}
