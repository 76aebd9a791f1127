//! The scratch folder that a program runs in: the job's files go in, and what changed comes out.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::names::Names;
use crate::packet::File;
use crate::packet::limits::{FILE_BYTES, FILES, MIB, ORDER_BYTES};
use crate::private;

const PYTHON_STARTUP: &str = include_str!("../../../assets/lenses/python/sitecustomize.py");

/// Only our own user can enter it. It is removed when it is dropped.
pub struct Folder(TempDir);

impl Folder {
    pub fn holding(files: &[File], names: &Names) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = Self(builder.prefix("signoff-").tempdir()?);
        private::create_folder(&folder.path())?;
        private::create_folder(&folder.python_startup())?;
        fs::write(
            folder.python_startup().join("sitecustomize.py"),
            PYTHON_STARTUP,
        )?;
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
            let path = folder.path().join(names.given(&file.name));
            private::create_folder(path.parent().expect("it is inside the folder"))?;
            fs::write(path, &file.bytes)?;
        }
        Ok(folder)
    }

    /// Where the job's files are.
    pub fn path(&self) -> PathBuf {
        self.0.path().join("files")
    }

    /// Where the module is that Python is to run first. No submitted file can get there.
    pub fn python_startup(&self) -> PathBuf {
        self.0.path().join("python")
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
