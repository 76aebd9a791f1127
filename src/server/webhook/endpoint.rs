//! Posting one delivery to its receiver.

use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use url::Url;

use super::signature::Secrets;
use crate::outbound::{cause, client_for};
use crate::server::records::delivery::Receiver;

/// Why a receiver has not taken a delivery.
pub struct NotTaken {
    pub why: String,
    /// How long the receiver asked to be left alone, if it did.
    pub retry_after: Option<Duration>,
    /// Whether it answered `410 Gone`, which asks for no more tries.
    pub is_gone: bool,
}

impl NotTaken {
    pub fn because(why: impl Into<String>) -> Self {
        Self {
            why: why.into(),
            retry_after: None,
            is_gone: false,
        }
    }

    pub fn from_error(error: &anyhow::Error) -> Self {
        Self::because(format!("{error:#}"))
    }
}

pub struct Endpoint {
    url: Url,
    http: reqwest::Client,
    secrets: Secrets,
}

impl Endpoint {
    pub fn new(receiver: &Receiver) -> anyhow::Result<Self> {
        let (variable, url) = receiver
            .secret_variable_and_url()
            .context("the stored receiver has no address")?;
        let url = Url::parse(url)?;
        Ok(Self {
            secrets: Secrets::from_environment(variable)?,
            http: client_for(&url).build()?,
            url,
        })
    }

    pub async fn post(&self, id: &str, body: Vec<u8>) -> Result<(), NotTaken> {
        let seconds = Timestamp::now().as_second();
        let request = self
            .http
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", self.secrets.sign(id, seconds, &body))
            .body(body);
        match request.send().await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(self.refusal(&response)),
            Err(error) => {
                let cause = cause(&error.without_url());
                Err(NotTaken::because(format!(
                    "cannot reach {}: {cause}",
                    self.origin()
                )))
            }
        }
    }

    fn refusal(&self, response: &Response) -> NotTaken {
        let status = response.status();
        let mut why = format!("{} answered {status}", self.origin());
        if status.is_redirection() {
            why += ", and a webhook follows no redirect";
        }
        let header = response.headers().get(RETRY_AFTER);
        let seconds = header.and_then(|value| value.to_str().ok()?.parse().ok());
        NotTaken {
            why,
            retry_after: seconds.map(Duration::from_secs),
            is_gone: status == StatusCode::GONE,
        }
    }

    /// All of the address that may be logged, since its path can be a secret.
    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}
