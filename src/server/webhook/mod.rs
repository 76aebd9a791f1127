//! Webhooks. A delivery is stored with the change that it tells of, and stays until its receiver has taken it.

mod send;
mod signature;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::send::run;
pub use self::signature::check_secrets;
use super::Result;
use super::events::Logged;
use super::job::Body;
use super::store::{self, Tx, Value};
use crate::flow::Service;
use crate::packet::{JobState, new_id};

/// The `due` of a delivery that would tell a blind reviewer what the lenses thought.
const WITHHELD: i64 = i64::MAX;

/// What a receiver is sent.
#[derive(Serialize, Deserialize)]
struct Payload {
    #[serde(rename = "type")]
    name: String,
    timestamp: Timestamp,
    data: Data,
}

#[derive(Serialize, Deserialize)]
struct Data {
    job: String,
    service: String,
    title: String,
    key: Option<String>,
    state: JobState,
    why: Option<String>,
    record: String,
    digest: String,
    /// Filled in on sending, from the bytes that were kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    review: Option<Box<RawValue>>,
}

/// The deliveries that one change to a job sets off.
#[derive(Default)]
pub struct Deliveries {
    rows: Vec<Vec<Value>>,
    /// The job whose withheld deliveries may now leave.
    releases: Option<String>,
}

impl Deliveries {
    pub fn of(service: &Service, job: &Body, events: &[Logged]) -> Result<Self> {
        if service.webhooks.is_empty() {
            return Ok(Self::default());
        }
        let (now, withheld, mut rows) = (store::now(), job.veil.is_drawn(), Vec::new());
        for event in events {
            let Logged::Job { state, review, .. } = event else {
                continue;
            };
            let name = if review.is_some() {
                "review.done".into()
            } else {
                format!("job.{}", state.name())
            };
            let data = Data {
                job: job.id.clone(),
                service: job.service.clone(),
                title: job.title.clone(),
                key: job.key.clone(),
                state: *state,
                why: job.state.why.clone(),
                record: job.record.clone(),
                digest: job.state.digest.to_string(),
                review: None,
            };
            let payload = Payload {
                name,
                timestamp: store::timestamp(now),
                data,
            };
            for webhook in service
                .webhooks
                .iter()
                .filter(|webhook| webhook.events.contains(&payload.name))
            {
                let texts = [
                    new_id("msg"),
                    format!("{} {}", webhook.secret_env, webhook.url),
                    job.id.clone(),
                    serde_json::to_string(&payload)?,
                    review.clone().unwrap_or_default(),
                ];
                let numbers = [if withheld { WITHHELD } else { now }, 0];
                rows.push(
                    texts
                        .map(Value::Text)
                        .into_iter()
                        .chain(numbers.map(Value::Number))
                        .collect(),
                );
            }
        }
        let releases =
            (!withheld && service.steps.iter().any(|step| step.blind)).then(|| job.id.clone());
        Ok(Self { rows, releases })
    }

    pub async fn record(&self, tx: &mut Tx) -> Result<()> {
        if let Some(job) = &self.releases {
            let release = sqlx::query("UPDATE deliveries SET due = $1 WHERE job = $2 AND due = $3");
            release
                .bind(store::now())
                .bind(job)
                .bind(WITHHELD)
                .execute(&mut tx.connection)
                .await?;
        }
        for row in &self.rows {
            let row = row
                .iter()
                .cloned()
                .chain([Value::Number(tx.tick())])
                .collect();
            tx.append(
                "INSERT INTO deliveries (id, receiver, job, payload, review, due, attempts, number) VALUES {}",
                row,
            );
        }
        Ok(())
    }
}
