//! The name of exact bytes.

use sha2::{Digest as _, Sha256};

use super::file::File;
use super::id::text_type;
use super::problem::{Problem, ProblemCode};

text_type! {
    /// Names the exact bytes and names of all of a job's files: `sha256:` and 64 hex digits.
    Digest
}

impl Digest {
    /// Refuses a request that is about `claimed`, unless the work still has that digest.
    pub fn check_is(&self, claimed: &Self) -> Result<(), Problem> {
        if claimed == self {
            return Ok(());
        }
        let detail = format!("this is about {claimed}, but the work is now {self}; fetch it again");
        Err(Problem::new(ProblemCode::StaleDigest, detail))
    }
}

/// The SHA-256 of `bytes`, in lower-case hex.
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
pub fn digest_of_hashes<'a>(hashes: impl IntoIterator<Item = (&'a str, &'a str)>) -> Digest {
    let hash = sha256(checksums(hashes).as_bytes());
    Digest(format!("sha256:{hash}"))
}

pub fn digest(files: &[File]) -> Digest {
    let hashes: Vec<_> = files.iter().map(|file| sha256(&file.bytes)).collect();
    digest_of_hashes(
        files
            .iter()
            .zip(&hashes)
            .map(|(file, hash)| (file.name.as_str(), hash.as_str())),
    )
}
