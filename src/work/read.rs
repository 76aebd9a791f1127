//! Reading all of a job's files within the limit on segments, and pairing each with its source.

use super::model::{Document, Work};
use super::{compare, file};
use crate::packet::limits::SEGMENTS;
use crate::packet::{File, file_roles};
use crate::room;

impl Work {
    /// Reading never fails: what cannot be read is named in the document's `notices` or `not_shown`.
    pub fn read(files: &[File]) -> Self {
        read_some(files, |_| true)
    }
}

/// Reads the files whose indexes are wanted. The others become empty documents.
pub fn read_some(files: &[File], is_wanted: impl Fn(usize) -> bool) -> Work {
    let mut documents = Vec::with_capacity(files.len());
    let mut left = SEGMENTS;
    let mut has_left_out = false;
    for (index, (file, role)) in files.iter().zip(file_roles(files)).enumerate() {
        if !is_wanted(index) {
            documents.push(file::unread(file, role));
            continue;
        }
        // A document keeps a copy of its file's text.
        room::take_blocking(file.bytes.len());
        // Past the limit, a file may count no more than its bytes. Otherwise each small one could take as long again.
        let allowed = if has_left_out {
            left.min(file.bytes.len())
        } else {
            left
        };
        let mut document = file::read(file, role, allowed);
        keep_within_limit(&mut document);
        has_left_out |= document.is_left_out;
        left -= document.meter.used();
        documents.push(document);
    }
    compare::pair_with_sources(files, &mut documents, left);
    Work::new(documents)
}

fn keep_within_limit(document: &mut Document) {
    if document.meter.is_over() {
        document.leave_out();
        return;
    }
    document.meter.claim();
    document.segments.shrink_to_fit();
    document.strings.shrink_to_fit();
}
