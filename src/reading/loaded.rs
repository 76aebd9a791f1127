//! A packet with its files read. It is made off the UI thread, and never changes afterwards.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::coverage::Coverage;
use super::given::{self, Given, Lens};
use super::parts::{self, ListRow, Part};
use crate::packet::{File, FileRole, Finding, Packet};
use crate::work::{Document, Layout, Position, Spot, Work};

/// How many of a document's keys are measured. That is enough to choose a column's width.
const KEYS_SAMPLED: usize = 1000;

pub struct Loaded {
    pub packet: Arc<Packet>,
    /// The packet's files, or those that the person put in their place. They are in the order of
    /// the documents.
    pub files: Vec<File>,
    pub work: Arc<Work>,
    /// There is always at least one.
    pub parts: Vec<Part>,
    pub list_rows: Vec<ListRow>,
    /// The packet's findings and offers.
    pub given: Vec<Finding>,
    /// Where each of `given` is in the work.
    pub spots: Vec<Option<Spot>>,
    /// Those of `given` that an earlier step passed. They take no ruling.
    pub standing: Range<usize>,
    pub lenses: Vec<Lens>,
    pub coverage: Coverage,
    /// One for each document.
    pub measures: Vec<Measures>,
}

/// What a layout must know about a whole document, and cannot afford to work out for each frame.
pub struct Measures {
    /// In a diff, the largest line number on either side.
    pub largest_line: usize,
    /// In a string table, the characters of its longest key. There is none if the keys only repeat
    /// the source.
    pub longest_key: Option<usize>,
}

/// A row of the file list, as it reads.
pub struct Listed<'a> {
    pub document: usize,
    pub segments: Range<usize>,
    pub name: Cow<'a, str>,
    pub remark: Option<&'a str>,
}

impl Loaded {
    /// `work` must be what `files` read as.
    pub fn new(packet: Arc<Packet>, files: Vec<File>, work: Arc<Work>) -> Self {
        let Given { findings, standing } = given::given(&packet, &work);
        let spots = findings
            .iter()
            .map(|finding| work.place(finding.at.as_ref()?))
            .collect();
        let parts = parts::parts(&work);
        let documents = 0..work.documents.len();
        Self {
            list_rows: parts::list_rows(&work, &parts),
            lenses: given::lenses(&packet),
            coverage: Coverage::of(&packet),
            measures: documents.map(|document| measure(&work, document)).collect(),
            given: findings,
            packet,
            files,
            work,
            parts,
            spots,
            standing,
        }
    }

    /// Reads the packet's files, with `replaced` in place of their namesakes. This can be slow.
    pub fn read(packet: Arc<Packet>, replaced: &BTreeMap<String, File>) -> Self {
        let files = files_to_show(&packet, replaced);
        let work = Arc::new(Work::read(&files));
        Self::new(packet, files, work)
    }

    /// The same packet, read again with `file` in place of its namesake. This can be slow.
    pub fn with(&self, file: &File) -> Self {
        let mut files = self.files.clone();
        if let Some(document) = self.document_named(&file.name) {
            files[document] = file.clone();
        }
        let work = Arc::new(Work::read(&files));
        Self::new(self.packet.clone(), files, work)
    }

    pub fn document_named(&self, name: &str) -> Option<usize> {
        self.files.iter().position(|file| file.name == name)
    }

    /// The document of `other` that has the same name and bytes as one of this.
    pub fn same_document_in(&self, other: &Self, document: usize) -> Option<usize> {
        let file = self.files.get(document)?;
        let namesake = other.document_named(&file.name)?;
        (other.files[namesake].bytes == file.bytes).then_some(namesake)
    }

    /// The part of `other` that shows the same bytes as one of this.
    pub fn same_part_in(&self, other: &Self, part: usize) -> Option<usize> {
        let part = self.parts.get(part)?;
        let document = self.same_document_in(other, part.document)?;
        other
            .parts
            .iter()
            .position(|other| other.document == document && other.worksheet == part.worksheet)
    }

    /// How many rows the file list has.
    pub fn listed_count(&self) -> usize {
        self.list_rows.len()
    }

    pub fn listing(&self, row: usize) -> Listed<'_> {
        let ListRow { part, changed_file } = self.list_rows[row];
        let part = &self.parts[part];
        let document = &self.work.documents[part.document];
        let role = match document.role {
            FileRole::Work => None,
            FileRole::Source => Some("source"),
            FileRole::Reference => Some("reference"),
        };
        let Some(section) = changed_file.or(part.worksheet) else {
            return Listed {
                document: part.document,
                segments: part.segments.clone(),
                name: document.name.as_str().into(),
                remark: role,
            };
        };
        let section = &document.sections[section];
        let needs_file_name =
            changed_file.is_none() && self.files.len() > 1 && section.name != document.name;
        let name = if needs_file_name {
            format!("{} › {}", document.name, section.name).into()
        } else {
            section.name.as_str().into()
        };
        Listed {
            document: part.document,
            segments: section.segments.clone(),
            name,
            remark: section.remark.as_deref().or(role),
        }
    }

    pub fn is_standing(&self, finding: usize) -> bool {
        self.standing.contains(&finding)
    }

    pub fn is_offer(&self, finding: usize) -> bool {
        (self.standing.end..self.given.len()).contains(&finding)
    }

    pub fn part_of(&self, at: Position) -> Option<usize> {
        self.parts
            .iter()
            .position(|part| part.document == at.document && part.segments.contains(&at.segment))
    }

    /// The segment on whose row `at` is shown. A source is shown beside the work that was made from
    /// it.
    pub fn shown_at(&self, at: Position) -> Position {
        if self.work.documents[at.document].role == FileRole::Source {
            self.work.beside(at).unwrap_or(at)
        } else {
            at
        }
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        let file_bytes: usize = self.files.iter().map(|file| file.bytes.len()).sum();
        3 * file_bytes + 1024 * (1 + self.given.len())
    }
}

/// The packet's files, with `replaced` in place of their namesakes.
/// A job may be all input and no file. It is shown as one file with nothing in it.
pub fn files_to_show(packet: &Packet, replaced: &BTreeMap<String, File>) -> Vec<File> {
    if packet.files.is_empty() {
        return vec![File {
            read_only: true,
            ..File::new("no files", "")
        }];
    }
    let shown = |file: &File| replaced.get(&file.name).unwrap_or(file).clone();
    packet.files.iter().map(shown).collect()
}

fn measure(work: &Work, document: usize) -> Measures {
    Measures {
        largest_line: largest_line(&work.documents[document]),
        longest_key: longest_key(work, document),
    }
}

fn largest_line(document: &Document) -> usize {
    if document.layout != Layout::Diff {
        return 0;
    }
    let lines = document
        .segments
        .iter()
        .map(|segment| segment.line.max(segment.row));
    lines.max().unwrap_or(0) as usize
}

fn longest_key(work: &Work, index: usize) -> Option<usize> {
    let document = &work.documents[index];
    if document.layout != Layout::Strings {
        return None;
    }
    let mut longest = 0;
    let mut real_keys = 0;
    let mut repeated_sources = 0;
    for segment in (0..document.len()).step_by(1 + document.len() / KEYS_SAMPLED) {
        let Some(key) = document.key(segment) else {
            continue;
        };
        if work.source_text(Position {
            document: index,
            segment,
        }) == Some(&key)
        {
            repeated_sources += 1;
        } else {
            real_keys += 1;
            longest = longest.max(key.chars().count());
        }
    }
    (repeated_sources <= 2 * real_keys).then_some(longest)
}
