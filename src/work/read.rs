//! Reading all of a job's files, and pairing each with its source.

use super::model::Work;
use super::{compare, file};
use crate::packet::{File, file_roles};

impl Work {
    /// Reading never fails: what cannot be read is named in the document's `notices` or `not_shown`.
    pub fn read(files: &[File]) -> Self {
        read_some(files, |_| true)
    }
}

/// Reads the files whose indexes are wanted. The others become empty documents.
pub fn read_some(files: &[File], is_wanted: impl Fn(usize) -> bool) -> Work {
    let mut documents = Vec::with_capacity(files.len());
    for (index, (file, role)) in files.iter().zip(file_roles(files)).enumerate() {
        let document = if is_wanted(index) {
            file::read(file, role)
        } else {
            file::unread(file, role)
        };
        documents.push(document);
    }
    compare::pair_with_sources(files, &mut documents);
    Work::new(documents)
}
