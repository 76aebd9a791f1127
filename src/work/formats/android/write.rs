//! Writing changes into resources. A missing item goes at the end of its list, and a missing
//! string or list goes after the one above it.

use foldhash::HashMap;
use roxmltree::Node;

use super::escapes::Resource;
use super::read::UNFORMATTED;
use crate::work::formats::common::escapes::{rewrite_strings, spell};
use crate::work::formats::common::inline::Inline;
use crate::work::formats::common::patch::{Change, Changes, Patch};
use crate::work::formats::common::table::neighbours;
use crate::work::formats::common::xml::{self, Content};
use crate::work::model::{Document, Slot, Step, TableString};
use crate::work::text::line_end;

/// The elements that typed text may hold.
const TAGS: &[&str] = &[
    "a",
    "annotation",
    "b",
    "big",
    "br",
    "em",
    "font",
    "i",
    "li",
    "p",
    "s",
    "small",
    "strike",
    "strong",
    "sub",
    "sup",
    "tt",
    "u",
];

pub fn write(document: &Document, changes: &Changes) -> Result<Vec<Patch>, String> {
    let escapes = Resource(Inline::for_writing(document, TAGS));
    let mut patches = rewrite_strings(document, &escapes, &changes.present)?;
    if !changes.missing.is_empty() {
        let tree = xml::parse(&document.buffer.file).map_err(|fault| fault.why)?;
        let inserter = Inserter::new(document, &escapes, tree.root_element());
        patches.extend(inserter.insert(&changes.missing)?);
    }
    Ok(patches)
}

/// What tells one resource from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ResourceId<'a> {
    element: &'a str,
    name: &'a str,
}

/// The `<plurals>` or `<string-array>` that a string is an item of.
fn list_of(string: &TableString) -> Option<ResourceId<'_>> {
    match (string.plural_group(), string.path.first()) {
        (Some(name), _) => Some(ResourceId {
            element: "plurals",
            name,
        }),
        (None, Some(Step::Name(name))) => Some(ResourceId {
            element: "string-array",
            name,
        }),
        (None, Some(Step::Index(_)) | None) => None,
    }
}

struct Inserter<'a> {
    document: &'a Document,
    escapes: &'a Resource<'a>,
    root: Node<'a, 'a>,
    /// The file's resources, in order.
    resources: Vec<Node<'a, 'a>>,
    by_id: HashMap<ResourceId<'a>, Node<'a, 'a>>,
    /// What starts the line of a resource.
    resource_line: String,
    /// What starts the line of a list's item.
    item_line: String,
}

impl<'a> Inserter<'a> {
    fn new(document: &'a Document, escapes: &'a Resource<'a>, root: Node<'a, 'a>) -> Self {
        let file = &document.buffer.file;
        let resources: Vec<_> = root.children().filter(Node::is_element).collect();
        let mut by_id = HashMap::default();
        for &resource in &resources {
            if let Some(name) = resource.attribute("name") {
                by_id.insert(
                    ResourceId {
                        element: xml::name(resource),
                        name,
                    },
                    resource,
                );
            }
        }
        let resource_line = match resources.first() {
            Some(first) => xml::new_line_like(file, first.range().start),
            None => format!("{}    ", line_end(file)),
        };
        let indent = resource_line.trim_start_matches(['\r', '\n']);
        let item_line = format!("{resource_line}{indent}");
        Self {
            document,
            escapes,
            root,
            resources,
            by_id,
            resource_line,
            item_line,
        }
    }

    fn string(&self, change: &Change) -> &'a TableString {
        &self.document.strings[change.segment]
    }

    fn insert(&self, missing: &[Change]) -> Result<Vec<Patch>, String> {
        let neighbours = neighbours(self.document, missing, |_| true);
        let share_a_list = |a: &Change, b: &Change| {
            let list = list_of(self.string(a));
            list.is_some() && list == list_of(self.string(b))
        };
        // All that goes in one slot is one patch, since a `<resources/>` can be opened only once.
        let mut insertions = Vec::<(Slot, String)>::new();
        let mut done = 0;
        for group in missing.chunk_by(share_a_list) {
            done += group.len();
            let list = list_of(self.string(&group[0])).and_then(|id| self.by_id.get(&id).copied());
            let added = self.write_group(group, list)?;
            let slot = self.slot(list, neighbours[done - 1].above);
            match insertions.last_mut() {
                Some((last, text)) if last.range == slot.range => *text += &added,
                _ => insertions.push((slot, added)),
            }
        }
        Ok(insertions
            .iter()
            .map(|(slot, added)| Patch::fill(slot, added))
            .collect())
    }

    /// Writes one string, or items of one list. They get a new list unless the file has `list`.
    fn write_group(&self, group: &[Change], list: Option<Node>) -> Result<String, String> {
        let item_count = list.map_or(0, |list| xml::children(list, "item").count());
        let mut added = String::new();
        for (index, change) in (item_count..).zip(group) {
            added += &self.write_element(change, index)?;
        }
        let first = self.string(&group[0]);
        if list.is_none()
            && let Some(ResourceId { element, name }) = list_of(first)
        {
            let line = &self.resource_line;
            let attributes = attributes(first, name);
            added = format!("{line}<{element}{attributes}>{added}{line}</{element}>");
        }
        Ok(added)
    }

    /// Writes a string, or the item that will have this index in its list.
    fn write_element(&self, change: &Change, index: usize) -> Result<String, String> {
        let Self {
            resource_line,
            item_line,
            ..
        } = self;
        let string = self.string(change);
        let value = spell(self.escapes, change.text)?;
        if let Some(plural) = &string.plural {
            let quantity = attribute("quantity", &plural.form);
            return Ok(format!("{item_line}<item{quantity}>{value}</item>"));
        }
        match string.path.last() {
            Some(step) if *step == Step::Index(index) => {
                Ok(format!("{item_line}<item>{value}</item>"))
            }
            Some(_) => Err(format!("fill in the items before {} first", string.key)),
            None => {
                let attributes = attributes(string, &string.key);
                Ok(format!(
                    "{resource_line}<string{attributes}>{value}</string>"
                ))
            }
        }
    }

    /// The end of `list` if there is one, and otherwise the place after the resource that holds `above`.
    fn slot(&self, list: Option<Node<'a, 'a>>, above: Option<&TableString>) -> Slot {
        let resource_of = |string: &TableString| {
            self.resources[self
                .resources
                .partition_point(|node| node.range().end < string.whole.end)]
        };
        let previous = match list {
            Some(list) => list.last_element_child(),
            None => above.map(resource_of),
        };
        let at = match previous {
            Some(element) => element.range().end,
            None => match xml::content(list.unwrap_or(self.root)) {
                Content::Bytes(inside) => inside.start,
                Content::SelfClosed(slot) => return slot,
            },
        };
        Slot {
            range: at..at,
            before: String::new(),
            after: String::new(),
        }
    }
}

/// An attribute with the space before it, or nothing if it has no value.
fn attribute(name: &str, value: &str) -> String {
    if value.is_empty() {
        return String::new();
    }
    format!(" {name}=\"{}\"", quick_xml::escape::escape(value))
}

fn attributes(string: &TableString, name: &str) -> String {
    let mut attributes = attribute("name", name) + &attribute("product", &string.context);
    if string.has_flag(UNFORMATTED) {
        attributes += &attribute("formatted", "false");
    }
    attributes
}
