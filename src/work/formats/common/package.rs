//! The zip archives that Word and Excel save.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashMap;
use roxmltree::Node;
use zip::ZipArchive;

use super::contract::Sniffed;
use super::xml;
use crate::packet::limits::{MIB, UNPACKED_BYTES};
use crate::work::text::decode;

/// An archive of parts, most of which are XML.
pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Bytes that may still be unpacked, whatever sizes the archive states.
    allowance: usize,
}

/// A link from one part to another part, or to an address.
pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `header`.
    pub kind: String,
    /// A name in the archive, or an address.
    pub target: String,
}

impl<'a> Package<'a> {
    pub fn is_zip(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK\x03\x04")
    }

    /// Whether the bytes are a package of the kind whose main part usually has this name.
    pub fn sniff(bytes: &'a [u8], usual_main_part: &str) -> Sniffed {
        if !Self::is_zip(bytes) {
            Sniffed::No
        } else if Self::open(bytes).is_ok_and(|package| package.has(usual_main_part)) {
            Sniffed::Yes
        } else {
            Sniffed::IfNamed
        }
    }

    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self {
            archive: ZipArchive::new(Cursor::new(bytes))?,
            allowance: UNPACKED_BYTES,
        })
    }

    /// How many bytes it says that it unpacks to.
    pub fn stated_size(&self) -> u64 {
        let parts =
            (0..self.archive.len()).filter_map(|index| self.archive.by_index_data(index).ok());
        parts.fold(0, |sum, part| sum.saturating_add(part.size()))
    }

    fn has(&self, name: &str) -> bool {
        self.archive.index_for_name(name).is_some()
    }

    /// Whether the name of any part starts with `prefix`. A folder is no part.
    pub fn has_any(&self, prefix: &str) -> bool {
        let mut names = self.archive.file_names().flatten();
        names.any(|name| name.starts_with(prefix) && !name.ends_with('/'))
    }

    /// Unpacks a part.
    pub fn text(&mut self, name: &str) -> Result<String> {
        let part = self
            .archive
            .by_name(name)
            .with_context(|| format!("it has no {name}"))?;
        let mut bytes = Vec::new();
        part.take(self.allowance as u64 + 1)
            .read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() <= self.allowance,
            "it unpacks to more than the limit of {} MiB",
            UNPACKED_BYTES / MIB
        );
        self.allowance -= bytes.len();
        Ok(decode(&bytes).into_owned())
    }

    /// The links of `part`. The package's own are those of the empty name.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let name = format!("{folder}_rels/{file}.rels");
        if !self.has(&name) {
            return Ok(Vec::new());
        }
        let text = self.text(&name)?;
        let tree = parse(&name, &text)?;
        let links = tree.root_element().children();
        Ok(links
            .filter_map(|link| Relationship::read(link, folder))
            .collect())
    }

    /// The target of each of the links of `part`, by the link's id.
    pub fn targets(&mut self, part: &str) -> Result<HashMap<String, String>> {
        let links = self.relationships(part)?.into_iter();
        Ok(links.map(|link| (link.id, link.target)).collect())
    }

    /// The name of the document or workbook.
    pub fn main_part(&mut self) -> Result<String> {
        let mut links = self.relationships("")?.into_iter();
        let main = links.find(|link| link.kind == "officeDocument");
        Ok(main.context("it names no main part")?.target)
    }
}

impl Relationship {
    fn read(node: Node, folder: &str) -> Option<Self> {
        let target = node.attribute("Target")?;
        let is_address = node.attribute("TargetMode") == Some("External");
        Some(Self {
            id: node.attribute("Id")?.into(),
            kind: node.attribute("Type")?.rsplit('/').next()?.into(),
            target: if is_address {
                target.into()
            } else {
                resolve(folder, target)
            },
        })
    }
}

/// Parses the part called `name`, which an error names.
pub fn parse<'x>(name: &str, text: &'x str) -> Result<roxmltree::Document<'x>> {
    xml::parse(text).map_err(|fault| anyhow!("{name}, line {}: {}", fault.line, fault.why))
}

/// The name in the archive of `target`, as seen from `folder`.
fn resolve(folder: &str, target: &str) -> String {
    let base = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in base.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => {
                steps.pop();
            }
            step => steps.push(step),
        }
    }
    steps.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_relative_to_its_folder_unless_it_starts_with_a_slash() {
        assert_eq!(
            resolve("xl/worksheets/", "../comments1.xml"),
            "xl/comments1.xml"
        );
        assert_eq!(resolve("word/", "/word/footer.xml"), "word/footer.xml");
    }
}
