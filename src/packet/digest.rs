//! The name of exact bytes.

use sha2::{Digest, Sha256};

use super::File;

/// Lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// What `sha256sum` prints for files given as (name, hash), in bytewise order of name.
pub fn checksums<'a>(hashes: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let mut hashes: Vec<_> = hashes.into_iter().collect();
    hashes.sort_unstable();
    hashes
        .iter()
        .map(|(name, hash)| format!("{hash}  {name}\n"))
        .collect()
}

/// The digest of files given as (name, hash).
pub fn digest_of_hashes<'a>(hashes: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    format!("sha256:{}", sha256(checksums(hashes).as_bytes()))
}

pub fn digest(files: &[File]) -> String {
    let hashes: Vec<_> = files.iter().map(|file| sha256(&file.bytes)).collect();
    digest_of_hashes(
        files
            .iter()
            .zip(&hashes)
            .map(|(file, hash)| (file.name.as_str(), hash.as_str())),
    )
}
