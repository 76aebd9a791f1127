//! XLIFF 1.2 and 2.0. A unit holds its own source, and inline codes stay in the text as they are written.

mod adapt;

use roxmltree::Node;

use super::common::contract::{Extensions, Fault, FileFormat, Reader, Shared, TextReader, Writer};
use super::common::escapes::{Escapes, rewrite_strings, spell};
use super::common::inline::Inline;
use super::common::patch::{Change, Changes, Patch};
use super::common::table::{Neighbours, Table, neighbours};
use super::common::xml::{self, Content, attribute, child, children};
use crate::work::model::{
    Document, Format, Layout, PlaceholderDialect, Slot, Step, TableString, UNTRANSLATABLE, Unit,
};

/// The elements that typed text may hold.
const TAGS: &[&str] = &[
    "g", "x", "bx", "ex", "bpt", "ept", "ph", "it", "mrk", "sub", "pc", "sc", "ec", "sm", "em",
    "cp", "xliff:g",
];

pub struct Xliff;

impl FileFormat for Xliff {
    fn format(&self) -> Format {
        Format {
            id: "xliff",
            name: "XLIFF",
            layout: Layout::Strings,
            unit: Unit::Value,
            placeholders: PlaceholderDialect::Xliff,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions {
            own: &["xlf", "xliff"],
            shared: &[Shared {
                extension: "xml",
                is_ours,
            }],
        }
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: Some(|text| xml::starts_with_tag(text) && is_ours(text)),
            too_deep: Some(xml::too_deep),
            read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::Text(write)
    }

    fn adapt(&self, table: &Document, language: &str) -> Result<Vec<Patch>, String> {
        adapt::adapt(table, language)
    }
}

fn is_ours(text: &str) -> bool {
    xml::has_root(text, "xliff")
}

fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let tree = xml::parse(text)?;
    let root = tree.root_element();
    if xml::name(root) != "xliff" {
        return Err(Fault::at(
            text,
            root.range().start,
            "its root is not <xliff>",
        ));
    }
    let files: Vec<_> = children(root, "file").collect();
    let language = root
        .attribute("trgLang")
        .or_else(|| files.first()?.attribute("target-language"));
    document.language = language.map(Into::into);
    let source_language = root
        .attribute("srcLang")
        .or_else(|| files.first()?.attribute("source-language"));
    document.source_language = source_language.map(Into::into);
    let mut table = Table::new(text, document);
    for &file in &files {
        // Ids are unique only within one <file>.
        let file_name = file.attribute("original").or(file.attribute("id"));
        let context = if files.len() > 1 {
            file_name.unwrap_or_default()
        } else {
            ""
        };
        for node in file.descendants() {
            match xml::name(node) {
                "trans-unit" | "unit" => add_unit(&mut table, node, context),
                "bin-unit" => {
                    let id = node.attribute("id").unwrap_or_default();
                    table
                        .document
                        .not_shown
                        .push(format!("the binary unit {id}"));
                }
                _ => {}
            }
        }
    }
    table.finish();
    Ok(())
}

/// Adds a string for a unit of XLIFF 1.2, or for each segment of a unit of 2.0.
fn add_unit(table: &mut Table, unit: Node, context: &str) {
    let shared = describe_unit(unit, context);
    let parts = if xml::name(unit) == "unit" {
        unit.children().filter(holds_words).collect()
    } else {
        vec![unit]
    };
    for (index, &part) in parts.iter().enumerate() {
        let mut string = shared.clone();
        if parts.len() > 1 {
            string.key = format!("{}[{}]", shared.key, index + 1);
            string.whole = part.range();
            string.plural = None;
            string.path = vec![Step::Index(index)];
        }
        add_part(table, part, string);
    }
}

fn holds_words(part: &Node) -> bool {
    match xml::name(*part) {
        "ignorable" => !xml::all_text(*part).trim().is_empty(),
        name => name == "segment",
    }
}

/// What all of a unit's strings share.
fn describe_unit(unit: Node, context: &str) -> TableString {
    let mut string = TableString {
        key: unit.attribute("id").unwrap_or_default().into(),
        context: context.into(),
        plural: adapt::plural_of(unit),
        whole: unit.range(),
        ..TableString::default()
    };
    for note in unit
        .descendants()
        .filter(|&node| matches!(xml::name(node), "note" | "context"))
    {
        string.add_note(&xml::all_text(note));
    }
    for proposal in children(unit, "alt-trans").filter_map(|proposal| child(proposal, "target")) {
        string.add_note(&format!("Alternative: {}", xml::all_text(proposal)));
    }
    let inherited = |name: &str| unit.ancestors().find_map(|node| attribute(node, name));
    if inherited("translate") == Some("no") {
        string.flags.push(UNTRANSLATABLE.into());
    }
    let limit = match inherited("maxwidth") {
        Some(width) if inherited("size-unit") == Some("char") => Some(width),
        _ => attribute(unit, "sizeRestriction").and_then(|range| range.rsplit(',').next()),
    };
    string.max_length = limit.and_then(|length| length.parse().ok());
    string
}

/// Completes and adds the string of an element that holds a source and a target.
fn add_part(table: &mut Table, part: Node, mut string: TableString) {
    let source = child(part, "source");
    let target = child(part, "target");
    let raw_source = match source.map(xml::content) {
        Some(Content::Bytes(raw)) => &table.text()[raw],
        Some(Content::SelfClosed(_)) | None => "",
    };
    string.source = Some(Inline::for_reading().value(raw_source).into_owned());
    let state = target
        .and_then(|target| target.attribute("state"))
        .or(part.attribute("state"));
    if let Some(state) = state
        && !matches!(state, "translated" | "reviewed" | "signed-off" | "final")
    {
        string.add_note(&format!("State: {state}"));
    }
    if let Some(target) = target {
        xml::set_value(&mut string, target);
    } else if let Some(source) = child(part, "seg-source").or(source) {
        string.slot = Some(Box::new(target_slot(table.text(), source)));
    }
    table.push(string, &Inline::for_reading());
}

/// The place for a target that is not there: after its source, and laid out as that is.
fn target_slot(text: &str, source: Node) -> Slot {
    let source = source.range();
    let prefix = prefix_of(xml::tag_name(&text[source.start..]));
    let new_line = xml::new_line_like(text, source.start);
    Slot {
        range: source.end..source.end,
        before: format!("{new_line}<{prefix}target>"),
        after: format!("</{prefix}target>"),
    }
}

/// The `x:` of `x:unit`, or nothing.
fn prefix_of(name: &str) -> &str {
    name.find(':').map_or("", |colon| &name[..=colon])
}

fn write(document: &Document, changes: &Changes) -> Result<Vec<Patch>, String> {
    let inline = Inline::for_writing(document, TAGS);
    let mut patches = rewrite_strings(document, &inline, &changes.present)?;
    let neighbours = neighbours(document, &changes.missing, is_whole_unit);
    for (change, near) in changes.missing.iter().zip(neighbours) {
        patches.push(insert_unit(document, &inline, change, near)?);
    }
    Ok(patches)
}

fn is_whole_unit(string: &TableString) -> bool {
    string.path.is_empty()
}

/// A missing unit goes after the one above it in the same `<file>`, or else before the one below.
fn insert_unit(
    document: &Document,
    inline: &Inline,
    change: &Change,
    near: Neighbours,
) -> Result<Patch, String> {
    let file = &document.buffer.file;
    let string = &document.strings[change.segment];
    let is_in_same_file = |other: &&TableString| other.context == string.context;
    let above = near.above.filter(is_in_same_file);
    let below = near.below.filter(is_in_same_file);
    let neighbour = match above.or(below) {
        Some(neighbour) if is_whole_unit(string) => &neighbour.whole,
        _ => {
            return Err(format!(
                "{} cannot be added: this file has no unit to put it beside",
                string.key
            ));
        }
    };

    let name = xml::tag_name(&file[neighbour.start..]);
    let prefix = prefix_of(name);
    let element = |name: &str, content: &str| format!("<{prefix}{name}>{content}</{prefix}{name}>");
    let source = spell(inline, string.source.as_deref().unwrap_or_default())?;
    let target = spell(inline, change.text)?;
    let mut content = element("source", &source) + &element("target", &target);
    if !name.ends_with("trans-unit") {
        content = element("segment", &content);
    }
    let id = quick_xml::escape::escape(&string.key);
    let unit = format!("<{name} id=\"{id}\">{content}</{name}>");

    let new_line = xml::new_line_like(file, neighbour.start);
    Ok(match above {
        Some(_) => Patch::insert(neighbour.end, new_line + &unit),
        None => Patch::insert(neighbour.start, unit + &new_line),
    })
}
