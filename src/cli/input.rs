//! Reading a file or standard input that was named on the command line, up to a limit.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::packet::limits::MIB;

pub struct Input {
    pub bytes: Vec<u8>,
    /// Only a plain file can be written back. Standard input and pipes cannot.
    pub is_plain_file: bool,
}

/// How many bytes may be read, and what to call the thing in a refusal.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
    pub of: &'static str,
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// What to call `path` in a message.
pub fn label(path: &Path) -> String {
    if is_stdin(path) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

pub fn read(path: &Path, limit: Limit) -> Result<Input> {
    let cannot_read = || format!("cannot read {}", label(path));
    let too_large = || {
        format!(
            "{} is larger than the limit of {} MiB for {}; split it",
            label(path),
            limit.bytes / MIB,
            limit.of
        )
    };
    let mut known_size = None;
    let reader: Box<dyn Read> = if is_stdin(path) {
        Box::new(std::io::stdin())
    } else {
        let metadata = path.metadata().with_context(cannot_read)?;
        ensure!(
            !metadata.is_dir(),
            "{} is a folder; name the files in it",
            label(path)
        );
        if metadata.is_file() {
            known_size = Some(metadata.len());
        }
        Box::new(std::fs::File::open(path).with_context(cannot_read)?)
    };
    let expected_size = known_size.unwrap_or(0);
    ensure!(expected_size <= limit.bytes as u64, too_large());
    let mut bytes = Vec::with_capacity(expected_size as usize);
    reader
        .take(limit.bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(cannot_read)?;
    ensure!(bytes.len() <= limit.bytes, too_large());
    Ok(Input {
        bytes,
        is_plain_file: known_size.is_some(),
    })
}
