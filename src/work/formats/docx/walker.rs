//! Walking the XML of a document's parts, and writing what Word would show.
//!
//! Each method takes the mark that the elements around its node have put on the words.

use std::collections::BTreeMap;

use foldhash::HashMap;
use roxmltree::Node;

use super::line::{Line, Mark};
use super::markup::{self, change, change_in, has_property, outermost};
use super::numbering::{Counting, Numbering};
use crate::work::formats::common::xml::{self, attribute, child};
use crate::work::model::{Document, Kind};

pub struct Walker<'a> {
    document: &'a mut Document,
    numbering: Numbering,
    /// The comments, by their ids.
    comments: HashMap<String, String>,
    /// Where the links of the current part lead, by their ids.
    addresses: HashMap<String, String>,
    /// The number of each footnote, by its id.
    footnotes: HashMap<String, usize>,
    endnotes: HashMap<String, usize>,
    /// How many there are of each thing that cannot be shown.
    unshown: BTreeMap<&'static str, usize>,
    line: Line,
    /// The label of the current part, until its first words are written.
    label: Option<&'static str>,
}

impl<'a> Walker<'a> {
    pub fn new(
        document: &'a mut Document,
        numbering: Numbering,
        comments: HashMap<String, String>,
    ) -> Self {
        Self {
            document,
            numbering,
            comments,
            addresses: HashMap::default(),
            footnotes: HashMap::default(),
            endnotes: HashMap::default(),
            unshown: BTreeMap::new(),
            line: Line::default(),
            label: None,
        }
    }

    /// Writes one part, under its label if it has any words.
    pub fn part(
        &mut self,
        root: Node,
        label: Option<&'static str>,
        addresses: HashMap<String, String>,
    ) {
        self.label = label;
        self.addresses = addresses;
        self.blocks(root, None);
    }

    /// Tells the document what was left out.
    pub fn finish(self) {
        for (what, count) in self.unshown {
            self.document.not_shown.push(format!("{what}: {count}"));
        }
    }

    /// Writes each paragraph and row below `parent` as a segment.
    fn blocks(&mut self, parent: Node, mark: Option<Mark>) {
        for node in parent.children().filter(Node::is_element) {
            match xml::name(node) {
                "p" => {
                    self.paragraph(node, mark);
                    let is_heading = self.numbering.is_heading(child(node, "pPr"));
                    self.end_line(if is_heading {
                        Kind::Heading
                    } else {
                        Kind::Plain
                    });
                }
                "tr" => {
                    self.row(node, mark);
                    let is_header = has_property(node, "trPr", "tblHeader");
                    self.end_line(if is_header {
                        Kind::Heading
                    } else {
                        Kind::Plain
                    });
                }
                // Notes of other types are only the rules that Word draws above the real ones.
                "footnote" | "endnote"
                    if attribute(node, "type").is_some_and(|kind| kind != "normal") => {}
                "footnote" | "endnote" => {
                    self.note_reference(node, None);
                    self.blocks(node, mark);
                }
                "comment" => {
                    self.line.push(&markup::author_prefix(node), None);
                    self.blocks(node, mark);
                }
                "altChunk" => self.leave_out("imported documents"),
                "Fallback" => {}
                _ => self.blocks(node, change(node).or(mark)),
            }
        }
    }

    fn paragraph(&mut self, paragraph: Node, mark: Option<Mark>) {
        let properties = child(paragraph, "pPr");
        // The paragraph's end is a character that can be inserted or deleted as any other.
        let end_mark = properties.and_then(|properties| change_in(properties, "rPr"));
        let counting = if end_mark == Some(Mark::Deleted) {
            Counting::Skipped
        } else {
            Counting::Counted
        };
        if let Some(number) = self.numbering.next_label(properties, counting) {
            self.line.push(&format!("{number} "), end_mark.or(mark));
        }
        self.inline_children(paragraph, mark);
        // Joining or splitting paragraphs is a change of its own, unless the words before it came or went too.
        if end_mark.is_some() && self.line.last_mark() != end_mark && self.line.has_words() {
            self.line.push("¶", end_mark);
        }
    }

    fn row(&mut self, row: Node, mark: Option<Mark>) {
        let mark = change_in(row, "trPr").or(mark);
        for (index, cell) in outermost(row, &["tc"]).into_iter().enumerate() {
            if index > 0 {
                self.line.push(" │ ", None);
            }
            self.run_together(cell, change_in(cell, "tcPr").or(mark));
        }
    }

    /// Writes the paragraphs and rows of a cell or a text box on the current line.
    fn run_together(&mut self, parent: Node, mark: Option<Mark>) {
        let start = self.line.len();
        for block in outermost(parent, &["p", "tr"]) {
            let follows_words = self.line.len() > start;
            self.line.separator = follows_words.then_some(" ¶ ");
            if xml::name(block) == "p" {
                self.paragraph(block, mark);
            } else {
                self.row(block, mark);
            }
        }
        self.line.separator = None;
    }

    fn inline_children(&mut self, parent: Node, mark: Option<Mark>) {
        for node in parent.children().filter(Node::is_element) {
            self.inline(node, mark);
        }
    }

    /// Writes one element from inside a paragraph.
    fn inline(&mut self, node: Node, mark: Option<Mark>) {
        match xml::name(node) {
            "r" => self.inline_children(node, mark.or_else(|| formatting(node))),
            "t" | "delText" => self.line.push(node.text().unwrap_or_default(), mark),
            "tab" | "ptab" => self.line.push("\t", mark),
            "br" | "cr" if attribute(node, "type").is_none_or(|kind| kind == "textWrapping") => {
                self.line.push("\n", mark)
            }
            // A break of the page or column only parts two words.
            "br" => self.line.push(" ", mark),
            "noBreakHyphen" => self.line.push("-", mark),
            "sym" => {
                let code = attribute(node, "char").unwrap_or_default();
                self.line.push(&markup::symbol(code), mark);
            }
            "checkBox" => {
                let state = child(node, "checked").or(child(node, "default"));
                let sign = if state.is_some_and(markup::is_on) {
                    "☒"
                } else {
                    "☐"
                };
                self.line.push(sign, mark);
            }
            "footnoteReference" | "endnoteReference" => self.note_reference(node, mark),
            "commentReference" => {
                if let Some(comment) = attribute(node, "id").and_then(|id| self.comments.get(id)) {
                    self.line.notes.push(comment.clone());
                }
            }
            "txbxContent" => {
                self.line.push("[text box: ", None);
                self.run_together(node, mark);
                self.line.push("]", None);
            }
            "drawing" | "pict" | "object" => self.drawing(node, mark),
            "textpath" => self
                .line
                .push(node.attribute("string").unwrap_or_default(), mark),
            "oMath" => {
                self.leave_out("equations, but for their symbols");
                self.inline_children(node, mark);
            }
            "hyperlink" => self.link(node, mark),
            "pPr" | "rPr" | "sdtPr" | "Fallback" => {}
            _ => match change(node) {
                Some(change) => self.tracked_change(node, change, mark),
                None => self.inline_children(node, mark),
            },
        }
    }

    fn drawing(&mut self, drawing: Node, mark: Option<Mark>) {
        if markup::is_picture(drawing) {
            self.leave_out("pictures, charts or shapes");
            self.line.push("[picture]", mark);
        }
        self.inline_children(drawing, mark);
    }

    fn link(&mut self, link: Node, mark: Option<Mark>) {
        if let Some(address) = attribute(link, "id").and_then(|id| self.addresses.get(id)) {
            self.line.notes.push(format!("Link: {address}"));
        }
        self.inline_children(link, mark);
    }

    fn tracked_change(&mut self, node: Node, change: Mark, outer: Option<Mark>) {
        if let Some(author) = attribute(node, "author") {
            let verb = if change == Mark::Inserted {
                "Inserted"
            } else {
                "Deleted"
            };
            self.line.notes.push(format!("{verb} by {author}"));
        }
        // What is inserted into something deleted is gone with it.
        let mark = if outer == Some(Mark::Deleted) {
            Mark::Deleted
        } else {
            change
        };
        self.inline_children(node, Some(mark));
    }

    /// Writes `[^1]` for a footnote or `[^e1]` for an endnote. They count in the order that the text refers to them.
    fn note_reference(&mut self, node: Node, mark: Option<Mark>) {
        let is_footnote = xml::name(node).starts_with("foot");
        let numbers = if is_footnote {
            &mut self.footnotes
        } else {
            &mut self.endnotes
        };
        let next = numbers.len() + 1;
        let id = attribute(node, "id").unwrap_or_default();
        let number = *numbers.entry(id.into()).or_insert(next);
        let letter = if is_footnote { "" } else { "e" };
        self.line.push(&format!("[^{letter}{number}]"), mark);
    }

    fn leave_out(&mut self, what: &'static str) {
        *self.unshown.entry(what).or_default() += 1;
    }

    /// Makes the current line a segment, unless it is empty.
    fn end_line(&mut self, kind: Kind) {
        let line = std::mem::take(&mut self.line);
        if !line.has_words() && line.notes.is_empty() {
            return;
        }
        if let Some(label) = self.label.take() {
            self.document.push_paragraph(label, Kind::Meta);
        }
        line.write(self.document, kind);
    }
}

/// The mark that a run's own formatting puts on its words.
fn formatting(run: Node) -> Option<Mark> {
    let has = |name| has_property(run, "rPr", name);
    if has("vanish") {
        Some(Mark::Hidden)
    } else if has("strike") || has("dstrike") {
        Some(Mark::Struck)
    } else {
        None
    }
}
