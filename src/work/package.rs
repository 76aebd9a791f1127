//! The zip archives that Word and Excel save.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, anyhow, ensure};
use zip::ZipArchive;

use super::xml;
use crate::packet::limits::{MIB, UNPACKED_BYTES};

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
    pub target: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self {
            archive: ZipArchive::new(Cursor::new(bytes))?,
            allowance: UNPACKED_BYTES,
        })
    }

    /// What it says that it unpacks to.
    pub fn stated_size(&self) -> u64 {
        let entries =
            (0..self.archive.len()).filter_map(|index| self.archive.by_index_data(index).ok());
        entries.fold(0, |sum, entry| sum.saturating_add(entry.size()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.archive.index_for_name(name).is_some()
    }

    pub fn count(&self, prefix: &str) -> usize {
        self.archive
            .file_names()
            .flatten()
            .filter(|name| name.starts_with(prefix) && !name.ends_with('/'))
            .count()
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        let mut bytes = Vec::new();
        let part = self
            .archive
            .by_name(name)
            .with_context(|| format!("it has no {name}"))?;
        part.take(self.allowance as u64 + 1)
            .read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() <= self.allowance,
            "it unpacks to more than the limit of {} MiB",
            UNPACKED_BYTES / MIB
        );
        self.allowance -= bytes.len();
        Ok(super::decode(&bytes).into_owned())
    }

    /// Of `part`, or with an empty name of the package. Targets are names in the archive, or addresses.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let name = format!("{folder}_rels/{file}.rels");
        if !self.has(&name) {
            return Ok(Vec::new());
        }
        let text = self.text(&name)?;
        let read = |node: roxmltree::Node| {
            let (id, kind, target) = (
                node.attribute("Id")?,
                node.attribute("Type")?,
                node.attribute("Target")?,
            );
            let external = node.attribute("TargetMode") == Some("External");
            let target = if external {
                target.into()
            } else {
                join(folder, target)
            };
            Some(Relationship {
                id: id.into(),
                kind: kind.rsplit('/').next()?.into(),
                target,
            })
        };
        Ok(parse(&name, &text)?
            .root_element()
            .children()
            .filter_map(read)
            .collect())
    }

    /// The name of the document or workbook.
    pub fn main_part(&mut self) -> Result<String> {
        let main = self
            .relationships("")?
            .into_iter()
            .find(|link| link.kind == "officeDocument");
        Ok(main.context("it names no main part")?.target)
    }
}

pub fn parse<'x>(name: &str, text: &'x str) -> Result<roxmltree::Document<'x>> {
    xml::parse(text).map_err(|fault| anyhow!("{name}, line {}: {}", fault.line, fault.why))
}

fn join(folder: &str, target: &str) -> String {
    let mut steps = Vec::new();
    for step in if target.starts_with('/') { "" } else { folder }
        .split('/')
        .chain(target.split('/'))
    {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}
