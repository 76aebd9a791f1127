//! What a receiver is sent, and which deliveries a change sets off.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::flow::Service;
use crate::packet::{Digest, JobId, JobState, new_id};
use crate::server::failure::Result;
use crate::server::records::delivery::{Deliveries, Delivery, Receiver, Timing};
use crate::server::records::event::{JobEvent, LoggedEvent};
use crate::server::records::job::JobBody;
use crate::server::store::Store;
use crate::server::units::Moment;

#[derive(Serialize, Deserialize)]
struct Payload {
    #[serde(rename = "type")]
    event_name: String,
    timestamp: Timestamp,
    data: PayloadData,
}

#[derive(Serialize, Deserialize)]
struct PayloadData {
    job: JobId,
    service: String,
    title: String,
    key: Option<String>,
    state: JobState,
    why: Option<String>,
    record: String,
    digest: Digest,
    /// It is filled in on sending, so that a review is not stored again for each receiver.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    review: Option<Box<RawValue>>,
}

impl Payload {
    fn new(job: &JobBody, event: &JobEvent, timestamp: Timestamp) -> Self {
        let data = PayloadData {
            job: job.id.clone(),
            service: job.service.clone(),
            title: job.title.clone(),
            key: job.key.clone(),
            state: event.state,
            why: job.state.why.clone(),
            record: job.record.clone(),
            digest: job.state.digest.clone(),
            review: None,
        };
        Self {
            event_name: event.name(),
            timestamp,
            data,
        }
    }
}

/// The deliveries for one change's `events`. `job` is as that change leaves it.
pub fn deliveries(service: &Service, job: &JobBody, events: &[LoggedEvent]) -> Result<Deliveries> {
    if service.webhooks.is_empty() {
        return Ok(Deliveries::default());
    }
    let now = Moment::now().timestamp();
    let mut new = Vec::new();
    for event in events {
        let LoggedEvent::Job(event) = event else {
            continue;
        };
        let payload = Payload::new(job, event, now);
        for webhook in &service.webhooks {
            if webhook.events.contains(&payload.event_name) {
                new.push(Delivery {
                    id: new_id("msg"),
                    receiver: Receiver::new(&webhook.secret_env, webhook.url.as_str()),
                    job: job.id.clone(),
                    payload: serde_json::to_string(&payload)?,
                    review: event.review.clone(),
                });
            }
        }
    }
    let timing = if job.blindness.is_in_force() {
        Timing::Withheld
    } else if service.steps.iter().any(|step| step.blind) {
        Timing::NowWithWithheld
    } else {
        Timing::Now
    };
    Ok(Deliveries { new, timing })
}

/// The request's body: the stored payload, with its review as the very bytes that were kept.
pub async fn body(store: &Store, delivery: &Delivery) -> anyhow::Result<Vec<u8>> {
    let mut payload: Payload = serde_json::from_str(&delivery.payload)?;
    if let Some(hash) = &delivery.review {
        let review = store.load_blob(hash).await?;
        payload.data.review = Some(serde_json::from_slice(&review)?);
    }
    Ok(serde_json::to_vec(&payload)?)
}
