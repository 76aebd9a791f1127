//! Putting a whole file in place of one of the work's. The new file is read on another thread.

use std::sync::Arc;

use super::change::Change;
use super::loaded::Loaded;
use super::state::Reading;
use crate::packet::{File, FileRole, Problem};
use crate::work::{self, Position};

/// A file that may be swapped, waiting for its new bytes.
pub struct FileSwap {
    before: Arc<Loaded>,
    file: File,
}

/// The new file, and the packet as it reads with it.
pub struct SwappedFile {
    before: Arc<Loaded>,
    after: Loaded,
    file: File,
}

impl FileSwap {
    /// The file as it stands, with the person's fixes.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Reads the work with the new bytes, which can be slow. Gives nothing if they are the same as
    /// the old, and refuses them as the service would.
    pub fn read(self, bytes: Vec<u8>) -> Result<Option<SwappedFile>, Problem> {
        if self.file.bytes == bytes {
            return Ok(None);
        }
        let file = File {
            bytes: bytes.into(),
            ..self.file
        };
        let new = std::slice::from_ref(&file);
        work::check_contents(&file)?;
        work::check_replacements(&self.before.packet.files, new)?;
        Ok(Some(SwappedFile {
            after: self.before.with(&file),
            before: self.before,
            file,
        }))
    }
}

impl SwappedFile {
    pub fn name(&self) -> &str {
        &self.file.name
    }
}

impl Reading {
    pub fn begin_swap(&self, document: usize) -> Result<FileSwap, String> {
        if !self.packet().editable {
            return Err("This step cannot change the work".into());
        }
        if self.work().documents[document].role != FileRole::Work {
            return Err(
                "Only work can be changed, and this file is its source or a reference".into(),
            );
        }
        if self.loaded().files[document].read_only {
            return Err("This work came from standard input, so there is no file to change".into());
        }
        Ok(FileSwap {
            before: self.loaded().clone(),
            file: self.file(document)?,
        })
    }

    /// Another packet may have taken this one's place since the swap began. The swap is then
    /// refused if that packet has other bytes for the file, which the person has not seen and would
    /// write over.
    pub fn finish_swap(&mut self, swapped: SwappedFile) -> Result<(), String> {
        let SwappedFile {
            before,
            after,
            file,
        } = swapped;
        let now = self.loaded();
        let unchanged = now
            .document_named(&file.name)
            .filter(|&document| before.files.contains(&now.files[document]));
        let Some(document) = unchanged else {
            return Err(format!(
                "{} changed in the meantime, so your version of it was not taken",
                file.name
            ));
        };
        if !self.packet().editable {
            return Err("This step cannot change the work".into());
        }
        let loaded = if Arc::ptr_eq(&before, now) {
            after
        } else {
            now.with(&file)
        };

        // The new file holds the fixes that were made to the old one.
        let mut changes = Vec::new();
        if let Some(fixes) = self.draft().fixes.get(&document) {
            changes.extend(
                fixes
                    .keys()
                    .map(|&segment| Change::Fix(Position { document, segment }, None)),
            );
        }
        changes.push(Change::Replace {
            name: file.name.clone(),
            file: Some(file),
            loaded: Arc::new(loaded),
        });
        self.make_step(changes);
        Ok(())
    }

    /// Gives an empty file its first text. There is little to read, so it is read on this thread.
    pub fn write(&mut self, document: usize, text: &str) -> Result<(), String> {
        let bytes = format!("{}\n", text.trim_end()).into_bytes();
        let swapped = self.begin_swap(document)?.read(bytes);
        match swapped.map_err(|problem| problem.detail)? {
            Some(swapped) => self.finish_swap(swapped),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::reading::samples::{packet, reading};

    #[test]
    fn a_swap_that_began_on_an_older_packet_brings_none_of_its_bytes() {
        let older = reading(packet(&[("a.txt", "a\n"), ("b.txt", "old\n")], Vec::new()));
        let mut newer = reading(packet(&[("a.txt", "a\n"), ("b.txt", "new\n")], Vec::new()));
        let swapped = |document| {
            older
                .begin_swap(document)
                .unwrap()
                .read(b"mine\n".to_vec())
                .unwrap()
                .unwrap()
        };

        assert!(newer.finish_swap(swapped(1)).is_err());
        newer.finish_swap(swapped(0)).unwrap();
        assert_eq!(newer.file(0).unwrap().bytes, "mine\n");
        assert_eq!(newer.file(1).unwrap().bytes, "new\n");
    }
}
