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

/// The digest of `files`. Their order, and which is whose source, make no difference.
pub fn digest(files: &[File]) -> Digest {
    let names = files.iter().map(|file| file.name.as_str());
    let hashes: Vec<_> = files.iter().map(|file| sha256(&file.bytes)).collect();
    digest_of_hashes(names.zip(hashes.iter().map(String::as_str)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_is_the_hash_of_what_sha256sum_prints_in_order_of_name() {
        let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
        let printed = format!("{empty}  B\n{empty}  a\n");
        let expected = format!("sha256:{}", sha256(printed.as_bytes()));
        let files = [File::new("a", ""), File::new("B", "")];
        assert_eq!(digest(&files), expected.as_str());
    }
}
