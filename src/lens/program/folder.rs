//! The scratch folder that a program runs in: the job's files go in, and what changed comes out.

use std::collections::HashMap;
use std::path::{Component, Path};
use std::{fs, io};

use tempfile::TempDir;

use crate::packet::File;
use crate::packet::limits::{FILE_BYTES, FILES, MIB, ORDER_BYTES};

/// It is removed when it is dropped.
pub struct Folder(TempDir);

impl Folder {
    pub fn holding(files: &[File]) -> io::Result<Self> {
        let folder = Self(tempfile::Builder::new().prefix("signoff-").tempdir()?);
        for file in files {
            let stays_inside = Path::new(&file.name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            if !stays_inside {
                return Err(io::Error::other(format!(
                    "{} is not a relative name",
                    file.name
                )));
            }
            let path = folder.path().join(&file.name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(path, &file.bytes)?;
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The files that are new or differ from `originals`, in order of name. Links are not followed.
    pub fn changed_files(&self, originals: &[File]) -> io::Result<Vec<File>> {
        let originals: HashMap<_, _> = originals
            .iter()
            .map(|file| (file.name.as_str(), file))
            .collect();
        let mut changed = Vec::new();
        let mut total_bytes = 0;
        let mut unread_folders = vec![String::new()];
        while let Some(prefix) = unread_folders.pop() {
            for entry in fs::read_dir(self.path().join(&prefix))? {
                let entry = entry?;
                let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                let metadata = entry.metadata()?;
                if metadata.is_dir() {
                    unread_folders.push(name + "/");
                    continue;
                }
                let original = originals.get(name.as_str()).copied();
                if !metadata.is_file() || (original.is_none() && is_litter(&name)) {
                    continue;
                }
                total_bytes += metadata.len();
                if metadata.len() > FILE_BYTES as u64
                    || total_bytes > ORDER_BYTES as u64
                    || changed.len() >= FILES
                {
                    return Err(past_limits(&name));
                }
                let bytes = fs::read(entry.path())?;
                if original.is_none_or(|original| original.bytes != bytes) {
                    changed.push(File {
                        name,
                        bytes: bytes.into(),
                        ..original.cloned().unwrap_or_default()
                    });
                }
            }
        }
        changed.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(changed)
    }
}

/// The hidden files and caches that a program leaves behind are not work.
fn is_litter(name: &str) -> bool {
    name.split('/')
        .any(|part| part.starts_with('.') || part == "__pycache__")
}

fn past_limits(name: &str) -> io::Error {
    io::Error::other(format!(
        "{name} is past the limits of {} MiB a file, {} MiB and {FILES} files",
        FILE_BYTES / MIB,
        ORDER_BYTES / MIB
    ))
}
