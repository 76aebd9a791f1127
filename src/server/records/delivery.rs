//! A webhook's delivery. It is stored with the change that it tells of, and stays until its receiver has taken it.

use std::time::Duration;

use super::blobs::BlobHash;
use crate::packet::JobId;

/// Where deliveries go: the name of the variable that holds the secret, a space, and the address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receiver(pub String);

impl Receiver {
    pub fn new(secret_variable: &str, url: &str) -> Self {
        Self(format!("{secret_variable} {url}"))
    }

    pub fn secret_variable_and_url(&self) -> Option<(&str, &str)> {
        self.0.split_once(' ')
    }
}

/// One event, for one receiver.
pub struct Delivery {
    /// Sent as `webhook-id`, by which the receiver knows a repeat.
    pub id: String,
    pub receiver: Receiver,
    pub job: JobId,
    /// The JSON to send, without its review.
    pub payload: String,
    /// The review that is added to the payload when it is sent.
    pub review: Option<BlobHash>,
}

/// What one change to a job means for its webhooks.
#[derive(Default)]
pub struct Deliveries {
    pub new: Vec<Delivery>,
    pub timing: Timing,
}

/// When a change's deliveries leave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    #[default]
    Now,
    /// Once the job has passed its blind steps, since they would tell a reviewer what the lenses thought.
    Withheld,
    /// Now, together with any of the job's that were withheld.
    NowWithWithheld,
}

/// A delivery that this process has taken from the store to send.
pub struct LeasedDelivery {
    /// It names the delivery in the store. Newer ones have higher numbers.
    pub number: i64,
    /// How many times it has been taken, this time included.
    pub attempts: i64,
    pub delivery: Delivery,
}

/// What becomes of a leased delivery.
pub struct DeliveryResult {
    pub number: i64,
    /// How soon to send it again. With none, it was taken or given up, and is deleted.
    pub retry_after: Option<Duration>,
}
