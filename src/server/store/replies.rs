//! The `replies` table: what each request that may be repeated was answered.

use super::database::Store;
use super::transaction::{Transaction, Value};
use crate::server::failure::Result;
use crate::server::records::reply::{Reply, RequestKey};

impl Store {
    /// The reply to an earlier request with the same id. That may have been a different request.
    pub async fn earlier_reply(&self, request: &RequestKey) -> Result<Option<Reply>> {
        let row = sqlx::query_as("SELECT id, request, answer FROM replies WHERE id = $1")
            .bind(&request.id)
            .fetch_optional(&self.readers)
            .await?;
        Ok(row.map(|(id, hash, answer)| Reply {
            request: RequestKey { id, hash },
            answer,
        }))
    }
}

pub fn insert(tx: &mut Transaction, reply: &Reply) {
    let row = vec![
        Value::text(&reply.request.id),
        Value::text(&reply.request.hash),
        Value::text(&reply.answer),
    ];
    tx.insert_later("INSERT INTO replies (id, request, answer) VALUES {}", row);
}
