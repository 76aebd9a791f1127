//! The `blobs` table.

use sqlx::{AssertSqlSafe, Connection};

use super::database::Store;
use super::transaction::{Transaction, Value, row_placeholders};
use crate::room;
use crate::server::failure::Result;
use crate::server::records::blobs::{BlobHash, Blobs};
use crate::server::records::job::StoredJob;

const BLOBS_PER_QUERY: usize = 128;
/// A larger blob is loaded by itself, once there is room for it.
const SMALL_BLOB_BYTES: usize = 64 * 1024;
/// How many copies of a blob there may be at once, while it is loaded, and then parsed or sent.
const BLOB_COPIES: usize = 3;

impl Store {
    /// Adds to `blobs` those of `hashes` that it lacks.
    pub async fn load_blobs(&self, blobs: &mut Blobs, mut hashes: Vec<&BlobHash>) -> Result<()> {
        hashes.retain(|hash| !blobs.contains(hash));
        hashes.sort_unstable();
        hashes.dedup();
        for hashes in hashes.chunks(BLOBS_PER_QUERY) {
            // The list is padded with repeats, so that the database prepares few different statements.
            let padded_length = hashes.len().next_power_of_two();
            let list = row_placeholders(1, padded_length);
            let sql = format!(
                "SELECT hash, CAST(length(bytes) AS BIGINT), \
                 CASE WHEN length(bytes) <= {SMALL_BLOB_BYTES} THEN bytes END FROM blobs WHERE hash IN {list}"
            );
            let mut query = sqlx::query_as::<_, (String, i64, Option<Vec<u8>>)>(AssertSqlSafe(sql));
            for hash in hashes.iter().cycle().take(padded_length) {
                query = query.bind(&hash.0);
            }
            let rows = query.fetch_all(&self.readers).await?;
            let total: i64 = rows.iter().map(|(_, length, _)| length).sum();
            room::take(total as usize * BLOB_COPIES).await;
            for (hash, _, small) in rows {
                let bytes = match small {
                    Some(bytes) => bytes,
                    None => self.load_large_blob(&hash).await?,
                };
                blobs.add_loaded(BlobHash(hash), bytes.into());
            }
        }
        Ok(())
    }

    async fn load_large_blob(&self, hash: &str) -> Result<Vec<u8>> {
        let mut connection = self.readers.acquire().await?;
        let query = sqlx::query_scalar("SELECT bytes FROM blobs WHERE hash = $1").bind(hash);
        let bytes = query.fetch_one(&mut *connection).await?;
        // A connection would otherwise keep a buffer as large as the largest blob that it has carried.
        connection.shrink_buffers();
        Ok(bytes)
    }

    pub async fn load_blob(&self, hash: &BlobHash) -> Result<bytes::Bytes> {
        let mut blobs = Blobs::default();
        self.load_blobs(&mut blobs, vec![hash]).await?;
        blobs.get(hash).cloned()
    }

    /// Loads what [`StoredJob::contents`] needs.
    pub async fn load_contents(&self, job: &mut StoredJob) -> Result<()> {
        self.load_contents_and(job, Vec::new()).await
    }

    /// Loads what [`StoredJob::contents`] needs, and `others`, in the same query.
    pub async fn load_contents_and(
        &self,
        job: &mut StoredJob,
        others: Vec<&BlobHash>,
    ) -> Result<()> {
        let mut hashes = job.body.content_hashes();
        hashes.extend(others);
        self.load_blobs(&mut job.blobs, hashes).await
    }
}

pub fn insert_unsaved(tx: &mut Transaction, blobs: &Blobs) {
    const INSERT: &str = "INSERT INTO blobs (hash, bytes) VALUES {} ON CONFLICT DO NOTHING";
    for (hash, bytes) in blobs.unsaved() {
        tx.insert_later(
            INSERT,
            vec![Value::text(&hash.0), Value::Bytes(bytes.clone())],
        );
    }
}
