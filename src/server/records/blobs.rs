//! Files, reviews, decisions and service files. Each is stored once, and is named by the SHA-256 of its bytes.

use std::collections::HashMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::packet::sha256;
use crate::server::failure::{Failure, Result};

/// The SHA-256 of a blob, in lower-case hex.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobHash(pub String);

impl BlobHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(sha256(bytes))
    }
}

/// The blobs that one request has in memory. A clone shares their bytes.
#[derive(Clone, Default)]
pub struct Blobs {
    bytes: HashMap<BlobHash, Bytes>,
    unsaved: Vec<BlobHash>,
}

impl Blobs {
    /// Adds bytes that are to be stored with the next commit.
    pub fn add(&mut self, bytes: impl Into<Bytes>) -> BlobHash {
        let bytes = bytes.into();
        let hash = BlobHash::of(&bytes);
        if !self.contains(&hash) {
            self.bytes.insert(hash.clone(), bytes);
            self.unsaved.push(hash.clone());
        }
        hash
    }

    /// Adds bytes that came from the store.
    pub fn add_loaded(&mut self, hash: BlobHash, bytes: Bytes) {
        self.bytes.insert(hash, bytes);
    }

    pub fn contains(&self, hash: &BlobHash) -> bool {
        self.bytes.contains_key(hash)
    }

    /// Fails unless the blob was added or loaded first.
    pub fn get(&self, hash: &BlobHash) -> Result<&Bytes> {
        self.bytes.get(hash).ok_or_else(|| {
            Failure::Internal(format!("the store lacks the bytes with SHA-256 {}", hash.0))
        })
    }

    pub fn json<'a, T: Deserialize<'a>>(&'a self, hash: &BlobHash) -> Result<T> {
        Ok(serde_json::from_slice(self.get(hash)?)?)
    }

    pub fn total_bytes(&self) -> usize {
        self.bytes.values().map(Bytes::len).sum()
    }

    pub fn unsaved(&self) -> impl Iterator<Item = (&BlobHash, &Bytes)> {
        self.unsaved.iter().map(|hash| (hash, &self.bytes[hash]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_bytes_are_saved_and_only_once() {
        let mut blobs = Blobs::default();
        blobs.add_loaded(BlobHash::of(b"old"), "old".into());
        blobs.add("old");
        let new = blobs.add("new");
        blobs.add("new");
        let unsaved: Vec<_> = blobs.unsaved().map(|(hash, _)| hash).collect();
        assert_eq!(unsaved, [&new]);
        assert_eq!(blobs.total_bytes(), 6);
    }
}
