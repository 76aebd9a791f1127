//! Word documents: a segment for each paragraph or table row, then headers, footers, notes and comments.

mod line;
mod markup;
mod numbering;
mod numerals;
mod walker;

use anyhow::Result;
use foldhash::HashMap;

use self::numbering::Numbering;
use self::walker::Walker;
use super::common::contract::{BinaryReader, Extensions, FileFormat, Reader, Writer};
use super::common::package::{self, Package, Relationship};
use super::common::xml::attribute;
use crate::work::model::{Document, Format, Layout, PlaceholderDialect, Unit};

/// The kinds of part that follow the body, and their labels.
const LATER_PARTS: [(&str, &str); 5] = [
    ("header", "Header"),
    ("footer", "Footer"),
    ("footnotes", "Footnotes"),
    ("endnotes", "Endnotes"),
    ("comments", "Comments"),
];

pub struct Docx;

impl FileFormat for Docx {
    fn format(&self) -> Format {
        Format {
            id: "docx",
            name: "DOCX",
            layout: Layout::Prose,
            unit: Unit::Paragraph,
            placeholders: PlaceholderDialect::Inferred,
            opens_in_viewer: true,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["docx", "docm", "dotx"])
    }

    fn reader(&self) -> Reader {
        Reader::Binary(BinaryReader {
            sniff: |bytes| Package::sniff(bytes, "word/document.xml"),
            read,
        })
    }

    fn writer(&self) -> Writer {
        Writer::ReadOnly
    }
}

fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let links = package.relationships(&main)?;
    let numbering = read_numbering(&mut package, &links)?;
    let comments = read_comments(&mut package, &links)?;
    let mut walker = Walker::new(document, numbering, comments);
    let mut walk_part = |name: &str, label| -> Result<()> {
        let text = package.text(name)?;
        let addresses = package.targets(name)?;
        walker.part(
            package::parse(name, &text)?.root_element(),
            label,
            addresses,
        );
        Ok(())
    };
    walk_part(&main, None)?;
    for (kind, label) in LATER_PARTS {
        for name in parts_of_kind(&links, kind) {
            walk_part(name, Some(label))?;
        }
    }
    walker.finish();
    for _ in parts_of_kind(&links, "vbaProject") {
        document.not_shown.push("its macros".into());
    }
    Ok(())
}

fn parts_of_kind<'a>(links: &'a [Relationship], kind: &'a str) -> impl Iterator<Item = &'a str> {
    links
        .iter()
        .filter(move |link| link.kind == kind)
        .map(|link| link.target.as_str())
}

/// The XML of a part that a document need not have. In its absence it is an empty element.
fn optional_part(package: &mut Package, links: &[Relationship], kind: &str) -> Result<String> {
    match parts_of_kind(links, kind).next() {
        Some(name) => package.text(name),
        None => Ok("<none/>".into()),
    }
}

fn read_numbering(package: &mut Package, links: &[Relationship]) -> Result<Numbering> {
    let styles = optional_part(package, links, "styles")?;
    let lists = optional_part(package, links, "numbering")?;
    let styles = package::parse("the styles", &styles)?;
    let lists = package::parse("the numbering", &lists)?;
    Ok(Numbering::new(styles.root_element(), lists.root_element()))
}

/// Each comment with its author, by its id.
fn read_comments(package: &mut Package, links: &[Relationship]) -> Result<HashMap<String, String>> {
    let text = optional_part(package, links, "comments")?;
    let tree = package::parse("the comments", &text)?;
    let mut comments = HashMap::default();
    for comment in tree.root_element().children() {
        if let Some(id) = attribute(comment, "id") {
            comments.insert(
                id.into(),
                markup::author_prefix(comment) + &markup::plain_text(comment),
            );
        }
    }
    Ok(comments)
}
