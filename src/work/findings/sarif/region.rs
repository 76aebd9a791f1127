//! Regions and fixes, as a log writes them.

use serde::Deserialize;
use serde_json::Value;

use super::log::list;
use crate::packet::Place;

/// A part of a file, by lines and columns, by characters, or by bytes. An offset of -1 means none.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Region {
    start_line: Option<usize>,
    pub start_column: Option<usize>,
    pub end_line: Option<usize>,
    pub end_column: Option<usize>,
    char_offset: Option<i64>,
    pub char_length: usize,
    byte_offset: Option<i64>,
    pub byte_length: usize,
    snippet: Snippet,
}

#[derive(Default, Deserialize)]
struct Snippet {
    text: Option<String>,
}

impl Region {
    pub fn start_line(&self) -> Option<usize> {
        self.start_line.filter(|&line| line > 0)
    }

    pub fn char_offset(&self) -> Option<usize> {
        self.char_offset?.try_into().ok()
    }

    pub fn byte_offset(&self) -> Option<usize> {
        self.byte_offset?.try_into().ok()
    }

    /// The words that the tool saw there. They are empty if it does not say.
    pub fn snippet(&self) -> &str {
        self.snippet.text.as_deref().unwrap_or_default().trim()
    }

    /// As much of a place as can be known without the file.
    pub fn lines(&self) -> Place {
        let Some(line) = self.start_line() else {
            return Place::default();
        };
        Place {
            line: Some(line),
            end_line: self.end_line.filter(|&end| end > line),
            ..Place::default()
        }
    }
}

/// A tool's proposal for mending a result.
pub struct Fix {
    pub says: Option<String>,
    /// None if it changes another file too, or is not text.
    pub replacements: Option<Vec<Replacement>>,
}

pub struct Replacement {
    pub region: Region,
    pub text: String,
}

impl Fix {
    pub fn read(fix: &Value, is_same_file: impl Fn(&Value) -> bool) -> Self {
        let changes = list(&fix["artifactChanges"]);
        let is_local = !changes.is_empty()
            && changes
                .iter()
                .all(|change| is_same_file(&change["artifactLocation"]));
        let replacements = if is_local {
            let listed = changes
                .iter()
                .flat_map(|change| list(&change["replacements"]));
            listed.map(Replacement::read).collect()
        } else {
            None
        };
        Self {
            says: fix["description"]["text"].as_str().map(Into::into),
            replacements,
        }
    }
}

impl Replacement {
    fn read(replacement: &Value) -> Option<Self> {
        let inserted = &replacement["insertedContent"];
        if !inserted["binary"].is_null() {
            return None;
        }
        let region = Region::deserialize(&replacement["deletedRegion"]).ok()?;
        let text = inserted["text"].as_str().unwrap_or_default();
        Some(Self {
            region,
            text: text.replace("\r\n", "\n"),
        })
    }
}
