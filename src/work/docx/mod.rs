//! Word documents: a segment a paragraph or table row, then headers, footers, notes and comments.

mod line;
mod numbering;

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use roxmltree::Node;

use self::line::{Line, Mark};
use self::numbering::Numbering;
use super::package::{self, Package};
use super::xml::{self, attribute, child};
use super::{Document, Kind};

/// The kinds of part that follow the body, and their labels.
const PARTS: [(&str, &str); 5] = [
    ("header", "Header"),
    ("footer", "Footer"),
    ("footnotes", "Footnotes"),
    ("endnotes", "Endnotes"),
    ("comments", "Comments"),
];

pub fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let links = package.relationships(&main)?;
    let named = |kind: &'static str| {
        links
            .iter()
            .filter(move |link| link.kind == kind)
            .map(|link| link.target.as_str())
    };
    let mut optional = |kind| {
        named(kind)
            .next()
            .map_or(Ok("<none/>".into()), |name| package.text(name))
    };
    let (styles, lists, comments) = (
        optional("styles")?,
        optional("numbering")?,
        optional("comments")?,
    );
    let (styles, lists) = (
        package::parse("the styles", &styles)?,
        package::parse("the numbering", &lists)?,
    );
    let comment = |node: Node| {
        Some((
            attribute(node, "id")?.into(),
            format!("{}{}", author(node), plain(node)),
        ))
    };
    let mut reader = Reader {
        document,
        numbering: Numbering::new(styles.root_element(), lists.root_element()),
        comments: package::parse("the comments", &comments)?
            .root_element()
            .children()
            .filter_map(comment)
            .collect(),
        addresses: HashMap::default(),
        note_numbers: HashMap::default(),
        unshown: BTreeMap::new(),
        line: Line::default(),
        label: None,
    };
    let others = PARTS
        .into_iter()
        .flat_map(|(kind, label)| named(kind).map(move |name| (name, Some(label))));
    for (name, label) in [(main.as_str(), None)].into_iter().chain(others) {
        let text = package.text(name)?;
        reader.addresses = package
            .relationships(name)?
            .into_iter()
            .map(|link| (link.id, link.target))
            .collect();
        reader.label = label;
        reader.blocks(package::parse(name, &text)?.root_element(), None);
    }
    let Reader { unshown, .. } = reader;
    document.not_shown.extend(
        unshown
            .into_iter()
            .map(|(what, count)| format!("{what}: {count}")),
    );
    document
        .not_shown
        .extend(named("vbaProject").map(|_| "its macros".into()));
    Ok(())
}

fn author(node: Node) -> String {
    attribute(node, "author")
        .filter(|name| !name.is_empty())
        .map_or(String::new(), |name| format!("{name}: "))
}

fn plain(node: Node) -> String {
    let texts = |paragraph: Node| -> String {
        paragraph
            .descendants()
            .filter(|node| node.tag_name().name() == "t")
            .map(xml::all_text)
            .collect()
    };
    node.descendants()
        .filter(|node| node.tag_name().name() == "p")
        .map(texts)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The `val` of the element at `path` below `node`.
fn value<'a>(node: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    attribute(
        path.iter().try_fold(node, |node, name| child(node, name))?,
        "val",
    )
}

fn is_on(property: Node) -> bool {
    !matches!(
        attribute(property, "val"),
        Some("0" | "false" | "off" | "none")
    )
}

/// The change that an element records, if it is one.
fn change(node: Node) -> Option<Mark> {
    match node.tag_name().name() {
        "ins" | "moveTo" | "cellIns" => Some(Mark::Inserted),
        "del" | "moveFrom" | "cellDel" => Some(Mark::Deleted),
        _ => None,
    }
}

struct Reader<'a> {
    document: &'a mut Document,
    numbering: Numbering,
    comments: HashMap<String, String>,
    addresses: HashMap<String, String>,
    /// What each footnote (true) and endnote is called, by its id.
    note_numbers: HashMap<bool, HashMap<String, usize>>,
    unshown: BTreeMap<&'static str, usize>,
    line: Line,
    /// Of the part being read, until its first words are written.
    label: Option<&'static str>,
}

impl Reader<'_> {
    fn blocks(&mut self, parent: Node, mark: Option<Mark>) {
        for node in parent.children().filter(Node::is_element) {
            match node.tag_name().name() {
                "p" => {
                    let heading = self.paragraph(node, mark);
                    self.end_line(if heading { Kind::Heading } else { Kind::Plain });
                }
                "tr" => {
                    self.row(node, mark);
                    let repeats = child(node, "trPr")
                        .and_then(|row| child(row, "tblHeader"))
                        .is_some_and(is_on);
                    self.end_line(if repeats { Kind::Heading } else { Kind::Plain });
                }
                "footnote" | "endnote"
                    if attribute(node, "type").is_some_and(|kind| kind != "normal") => {}
                "footnote" | "endnote" => {
                    let reference = self.reference(node);
                    self.line.push(&reference, None);
                    self.blocks(node, mark);
                }
                "comment" => {
                    self.line.push(&author(node), None);
                    self.blocks(node, mark);
                }
                "altChunk" => self.leave_out("imported documents"),
                "Fallback" => {}
                _ => self.blocks(node, change(node).or(mark)),
            }
        }
    }

    /// Whether it is a heading.
    fn paragraph(&mut self, paragraph: Node, mark: Option<Mark>) -> bool {
        let properties = child(paragraph, "pPr");
        let end = properties.and_then(|properties| {
            child(properties, "rPr")?
                .children()
                .filter_map(change)
                .next_back()
        });
        if let Some(number) = self.numbering.next(properties, end != Some(Mark::Deleted)) {
            self.line.push(&format!("{number} "), end.or(mark));
        }
        self.inline(paragraph, mark);
        // Joining or splitting paragraphs is a change of its own, unless the words before it came or went too.
        if end.is_some() && self.line.last_mark() != end && self.line.has_words() {
            self.line.push("¶", end);
        }
        self.numbering.is_heading(properties)
    }

    fn row(&mut self, row: Node, mark: Option<Mark>) {
        let changed = |node: Node, properties| {
            child(node, properties)?
                .children()
                .filter_map(change)
                .next_back()
        };
        let mark = changed(row, "trPr").or(mark);
        for (index, cell) in nearest(row, &["tc"]).into_iter().enumerate() {
            self.line.push(if index > 0 { " │ " } else { "" }, None);
            self.run_together(cell, changed(cell, "tcPr").or(mark));
        }
    }

    /// The paragraphs and rows of a cell or a text box, on the current line.
    fn run_together(&mut self, parent: Node, mark: Option<Mark>) {
        let start = self.line.len();
        for block in nearest(parent, &["p", "tr"]) {
            self.line
                .separate((self.line.len() > start).then_some(" ¶ "));
            if block.tag_name().name() == "p" {
                self.paragraph(block, mark);
            } else {
                self.row(block, mark);
            }
        }
        self.line.separate(None);
    }

    fn inline(&mut self, parent: Node, mark: Option<Mark>) {
        for node in parent.children().filter(Node::is_element) {
            match node.tag_name().name() {
                "t" | "delText" => self.line.push(node.text().unwrap_or_default(), mark),
                "tab" | "ptab" => self.line.push("\t", mark),
                "br" | "cr"
                    if attribute(node, "type").is_none_or(|kind| kind == "textWrapping") =>
                {
                    self.line.push("\n", mark)
                }
                "br" => self.line.push(" ", mark),
                "noBreakHyphen" => self.line.push("-", mark),
                "sym" => self
                    .line
                    .push(&symbol(attribute(node, "char").unwrap_or_default()), mark),
                "checkBox" => {
                    let ticked = child(node, "checked")
                        .or(child(node, "default"))
                        .is_some_and(is_on);
                    self.line.push(if ticked { "☒" } else { "☐" }, mark);
                }
                "footnoteReference" | "endnoteReference" => {
                    let reference = self.reference(node);
                    self.line.push(&reference, mark);
                }
                "commentReference" => self.line.notes.extend(
                    attribute(node, "id")
                        .and_then(|id| self.comments.get(id))
                        .cloned(),
                ),
                "txbxContent" => {
                    self.line.push("[text box: ", None);
                    self.run_together(node, mark);
                    self.line.push("]", None);
                }
                "drawing" | "pict" | "object" => {
                    let has = |names: &[&str]| {
                        node.descendants()
                            .any(|inner| names.contains(&inner.tag_name().name()))
                    };
                    if has(&["blip", "imagedata", "chart", "relIds", "OLEObject"])
                        || !has(&["txbxContent", "textpath"])
                    {
                        self.leave_out("pictures, charts or shapes");
                        self.line.push("[picture]", mark);
                    }
                    self.inline(node, mark);
                }
                "textpath" => self
                    .line
                    .push(node.attribute("string").unwrap_or_default(), mark),
                "oMath" => {
                    self.leave_out("equations, but for their symbols");
                    self.inline(node, mark);
                }
                "hyperlink" => {
                    self.line.notes.extend(
                        attribute(node, "id")
                            .and_then(|id| self.addresses.get(id))
                            .map(|to| format!("Link: {to}")),
                    );
                    self.inline(node, mark);
                }
                "r" => {
                    let is = |name| {
                        child(node, "rPr")
                            .and_then(|properties| child(properties, name))
                            .is_some_and(is_on)
                    };
                    let struck = (is("strike") || is("dstrike")).then_some(Mark::Struck);
                    self.inline(
                        node,
                        mark.or(is("vanish").then_some(Mark::Hidden)).or(struck),
                    );
                }
                "pPr" | "rPr" | "sdtPr" | "Fallback" => {}
                _ => {
                    let verb = change(node).map(|mark| {
                        if mark == Mark::Inserted {
                            "Inserted"
                        } else {
                            "Deleted"
                        }
                    });
                    self.line.notes.extend(
                        verb.zip(attribute(node, "author"))
                            .map(|(verb, name)| format!("{verb} by {name}")),
                    );
                    self.inline(
                        node,
                        change(node)
                            .filter(|_| mark != Some(Mark::Deleted))
                            .or(mark),
                    );
                }
            }
        }
    }

    /// `[^1]` for a footnote and `[^e1]` for an endnote, counted in the order that the text refers to them.
    fn reference(&mut self, node: Node) -> String {
        let is_footnote = node.tag_name().name().starts_with("foot");
        let numbers = self.note_numbers.entry(is_footnote).or_default();
        let next = numbers.len() + 1;
        let number = numbers
            .entry(attribute(node, "id").unwrap_or_default().into())
            .or_insert(next);
        format!("[^{}{number}]", if is_footnote { "" } else { "e" })
    }

    fn leave_out(&mut self, what: &'static str) {
        *self.unshown.entry(what).or_default() += 1;
    }

    fn end_line(&mut self, kind: Kind) {
        let line = std::mem::take(&mut self.line);
        if line.has_words() || !line.notes.is_empty() {
            if let Some(label) = self.label.take() {
                self.document.push_paragraph(label, Kind::Meta);
            }
            line.write(self.document, kind);
        }
    }
}

/// The outermost elements with these names below `node`, through whatever wraps them.
fn nearest<'a, 'x>(node: Node<'a, 'x>, names: &[&str]) -> Vec<Node<'a, 'x>> {
    let inside = |child: Node<'a, 'x>| match child.tag_name().name() {
        name if names.contains(&name) => vec![child],
        "Fallback" => Vec::new(),
        _ => nearest(child, names),
    };
    node.children().flat_map(inside).collect()
}

/// A character of a symbol font. Those that tick boxes are known, and others show their code.
fn symbol(code: &str) -> String {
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
