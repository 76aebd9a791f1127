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
    /// Oldest first. Gives nothing unless `number` is 0 or an event's: whoever has it was reading another log.
    pub async fn events_after(
        &self,
        number: i64,
        limit: usize,
    ) -> Result<Option<Vec<NumberedEvent>>> {
        let sql = "SELECT number, body FROM events WHERE number >= $1 ORDER BY number LIMIT $2";
        let rows: Vec<(i64, String)> = sqlx::query_as(sql)
            .bind(number)
            .bind(limit as i64 + 1)
            .fetch_all(&self.readers)
            .await?;
        let mut rows = rows.into_iter().peekable();
        let known = rows.next_if(|(first, _)| *first == number);
        if known.is_none() && number != 0 {
            return Ok(None);
        }
        let mut events = Vec::with_capacity(rows.len());
        for (number, body) in rows.take(limit) {
            let event = serde_json::from_str(&body)?;
            events.push(NumberedEvent { number, event });
        }
        Ok(Some(events))
    }

    /// The newest event's number, or 0 if there is none.
    pub async fn latest_event(&self) -> Result<i64> {
        self.latest_event_up_to(i64::MAX).await
    }

    /// The highest number of an event that is not above `number`, or 0 if there is none.
    pub async fn latest_event_up_to(&self, number: i64) -> Result<i64> {
        let sql = "SELECT number FROM events WHERE number <= $1 ORDER BY number DESC LIMIT 1";
        let latest = sqlx::query_scalar(sql)
            .bind(number)
            .fetch_optional(&self.readers)
            .await?;
        Ok(latest.unwrap_or(0))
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
