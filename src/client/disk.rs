//! What the client keeps on disk: whole or not at all, readable only by its user, and marked with its format.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Error, Result};
use crate::packet::sha256;
use crate::private;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    value: T,
}

/// All that every later format is sure to have.
#[derive(Deserialize)]
struct Marked {
    version: u32,
}

/// Whether a file must outlast a power cut, or can be fetched again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Durably,
    AsCache,
}

/// A file name for an id that came from outside, which differs from every other id's on any file system.
pub fn file_name(id: &str) -> String {
    sha256(id.as_bytes())[..32].to_owned()
}

pub fn json_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(file_name(id) + ".json")
}

pub fn private_folder(path: &Path) -> Result<()> {
    private::create_folder(path).map_err(Error::disk("create", path))
}

/// `bytes` in a private file beside `path`, ready to take its place.
pub fn stage(path: &Path, bytes: &[u8], keep: Keep) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder_of(path))?;
    file.write_all(bytes)?;
    if keep == Keep::Durably {
        file.as_file().sync_all()?;
    }
    Ok(file)
}

pub fn write(path: &Path, bytes: &[u8], keep: Keep) -> Result<()> {
    private_folder(folder_of(path))?;
    let replace = || {
        stage(path, bytes, keep)?.persist(path)?;
        if keep == Keep::Durably {
            sync_entry(path)
        } else {
            Ok(())
        }
    };
    replace().map_err(Error::disk("write", path))
}

/// Makes it durable that `path` is there, or is gone.
pub fn sync_entry(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        fs::File::open(folder_of(path))?.sync_all()
    } else {
        Ok(())
    }
}

pub fn save(path: &Path, value: &impl Serialize, keep: Keep) -> Result<()> {
    let bytes = serde_json::to_vec(&Stored {
        version: VERSION,
        value,
    })
    .map_err(io::Error::from);
    write(path, &bytes.map_err(Error::disk("write", path))?, keep)
}

/// None if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(bytes) = unless_missing(fs::read(path)).map_err(Error::disk("read", path))? else {
        return Ok(None);
    };
    let path = path.display();
    let damaged = |why| {
        Error::Unusable(format!(
            "{path} is damaged ({why}); move it elsewhere to go on"
        ))
    };
    let Marked { version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if version > VERSION {
        return Err(Error::Unusable(format!(
            "{path} was written by a newer signoff (format {version}, where this one reads {VERSION}); upgrade signoff"
        )));
    }
    serde_json::from_slice(&bytes)
        .map(|stored: Stored<T>| Some(stored.value))
        .map_err(damaged)
}

pub fn remove(path: &Path) -> Result<()> {
    unless_missing(fs::remove_file(path))
        .map(drop)
        .map_err(Error::disk("remove", path))
}

/// What is in `folder`, but for files that are still being written.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || {
        let entries = unless_missing(fs::read_dir(folder))?.into_iter().flatten();
        let whole = |entry: &fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        entries
            .filter(|entry| entry.as_ref().map_or(true, whole))
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<_>>()
    };
    list().map_err(Error::disk("read", folder))
}

pub struct Locked(fs::File);

impl Drop for Locked {
    /// Closing is not enough while a child that is just starting has a copy of the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// None if it is held. The system frees it if its holder dies.
pub(super) fn try_lock(path: &Path) -> Result<Option<Locked>> {
    let file = private::file()
        .create(true)
        .open(path)
        .map_err(Error::disk("create", path))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(Locked(file))),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(why)) => Err(Error::disk("lock", path)(why)),
    }
}

/// Runs disk work where it holds up no other task.
pub(super) async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(tokio::task::JoinError::try_into_panic)
    {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
