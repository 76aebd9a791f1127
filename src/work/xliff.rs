//! XLIFF 1.2 and 2.0. A unit holds its own source, and inline codes stay in the text as they are written.

use roxmltree::Node;

use super::Document;
use super::format::Fault;
use super::splice::{self, Change, Escapes, Patch};
use super::strings::{self, Entry, Slot, Step, Table, UNTRANSLATABLE};
use super::xml::{self, Inline, attribute, child, children};

const TAGS: &str = "g x bx ex bpt ept ph it mrk sub pc sc ec sm em cp xliff:g";

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let tree = xml::parse(text)?;
    let root = tree.root_element();
    if root.tag_name().name() != "xliff" {
        return Err(Fault::at(
            text,
            root.range().start,
            "its root is not <xliff>",
        ));
    }
    let files: Vec<_> = children(root, "file").collect();
    document.language = root
        .attribute("trgLang")
        .or_else(|| files.first()?.attribute("target-language"))
        .map(Into::into);
    let mut table = Table::new(text, document);
    for &file in &files {
        let context = file
            .attribute("original")
            .or(file.attribute("id"))
            .filter(|_| files.len() > 1);
        for node in file.descendants() {
            match node.tag_name().name() {
                "trans-unit" | "unit" => add_unit(&mut table, node, context.unwrap_or_default()),
                "bin-unit" => table.document.not_shown.push(format!(
                    "the binary unit {}",
                    node.attribute("id").unwrap_or_default()
                )),
                _ => {}
            }
        }
    }
    table.finish();
    Ok(())
}

fn add_unit(table: &mut Table, unit: Node, context: &str) {
    let (id, text) = (
        unit.attribute("id").unwrap_or_default(),
        unit.document().input_text(),
    );
    let mut shared = Entry {
        key: id.into(),
        context: context.into(),
        ..Entry::default()
    };
    for note in unit
        .descendants()
        .filter(|node| matches!(node.tag_name().name(), "note" | "context"))
    {
        shared.add_note(&xml::all_text(note));
    }
    for proposal in children(unit, "alt-trans").filter_map(|proposal| child(proposal, "target")) {
        shared.add_note(&format!("Alternative: {}", xml::all_text(proposal)));
    }
    let inherited = |name: &str| unit.ancestors().find_map(|node| attribute(node, name));
    if inherited("translate") == Some("no") {
        shared.flags.push(UNTRANSLATABLE.into());
    }
    let width = inherited("maxwidth").filter(|_| inherited("size-unit") == Some("char"));
    let size = attribute(unit, "sizeRestriction").and_then(|range| range.rsplit(',').next());
    shared.max_length = width.or(size).and_then(|length| length.parse().ok());
    let holds_words = |part: &Node| match part.tag_name().name() {
        "ignorable" => !xml::all_text(*part).trim().is_empty(),
        name => name == "segment",
    };
    let parts = if unit.tag_name().name() == "unit" {
        unit.children().filter(holds_words).collect()
    } else {
        vec![unit]
    };
    for (index, &part) in parts.iter().enumerate() {
        let mut entry = Entry {
            whole: unit.range(),
            ..shared.clone()
        };
        if parts.len() > 1 {
            (entry.key, entry.whole) = (format!("{id}[{}]", index + 1), part.range());
            entry.path = vec![Step::Index(index)];
        }
        let (source, target) = (child(part, "source"), child(part, "target"));
        let raw = source
            .and_then(|source| xml::content(source).ok())
            .map_or("", |raw| &text[raw]);
        entry.source = Some(Inline::for_reading().value(raw).into_owned());
        let state = target
            .and_then(|target| target.attribute("state"))
            .or(part.attribute("state"));
        if let Some(state) = state
            .filter(|state| !matches!(*state, "translated" | "reviewed" | "signed-off" | "final"))
        {
            entry.add_note(&format!("State: {state}"));
        }
        match (target, child(part, "seg-source").or(source)) {
            (Some(target), _) => xml::set_value(&mut entry, target),
            (None, Some(source)) => {
                let Some(prefix) = text[source.range()]
                    .split_once(source.tag_name().name())
                    .map(|split| &split.0[1..])
                else {
                    continue;
                };
                let (before, end) = (
                    xml::new_line_like(text, source.range().start),
                    source.range().end,
                );
                let (before, after) = (
                    format!("{before}<{prefix}target>"),
                    format!("</{prefix}target>"),
                );
                entry.slot = Some(Box::new(Slot {
                    range: end..end,
                    before,
                    after,
                }));
            }
            (None, None) => {}
        }
        table.push(entry, &Inline::for_reading());
    }
}

/// A missing unit goes after the one above it in the same `<file>`, or else before the one below.
pub fn write(
    document: &Document,
    present: &[Change],
    missing: &[Change],
) -> Result<Vec<Patch>, String> {
    let (inline, file) = (Inline::for_writing(document, TAGS), &document.buffer.file);
    let rewrite = |change| xml::rewrite(document, &inline, change);
    let mut patches = present.iter().map(rewrite).collect::<Result<Vec<_>, _>>()?;
    let neighbours = strings::neighbours(document, missing, |entry| entry.path.is_empty());
    for (&(segment, text), neighbours) in missing.iter().zip(neighbours) {
        let entry = &document.entries[segment];
        let [above, below] =
            neighbours.map(|near| near.filter(|near| near.context == entry.context));
        let Some(near) = above
            .or(below)
            .filter(|_| entry.path.is_empty())
            .map(|near| &near.whole)
        else {
            return Err(format!(
                "{} cannot be added: this file has no unit to put it beside",
                entry.key
            ));
        };
        let (name, id) = (
            xml::tag_name(&file[near.start..]),
            quick_xml::escape::escape(&entry.key),
        );
        let prefix = &name[..name.find(':').map_or(0, |colon| colon + 1)];
        let element =
            |name: &str, content: &str| format!("<{prefix}{name}>{content}</{prefix}{name}>");
        let source = splice::spell(&inline, entry.source.as_deref().unwrap_or_default())?;
        let pair = element("source", &source) + &element("target", &splice::spell(&inline, text)?);
        let content = if name.ends_with("trans-unit") {
            pair
        } else {
            element("segment", &pair)
        };
        let (unit, new_line) = (
            format!("<{name} id=\"{id}\">{content}</{name}>"),
            xml::new_line_like(file, near.start),
        );
        patches.push(match above {
            Some(_) => Patch::insert(near.end, new_line + &unit),
            None => Patch::insert(near.start, unit + &new_line),
        });
    }
    Ok(patches)
}
