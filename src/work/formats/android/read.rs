//! Reading resources as strings, with the comments around them as notes.

use roxmltree::Node;

use super::escapes::Resource;
use crate::work::formats::common::contract::Fault;
use crate::work::formats::common::inline::Inline;
use crate::work::formats::common::table::Table;
use crate::work::formats::common::xml;
use crate::work::model::{Document, Plural, Step, TableString, UNTRANSLATABLE};

/// The flag of a string with `formatted="false"`.
pub const UNFORMATTED: &str = "unformatted";

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let tree = xml::parse(text)?;
    let mut table = Table::new(text, document);
    for resource in tree.root_element().children().filter(Node::is_element) {
        match xml::name(resource) {
            "string" => add(&mut table, resource, describe(resource)),
            kind if kind == "plurals" || kind.ends_with("array") => add_list(&mut table, resource),
            _ => add_setting(&mut table, resource)?,
        }
    }
    table.finish();
    Ok(())
}

fn add(table: &mut Table, element: Node, mut string: TableString) {
    string.whole = element.range();
    xml::set_value(&mut string, element);
    table.push(string, &Resource(Inline::for_reading()));
}

/// Adds each item of a `<plurals>` or an array.
fn add_list(table: &mut Table, list: Node) {
    let shared = describe(list);
    let name = &shared.key;
    for (index, item) in xml::children(list, "item").enumerate() {
        let mut string = shared.clone();
        if xml::name(list) == "plurals" {
            let form = item.attribute("quantity").unwrap_or_default();
            string.key = format!("{name}[{form}]");
            string.plural = Some(Plural::new(name, form));
        } else {
            string.key = format!("{name}[{index}]");
            string.path = vec![Step::Name(name.clone()), Step::Index(index)];
        }
        add_comments(&mut string, item);
        add(table, item, string);
    }
}

/// Adds a number, colour or size, which is not translated.
fn add_setting(table: &mut Table, setting: Node) -> Result<(), Fault> {
    let kind = xml::name(setting);
    if setting.first_element_child().is_some() {
        let why = format!("<{kind}> is not a string");
        return Err(Fault::at(table.text(), setting.range().start, why));
    }
    let mut string = describe(setting);
    // Elements such as `<skip/>` and `<eat-comment/>` only steer the comments.
    if string.key.is_empty() && !setting.has_children() {
        return Ok(());
    }
    string.context = kind.into();
    string.flags.push(UNTRANSLATABLE.into());
    add(table, setting, string);
    Ok(())
}

/// What a resource's attributes and comments say of it.
fn describe(resource: Node) -> TableString {
    let mut string = TableString {
        key: resource.attribute("name").unwrap_or_default().into(),
        context: resource.attribute("product").unwrap_or_default().into(),
        max_length: xml::attribute(resource, "maxLength").and_then(|length| length.parse().ok()),
        ..TableString::default()
    };
    for (attribute, flag) in [("translatable", UNTRANSLATABLE), ("formatted", UNFORMATTED)] {
        if resource.attribute(attribute) == Some("false") {
            string.flags.push(flag.into());
        }
    }
    add_comments(&mut string, resource);
    string
}

/// Makes notes of the comments just above an element, and of the one after it on its line.
fn add_comments(string: &mut TableString, element: Node) {
    // A blank line or another element ends the comments that belong to this one.
    let just_above = element
        .prev_siblings()
        .skip(1)
        .take_while(|node| !node.is_element() && line_breaks(node) < 2);
    let above: Vec<_> = just_above
        .filter(|node| node.is_comment() && !trails_an_element(node))
        .collect();
    let mut just_after = element
        .next_siblings()
        .skip(1)
        .take(2)
        .take_while(|node| !node.is_element());
    let after = just_after.find(Node::is_comment).filter(trails_an_element);
    for comment in above.into_iter().rev().chain(after) {
        string.add_note(comment.text().unwrap_or_default());
    }
}

/// Whether a comment follows an element on its line, and ends that line.
fn trails_an_element(comment: &Node) -> bool {
    let mut earlier = comment.prev_siblings().skip(1).take(2);
    let before = earlier.find(|node| !node.is_text() || line_breaks(node) > 0);
    let ends_line = comment
        .next_sibling()
        .is_some_and(|next| line_breaks(&next) > 0);
    before.is_some_and(|node| node.is_element()) && ends_line
}

fn line_breaks(node: &Node) -> usize {
    if !node.is_text() {
        return 0;
    }
    node.text().unwrap_or_default().matches('\n').count()
}
