//! Small questions about Word's elements.

use roxmltree::Node;

use super::line::Mark;
use crate::work::formats::common::xml::{self, attribute, child};

/// The `val` of the element at `path` below `node`.
pub fn value<'a>(node: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    let element = path.iter().try_fold(node, |node, name| child(node, name))?;
    attribute(element, "val")
}

/// Whether a property is switched on. One with no value is.
pub fn is_on(property: Node) -> bool {
    !matches!(
        attribute(property, "val"),
        Some("0" | "false" | "off" | "none")
    )
}

/// Whether `node` has a property switched on among its `properties`, such as `strike` in `rPr`.
pub fn has_property(node: Node, properties: &'static str, name: &'static str) -> bool {
    child(node, properties)
        .and_then(|properties| child(properties, name))
        .is_some_and(is_on)
}

/// The tracked change that an element records, if it is one.
pub fn change(node: Node) -> Option<Mark> {
    match xml::name(node) {
        "ins" | "moveTo" | "cellIns" => Some(Mark::Inserted),
        "del" | "moveFrom" | "cellDel" => Some(Mark::Deleted),
        _ => None,
    }
}

/// The last tracked change that the `properties` of `node` record.
pub fn change_in(node: Node, properties: &'static str) -> Option<Mark> {
    child(node, properties)?
        .children()
        .filter_map(change)
        .next_back()
}

/// `Name: ` for a comment that has an author, and otherwise nothing.
pub fn author_prefix(comment: Node) -> String {
    match attribute(comment, "author") {
        None | Some("") => String::new(),
        Some(name) => format!("{name}: "),
    }
}

/// The words below `node`, with a space between paragraphs.
pub fn plain_text(node: Node) -> String {
    let text_of = |paragraph: Node| {
        let texts = paragraph
            .descendants()
            .filter(|&node| xml::name(node) == "t");
        texts.map(xml::all_text).collect::<String>()
    };
    let paragraphs = node.descendants().filter(|&node| xml::name(node) == "p");
    paragraphs.map(text_of).collect::<Vec<_>>().join(" ")
}

/// The outermost elements with these names below `node`, through whatever wraps them.
pub fn outermost<'a, 'x>(node: Node<'a, 'x>, names: &[&str]) -> Vec<Node<'a, 'x>> {
    let mut found = Vec::new();
    for child in node.children() {
        match xml::name(child) {
            name if names.contains(&name) => found.push(child),
            // It repeats what is beside it, for older programs.
            "Fallback" => {}
            _ => found.extend(outermost(child, names)),
        }
    }
    found
}

/// Whether a drawing is more than a box or a curve of words.
pub fn is_picture(drawing: Node) -> bool {
    let has_any = |names: &[&str]| {
        drawing
            .descendants()
            .any(|inner| names.contains(&xml::name(inner)))
    };
    has_any(&["blip", "imagedata", "chart", "relIds", "OLEObject"])
        || !has_any(&["txbxContent", "textpath"])
}

/// A character of a symbol font. Tick boxes are known, and others show their code.
pub fn symbol(code: &str) -> String {
    match code
        .to_ascii_uppercase()
        .trim_start_matches("F0")
        .trim_start_matches("00")
    {
        "FE" => "☑".into(),
        "FD" => "☒".into(),
        "A8" | "6F" => "☐".into(),
        _ => format!("[symbol {code}]"),
    }
}
