//! The `events` table: the log of what happened, numbered in the order of commits.

use super::database::Store;
use super::transaction::{Transaction, Value};
use crate::server::failure::Result;
use crate::server::records::event::LoggedEvent;

pub struct NumberedEvent {
    pub number: i64,
    pub event: LoggedEvent,
}

impl Store {
    /// Oldest first.
    pub async fn events_after(&self, number: i64, limit: usize) -> Result<Vec<NumberedEvent>> {
        let rows: Vec<(i64, String)> = sqlx::query_as(
            "SELECT number, body FROM events WHERE number > $1 ORDER BY number LIMIT $2",
        )
        .bind(number)
        .bind(limit as i64)
        .fetch_all(&self.readers)
        .await?;
        let mut events = Vec::with_capacity(rows.len());
        for (number, body) in rows {
            let event = serde_json::from_str(&body)?;
            events.push(NumberedEvent { number, event });
        }
        Ok(events)
    }
}

pub fn insert(tx: &mut Transaction, event: &LoggedEvent) -> Result<()> {
    let row = vec![
        Value::Number(tx.next_number()),
        Value::Text(serde_json::to_string(event)?),
    ];
    tx.insert_later("INSERT INTO events (number, body) VALUES {}", row);
    Ok(())
}
