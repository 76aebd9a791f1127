//! What the client keeps on disk: whole or not at all, readable only by its user, and marked with
//! its format.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::error::{Error, Result};
use crate::packet::{Me, sha256};
use crate::private;

/// The format that this program writes, and the newest that it reads.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    value: T,
}

/// All that every later format is sure to have.
#[derive(Deserialize)]
struct VersionOnly {
    version: u32,
}

/// Whether a file must outlast a power cut, or can be fetched again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Durably,
    AsCache,
}

/// A file name for an id that came from outside. It differs from every other id's on any file
/// system, also one that ignores case.
pub fn file_name(id: &str) -> String {
    sha256(id.as_bytes())[..32].to_owned()
}

/// A folder name for one person at one store. It outlasts a change of address or token.
pub fn folder_name(me: &Me) -> String {
    file_name(&format!("{}\n{}", me.store, me.name))
}

pub fn json_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(file_name(id) + ".json")
}

pub fn private_folder(path: &Path) -> Result<()> {
    private::create_folder(path).map_err(Error::disk("create", path))
}

/// Puts `bytes` in a private file beside `path`, ready to take its place.
pub fn stage(path: &Path, bytes: &[u8], keep: Keep) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder_of(path))?;
    file.write_all(bytes)?;
    if keep == Keep::Durably {
        file.as_file().sync_all()?;
    }
    Ok(file)
}

/// Replaces the file in one step, so that no reader finds half of it.
pub fn write(path: &Path, bytes: &[u8], keep: Keep) -> Result<()> {
    private_folder(folder_of(path))?;
    replace(path, bytes, keep).map_err(Error::disk("write", path))
}

fn replace(path: &Path, bytes: &[u8], keep: Keep) -> io::Result<()> {
    stage(path, bytes, keep)?.persist(path)?;
    if keep == Keep::Durably {
        sync_entry(path)?;
    }
    Ok(())
}

/// Makes it durable that `path` is there, or is gone.
pub fn sync_entry(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        fs::File::open(folder_of(path))?.sync_all()?;
    }
    Ok(())
}

/// Writes `value` as JSON, marked with the format's version.
pub fn save(path: &Path, value: &impl Serialize, keep: Keep) -> Result<()> {
    let stored = Stored {
        version: VERSION,
        value,
    };
    let bytes = serde_json::to_vec(&stored)
        .map_err(io::Error::from)
        .map_err(Error::disk("write", path))?;
    write(path, &bytes, keep)
}

/// Reads what `save` wrote, or gives `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = unless_missing(fs::read(path)).map_err(Error::disk("read", path))?;
    let Some(bytes) = read else {
        return Ok(None);
    };
    let path = path.display();
    let damaged = |why| {
        Error::Unusable(format!(
            "{path} is damaged ({why}); move it elsewhere to go on"
        ))
    };
    let VersionOnly { version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if version > VERSION {
        return Err(Error::Unusable(format!(
            "{path} was written by a newer signoff (format {version}, where this one reads \
             {VERSION}); upgrade signoff"
        )));
    }
    let stored: Stored<T> = serde_json::from_slice(&bytes).map_err(damaged)?;
    Ok(Some(stored.value))
}

/// It is no error if the file is already gone.
pub fn remove(path: &Path) -> Result<()> {
    unless_missing(fs::remove_file(path)).map_err(Error::disk("remove", path))?;
    Ok(())
}

/// What is in `folder`, but for files that are still being written.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    list_finished(folder).map_err(Error::disk("read", folder))
}

fn list_finished(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let Some(entries) = unless_missing(fs::read_dir(folder))? else {
        return Ok(Vec::new());
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry?;
        let is_staged = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_staged {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

/// A lock that one process has at a time. The system frees it if its holder dies.
pub(super) struct FileLock(fs::File);

impl Drop for FileLock {
    /// Closing is not enough while a child process that is just starting has a copy of the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// Gives `None` if someone else has the lock.
pub(super) fn try_lock(path: &Path) -> Result<Option<FileLock>> {
    let file = private::file()
        .create(true)
        .open(path)
        .map_err(Error::disk("create", path))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(FileLock(file))),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(why)) => Err(Error::disk("lock", path)(why)),
    }
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
        Err(why) => Err(why),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_stored_under_its_version() {
        let folder = tempfile::tempdir().unwrap();
        let path = json_path(folder.path(), "../any id");
        assert_eq!(load::<u8>(&path).unwrap(), None);
        save(&path, &7, Keep::AsCache).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(text, r#"{"version":1,"value":7}"#);
        assert_eq!(load(&path).unwrap(), Some(7));
    }

    #[test]
    fn a_file_that_is_still_being_written_is_not_listed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("whole");
        write(&path, b"", Keep::AsCache).unwrap();
        let _staged = stage(&path, b"next", Keep::AsCache).unwrap();
        assert_eq!(list(folder.path()).unwrap(), [path]);
    }

    #[test]
    fn a_lock_has_one_holder_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let first = try_lock(&path).unwrap().unwrap();
        assert!(try_lock(&path).unwrap().is_none());
        drop(first);
        assert!(try_lock(&path).unwrap().is_some());
    }
}
