//! What a sheet has besides its values.

use anyhow::Result;
use foldhash::HashMap;

use crate::work::formats::common::package::{self, Package};
use crate::work::formats::common::xml;
use crate::work::model::Cell;

#[derive(Default)]
pub struct Surroundings {
    pub comments: HashMap<Cell, String>,
    pub has_formulas: bool,
    /// What no cell can show.
    pub not_shown: Vec<String>,
}

impl Surroundings {
    /// Reads those of the sheet called `sheet`, which is in `part`.
    pub fn read(package: &mut Package, part: &str, sheet: &str) -> Result<Self> {
        let text = package.text(part)?;
        let mut found = Self {
            has_formulas: text.contains("</f>") || text.contains(":f>"),
            ..Self::default()
        };
        if text.contains("oddHeader>") || text.contains("oddFooter>") {
            found
                .not_shown
                .push(format!("the printed header or footer of the sheet {sheet}"));
        }
        for link in package.relationships(part)? {
            if link.kind == "comments" {
                found.read_comments(package, &link.target)?;
            } else if link.kind == "drawing" && package.text(&link.target)?.contains("Anchor") {
                found.not_shown.push(format!(
                    "the charts, pictures or shapes on the sheet {sheet}"
                ));
            }
        }
        Ok(found)
    }

    fn read_comments(&mut self, package: &mut Package, part: &str) -> Result<()> {
        let text = package.text(part)?;
        for node in package::parse(part, &text)?.descendants() {
            if let Some(cell) = node.attribute("ref").and_then(Cell::parse) {
                self.comments
                    .insert(cell, xml::all_text(node).trim().into());
            }
        }
        Ok(())
    }
}
