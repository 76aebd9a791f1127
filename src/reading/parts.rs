//! How the work divides into parts, which are read one at a time, and into the rows of the file
//! list.

use std::ops::Range;

use crate::work::{Layout, Work};

/// What fills the work pane at one time: a file, or one worksheet of it.
pub struct Part {
    pub document: usize,
    /// For a worksheet, its index among the document's sections.
    pub worksheet: Option<usize>,
    pub segments: Range<usize>,
}

/// What a row of the file list stands for. The rows are in ascending order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListRow {
    pub part: usize,
    /// A diff is one part, with a row for each file that it changes. This is that file's section.
    pub changed_file: Option<usize>,
}

/// The work comes first, then its sources, then the references.
pub fn parts(work: &Work) -> Vec<Part> {
    let mut documents: Vec<_> = work.documents.iter().enumerate().collect();
    documents.sort_by_key(|(_, document)| document.role);

    let mut parts = Vec::new();
    for (index, document) in documents {
        if document.layout != Layout::Grid || document.sections.is_empty() {
            parts.push(Part {
                document: index,
                worksheet: None,
                segments: 0..document.len(),
            });
            continue;
        }
        for (number, worksheet) in document.sections.iter().enumerate() {
            parts.push(Part {
                document: index,
                worksheet: Some(number),
                segments: worksheet.segments.clone(),
            });
        }
    }
    parts
}

pub fn list_rows(work: &Work, parts: &[Part]) -> Vec<ListRow> {
    let mut rows = Vec::new();
    for (part, Part { document, .. }) in parts.iter().enumerate() {
        let document = &work.documents[*document];
        if document.layout == Layout::Diff && !document.sections.is_empty() {
            let files = 0..document.sections.len();
            rows.extend(files.map(|file| ListRow {
                part,
                changed_file: Some(file),
            }));
        } else {
            rows.push(ListRow {
                part,
                changed_file: None,
            });
        }
    }
    rows
}
