//! The `deliveries` table: webhook events that their receivers have not taken yet.
//!
//! A delivery is leased by putting off its `due` time. If its sender dies, it simply falls due again.

use std::time::Duration;

use super::database::Store;
use super::setback::Setback;
use super::transaction::{Transaction, Value};
use crate::packet::JobId;
use crate::server::failure::Result;
use crate::server::records::blobs::BlobHash;
use crate::server::records::delivery::{
    Deliveries, Delivery, DeliveryResult, LeasedDelivery, Receiver, Timing,
};
use crate::server::units::Moment;

/// The `due` time of a delivery that is withheld, which never comes.
const WITHHELD: Moment = Moment(i64::MAX);

/// A receiver that has deliveries waiting.
pub struct Backlog {
    pub receiver: Receiver,
    pub next_due: Moment,
}

struct LeaseRequest {
    receiver: Receiver,
    length: Duration,
    limit: usize,
}

impl Store {
    /// It reads one row for each receiver, however long their backlogs are.
    pub async fn delivery_backlogs(&self) -> Result<Vec<Backlog>> {
        let sql = "SELECT receiver, due FROM deliveries WHERE receiver > $1 ORDER BY receiver, due LIMIT 1";
        let mut backlogs = Vec::new();
        let mut last_receiver = String::new();
        loop {
            let row: Option<(String, i64)> = sqlx::query_as(sql)
                .bind(&last_receiver)
                .fetch_optional(&self.readers)
                .await?;
            let Some((receiver, due)) = row else {
                return Ok(backlogs);
            };
            if Moment(due) != WITHHELD {
                backlogs.push(Backlog {
                    receiver: Receiver(receiver.clone()),
                    next_due: Moment(due),
                });
            }
            last_receiver = receiver;
        }
    }

    /// Leases up to `limit` of the receiver's deliveries that are due. They come in no particular order.
    pub async fn lease_deliveries(
        &self,
        receiver: &Receiver,
        length: Duration,
        limit: usize,
    ) -> Result<Vec<LeasedDelivery>> {
        let request = LeaseRequest {
            receiver: receiver.clone(),
            length,
            limit,
        };
        self.writer
            .write(request, |tx, request| Box::pin(lease(tx, request)))
            .await
    }

    pub async fn settle_deliveries(&self, results: Vec<DeliveryResult>) -> Result<()> {
        self.writer
            .write(results, |tx, results| Box::pin(settle(tx, results)))
            .await
    }
}

async fn lease(tx: &mut Transaction, request: &LeaseRequest) -> Result<Vec<LeasedDelivery>> {
    let sql = "UPDATE deliveries SET due = $3, attempts = attempts + 1 WHERE number IN \
               (SELECT number FROM deliveries WHERE receiver = $1 AND due <= $2 ORDER BY due, number LIMIT $4) \
               RETURNING number, id, job, payload, review, attempts";
    let now = Moment::now();
    let rows: Vec<(i64, String, String, String, String, i64)> = sqlx::query_as(sql)
        .bind(&request.receiver.0)
        .bind(now.0)
        .bind(now.plus(request.length).0)
        .bind(request.limit as i64)
        .fetch_all(&mut tx.connection)
        .await?;
    let mut leased = Vec::with_capacity(rows.len());
    for (number, id, job, payload, review, attempts) in rows {
        let delivery = Delivery {
            id,
            receiver: request.receiver.clone(),
            job: job.into(),
            payload,
            review: if review.is_empty() {
                None
            } else {
                Some(BlobHash(review))
            },
        };
        leased.push(LeasedDelivery {
            number,
            attempts,
            delivery,
        });
    }
    Ok(leased)
}

async fn settle(tx: &mut Transaction, results: &[DeliveryResult]) -> Result<()> {
    for result in results {
        let query = match result.retry_after {
            Some(pause) => {
                let due = Moment::now().plus(pause);
                sqlx::query("UPDATE deliveries SET due = $1 WHERE number = $2").bind(due.0)
            }
            None => sqlx::query("DELETE FROM deliveries WHERE number = $1"),
        };
        query
            .bind(result.number)
            .execute(&mut tx.connection)
            .await?;
    }
    Ok(())
}

pub async fn move_back(tx: &mut Transaction, setback: Setback) -> Result<()> {
    sqlx::query("UPDATE deliveries SET due = due - $1 WHERE due > $2 AND due <> $3")
        .bind(setback.microseconds)
        .bind(setback.now.0)
        .bind(WITHHELD.0)
        .execute(&mut tx.connection)
        .await?;
    Ok(())
}

/// Stores the deliveries that one change to `job` sets off.
pub async fn insert(tx: &mut Transaction, job: &JobId, deliveries: &Deliveries) -> Result<()> {
    const INSERT: &str = "INSERT INTO deliveries (number, id, receiver, job, payload, review, due, attempts) VALUES {}";
    let due = match deliveries.timing {
        Timing::Now | Timing::NowWithWithheld => Moment::now(),
        Timing::Withheld => WITHHELD,
    };
    if deliveries.timing == Timing::NowWithWithheld {
        sqlx::query("UPDATE deliveries SET due = $1 WHERE job = $2 AND due = $3")
            .bind(due.0)
            .bind(job.as_str())
            .bind(WITHHELD.0)
            .execute(&mut tx.connection)
            .await?;
    }
    for delivery in &deliveries.new {
        let row = vec![
            Value::Number(tx.next_number()),
            Value::text(&delivery.id),
            Value::text(&delivery.receiver.0),
            Value::text(&delivery.job),
            Value::text(&delivery.payload),
            Value::text(delivery.review.as_ref().map_or("", |hash| &hash.0)),
            Value::Number(due.0),
            Value::Number(0),
        ];
        tx.insert_later(INSERT, row);
    }
    Ok(())
}
