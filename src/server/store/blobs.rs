//! Bytes, kept once by their SHA-256.

use std::collections::HashMap;

use bytes::Bytes;
use sqlx::AssertSqlSafe;

use super::writer::placeholders;
use super::{Store, Tx, Value};
use crate::packet::sha256;
use crate::server::{Failure, Result};

/// Some of the store's blobs, in memory.
#[derive(Clone, Default)]
pub struct Blobs {
    bytes: HashMap<String, Bytes>,
    /// The hashes of those that are not stored yet.
    added: Vec<String>,
}

impl Blobs {
    /// Gives its hash.
    pub fn add(&mut self, bytes: impl Into<Bytes>) -> String {
        let bytes = bytes.into();
        let hash = sha256(&bytes);
        if self.bytes.insert(hash.clone(), bytes).is_none() {
            self.added.push(hash.clone());
        }
        hash
    }

    pub fn get(&self, hash: &str) -> Result<&Bytes> {
        self.bytes.get(hash).ok_or_else(|| {
            Failure::Internal(format!("the store lacks the bytes with SHA-256 {hash}"))
        })
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.bytes.values().map(Bytes::len).sum()
    }

    pub fn json<'a, T: serde::Deserialize<'a>>(&'a self, hash: &str) -> Result<T> {
        Ok(serde_json::from_slice(self.get(hash)?)?)
    }

    /// Fetches those that are not here yet.
    pub async fn load(&mut self, store: &Store, mut hashes: Vec<&str>) -> Result<()> {
        hashes.retain(|hash| !self.bytes.contains_key(*hash));
        hashes.sort_unstable();
        hashes.dedup();
        for hashes in hashes.chunks(128) {
            // Padded, so that few statements are prepared.
            let width = hashes.len().next_power_of_two();
            let sql = format!(
                "SELECT hash, bytes FROM blobs WHERE hash IN ({})",
                placeholders(0, width)
            );
            let mut query = sqlx::query_as::<_, (String, Vec<u8>)>(AssertSqlSafe(sql));
            for index in 0..width {
                query = query.bind(hashes[index % hashes.len()]);
            }
            self.bytes.extend(
                query
                    .fetch_all(&store.pool)
                    .await?
                    .into_iter()
                    .map(|(hash, bytes)| (hash, bytes.into())),
            );
        }
        Ok(())
    }

    pub fn save(&self, tx: &mut Tx) {
        for hash in &self.added {
            let row = vec![
                Value::Text(hash.clone()),
                Value::Bytes(self.bytes[hash].clone()),
            ];
            tx.append(
                "INSERT INTO blobs (hash, bytes) VALUES {} ON CONFLICT DO NOTHING",
                row,
            );
        }
    }
}
